// The rooms of a home with their live states, joined where people walk from one to the other.

import { breakable, h, svg } from "../dom.js";
import { roomsOf } from "../homes.js";
import { spaceLink } from "../links.js";
import { live } from "../live.js";
import { liveDetail, stateOf, stateWord } from "../parts/state.js";
import { counted } from "../words.js";
import { placeRooms } from "./map-layout.js";

const LEAST_SHARE = 0.2; // of a room's moves: rarer ones are mostly a hall's sensor that missed someone
const layouts = new Map();

/** `neighbours` maps a room's name to { other room: share of its moves }. */
export function homeMap(home, neighbours) {
  const rooms = roomsOf(home);
  const share = (from, to) => neighbours.get(rooms[from].name)?.[rooms[to].name] ?? 0;
  const pairs = rooms.flatMap((_, a) =>
    rooms.slice(0, a).map((__, b) => ({ a, b, share: Math.max(share(a, b), share(b, a)) })),
  );
  const links = pairs.filter((link) => link.share >= LEAST_SHARE);
  const places = layoutOf(home.name, rooms.length, links);
  const [columns, rows] = ["x", "y"].map((axis) => Math.max(...places.map((place) => place[axis])) + 1);

  function line({ a, b, share: weight }) {
    const [from, to] = [places[a], places[b]];
    return svg("line", {
      x1: from.x + 0.5,
      y1: from.y + 0.5,
      x2: to.x + 0.5,
      y2: to.y + 0.5,
      "stroke-width": 1.5 + 4 * weight,
    });
  }

  function tile(room, i) {
    const next = links.filter(({ a, b }) => a === i || b === i).map(({ a, b }) => rooms[a + b - i].name);
    const style = { "grid-column": places[i].x + 1, "grid-row": places[i].y + 1 };
    return h("li", { "data-key": room.name, style }, roomTile(room, home, next));
  }

  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${columns} ${rows}`, preserveAspectRatio: "none", "aria-hidden": true },
    links.map(line),
  );
  const note = links.length
    ? "Lines join the rooms that people walk between. This is not a floor plan."
    : "Lines will join the rooms once it has learnt how people walk between them.";
  return [
    h(".home-map", drawing, h("ul", { style: { "--columns": columns } }, rooms.map(tile))),
    rooms.length > 1 && h("small.hint", note),
  ];
}

function roomTile(room, home, next) {
  const answer = live.answer(room.name);
  const people = answer?.occupied && answer.count >= 1.5 && counted(answer.count, "person", "people");
  return h(
    `a.room.${stateOf(answer)}`,
    { href: spaceLink(room.name), title: `${room.name}: ${liveDetail(room)}` },
    h("strong", breakable(room.name)),
    h("small", [stateWord(answer), people].filter(Boolean).join(" · ")),
    room.parent !== home.name && h("small.floor-name", room.parent),
    next.length > 0 && h("span.unseen", `Next to ${next.join(", ")}`),
  );
}

function layoutOf(name, count, links) {
  const columns = Math.min(Math.ceil(Math.sqrt(count * 1.3)), matchMedia("(max-width: 700px)").matches ? 3 : 5);
  const basis = JSON.stringify([count, links, columns]);
  if (layouts.get(name)?.basis !== basis) layouts.set(name, { basis, places: placeRooms(count, links, columns) });
  return layouts.get(name).places;
}
