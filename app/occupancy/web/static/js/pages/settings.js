// A space's settings, and its data in and out.

import { get, may, patch, remove, spacePath } from "../api.js";
import { h } from "../dom.js";
import { confirmed, once, toast } from "../feedback.js";
import { refresh } from "../links.js";
import { card, field, timezoneSelect } from "../parts/blocks.js";
import { uploadForm, uploadReport } from "../parts/upload.js";
import { counted } from "../words.js";

export async function settingsTab(context) {
  const { space, clock, signal } = context;
  const { exclusions } = await get(spacePath(space.name, "exclusions"), {}, signal);
  const upload = space.last_upload;
  return h(
    ".columns",
    h(
      ".stack",
      may("hub") && card("Add history", "Readings that are already stored are not counted twice.", uploadForm(space, [], signal)),
      upload && card("Last upload", clock.moment(upload.at), uploadReport(upload, clock)),
    ),
    h(
      ".stack",
      card("Time and retention", null, settingsForm(context)),
      card("Excluded periods", "Training skips them. To add one, drag across the timeline.", exclusionList(context, exclusions)),
      card("Download", null, downloads(context)),
      may("admin") && card("Delete this space", "With its readings, labels and versions.", h(".row", deleteButton(space))),
    ),
  );
}

function settingsForm({ space, clock }) {
  const zone = timezoneSelect(clock.timezone);
  const days = h("input", { type: "number", min: 1, step: 1, value: space.retention_days, placeholder: "For ever" });
  const trouble = h("div");

  async function save() {
    const retention_days = days.value ? Number(days.value) : null;
    if (retention_days !== null && retention_days < (space.retention_days ?? Infinity)) {
      const consequence = `Readings more than ${counted(retention_days, "day")} older than the newest will be deleted for good.`;
      if (!(await confirmed("Delete old readings?", consequence, "Delete them"))) return;
    }
    await patch(spacePath(space.name), { timezone: zone.value, retention_days });
    refresh();
    toast("Saved.");
  }
  const fields = h("fieldset.fields", { disabled: !may("admin") }, field("Time zone", zone), field("Days to keep readings", days));
  return h("form.stack", { onsubmit: once(save, trouble) }, fields, trouble, may("admin") && h(".row", h("button", { id: "save" }, "Save")));
}

function exclusionList({ space, clock }, exclusions) {
  const row = ({ id, start, end, note }) => {
    const include = once(async () => (await remove(spacePath(space.name, "exclusions", id)), refresh()));
    const text = h("div", clock.period(start, end), note && h("small.hint", note));
    return h("li.toolbar", text, may("admin") && h("button.small", { onclick: include }, "Include again"));
  };
  return exclusions.length > 0 && h("ul.stack", exclusions.map(row));
}

function downloads({ space, extent }) {
  const link = (file, text) => h("a.button", { href: spacePath(space.name, file), download: true }, text);
  return h(
    ".row",
    link("readings.csv", "Readings"),
    link("labels.csv", "Labels"),
    extent && space.active_version !== null && link("predictions.csv", "Predictions"),
    may("admin") && link("export", "Whole space"),
  );
}

function deleteButton(space) {
  async function erase() {
    const consequence = `Its ${counted(space.readings, "reading")}, its labels and its versions cannot be brought back.`;
    if (!(await confirmed(`Delete ${space.name}?`, consequence, "Delete"))) return;
    await remove(spacePath(space.name));
    location.hash = "#/";
  }
  return h("button.danger", { onclick: once(erase) }, "Delete…");
}
