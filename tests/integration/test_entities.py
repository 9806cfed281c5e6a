"""Devices, entities, actions, repairs and diagnostics."""

import json
import signal
from datetime import datetime, timedelta

import pytest

from occupancy.hubs.entities import DESCRIPTIONS
from occupancy.readings import DAY, HOUR, Series
from tests.integration.installation import DOMAIN, ENTRIES, ask, becomes, connected, devices, registered
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("home-assistant-os")

LIVING, PATH = "binary_sensor.occupancy_living_dining", "/spaces/Living%2FDining"


def refusal(core, action, **data):
    """Only the WebSocket API passes on an action's message."""
    domain, service = action.split(".")
    with pytest.raises(AssertionError) as failure:
        core.command("call_service", domain=domain, service=service, service_data=data)
    return str(failure.value)


def test_each_space_is_a_device_in_its_area_with_the_described_entities(core, app):
    found, entities = devices(core), registered(core)
    office, home = found["Office occupancy"], found["Home occupancy"]
    assert (office["area_id"], office["via_device_id"], office["model"]) == ("office", home["id"], "Room")
    assert (home["area_id"], home["configuration_url"]) == (None, "homeassistant://app/local_occupancy")
    assert "number.occupancy_home_min_hold" not in entities
    for description in DESCRIPTIONS:
        entity_id = description.entity_id("hallway")
        state = core.get(entity_id)
        assert state["state"] != "unavailable"
        assert state["attributes"].get("device_class") == description.device_class
        assert state["attributes"].get("unit_of_measurement") == description.unit_of_measurement
        assert entities[entity_id]["original_name"] == description.name
        assert entities[entity_id]["entity_category"] == description.entity_category


def test_the_recorder_keeps_no_attribute_that_changes(core, app):
    probability = "sensor.occupancy_hallway_probability"
    assert core.get(probability)["attributes"].keys() >= {"level", "count", "model_version", "missing"}
    core.commit()
    [history] = core.request("GET", f"history/period?filter_entity_id={probability}")
    assert history[-1]["attributes"].keys() <= {"friendly_name", "unit_of_measurement"}


def test_buttons_and_actions_override_a_room(core, app):
    def minutes():
        override = app.http.get(f"{PATH}/override").json()["override"]
        return (datetime.fromisoformat(override["end"]) - datetime.fromisoformat(override["start"])).seconds / 60

    device_id = devices(core)["Living/Dining occupancy"]["id"]
    core.run("button.press", entity_id="button.occupancy_living_dining_i_am_here")
    becomes(core, LIVING, "on")
    core.run(f"{DOMAIN}.nobody_is_here", device_id=device_id)
    becomes(core, LIVING, "off")
    assert minutes() == 60
    core.run(f"{DOMAIN}.i_am_here", device_id=device_id, duration={"minutes": 5})
    becomes(core, LIVING, "on")
    assert minutes() == 5
    core.run("button.press", entity_id="button.occupancy_living_dining_end_override")
    assert app.http.get(f"{PATH}/override").json()["override"] is None

    assert "at least" in refusal(core, f"{DOMAIN}.i_am_here", device_id=device_id, duration=0)
    assert "not a space" in refusal(core, f"{DOMAIN}.i_am_here", device_id="none")


def test_controls_work_both_ways(core, app):
    hold, preference = "number.occupancy_living_dining_max_hold", "select.occupancy_living_dining_preference"
    core.run("number.set_value", entity_id=hold, value=7.5)
    core.run("select.select_option", entity_id=preference, option="energy")
    space = app.http.get(PATH).json()
    assert (space["max_hold_seconds"], space["preference"]) == (450, "energy")
    becomes(core, hold, "7.5")
    assert "refused" in refusal(core, "number.set_value", entity_id=hold.replace("max", "min"), value=10)

    app.http.patch(PATH, json={"max_hold_seconds": None, "preference": "balanced"}).raise_for_status()
    becomes(core, preference, "balanced")
    assert float(core.state(hold)) == 0


