// Start a round of questions or take one up again, and train on it at its end. The service holds the round.

import { post } from "../api.js";
import { h } from "../dom.js";
import { once } from "../feedback.js";
import { loaded, rebuilt } from "../views.js";
import { counted } from "../words.js";
import { blank } from "./blocks.js";
import { lesson } from "./lesson.js";
import { quiz } from "./quiz.js";

const QUESTIONS = 20;

export function rounds(context) {
  // Each browser keeps to a round of its own, so two people never answer over each other.
  const kept = `occupancy.round.${context.name}`;
  let [stage, stages] = [resume, 0];
  const enter = (next) => ((stage = next), stages++, element.update());

  async function resume(inner) {
    const mine = (await inner.get("rounds")).rounds.find(
      ({ id, state }) => state === "open" && String(id) === localStorage.getItem(kept),
    );
    return mine ? quiz(inner, mine, finished, restart) : invitation(inner, take);
  }

  function take(round) {
    localStorage.setItem(kept, round.id);
    enter((inner) => quiz(inner, round, finished, restart));
  }

  const restart = () => enter(resume);
  const finished = (outcome, before) => enter((inner) => lesson(inner, outcome, before, restart));
  const element = rebuilt(
    context.signal,
    () => stages,
    (signal) => stage(context.within(signal)),
  );
  return element;
}

function invitation(context, take) {
  const start = async () => take(await post(context.path("rounds"), { limit: QUESTIONS }));
  const goOn = (round) =>
    h(
      "button",
      { onclick: () => take(round) },
      `Go on with round ${round.id} (${counted(round.answered, "answer")}, begun ${context.clock.recent(round.created_at)})`,
    );
  const draw = ({ rounds: all }) =>
    blank(
      "Was anyone there?",
      `A round has up to ${QUESTIONS} questions, about the moments that would teach the model most. You can stop at any point.`,
      h("button.primary", { onclick: once(start) }, "Start a round"),
      ...all.filter(({ state }) => state === "open").map(goOn),
    );
  return loaded(context.signal, context.edition, () => context.get("rounds"), draw);
}
