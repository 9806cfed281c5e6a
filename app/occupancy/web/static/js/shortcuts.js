// A key presses the button on the page that declares it.

import { h } from "./dom.js";

/** `keys` are separated by spaces. The first is shown beside `text`, or in its place. */
export function keyed(selector, keys, act, text) {
  const [shown] = keys.split(" ");
  const content = text ? [text, h("kbd", { "aria-hidden": true }, shown)] : shown;
  return h(selector, { onclick: () => act(), "aria-keyshortcuts": keys }, content);
}

addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey || event.target.matches("input, select")) return;
  const pressed = (event.ctrlKey || event.metaKey ? "Control+" : "") + event.key.toUpperCase();
  document.querySelector(`[aria-keyshortcuts~="${CSS.escape(pressed)}"]`)?.click();
});
