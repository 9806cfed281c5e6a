// A prediction in words.

import { h } from "../dom.js";
import { chance, counted } from "../words.js";

export function stateBadge({ occupied }) {
  if (occupied === null) return h("span.state.unknown", "No answer");
  return occupied ? h("span.state.occupied", "Occupied") : h("span.state.empty", "Empty");
}

/** What follows the badge of a space's present state. */
export function liveDetail(prediction, clock, extent) {
  if (prediction.model_version === null) return stateDetail(prediction, clock);
  if (prediction.occupied === null && !extent) return "Its rows have no times, so it answers only for readings that you send.";
  if (prediction.occupied === null && extent.stopped) return `No readings since ${clock.recent(extent.end)}.`;
  return stateDetail(prediction, clock);
}

/** How sure and how many, or why there is no answer. */
export function stateDetail(prediction, clock) {
  const { occupied, probability, count, since, reason } = prediction;
  if (prediction.model_version === null) return "No model yet.";
  if (occupied === null) return clock.localise(reason);
  const parts = [
    `${chance(probability)} chance of someone`,
    occupied && count !== null && `about ${counted(Math.max(count, 1), "person", "people")}`,
    since && `since ${clock.recent(since)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
