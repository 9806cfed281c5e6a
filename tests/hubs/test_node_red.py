"""The generated flow in a real Node-RED, changed only as the manual says."""

import json
from functools import partial

import pytest

from occupancy.hubs.config_templates.subject import KEY_PLACEHOLDER
from tests.hubs.linking import heartbeats, space_path, values
from tests.support.node_red import NodeRed, is_installed
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif(not is_installed(), reason="Node-RED is not installed: run .ci/install-node-red")

SPACE = 'Büro & "Lab" {{x}} ${HOME}'


def wired_up(flow, ids):
    """With a sensor to press, and a function that logs each answer."""
    tab = {"z": flow[0]["id"], "x": 0, "y": 0}
    next(node for node in flow if node["id"] == ids["occupied out"])["links"] = ["answers"]
    sends = {"type": "inject", "props": [{"p": "topic", "vt": "str"}, {"p": "payload"}], "payloadType": "str"}
    return [
        *flow,
        *({"id": s, "topic": "motion", "payload": s, "wires": [["sensors"]], **sends, **tab} for s in ("on", "off")),
        {"id": "sensors", "type": "link out", "mode": "link", "links": [ids["readings in"]], "wires": [], **tab},
        {"id": "answers", "type": "link in", "links": [ids["occupied out"]], "wires": [["log"]], **tab},
        {"id": "log", "type": "function", "func": 'node.log("answer=" + msg.payload);', "wires": [], **tab},
    ]


def test_the_flow_sends_readings_heartbeats_and_overrides_and_makes_up_for_a_missed_off(server, tmp_path):
    http = server.http
    http.post("/readings", params={"space": SPACE}, json={"motion": "off"}).raise_for_status()
    key = http.post("/keys", json={"name": "node-red", "role": "hub"}).json()["key"]
    flow = json.loads(http.get(f"{space_path(SPACE)}/hub-config/node-red").text.replace(KEY_PLACEHOLDER, key))
    ids = {node["name"]: node["id"] for node in flow[1:]}

    with NodeRed(tmp_path / "node-red", wired_up(flow, ids)) as node_red:

        def press(name):
            node_red.http.post(f"/inject/{ids.get(name, name)}").raise_for_status()

        def answers(expected):
            eventually(lambda: node_red.log.rpartition("answer=")[2].startswith(expected))

        def is_overridden(occupied):
            return (http.get(space_path(SPACE)).json()["override"] or {}).get("occupied") is occupied

        eventually(lambda: heartbeats(http, SPACE) == [1])
        press("on")
        answers("true")
        for button, occupied in (("I am here", True), ("Nobody is here", False)):
            press(button)
            eventually(partial(is_overridden, occupied))
        answers("false")

        server.stop()
        press("off")
        answers("null")
        server.start()
        press("heartbeat")
        eventually(lambda: values(http, SPACE)["motion"] == [0, 1, 0])
        answers(("true", "false"))
        press("heartbeat")
        eventually(lambda: heartbeats(http, SPACE) == [1, 1, 1])
        assert values(http, SPACE)["motion"] == [0, 1, 0]
    assert [space["name"] for space in http.get("/spaces").json()["spaces"]] == [SPACE]
