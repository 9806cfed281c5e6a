// Connect to Home Assistant, and tick the areas to follow.

import { get, put, remove } from "../api.js";
import { fill, h } from "../dom.js";
import { confirmed, failure, notice, once, toast } from "../feedback.js";
import { go } from "../links.js";
import { inPageWords } from "../phrasing.js";
import { follow, rebuilt } from "../views.js";
import { counted, kindName } from "../words.js";
import { field, form, tick, valuesOf } from "./forms.js";
import { everyOtherBeat } from "./link-notices.js";

const HUB = "hubs/home-assistant";

export function homeAssistant(signal) {
  let [status, editing] = [null, false];
  const isDown = () => Boolean(status.error && !status.connected);

  async function reload() {
    status = await get(HUB, {}, signal);
    element.update();
  }

  function edit(wanted) {
    editing = wanted;
    element.update();
  }

  async function connect(given) {
    await put(HUB, valuesOf(given));
    editing = false;
    await reload();
  }

  async function disconnect() {
    const consequence = "Its spaces keep their readings and models, but get no new readings.";
    if (!(await confirmed("Disconnect Home Assistant?", consequence, "Disconnect"))) return;
    await remove(HUB);
    await reload();
  }

  async function build() {
    if (!status) return h(".placeholder");
    if (!status.url || editing) return connectForm(connect, status.url, editing && (() => edit(false)));
    const buttons =
      !status.from_settings &&
      h(
        ".row",
        h("button", { onclick: () => edit(true) }, "Change address or token"),
        h("button", { onclick: once(disconnect) }, "Disconnect"),
      );
    if (isDown()) return [notice("bad", h("strong", `${status.url}: `), inPageWords(status.error)), buttons];
    return [connected(status), await get(`${HUB}/areas`, {}, signal).then(areasForm, failure), buttons];
  }

  const element = rebuilt(signal, () => status && (editing || [status.url, isDown() && status.error]), build);
  follow(signal, everyOtherBeat, reload, () => {});
  return element;
}

function connected({ url, error, publishes_through: through }) {
  const noEntities =
    "Home Assistant gets no entities yet. Install the Occupancy integration there, or connect an MQTT broker under Hubs.";
  return [
    notice("good", `Connected to ${url}`),
    error && notice("warn", inPageWords(error)),
    !through && notice("plain", noEntities),
  ];
}

function connectForm(connect, url, cancel) {
  const address = {
    name: "url",
    required: true,
    value: url,
    inputmode: "url",
    placeholder: "http://homeassistant.local:8123",
  };
  const token = h("input", { name: "token", type: "password", required: true, autocomplete: "off" });
  const fields = [
    field("Address", h("input", address)),
    field(
      "Long-lived access token",
      token,
      "In Home Assistant, open an administrator’s profile, then Security, and create one at the bottom.",
    ),
  ];
  return form(
    connect,
    fields,
    h("button.primary", "Connect"),
    cancel && h("button", { type: "button", onclick: cancel }, "Cancel"),
  );
}

function areasForm({ areas, home }) {
  if (!areas.length) return notice("warn", "Home Assistant has no areas. Put your devices into areas there first.");
  async function submit(element) {
    const ticked = new FormData(element);
    const chosen = ticked.getAll("area");
    const wanted = new Set(ticked.getAll("entity"));
    const entities = [...areas.filter((area) => chosen.includes(area.id)), home].flatMap(
      (area) => area?.entities ?? [],
    );
    const changed = entities.filter((entity) => entity.included !== wanted.has(entity.entity_id));
    const ids = (included) =>
      changed.filter((entity) => entity.included === included).map((entity) => entity.entity_id);
    await put(`${HUB}/areas`, { areas: chosen, include: ids(false), exclude: ids(true) });
    go("#/");
    toast(`Following ${counted(chosen.length, "area")}.`);
  }
  const whole =
    home?.entities.length > 0 && h("li", h("strong", "People, trackers and vacuums"), entityList(home.entities));
  return form(submit, h("ul.areas", areas.map(areaRow), whole), h("button.primary", "Follow these areas"));
}

function areaRow({ id, name, selected, entities }) {
  const area = tick(
    { name: "area", value: id, checked: selected, disabled: !entities.length && !selected },
    h("strong", name),
  );
  return h("li", area, entities.length ? entityList(entities) : h("p.hint", "No sensors"));
}

function entityList(entities) {
  const row = ({ entity_id: value, included, name, reason, kind }) =>
    tick({ name: "entity", value, checked: included }, name, h("small.hint", reason ?? kindName(kind)));
  const summary = h("summary");
  const count = () =>
    fill(summary, `${details.querySelectorAll(":checked").length} of ${counted(entities.length, "sensor")}`);
  const details = h("details", { onchange: count }, summary, entities.map(row));
  count();
  return details;
}
