// When a space was occupied, small enough for a card.

import { get, spacePath } from "../api.js";
import { h, svg } from "../dom.js";
import { Clock, iso } from "../time.js";
import { percent } from "../words.js";

const STEPS = 48;

export async function miniBand(space, start, end, signal) {
  const query = { start: iso(start), end: iso(end), steps: STEPS, traces: false };
  const shares = (await get(spacePath(space.name, "timeline"), query, signal)).bands[0]?.occupied ?? [];
  const known = shares.filter((share) => share !== null);
  if (!known.length) return null;
  const bar = (kind, step, tall) => svg(`rect.${kind}`, { x: step + 0.12, width: 0.76, y: 1 - tall, height: tall });
  const bars = shares.map((share, step) => share !== null && [bar("track", step, 1), bar("on", step, share && 0.15 + 0.85 * share)]);
  const clock = new Clock(space.timezone);
  const mean = known.reduce((sum, share) => sum + share) / known.length;
  return [
    svg("svg.mini-band", { viewBox: `0 0 ${STEPS} 1`, preserveAspectRatio: "none", "aria-hidden": true }, bars),
    h("small.hint.spread", h("span", `24 hours to ${clock.recent(end)}`), h("span", `${percent(mean)} occupied`)),
  ];
}
