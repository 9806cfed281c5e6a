// Configuration to paste into a hub.

import { get, session } from "../api.js";
import { h } from "../dom.js";
import { notice } from "../feedback.js";
import { loaded } from "../views.js";
import { copyable } from "./copying.js";
import { field, select } from "./forms.js";

const HUBS = [
  ["home-assistant", "Home Assistant"],
  ["openhab", "openHAB"],
  ["node-red", "Node-RED"],
];
const KEPT_ADDRESS = "occupancy.address";
const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/;

export function hubConfig(context) {
  // Inside Home Assistant, the page's own address works only for a browser that is signed in there.
  const value =
    localStorage.getItem(KEPT_ADDRESS) ?? (session.ingress ? "" : new URL(".", location).href.replace(/\/$/, ""));
  const address = h("input", {
    name: "url",
    type: "url",
    value,
    placeholder: "http://occupancy.local:8000",
    onchange: addressChanged,
  });
  const hub = select({ onchange: () => config.update() }, HUBS);
  let url = value;

  function addressChanged() {
    url = address.value.trim();
    if (url) localStorage.setItem(KEPT_ADDRESS, url);
    else localStorage.removeItem(KEPT_ADDRESS);
    config.update();
  }

  const load = async () => url && context.get(["hub-config", hub.value], { url });
  const draw = (text) => [
    LOOPBACK.test(url) &&
      notice(
        "warn",
        "Only a hub on the service’s own machine can reach this address. For any other, enter the machine’s name or IP address.",
      ),
    text
      ? copyable("Configuration", typeof text === "string" ? text : JSON.stringify(text, null, 2))
      : h("p.hint", "Enter the address to see the configuration."),
  ];
  const config = loaded(context.signal, () => [context.edition(), hub.value, url], load, draw);
  return [
    published(context),
    h(".fields", field("Hub", hub), field("Where the hub reaches this service", address)),
    config,
  ];
}

function published({ name, edition, signal }) {
  function draw({ areas, floors = [], home }) {
    const entity = [...areas, ...floors, home].find((area) => area?.space === name)?.published_as;
    return (
      entity &&
      notice("good", "Home Assistant already has this space as ", h("code", entity), ", so it needs none of this.")
    );
  }
  return loaded(signal, edition, () => get("hubs/home-assistant", {}, signal), draw, h(".stack.slim"));
}
