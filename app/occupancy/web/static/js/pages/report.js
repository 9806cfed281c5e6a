// How the service has done, beside plain timeouts on the same days.

import { h } from "../dom.js";
import { spaceLink } from "../links.js";
import { blank, card, figure, table } from "../parts/blocks.js";
import { inPageWords } from "../phrasing.js";
import { loaded } from "../views.js";
import { counted, tenths, whole } from "../words.js";

const COLUMNS = [
  "False offs a day",
  "Minutes a day on while empty",
  "Minutes a day off while occupied",
  "Minutes to clear",
];

const methodName = ({ method, timeout_minutes: minutes }) =>
  method === "service" ? "This service" : `${minutes} minute timeout`;

const cells = (method) => [
  tenths(method.false_offs_per_day),
  whole(method.minutes_on_empty_per_day),
  whole(method.minutes_off_occupied_per_day),
  method.minutes_to_clear === null ? "–" : tenths(method.minutes_to_clear),
];

export function reportTab(context) {
  const load = async () => context.extent && context.get("report");
  const draw = (report) =>
    report ? sections(report, context.clock) : blank("Nothing to report", "A report needs readings with times.");
  return loaded(context.signal, () => [context.edition(), context.extent !== null], load, draw, h(".stack.sections"));
}

function sections({ start, end, summary, note, methods, recorded, rooms = [] }, clock) {
  const best = (method) => method.rank === 1 && methods.length > 1 && h("span.badge.good", "Best");
  const methodRow = (method) => [h(".row.tight", methodName(method), best(method)), ...cells(method)];
  const roomRow = ({ space, methods: [service, ...timeouts] }) => [
    h("a", { href: spaceLink(space, "report") }, space),
    ...cells(service),
    timeouts.length ? `${service.rank} of ${timeouts.length + 1}` : "–",
  ];
  return [
    card(
      "Beside a motion sensor with a timeout",
      `An estimate for ${clock.days(start, end)}.`,
      h("p", h("strong", inPageWords(summary))),
      table(["Switched by", ...COLUMNS], methods.map(methodRow)),
      h("small.hint", inPageWords(note)),
    ),
    rooms.length > 0 &&
      card(
        "Room by room",
        "The service’s own figures, and its place among the timeouts.",
        table(["Room", ...COLUMNS, "Place"], rooms.map(roomRow)),
      ),
    recorded.since &&
      card(
        "What it really answered",
        `Since ${clock.moment(recorded.since)}.`,
        h(
          ".figures",
          figure("Went off", counted(recorded.offs, "time")),
          figure("Known to be wrong", whole(recorded.false_offs), "Motion came right after, or someone said so."),
        ),
      ),
  ];
}
