// Parts of a page that keep themselves in step with the live state. Each ends when its `signal` aborts.

import { fill, h } from "./dom.js";
import { failure } from "./feedback.js";
import { live } from "./live.js";
import { redraw } from "./redraw.js";

const placeholder = () => h(".placeholder", { role: "status", "aria-label": "Loading" });

/** Call `act` now, and soon after each change. A burst of changes makes one call. */
function onChange(signal, act) {
  let timer = null;
  const run = () => {
    timer = null;
    if (!signal.aborted) act();
  };
  live.addEventListener("change", () => (timer ??= setTimeout(run)), { signal });
  run();
}

/**
 * Run `act` now and whenever `key()` differs, one run at a time. After a failure that may pass, it is run again at the
 * next pulse. Gives a function that looks at the key at once, and resolves when the runs have ended.
 */
export function follow(signal, key, act, failed = reportError) {
  let [done, failedAt, running] = [undefined, null, null];
  const isDue = () =>
    !signal.aborted && (JSON.stringify([key()]) !== done || (failedAt !== null && failedAt !== live.beats));

  async function run() {
    while (isDue()) {
      [done, failedAt] = [JSON.stringify([key()]), null];
      try {
        await act();
      } catch (error) {
        if (error.passing) failedAt = live.beats;
        if (error.name !== "AbortError") failed(error);
      }
    }
  }
  const check = () => (running ??= isDue() ? run().finally(() => (running = null)) : null);
  onChange(signal, check);
  return check;
}

/** An element that always shows `draw()`. See `redraw` for what a drawing may hold. */
export function view(signal, draw, element = h(".stack")) {
  let drawn;
  onChange(signal, () => {
    if (drawn !== live.changes) redraw(element, draw());
    drawn = live.changes;
  });
  return element;
}

/**
 * An element that shows `draw(await load())`, and loads again when `key()` differs. Its `update` draws it and looks at
 * the key at once, and its `reload` loads it whatever the key.
 */
export function loaded(signal, key, load, draw, element = h(".stack")) {
  let [content, reloads, data] = [placeholder, 0, undefined];
  const show = () => redraw(element, content());

  async function take() {
    data = await load();
    content = () => draw(data);
    if (!signal.aborted) show();
  }

  function failed(error) {
    // What is on the page stays through a lost request, since it may hold a half-filled form.
    const kept = error.passing && data !== undefined;
    const message = () => !(error.passing && live.outage) && failure(error);
    content = kept ? () => [message(), draw(data)] : message;
    show();
  }

  view(signal, () => content(), element);
  const check = follow(signal, () => [key(), reloads], take, failed);
  element.update = () => (show(), check());
  element.reload = () => (reloads++, check());
  return element;
}

/** One element for each of `keys()`, in their order. `build(key, signal)` makes it when its key first appears. */
export function listed(signal, keys, build, element = h(".stack")) {
  const built = new Map();
  follow(signal, keys, () => {
    const wanted = keys();
    for (const [key, { leaving }] of built) {
      if (wanted.includes(key)) continue;
      leaving.abort();
      built.delete(key);
    }
    for (const key of wanted.filter((one) => !built.has(one))) {
      const leaving = new AbortController();
      built.set(key, { leaving, content: build(key, AbortSignal.any([signal, leaving.signal])) });
    }
    fill(
      element,
      wanted.map((key) => built.get(key).content),
    );
  });
  return element;
}

/** For content with a state of its own: it is made anew by `build(signal)` only when `key()` differs. `update` looks at once. */
export function rebuilt(signal, key, build) {
  const element = h(".stack.sections", placeholder());
  let leaving = new AbortController();
  async function rebuild() {
    leaving.abort();
    leaving = new AbortController();
    const content = build(AbortSignal.any([signal, leaving.signal]));
    fill(element, content instanceof Promise ? await content : content);
  }
  element.update = follow(signal, key, rebuild, (error) => fill(element, failure(error)));
  return element;
}
