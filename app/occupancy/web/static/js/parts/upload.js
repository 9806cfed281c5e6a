// Upload a file, then show what was read from it and how training goes.

import { post } from "../api.js";
import { breakable, fill, h } from "../dom.js";
import { notice, once } from "../feedback.js";
import { refresh, spaceLink } from "../links.js";
import { Clock } from "../time.js";
import { counted, kindName, whole } from "../words.js";
import { field, figure, select, table, timezoneSelect } from "./blocks.js";
import { followJob, outcome } from "./training.js";

const AUTOMATIC = ["", "Tell from the file"];
const DATE_ORDERS = [AUTOMATIC, ["dmy", "Day first"], ["mdy", "Month first"]];
const DECIMALS = [AUTOMATIC, ["point", "Point"], ["comma", "Comma"]];
const FEATURES = [["", "Sensor readings"], ["raw", "Raw positive vectors"]];

/** For `space`, or with null for a new one, whose name should not be among `taken`. */
export function uploadForm(space, taken, signal) {
  const [result, trouble, sameName] = [h(".stack"), h("div"), h("div")];
  const name = h("input", { name: "space", required: true, maxlength: 200, placeholder: "Kitchen", oninput: checkName });
  const chooser = h("input", { type: "file", required: true, "aria-label": "History file", onchange: chosen });
  const prompt = h("strong", "Drop a file here, or choose one");
  const formats = "CSV, Excel or JSON, or an export from Home Assistant, openHAB or InfluxDB";
  const zone = timezoneSelect(Intl.DateTimeFormat().resolvedOptions().timeZone);
  let suggested = "";

  function chosen() {
    const [file] = chooser.files;
    if (!file) return;
    prompt.textContent = file.name;
    if (name.value === suggested) name.value = suggested = file.name.replace(/(\.\w+)+$/, "").replaceAll("_", " ");
    checkName();
  }

  function checkName() {
    const exists = taken.includes(name.value.trim());
    zone.disabled = exists;
    fill(sameName, exists && notice("warn", "A space has this name already. The file will be added to it."));
  }

  async function submit() {
    const query = { space: space?.name, ...Object.fromEntries(new FormData(form)) };
    fill(result, h(".progress", h("span", { role: "status" }, "Reading the file…"), h("progress", { "aria-label": "Upload" })));
    const queued = await post("fit", chooser.files[0], query).finally(() => fill(result));
    const training = h(".stack");
    const open = space
      ? h("button", { onclick: refresh }, "Upload another")
      : h("a.button.primary", { href: spaceLink(queued.space) }, `Open ${queued.space}`);
    fill(result, training, h(".row", open), uploadReport(queued.upload, new Clock(query.timezone ?? space?.timezone)));
    form.hidden = true;
    open.focus({ preventScroll: true });
    fill(training, outcome(await followJob(queued, training, signal)));
  }

  const form = h(
    "form.stack",
    { onsubmit: once(submit, trouble) },
    h(".drop", chooser, prompt, h("span.hint", formats)),
    !space && [h(".fields", field("Name of the space", name), field("Its time zone", zone)), sameName],
    h(
      "details",
      h("summary", "More options"),
      h(
        ".fields",
        field("Column of true occupancy", h("input", { name: "label", placeholder: "None" })),
        field("Sensor’s name, if the file has none", h("input", { name: "sensor" })),
        field("Date order", select({ name: "date_order" }, DATE_ORDERS)),
        field("Decimal mark", select({ name: "decimal" }, DECIMALS)),
        !space && field("The rows are", select({ name: "features" }, FEATURES)),
      ),
    ),
    h(".row", h("button.primary", "Upload and learn")),
  );
  return h(".upload", form, result, trouble);
}

export function uploadReport(report, clock) {
  const sensor = ({ name, kind, unit, readings, first, last }) => [
    breakable(name),
    kindName(kind) + (unit ? ` (${unit})` : ""),
    whole(readings),
    first ? clock.days(first, last) : "No times",
  ];
  const skip = ({ count, reason, example }) =>
    notice("warn", h("strong", `${whole(count)} skipped: `), reason, example && [" ", h("code", example)]);
  return [
    h(
      ".figures",
      figure("Rows read", whole(report.rows)),
      figure("New readings", whole(report.stored), report.changed > 0 && `and ${whole(report.changed)} changed`),
      figure("Already stored", whole(report.repeated), report.labels > 0 && `with ${counted(report.labels, "label")}`),
    ),
    report.skipped.map(skip),
    report.notes.map((note) => notice("plain", note)),
    report.sensors.length > 0 && table(["Sensor", "Kind", "Readings", "Period"], report.sensors.map(sensor)),
  ];
}
