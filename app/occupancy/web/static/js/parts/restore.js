// Make a space from an exported file.

import { post, spacePath } from "../api.js";
import { h } from "../dom.js";
import { toast } from "../feedback.js";
import { go, spaceLink } from "../links.js";
import { fileField } from "./file-field.js";
import { field, form } from "./forms.js";

export const isExport = (file) => /\.occupancy.*\.zip$/i.test(file.name);

export async function restore(name, file) {
  const space = await post(spacePath(name.trim(), "import"), file);
  go(spaceLink(space.name));
  toast(`${space.name} was restored.`);
}

export function restoreForm() {
  const name = h("input", { name: "space", required: true, maxlength: 200 });
  const chooser = fileField("Exported file", "Its name ends in .occupancy.zip", name);
  const fields = [chooser.element, field("Restore it under the name", name)];
  const submit = async () => restore(name.value, await chooser.file());
  return h("details", h("summary", "Choose the export"), form(submit, fields, h("button.primary", "Restore")));
}
