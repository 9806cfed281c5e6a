// The ways to a new space.

import { may } from "../api.js";
import { h } from "../dom.js";
import { blank, card, heading } from "../parts/blocks.js";
import { homeAssistant } from "../parts/home-assistant.js";
import { restoreForm } from "../parts/restore.js";
import { uploadForm } from "../parts/upload.js";

export const addPage = (signal) => [heading("Add a space"), waysToAdd(signal)];

/** `storing` is told before an upload makes a space. */
export function waysToAdd(signal, storing) {
  if (!may("hub")) return blank("This key can only read", "Sign in with a hub or admin key to add a space.");
  const forAdmin = (content) => (may("admin") ? content() : h("p.hint", "This needs an admin key."));
  return h(
    ".columns",
    card(
      "Upload a file",
      "A few days of a room’s sensors, or a whole home’s with a column for the room. No labels are needed.",
      uploadForm(null, signal, storing),
    ),
    h(
      ".stack",
      card(
        "Connect Home Assistant",
        "Each area that you tick becomes a room, with its history and live readings.",
        forAdmin(() => homeAssistant(signal)),
      ),
      card("Restore an export", "A file that was saved with “Whole space” under Settings.", forAdmin(restoreForm)),
      card(
        "Use MQTT",
        "Take readings from Zigbee2MQTT, Tasmota or ESPHome.",
        forAdmin(() => h(".row", h("a.button", { href: "#/hubs" }, "Open Hubs"))),
      ),
    ),
  );
}
