// One question, with the hours around it. The model's own guess is left out, so that it sways nobody.

import { get, spacePath } from "../api.js";
import { traceLane } from "../charts/lanes.js";
import { Plot } from "../charts/plot.js";
import { fill, h } from "../dom.js";
import { keyed } from "../shortcuts.js";
import { HOUR, iso } from "../time.js";
import { KINDS, counted } from "../words.js";

const AROUND = 3 * HOUR;
const MOST_TRACES = 6;
const COUNTS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

/** answer gets a label's fields, or null for a skip. */
export function questionCard({ space, clock, signal }, { answer, undo, finish }) {
  const plot = new Plot(clock, signal);
  const [step, question, bar] = [h("span.hint"), h("h2", { "aria-live": "polite" }), h("progress", { "aria-label": "Questions" })];
  const tells = ({ kind, excluded }) => !excluded && kind in KINDS && kind !== "ignored";
  const telling = new Set(space.sensors.filter(tells).map(({ name }) => name));

  const yesOrNo = h(
    ".answers",
    keyed("button.answer", "Y", () => answer({ occupied: true }), "Yes"),
    keyed("button.answer", "N 0", () => answer({ occupied: false }), "No"),
    keyed("button", "S", () => answer(null), "Skip"),
  );
  const countButton = (count) => keyed("button", String(count), () => answer({ count }));
  const counts = h(".segments", { role: "group", "aria-label": "How many people" }, COUNTS.map(countButton));
  const [undoButton, finishButton] = [keyed("button", "U", undo, "Undo"), keyed("button", "T", finish, "Finish and train")];
  const element = h(
    "section.card.stack.question",
    { "aria-label": "Question" },
    h(".progress", step, bar),
    question,
    yesOrNo,
    h(".row.counts", h("span.hint", "Or how many people:"), counts),
    plot.element,
    h(".toolbar", undoButton, finishButton),
  );

  async function ask(moment, { asked, answered, total }) {
    const at = Date.parse(moment);
    const view = { start: at - AROUND, end: at + AROUND };
    const query = { start: iso(view.start), end: iso(view.end), steps: 360 };
    const timeline = await get(spacePath(space.name, "timeline"), query, signal).catch((error) => error);
    fill(step, `Question ${asked + 1} of ${total}`, answered > 0 && ` · ${counted(answered, "answer")} saved`);
    Object.assign(bar, { max: total, value: asked });
    const day = clock.date(at, { weekday: "long", month: "long" });
    fill(question, h("span.when", `${day}, ${clock.time(at)} `), `Was anyone in ${space.name}?`);
    [undoButton.disabled, finishButton.disabled] = [!asked, !answered];
    // Without its chart, the question must still be the one that the next answer is stored for.
    plot.element.hidden = timeline instanceof Error;
    if (plot.element.hidden) throw timeline;
    plot.setLanes(timeline, liveliest(timeline.traces.filter(({ sensor }) => telling.has(sensor))).map(traceLane));
    plot.draw(view);
    plot.mark([{ kind: "cursor", start: at, end: at, text: clock.time(at) }]);
    plot.readAt(at);
  }
  return { element, ask };
}

/** Those that changed in these hours come first. */
function liveliest(traces) {
  const still = (trace) => Number(new Set([...trace.low, ...trace.high].filter((value) => value !== null)).size < 2);
  const kept = traces.toSorted((a, b) => still(a) - still(b)).slice(0, MOST_TRACES);
  return traces.filter((trace) => kept.includes(trace));
}
