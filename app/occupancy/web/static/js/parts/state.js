// A prediction in words.

import { h } from "../dom.js";
import { isParent, treeOf } from "../homes.js";
import { live } from "../live.js";
import { inPageWords } from "../phrasing.js";
import { clockIn, extentOf } from "../time.js";
import { view } from "../views.js";
import { chance, counted } from "../words.js";

const ROOM_WORDS = { unknown: "No answer", occupied: "Occupied", asleep: "Asleep", empty: "Empty" };
const HOME_WORDS = { ...ROOM_WORDS, occupied: "Someone is home", empty: "Away" };

/** Which of unknown, occupied, asleep and empty. */
export function stateOf(prediction) {
  if ((prediction?.occupied ?? null) === null) return "unknown";
  return !prediction.occupied ? "empty" : prediction.asleep ? "asleep" : "occupied";
}

export function stateWord(prediction, space) {
  const [state, isHome] = [stateOf(prediction), space && !space.parent && isParent(space)];
  if (isHome && state === "occupied" && prediction.asleep === false) return "Awake";
  return (isHome ? HOME_WORDS : ROOM_WORDS)[state];
}

export const stateBadge = (prediction, space) => h(`span.state.${stateOf(prediction)}`, stateWord(prediction, space));

export const liveBadge = (space) => stateBadge(live.answer(space.name), space);

/** What follows the badge of a space's present state. */
export function liveDetail(space) {
  const [prediction, clock, extent] = [live.answer(space.name), clockIn(space.timezone), extentOf(...treeOf(space))];
  if (!prediction) return live.outage ? "The service cannot be reached." : "Waiting for the service…";
  if (space.override) return `Set by hand until ${clock.recent(space.override.end)}`;
  if (prediction.occupied === null) {
    if (!extent && space.readings > 0) return "Its rows have no times, so it answers only for readings that you send.";
    if (extent?.stopped) return `No readings since ${clock.recent(extent.end)}.`;
  }
  return stateDetail(prediction, clock);
}

/** How sure and how many, or why there is no answer. */
export function stateDetail(prediction, clock) {
  const { occupied, probability, count, asleep, since, reason } = prediction;
  if (occupied === null) return inPageWords(reason ?? "", clock);
  const parts = [
    `${chance(probability)} chance of someone`,
    occupied && count !== null && `about ${counted(Math.max(count, 1), "person", "people")}`,
    since && `${occupied && asleep !== null ? "occupied since" : "since"} ${clock.recent(since)}`, // not asleep since
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The badge and its detail, kept up to date. */
export const liveState = (context) =>
  view(context.signal, () => [liveBadge(context.space), h("span.hint", liveDetail(context.space))], h("p.live"));
