// Move a space into a home or a floor, or out of it.

import { may, patch } from "../api.js";
import { h } from "../dom.js";
import { toast } from "../feedback.js";
import { allSpaces, isParent, treeOf } from "../homes.js";
import { field, form, valuesOf } from "./forms.js";

/** A field for a parent's name, which offers the homes and floors that there are. `space` is the one to be placed, if it exists. */
export function parentField(space, hint) {
  const inside = space ? treeOf(space) : [];
  const offered = allSpaces().filter((one) => isParent(one) && !inside.includes(one));
  const id = space ? "other-parents" : "parents";
  const input = h("input", {
    name: "parent",
    list: id,
    maxlength: 200,
    value: space?.parent ?? "",
    placeholder: "None",
    autocomplete: "off",
  });
  return [
    field("Home or floor that it is in", input, hint),
    h(
      "datalist",
      { id },
      offered.map(({ name }) => h("option", { value: name })),
    ),
  ];
}

export function placementForm(context) {
  async function move(element) {
    const { parent } = await patch(context.path(), { parent: valuesOf(element).parent?.trim() || null });
    toast(parent ? `${context.name} is now in ${parent}.` : `${context.name} now stands alone.`);
  }
  const fields = h(
    "fieldset",
    { disabled: !may("admin") },
    parentField(context.space, "A new name makes a new home. Leave it empty to take the space out."),
  );
  return form(move, fields, may("admin") && h("button", "Move"));
}
