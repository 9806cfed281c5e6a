// A plot of a space's history that can be zoomed, pointed at and selected in.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { failure } from "../feedback.js";
import { live } from "../live.js";
import { redraw } from "../redraw.js";
import { DAY, HOUR, MINUTE, iso } from "../time.js";
import { follow } from "../views.js";
import { listen } from "./gestures.js";
import { Plot } from "./plot.js";

const SPANS = [
  ["Day", DAY],
  ["Week", 7 * DAY],
  ["Month", 30 * DAY],
];
const SETTLE_MS = 80;
const MOST_STEPS = 1200;
const COARSE_STEP = 30 * MINUTE;
const KEYS = "Arrow keys move through time, and with Shift select. Plus and minus zoom. Page Up and Page Down pan.";

/**
 * It draws lanes(answer), where the answer is the `route`'s for the period in view and query(steps), and keeps up with changes.
 * It opens on `span` from `start`, or else on the newest `span`.
 * onPoint gets a time or null, and onSelect a period or null. Without onSelect, a drag zooms.
 */
export function timeline(
  context,
  { start, span, route = "timeline", query = (steps) => ({ steps }), lanes, onPoint, onSelect, onView },
) {
  const { clock, extent, signal } = context;
  const plot = new Plot(clock, signal, () => steps === stepsThatFit() || reloadSoon());
  const [title, spans, trouble] = [h("span.hint"), h(".segments", { role: "group", "aria-label": "Period" }), h("div")];
  const day = h("input.small", {
    type: "date",
    "aria-label": "Go to a date",
    title: "Go to a date",
    onchange: goToDay,
  });
  const bounds = { start: Math.min(extent.start, extent.end - HOUR), end: extent.end };
  let [view, cursor, selection, marks] = [null, null, null, []];
  let [loading, arriving, settling, lastPlace] = [new AbortController(), null, 0, 1];
  let [steps, edition, failedAt] = [0, null, null]; // of the latest request

  const stepsThatFit = () => Math.min(plot.surface.clientWidth, MOST_STEPS);
  const timeAt = (place) => view.start + place * (view.end - view.start);
  const minuteAt = (place) => Math.min(Math.round(timeAt(place) / MINUTE) * MINUTE, bounds.end);

  function setView(start, length) {
    length = Math.min(Math.max(length, HOUR), bounds.end - bounds.start);
    start = Math.min(Math.max(start, bounds.start), bounds.end - length);
    view = { start, end: start + length };
    onView?.(view);
    fill(title, `${clock.days(view.start, view.end)} · ${clock.timezone.replaceAll("_", " ")}`);
    Object.assign(day, { min: clock.dateValue(bounds.start), max: clock.dateValue(bounds.end) });
    if (day !== document.activeElement) day.value = clock.dateValue((view.start + view.end) / 2);
    for (const button of spans.children) {
      const wanted = button.value === "all" ? bounds.end - bounds.start : Number(button.value);
      button.ariaPressed = String(Math.abs(wanted - length) < MINUTE);
    }
    plot.draw(view);
    overlay();
    reloadSoon();
  }

  function reloadSoon() {
    plot.element.ariaBusy = "true";
    loading.abort();
    clearTimeout(settling);
    settling = setTimeout(() => (arriving = reload()), SETTLE_MS);
  }

  async function reload() {
    clearTimeout(settling);
    edition = context.edition();
    loading.abort();
    loading = new AbortController();
    steps = stepsThatFit();
    if (!steps) return; // not on the page yet
    const asked = { ...query(steps), start: iso(view.start), end: iso(view.end) };
    const either = AbortSignal.any([signal, loading.signal]);
    failedAt = null;
    try {
      const answer = await get(context.path(route), asked, either);
      fill(trouble);
      plot.setLanes(answer, lanes(answer));
      plot.draw(view);
      overlay();
    } catch (error) {
      if (either.aborted) return;
      if (error.passing) failedAt = live.beats;
      fill(trouble, failure(error));
    }
    plot.element.ariaBusy = "false";
  }

  /** A view of the newest readings moves along, unless someone is working in it. An older one waits for a new edition. */
  async function keepUp() {
    // A long period takes long to replay. Asking again each minute would keep it from ever arriving.
    if (edition === context.edition()) await arriving;
    const latest = context.extent ?? bounds;
    const stride = (view.end - view.start) / (steps || MOST_STEPS);
    if (edition === context.edition() && stride > COARSE_STEP && latest.end - bounds.end < stride) return;
    const newest = view.end >= bounds.end - MINUTE;
    const following = newest && !selection && cursor === null;
    Object.assign(bounds, { start: Math.min(latest.start, latest.end - HOUR), end: latest.end });
    offerSpans();
    if (!newest && edition === context.edition()) return;
    const length = view.end - view.start;
    setView(following ? bounds.end - length : view.start, length);
    return reload();
  }

  function goToDay() {
    if (!day.value || !day.validity.valid) return;
    const [start, end] = [0, DAY].map((later) => clock.fromWall(day.valueAsNumber + later));
    zoomTo({ start, end });
  }

  function overlay() {
    const pointed = cursor !== null && { kind: "cursor", start: cursor, end: cursor, text: clock.time(cursor) };
    plot.mark([...marks, selection && { kind: "selection", ...selection }, !selection && pointed].filter(Boolean));
    plot.readAt(selection ? null : cursor);
  }

  function point(at) {
    if (selection) return;
    cursor = at;
    overlay();
    onPoint?.(at);
  }

  function clear() {
    if (!selection) return;
    [selection, cursor] = [null, null];
    overlay();
    onSelect?.(null);
  }

  function zoomTo({ start, end }) {
    clear();
    setView(start, end - start);
  }

  function select(from, to, done) {
    lastPlace = to;
    selection = { start: minuteAt(Math.min(from, to)), end: minuteAt(Math.max(from, to)) };
    overlay();
    if (onSelect) onSelect(selection);
    else if (done) zoomTo(selection);
  }

  function zoom(factor, place) {
    const length = Math.max((view.end - view.start) * factor, HOUR);
    setView(timeAt(place) - place * length, length);
  }

  /** Keeps the moment that was pointed at in view, and in the middle. */
  function zoomAround(factor) {
    const length = Math.max((view.end - view.start) * factor, HOUR);
    const middle = cursor !== null && cursor >= view.start && cursor <= view.end ? cursor : timeAt(0.5);
    setView(middle - length / 2, length);
  }

  const pan = (share) => setView(timeAt(share), view.end - view.start);
  const pointAt = (place) => point(minuteAt((lastPlace = place)));
  listen(plot.surface, { place: () => lastPlace, point: pointAt, leave: () => point(null), select, clear, zoom, pan });
  Object.assign(plot.surface, { tabIndex: 0, role: "application", ariaLabel: `Timeline. ${KEYS}` });

  const spanButton = ([text, value]) =>
    h("button", { value, onclick: () => (value === "all" ? zoomTo(bounds) : setView(view.end - value, value)) }, text);
  const offerSpans = () =>
    redraw(
      spans,
      [...SPANS.filter(([, length]) => length < bounds.end - bounds.start), ["All", "all"]].map(spanButton),
    );
  const step = (label, sign, onclick) => h("button", { "aria-label": label, title: label, onclick }, sign);
  const moves = h(
    ".segments",
    step("Earlier", "‹", () => pan(-0.5)),
    step("Zoom out", "−", () => zoomAround(2)),
    step("Zoom in", "+", () => zoomAround(0.5)),
    step("Later", "›", () => pan(0.5)),
  );
  setView(start ?? bounds.end - span, span);
  follow(signal, context.progress, keepUp);
  follow(
    signal,
    () => failedAt !== null && live.beats > failedAt,
    () => failedAt === null || reload(),
  );

  return {
    element: h(
      ".stack.timeline",
      h(".toolbar", title, day, h(".row", spans, moves)),
      trouble,
      plot.element,
      h("small.hint.keys", KEYS),
    ),
    clear,
    zoomTo,
    focus: () => plot.surface.focus({ preventScroll: true }),
    setMarks(wanted) {
      marks = wanted;
      overlay();
    },
  };
}
