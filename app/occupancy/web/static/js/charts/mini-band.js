// When a space was occupied in its last 24 hours, small enough for a card.

import { h, svg } from "../dom.js";
import { DAY, MINUTE, iso } from "../time.js";
import { loaded } from "../views.js";
import { percent } from "../words.js";

const STEPS = 48;
const MOVES_EVERY = 5 * MINUTE;

export function miniBand(context) {
  async function load() {
    const end = context.extent?.end;
    if (end === undefined) return { shares: [] };
    const { bands } = await context.get("timeline", {
      start: iso(end - DAY),
      end: iso(end),
      steps: STEPS,
      traces: false,
    });
    return { end, shares: bands[0]?.occupied ?? [] };
  }
  return loaded(
    context.signal,
    () => context.progress(MOVES_EVERY),
    load,
    (day) => draw(day, context.clock),
    h(".history"),
  );
}

function draw({ end, shares }, clock) {
  const known = shares.filter((share) => share !== null);
  if (!known.length) return null;
  const bar = (kind, step, tall) => svg(`rect.${kind}`, { x: step + 0.12, width: 0.76, y: 1 - tall, height: tall });
  const bars = shares.map(
    (share, step) => share !== null && [bar("track", step, 1), bar("on", step, share && 0.15 + 0.85 * share)],
  );
  const mean = known.reduce((sum, share) => sum + share) / known.length;
  return [
    svg("svg.mini-band", { viewBox: `0 0 ${STEPS} 1`, preserveAspectRatio: "none", "aria-hidden": true }, bars),
    h("small.hint.spread", h("span", `24 hours to ${clock.recent(end)}`), h("span", `${percent(mean)} occupied`)),
  ];
}
