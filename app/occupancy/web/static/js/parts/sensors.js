// A space's sensors: how each is doing, what it is taken for, and how it is used.

import { may, patch } from "../api.js";
import { breakable, h } from "../dom.js";
import { attempt } from "../feedback.js";
import { live } from "../live.js";
import { inPageWords } from "../phrasing.js";
import { KINDS, capital, kindName } from "../words.js";
import { table } from "./blocks.js";
import { select } from "./forms.js";

const HEALTH = { ok: "OK", stale: "Silent" };

/** A handler for a control that changes a sensor at once. It shows what the service holds afterwards, also on a refusal. */
export function sensorChange(context, sensor, changesOf, saved = () => {}) {
  return async ({ currentTarget: control }) => {
    await attempt(async () => (await patch(context.path("sensors", sensor.name), changesOf(control)), saved()));
    await live.sync();
    setTimeout(() => {
      control.checked = control.defaultChecked;
      for (const option of control.options ?? []) option.selected = option.defaultSelected;
    });
  };
}

/** `taught` is told of each change that the next training will learn from. */
export function sensorTable(context, taught) {
  const { space, clock } = context;
  const disabled = !may("admin");
  const row = (sensor) => {
    const change = (changesOf) => sensorChange(context, sensor, changesOf, () => taught(+1));
    const kind = select(
      { "aria-label": `Kind of ${sensor.name}`, disabled, onchange: change(({ value }) => ({ kind: value || null })) },
      [["", "Tell automatically"], ...Object.entries({ ...KINDS, [sensor.kind]: kindName(sensor.kind) })],
      sensor.kind,
    );
    const used = h("input.switch", {
      type: "checkbox",
      role: "switch",
      "aria-label": `Use ${sensor.name}`,
      checked: !sensor.excluded,
      disabled,
      onchange: change(({ checked }) => ({ excluded: !checked })),
    });
    const health = [
      h(
        sensor.health === "ok" ? "span.badge.good" : "span.badge.warn",
        HEALTH[sensor.health] ?? capital(sensor.health.replaceAll("_", " ")),
      ),
      sensor.health_detail && h("small.hint", inPageWords(sensor.health_detail)),
    ];
    return [
      [breakable(sensor.name), sensor.unit && h("span.hint.unit", sensor.unit)],
      h(
        "div",
        sensor.kind === "heartbeat" ? kindName(sensor.kind) : kind,
        sensor.left_out && h("small.hint", inPageWords(sensor.left_out)),
      ),
      h("div", health),
      sensor.last ? clock.recent(sensor.last) : "No times",
      used,
    ];
  };
  if (!space.sensors.length) return h("p.hint", "It has no sensors of its own.");
  return table(
    ["Sensor", "Kind", "Health", "Last reading", "Use"],
    space.sensors.map(row),
    space.sensors.map(({ name }) => name),
  );
}
