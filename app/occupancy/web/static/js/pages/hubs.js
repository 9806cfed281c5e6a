// The links that bring readings in and take answers out.

import { may } from "../api.js";
import { h } from "../dom.js";
import { blank, card, heading } from "../parts/blocks.js";
import { homeAssistant } from "../parts/home-assistant.js";
import { mqtt } from "../parts/mqtt.js";

export function hubsPage(signal) {
  if (!may("admin"))
    return [heading("Hubs"), blank("This needs an admin key", "Sign in with one to connect a hub or a broker.")];
  return [
    heading("Hubs"),
    h(
      ".columns",
      card(
        "Home Assistant",
        "Each area that you tick becomes a room, with its history and live readings.",
        homeAssistant(signal),
      ),
      card("MQTT", "For Zigbee2MQTT, Tasmota, ESPHome and any hub that speaks MQTT.", mqtt(signal)),
    ),
  ];
}
