// The readings in the hours around a question. The model's own guess is left out, so that it sways nobody.

import { traceLane } from "../charts/lanes.js";
import { Plot } from "../charts/plot.js";
import { fill, h } from "../dom.js";
import { failure } from "../feedback.js";
import { HOUR, iso } from "../time.js";
import { follow } from "../views.js";
import { KINDS } from "../words.js";

const AROUND = 3 * HOUR;
const MOST_TRACES = 6;

/** show(at) takes a moment, or null for none. */
export function questionChart(context) {
  const [plot, trouble] = [new Plot(context.clock, context.signal), h("div")];
  const tells = ({ kind, excluded }) => !excluded && kind in KINDS && kind !== "ignored";
  let moment = null;

  async function draw() {
    const at = moment;
    if (at === null) return;
    const view = { start: at - AROUND, end: at + AROUND };
    const timeline = await context.get("timeline", { start: iso(view.start), end: iso(view.end), steps: 360 });
    if (at !== moment) return;
    const telling = new Set(context.space.sensors.filter(tells).map(({ name }) => name));
    fill(trouble);
    plot.setLanes(timeline, liveliest(timeline.traces.filter(({ sensor }) => telling.has(sensor))).map(traceLane));
    plot.draw(view);
    plot.mark([{ kind: "cursor", start: at, end: at, text: context.clock.time(at) }]);
    plot.readAt(at);
    plot.element.classList.remove("outdated");
  }
  const update = follow(
    context.signal,
    () => moment,
    draw,
    (error) => fill(trouble, failure(error)),
  );

  function show(at) {
    if (at !== moment) plot.element.classList.add("outdated"); // another question's readings would mislead
    moment = at;
    plot.element.hidden = at === null;
    return update();
  }
  return { element: h(".stack", trouble, plot.element), show };
}

/** Those that changed in these hours come first. */
function liveliest(traces) {
  const still = (trace) => Number(new Set([...trace.low, ...trace.high].filter((value) => value !== null)).size < 2);
  const kept = traces.toSorted((a, b) => still(a) - still(b)).slice(0, MOST_TRACES);
  return traces.filter((trace) => kept.includes(trace));
}
