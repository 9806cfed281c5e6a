// Why the model answered as it did at one moment.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { attempt } from "../feedback.js";
import { iso } from "../time.js";
import { capital, shortName } from "../words.js";
import { clippedName } from "./blocks.js";
import { stateBadge, stateDetail } from "./state.js";

const SETTLE_MS = 60;
const MOST_PUSHES = 6;

export function reasonsPanel({ space, clock, signal }) {
  const element = h(".stack.reasons", { "aria-live": "polite" });
  let [asking, settling] = [new AbortController(), 0];

  function show(at) {
    asking.abort();
    asking = new AbortController();
    const either = AbortSignal.any([signal, asking.signal]);
    const ask = async () => {
      const prediction = await get("predict", { space: space.name, at: iso(at), explain: true }, either);
      fill(element, h(".row.tight", h("h2", clock.moment(at)), stateBadge(prediction)), reasons(prediction, clock));
    };
    clearTimeout(settling);
    settling = setTimeout(() => attempt(ask, element), SETTLE_MS);
  }
  return { element, show };
}

function reasons(prediction, clock) {
  const { explanation = [], missing, occupied } = prediction;
  const pushes = explanation.toSorted((a, b) => Math.abs(b.push) - Math.abs(a.push)).slice(0, MOST_PUSHES);
  const strongest = Math.max(...pushes.map(({ push }) => Math.abs(push)), 1);
  const line = ({ sensor, text, push }) => {
    const bar = h(push > 0 ? "span.for" : "span.against", { style: { width: `${(Math.abs(push) / strongest) * 50}%` } });
    const leaning = push > 0 ? "for occupied" : push < 0 ? "for empty" : "for neither";
    const words = h(".spread", h("span", capital(text)), clippedName("small.hint", sensor));
    return h("li", words, h(".push", { role: "img", "aria-label": leaning }, bar));
  };
  return [
    h("p.hint", stateDetail(prediction, clock)),
    pushes.length > 0 && [h("ul.pushes", pushes.map(line)), h("small.hint.spread", h("span", "← Empty"), h("span", "Occupied →"))],
    occupied !== null && missing.length > 0 && h("small.hint", `No reading from ${missing.map(shortName).join(", ")}.`),
  ];
}
