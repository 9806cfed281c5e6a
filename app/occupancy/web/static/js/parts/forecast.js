// The chance that someone is in a space in each of the next hours.

import { get } from "../api.js";
import { h } from "../dom.js";
import { MINUTE } from "../time.js";
import { loaded } from "../views.js";
import { chance } from "../words.js";

const HOURS = 12;
const STEP_MINUTES = 15;
const RENEWED_EVERY = 10 * MINUTE;

export function forecast(context) {
  const load = () => get("forecast", { space: context.name, hours: HOURS, step: STEP_MINUTES }, context.signal);

  function draw(answer) {
    const [occupied, hours] = [context.answer?.occupied ?? null, byHour(answer.forecast, context.clock)];
    if (occupied === null || !hours.length) return h("p.hint", "There is no forecast while there is no answer.");
    const bar = ({ hour, probability }, i) =>
      h(
        "li",
        { title: `From ${hour}:00, ${chance(probability)}` },
        h("small.share", chance(probability)),
        h("span.bar", h("span", { style: { height: `${probability * 100}%` } })),
        h(i % 2 ? "small.unseen" : "small", `${hour}:00`),
      );
    return [
      outlook(answer, occupied, hours, context.clock),
      h("ul.forecast", { "aria-label": "Chance of someone" }, hours.map(bar)),
    ];
  }
  return loaded(context.signal, () => context.progress(RENEWED_EVERY), load, draw);
}

/** The mean of each hour of the local clock. */
function byHour(steps, clock) {
  const known = steps.filter(({ probability }) => probability !== null);
  const hours = [...Map.groupBy(known, ({ at }) => clock.time(at).slice(0, 2))].slice(0, HOURS);
  return hours.map(([hour, within]) => ({
    hour,
    probability: within.reduce((sum, step) => sum + step.probability, 0) / within.length,
  }));
}

function outlook({ next_occupied: arrival, next_empty: departure }, occupied, hours, clock) {
  const [change, now, next] = occupied ? [departure, "occupied", "empty"] : [arrival, "empty", "occupied"];
  if (change) return h("p", "Likely to be ", h("strong", `${next} at ${clock.recent(change)}`), ".");
  const stays = hours.every(({ probability }) => probability > 0.5 === occupied);
  return stays && h("p", `Likely to stay ${now} for the next ${HOURS} hours.`);
}
