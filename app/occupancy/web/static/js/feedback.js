// Tell people what happened, and ask before what cannot be undone.

import { fill, h } from "./dom.js";
import "./shortcuts.js";

const SHOWN_MS = 12_000;
const toasts = document.getElementById("toasts");

/** `actions` maps a button's text to what it does. A new toast replaces the last. */
export function toast(message, actions = {}, tone = "plain") {
  const buttons = Object.entries(actions).map(([text, act]) => {
    const onclick = () => (element.remove(), attempt(act));
    return h("button", { onclick, "aria-keyshortcuts": text === "Undo" && "Control+Z" }, text);
  });
  const close = h("button", { "aria-label": "Dismiss", onclick: () => element.remove() }, "×");
  const element = h(`.toast.${tone}`, h("span", message), buttons, close);
  fill(toasts, element);
  setTimeout(() => element.matches(":hover, :focus-within") || element.remove(), SHOWN_MS);
}

export const clearToasts = () => fill(toasts);

export const notice = (tone, ...content) =>
  h(`.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, ...content);

/** Run `act`. A failure is shown in `place`, or else as a toast. */
export async function attempt(act, place) {
  try {
    await act();
  } catch (error) {
    if (error.name === "AbortError") return;
    if (error.status === undefined) reportError(error); // the page's own fault, so it belongs in the console too
    if (place) fill(place, notice("bad", error.message));
    else toast(error.message, {}, "bad");
  }
}

/** An event handler that ignores further events until `act` has ended. The control keeps the focus meanwhile. */
export function once(act, place) {
  let busy = false;
  return async (event) => {
    const control = event.currentTarget;
    event.preventDefault();
    if (busy) return;
    busy = true;
    control.ariaBusy = "true";
    if (place) fill(place);
    await attempt(() => act(event), place);
    busy = false;
    control.ariaBusy = null;
  };
}

/** An element that shows a placeholder until `load` gives its content. */
export function later(load) {
  const place = h("div", h(".placeholder", { role: "status", "aria-label": "Loading" }));
  attempt(async () => fill(place, await load()), place);
  return place;
}

export function confirmed(question, consequence, verb) {
  const button = (selector, text) => h(selector, { onclick: () => dialog.close(text) }, text);
  const buttons = h(".row.end", button("button", "Cancel"), button("button.danger", verb));
  const dialog = h("dialog.stack", { "aria-label": question }, h("h2", question), h("p", consequence), buttons);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === verb));
  });
}
