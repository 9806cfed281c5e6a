// Label or exclude a period that was selected on the timeline. Each change can be undone.

import { get, may, post, remove, spacePath } from "../api.js";
import { h } from "../dom.js";
import { once, toast } from "../feedback.js";
import { iso } from "../time.js";
import { counted, duration } from "../words.js";

/** `changed` is called after each change with +1, and after its undoing with -1. */
export function rangeActions({ space, clock }, period, { changed, zoom, cancel }) {
  const path = (...rest) => spacePath(space.name, ...rest);
  const range = { start: iso(period.start), end: iso(period.end) };
  const addLabels = async (labels) => (await post("labels", labels, { space: space.name })).labels;

  async function done(message, undo) {
    cancel();
    toast(message, { Undo: () => undo().then(() => changed(-1)) });
    await changed(+1);
  }

  async function label(occupied) {
    const [{ id }] = await addLabels([{ ...range, occupied }]);
    await done(`Labelled as ${occupied ? "occupied" : "empty"}.`, () => remove(path("labels", id)));
  }

  async function exclude() {
    const { id } = await post(path("exclusions"), range);
    await done("Excluded from learning.", () => remove(path("exclusions", id)));
  }

  async function removeLabels() {
    const { labels } = await get(path("labels"));
    const touched = labels.filter(({ start, end }) => Date.parse(start) <= period.end && Date.parse(end) >= period.start);
    if (!touched.length) return toast("There are no labels in this period.");
    for (const { id } of touched) await remove(path("labels", id));
    const again = touched.map(({ start, end, occupied, count }) => ({ start, end, occupied, count }));
    await done(`Removed ${counted(touched.length, "label")}.`, () => addLabels(again));
  }

  const button = (text, act, selector = "button") => h(selector, { onclick: once(act) }, text);
  return h(
    ".stack",
    { onkeydown: (event) => event.key === "Escape" && cancel() },
    h("header", h("h2", clock.period(period.start, period.end)), h("p.hint", `${duration(period.end - period.start)} selected`)),
    h(
      ".choices",
      may("hub") && [
        button("Someone was here", () => label(true), "button.primary"),
        button("Nobody was here", () => label(false)),
        may("admin") && button("Don’t learn from this", exclude),
        button("Remove labels", removeLabels),
      ],
      button("Zoom in", zoom),
      button("Cancel", cancel),
    ),
  );
}
