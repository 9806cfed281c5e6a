// Follow a training job, and say how it ended.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { notice } from "../feedback.js";

const POLL_MS = 400;

export const isUnderWay = (job) => job.status === "queued" || job.status === "running";

/** Shows progress in `place`, and gives the ended job. */
export async function followJob(job, place, signal) {
  const [text, bar] = [h("span", { role: "status" }), h("progress", { "aria-label": "Training" })];
  fill(place, h(".progress", text, bar));
  while (isUnderWay(job)) {
    text.textContent = job.status === "queued" ? "Waiting for a worker…" : "Learning…";
    if (job.progress) bar.value = job.progress;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await get(`jobs/${job.id}`, {}, signal);
  }
  fill(place);
  return job;
}

export async function retrain(space, place, signal) {
  return followJob(await post("fit", undefined, { space }), place, signal);
}

export function outcome(job) {
  if (job.status === "cancelled") return notice("warn", "Training was cancelled.");
  if (job.status === "failed") return notice("warn", h("strong", "Training failed. "), job.error);
  const version = `Version ${job.model_version}`;
  return [
    job.promoted
      ? notice("good", h("strong", `${version} is now answering.`))
      : notice("warn", h("strong", `${version} was trained, but is not in use. `), job.verdict),
    job.flags.map((flag) => notice("warn", flag.message)),
  ];
}
