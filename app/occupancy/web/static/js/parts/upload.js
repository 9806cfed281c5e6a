// Read a file, show what was read, and store it only when the user agrees.

import { may, post } from "../api.js";
import { fill, h } from "../dom.js";
import { notice } from "../feedback.js";
import { spaceLink } from "../links.js";
import { live } from "../live.js";
import { BROWSER_ZONE, clockIn } from "../time.js";
import { rebuilt } from "../views.js";
import { fileField } from "./file-field.js";
import { field, form, loadTimeZones, select, timezoneSelect, valuesOf } from "./forms.js";
import { parentField } from "./placement.js";
import { isExport, restore } from "./restore.js";
import { jobFollower } from "./training.js";
import { objections, uploadReport } from "./upload-report.js";

const AUTOMATIC = ["", "Tell from the file"];
const DATE_ORDERS = [AUTOMATIC, ["dmy", "Day first"], ["mdy", "Month first"], ["ymd", "Year first"]];
const DECIMALS = [AUTOMATIC, ["point", "Point"], ["comma", "Comma"]];
const FEATURES = [
  ["", "Sensor readings"],
  ["raw", "Raw positive vectors"],
];
const FORMATS = "CSV, Excel or JSON, or a history from Home Assistant, openHAB or InfluxDB";

/** For the space of `context`, or with null for a new one. `storing` is told before anything is stored. */
export function uploadForm(context, signal, storing = () => {}) {
  let uploads = 0;
  const again = () => (uploads++, element.update());
  const element = rebuilt(
    signal,
    () => uploads,
    async (inner) => steps(context, await loadTimeZones(), { again, storing }, inner),
  );
  return element;
}

function steps(context, zones, { again, storing }, signal) {
  const [result, sameName] = [h(".stack"), h("div")];
  const name = context
    ? null
    : h("input", { name: "space", required: true, maxlength: 200, placeholder: "Kitchen", oninput: checkName });
  const chooser = fileField("History file", FORMATS, name);
  const zone = timezoneSelect(zones, context ? "" : BROWSER_ZONE);

  function checkName() {
    zone.disabled = live.spaces.has(name.value.trim());
    fill(sameName, zone.disabled && notice("warn", "A space has this name already. The file will be added to it."));
  }

  function show(...content) {
    choosing.hidden = content.length > 0;
    fill(result, content);
    (result.querySelector(".primary") ?? choosing.querySelector(".primary")).focus({ preventScroll: true });
  }

  async function read() {
    const [file, query] = [await chooser.file(), { space: context?.name, ...valuesOf(choosing) }];
    if (isExport(file) && !context && may("admin")) return restore(query.space, file);
    const report = await post("fit", file, { ...query, dry_run: true });
    const existing = live.spaces.get(query.space.trim());
    const clock = clockIn(query.timezone ?? existing?.timezone);
    const found = objections(report, { isNew: !existing, raw: (query.features ?? existing?.features) === "raw" });
    const store = async () => {
      storing();
      stored(await post("fit", file, query), query.space.trim(), clock);
    };
    const back = h(found.length ? "button.primary" : "button", { type: "button", onclick: () => show() }, "Go back");
    const agree =
      !found.some(({ final }) => final) &&
      h(found.length ? "button" : "button.primary", found.length ? "Store it anyway" : "Store and learn");
    const question = [
      h("p", h("strong", `This was read from ${file.name}. `), "Nothing is stored yet."),
      found.map(({ text }) => notice("warn", text)),
    ];
    show(form(store, [question, uploadReport(report, clock, choosing)], agree, back));
  }

  function stored(job, space, clock) {
    const next = context
      ? h("button.primary", { onclick: again }, "Upload another")
      : h("a.button.primary", { href: spaceLink(space) }, `Open ${space}`);
    show(jobFollower(job, signal), h(".row", next), uploadReport(job.upload, clock, choosing));
  }

  const naming = !context && [
    h(
      ".fields",
      field("Name of the space", name),
      field("Its time zone", zone),
      parentField(null, "Rooms of one home are judged together."),
    ),
    sameName,
  ];
  const choosing = form(
    read,
    [chooser.element, naming, moreOptions(context && zone)],
    h("button.primary", "Read the file"),
  );
  return h(".upload", choosing, result);
}

/** `zone` is given for a space that exists. */
function moreOptions(zone) {
  const fields = [
    zone && field("Zone of the file’s times", zone, "The space takes it too."),
    field("Column of true occupancy", h("input", { name: "label", placeholder: "None" })),
    field("Sensor’s name, if the file has none", h("input", { name: "sensor" })),
    field("Date order", select({ name: "date_order" }, DATE_ORDERS)),
    field("Decimal mark", select({ name: "decimal" }, DECIMALS)),
    !zone && field("The rows are", select({ name: "features" }, FEATURES)),
  ];
  return h("details", h("summary", "More options"), h(".fields", fields));
}
