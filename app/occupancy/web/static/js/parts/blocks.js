// Pieces of layout that several pages share.

import { h } from "../dom.js";
import { shortName } from "../words.js";

const ALL_SPACES = { href: "#/", text: "All spaces" };

/** `beside` goes to the right of the title. `trail` lists the pages above this one. */
export function heading(title, { trail = [], below, beside } = {}) {
  const crumb = ({ href, text }) => h("a", { href }, text);
  return h(
    "header.heading",
    h("div", h("nav.trail", { "aria-label": "Above" }, [ALL_SPACES, ...trail].map(crumb)), h("h1", title), below),
    beside,
  );
}

export const card = (title, hint, ...content) =>
  h(
    "section.card.stack",
    { "aria-label": title, "data-key": title },
    h("header", h("h2", title), hint && h("p.hint", hint)),
    content,
  );

export const blank = (title, text, ...actions) =>
  h("section.card.blank", h("h2", title), h("p.hint", text), actions.some(Boolean) && h(".row", actions));

export const figure = (label, value, note) =>
  h(".figure", h("span.hint", label), h("strong", value), note && h("small.hint", note));

/** A name on one line, cut if it must be. */
export const clippedName = (selector, name) => h(`${selector}.name`, { title: name }, h("bdi", shortName(name)));

/** Each cell carries its column's name, which a narrow screen shows in place of the head. `keys` tell the rows apart. */
export function table(columns, rows, keys = []) {
  const cell = (content, i) => h("td", { "data-column": columns[i + 1] }, content);
  const row = ([first, ...cells], i) =>
    h("tr", { "data-key": keys[i] }, h("th", { scope: "row" }, first), cells.map(cell));
  const head = h(
    "tr",
    columns.map((name) => h(name ? "th" : "td", name)),
  );
  return h("table", h("thead", head), h("tbody", rows.map(row)));
}

/** One entry of a list, with its buttons. */
export const entry = (key, content, ...buttons) =>
  h("li.entry", { "data-key": key }, h("div", content), buttons.some(Boolean) && h(".row.tight", buttons));
