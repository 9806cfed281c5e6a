// Ask one question at a time, store each answer at once, and then train.

import { get, may, post, remove, spacePath } from "../api.js";
import { fill, h } from "../dom.js";
import { attempt } from "../feedback.js";
import { spaceLink } from "../links.js";
import { blank } from "../parts/blocks.js";
import { lesson } from "../parts/lesson.js";
import { questionCard } from "../parts/question.js";
import { keyed } from "../shortcuts.js";
import { counted } from "../words.js";

const QUESTIONS = 20;

export async function teachTab(context) {
  const { space, extent, signal } = context;
  if (!may("hub")) return blank("This key can only read", "Sign in with a hub or admin key to teach.");
  if (!extent) return blank("Nothing to ask about", "These rows have no times. Upload them with a column of true occupancy.");
  if (space.active_version === null) return blank("No model to teach yet", "The questions come from what a model is unsure of.");
  const { questions } = await get(spacePath(space.name, "questions"), { limit: QUESTIONS }, signal);
  if (!questions.length) {
    const timeline = h("a.button", { href: spaceLink(space.name) }, "Open the timeline");
    return blank("No questions for now", "You can still label any period by dragging across the timeline.", timeline);
  }
  return quiz(context, questions.map(({ at }) => at));
}

function quiz(context, moments) {
  const { space } = context;
  const place = h(".stack");
  const given = []; // for each question so far, its stored label, or null if it was skipped
  const labels = () => given.filter(Boolean);
  let [busy, finished] = [false, false];

  // A second press must not answer a question that nobody has seen.
  const inTurn = (act) => async (...details) => {
    if (busy || finished) return;
    busy = true;
    await attempt(() => act(...details));
    busy = false;
  };

  const actions = {
    answer: inTurn(async (said) => {
      const stored = said && (await post("labels", [{ at: moments[given.length], ...said }], { space: space.name }));
      given.push(stored && stored.labels[0]);
      await next();
    }),
    undo: inTurn(async () => {
      if (given.at(-1)) await remove(spacePath(space.name, "labels", given.at(-1).id));
      given.pop();
      await next();
    }),
    finish: inTurn(() => {
      finished = true;
      fill(place, lesson(context, labels()));
    }),
  };
  const card = questionCard(context, actions);

  async function next() {
    if (given.length < moments.length) {
      if (!place.contains(card.element)) fill(place, card.element);
      return card.ask(moments[given.length], { asked: given.length, answered: labels().length, total: moments.length });
    }
    const train = labels().length > 0 && keyed("button.primary", "T", actions.finish, "Train on these answers");
    const undo = keyed("button", "U", actions.undo, "Undo");
    fill(place, blank("That was the last question", `You gave ${counted(labels().length, "answer")}.`, train, undo));
    (train || undo).focus();
  }

  inTurn(next)();
  return place;
}
