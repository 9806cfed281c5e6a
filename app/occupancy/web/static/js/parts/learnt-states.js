// The model's states, in plain words.

import { h } from "../dom.js";
import { capital, chance, percent } from "../words.js";
import { stateBadge } from "./state.js";

const SHOWN = 6;

export function learntStates(components) {
  const cards = components
    .map((component, index) => ({ ...component, index }))
    .toSorted((a, b) => b.weight - a.weight)
    .map(stateCard);
  const rest = cards.splice(SHOWN);
  return [
    h("ul.states", cards),
    rest.length > 0 && h("details", h("summary", `${rest.length} rarer`), h("ul.states", rest)),
  ];
}

const leaning = (probability) =>
  Math.abs(probability - 0.5) < 0.2 ? h("span.state.unknown", "Unclear") : stateBadge({ occupied: probability > 0.5 });

function stateCard({ weight, probability, description, index }) {
  const named = probability !== null;
  return h(
    "li",
    h(
      ".spread",
      named ? leaning(probability) : h("strong", `Cluster ${index}`),
      h("small.hint", `${percent(weight)} of the time`),
    ),
    description && h("p", capital(description)),
    h("small.hint", named ? `${chance(probability)} chance of someone` : "No label has named it yet."),
  );
}
