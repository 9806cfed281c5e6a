// How often a space is occupied at each hour of the week.

import { heatMap } from "../charts/heat-map.js";
import { h } from "../dom.js";
import { loaded } from "../views.js";

export function usualWeek(context) {
  let reading;

  function draw({ start, end, occupied }) {
    if (occupied.flat().every((share) => share === null))
      return h("p.hint", "The model gave no answers in the last eight weeks of readings.");
    return heatMap(occupied, context.clock.days(start, end), reading, (text) => ((reading = text), element.update()));
  }
  const element = loaded(context.signal, context.edition, () => context.get("usual-week"), draw);
  return element;
}
