// Lanes on one time axis, with marks laid over them.

import { fill, h, setStyle } from "../dom.js";
import { clippedName } from "../parts/blocks.js";
import { ticks } from "./axis.js";
import { paint } from "./paint.js";

const TICK_PIXELS = 58;
const CURSOR_PIXELS = 44;

export class Plot {
  surface = h(".surface");
  #lanes = h(".lanes");
  #grid = h(".layer", { "aria-hidden": true });
  #marks = h(".layer");
  #rows = [];
  #ticks = [];
  #cursor;
  #clock;
  #period;
  #view;

  constructor(clock, signal, onResize = () => {}) {
    this.#clock = clock;
    this.surface.append(this.#grid, this.#marks);
    this.element = h(".plot", this.#lanes, this.surface);
    const resizing = new ResizeObserver(() => (this.draw(), onResize()));
    resizing.observe(this.surface);
    signal.addEventListener("abort", () => resizing.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw(), { signal });
  }

  /** `timeline` is the service's answer, and `lanes` are made from it. */
  setLanes(timeline, lanes) {
    this.#period = { start: Date.parse(timeline.start), end: Date.parse(timeline.end) };
    this.#rows = lanes.map((lane) => ({ lane, canvas: h("canvas", { "aria-hidden": true }), value: h("span.value") }));
    const row = ({ lane, canvas, value }) =>
      h(`.lane.${lane.size}`, h(".caption", clippedName("span", lane.title), value), canvas);
    fill(this.#lanes, this.#rows.map(row));
  }

  /** The view may differ from the lanes' period: they are stretched until finer ones arrive. */
  draw(view = this.#view) {
    this.#view = view;
    if (!view || !this.surface.clientWidth) return;
    for (const { lane, canvas } of this.#rows) paint(canvas, this.#period, lane.values.length, view, lane.draw);
    this.#ticks = ticks(view, this.#clock, this.surface.clientWidth / TICK_PIXELS).map(({ at, text, major }) => ({
      at,
      line: this.#placed(h(major ? ".tick-line.major" : ".tick-line", h("span", text)), at, at),
    }));
    fill(
      this.#grid,
      this.#ticks.map(({ line }) => line),
    );
    this.#hideCoveredTicks();
  }

  /** Each mark is { kind, start, end, text }. */
  mark(marks) {
    const shown = marks.filter(({ start, end }) => end >= this.#view.start && start <= this.#view.end);
    const element = ({ kind, start, end, text }) =>
      this.#placed(h(`.mark.${kind}`, text && h("span", text)), start, end);
    fill(this.#marks, shown.map(element));
    this.#cursor = shown.find(({ kind }) => kind === "cursor")?.start;
    this.#hideCoveredTicks();
  }

  /** Show each lane's value at a time, or with null its range. */
  readAt(at) {
    for (const { lane, value } of this.#rows) {
      const { start, end } = this.#period;
      const steps = lane.values.length;
      const step = at === end ? steps - 1 : Math.floor(((at - start) / (end - start)) * steps);
      const found = lane.values[step] ?? null;
      fill(value, at === null ? lane.summary : found === null ? (lane.absent ?? "no data") : lane.read(found, step));
    }
  }

  #hideCoveredTicks() {
    const pixels = this.surface.clientWidth / (this.#view.end - this.#view.start);
    for (const { at, line } of this.#ticks) {
      const past = (this.#cursor - at) * pixels;
      line.classList.toggle("covered", past > -CURSOR_PIXELS / 2 && past < TICK_PIXELS + CURSOR_PIXELS / 4);
    }
  }

  #placed(element, start, end) {
    const view = this.#view;
    const share = (at) => Math.min(Math.max((at - view.start) / (view.end - view.start), 0), 1);
    setStyle(element, { left: `${share(start) * 100}%`, width: `${(share(end) - share(start)) * 100}%` });
    element.classList.toggle("at-edge", share(start) > 1 - 44 / this.surface.clientWidth);
    return element;
  }
}
