// Tell people what happened, and ask before what cannot be undone.

import { fill, h } from "./dom.js";
import { live } from "./live.js";
import { controlIn, labelOf, refusalWords } from "./phrasing.js";

const SHOWN_MS = 12_000;
const DOUBLE_PRESS_MS = 500;
const toasts = document.getElementById("toasts");

/** `actions` maps a button's text to what it does. A new toast replaces the last. */
export function toast(message, actions = {}, tone = "plain") {
  const buttons = Object.entries(actions).map(([text, act]) => {
    async function perform() {
      try {
        await act();
        element.remove();
      } catch (error) {
        toast(wordsFor(error), error.passing ? { [text]: act } : {}, "bad");
      }
    }
    return h("button", { onclick: once(perform), "aria-keyshortcuts": text === "Undo" && "Control+Z" }, text);
  });
  const close = h("button", { "aria-label": "Dismiss", onclick: () => element.remove() }, "×");
  const element = h(`.toast.${tone}`, h("span", message), buttons, close);
  fill(toasts, element);
  setTimeout(() => element.matches(":hover, :focus-within") || element.remove(), SHOWN_MS);
}

export const clearToasts = () => fill(toasts);

export const notice = (tone, ...content) => h(`.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, ...content);

export const failure = (error, scope) => notice("bad", wordsFor(error, scope));

function wordsFor(error, scope) {
  // The page's own fault belongs in the console too. A request that was dropped on leaving a page is no fault.
  if (error.status === undefined && error.name !== "AbortError") reportError(error);
  return refusalWords(error, scope);
}

/** Run `act`. A failure is shown in `place`, or else as a toast. */
export async function attempt(act, place) {
  try {
    await act();
  } catch (error) {
    if (error.name === "AbortError") return;
    if (!place) return toast(wordsFor(error), {}, "bad");
    const form = place.closest("form") ?? undefined;
    fill(place, failure(error, form));
    if (error.option && form) pointTo(controlIn(form, error.option), place.firstChild);
  }
}

function pointTo(control, message) {
  if (!control || control.disabled) return;
  control.closest("details")?.setAttribute("open", "");
  control.focus();
  message.append(` Set ${labelOf(control)}, and try again.`);
}

export const doublePressOver = () => new Promise((resolve) => setTimeout(resolve, DOUBLE_PRESS_MS));

/**
 * An event handler for a change. Its control ignores a double press, and any other until the page shows the outcome.
 * `act` gets the control. A form shows a failure in its `.trouble`.
 */
export const once = (act) => async (event) => {
  const control = event.currentTarget;
  event.preventDefault();
  if (control.ariaDisabled === "true" || event.detail > 1) return;
  const place = control.querySelector(".trouble");
  const rested = place ? null : doublePressOver();
  control.ariaBusy = control.ariaDisabled = "true";
  if (place) fill(place);
  await attempt(() => act(control), place);
  await Promise.all([live.sync(), rested]);
  control.ariaBusy = control.ariaDisabled = null;
};

export function confirmed(question, consequence, verb) {
  const button = (selector, text) => h(selector, { onclick: (event) => event.detail > 1 || dialog.close(text) }, text);
  const buttons = h(".row.end", button("button", "Cancel"), button("button.danger", verb));
  const dialog = h("dialog.stack", { "aria-label": question }, h("h2", question), h("p", consequence), buttons);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === verb));
  });
}
