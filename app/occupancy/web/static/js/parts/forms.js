// Forms and their controls.

import { get } from "../api.js";
import { h } from "../dom.js";
import { once } from "../feedback.js";

/** `submit` gets the form. A failure is shown between the content and the buttons. */
export const form = (submit, content, ...buttons) =>
  h("form.stack", { onsubmit: once(submit) }, content, h(".trouble"), buttons.some(Boolean) && h(".row", buttons));

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small.hint", hint));

export const tick = (attributes, ...text) =>
  h("label.tick", h("input", { type: "checkbox", ...attributes }), h("span", text));

/** `choices` is a list of [value, text]. */
export const select = (attributes, choices, chosen) =>
  h(
    "select",
    attributes,
    choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

/** By name. An empty field gives null. */
export const valuesOf = (element) =>
  Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, value === "" ? null : value]));

/** Only what the user has changed, so that saving does not undo a change that was made elsewhere. */
export function editsOf(element) {
  const edited = ([name]) => {
    const control = element.elements[name];
    if (control instanceof RadioNodeList) return [...control].some((one) => one.checked !== one.defaultChecked);
    if (!control.options) return control.value !== control.defaultValue;
    return (
      control.selectedIndex !==
      Math.max(
        [...control.options].findLastIndex((option) => option.defaultSelected),
        0,
      )
    );
  };
  return Object.fromEntries(Object.entries(valuesOf(element)).filter(edited));
}

let zones;

export async function loadTimeZones() {
  return (zones ??= await get("static/time-zones.json"));
}

/** With "" chosen, it also offers to name none. */
export const timezoneSelect = (known, chosen) =>
  select(
    { name: "timezone" },
    [...new Set([...known, chosen])].map((zone) => [zone, zone.replaceAll("_", " ") || "The space’s own"]),
    chosen,
  );
