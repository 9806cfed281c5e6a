// Pieces of layout that several pages share.

import { h } from "../dom.js";
import { shortName } from "../words.js";

export const card = (title, hint, ...content) =>
  h("section.card.stack", { "aria-label": title }, h("header", h("h2", title), hint && h("p.hint", hint)), content);

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small.hint", hint));

export const blank = (title, text, ...actions) =>
  h("section.card.blank", h("h2", title), h("p.hint", text), actions.some(Boolean) && h(".row", actions));

export const figure = (label, value, note) => h(".figure", h("span.hint", label), h("strong", value), note && h("small.hint", note));

/** A name on one line, cut if it must be. */
export const clippedName = (selector, name) => h(`${selector}.name`, { title: name }, h("bdi", shortName(name)));

/** `choices` is a list of [value, text]. */
export const select = (attributes, choices, chosen) =>
  h("select", attributes, choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

/** Each cell carries its column's name, which a narrow screen shows in place of the head. */
export function table(columns, rows) {
  const row = ([first, ...cells]) =>
    h("tr", h("th", { scope: "row" }, first), cells.map((cell, i) => h("td", { "data-column": columns[i + 1] }, cell)));
  const head = h("tr", columns.map((name) => h(name ? "th" : "td", name)));
  return h("table", h("thead", head), h("tbody", rows.map(row)));
}

export function timezoneSelect(chosen) {
  const zones = [...new Set(["UTC", chosen, ...Intl.supportedValuesOf("timeZone")])].sort();
  return select({ name: "timezone" }, zones.map((zone) => [zone, zone.replaceAll("_", " ")]), chosen);
}
