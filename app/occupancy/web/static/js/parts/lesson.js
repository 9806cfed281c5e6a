// Train on a round of answers, and show what changed.

import { get, spacePath } from "../api.js";
import { fill, h } from "../dom.js";
import { attempt } from "../feedback.js";
import { refresh, spaceLink } from "../links.js";
import { counted, percent, tenths } from "../words.js";
import { card, figure } from "./blocks.js";
import { comparisonChart } from "./comparison.js";
import { outcome, retrain } from "./training.js";

export function lesson(context, labels) {
  const { space, signal } = context;
  const place = h(".stack");
  attempt(async () => {
    const job = await retrain(space.name, place, signal);
    fill(place, outcome(job));
    if (job.status !== "succeeded") return;
    const more = h("button.primary", { onclick: refresh }, "Answer more");
    const versions = h("a.button", { href: spaceLink(space.name, "versions") }, "See versions");
    fill(place, outcome(job), await changes(context, labels, [space.active_version, job.model_version]), h(".row", more, versions));
    more.focus({ preventScroll: true });
  }, place);
  return card("What changed", `From your ${counted(labels.length, "answer")}.`, place);
}

async function changes(context, labels, [a, b]) {
  const { space, clock, signal } = context;
  async function matched(version) {
    const ask = ({ start }) => get("predict", { space: space.name, at: start, version }, signal);
    const predictions = await Promise.all(labels.map(ask));
    return predictions.filter(({ occupied }, i) => occupied === labels[i].occupied).length;
  }
  const [compared, before, after] = await Promise.all([get(spacePath(space.name, "compare"), { a, b }, signal), matched(a), matched(b)]);
  const moved = (key, text) => compared.versions.map((version) => (version[key] === null ? "–" : text(version[key]))).join(" → ");
  const week = clock.days(compared.start, compared.end);
  return [
    h(
      ".figures",
      figure("Agrees with you", `${before} → ${after} of ${labels.length}`, "It learnt from these, so this is not its accuracy."),
      figure("Time answered differently", compared.agreement === null ? "–" : percent(1 - compared.agreement), week),
      figure("Time occupied", moved("occupied_share", percent)),
      figure("Flips a day", moved("flips_per_day", tenths)),
    ),
    comparisonChart(context, [a, b], { names: ["Before", "After"] }),
  ];
}
