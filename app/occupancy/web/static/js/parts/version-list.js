// The versions of a model, with what can be done to each.

import { may, post, remove } from "../api.js";
import { h } from "../dom.js";
import { confirmed, notice, once, toast } from "../feedback.js";
import { topOf } from "../homes.js";
import { spaceLink } from "../links.js";
import { inPageWords } from "../phrasing.js";
import { counted } from "../words.js";
import { table } from "./blocks.js";

function action(text, act, message) {
  const onclick = once(async () => (await act()) === false || toast(message));
  return may("admin") && h("button.small", { onclick }, text);
}

/** `models` are newest first. */
export function versionList(context, models) {
  const { space } = context;
  const active = models.find((model) => model.active)?.version;
  const canGoBack = models.some(({ version, promoted }) => promoted && version < active);
  const rollBack =
    canGoBack &&
    action("Roll back", () => post(context.path("rollback"), undefined, { from_version: active }), "Rolled back.");
  const resume = action("Resume updates", () => remove(context.path("rejection")), "New versions may take over again.");
  const held = `You went back from version ${space.rejected_version}, so new versions do not take over by themselves.`;
  return h(
    "section.card.stack",
    { "aria-label": "Versions" },
    h("header.toolbar", h("h2", "Versions"), rollBack),
    space.parent &&
      h("p.hint", `A version is that of all of ${topOf(space).name}, so a change here acts on every room in it.`),
    space.rejected_version && notice("warn", h(".spread", h("span", held), resume)),
    h(
      ".scrolls",
      table(
        ["Version", "Trained", "Learnt from", "Verdict", ""],
        models.map((model) => row(context, model)),
        models.map(({ version }) => version),
      ),
    ),
  );
}

function row(context, model) {
  const badge = (shown, selector, text) => shown && h(selector, text);
  const blamed = new Set(model.warnings.filter(({ labels }) => labels.length).map(({ space }) => space));
  return [
    h(
      ".row.tight",
      `Version ${model.version}`,
      badge(model.active, "span.badge.good", "In use"),
      badge(model.pinned, "span.badge", "Pinned"),
      badge(model.rejected, "span.badge.warn", "Rejected"),
    ),
    context.clock.recent(model.created_at),
    h(
      "div",
      model.window ? context.clock.days(model.window.start, model.window.end) : "Rows without times",
      h("small.hint", `${counted(model.states, "state")}, ${counted(model.labels, "label")}`),
    ),
    h(
      "div",
      h("small.hint", inPageWords(model.verdict)),
      model.flags.map((flag) => h("small.warning", inPageWords(flag.message))),
      [...blamed].map((name) => h("small", h("a", { href: spaceLink(name, "teach") }, `Check the labels of ${name}`))),
    ),
    h(".row.tight.end", actions(context, model)),
  ];
}

function actions(context, { version, active, pinned }) {
  const path = (...rest) => context.path("models", version, ...rest);
  const erase = async () =>
    (await confirmed(`Delete version ${version}?`, "Its model cannot be brought back.", "Delete")) && remove(path());
  if (pinned) return action("Unpin", () => remove(context.path("pin")), `Version ${version} is no longer pinned.`);
  if (active) return action("Pin", () => post(path("pin")), `Version ${version} stays until you unpin it.`);
  return [
    action("Use", () => post(path("activate")), `Version ${version} is now answering.`),
    action("Delete", erase, `Version ${version} was deleted.`),
  ];
}
