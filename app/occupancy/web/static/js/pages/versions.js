// A space's versions: compare them, choose one, pin it, or go back.

import { get, may, post, remove, spacePath } from "../api.js";
import { boundChart } from "../charts/bound.js";
import { fill, h } from "../dom.js";
import { confirmed, later, once, toast } from "../feedback.js";
import { refresh } from "../links.js";
import { blank, card, select, table } from "../parts/blocks.js";
import { comparison } from "../parts/comparison.js";
import { counted } from "../words.js";

export async function versionsTab(context) {
  const { space, extent, signal } = context;
  const { models } = await get(spacePath(space.name, "models"), {}, signal);
  if (!models.length) return blank("No versions yet", "Each training makes one, and you can always go back to an earlier one.");
  const newestFirst = models.toReversed();
  const active = space.active_version ?? newestFirst[0].version;
  const other = newestFirst.find(({ version }) => version !== active)?.version ?? active;
  const picker = (label, chosen) =>
    select({ "aria-label": label }, newestFirst.map(({ version }) => [version, `Version ${version}`]), chosen);

  const pair = [picker("First version", Math.min(active, other)), picker("Second version", Math.max(active, other))];
  const trained = picker("Version", active);
  const bound = async (version) => boundChart((await get(spacePath(space.name, "models", version), {}, signal)).diagnostics);
  return [
    versionList(context, newestFirst),
    extent && card("Side by side", null, driven(pair, models.length > 1, (a, b) => comparison(context, a, b))),
    card(
      "How the states were found",
      "Training tries to split each state in two, and keeps a split that raises the variational bound, its measure of fit.",
      driven([trained], models.length > 1, bound),
    ),
  ];
}

/** Content that is loaded again whenever one of its pickers changes. */
function driven(pickers, offered, load) {
  const place = h("div");
  const show = () => fill(place, later(() => load(...pickers.map((picker) => Number(picker.value)))));
  show();
  return [offered && h(".row", { onchange: show }, pickers), place];
}

function versionList({ space, clock }, models) {
  const path = (...rest) => spacePath(space.name, ...rest);
  const action = (text, act, message, id) => {
    const onclick = once(async () => {
      if ((await act()) === false) return;
      refresh();
      toast(message);
    });
    return may("admin") && h("button.small", { id, onclick }, text);
  };
  const erase = async (version) =>
    (await confirmed(`Delete version ${version}?`, "Its model cannot be brought back.", "Delete")) && remove(path("models", version));

  function actions({ version, active, pinned }) {
    const id = `version-${version}`;
    if (pinned) return action("Unpin", () => remove(path("pin")), "New versions may take over again.", id);
    if (active) return action("Pin", () => post(path("models", version, "pin")), `Version ${version} stays until you unpin it.`, id);
    return [
      action("Use", () => post(path("models", version, "activate")), `Version ${version} is now answering.`, id),
      action("Delete", () => erase(version), `Version ${version} was deleted.`),
    ];
  }

  const row = (model) => [
    h(".row.tight", `Version ${model.version}`, model.active && h("span.badge.good", "In use"), model.pinned && h("span.badge", "Pinned")),
    clock.recent(model.created_at),
    h(
      "div",
      model.window ? clock.days(model.window.start, model.window.end) : "Rows without times",
      h("small.hint", `${counted(model.states, "state")}, ${counted(model.labels, "label")}`),
    ),
    h("div", h("small.hint", model.verdict), model.flags.map((flag) => h("small.warning", flag.message))),
    h(".row.tight.end", actions(model)),
  ];
  const canGoBack = models.some(({ version, promoted }) => promoted && version < space.active_version);
  const rollBack = canGoBack && action("Roll back", () => post(path("rollback")), "Rolled back.");
  const list = h(".scrolls", table(["Version", "Trained", "Learnt from", "Verdict", ""], models.map(row)));
  return h("section.card.stack", { "aria-label": "Versions" }, h("header.toolbar", h("h2", "Versions"), rollBack), list);
}
