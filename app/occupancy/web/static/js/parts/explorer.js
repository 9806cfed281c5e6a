// The timeline of a space, beside the reasons for a moment or the actions for a period.

import { get, may, spacePath } from "../api.js";
import { bandLane, chanceLane, labelLane, traceLane } from "../charts/lanes.js";
import { timeline } from "../charts/timeline.js";
import { fill, h } from "../dom.js";
import { DAY, MINUTE, extentOf } from "../time.js";
import { rangeActions } from "./range-actions.js";
import { reasonsPanel } from "./reasons.js";

// After a training, people want to see the period that they have just taught.
const lastViews = new Map();

function lanes({ bands, labels, traces }) {
  const answered = bands.filter((band) => band.occupied.some((share) => share !== null));
  return [...answered.flatMap((band) => [bandLane("Answer", band), chanceLane(band)]), labelLane(labels), ...traces.map(traceLane)];
}

/** `taught` is told of each change that the next training will learn from, with +1 or -1. */
export async function explorer(context, taught) {
  const { space, signal } = context;
  const reasons = reasonsPanel(context);
  const close = h("button.quiet.close", { "aria-label": "Close", onclick: () => onPoint(null) }, "×");
  const inspector = h("aside.inspector", { "aria-label": "Details" }, reasons.element);
  let newest = context.extent.end;

  function onPoint(at) {
    inspector.classList.toggle("raised", at !== null);
    fill(inspector, at !== null && close, reasons.element);
    reasons.show(at ?? newest);
  }

  function onSelect(period) {
    if (!period) return onPoint(null);
    const cancel = () => (chart.clear(), chart.focus());
    const zoom = () => (chart.zoomTo(period), chart.focus());
    inspector.classList.add("raised");
    fill(inspector, rangeActions(context, period, { changed, zoom, cancel }));
  }

  async function markExclusions() {
    const { exclusions } = await get(spacePath(space.name, "exclusions"), {}, signal);
    chart.setMarks(exclusions.map(({ start, end }) => ({ kind: "excluded", start: Date.parse(start), end: Date.parse(end) })));
  }

  async function changed(count) {
    taught(count);
    await Promise.all([chart.reload(), markExclusions()]);
  }

  async function keepUp() {
    const latest = document.hidden ? null : await get(spacePath(space.name), {}, signal).catch(() => null);
    if (!latest) return; // the page's header says when the service is away
    chart.extendTo((newest = extentOf(latest)?.end ?? newest));
    if (!inspector.matches(".raised")) reasons.show(newest);
  }

  function onView({ start, end }) {
    lastViews.set(space.name, { start: end < newest - MINUTE ? start : null, span: end - start });
  }

  const opening = lastViews.get(space.name) ?? { span: matchMedia("(max-width: 700px)").matches ? DAY : 7 * DAY };
  const chart = timeline(context, { ...opening, lanes, onPoint, onSelect, onView });
  const polling = setInterval(keepUp, MINUTE);
  signal.addEventListener("abort", () => clearInterval(polling));
  reasons.show(newest);
  await markExclusions();
  const help = `${matchMedia("(hover: none)").matches ? "Tap" : "Point at"} a moment to see why. Drag across a period to ${may("hub") ? "label it or " : ""}zoom in.`;
  return h("section.card.explorer", { "aria-label": "Timeline" }, h(".stack", chart.element, h("small.hint", help)), inspector);
}
