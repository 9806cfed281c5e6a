"""Configuration to paste, whatever the names. test_package.py runs Home Assistant's."""

import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from occupancy.hubs.config_templates import node_red
from occupancy.hubs.config_templates.subject import KEY_PLACEHOLDER, Subject
from occupancy.spaces.linking.names import slug
from tests.hubs.linking import heartbeats, space_path, values
from tests.support.processes import KEY

ODD = 'Büro & "Lab" {{x}} #1 100% +'
_STRING = r'"(?:[^"\\]|\\.)*"'


def config(api, space, hub, **options):
    api.post("/readings", params={"space": space}, json={'pir "a"\\': "off", "co2": 500, "battery": 90})
    return api.get(f"{space_path(space)}/hub-config/{hub}", params=options).raise_for_status().text


@pytest.mark.parametrize("hub", ["home-assistant", "openhab", "node-red"])
def test_it_has_the_useful_sensors_the_address_and_no_key(api, hub):
    text = config(api, ODD, hub, url="pi.local:8000/")
    assert "co2" in text
    assert "battery" not in text
    assert "http://pi.local:8000/readings?space=B%C3%BCro%20%26" in text
    assert KEY_PLACEHOLDER in text
    assert KEY not in text


def test_an_address_that_is_none_is_refused(api):
    api.post("/readings", json={"co2": 500})
    assert api.get("/spaces/default/hub-config/openhab", params={"url": 'http://a"b'}).status_code == 422


def test_the_bodies_that_openhab_would_send_are_understood(api):
    text = config(api, ODD, "openhab")
    rules = re.findall(rf"val body = ({_STRING}) \+ newState.toString \+ '(.*)'\n.*\n.*?Request\(({_STRING})", text)
    for (opening, closing, url), state in zip(sorted(rules), ("612 ppm", "ON"), strict=True):
        api.post(json.loads(url), content=json.loads(opening) + state + closing).raise_for_status()
    stored = values(api, ODD)
    assert (stored["co2"], stored['pir_"a"\\']) == ([500, 612], [0, 1])
    url, beat = re.search(rf"""Request\(({_STRING}), "application/json", '(.*)',""", text).groups()
    api.post(json.loads(url), content=beat).raise_for_status()
    assert heartbeats(api, ODD) == [1]
    url = re.search(rf"sendHttpPutRequest\(({_STRING})", text)[1]
    api.put(json.loads(url), json={"occupied": False}).raise_for_status()
    assert api.predict(ODD)["occupied"] is False
    assert "send heartbeat" not in config(api, ODD, "openhab")


@pytest.mark.parametrize(
    ("hub", "expected"),
    [
        ("openhab", ["Item air changed or\n    Item co2 changed", '\\"sensor\\": \\"air\\"']),
        ("node-red", ["    air"]),
        ("home-assistant", ["sensor.air"]),
    ],
)
def test_a_renamed_sensor_goes_by_its_present_name(api, hub, expected):
    api.post("/readings", json={"co2": 500})
    api.patch("/spaces/default/sensors/co2", json={"name": "air"}).raise_for_status()
    text = api.get(f"/spaces/default/hub-config/{hub}").text
    assert [part for part in expected if part not in text] == []


def test_openhab_polls_with_a_thing_unless_the_binding_would_garble_the_name(api):
    assert 'baseURL="http://testserver/predict?space=Living room"' in config(api, "Living room", "openhab")
    odd = config(api, ODD, "openhab")
    assert "Thing " not in odd
    assert api.get(json.loads(re.search(rf"sendHttpGetRequest\(({_STRING})", odd)[1])).json()["space"] == ODD


@given(st.text(min_size=1))
def test_a_flow_asks_for_exactly_its_space_and_has_no_loose_wire(name):
    flow = json.loads(node_red.render(Subject(name, slug(name), "http://pi.local", {})))
    urls = [node["url"] for node in flow if "url" in node]
    assert [parse_qs(urlsplit(url).query) for url in urls[:2]] == [{"space": [name]}] * 2
    assert [unquote(part) for part in urlsplit(urls[2]).path.split("/")] == ["", "spaces", name, "override"]
    assert not re.search("[{}$]", "".join(urls))  # Node-RED would expand them
    wired = {target for node in flow for output in node.get("wires", ()) for target in output}
    assert wired <= {node["id"] for node in flow}


@given(st.lists(st.text(min_size=1) | st.text("aA -é", min_size=1), unique=True))
def test_every_name_gets_an_id_of_its_own_that_hubs_accept(names):
    taken = set()
    for name in names:
        taken.add(slug(name, taken))
    assert len(taken) == len(names)
    assert all(re.fullmatch("[a-z0-9]+(_[a-z0-9]+)*", each) for each in taken)


@pytest.mark.parametrize("names", [("sensor.old_co2", "sensor.new_co2"), ("sensor.new_co2", "sensor.old_co2")])
def test_home_assistant_sends_a_merged_sensors_successor_whichever_name_it_kept(api, names):
    api.post("/readings", content="timestamp,sensor.old_co2,sensor.new_co2\n2026-01-01,500,\n2026-01-02,,600\n")
    for old, new in (names, (names[1], "air")):
        api.patch(f"/spaces/default/sensors/{old}", json={"name": new}).raise_for_status()
        text = api.get("/spaces/default/hub-config/home-assistant").text
        sending = yaml.load(text, yaml.BaseLoader)["automation occupancy_default"][0]
        assert sorted(sending["triggers"][0]["entity_id"]) == sorted(names)
