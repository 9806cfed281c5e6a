// What is wrong with a space, in a few lines.

import { h } from "../dom.js";
import { jobOf } from "../homes.js";
import { isUnderWay, live } from "../live.js";
import { inPageWords } from "../phrasing.js";
import { clockIn } from "../time.js";
import { shortName } from "../words.js";

const MOST_LINES = 3;

export const sensorTroubles = (space) =>
  space.sensors
    .filter(({ health, excluded }) => health !== "ok" && !excluded)
    .map(({ name, health_detail }) => `${shortName(name)}: ${inPageWords(health_detail, clockIn(space.timezone))}`);

/** `lines` are shown after how the latest training went. */
export function troubleList(space, lines) {
  const job = jobOf(space);
  const all = [
    job?.status === "failed" && `Training failed. ${inPageWords(job.error, clockIn(space.timezone))}`,
    ...lines,
  ].filter(Boolean);
  const more = all.length > MOST_LINES ? [`And ${all.splice(MOST_LINES - 1).length} more`] : [];
  const learning = isUnderWay(job) && !live.outage && h("li.busy", "Learning…");
  return h(
    "ul.troubles",
    learning,
    [...all, ...more].map((line) => h("li", h("span", line))),
  );
}
