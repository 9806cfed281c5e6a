// Label or exclude a period that was selected on the timeline. Each change can be undone.

import { may, post, remove, unlessGone } from "../api.js";
import { h } from "../dom.js";
import { once, toast } from "../feedback.js";
import { inPageWords } from "../phrasing.js";
import { iso } from "../time.js";
import { counted, duration } from "../words.js";

const written = ({ start, end }) => ({ start: iso(start), end: iso(end) });

/** `taught` is called with +1 after each change that will teach, and with -1 after its undoing. */
export function rangeActions(context, period, exclusions, { taught, zoom, cancel }) {
  const touched = exclusions.filter(({ start, end }) => start < period.end && end > period.start);
  const fresh = uncovered(period, touched);
  const drop = (kind, { id }) => remove(context.path(kind, id)).catch(unlessGone);
  const addExclusion = (one) => post(context.path("exclusions"), { ...written(one), note: one.note });

  function done(message, undo, lessons = 1) {
    cancel();
    toast(message, { Undo: () => undo().then(() => taught(-lessons)) });
    taught(lessons);
  }

  async function label(occupied) {
    const [stored] = (await post("labels", [{ ...written(period), occupied }], { space: context.name })).labels;
    const message = [`Labelled as ${occupied ? "occupied" : "empty"}.`, stored.why_not && inPageWords(stored.why_not)];
    done(message.filter(Boolean).join(" "), () => drop("labels", stored), fresh.length ? 1 : 0);
  }

  async function exclude() {
    const stored = await Promise.all(fresh.map(addExclusion));
    done("Excluded from learning.", () => Promise.all(stored.map((one) => drop("exclusions", one))));
  }

  async function include() {
    await Promise.all(touched.map((one) => drop("exclusions", one)));
    done(`${counted(touched.length, "excluded period")} taken back.`, () => Promise.all(touched.map(addExclusion)));
  }

  async function removeLabels() {
    const { labels, column_labels: columns } = await context.get("labels", written(period));
    const fromColumn = columns.length
      ? `The labels from the column “${columns[0].column}” stay. To drop them, switch it off under Sensors.`
      : "";
    if (!labels.length) return toast(fromColumn || "There are no labels in this period.");
    const removal = await post(context.path("label-removals"), written(period));
    done(`Removed this period from ${counted(removal.labels, "label")}. ${fromColumn}`, () =>
      drop("label-removals", removal),
    );
  }

  const button = (text, act, selector = "button") => h(selector, { onclick: once(act) }, text);
  return h(
    ".stack",
    { onkeydown: (event) => event.key === "Escape" && cancel() },
    h(
      "header",
      h("h2", context.clock.period(period.start, period.end)),
      h("p.hint", `${duration(period.end - period.start)} selected`),
    ),
    h(
      ".choices",
      may("hub") && [
        button("Someone was here", () => label(true), "button.primary"),
        button("Nobody was here", () => label(false)),
        may("admin") && fresh.length > 0 && button("Don’t learn from this", exclude),
        may("admin") && touched.length > 0 && button("Learn from it again", include),
        button("Remove labels", removeLabels),
      ],
      button("Zoom in", zoom),
      button("Cancel", cancel),
    ),
  );
}

/** The parts of a period that none of `others` covers. */
function uncovered({ start, end }, others) {
  const parts = [];
  for (const other of others.toSorted((a, b) => a.start - b.start)) {
    if (other.start > start) parts.push({ start, end: other.start });
    start = Math.max(start, other.end);
  }
  return start < end ? [...parts, { start, end }] : parts;
}
