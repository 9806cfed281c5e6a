"""A flow to import into Node-RED."""

import json
from typing import Any

from occupancy.hubs.config_templates.subject import KEY_PLACEHOLDER, Subject
from occupancy.hubs.connection import HEARTBEAT_SECONDS
from occupancy.sensors.kinds import HEARTBEAT
from occupancy.spaces.linking.names import fingerprint

_SIGN = """\
return {
    headers: {Authorization: "Bearer " + env.get("OCCUPANCY_API_KEY"), "Content-Type": "application/json"},
    %s,
};"""
_NOTE_READING = f"""\
// Each sensor's last value waits here until the service has taken it, and goes again with the next heartbeat.
const unsent = new Map(flow.get("unsent") || []).set(msg.topic, msg.payload);
flow.set("unsent", [...unsent]);
const sent = msg.topic === "{HEARTBEAT}" ? [...unsent] : [[msg.topic, msg.payload]];
"""
_READINGS = "payload: {readings: sent.map(([sensor, value]) => ({sensor, value}))},\n    sent"
_READ_ANSWER = """\
if (msg.sent && msg.statusCode < 500) {
    const taken = new Map(msg.sent);
    flow.set("unsent", (flow.get("unsent") || []).filter(([sensor, value]) => taken.get(sensor) !== value));
}
// No answer is null, never false.
const answer = msg.statusCode === 200 ? msg.payload : {};
const occupied = typeof answer.occupied === "boolean" ? answer.occupied : null;
node.status({text: occupied === null ? "no answer" : occupied ? "occupied" : "empty"});
if (occupied === context.get("occupied")) return null;
context.set("occupied", occupied);
return {payload: occupied, prediction: answer};"""
_INFO = """\
Set OCCUPANCY_API_KEY under this tab's environment variables.

Wire your sensors to "readings in", with the sensor's name in `msg.topic` and its value in `msg.payload`.
"occupied out" sends true, false or null (no answer) at each change.

The space's sensors:

"""


def render(subject: Subject) -> str:
    def id_of(key: str) -> str:
        return fingerprint(f"{key} {subject.space}")

    def node(key: str, kind: str, place: tuple[int, int], to: list[str], **settings: object) -> dict[str, Any]:
        x, y = 130 + 220 * place[0], 60 + 60 * place[1]
        wires = [[id_of(target) for target in to]] if to else []
        return {
            "id": id_of(key),
            "type": kind,
            "z": id_of("tab"),
            "name": key,
            "x": x,
            "y": y,
            "wires": wires,
        } | settings

    def call(method: str, route: str, row: int, code: str, to: list[str]) -> list[dict[str, Any]]:
        request, url = f"{method} /{route}", subject.override_url if route == "override" else subject.url(route)
        return [
            node(f"prepare {route}", "function", (1, row), [request], func=code, outputs=1),
            node(request, "http request", (2, row), to, method=method, url=url, ret="obj"),
        ]

    def button(name: str, row: int, occupied: str) -> dict[str, Any]:
        sends = {"props": [{"p": "payload"}], "payload": occupied, "payloadType": "bool"}
        return node(name, "inject", (0, row), ["prepare override"], **sends)

    beat = {"props": [{"p": "topic", "vt": "str"}, {"p": "payload"}], "topic": HEARTBEAT, "payload": "1"}
    beat |= {"payloadType": "num"}
    flow = [
        {
            "id": id_of("tab"),
            "type": "tab",
            "label": f"Occupancy: {subject.space}",
            "info": _INFO + "\n".join(f"    {sensor}" for sensor in subject.sensors),  # indented, so never markup
            "env": [{"name": "OCCUPANCY_API_KEY", "type": "str", "value": KEY_PLACEHOLDER}],
        },
        node("every 10 s", "inject", (0, 0), ["prepare predict"], props=[], repeat="10", once=True, onceDelay=0.1),
        *call("GET", "predict", 0, _SIGN % "payload: undefined", ["on change"]),
        node("readings in", "link in", (0, 1), ["prepare readings"], links=[], l=True),
        *call("POST", "readings", 1, _NOTE_READING + _SIGN % _READINGS, ["on change"]),
        node(HEARTBEAT, "inject", (0, 2), ["prepare readings"], **beat, repeat=str(HEARTBEAT_SECONDS), once=True),
        node("on change", "function", (3, 0), ["occupied out"], func=_READ_ANSWER, outputs=1),
        node("occupied out", "link out", (4, 0), [], mode="link", links=[], l=True),
        button("I am here", 3, "true"),
        button("Nobody is here", 4, "false"),
        *call("PUT", "override", 3, _SIGN % "payload: {occupied: msg.payload}", []),
    ]
    return json.dumps(flow, indent=2, ensure_ascii=False) + "\n"
