// Say when a link to a hub is down or still reading history, since the spaces that it feeds then have no answer.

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
    const waiting = (status?.areas ?? []).filter((area) => !area.ready).map((area) => area.space);
    return waiting.length > 0 && notice("good", `Reading the history of ${waiting.join(", ")} from ${name}…`);
  }

  const check = async () => fill(place, await Promise.all(Object.entries(HUBS).map(noticeOf)));
  const polling = setInterval(() => document.hidden || check(), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(polling));
  check();
  return place;
}
