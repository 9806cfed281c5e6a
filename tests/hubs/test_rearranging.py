"""What people change in a real Home Assistant over the months."""

import time
from itertools import count

import pytest

from occupancy.hubs import connection
from tests.hubs.linking import await_history, becomes, follow, lacking, put, stored, values
from tests.support.home_assistant import simulated_area
from tests.support.waiting import eventually

HALLS = ("Porch", "Landing", "Stairs", "Lobby", "Cellar", "Loft", "Shed", "Attic")
CO2 = {"device_class": "carbon_dioxide", "unit_of_measurement": "ppm"}
NEW_VALUES = count(1000)


def meters(*names):
    return {f"sensor.{name}": (CO2, [(time.time() - 600 + n, str(500 + n))]) for n, name in enumerate(names)}


@pytest.fixture(scope="module")
def home(start_home):
    return start_home(
        {name: simulated_area("Hallway", name.lower()) for name in HALLS}
        | {"Study": meters("old", "new", "study"), "Bath": meters("bath", "spare", "noisy"), "Gym": meters("gym")}
    )


def rename(home, old, new):
    """A simulated entity has no integration to move its state."""
    state = home.state(old)
    home.entities[new] = home.entities[old]
    home.command("config/entity_registry/update", entity_id=old, new_entity_id=new)
    home.request("DELETE", f"states/{old}")
    home.set(new, state)


def is_followed(home, api, space, entity, sensor=None):
    """Waits until a new value of the entity arrives."""
    value = next(NEW_VALUES)
    home.set(entity, value)
    return eventually(lambda: value in values(api, space).get(sensor or entity, ()), 30)


def in_use(api, space):
    return {sensor["name"] for sensor in api.get(f"/spaces/{space}").json()["sensors"] if not sensor["excluded"]}


@pytest.mark.parametrize(("source", "target"), [("sensor.old", "sensor.new"), ("sensor.new", "sensor.old")])
def test_a_replaced_device_that_is_unavailable_does_not_blank_its_successor(home, api, source, target):
    follow(api, home, "Study")
    api.patch(f"/spaces/Study/sensors/{source}", json={"name": target, "overwrite": True}).raise_for_status()
    is_followed(home, api, "Study", "sensor.new", target)
    home.set("sensor.old", "unknown")
    home.set("sensor.old", "unavailable")
    is_followed(home, api, "Study", "sensor.study")
    assert values(api, "Study")[target][-1] is not None

    put(api, "home-assistant/areas", areas=["Study"], exclude=["sensor.study"])  # this fills the gap anew
    await_history(api)
    assert values(api, "Study")[target][-1] is not None

    home.set("sensor.new", "unavailable")
    eventually(lambda: values(api, "Study")[target][-1] is None)


def test_an_entity_with_a_new_id_keeps_its_sensor_and_its_model(home, api):
    old, new = "binary_sensor.porch_motion", "binary_sensor.front_door"
    follow(api, home, "Porch")
    api.run_jobs()
    becomes(home, "binary_sensor.occupancy_porch", "off")
    rename(home, old, new)
    home.set(new, "on")
    eventually(lambda: api.predict("Porch")["occupied"], 30)
    eventually(lambda: list(stored(api, "Porch")) == [new])
    assert [job["status"] for job in api.get("/jobs").json()["jobs"]] == ["succeeded"]


def test_choices_follow_a_new_id_and_a_reused_id_takes_its_sensor_back(home, api):
    follow(api, home, "Bath", exclude=["sensor.noisy"])
    rename(home, "sensor.noisy", "sensor.loud")
    rename(home, "sensor.bath", "sensor.retired")
    is_followed(home, api, "Bath", "sensor.retired")
    assert in_use(api, "Bath") == {"sensor.retired", "sensor.spare"}

    rename(home, "sensor.spare", "sensor.bath")
    is_followed(home, api, "Bath", "sensor.bath")
    is_followed(home, api, "Bath", "sensor.retired")
    eventually(lambda: in_use(api, "Bath") == {"sensor.retired", "sensor.bath"})
    assert values(api, "Bath")["sensor.bath"][0] == 500


def test_a_sensor_that_moves_leaves_its_history_in_the_old_room(home, api):
    moved = "binary_sensor.landing_motion"
    follow(api, home, "Landing", "Stairs")
    api.run_jobs()
    home.command("config/entity_registry/update", entity_id=moved, area_id="stairs")
    eventually(lambda: [area["entities"] for area in api.get("/hubs/home-assistant").json()["areas"]] == [0, 2], 30)
    assert (in_use(api, "Landing"), len(in_use(api, "Stairs"))) == (set(), 2)
    assert len(stored(api, "Stairs")[moved]) == 1
    assert len(put(api, "home-assistant/areas", areas=["Landing", "Stairs", "Gym"])["areas"]) == 3
    assert len(api.get("/jobs?space=Landing").json()["jobs"]) == 1, "with no sensor, there is nothing to train"


def test_a_space_that_is_no_longer_followed_has_no_answer_until_it_is_again(home, api):
    follow(api, home, "Lobby", "Cellar")
    api.run_jobs()
    becomes(home, "binary_sensor.occupancy_lobby", "off")
    put(api, "home-assistant/areas", areas=["Cellar"])
    becomes(home, "binary_sensor.occupancy_lobby", "unavailable")
    assert api.predict("Cellar")["occupied"] is False

    put(api, "home-assistant/areas", areas=["Lobby", "Cellar"])
    becomes(home, "binary_sensor.occupancy_lobby", "off")
    api.delete("/hubs/home-assistant").raise_for_status()
    eventually(lambda: api.predict("Cellar")["occupied"] is None)


def test_an_area_that_takes_the_former_name_of_another_gets_a_space_of_its_own(home, api):
    follow(api, home, "Loft")
    home.command("config/area_registry/update", area_id="loft", name="Nursery")
    home.command("config/area_registry/update", area_id="shed", name="Loft")
    home.command("config/area_registry/update", area_id="attic", name="Loft 2")
    put(api, "home-assistant/areas", areas=["Nursery", "Loft", "Loft 2"])
    await_history(api)
    assert in_use(api, "Loft") == {"binary_sensor.loft_motion"}
    assert not lacking(api, "Loft 2", home, "binary_sensor.shed_motion")
    assert in_use(api, "Loft 2 2") == {"binary_sensor.attic_motion"}


def test_a_hub_that_stays_away_leaves_no_answer(home, api, monkeypatch):
    monkeypatch.setattr(connection, "_PATIENCE_SECONDS", 1)
    follow(api, home, "Cellar")
    api.run_jobs()
    assert api.predict("Cellar")["occupied"] is False
    home.stop()
    try:
        eventually(lambda: api.predict("Cellar")["occupied"] is None, 30)
    finally:
        home.start().wake_sensors()
    eventually(lambda: api.predict("Cellar")["occupied"] is False)
