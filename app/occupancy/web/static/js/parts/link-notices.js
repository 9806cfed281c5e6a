// Say when a link to a hub is down, still reading history or has lost an area, since the spaces that it feeds then have no answer.

import { get, may } from "../api.js";
import { h } from "../dom.js";
import { notice } from "../feedback.js";
import { live } from "../live.js";
import { inPageWords } from "../phrasing.js";
import { loaded } from "../views.js";

const HUBS = { "home-assistant": "Home Assistant", mqtt: "The MQTT broker" };

/** A key for a link's status, which no pulse tells of. */
export const everyOtherBeat = () => Math.floor(live.beats / 2);

export function linkNotices(signal) {
  const load = () => Promise.all(Object.keys(HUBS).map((hub) => get(`hubs/${hub}`, {}, signal)));
  const draw = (statuses) => Object.values(HUBS).map((name, i) => noticeOf(name, statuses[i]));
  return loaded(signal, everyOtherBeat, load, draw, h(".stack.slim"));
}

function noticeOf(name, { error, areas = [] }) {
  if (error)
    return notice(
      "warn",
      h("strong", `${name}: `),
      inPageWords(error),
      " ",
      may("admin") && h("a", { href: "#/hubs" }, "Open Hubs"),
    );
  const spaces = (test) =>
    areas
      .filter(test)
      .map((area) => area.space)
      .join(", ");
  const [waiting, emptied] = [spaces((area) => !area.ready), spaces((area) => area.ready && !area.entities)];
  if (waiting) return notice("good", `Reading the history of ${waiting} from ${name}…`);
  const remedy = "Put its sensors back into the area, or delete the space.";
  return (
    emptied && notice("warn", h("strong", `${emptied}: `), `the area in ${name} is gone or has no sensor. ${remedy}`)
  );
}
