// Put rooms on a grid so that neighbours lie close together. The same rooms and links always give the same places.

const TRIES = 8;
const CROSSING = 6; // a link that passes behind another room reads as two links

/** `links` are { a, b, share } with rooms as indices. Gives { x, y } for each room, in whole cells from 0. */
export function placeRooms(count, links, columns) {
  const cells = columns * Math.ceil((count * (links.length ? 1.25 : 1)) / columns);
  const at = (cell) => ({ x: cell % columns, y: Math.floor(cell / columns) });
  const cost = (order) => layoutCost(order.slice(0, count).map(at), links);
  const starts = Array.from({ length: links.length ? TRIES : 1 }, (_, turn) =>
    Array.from({ length: cells }, (__, i) => (i + turn) % cells),
  );
  const best = starts.map((order) => improved(order, count, cost)).reduce((a, b) => (cost(b) < cost(a) ? b : a));
  const places = best.slice(0, count).map(at);
  const ranks = (axis) => [...new Set(places.map((place) => place[axis]))].sort((a, b) => a - b);
  const [xs, ys] = [ranks("x"), ranks("y")];
  return places.map(({ x, y }) => ({ x: xs.indexOf(x), y: ys.indexOf(y) }));
}

/** Swap two cells for as long as that helps. The first `count` of `order` are the rooms' cells. */
function improved(order, count, cost) {
  const swap = (i, j) => ([order[i], order[j]] = [order[j], order[i]]);
  for (let [lowest, before] = [cost(order), Infinity]; lowest < before;) {
    before = lowest;
    for (let i = 0; i < count; i++) {
      for (let j = i + 1; j < order.length; j++) {
        swap(i, j);
        const tried = cost(order);
        if (tried < lowest) lowest = tried;
        else swap(i, j);
      }
    }
  }
  return order;
}

function layoutCost(places, links) {
  let total = 0;
  for (const { a, b, share } of links) {
    const [dx, dy] = [Math.abs(places[a].x - places[b].x), Math.abs(places[a].y - places[b].y)];
    total += (0.3 + share) * (dx * dx + dy * dy + (Math.max(dx, dy) > 1 ? CROSSING : 0));
  }
  return total;
}
