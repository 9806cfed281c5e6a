// Times as a space's own clock shows them. A time is milliseconds since the epoch.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const iso = (at) => new Date(Math.round(at)).toISOString();

// The page is in English. It follows the browser's order of day and month only if that is English too.
const LOCALE = navigator.languages.find((language) => /^en(-[A-Z]{2})?$/.test(language)) ?? "en-GB";
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DATE = { day: "numeric", month: "short" };

export const BROWSER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const clocks = new Map();

/** One for each zone, because formatters are slow to make. */
export function clockIn(timezone) {
  if (!clocks.has(timezone)) clocks.set(timezone, new Clock(timezone));
  return clocks.get(timezone);
}

class Clock {
  #formats = new Map();

  constructor(timezone) {
    this.timezone = timezone ?? "UTC";
  }

  format(at, options) {
    return this.#formatter(options).format(new Date(at));
  }

  time(at) {
    return this.format(at, CLOCK);
  }

  /** With the year, unless it is this one. */
  date(at, more = {}) {
    const year = { year: "numeric" };
    const thisYear = this.format(at, year) === this.format(Date.now(), year);
    return this.format(at, { ...DATE, ...(thisYear ? {} : year), ...more });
  }

  moment(at) {
    return `${this.date(at, { weekday: "short" })}, ${this.time(at)}`;
  }

  /** Only the time, if it is today. */
  recent(at) {
    return this.date(at) === this.date(Date.now()) ? this.time(at) : `${this.date(at)}, ${this.time(at)}`;
  }

  days(start, end) {
    return this.#formatter({ ...DATE, year: "numeric" }).formatRange(new Date(start), new Date(end));
  }

  period(start, end) {
    return `${this.moment(start)} to ${this.date(start) === this.date(end) ? this.time(end) : this.moment(end)}`;
  }

  /** As a date field takes it: 2027-01-04. */
  dateValue(at) {
    return iso(at + this.offset(at)).slice(0, 10);
  }

  /** The moment at which the local clock shows `wall`, a time written as if it were UTC. */
  fromWall(wall) {
    return wall - this.offset(wall - this.offset(wall));
  }

  /** How far the local clock is ahead of UTC. */
  offset(at) {
    const [, sign, hours = 0, minutes = 0] = this.format(at, { timeZoneName: "longOffset" }).match(
      /(?:GMT|UTC)(?:([+−-])(\d+):(\d+))?/,
    );
    return (sign === "+" ? 1 : -1) * (hours * HOUR + minutes * MINUTE);
  }

  #formatter(options) {
    const key = JSON.stringify(options);
    if (!this.#formats.has(key)) {
      this.#formats.set(key, new Intl.DateTimeFormat(LOCALE, { ...options, timeZone: this.timezone }));
    }
    return this.#formats.get(key);
  }
}

/** From the first reading to now, or to the newest if the spaces are no longer being fed. Null if none has a time. */
export function extentOf(...spaces) {
  const timed = spaces.flatMap((space) => space.sensors).filter((sensor) => sensor.last);
  if (!timed.length) return null;
  const start = Math.min(...timed.map((sensor) => Date.parse(sensor.first)));
  const newest = Math.max(...timed.map((sensor) => Date.parse(sensor.last)));
  const stopped = newest < Date.now() - DAY;
  return { start, end: stopped ? newest : Math.max(newest, Date.now()), stopped };
}
