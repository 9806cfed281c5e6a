// A bar that offers to train when there is something new to learn, and follows a training that is under way.

import { h } from "../dom.js";
import { notice } from "../feedback.js";
import { spaceLink } from "../links.js";
import { isUnderWay } from "../live.js";
import { inPageWords } from "../phrasing.js";
import { redraw } from "../redraw.js";
import { view } from "../views.js";
import { counted } from "../words.js";
import { jobOutcome, jobProgress, trainButton } from "./training.js";

/** `taught` takes +1 for a change that a training would learn from, and -1 for its undoing. */
export function nextTraining(context) {
  const before = isUnderWay(context.job) ? null : context.job?.id;
  let [changes, sinceJob] = [0, null];

  const offer = (tone, text, button = trainButton(context.name)) => notice(tone, h(".spread", h("span", text), button));

  function unlearnt() {
    const { pinned, rejected_version: rejected, active_version: active } = context.space;
    const saved = `${counted(changes, "change")} saved.`;
    if (!pinned && !rejected)
      return offer("plain", `${saved} The next training learns from ${changes === 1 ? "it" : "them"}.`);
    const cause = pinned ? `Version ${active} is pinned` : `You went back to version ${active}`;
    return offer(
      "warn",
      `${saved} ${cause}, so the answers stay as they are.`,
      h("a.button", { href: spaceLink(context.name, "versions") }, "See versions"),
    );
  }

  function draw() {
    const { job, space } = context;
    if (isUnderWay(job)) return jobProgress(job);
    if (changes > 0 && job?.id === sinceJob) return unlearnt();
    if (job?.status === "failed")
      return offer("warn", [h("strong", "The last training failed. "), inPageWords(job.error)]);
    if (space.active_version === null) return offer("plain", "This space has not been trained yet.");
    return job && job.id !== before && (!job.promoted || job.model_version === space.active_version) && jobOutcome(job);
  }

  const element = view(context.signal, draw, h(".stack.next-training"));

  function taught(count) {
    if (context.job?.id !== sinceJob) [changes, sinceJob] = [0, context.job?.id];
    changes += count;
    const below = () => element.nextElementSibling?.getBoundingClientRect().top ?? 0;
    const was = below();
    redraw(element, draw());
    scrollBy(0, below() - was); // the timeline stays under the hand that is labelling it
  }
  return { element, taught };
}
