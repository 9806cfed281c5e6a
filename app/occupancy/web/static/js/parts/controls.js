// A room's least and most hold, its leaning, and what each sensor may do.

import { may, patch } from "../api.js";
import { breakable, h } from "../dom.js";
import { toast } from "../feedback.js";
import { isParent } from "../homes.js";
import { live } from "../live.js";
import { kindName } from "../words.js";
import { table } from "./blocks.js";
import { editsOf, field, form, select, tick } from "./forms.js";
import { sensorChange } from "./sensors.js";

const PREFERENCES = [
  ["comfort", "Never leave me in the dark", "Stays on until it is quite sure that everyone has gone."],
  ["balanced", "Balanced"],
  ["energy", "Save energy", "Goes off sooner, and now and then too soon."],
];
const ROLES = [
  ["", "Left to the model"],
  ["start", "Only turn it on"],
  ["hold", "Only keep it on"],
  ["mask", "Silence motion while active"],
];
const HOLDS = { min_hold_seconds: "At least, in minutes", max_hold_seconds: "At most, in minutes" };

export function holdForm(context) {
  const { space } = context;

  async function save(element) {
    const inSeconds = ([name, value]) => [name, name in HOLDS && value !== null ? Math.round(value * 60) : value];
    await patch(context.path(), Object.fromEntries(Object.entries(editsOf(element)).map(inSeconds)));
    await live.sync();
    element.reset();
    toast("Saved.");
  }

  const preference = ([value, text, hint]) =>
    tick(
      { type: "radio", name: "preference", value, checked: value === space.preference },
      text,
      hint && h("small.hint", hint),
    );
  const hold = ([name, label]) => {
    const value = space[name] === null ? "" : Number((space[name] / 60).toFixed(2));
    return field(
      label,
      h("input", { name, type: "number", min: 0, max: 1440, step: "any", value, placeholder: "Left to the model" }),
    );
  };
  const holds = isParent(space)
    ? h("small.hint", "The choice is given to every room in it.")
    : [
        h("small.hint", "After its last detector goes quiet, the room stays occupied for:"),
        h(".fields", Object.entries(HOLDS).map(hold)),
      ];
  const fields = h("fieldset.stack", { disabled: !may("admin") }, h("div", PREFERENCES.map(preference)), holds);
  return form(save, fields, may("admin") && h("button", "Save"));
}

export function roleTable(context) {
  const sensors = context.space.sensors.filter(
    ({ kind, excluded }) => !excluded && !["ignored", "heartbeat", "label", "prediction"].includes(kind),
  );
  const row = (sensor) => {
    const onchange = sensorChange(
      context,
      sensor,
      ({ value }) => ({ role: value || null }),
      () => toast("Saved."),
    );
    const role = select(
      { "aria-label": `Role of ${sensor.name}`, disabled: !may("admin"), onchange },
      ROLES,
      sensor.role ?? "",
    );
    return [[breakable(sensor.name), h("small.hint", kindName(sensor.kind))], role];
  };
  return sensors.length
    ? table(
        ["Sensor", "Role"],
        sensors.map(row),
        sensors.map(({ name }) => name),
      )
    : h("p.hint", "It has no sensors in use.");
}
