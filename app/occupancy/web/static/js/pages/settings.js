// A space's settings, and its data in and out.

import { get, may, patch, remove, unlessGone } from "../api.js";
import { h } from "../dom.js";
import { confirmed, once, toast } from "../feedback.js";
import { isParent } from "../homes.js";
import { go } from "../links.js";
import { live } from "../live.js";
import { card, entry } from "../parts/blocks.js";
import { editsOf, field, form, loadTimeZones, timezoneSelect } from "../parts/forms.js";
import { placementForm } from "../parts/placement.js";
import { uploadForm } from "../parts/upload.js";
import { uploadList } from "../parts/uploads.js";
import { loaded, view } from "../views.js";
import { counted } from "../words.js";

export function settingsTab(context) {
  const { signal } = context;
  const current = (draw) => view(signal, () => draw(context));
  return h(
    ".columns",
    h(
      ".stack",
      may("hub") &&
        card("Add history", "Readings that are already stored are not counted twice.", uploadForm(context, signal)),
      card("Uploads", null, uploadList(context)),
      card("Excluded periods", "Training skips them. To add one, drag across the timeline.", exclusionList(context)),
    ),
    h(
      ".stack",
      card(
        "Home and floor",
        "Rooms of one home are judged together. Moving one trains the home again.",
        current(placementForm),
      ),
      card(
        "Time and retention",
        null,
        loaded(
          signal,
          () => null,
          loadTimeZones,
          (zones) => settingsForm(context, zones),
        ),
      ),
      card("Download", null, current(downloads)),
      may("admin") && card("Delete this space", null, current(deletion)),
    ),
  );
}

function settingsForm(context, zones) {
  const { space, clock } = context;

  async function save(element) {
    const edits = editsOf(element);
    const days = edits.retention_days && (edits.retention_days = Number(edits.retention_days));
    if (days && days < (space.retention_days ?? Infinity)) {
      const consequence = `Readings more than ${counted(days, "day")} older than the newest will be deleted for good.`;
      if (!(await confirmed("Delete old readings?", consequence, "Delete them"))) return;
    }
    await patch(context.path(), edits);
    await live.sync();
    element.reset();
    toast("Saved.");
  }
  const days = h("input", {
    name: "retention_days",
    type: "number",
    min: 1,
    step: 1,
    value: space.retention_days ?? "",
    placeholder: "For ever",
  });
  const zone = field(
    "Time zone",
    timezoneSelect(zones, clock.timezone),
    (space.parent || isParent(space)) && "It is the whole home’s.",
  );
  const fields = h("fieldset.fields", { disabled: !may("admin") }, zone, field("Days to keep readings", days));
  return form(save, fields, may("admin") && h("button", "Save"));
}

function exclusionList(context) {
  function row({ id, start, end, note }) {
    const include = once(() => remove(context.path("exclusions", id)).catch(unlessGone));
    const text = [context.clock.period(start, end), note && h("small.hint", note)];
    return entry(id, text, may("admin") && h("button.small", { onclick: include }, "Include again"));
  }
  const draw = ({ exclusions }) => exclusions.length > 0 && h("ul.entries", exclusions.map(row));
  return loaded(context.signal, context.edition, () => context.get("exclusions"), draw, h(".stack.slim"));
}

function downloads(context) {
  const link = (file, text) => h("a.button", { href: context.path(file), download: "" }, text);
  return h(
    ".row",
    link("readings.csv", "Readings"),
    link("labels.csv", "Labels"),
    context.extent && context.space.active_version !== null && link("predictions.csv", "Predictions"),
    may("admin") && link("export", "Whole space"),
  );
}

function deletion(context) {
  const { name, space } = context;
  const rooms = isParent(space) ? " The rooms in it stay." : "";

  async function erase() {
    const { readings } = await get(context.path());
    const consequence = `Its ${counted(readings, "reading")}, its labels and its versions cannot be brought back.${rooms}`;
    if (!(await confirmed(`Delete ${name}?`, consequence, "Delete"))) return;
    await remove(context.path()).catch(unlessGone);
    go("#/");
  }
  return [
    h("p.hint", `With its ${counted(space.readings, "reading")}, labels and versions.${rooms}`),
    h(".row", h("button.danger", { onclick: once(erase) }, "Delete…")),
  ];
}