def test_the_forecast_action(core, app):
    given = ask(core, f"{DOMAIN}.get_forecast", device_id=devices(core)["Office occupancy"]["id"], hours=2, step=30)
    ahead = [datetime.fromisoformat(entry["at"]) - datetime.fromisoformat(given["at"]) for entry in given["forecast"]]
    assert ahead == [timedelta(minutes=minutes) for minutes in (30, 60, 90, 120)]
    assert all(0 <= entry["probability"] <= 1 for entry in given["forecast"])


def test_diagnostics_hold_no_key(core, app, first_start):
    report = core.request("GET", f"diagnostics/config_entry/{first_start.entry['entry_id']}")["data"]
    assert report["connected"]
    assert {space["name"] for space in report["spaces"]} == {device["space"] for device in report["devices"]}
    assert (app.data_dir / "integration-key").read_text() not in json.dumps(report)


def test_devices_come_and_go_with_their_spaces(core, server):
    with connected(core, server):
        for _ in range(2):
            server.http.post("/readings?space=Cellar", json={}).raise_for_status()
            becomes(core, "select.occupancy_cellar_preference", "balanced")
            assert core.state("binary_sensor.occupancy_cellar") == "unavailable", "no answer is never `off`"
            server.http.delete("/spaces/Cellar").raise_for_status()
            becomes(core, "select.occupancy_cellar_preference", None)
            assert "Cellar occupancy" not in devices(core)


def test_a_room_that_becomes_a_parent_loses_its_holds(core, server):
    server.http.post("/readings?space=Barn", json={}).raise_for_status()
    with connected(core, server):
        eventually(lambda: core.get("number.occupancy_barn_min_hold"))
        server.http.post("/readings?space=Stable&parent=Barn", json={}).raise_for_status()
        becomes(core, "number.occupancy_barn_min_hold", None)
        eventually(lambda: core.get("number.occupancy_stable_min_hold"))
        assert devices(core)["Stable occupancy"]["via_device_id"] == devices(core)["Barn occupancy"]["id"]
    server.http.delete("/spaces/Barn?rooms=true").raise_for_status()


def test_a_frozen_service_leaves_no_state_standing(core, server):
    shed = "select.occupancy_shed_preference"
    usual = ask(core, "rigging.bear_silence", seconds=2)
    with connected(core, server):
        try:
            becomes(core, shed, "balanced")
            server.process.send_signal(signal.SIGSTOP)
            becomes(core, shed, "unavailable")
            core.run("homeassistant.update_entity", entity_id=shed)
            assert core.state(shed) == "unavailable"
        finally:
            ask(core, "rigging.bear_silence", **usual)
            server.process.send_signal(signal.SIGCONT)
        becomes(core, shed, "balanced")


def test_a_stuck_sensor_raises_a_repair_until_it_is_excluded(core, server):
    def repairs():
        issues = core.command("repairs/list_issues")["issues"]
        return [issue for issue in issues if issue["issue_id"].endswith("/Study/motion")]

    readings = room("Office", 14).readings
    motion, end = readings["motion"], readings["motion"].times[-1]
    stuck = motion.take(motion.times < end - 3 * DAY).merged(Series.of([end - 3 * DAY + HOUR], [1]))
    server.http.post("/readings?space=Study", content=as_csv(readings | {"motion": stuck})).raise_for_status()
    with connected(core, server) as (entry_id, _):
        [repair] = eventually(repairs)
        assert (repair["translation_key"], repair["translation_placeholders"]["sensor"]) == ("sensor_stuck", "motion")
        server.http.patch("/spaces/Study/sensors/motion", json={"excluded": True}).raise_for_status()
        core.request("POST", f"{ENTRIES}/{entry_id}/reload")
        eventually(lambda: not repairs())
    server.http.delete("/spaces/Study").raise_for_status()
