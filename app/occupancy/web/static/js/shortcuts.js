// A key presses the button on the page that declares it.

import { h } from "./dom.js";

export const keyed = (selector, key, onclick, text) =>
  h(selector, { onclick, "aria-keyshortcuts": key }, text, h("kbd", { "aria-hidden": true }, key));

addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey || event.target.matches("input, select, dialog *")) return;
  const pressed = (event.ctrlKey || event.metaKey ? "Control+" : "") + event.key.toUpperCase();
  document.querySelector(`[aria-keyshortcuts~="${CSS.escape(pressed)}"]`)?.click();
});
