// A person's word on who is here, for a while.

import { may, put, remove } from "../api.js";
import { h } from "../dom.js";
import { notice, once } from "../feedback.js";
import { field, select } from "./forms.js";

const LENGTHS = [
  [15, "15 minutes"],
  [60, "1 hour"],
  [180, "3 hours"],
  [480, "8 hours"],
  [1440, "1 day"],
  [10_080, "1 week"],
];

export function overrideForm(context) {
  const { override } = context.space;
  const say = (occupied) => (button) =>
    put(context.path("override"), { occupied, minutes: Number(button.parentElement.querySelector("select").value) });
  const end = may("hub") && h("button.small", { onclick: once(() => remove(context.path("override"))) }, "End it now");
  const said =
    override &&
    `${override.occupied ? "Occupied" : "Empty"} until ${context.clock.recent(override.end)}, whatever the sensors say.`;
  return [
    override && notice("warn", h(".spread", h("span", said), end)),
    may("hub")
      ? h(
          ".row.bottom",
          field("For", select({}, LENGTHS, 60)),
          h("button.primary", { onclick: once(say(true)) }, "I am here"),
          h("button", { onclick: once(say(false)) }, "Nobody is here"),
        )
      : h("p.hint", "This needs a hub or admin key."),
  ];
}
