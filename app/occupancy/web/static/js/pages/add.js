// The two ways to a new space.

import { get, may } from "../api.js";
import { h } from "../dom.js";
import { blank, card } from "../parts/blocks.js";
import { homeAssistant } from "../parts/home-assistant.js";
import { uploadForm } from "../parts/upload.js";

export async function addPage(signal) {
  const { spaces } = await get("spaces", {}, signal);
  const heading = h("header.heading", h("div", h("a.back", { href: "#/" }, "All spaces"), h("h1", "Add a space")));
  return [heading, waysToAdd(spaces, signal)];
}

export function waysToAdd(spaces, signal) {
  if (!may("hub")) return blank("This key can only read", "Sign in with a hub or admin key to add a space.");
  const names = spaces.map((space) => space.name);
  return h(
    ".columns",
    card("Upload a file", "A few days of one room’s sensors. No labels are needed.", uploadForm(null, names, signal)),
    card(
      "Connect Home Assistant",
      "Each area that you tick becomes a space, with its history and live readings.",
      may("admin") ? homeAssistant() : h("p.hint", "This needs an admin key."),
    ),
  );
}
