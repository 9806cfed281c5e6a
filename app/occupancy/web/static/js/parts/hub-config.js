// Configuration to paste into a hub.

import { get, spacePath } from "../api.js";
import { fill, h } from "../dom.js";
import { attempt, notice, toast } from "../feedback.js";

const HUBS = [["home-assistant", "Home Assistant"], ["openhab", "openHAB"], ["node-red", "Node-RED"]];

export function hubConfig({ space, signal }) {
  const text = h("pre", { tabindex: 0, role: "region", "aria-label": "Configuration" });
  const trouble = h("div");
  let chosen;

  const show = (hub) =>
    attempt(async () => {
      chosen = hub;
      for (const button of buttons) button.ariaPressed = String(button.value === hub);
      fill(text);
      const config = await get(spacePath(space.name, "hub-config", hub), {}, signal);
      if (hub !== chosen) return;
      fill(text, typeof config === "string" ? config : JSON.stringify(config, null, 2));
      fill(trouble);
    }, trouble);

  async function copy() {
    // Browsers offer the clipboard API only over TLS or on localhost, and a Raspberry Pi is usually neither.
    getSelection().selectAllChildren(text);
    if (navigator.clipboard) await navigator.clipboard.writeText(text.textContent);
    else if (!document.execCommand("copy")) return toast("The text is selected. Copy it with Ctrl+C.");
    getSelection().removeAllRanges();
    toast("Copied.");
  }

  const buttons = HUBS.map(([value, name]) => h("button", { value, onclick: () => show(value) }, name));
  show(HUBS[0][0]);
  return [published(space, signal), h(".toolbar", h(".segments", buttons), h("button.small", { onclick: () => attempt(copy) }, "Copy")), trouble, text];
}

function published(space, signal) {
  const place = h("div");
  attempt(async () => {
    const { areas } = await get("hubs/home-assistant", {}, signal);
    const entity = areas.find((area) => area.space === space.name)?.published_as;
    fill(place, entity && notice("good", "Home Assistant already has this space as ", h("code", entity), ", so it needs none of this."));
  }, place);
  return place;
}
