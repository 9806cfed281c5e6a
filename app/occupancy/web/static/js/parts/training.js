// Start a training, and say how one is going or how it ended.

import { get, may, post } from "../api.js";
import { h } from "../dom.js";
import { notice, once } from "../feedback.js";
import { spaceLink } from "../links.js";
import { isUnderWay, live } from "../live.js";
import { inPageWords } from "../phrasing.js";
import { loaded } from "../views.js";
import { blank } from "./blocks.js";

export function trainButton(space, started = () => {}) {
  const train = async () => started(await post("fit", undefined, { space }));
  return may("hub") && h("button.primary", { onclick: once(train) }, "Train now");
}

export function jobProgress(job) {
  const text = job.status === "queued" ? "Waiting for a worker…" : "Learning…";
  return h(
    ".progress",
    h("span", { role: "status" }, text),
    h("progress", { "aria-label": "Training", value: job.progress || null }),
  );
}

export function jobOutcome(job) {
  if (job.status === "cancelled") return notice("warn", "Training was cancelled.");
  if (job.status === "failed") return notice("warn", h("strong", "Training failed. "), inPageWords(job.error));
  const [version, doubts] = [`Version ${job.model_version}`, job.flags.map((flag) => ` ${inPageWords(flag.message)}`)];
  if (!job.promoted)
    return notice("warn", h("strong", `${version} was trained, but is not in use. `), inPageWords(job.verdict), doubts);
  return notice(doubts.length ? "warn" : "good", h("strong", `${version} is now answering.`), doubts);
}

/** Follows one job to its end, which `ended` is told of. */
export function jobFollower(job, signal, ended = () => {}) {
  async function load() {
    if (isUnderWay(job)) job = await get(`jobs/${job.id}`, {}, signal);
    if (!isUnderWay(job)) ended(job);
    return job;
  }
  let beat;
  const key = () => (isUnderWay(job) ? (beat = live.beats) : beat);
  return loaded(signal, key, load, (latest) => (isUnderWay(latest) ? jobProgress(latest) : jobOutcome(latest)));
}

/** Why a space has no trained version, and the next step. */
export function noModel(title, { name, job }) {
  if (isUnderWay(job)) return blank(title, "The first training is under way.", jobProgress(job));
  const cause =
    job?.status === "failed" ? `The last training failed. ${inPageWords(job.error)}` : "It has not been trained yet.";
  const addHistory = may("hub") && h("a.button", { href: spaceLink(name, "settings") }, "Add history");
  return blank(title, cause, trainButton(name), addHistory);
}
