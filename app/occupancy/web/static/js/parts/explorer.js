// The timeline of a space, beside the reasons for a moment or the actions for a period.

import { may } from "../api.js";
import { bandLane, chanceLane, labelLane, traceLane } from "../charts/lanes.js";
import { timeline } from "../charts/timeline.js";
import { fill, h } from "../dom.js";
import { DAY, MINUTE } from "../time.js";
import { loaded } from "../views.js";
import { rangeActions } from "./range-actions.js";
import { reasonsPanel } from "./reasons.js";

// Back from another tab, people want to see the period that they left.
const lastViews = new Map();

function lanes({ bands, labels, traces }) {
  const answered = bands.filter((band) => band.occupied.some((share) => share !== null));
  return [
    ...answered.flatMap((band) => [bandLane("Answer", band), chanceLane(band)]),
    labelLane(labels),
    ...traces.map(traceLane),
  ];
}

/** `taught` is told of each change that the next training will learn from, with +1 or -1. */
export function explorer(context, taught) {
  const reasons = reasonsPanel(context);
  const sheet = h(".sheet");
  let exclusions = [];

  function onSelect(period) {
    const cancel = () => (chart.clear(), chart.focus());
    const zoom = () => (chart.zoomTo(period), chart.focus());
    fill(sheet, period && rangeActions(context, period, exclusions, { taught, zoom, cancel }));
    if (!period) reasons.show(null);
  }

  function onView({ start, end }) {
    lastViews.set(context.name, { start: end < context.extent?.end - MINUTE ? start : null, span: end - start });
  }

  async function loadExclusions() {
    const parsed = (one) => ({ ...one, start: Date.parse(one.start), end: Date.parse(one.end) });
    exclusions = (await context.get("exclusions")).exclusions.map(parsed);
    chart.setMarks(exclusions.map(({ start, end }) => ({ kind: "excluded", start, end })));
  }

  const opening = lastViews.get(context.name) ?? { span: matchMedia("(max-width: 700px)").matches ? DAY : 7 * DAY };
  const chart = timeline(context, { ...opening, lanes, onPoint: reasons.show, onSelect, onView });
  const help = `${matchMedia("(hover: none)").matches ? "Tap" : "Point at"} a moment to see why. Drag across a period to ${may("hub") ? "label it or " : ""}zoom in.`;
  const legend = () => [
    h("span", help),
    h(
      "span.legend",
      h("span.swatch.unknown"),
      "Not known",
      exclusions.length > 0 && [h("span.swatch.excluded"), "Excluded from learning"],
    ),
  ];
  return h(
    "section.card.explorer",
    { "aria-label": "Timeline" },
    h(
      ".stack",
      chart.element,
      loaded(context.signal, context.edition, loadExclusions, legend, h("small.hint.toolbar.footnote")),
    ),
    h("aside.inspector", { "aria-label": "Details" }, reasons.element, sheet),
  );
}
