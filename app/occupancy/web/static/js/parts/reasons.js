// Why the model answered as it did at one moment.

import { get } from "../api.js";
import { h } from "../dom.js";
import { inPageWords } from "../phrasing.js";
import { iso } from "../time.js";
import { loaded } from "../views.js";
import { capital, shortName } from "../words.js";
import { clippedName } from "./blocks.js";
import { stateBadge, stateDetail } from "./state.js";

const MOST_PUSHES = 6;

/** show(at) takes a moment, or null for the newest. */
export function reasonsPanel(context) {
  const roomy = matchMedia("(min-width: 961px)").matches;
  let pointed = null;

  const load = () =>
    get("predict", { space: context.name, at: iso(pointed ?? context.extent.end), explain: true }, context.signal);
  const draw = (prediction) => [
    h(".row.tight", h("h2", context.clock.moment(prediction.at)), stateBadge(prediction, context.space)),
    prediction.summary && prediction.occupied !== null && h("p", capital(inPageWords(prediction.summary))),
    h("p.hint", stateDetail(prediction, context.clock)),
    details(prediction, roomy),
  ];
  const key = () => [pointed, pointed === null ? context.progress() : context.edition()];
  const element = loaded(context.signal, key, load, draw, h(".stack.reasons", { "aria-live": "polite" }));
  return { element, show: (at) => ((pointed = at), element.update()) };
}

/** On a small screen they start folded, so that the lanes stay in view. */
function details({ explanation = [], missing, occupied }, open) {
  const pushes = explanation.toSorted((a, b) => Math.abs(b.push) - Math.abs(a.push)).slice(0, MOST_PUSHES);
  if (!pushes.length) return null;
  const strongest = Math.max(...pushes.map(({ push }) => Math.abs(push)), 1);
  const line = ({ sensor, text, push }) => {
    const bar = h(push > 0 ? "span.for" : "span.against", {
      style: { width: `${(Math.abs(push) / strongest) * 50}%` },
    });
    const leaning = push > 0 ? "for occupied" : push < 0 ? "for empty" : "for neither";
    const words = h(".spread", h("span", capital(inPageWords(text))), clippedName("small.hint", sensor));
    return h("li", words, h(".push", { role: "img", "aria-label": leaning }, bar));
  };
  const absent =
    occupied !== null && missing.length > 0 && h("small.hint", `No reading from ${missing.map(shortName).join(", ")}.`);
  const scale = h("small.hint.spread", h("span", "← Empty"), h("span", "Occupied →"));
  return h("details", { open }, h("summary", "Reasons"), h(".stack", h("ul.pushes", pushes.map(line)), scale, absent));
}
