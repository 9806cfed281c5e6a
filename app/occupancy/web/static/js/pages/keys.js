// Make and revoke the keys that hubs and other people sign in with.

import { get, may, pathOf, post, remove, unlessGone } from "../api.js";
import { fill, h } from "../dom.js";
import { confirmed, notice, once } from "../feedback.js";
import { live } from "../live.js";
import { blank, card, entry, heading } from "../parts/blocks.js";
import { copyable } from "../parts/copying.js";
import { field, form, select, valuesOf } from "../parts/forms.js";
import { BROWSER_ZONE, clockIn } from "../time.js";
import { loaded } from "../views.js";

const ROLES = { hub: "Hub", "read-only": "Read-only", admin: "Admin" };

export function keysPage(signal) {
  if (!may("admin"))
    return [heading("Keys"), blank("This needs an admin key", "Sign in with one to make or revoke keys.")];
  const made = h(".stack");

  async function create(element) {
    const { name, key } = await post("keys", valuesOf(element));
    fill(
      made,
      notice("good", `This is the key of ${name}. Copy it now, because it is shown only once.`),
      copyable("New key", key),
    );
    element.reset();
    await list.reload();
  }

  function row({ name, role, created_at: at }) {
    async function revoke() {
      if (!(await confirmed(`Revoke ${name}?`, "Whatever uses this key stops working at once.", "Revoke"))) return;
      await remove(pathOf("keys", name)).catch(unlessGone);
      fill(made);
      await list.reload();
    }
    const text = [h("strong", name), h("small.hint", `${ROLES[role]} · made ${clockIn(BROWSER_ZONE).date(at)}`)];
    return entry(name, text, h("button.small.danger", { onclick: once(revoke) }, "Revoke…"));
  }

  const draw = ({ keys }) => (keys.length ? h("ul.entries", keys.map(row)) : h("p.hint", "There are none yet."));
  const list = loaded(
    signal,
    () => live.beats,
    () => get("keys", {}, signal),
    draw,
  );
  const fields = h(
    ".fields",
    field("Name", h("input", { name: "name", required: true, placeholder: "home-assistant", autocomplete: "off" })),
    field("Role", select({ name: "role" }, Object.entries(ROLES)), "A hub key can send readings, label and train."),
  );
  return [
    heading("Keys"),
    h(
      ".columns",
      card("Keys in use", "The key that the service starts with is not listed, and cannot be revoked here.", list),
      card(
        "Make a key",
        "Give each hub and each person a key of their own.",
        form(create, fields, h("button.primary", "Make the key")),
        made,
      ),
    ),
  ];
}
