// Connect to an MQTT broker, and say which topics feed which spaces.

import { get, put, remove } from "../api.js";
import { h } from "../dom.js";
import { confirmed, notice, once, toast } from "../feedback.js";
import { allSpaces } from "../homes.js";
import { inPageWords } from "../phrasing.js";
import { loaded } from "../views.js";
import { entry } from "./blocks.js";
import { field, form, select, valuesOf } from "./forms.js";
import { everyOtherBeat } from "./link-notices.js";

const HUB = "hubs/mqtt";
const FORMATS = [
  ["", "Tell from the topic"],
  ["zigbee2mqtt", "Zigbee2MQTT"],
  ["statestream", "Home Assistant statestream"],
  ["plain", "A value, or JSON"],
];

export function mqtt(signal) {
  const changing = (act) => async (control) => {
    await act(control);
    await element.reload();
  };

  function draw(status) {
    if (!status.url) return brokerForm(status, changing);
    const change = h("details", h("summary", "Change the broker"), brokerForm(status, changing));
    return [
      connection(status),
      topicList(status.topics, changing),
      topicForm(changing),
      !status.from_settings && change,
    ];
  }
  const element = loaded(signal, everyOtherBeat, () => get(HUB, {}, signal), draw);
  return element;
}

function connection({ url, connected, error }) {
  if (error) return notice(connected ? "warn" : "bad", h("strong", `${url}: `), inPageWords(error));
  return connected ? notice("good", `Connected to ${url}`) : notice("plain", `Connecting to ${url}…`);
}

function brokerForm(status, changing) {
  async function connect(element) {
    await put(HUB, valuesOf(element));
    element.elements.password.value = "";
    element.closest("details")?.removeAttribute("open");
  }

  async function disconnect() {
    const consequence =
      "Its topics are forgotten and its entities are removed. The spaces keep their readings and models.";
    if (await confirmed("Disconnect the broker?", consequence, "Disconnect")) await remove(HUB);
  }
  const input = (name, more) => h("input", { name, value: status[name], autocomplete: "off", ...more });
  const fields = [
    field(
      "Broker’s address",
      input("url", { required: true, inputmode: "url", placeholder: "mqtt://homeassistant.local:1883" }),
      "Begin with mqtts:// for TLS.",
    ),
    h(".fields", field("User name", input("username")), field("Password", input("password", { type: "password" }))),
    h(
      "details",
      h("summary", "More options"),
      h(
        ".fields",
        field("Base topic", input("base_topic", { required: true, value: status.base_topic ?? "occupancy" })),
        field(
          "Discovery prefix",
          input("discovery_prefix", { required: true, value: status.discovery_prefix ?? "homeassistant" }),
        ),
      ),
    ),
  ];
  const leave = status.url && h("button", { type: "button", onclick: once(changing(disconnect)) }, "Disconnect");
  return h(".broker", form(changing(connect), fields, h("button.primary", "Connect to the broker"), leave));
}

/** The service replaces the whole list, so a change starts from the one that it holds now. */
async function changeTopics(change) {
  await put(`${HUB}/topics`, { topics: change((await get(HUB)).topics) });
}

function topicList(topics, changing) {
  function row(one) {
    async function stop() {
      await changeTopics((all) => all.filter(({ topic, space }) => topic !== one.topic || space !== one.space));
      toast(`${one.topic} is no longer stored.`, { Undo: changing(() => changeTopics((all) => [...all, one])) });
    }
    const text = [
      h("code", one.topic),
      h("small.hint", `Stored in ${one.space}${one.sensor ? `, as ${one.sensor}` : ""}`),
    ];
    return entry(`${one.topic} ${one.space}`, text, h("button.small", { onclick: once(changing(stop)) }, "Remove"));
  }
  return topics.length
    ? h("ul.entries", topics.map(row))
    : h("p.hint", "Every space is published to this broker. Add a topic to take readings from it too.");
}

function topicForm(changing) {
  async function add(element) {
    await changeTopics((all) => [...all, valuesOf(element)]);
    element.reset();
  }
  const fields = h(
    ".fields",
    field("Topic", h("input", { name: "topic", required: true, placeholder: "zigbee2mqtt/Kitchen motion" })),
    field("Space", h("input", { name: "space", required: true, list: "space-names", placeholder: "Kitchen" })),
    field("Its messages are", select({ name: "format" }, FORMATS)),
    field("Sensor’s name", h("input", { name: "sensor", placeholder: "As in the topic" })),
  );
  const names = h(
    "datalist",
    { id: "space-names" },
    allSpaces().map(({ name }) => h("option", { value: name })),
  );
  return form(changing(add), [fields, names], h("button", "Add the topic"));
}
