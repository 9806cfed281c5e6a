// Follow the training on a round of answers, and show what changed.

import { get } from "../api.js";
import { h } from "../dom.js";
import { spaceLink } from "../links.js";
import { rebuilt } from "../views.js";
import { counted, percent, tenths } from "../words.js";
import { card, figure } from "./blocks.js";
import { comparisonChart } from "./comparison.js";
import { undoRoundButton } from "./labels.js";
import { jobFollower } from "./training.js";

/** `before` is the version that answered until now. `again` leads to another round. */
export function lesson(context, { round, job }, before, again) {
  const more = h("button.primary", { onclick: again }, "Answer more");
  if (!job) return card("Nothing changed", "Every question was skipped.", h(".row", more));
  const answered = round.questions.filter(({ answer }) => answer);
  let after = null;
  const compared = rebuilt(
    context.signal,
    () => after,
    (signal) => after && changes(context.within(signal), answered, [before, after]),
  );
  const training = jobFollower(job, context.signal, (ended) => ((after = ended.model_version), compared.update()));
  const versions = h("a.button", { href: spaceLink(context.name, "versions") }, "See versions");
  return card(
    "What changed",
    `From your ${counted(answered.length, "answer")}.`,
    training,
    compared,
    h(".row", more, undoRoundButton(context, round, again), versions),
  );
}

async function changes(context, answered, [a, b]) {
  async function matched(version) {
    const ask = ({ at }) => get("predict", { space: context.name, at, version }, context.signal);
    const predictions = await Promise.all(answered.map(ask));
    return predictions.filter(({ occupied }, i) => occupied === answered[i].answer.occupied).length;
  }
  const [compared, before, after] = await Promise.all([context.get("compare", { a, b }), matched(a), matched(b)]);
  const moved = (key, text) =>
    compared.versions.map((version) => (version[key] === null ? "–" : text(version[key]))).join(" → ");
  const week = context.clock.days(compared.start, compared.end);
  return [
    h(
      ".figures",
      figure(
        "Agrees with you",
        `${before} → ${after} of ${answered.length}`,
        "It learnt from these, so this is not its accuracy.",
      ),
      figure("Time answered differently", compared.agreement === null ? "–" : percent(1 - compared.agreement), week),
      figure("Time occupied", moved("occupied_share", percent)),
      figure("Flips a day", moved("flips_per_day", tenths)),
    ),
    comparisonChart(context, [a, b], { names: ["Before", "After"] }),
  ];
}
