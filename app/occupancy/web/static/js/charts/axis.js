// Ticks at round times of a space's own clock.

import { DAY, HOUR, MINUTE } from "../time.js";

const MONTH = 30 * DAY;
const STEPS = [
  ...[5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14].map((count) => count * DAY),
  ...[1, 2, 3, 6, 12, 60].map((count) => count * MONTH),
];
const FIRST_MONDAY = 4 * DAY;

/** At most about `most` of them, as { at, text, major }. */
export function ticks({ start, end }, clock, most) {
  const step = STEPS.find((candidate) => (end - start) / candidate <= most) ?? STEPS.at(-1);
  const [first, last] = [start + clock.offset(start), end + clock.offset(end)];
  const walls = step < MONTH ? multiples(first, last, step) : monthStarts(first, last, step / MONTH);
  return walls
    .map((wall) => ({ wall, at: clock.fromWall(wall) }))
    .filter(({ wall, at }) => at >= start && at <= end && at + clock.offset(at) === wall) // not skipped by summer time
    .map(({ wall, at }) => ({ at, ...caption(wall, at, step, clock) }));
}

function caption(wall, at, step, clock) {
  if (step >= MONTH) {
    const major = new Date(wall).getUTCMonth() === 0;
    return { text: clock.format(at, major ? { year: "numeric" } : { month: "short" }), major };
  }
  if (step > 2 * DAY) return { text: clock.format(at, { day: "numeric", month: "short" }) };
  if (wall % DAY) return { text: clock.time(at) };
  return { text: `${clock.format(at, { weekday: "short" })} ${new Date(wall).getUTCDate()}`, major: step < DAY };
}

function multiples(first, last, step) {
  const lowest = Math.floor((first - FIRST_MONDAY) / step);
  const length = Math.max(Math.ceil((last - first) / step), 0) + 2;
  return Array.from({ length }, (_, i) => (lowest + i) * step + FIRST_MONDAY);
}

function monthStarts(first, last, months) {
  const [year, starts] = [new Date(first).getUTCFullYear(), []];
  for (let month = 0; Date.UTC(year, month) <= last; month += months) starts.push(Date.UTC(year, month));
  return starts;
}
