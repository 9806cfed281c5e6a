// Connect to Home Assistant, and tick the areas to follow.

import { get, put, remove } from "../api.js";
import { fill, h } from "../dom.js";
import { confirmed, later, notice, once, toast } from "../feedback.js";
import { go } from "../links.js";
import { counted, kindName } from "../words.js";
import { field } from "./blocks.js";

const HUB = "hubs/home-assistant";

export function homeAssistant() {
  const place = later(async () => {
    const status = await get(HUB);
    return status.url ? connection(place, status) : connectForm(place);
  });
  return place;
}

function connectForm(place, url = "") {
  const trouble = h("div");
  const submit = async ({ target }) => {
    await put(HUB, Object.fromEntries(new FormData(target)));
    fill(place, await connection(place, await get(HUB)));
  };
  const address = { name: "url", type: "url", required: true, value: url, placeholder: "http://homeassistant.local:8123" };
  return h(
    "form.stack",
    { onsubmit: once(submit, trouble) },
    field("Address", h("input", address)),
    field(
      "Long-lived access token",
      h("input", { name: "token", type: "password", required: true, autocomplete: "off" }),
      "In Home Assistant, open your profile, then Security, and create one at the bottom.",
    ),
    trouble,
    h(".row", h("button.primary", "Connect")),
  );
}

async function connection(place, status) {
  async function disconnect() {
    const consequence = "Its spaces keep their readings and models, but get no new readings.";
    if (!(await confirmed("Disconnect Home Assistant?", consequence, "Disconnect"))) return;
    await remove(HUB);
    fill(place, connectForm(place));
  }
  const buttons = [
    h("button", { type: "button", onclick: () => fill(place, connectForm(place, status.url)) }, "Change address or token"),
    h("button", { type: "button", onclick: once(disconnect) }, "Disconnect"),
  ];
  if (status.error && !status.connected) return h(".stack", notice("bad", h("strong", `${status.url}: `), status.error), h(".row", buttons));
  const { areas } = await get(`${HUB}/areas`);
  const warning = status.error && notice("warn", status.error);
  return h(".stack", notice("good", `Connected to ${status.url}`), warning, areasForm(areas), h(".row", buttons));
}

function areasForm(areas) {
  if (!areas.length) return notice("warn", "Home Assistant has no areas. Put your devices into areas there first.");
  const trouble = h("div");
  const submit = async ({ target }) => {
    const ticked = new FormData(target);
    const chosen = ticked.getAll("area");
    const wanted = new Set(ticked.getAll("entity"));
    const entities = areas.filter((area) => chosen.includes(area.id)).flatMap((area) => area.entities);
    const changed = entities.filter((entity) => entity.included !== wanted.has(entity.entity_id));
    const ids = (included) => changed.filter((entity) => entity.included === included).map((entity) => entity.entity_id);
    await put(`${HUB}/areas`, { areas: chosen, include: ids(false), exclude: ids(true) });
    go("#/");
    toast(`Following ${counted(chosen.length, "area")}.`);
  };
  const save = h(".row", h("button.primary", "Follow these areas"));
  return h("form.stack", { onsubmit: once(submit, trouble) }, h("ul.areas", areas.map(areaRow)), trouble, save);
}

function areaRow({ id, name, selected, entities }) {
  const tick = (attributes, ...text) => h("label.tick", h("input", { type: "checkbox", ...attributes }), h("span", text));
  const entityRow = (entity) =>
    tick(
      { name: "entity", value: entity.entity_id, checked: entity.included },
      entity.name,
      h("small.hint", entity.reason ?? kindName(entity.kind)),
    );
  const area = tick({ name: "area", value: id, checked: selected, disabled: !entities.length && !selected }, h("strong", name));
  if (!entities.length) return h("li", area, h("p.hint", "No sensors"));
  const summary = h("summary");
  const count = () => fill(summary, `${details.querySelectorAll(":checked").length} of ${counted(entities.length, "sensor")}`);
  const details = h("details", { onchange: count }, summary, entities.map(entityRow));
  count();
  return h("li", area, details);
}
