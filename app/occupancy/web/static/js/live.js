// The one source of what is true now. Answers come by the event stream; a pulse tells of every other change.

import { getAtOnce, spacePath } from "./api.js";

const BEAT_MS = 2000;
const TRAINING_BEAT_MS = 500;
const PATIENCE_MS = 8000;
const DESCRIBE_EVERY_MS = 30_000; // live readings move counts and health, but no edition
const ASLEEP_MS = 20_000;

export const isUnderWay = (job) => job?.status === "queued" || job?.status === "running";

class Live extends EventTarget {
  /** Why the service cannot be asked, or null. */
  outage = null;
  /** By name. Null until the first have come. */
  spaces = null;
  /** The name of the space whose page is open. */
  opened = null;
  /** Counts the pulses that came back. */
  beats = 0;
  /** Rises whenever anything here may look different. */
  changes = 0;

  #answers = new Map();
  #pulse = { spaces: [], jobs: [] };
  #described = { at: 0 };
  #heardAt = 0;
  #running = false;
  #polling = Promise.resolve();
  #waiting = null;
  #stream = null;
  #timer;

  constructor() {
    super();
    // A hidden tab lets go, since a browser has few connections to a host.
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#dropStream() : this.sync()));
  }

  start() {
    this.#running = true;
  }

  stop() {
    [this.#running, this.spaces, this.outage, this.#described] = [false, null, null, { at: 0 }];
    this.#dropStream();
  }

  /** Resolves once everything that happened before the call is known here, or the service has failed to answer. */
  sync() {
    this.#waiting ??= this.#polling = this.#polling.then(() => {
      this.#waiting = null;
      return this.#poll();
    });
    return this.#waiting;
  }

  /** A space's present prediction. Undefined while none can be vouched for. */
  answer(name) {
    return this.#answers.get(name);
  }

  /** The latest training of any of these spaces. */
  job(spaces) {
    return this.#pulse.jobs.find((job) => spaces.some(({ name }) => name === job.space));
  }

  /** Differs after any change to these spaces but a live reading. */
  edition(spaces) {
    return spaces.map(({ name }) => this.#pulse.spaces.find((space) => space.name === name)?.edition).join();
  }

  async #poll() {
    clearTimeout(this.#timer);
    if (!this.#running) return;
    try {
      await this.#takePulse();
    } catch (error) {
      if (this.#running) this.outage = error.message;
      this.#dropStream();
    }
    this.#announce();
    const pause = this.#pulse.jobs.some(isUnderWay) && !this.outage ? TRAINING_BEAT_MS : BEAT_MS;
    this.#timer = setTimeout(() => document.hidden || this.sync(), pause);
  }

  async #takePulse() {
    // After the device has slept, the stream may be dead without knowing it.
    if (Date.now() - this.#heardAt > ASLEEP_MS) this.#dropStream();
    const pulse = await getAtOnce("pulse", {}, AbortSignal.timeout(PATIENCE_MS));
    const basis = JSON.stringify([pulse.spaces, this.opened]);
    const due = basis !== this.#described.basis || Date.now() - this.#described.at > DESCRIBE_EVERY_MS;
    const spaces = due ? await this.#describe() : this.spaces;
    if (!this.#running) return;
    if (due) this.#described = { basis, at: Date.now() };
    if (due || this.outage || JSON.stringify(pulse) !== JSON.stringify(this.#pulse)) this.changes++;
    [this.#pulse, this.spaces, this.outage, this.#heardAt] = [pulse, spaces, null, Date.now()];
    this.beats++;
    if (!document.hidden) this.#stream ??= this.#openStream();
  }

  /** The list of a large service has sensors as they were last examined, so the open space is asked for by itself. */
  async #describe() {
    const signal = AbortSignal.timeout(3 * PATIENCE_MS);
    const spaces = new Map((await getAtOnce("spaces", {}, signal)).spaces.map((space) => [space.name, space]));
    const name = this.opened;
    if (spaces.has(name)) spaces.set(name, await getAtOnce(spacePath(name), {}, signal).catch(() => spaces.get(name)));
    return spaces;
  }

  #openStream() {
    const stream = new EventSource("events");
    const on = (type, act) =>
      stream.addEventListener(type, ({ data }) => {
        act(JSON.parse(data));
        this.changes++;
        this.#announce();
      });
    on("prediction", (answer) => this.#answers.set(answer.space, answer));
    on("removed", ({ space }) => (this.#answers.delete(space), this.sync()));
    stream.onerror = () => this.#dropStream(); // the next pulse opens another
    return stream;
  }

  #dropStream() {
    this.#stream?.close();
    this.#stream = null;
    this.#answers.clear();
    this.changes++;
    this.#announce();
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

export const live = new Live();
