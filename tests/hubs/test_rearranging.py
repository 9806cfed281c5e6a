"""What people change in a real Home Assistant over the months."""

from itertools import count

import pytest

from occupancy.hubs import connection
from tests.hubs.linking import await_history, follow, heartbeats, lacking, put, shows, stored, values
from tests.hubs.relay import Relay
from tests.support.waiting import eventually

NEW_VALUES = count(1000)
pytestmark = pytest.mark.xdist_group("home-assistant")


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
    sensors = api.get(f"/spaces/{space}").json()["sensors"]
    return {sensor["name"] for sensor in sensors if not sensor["excluded"]} - {"heartbeat"}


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
    old, new = "binary_sensor.entry_motion", "binary_sensor.by_the_coats"
    follow(api, home, "Entry")
    api.run_jobs()
    shows(api, "Entry", False)
    rename(home, old, new)
    home.set(new, "on")
    eventually(lambda: api.predict("Entry")["occupied"], 30)
    eventually(lambda: list(stored(api, "Entry")) == [new])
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
    moved = "binary_sensor.annex_motion"
    follow(api, home, "Annex", "Wing")
    api.run_jobs()
    home.command("config/entity_registry/update", entity_id=moved, area_id="wing")
    eventually(lambda: [area["entities"] for area in api.get("/hubs/home-assistant").json()["areas"]] == [0, 2], 30)
    assert (in_use(api, "Annex"), len(in_use(api, "Wing"))) == (set(), 2)
    assert len(stored(api, "Wing")[moved]) == 1
    assert len(put(api, "home-assistant/areas", areas=["Annex", "Wing", "Gym"])["areas"]) == 3


def test_a_space_that_is_no_longer_followed_has_no_answer_until_it_is_again(home, api):
    follow(api, home, "Lobby", "Cellar", home=False)
    api.run_jobs()
    shows(api, "Lobby", False)
    put(api, "home-assistant/areas", areas=["Cellar"])
    shows(api, "Lobby", None)
    assert api.predict("Cellar")["occupied"] is False

    put(api, "home-assistant/areas", areas=["Lobby", "Cellar"])
    shows(api, "Lobby", False)
    api.delete("/hubs/home-assistant").raise_for_status()
    eventually(lambda: api.predict("Cellar")["occupied"] is None)


def test_an_area_that_takes_the_former_name_of_another_gets_a_space_of_its_own(home, api):
    follow(api, home, "Loft")
    home.command("config/area_registry/update", area_id="loft", name="Nursery")
    home.command("config/area_registry/update", area_id="shed", name="Loft")
    home.command("config/area_registry/update", area_id="garret", name="Loft 2")
    put(api, "home-assistant/areas", areas=["Nursery", "Loft", "Loft 2"])
    await_history(api)
    assert in_use(api, "Loft") == {"binary_sensor.loft_motion"}
    assert not lacking(api, "Loft 2", home, "binary_sensor.shed_motion")
    assert in_use(api, "Loft 2 2") == {"binary_sensor.garret_motion"}


def test_a_hub_that_stays_away_leaves_no_answer_and_a_brief_loss_changes_nothing(home, api, monkeypatch):
    with Relay(home.port) as relay:
        put(api, "home-assistant", url=f"http://127.0.0.1:{relay.port}", token=home.token)
        put(api, "home-assistant/areas", areas=["Cellar"])
        await_history(api)
        api.run_jobs()
        shows(api, "Cellar", False)

        with relay.cut():
            shows(api, "Cellar", None)
            assert api.predict("Cellar")["occupied"] is False
        shows(api, "Cellar", False)
        assert None not in heartbeats(api, "Cellar")

        monkeypatch.setattr(connection, "_GRACE_SECONDS", 0)
        with relay.cut():
            eventually(lambda: heartbeats(api, "Cellar")[-1] is None)
            monkeypatch.setattr(connection, "_PATIENCE_SECONDS", 0)
            eventually(lambda: values(api, "Cellar")["binary_sensor.cellar_motion"][-1] is None)
            eventually(lambda: api.predict("Cellar")["occupied"] is None)
        eventually(lambda: api.predict("Cellar")["occupied"] is False)
        eventually(lambda: heartbeats(api, "Cellar")[-1] == 1)
