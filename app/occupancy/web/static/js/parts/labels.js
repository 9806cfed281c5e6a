// All that a space has been told, with a way to take each label or round back.

import { may, post, remove, unlessGone } from "../api.js";
import { h } from "../dom.js";
import { confirmed, once, toast } from "../feedback.js";
import { inPageWords } from "../phrasing.js";
import { loaded } from "../views.js";
import { counted } from "../words.js";
import { card, entry, table } from "./blocks.js";

const PAGE = 25;
const SOURCES = { stated: "Stated", override: "Set by hand", still_there: "“I was still there”", upload: "A file" };

export function undoRoundButton(context, { id, answered }, undone = () => {}) {
  async function undo() {
    const consequence = `Its ${counted(answered, "answer")} will be removed, and the version from before it answers again.`;
    if (!(await confirmed(`Undo round ${id}?`, consequence, "Undo it"))) return;
    await remove(context.path("rounds", id)).catch(unlessGone);
    toast(`Round ${id} was undone.`);
    undone();
  }
  return may("hub") && h("button", { onclick: once(undo) }, "Undo this round…");
}

export function labelList(context) {
  let shown = PAGE;

  async function load() {
    const version = context.space.active_version;
    const asked = [
      context.get("labels"),
      context.get("rounds"),
      version === null ? { warnings: [] } : context.get(["models", version]),
    ];
    const [labels, { rounds }, { warnings }] = await Promise.all(asked);
    return { ...labels, rounds, doubted: new Set(warnings.flatMap((warning) => warning.labels)) };
  }

  function draw({ labels, column_labels: columns, rounds, doubted }) {
    const listed = labels
      .toReversed()
      .toSorted((a, b) => doubted.has(b.id) - doubted.has(a.id))
      .slice(0, shown);
    const more =
      labels.length > shown &&
      h("button.small", { onclick: () => ((shown += 4 * PAGE), element.update()) }, "Show more");
    const fromColumn = (name) =>
      h(
        "p.hint",
        `The uploaded column “${name}” gives labels too. To drop them, switch it off under Sensors on the Overview.`,
      );
    const finished = rounds.filter(({ state, answered }) => state === "finished" && answered > 0);
    const round = (one) =>
      entry(
        one.id,
        [
          h("strong", `Round ${one.id}`),
          h("small.hint", `${counted(one.answered, "answer")} · ${context.clock.moment(one.created_at)}`),
        ],
        undoRoundButton(context, one),
      );
    return [
      finished.length > 0 && card("Finished rounds", null, h("ul.entries.scrolls", finished.map(round))),
      card(
        "Labels",
        labels.length || columns.length
          ? null
          : "There are none yet. Answer a round, or drag across the timeline on the Overview.",
        [...new Set(columns.map(({ column }) => column))].map(fromColumn),
        labels.length > 0 &&
          table(
            ["Time", "Answer", "From", ""],
            listed.map((label) => row(context, label, doubted)),
            listed.map(({ id }) => id),
          ),
        more && h(".row", more, h("small.hint", `${shown} of ${counted(labels.length, "label")}`)),
      ),
    ];
  }
  const element = loaded(context.signal, context.edition, load, draw, h(".stack.sections"));
  return element;
}

function row(context, { id, start, end, occupied, count, source, round, why_not: whyNot }, doubted) {
  async function erase() {
    const removal = await post(context.path("label-removals"), { ids: [id] });
    toast("The label was removed.", {
      Undo: () => remove(context.path("label-removals", removal.id)).catch(unlessGone),
    });
  }
  const said = !occupied ? "Nobody" : count ? counted(count, "person", "people") : "Someone";
  return [
    start === end ? context.clock.moment(start) : context.clock.period(start, end),
    h(
      "div",
      said,
      doubted.has(id) && h("small.warning", "The sensors disagree with this."),
      whyNot && h("small.hint", inPageWords(whyNot)),
    ),
    round === null ? SOURCES[source] : `Round ${round}`,
    h(".row.end", may("hub") && h("button.small", { onclick: once(erase) }, "Remove")),
  ];
}
