// What a space has seen, what it made of that, and why.

import { get, spacePath } from "../api.js";
import { heatMap } from "../charts/heat-map.js";
import { h } from "../dom.js";
import { later, notice } from "../feedback.js";
import { blank, card } from "../parts/blocks.js";
import { explorer } from "../parts/explorer.js";
import { hubConfig } from "../parts/hub-config.js";
import { learntStates } from "../parts/learnt-states.js";
import { nextTraining } from "../parts/next-training.js";
import { sensorTable } from "../parts/sensors.js";
import { counted } from "../words.js";

export async function overviewTab(context) {
  const { space, extent, signal } = context;
  const version = space.active_version;
  const [{ jobs }, model] = await Promise.all([
    get("jobs", { space: space.name, limit: 1 }, signal),
    version && get(spacePath(space.name, "models", version), {}, signal),
  ]);
  const training = nextTraining(context, jobs[0]);
  const raw = "This space takes raw vectors. It finds clusters, and calls one occupied only once a label has named it.";
  return [
    model?.flags.map((flag) => notice("warn", h("strong", "Treat the answers with care. "), flag.message)),
    space.features === "raw" && notice("plain", raw),
    training.element,
    extent
      ? await explorer(context, training.taught)
      : blank("No timeline", `This space holds ${counted(space.readings, "row")}, and none has a time.`),
    model &&
      h(
        ".columns.level",
        extent && card("A usual week", "How often it was occupied, by day and hour.", later(() => usualWeek(context))),
        card("What it has learnt", `Version ${version} tells ${counted(model.components.length, "state")} apart.`, learntStates(model.components)),
      ),
    card("Sensors", null, sensorTable(context, training.taught)),
    card("Use it in your hub", null, hubConfig(context)),
  ];
}

async function usualWeek({ space, clock, signal }) {
  const { start, end, occupied } = await get(spacePath(space.name, "usual-week"), {}, signal);
  if (occupied.flat().every((share) => share === null)) return h("p.hint", "The model gave no answers in the last eight weeks of readings.");
  return h(".stack", heatMap(occupied, clock.days(start, end)));
}
