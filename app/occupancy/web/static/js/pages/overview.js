// What a space has seen, what it made of that, and why.

import { h } from "../dom.js";
import { notice } from "../feedback.js";
import { isParent } from "../homes.js";
import { blank, card } from "../parts/blocks.js";
import { explorer } from "../parts/explorer.js";
import { forecast } from "../parts/forecast.js";
import { glance } from "../parts/glance.js";
import { hubConfig } from "../parts/hub-config.js";
import { learntStates } from "../parts/learnt-states.js";
import { nextTraining } from "../parts/next-training.js";
import { sensorTable } from "../parts/sensors.js";
import { usualWeek } from "../parts/usual-week.js";
import { inPageWords } from "../phrasing.js";
import { loaded, rebuilt, view } from "../views.js";
import { counted } from "../words.js";

const RAW = "This space takes raw vectors. It finds clusters, and calls one occupied only once a label has named it.";

export function overviewTab(context) {
  const { space, signal } = context;
  const training = nextTraining(context);
  const part = (key, build) => rebuilt(signal, key, (inner) => build(context.within(inner)));
  const history = (inner) =>
    inner.extent
      ? explorer(inner, training.taught)
      : blank("No timeline", `This space holds ${counted(inner.space.readings, "row")}, and none has a time.`);
  return [
    isParent(space) ? glance(context) : withModel(context, doubts, h(".stack.slim")),
    space.features === "raw" && notice("plain", RAW),
    training.element,
    part(() => [context.extent !== null, context.space.timezone], history),
    part(() => [context.extent !== null, context.space.active_version !== null], learnt),
    card(
      "Sensors",
      null,
      view(signal, () => sensorTable(context, training.taught)),
    ),
    card("Use it in your hub", null, hubConfig(context)),
  ];
}

function withModel(context, draw, element) {
  const version = () => context.space.active_version;
  const load = async () => version() !== null && context.get(["models", version()]);
  return loaded(context.signal, version, load, (model) => model && draw(model), element);
}

const doubts = ({ flags }) =>
  flags.map(({ message }) => notice("warn", h("strong", "Treat the answers with care. "), inPageWords(message)));

function learnt(context) {
  if (context.space.active_version === null) return null;
  const states = ({ version, components }) =>
    components.length
      ? [
          h("p.hint", `Version ${version} tells ${counted(components.length, "state")} apart.`),
          learntStates(components),
        ]
      : h("p.hint", `Version ${version} had too few of this room’s readings to tell states apart.`);
  const week =
    context.extent && card("A usual week", "How often it was occupied, by day and hour.", usualWeek(context));
  if (isParent(context.space)) return week;
  return [
    context.extent &&
      h(".columns.level", week, card("The next hours", "The chance that someone is there.", forecast(context))),
    card("What it has learnt", null, withModel(context, states)),
  ];
}
