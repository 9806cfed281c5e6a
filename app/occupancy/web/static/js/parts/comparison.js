// Two versions on the same week, beside motion plus a timeout.

import { bandLane, labelLane } from "../charts/lanes.js";
import { timeline } from "../charts/timeline.js";
import { h } from "../dom.js";
import { DAY } from "../time.js";
import { counted, percent, tenths } from "../words.js";
import { table } from "./blocks.js";

const versionName = (version) => `Version ${version}`;
const shown = (value, text) => (value === null ? "–" : text(value));

export function comparisonChart(context, versions, { names = versions.map(versionName), baseline = false } = {}) {
  const lane = (band, i) =>
    band.version === null ? bandLane("Motion + timeout", band, "trace") : bandLane(names[i], band);
  const lanes = ({ bands, labels }) => [...bands.map(lane), labelLane(labels)];
  const query = (steps) => ({ steps, version: versions, traces: false, motion_timeout: baseline });
  return timeline(context, { span: 7 * DAY, query, lanes }).element;
}

export async function comparison(context, a, b) {
  const compared = await context.get("compare", { a, b });
  const versions = compared.versions.slice(0, a === b ? 1 : 2);
  const rule = compared.motion_timeout;
  const row = (name, { occupied_share, flips_per_day, accuracy, held_out_labels }) => [
    name,
    shown(occupied_share, percent),
    shown(flips_per_day, tenths),
    shown(accuracy, (share) => percent(share) + (held_out_labels ? ` of ${counted(held_out_labels, "label")}` : "")),
  ];
  const rows = versions.map((one) => row(versionName(one.version), one));
  if (rule) rows.push(row(`Motion + ${rule.timeout_minutes} min timeout`, rule));
  const agreement =
    a !== b &&
    compared.agreement !== null &&
    ` The two agree ${percent(compared.agreement)} of the time in which both answer.`;
  return h(
    ".stack",
    comparisonChart(
      context,
      versions.map((one) => one.version),
      { baseline: rule !== null },
    ),
    table(["Answered by", "Time occupied", "Flips a day", "Accuracy"], rows),
    h(
      "small.hint",
      `Figures for ${context.clock.days(compared.start, compared.end)}.`,
      agreement,
      " Accuracy counts only labels that a version was not trained on, so it appears once you add labels after training.",
    ),
  );
}
