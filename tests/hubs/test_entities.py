"""The entities of each space, as the integration gets them over HTTP."""

import json

import pytest

from occupancy.hubs.entities import DESCRIPTIONS
from tests.hubs.linking import device, shows
from tests.support.processes import Server
from tests.support.waiting import eventually


def sense(http, space, state, **options):
    http.post("/readings", params={"space": space, **options}, json={"motion": state}).raise_for_status()


def command(http, key, space="Hall", **body):
    return http.put(f"/spaces/{space}/entities/{key}", json=body)


def test_a_home_its_floor_and_its_room_are_devices(api):
    sense(api, "Küche", "on", parent="Ground floor")
    api.patch("/spaces/Ground floor", json={"parent": "Flat"}).raise_for_status()
    listed = api.get("/entities").json()
    home, floor, room = listed["devices"]
    assert [(found["level"], found["parent"], found["area"]) for found in (home, floor, room)] == [
        ("home", None, None),
        ("floor", "Flat", None),
        ("room", "Ground floor", "Küche"),
    ]
    assert list(room["entity_ids"]) == [description["key"] for description in listed["descriptions"]]
    assert room["entity_ids"].keys() - home["entity_ids"].keys() == {"min_hold", "max_hold"}
    assert room["entity_ids"]["occupied"] == "binary_sensor.occupancy_kuche"
    assert room["entity_ids"]["probability"] == "sensor.occupancy_kuche_probability"
    assert room["states"].keys() == {entity.key for entity in DESCRIPTIONS if entity.has_state}
    assert room["states"]["occupied"] is home["states"]["occupied"] is True
    assert room["states"]["probability"] > 50
    assert "motion" in room["states"]["reason"].lower()


def test_a_space_with_no_answer_says_why_and_is_never_off(api):
    api.post("/readings?space=Hall", json={"battery": 90}).raise_for_status()
    found = device(api, "Hall")
    assert not found["available"]
    assert {key for key, state in found["states"].items() if state} == {"reason", "preference"}


def test_a_hubs_key_presses_buttons_and_sets_controls(api):
    sense(api, "Hall", "on")
    keys = {role: api.post("/keys", json={"name": role, "role": role}).json()["key"] for role in ("hub", "read-only")}
    api.headers["Authorization"] = f"Bearer {keys['hub']}"
    for key, value in (("min_hold", 2.5), ("max_hold", "30"), ("preference", "energy"), ("max_hold", 0)):
        assert command(api, key, value=value).status_code == 204
    space = api.get("/spaces/Hall").json()
    assert (space["min_hold_seconds"], space["max_hold_seconds"], space["preference"]) == (150, None, "energy")
    for button, occupied in (("nobody_is_here", False), ("i_am_here", True)):
        assert command(api, button).status_code == 204
        shows(api, "Hall", occupied)
    assert api.put("/spaces/Hall/entities/end_override").status_code == 204
    assert api.get("/spaces/Hall").json()["override"] is None

    api.headers["Authorization"] = f"Bearer {keys['read-only']}"
    assert command(api, "i_am_here").status_code == api.put("/hubs/integration").status_code == 403


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("min_hold", -1, "from 0 to 1440"),
        ("min_hold", "nan", "from 0 to 1440"),
        ("min_hold", None, "from 0 to 1440"),
        ("preference", "warm", "comfort, balanced, energy"),
        ("occupied", "on", "no button or control"),
    ],
)
def test_a_bad_command_is_refused_with_its_cause(api, key, value, cause):
    sense(api, "Hall", "on")
    assert cause in command(api, key, value=value).json()["detail"]


def test_the_stream_gives_every_device_and_then_what_changes(server):
    http = server.http
    sense(http, "Hall", "on")
    with server.new_client() as listener, listener.stream("GET", "/entities/events") as stream:
        lines = stream.iter_lines()
        events = ((line[7:], json.loads(next(lines)[6:])) for line in lines if line.startswith("event: "))

        def until(wanted):
            return next(data for name, data in events if wanted(name, data))

        assert [next(events)[0] for _ in range(2)] == ["device", "ready"]
        http.patch("/spaces/Hall", json={"min_hold_seconds": 600}).raise_for_status()
        until(lambda _, data: data["states"]["min_hold"] == 10)
        command(http, "nobody_is_here").raise_for_status()
        until(lambda _, data: data["states"]["occupied"] is False)
        http.delete("/spaces/Hall").raise_for_status()
        assert until(lambda name, _: name == "removed") == {"space": "Hall"}


def test_the_id_that_the_integration_knows_survives_a_restore(server, tmp_path):
    sense(server.http, "Hall", "on")
    known = server.http.get("/entities").json()["service_id"]
    server.http.put("/hubs/integration").raise_for_status()
    assert server.cli("backup", tmp_path / "backup.gz").returncode == 0
    with Server(tmp_path / "restored", "--no-worker") as restored:
        assert restored.http.get("/entities").json()["service_id"] != known
        assert restored.cli("restore", tmp_path / "backup.gz").returncode == 0
        eventually(lambda: restored.http.get("/entities").json()["service_id"] == known)
