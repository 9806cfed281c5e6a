// Numbers and codes as people say them.

import { DAY, HOUR, MINUTE } from "./time.js";

export const KINDS = {
  motion: "Motion",
  presence: "Presence",
  pressure_mat: "Pressure mat",
  outside_door: "Outside door",
  door: "Door",
  window: "Window",
  contact: "Other contact",
  co2: "CO₂",
  voc: "Air quality",
  temperature: "Temperature",
  humidity: "Humidity",
  light: "Light",
  sound: "Sound",
  power: "Power",
  energy: "Energy meter",
  media: "Media player",
  switch: "Switch",
  person: "Person or phone",
  room_tracker: "Room tracker",
  vacuum: "Robot vacuum",
  device_count: "Device count",
  unknown: "Unknown",
  ignored: "Not relevant",
};

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const kindName = (kind) => KINDS[kind] ?? capital(kind.replaceAll("_", " "));

/** Without the domain that Home Assistant puts before every name. */
export const shortName = (sensor) => sensor.replace(/^(binary_)?sensor\.(?=.)/, "");

export const whole = (value) => Math.round(value).toLocaleString("en");

export const amount = (value) =>
  Math.abs(value) >= 100 ? whole(value) : value.toLocaleString("en", { maximumSignificantDigits: 3 });

export const tenths = (value) => value.toFixed(1);

export const counted = (count, one, many = `${one}s`) => `${whole(count)} ${Math.round(count) === 1 ? one : many}`;

/** Never rounds to certainty. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${Math.round(share * 100)}%`;
}

export const chance = (probability) => percent(Math.min(Math.max(probability, 0.001), 0.999));

export function duration(span) {
  if (span < MINUTE) return counted(span / 1000, "second");
  if (span < 90 * MINUTE) return counted(span / MINUTE, "minute");
  return span < 2 * DAY ? counted(span / HOUR, "hour") : counted(span / DAY, "day");
}
