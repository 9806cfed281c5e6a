// A bar that offers to train when there is something new to learn, and follows a training that is under way.

import { may } from "../api.js";
import { fill, h } from "../dom.js";
import { attempt, notice, once, toast } from "../feedback.js";
import { refresh } from "../links.js";
import { counted } from "../words.js";
import { followJob, isUnderWay, outcome, retrain } from "./training.js";

/** `job` is the space's latest, if any. */
export function nextTraining({ space, signal }, job) {
  const element = h(".stack.next-training");
  let changes = 0;

  function ended(done) {
    if (!done.promoted) return fill(element, outcome(done));
    refresh();
    toast(`Version ${done.model_version} is now answering.`);
  }

  function offer(tone, ...text) {
    const train = once(async () => ended(await retrain(space.name, element, signal)), element);
    const button = may("hub") && h("button.primary", { onclick: train }, "Train now");
    fill(element, notice(tone, h(".spread", h("span", text), button)));
  }

  function taught(count) {
    changes += count;
    const below = () => element.nextElementSibling?.getBoundingClientRect().top ?? 0;
    const before = below();
    if (changes > 0) offer("plain", `${counted(changes, "change")} saved. The model will soon learn from ${changes === 1 ? "it" : "them"}.`);
    else fill(element);
    scrollBy(0, below() - before); // the timeline stays under the hand that is labelling it
  }

  if (job && isUnderWay(job)) attempt(async () => ended(await followJob(job, element, signal)), element);
  else if (job?.status === "failed") offer("warn", h("strong", "The last training failed. "), job.error);
  else if (space.active_version === null) offer("plain", "This space has no model yet, so it gives no answers.");
  return { element, taught };
}
