// What each lane of a timeline is called, how it is painted, and what it reads at a step.

import { amount, percent } from "../words.js";
import { bars, curve, labelMarks, shareBars } from "./paint.js";

const known = (values) => values.filter((value) => value !== null);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const either = (share, yes, no) => (share === 1 ? yes : share === 0 ? no : `${percent(share)} ${yes}`);

export const bandLane = (title, { occupied }, ink = "accent") => ({
  title,
  size: "band",
  values: occupied,
  draw: shareBars(occupied, ink),
  read: (share) => either(share, "occupied", "empty"),
  summary: known(occupied).length ? `${percent(mean(known(occupied)))} occupied` : "no answers",
});

/** A space of a home, with the time in which all who were in it slept. */
export const spaceLane = ({ space, occupied, asleep }, size) => ({
  ...bandLane(space, { occupied }),
  size,
  draw: (canvas) => (shareBars(occupied, "accent", 0.25)(canvas), asleep && bars(asleep, "asleep", 0.25)(canvas)),
  read: (share, step) => (asleep?.[step] === 1 ? "asleep" : either(share, "occupied", "empty")),
  summary: known(occupied).length ? percent(mean(known(occupied))) : "no answers",
});

export const chanceLane = ({ probability }) => ({
  title: "Chance",
  size: "curve",
  values: probability,
  draw: curve({ low: probability, mean: probability, high: probability }, [0, 1], "accent"),
  read: () => "0–100%", // the reasons give the moment's own chance, and the step's mean would contradict it
  summary: "0–100%",
});

export const labelLane = (labels) => ({
  title: "Your labels",
  size: "strip",
  values: labels,
  draw: labelMarks(labels),
  read: (said) => (said ? "occupied" : "empty"),
  absent: "",
});

export function traceLane(trace) {
  const common = { title: trace.sensor, values: trace.mean };
  if (trace.binary) {
    // A pulse of a second in a step of a day must still show.
    const shares = trace.mean.map((share, step) => (share === 0 && trace.high[step] ? 1e-4 : share));
    return {
      ...common,
      size: "strip",
      draw: shareBars(shares, "trace", 0.3),
      read: (share) => either(share, "on", "off"),
    };
  }
  const range = [Math.min(...known(trace.low)), Math.max(...known(trace.high))];
  // On a scale of its own, the noise of a quiet night would look like a party.
  const scale = [Math.min(range[0], ...trace.usual), Math.max(range[1], ...trace.usual)];
  const unit = trace.unit ? ` ${trace.unit}` : "";
  return {
    ...common,
    size: "curve",
    draw: curve(trace, scale, "trace"),
    read: (value) => amount(value) + unit,
    summary: range[0] <= range[1] ? [...new Set(range.map(amount))].join("–") + unit : "no readings",
  };
}
