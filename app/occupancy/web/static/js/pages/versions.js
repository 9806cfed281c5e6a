// A space's versions: compare them, choose one, pin it, or go back.

import { boundChart } from "../charts/bound.js";
import { h } from "../dom.js";
import { isParent } from "../homes.js";
import { card } from "../parts/blocks.js";
import { comparison } from "../parts/comparison.js";
import { select } from "../parts/forms.js";
import { noModel } from "../parts/training.js";
import { versionList } from "../parts/version-list.js";
import { loaded, rebuilt } from "../views.js";

const SPLITS =
  "Training tries to split each state in two, and keeps a split that raises the variational bound, its measure of fit.";

export function versionsTab(context) {
  let numbers = [];

  async function load() {
    const newestFirst = (await context.get("models")).models.toReversed();
    numbers = newestFirst.map(({ version }) => version);
    details.update();
    return newestFirst;
  }
  const details = rebuilt(
    context.signal,
    () => [numbers, context.space.timezone],
    (signal) => numbers.length > 0 && detailCards(context.within(signal), numbers),
  );
  const draw = (models) => (models.length ? versionList(context, models) : noModel("No versions yet", context));
  return [loaded(context.signal, context.edition, load, draw), details];
}

function detailCards(context, numbers) {
  const active = numbers.find((number) => number === context.space.active_version) ?? numbers[0];
  const other = numbers.find((number) => number !== active) ?? active;
  const picker = (label, chosen) =>
    select(
      { "aria-label": label },
      numbers.map((number) => [number, `Version ${number}`]),
      chosen,
    );

  /** Content that is made again whenever one of its pickers changes. */
  function picked(pickers, build) {
    const chosen = () => pickers.map(({ value }) => Number(value));
    const content = rebuilt(
      context.signal,
      () => [chosen(), context.edition()],
      (signal) => build(context.within(signal), ...chosen()),
    );
    return [numbers.length > 1 && h(".row", { onchange: content.update }, pickers), content];
  }

  const pair = [picker("First version", Math.min(active, other)), picker("Second version", Math.max(active, other))];
  const bound = async (inner, version) => {
    const { diagnostics } = await inner.get(["models", version]);
    return diagnostics.splits
      ? boundChart(diagnostics)
      : h("p.hint", "This version had too few of this room’s readings to look for states.");
  };
  return [
    context.extent && card("Side by side", null, picked(pair, comparison)),
    !isParent(context.space) && card("How the states were found", SPLITS, picked([picker("Version", active)], bound)),
  ];
}
