// Steer a space without training it.

import { h } from "../dom.js";
import { isParent } from "../homes.js";
import { card } from "../parts/blocks.js";
import { holdForm, roleTable } from "../parts/controls.js";
import { recentOffs } from "../parts/offs.js";
import { overrideForm } from "../parts/override.js";
import { view } from "../views.js";

export function controlTab(context) {
  const live = (draw) => view(context.signal, () => draw(context));
  const roles =
    "A radar or a TV can be told only to keep a room on, and a robot vacuum to silence motion while it runs.";
  return h(
    ".columns",
    h(
      ".stack",
      card("Say who is here", "Your word answers at once, ends by itself, and teaches.", live(overrideForm)),
      card("Why did it go off?", "The latest times that it really answered “empty”.", recentOffs(context)),
    ),
    h(
      ".stack",
      card("How long it stays on", "These work at once, with no training.", live(holdForm)),
      (!isParent(context.space) || context.space.sensors.length > 0) &&
        card("What each sensor may do", roles, live(roleTable)),
    ),
  );
}
