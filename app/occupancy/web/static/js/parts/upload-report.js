// What was read from a file, and what speaks against storing it.

import { breakable, h } from "../dom.js";
import { notice } from "../feedback.js";
import { inPageWords } from "../phrasing.js";
import { DAY } from "../time.js";
import { counted, kindName, percent, whole } from "../words.js";
import { figure, table } from "./blocks.js";

const FEWEST_A_DAY = 12;
const SAYS_NOTHING = new Set(["unknown", "ignored", "label", "prediction", "heartbeat"]);

/** Each is { text, final }. A final one leaves nothing to store. */
export function objections(report, { isNew, raw }) {
  const { sensors, labels, changed, overlapping, replaced_share: replaced } = report;
  const known = sensors.some(({ kind }) => !SAYS_NOTHING.has(kind));
  const days = report.first ? (Date.parse(report.last) - Date.parse(report.first)) / DAY : 0;
  const labelsAlone = isNew && !sensors.length && labels > 0;
  const found = [
    labelsAlone && "This file holds labels, but no readings. Add it under Settings of the space that it describes.",
    isNew &&
      !raw &&
      sensors.length > 0 &&
      !known &&
      "None of its columns looks like a sensor of a room, such as motion, CO₂ or power. Is it the right file?",
    isNew &&
      report.stored < FEWEST_A_DAY * days &&
      `It has only ${counted(report.stored, "reading")} in ${counted(days, "day")}, too few to follow people. Is it the right file?`,
    !raw &&
      sensors.length > 0 &&
      sensors.every(({ first }) => !first) &&
      "Its rows have no times, so it gives no timeline and no live answers.",
    changed > 0 &&
      `It would replace ${counted(changed, "stored reading")}, which is ${percent(replaced)} of them. Is it this room’s file, in the right time zone?`,
    !changed &&
      overlapping > 0 &&
      `It would mix ${counted(overlapping, "new reading")} in among the stored ones. Is it this room’s file, in the right time zone?`,
  ];
  return found.filter(Boolean).map((text) => ({ text, final: labelsAlone }));
}

/** `form` has the controls that the report's notes may be about. */
export function uploadReport(report, clock, form) {
  const words = (text) => inPageWords(text, clock, form);
  const sensor = ({ name, kind, unit, readings, first, last, left_out: leftOut }) => [
    [breakable(name), leftOut && h("small.hint", words(leftOut))],
    kindName(kind) + (unit ? ` (${unit})` : ""),
    whole(readings),
    first ? clock.days(first, last) : "No times",
  ];
  const skip = ({ count, reason, example }) =>
    notice("warn", h("strong", `${whole(count)} skipped: `), words(reason), example && [" ", h("code", example)]);
  const zone = report.timezone && ` Times without an offset were read as ${report.timezone.replaceAll("_", " ")}.`;
  return [
    h(
      ".figures",
      figure("Rows read", whole(report.rows)),
      figure("New readings", whole(report.stored), report.changed > 0 && `and ${whole(report.changed)} changed`),
      figure("Already stored", whole(report.repeated)),
      report.labels > 0 && figure("Labels", whole(report.labels)),
    ),
    report.first && h("p.hint", `From ${clock.period(report.first, report.last)}.`, zone),
    report.skipped.map(skip),
    report.notes.map((note) => notice("plain", words(note))),
    report.sensors.length > 0 &&
      h(".scrolls", table(["Sensor", "Kind", "Readings", "Period"], report.sensors.map(sensor))),
  ];
}
