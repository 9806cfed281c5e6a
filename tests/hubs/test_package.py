"""The generated YAML, unchanged, in a real Home Assistant."""

import pytest

from tests.hubs.linking import becomes, heartbeats, lacking, reaches, space_path, stored
from tests.support.processes import KEY, Server
from tests.support.waiting import eventually

SPACE = "Büro & \"Lab\": {{ 1/0 }} #1 100% + 'x'"
ID = "occupancy_buro_lab_1_0_1_100_x"
POLLED, INSTANT = f"binary_sensor.{ID}_polled", f"binary_sensor.{ID}_instant"
MOTION, CO2, POWER = "binary_sensor.workshop_motion", "sensor.workshop_co2", "sensor.workshop_desk_power"
ODD_SENSOR = 'shelf_"{{x}}"_l\'été_temperature'


pytestmark = pytest.mark.xdist_group("home-assistant")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture(scope="module")
def home(home, server):
    """With the package loaded, and its history uploaded."""
    first = [[home.get(entity)] for entity in (MOTION, CO2, POWER)]
    server.http.post("/readings", params={"space": SPACE}, json=first).raise_for_status()
    server.http.post("/readings", params={"space": SPACE}, json={ODD_SENSOR: 20}).raise_for_status()
    home.add_package("workshop", server.http.get(f"{space_path(SPACE)}/hub-config/home-assistant").text, KEY)
    home.stop()
    logged_before = len(home.log)
    home.start()
    assert "ERROR" not in home.log[logged_before:], home.log
    home.wake_sensors()
    home.commit()
    home.run(f"script.{ID}_upload_history")
    eventually(lambda: all(job["finished_at"] for job in server.http.get("/jobs").json()["jobs"]))
    becomes(home, POLLED, "off")
    assert "ERROR" not in home.log[logged_before:], home.log
    yield home
    (home.folder / "packages/workshop.yaml").unlink()
    home.run("rest.reload")
    home.run("automation.reload")


def test_history_is_uploaded_whole_though_it_takes_several_pieces(home, server):
    assert len(stored(server.http, SPACE)[CO2]) > 2000
    for entity in (MOTION, CO2, POWER):
        assert not lacking(server.http, SPACE, home, entity)
    sensors = {sensor["name"]: sensor for sensor in server.http.get(space_path(SPACE)).json()["sensors"]}
    assert (sensors[CO2]["kind"], sensors[CO2]["unit"]) == ("co2", "ppm")
    assert [space["name"] for space in server.http.get("/spaces").json()["spaces"]] == [SPACE]


def test_motion_turns_the_sensors_on(home):
    home.set(MOTION, "on")
    becomes(home, INSTANT, "on")
    becomes(home, POLLED, "on")
    reaches(home, f"sensor.{ID}_polled_probability", 50)


def test_a_sensor_that_is_no_entity_keeps_its_name(home, server):
    home.set("sensor.shelf_x_l_ete_temperature", 21.5)
    eventually(lambda: stored(server.http, SPACE)[ODD_SENSOR][-1][1] == 21.5)


def test_stopping_the_service_makes_them_unavailable_and_the_gap_is_filled(home, server):
    home.set(MOTION, "on")
    becomes(home, POLLED, "on")
    before = {entity: len(home.recorded(entity)) for entity in (POLLED, INSTANT)}
    server.stop()
    home.set(CO2, 700)
    for entity in (POLLED, INSTANT, f"sensor.{ID}_polled_probability"):
        becomes(home, entity, "unavailable")
    server.start()
    becomes(home, INSTANT, "on")
    eventually(lambda: not lacking(server.http, SPACE, home, CO2))
    for entity, count in before.items():
        assert [state for _, state in home.recorded(entity)[count:]] == ["unavailable", "on"]


@pytest.mark.parametrize(("script", "occupied"), [("nobody_is_here", False), ("i_am_here", True)])
def test_the_scripts_override_the_answer_and_teach(home, server, script, occupied):
    home.run(f"script.{ID}_{script}")
    assert occupied in [label["occupied"] for label in server.http.get(f"{space_path(SPACE)}/labels").json()["labels"]]
    assert server.http.get(space_path(SPACE)).json()["override"]["occupied"] is occupied
    server.http.delete(f"{space_path(SPACE)}/override").raise_for_status()


def test_it_sends_a_heartbeat(home, server):
    before = len(heartbeats(server.http, SPACE))
    assert before > 0, "at the start"
    home.run("automation.trigger", entity_id=f"automation.{ID}_heartbeat")
    eventually(lambda: heartbeats(server.http, SPACE)[before:] == [1])
