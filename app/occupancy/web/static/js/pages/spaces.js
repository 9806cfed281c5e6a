// Every home at a glance, and the spaces that stand alone.

import { may } from "../api.js";
import { SpaceContext } from "../context.js";
import { breakable, h } from "../dom.js";
import { allSpaces, isParent, roomsOf } from "../homes.js";
import { spaceLink } from "../links.js";
import { live } from "../live.js";
import { glance } from "../parts/glance.js";
import { linkNotices } from "../parts/link-notices.js";
import { spaceCard } from "../parts/space-card.js";
import { liveState } from "../parts/state.js";
import { listed, rebuilt, view } from "../views.js";
import { counted } from "../words.js";
import { waysToAdd } from "./add.js";

const tops = () => allSpaces().filter((space) => !space.parent);
const names = (spaces) => spaces.map(({ name }) => name);

export function spacesPage(signal) {
  // The first upload's report must stay, though it makes a space.
  let uploading = false;
  const isEmpty = () => uploading || !live.spaces.size;
  return rebuilt(signal, isEmpty, (inner) =>
    isEmpty() ? firstSteps(inner, () => (uploading = true)) : everySpace(inner),
  );
}

function firstSteps(signal, storing) {
  const lead = "A space is a room, a floor or a whole home. Give it some history, and it learns when people are there.";
  return [
    h("header.heading", h("div", h("h1", "Add your first space"), h("p.hint", lead))),
    linkNotices(signal),
    waysToAdd(signal, storing),
  ];
}

function everySpace(signal) {
  const add = may("hub") && h("a.button", { href: "#/add" }, "Add a space");
  const within = (build) => (name, inner) => build(new SpaceContext(live.spaces.get(name), inner));
  return [
    h("header.heading", h("div", h("h1", "Spaces"), view(signal, summary, h("p.hint"))), add),
    linkNotices(signal),
    listed(signal, () => names(tops().filter(isParent)), within(homeSection), h(".stack.sections")),
    listed(signal, () => names(tops().filter((space) => !isParent(space))), within(spaceCard), h(".spaces")),
  ];
}

function summary() {
  const answers = tops()
    .flatMap(roomsOf)
    .map(({ name }) => live.answer(name)?.occupied ?? null);
  const rooms = counted(answers.length, "room");
  return answers.some((occupied) => occupied !== null)
    ? `${answers.filter(Boolean).length} of ${rooms} occupied now`
    : rooms;
}

function homeSection(context) {
  const title = h("h2", h("a", { href: spaceLink(context.name) }, breakable(context.name)));
  return h(
    "section.stack.sections.home",
    { "aria-label": context.name },
    h("header.row", title, liveState(context)),
    glance(context),
  );
}
