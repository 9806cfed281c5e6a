// Say when a link to a hub is down, still reading history or has lost an area, since the spaces that it feeds then have no answer.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { notice } from "../feedback.js";

const HUBS = { "home-assistant": "Home Assistant", mqtt: "The MQTT broker" };
const POLL_MS = 5000;

export function linkNotices(signal) {
  const place = h(".stack");

  async function noticeOf([hub, name]) {
    const status = await get(`hubs/${hub}`, {}, signal).catch(() => null); // the page says when the service is away
    if (status?.error) return notice("warn", h("strong", `${name}: `), status.error);
    const spaces = (test) => (status?.areas ?? []).filter(test).map((area) => area.space).join(", ");
    const [waiting, emptied] = [spaces((area) => !area.ready), spaces((area) => area.ready && !area.entities)];
    if (waiting) return notice("good", `Reading the history of ${waiting} from ${name}…`);
    const remedy = "Put its sensors back into the area, or delete the space.";
    return emptied ? notice("warn", h("strong", `${emptied}: `), `the area in ${name} is gone or has no sensor. ${remedy}`) : null;
  }

  const check = async () => fill(place, await Promise.all(Object.entries(HUBS).map(noticeOf)));
  const polling = setInterval(() => document.hidden || check(), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(polling));
  check();
  return place;
}
