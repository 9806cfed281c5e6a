import { post } from "../api.js";
import { h } from "../dom.js";
import { notice, once } from "../feedback.js";
import { field } from "../parts/blocks.js";

export function signInPage(signedIn, message) {
  const key = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const trouble = h("div", message && notice("warn", message));
  const submit = async () => signedIn(await post("session", { key: key.value }));
  return h(
    "form.card.stack.sign-in",
    { onsubmit: once(submit, trouble) },
    h("header", h("h1", "Sign in"), h("p.hint", "See which rooms are in use, and why.")),
    field("API key", key),
    trouble,
    h("button.primary", "Sign in"),
    h("small.hint", "When it starts, the service says which file holds its key, unless you set ", h("code", "OCCUPANCY_API_KEY"), "."),
  );
}
