// What the parts of a page know of their space. It is always the latest, so keep the context and not what it gave.

import { get, spacePath } from "./api.js";
import { editionOf, jobOf, treeOf } from "./homes.js";
import { live } from "./live.js";
import { MINUTE, clockIn, extentOf } from "./time.js";

export class SpaceContext {
  #space;

  /** `signal` aborts when the part leaves the page. */
  constructor(space, signal) {
    this.#space = space;
    this.name = space.name;
    this.signal = signal;
  }

  within(signal) {
    return new SpaceContext(this.space, signal);
  }

  get space() {
    return (this.#space = live.spaces?.get(this.name) ?? this.#space);
  }

  get clock() {
    return clockIn(this.space.timezone);
  }

  get extent() {
    return extentOf(...treeOf(this.space));
  }

  get job() {
    return jobOf(this.space);
  }

  get answer() {
    return live.answer(this.name);
  }

  /** A key for what is stored. */
  edition = () => editionOf(this.space);

  /** A key for what also moves with time, in steps of `every`. */
  progress = (every = MINUTE) => {
    const states = treeOf(this.space).map(({ name }) => live.answer(name)?.occupied ?? null);
    return [this.edition(), Math.floor((this.extent?.end ?? 0) / every), states];
  };

  path(...rest) {
    return spacePath(this.name, ...rest);
  }

  /** Ask for something under the space's path. */
  get(rest, query) {
    return get(this.path(...[rest].flat()), query, this.signal);
  }
}
