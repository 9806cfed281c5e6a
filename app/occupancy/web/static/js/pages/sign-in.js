import { post } from "../api.js";
import { h } from "../dom.js";
import { notice } from "../feedback.js";
import { field, form } from "../parts/forms.js";

export function signInPage(signedIn, message) {
  const key = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const submit = async () => signedIn(await post("session", { key: key.value }));
  return h(
    ".card.stack.sign-in",
    h("header", h("h1", "Sign in"), h("p.hint", "See which rooms are in use, and why.")),
    message && notice("warn", message),
    form(submit, field("API key", key), h("button.primary", "Sign in")),
    h(
      "small.hint",
      "When it starts, the service says which file holds its key, unless you set ",
      h("code", "OCCUPANCY_API_KEY"),
      ".",
    ),
  );
}
