// A space's sensors: how each is doing, what it is taken for, and whether it is used.

import { may, patch, spacePath } from "../api.js";
import { breakable, h } from "../dom.js";
import { attempt } from "../feedback.js";
import { KINDS, kindName } from "../words.js";
import { select, table } from "./blocks.js";

const HEALTH = { ok: "OK", stale: "Silent", stuck: "Stuck", never_seen: "Never seen", unit_changed: "Unit changed" };

/** `taught` is told of each change that the next training will learn from. */
export function sensorTable({ space, clock }, taught) {
  const row = (sensor) => {
    // The control shows what the service holds afterwards, also when it refuses.
    const change = (changes) =>
      attempt(async () => {
        try {
          Object.assign(sensor, await patch(spacePath(space.name, "sensors", sensor.name), changes));
          taught(+1);
        } finally {
          [kind.value, used.checked] = [sensor.kind, !sensor.excluded];
        }
      });
    const disabled = !may("admin");
    const kind = select(
      { "aria-label": `Kind of ${sensor.name}`, disabled, onchange: () => change({ kind: kind.value || null }) },
      [["", "Tell automatically"], ...Object.entries(KINDS)],
      sensor.kind,
    );
    const used = h("input.switch", {
      type: "checkbox",
      role: "switch",
      "aria-label": `Use ${sensor.name}`,
      checked: !sensor.excluded,
      disabled,
      onchange: () => change({ excluded: !used.checked }),
    });
    const health = [
      h(sensor.health === "ok" ? "span.badge.good" : "span.badge.warn", HEALTH[sensor.health]),
      sensor.health_detail && h("small.hint", clock.localise(sensor.health_detail)),
    ];
    return [
      [breakable(sensor.name), sensor.unit && h("span.hint.unit", sensor.unit)],
      sensor.kind in KINDS ? kind : kindName(sensor.kind),
      h("div", health),
      sensor.last ? clock.recent(sensor.last) : "No times",
      used,
    ];
  };
  return table(["Sensor", "Kind", "Health", "Last reading", "Use"], space.sensors.map(row));
}
