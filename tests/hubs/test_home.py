"""A whole home from a real Home Assistant: its floors, its people, and what its recorder no longer has."""

import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series, iso_time, now
from occupancy.sensors.words import word_code
from occupancy.spaces.ingest.recording import record_readings
from occupancy.store.links import list_links
from tests.hubs.linking import await_history, becomes, follow, put, refusal, stored, values
from tests.support.processes import Server
from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("home-assistant")


def parents(http):
    return {space["name"]: space["parent"] for space in http.get("/spaces").json()["spaces"]}


def kinds(http, space):
    return {sensor["name"]: sensor["kind"] for sensor in http.get(f"/spaces/{space}").json()["sensors"]}


def test_floors_and_people_make_a_home_that_follows_its_areas(home, api):
    upstairs, downstairs = (home.command("config/floor_registry/create", name=name) for name in ("Up", "Studio"))
    home.command("config/area_registry/update", area_id="studio", floor_id=upstairs["floor_id"])
    follow(api, home, "Studio", "Nook")
    assert parents(api) == {"Home": None, "Up": "Home", "Studio": "Up", "Nook": "Home"}
    assert {space["timezone"] for space in api.get("/spaces").json()["spaces"]} == {"Europe/Berlin"}
    assert [area["space"] for area in api.get("/hubs/home-assistant").json()["areas"]] == ["Studio", "Nook"]
    api.run_jobs()
    assert api.predict("Studio")["model_version"] == api.predict("Home")["model_version"] == 1

    for entity, state in (("person.resident", "Work"), ("person.resident", "home"), ("vacuum.robot", "cleaning")):
        home.set(entity, state)
    home.set("vacuum.robot", "docked")
    home.set("sensor.phone_area", "Nook")
    eventually(lambda: values(api, "Home")["sensor.phone_area"][-1] == word_code("Nook"))
    home.set("sensor.phone_area", "unknown")
    assert [value == 1 for value in values(api, "Home")["person.resident"][-2:]] == [False, True]
    assert values(api, "Home")["vacuum.robot"][-2:] == [word_code("cleaning"), word_code("docked")]
    assert "device_tracker.phone" not in kinds(api, "Home")
    put(api, "home-assistant/areas", areas=["Studio", "Nook"], include=["device_tracker.phone"])
    eventually(lambda: kinds(api, "Home").get("device_tracker.phone") == "person")

    home.command("config/area_registry/update", area_id="nook", floor_id=downstairs["floor_id"])
    eventually(lambda: parents(api)["Nook"] == "Studio 2")
    put(api, "home-assistant/areas", areas=["Studio", "Nook"], home=False)
    assert parents(api)["Nook"] is parents(api)["Studio"] is None
    for floor in (upstairs, downstairs):
        home.command("config/floor_registry/delete", floor_id=floor["floor_id"])


def test_a_parent_that_the_user_gave_stays(home, api):
    api.post("/readings?space=Gym&parent=Barn", json={"co2": 500}).raise_for_status()
    follow(api, home, "Gym")
    assert parents(api)["Gym"] == "Barn"


def test_statistics_thermostats_and_events_are_read(home, api):
    first = (now() - 3 * DAY) // HOUR * HOUR
    described = {"statistic_id": "sensor.den", "source": "recorder", "name": None, "unit_of_measurement": "ppm"}
    described |= {"has_sum": False, "mean_type": 1, "unit_class": None}
    means = [{"start": iso_time(at), "mean": 600 + n} for n, at in enumerate(range(first, now(), HOUR))]
    home.command("recorder/import_statistics", metadata=described, stats=means)
    home.commit()
    follow(api, home, "Den", include=["climate.den"])
    co2 = stored(api, "Den")["sensor.den"]
    assert co2[:2] == [(first + HOUR // 2, 600), (first + 3 * HOUR // 2, 601)]
    measured = [value == 500 for _, value in co2 if value]
    assert measured == sorted(measured), "no mean lies among the measurements"
    assert 70 <= measured.count(False) < len(means)

    api.run_jobs()
    assert not api.predict("Den")["occupied"]
    home.set("climate.den", "heat", current_temperature=21.5)
    home.set("event.den_motion", iso_time(now()))
    eventually(lambda: api.predict("Den")["occupied"])
    eventually(lambda: values(api, "Den")["climate.den.current_temperature"][-1] == 21.5)
    put(api, "home-assistant/areas", areas=["Den"], exclude=["climate.den"])
    await_history(api)
    excluded = [sensor["name"] for sensor in api.get("/spaces/Den").json()["sensors"] if sensor["excluded"]]
    assert excluded == ["climate.den.current_temperature"]


def test_a_detector_that_stayed_on_through_a_long_gap_says_so_again(home, api, service):
    motion = "binary_sensor.stairs_motion"
    home.set(motion, "on")
    record_readings(service, "Stairs", {"heartbeat": Series.of([now() - 60 * MINUTE], [1])})
    connected_at = now()
    follow(api, home, "Stairs")
    at, value = stored(api, "Stairs")[motion][-1]
    assert (value, at >= connected_at) == (1, True)


def test_links_from_the_settings_need_no_command_and_store_no_secret(home, tmp_path, request):
    broker = home.broker
    settings = {"home_assistant_url": home.url, "home_assistant_token": home.token, "mqtt_url": broker.url}
    settings |= {f"mqtt_{name}": value for name, value in broker.credentials.items()}

    def followed():
        return {area["id"] for area in server.http.get("/hubs/home-assistant").json()["areas"]}

    with Server(tmp_path, "--no-worker", **settings) as server:
        eventually(lambda: {"gym", "porch"} <= followed())
        assert parents(server.http)["Gym"] == "Home"
        assert "only be changed there" in refusal(server.http, "home-assistant", 409, url=home.url, token="t")
        assert server.http.delete("/hubs/mqtt").status_code == 409
        put(server.http, "home-assistant/areas", areas=["Porch"])
        server.stop()
        server.start()
        home.set("binary_sensor.porch_motion", "on")
        becomes(home, "binary_sensor.occupancy_porch", "on")

        area = home.command("config/area_registry/create", name="Sauna")["area_id"]
        home.command("config/entity_registry/update", entity_id="binary_sensor.spare_motion", area_id=area)
        eventually(lambda: followed() == {"porch", area})
        server.stop()
    with request.getfixturevalue("service").database.read() as connection:
        assert [link.secret for link in list_links(connection).values()] == [None, None]
