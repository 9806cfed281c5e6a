// What the tabs of one space share: its name, its live state, and the tabs themselves.

import { get, spacePath } from "../api.js";
import { fill, h } from "../dom.js";
import { toast } from "../feedback.js";
import { refresh, spaceLink } from "../links.js";
import { followPredictions } from "../live.js";
import { liveDetail, stateBadge } from "../parts/state.js";
import { Clock, extentOf } from "../time.js";
import { overviewTab } from "./overview.js";
import { settingsTab } from "./settings.js";
import { teachTab } from "./teach.js";
import { versionsTab } from "./versions.js";

const TABS = [
  ["", "Overview", overviewTab],
  ["teach", "Teach", teachTab],
  ["versions", "Versions", versionsTab],
  ["settings", "Settings", settingsTab],
];

export async function spacePage(name, tab, signal) {
  const space = await get(spacePath(name), {}, signal);
  const [clock, extent] = [new Clock(space.timezone), extentOf(space)];
  const [chosen, , content] = TABS.find(([path]) => path === tab) ?? TABS[0];
  const link = ([path, title]) =>
    h("a", { id: `tab-${path}`, href: spaceLink(name, path), "aria-current": path === chosen && "page" }, title);

  const state = h("p.live");
  const say = (answer, detail) => fill(state, stateBadge(answer), h("span.hint", detail));
  let version = space.active_version;
  function prediction(answer) {
    say(answer, liveDetail(answer, clock, extent));
    // The service also trains by itself. Redrawing unasked would take the page from under someone's hands.
    if (answer.model_version > version && chosen === "") toast(`Version ${answer.model_version} is now answering.`, { Show: refresh });
    version = answer.model_version;
  }
  const connected = (up) => up || say({ occupied: null }, "The service does not answer.");
  followPredictions(name, { prediction, connected, removed: () => (location.hash = "#/") }, signal);

  return [
    h("header.heading", h("div", h("a.back", { href: "#/" }, "All spaces"), h("h1", space.name), state)),
    h("nav.tabs", { "aria-label": "This space" }, TABS.map(link)),
    await content({ space, clock, extent, signal }),
  ];
}
