// What the tabs of one space share: its name, its live state, and the tabs themselves.

import { SpaceContext } from "../context.js";
import { h } from "../dom.js";
import { notice } from "../feedback.js";
import { isParent, parentOf } from "../homes.js";
import { spaceLink } from "../links.js";
import { live } from "../live.js";
import { heading } from "../parts/blocks.js";
import { liveState } from "../parts/state.js";
import { rebuilt } from "../views.js";
import { controlTab } from "./control.js";
import { overviewTab } from "./overview.js";
import { reportTab } from "./report.js";
import { settingsTab } from "./settings.js";
import { teachTab } from "./teach.js";
import { versionsTab } from "./versions.js";

const TABS = [
  ["", "Overview", overviewTab],
  ["control", "Control", controlTab],
  ["report", "Report", reportTab],
  ["teach", "Teach", teachTab],
  ["versions", "Versions", versionsTab],
  ["settings", "Settings", settingsTab],
];

const ancestors = (space) => (parentOf(space) ? [...ancestors(parentOf(space)), parentOf(space)] : []);

export function spacePage(name, tab, signal) {
  const find = () => live.spaces.get(name);
  const absent = () => [
    heading("No such space"),
    notice("bad", `There is no space named “${name}”. It may have been deleted.`),
  ];
  const shape = () => find() && [find().created_at, isParent(find()), ancestors(find()).map((one) => one.name)];
  return rebuilt(signal, shape, (inner) => (find() ? tabs(new SpaceContext(find(), inner), tab) : absent()));
}

function tabs(context, tab) {
  const [chosen, , content] = TABS.find(([path]) => path === tab) ?? TABS[0];
  const link = ([path, title]) =>
    h(
      "a",
      { id: `tab-${path}`, href: spaceLink(context.name, path), "aria-current": path === chosen && "page" },
      title,
    );
  const trail = ancestors(context.space).map(({ name }) => ({ href: spaceLink(name), text: name }));
  return [
    heading(context.name, { trail, below: liveState(context) }),
    h("nav.tabs", { "aria-label": "This space" }, TABS.map(link)),
    content(context),
  ];
}
