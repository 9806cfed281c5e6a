// Ask an open round's questions one at a time. Each answer is stored at once.

import { post, put, remove } from "../api.js";
import { h } from "../dom.js";
import { attempt, doublePressOver } from "../feedback.js";
import { live } from "../live.js";
import { redraw } from "../redraw.js";
import { keyed } from "../shortcuts.js";
import { follow } from "../views.js";
import { counted } from "../words.js";
import { questionChart } from "./question-chart.js";

const COUNTS = [1, 2, 3, 4];

const isDone = (question) => question.answer !== null || question.skipped;

/** `finished` gets the service's { round, job } and the version that answered before. `gone` is called if it ends elsewhere. */
export function quiz(context, round, finished, gone) {
  const [top, bottom, chart] = [h(".stack"), h(".toolbar"), questionChart(context)];
  const element = h("section.card.stack.question", { "aria-label": "Question" }, top, chart.element, bottom);
  const path = (...rest) => context.path("rounds", round.id, ...rest);
  const asked = () => round.questions.find((question) => !isDone(question));
  let turns = 0;

  /** The buttons wait until a new question has been in view for a moment, so that no press answers one unseen. */
  async function turn(act) {
    if (element.ariaBusy === "true") return;
    turns++;
    element.ariaBusy = "true";
    draw();
    await attempt(act);
    draw();
    await Promise.all([chart.show(asked() ? Date.parse(asked().at) : null), doublePressOver()]);
    element.ariaBusy = null;
    draw();
    if (!asked()) bottom.querySelector(".primary:enabled")?.focus({ preventScroll: true });
    lookAgain();
  }

  const change = (request) => (event) => {
    event.preventDefault();
    if (event.detail > 1) return;
    turn(async () => {
      round = await request();
      top.querySelector("form")?.reset();
      if (document.activeElement.matches("input")) document.activeElement.blur(); // so that Y and N work again
      live.sync();
    });
  };
  const answer = (said) => change(() => put(path("answers", asked().number), said));
  const undo = change(() => remove(path("answers", round.questions.findLast(isDone).number)));
  const finish = () =>
    turn(async () => {
      const before = context.space.active_version;
      finished(await post(path("finish")), before);
      live.sync();
    });

  function draw() {
    const question = asked();
    const saved = `${counted(round.answered, "answer")} saved`;
    const step = question
      ? `Question ${question.number} of ${round.questions.length}${round.answered ? ` · ${saved}` : ""}`
      : saved;
    const bar = h("progress", {
      "aria-label": "Questions",
      max: round.questions.length,
      value: round.questions.filter(isDone).length,
    });
    redraw(
      top,
      h(".progress", h("span.hint", step), bar),
      question ? asking(context, question, answer) : h("h2", "That was the last question"),
    );
    const [back, end] = [
      keyed("button", "U", undo, "Undo"),
      keyed(
        question ? "button" : "button.primary",
        "T",
        finish,
        round.answered || question ? "Finish and train" : "Finish",
      ),
    ];
    [back.disabled, end.disabled] = [!round.questions.some(isDone), !round.answered && Boolean(question)];
    redraw(bottom, back, end);
    for (const button of element.querySelectorAll("button")) button.ariaDisabled = element.ariaBusy;
  }

  // The round may change elsewhere: in another tab, or when one of its labels is removed.
  async function reload() {
    const turnsBefore = turns;
    if (element.ariaBusy === "true") return;
    const latest = (await context.get("rounds")).rounds.find(({ id }) => id === round.id);
    if (turns !== turnsBefore) return;
    if (latest?.state !== "open") return gone();
    if (JSON.stringify(latest) !== JSON.stringify(round)) turn(() => (round = latest));
  }
  turn(() => {});
  const lookAgain = follow(
    context.signal,
    () => [context.edition(), turns, element.ariaBusy],
    reload,
    () => {},
  );

  addEventListener(
    "keydown",
    ({ key, target, ctrlKey, metaKey }) => {
      if (/^\d$/.test(key) && !ctrlKey && !metaKey && !target.matches("input, select"))
        top.querySelector("input")?.focus();
    },
    { signal: context.signal },
  );
  return element;
}

/** `answer(said)` makes a handler that stores it. */
function asking({ name, clock }, { at, why_not: whyNot }, answer) {
  const day = clock.date(at, { weekday: "long", month: "long" });
  const typed = (event) => answer({ count: event.currentTarget.elements.count.valueAsNumber })(event);
  return [
    h("h2", { "aria-live": "polite" }, h("span.when", `${day}, ${clock.time(at)} `), `Was anyone in ${name}?`),
    whyNot && h("small.warning", whyNot),
    h(
      ".answers",
      keyed("button.answer", "Y", answer({ occupied: true }), "Yes"),
      keyed("button.answer", "N", answer({ occupied: false }), "No"),
      keyed("button", "S", answer({ skipped: true }), "Skip"),
    ),
    h(
      "form.row.counts",
      { onsubmit: typed },
      h("span.hint", "Or how many people:"),
      h(
        ".segments",
        COUNTS.map((count) => h("button", { type: "button", onclick: answer({ count }) }, count)),
      ),
      h("input.small", {
        name: "count",
        type: "number",
        min: 0,
        max: 100_000,
        step: 1,
        required: true,
        placeholder: "More",
        "aria-label": "Number of people",
      }),
      h("button.small", "Save"),
    ),
  ];
}
