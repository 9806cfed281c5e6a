// A home or a floor at a glance: where people are, what comes next, and what has been.

import { homeMap } from "../charts/home-map.js";
import { spaceLane } from "../charts/lanes.js";
import { timeline } from "../charts/timeline.js";
import { h } from "../dom.js";
import { isParent, treeOf } from "../homes.js";
import { spaceLink } from "../links.js";
import { inPageWords } from "../phrasing.js";
import { DAY } from "../time.js";
import { loaded, rebuilt, view } from "../views.js";
import { card } from "./blocks.js";
import { forecast } from "./forecast.js";
import { liveBadge } from "./state.js";
import { sensorTroubles, troubleList } from "./troubles.js";

export function glance(context) {
  const { signal } = context;
  const history = rebuilt(
    signal,
    () => [context.extent !== null, context.space.timezone],
    (inner) => context.extent && roomLanes(context.within(inner)),
  );
  return [
    h(
      ".glance",
      card("Where people are", null, rooms(context)),
      card(
        "The next hours",
        null,
        forecast(context),
        view(signal, () => troubles(context)),
      ),
    ),
    history,
  ];
}

function rooms(context) {
  async function load() {
    const version = context.space.active_version;
    return version === null ? { rooms: [], flags: [] } : context.get(["models", version]);
  }

  function draw(model) {
    const floors = treeOf(context.space).slice(1).filter(isParent);
    const floor = (space) => h("a.floor", { href: spaceLink(space.name) }, space.name, liveBadge(space));
    return [
      homeMap(context.space, new Map(model.rooms.map(({ space, neighbours }) => [space, neighbours]))),
      floors.length > 0 && h(".row", floors.map(floor)),
      model.flags.map(({ message }) => h("small.warning", inPageWords(message, context.clock))),
    ];
  }
  return loaded(
    context.signal,
    () => [context.space.active_version, treeOf(context.space).map(({ name }) => name)],
    load,
    draw,
  );
}

function troubles({ space }) {
  return troubleList(
    space,
    treeOf(space).flatMap((one) => sensorTroubles(one).map((line) => `${one.name}, ${line}`)),
  );
}

function roomLanes(context) {
  const lanes = (answer) => answer.lanes.map((lane, i) => spaceLane(lane, i ? "strip" : "band"));
  const chart = timeline(context, { span: DAY, route: "lanes", query: (points) => ({ points }), lanes });
  const swatch = (kind, text) => [h(`span.swatch.${kind}`), text];
  const legend = h(
    "small.hint.legend",
    swatch("occupied", "Occupied"),
    swatch("asleep", "Asleep"),
    swatch("unknown", "Not known"),
  );
  return h("section.card.stack.room-lanes", { "aria-label": "Room by room" }, chart.element, legend);
}
