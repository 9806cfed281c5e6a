// The latest times that a space went off, each with its reason and a way to say that it was wrong.

import { may, post, remove } from "../api.js";
import { h } from "../dom.js";
import { once } from "../feedback.js";
import { inPageWords } from "../phrasing.js";
import { loaded } from "../views.js";
import { capital, duration } from "../words.js";
import { entry } from "./blocks.js";

const LIMIT = 10;
const RENEWED_EVERY = 10_000; // an answer is recorded a little after it is given
const FALSE_OFFS = { motion: "Motion came right after", person: "You were still there" };

export function recentOffs(context) {
  function row({ at, until, summary, false_off: falseOff }) {
    const lasted = until ? `for ${duration(Date.parse(until) - Date.parse(at))}` : "since then";
    const act = (text, change) => may("hub") && h("button.small", { onclick: once(change) }, text);
    return entry(
      at,
      [
        h(
          ".row.tight",
          h("strong", context.clock.moment(at)),
          h("span.hint", `off ${lasted}`),
          falseOff && h("span.badge.warn", FALSE_OFFS[falseOff]),
        ),
        h("small.hint", capital(inPageWords(summary ?? "No reason was recorded."))),
      ],
      falseOff === "person"
        ? act("Take it back", () => remove(context.path("false-offs"), { at }))
        : act("I was still there", () => post(context.path("false-offs"), { at })),
    );
  }
  const none = "It has not gone off since the service began to answer for it.";
  const draw = ({ answers }) => (answers.length ? h("ul.entries", answers.map(row)) : h("p.hint", none));
  const key = () => [context.progress(), Math.floor(Date.now() / RENEWED_EVERY)];
  return loaded(context.signal, key, () => context.get("answers", { occupied: false, limit: LIMIT }), draw);
}
