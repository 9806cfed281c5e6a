"""The link to a real Home Assistant, publishing through its own API."""

import gzip
import io
import time
import zipfile

import pytest

from tests.hubs.linking import await_history, becomes, follow, lacking, put, reaches, refusal, stored
from tests.support.home_assistant import simulated_area
from tests.support.processes import Server
from tests.support.waiting import eventually

HALLS = ("Porch", "Landing", "Stairs", "Lobby", "Cellar")
ODD = 'Küche & "Bad" {{ 1 }}/#'


@pytest.fixture(scope="module")
def home(start_home):
    lamp = {"light.office": ({}, [(time.time() - 60, "off")])}
    return start_home(
        {
            "Office": simulated_area("Office") | lamp,
            "Study": simulated_area("Office", "study", days=1),
            ODD: simulated_area("Hallway", "kitchen"),
            "Attic": {},
            "New": {"binary_sensor.new_motion": ({"device_class": "motion"}, [(time.time() - 60, "off")])},
        }
        | {name: simulated_area("Hallway", name.lower()) for name in HALLS}
    )


def test_one_command_turns_history_into_models_and_entities(home, server):
    server.env["HOME_ASSISTANT_TOKEN"] = home.token
    done = server.cli("connect", "home-assistant", home.url, "--area", "office", "--area", ODD, "--area", "New")
    assert done.returncode == 0, done.stderr
    assert "Office: trained." in done.stderr
    assert "It trains by itself as readings arrive." in done.stderr.partition("New: ")[2]
    assert "binary_sensor.occupancy_office" in done.stdout

    space = server.http.get("/spaces/Office").json()
    assert space["timezone"] == "Europe/Berlin"
    assert {sensor["name"]: (sensor["kind"], sensor["unit"]) for sensor in space["sensors"]} == {
        "binary_sensor.office_motion": ("motion", None),
        "sensor.office_co2": ("co2", "ppm"),
        "sensor.office_desk_power": ("power", "W"),
    }
    assert len(stored(server.http, "Office")["sensor.office_co2"]) > 2000
    assert not lacking(server.http, "Office", home, "sensor.office_co2")

    becomes(home, "binary_sensor.occupancy_office", "off")
    becomes(home, "binary_sensor.occupancy_kuche_bad_1", "off")
    assert home.get("binary_sensor.occupancy_kuche_bad_1")["attributes"]["friendly_name"] == f"{ODD} occupancy"
    assert home.state("binary_sensor.occupancy_new") == "unavailable"

    home.set("binary_sensor.office_motion", "on")
    becomes(home, "binary_sensor.occupancy_office", "on")
    reaches(home, "sensor.occupancy_office_probability", 50)

    assert server.cli("connect", "home-assistant", "--drop", "new", "--area", "porch").returncode == 0
    assert [area["space"] for area in server.http.get("/hubs/home-assistant").json()["areas"]] == [
        "Office",
        ODD,
        "Porch",
    ]
    assert server.cli("disconnect", "home-assistant").returncode == 0
    becomes(home, "binary_sensor.occupancy_office", None)
    assert server.http.get("/spaces/Office").is_success


def test_what_our_answer_may_switch_is_left_out_until_it_is_asked_for(home, api):
    def followed():
        areas = api.get("/hubs/home-assistant/areas").json()["areas"]
        office = next(area for area in areas if area["id"] == "office")
        return {entity["entity_id"].rpartition("_")[2] for entity in office["entities"] if entity["included"]}

    follow(api, home, "Office")
    assert followed() == {"motion", "co2", "power"}

    put(api, "home-assistant/areas", areas=["Office"], include=["sensor.office_illuminance"])
    put(api, "home-assistant/areas", areas=["Office"], exclude=["sensor.office_co2"])
    await_history(api)
    assert followed() == {"motion", "illuminance", "power"}
    assert not lacking(api, "Office", home, "sensor.office_illuminance")
    excluded = [sensor["name"] for sensor in api.get("/spaces/Office").json()["sensors"] if sensor["excluded"]]
    assert excluded == ["sensor.office_co2"]


def test_mistakes_are_named_and_store_nothing(home, api):
    assert "Connect first" in refusal(api, "home-assistant/areas", 409, areas="all")
    assert "refused the token" in refusal(api, "home-assistant", url=home.url, token="wrong")
    assert "without a page's path" in refusal(api, "home-assistant", 503, url=f"{home.url}/lovelace/0", token="t")
    assert "hunter2" not in refusal(api, "home-assistant", url=home.url.replace("//", "//me:hunter2@"), token="t")
    assert api.get("/hubs/home-assistant").json()["url"] is None

    put(api, "home-assistant", url=f" {home.url.removeprefix('http://')}/ ", token=f"{home.token}\n")
    for choice, cause in (
        ({"areas": ["Ofice"]}, "It has: Attic, Cellar"),
        ({"areas": ["Attic"]}, "no entity to follow"),
        ({"areas": ["Office"], "include": ["light.ofice"]}, "is in no area"),
        ({"areas": ["Porch"], "include": ["light.office"]}, "none of the chosen areas"),
    ):
        assert cause in refusal(api, "home-assistant/areas", **choice)
    assert api.get("/spaces").json()["spaces"] == []
    assert len(put(api, "home-assistant/areas", areas="all")["areas"]) == 4 + len(HALLS)


def test_a_token_without_the_right_to_publish_still_reads(home, api):
    put(api, "home-assistant", url=home.url, token=home.user_token)
    put(api, "home-assistant/areas", areas=["Cellar"])
    await_history(api)
    assert "administrator's token" in eventually(lambda: api.get("/hubs/home-assistant").json()["error"])
    assert not lacking(api, "Cellar", home, "binary_sensor.cellar_motion")


def test_an_entity_of_the_same_id_is_not_overwritten(home, api):
    home.set("binary_sensor.occupancy_shed", "on")
    api.post("/readings?space=Shed", json={"motion": "off"})
    put(api, "home-assistant", url=home.url, token=home.token)
    assert "another entity named" in eventually(lambda: api.get("/hubs/home-assistant").json()["error"])
    assert home.state("binary_sensor.occupancy_shed") == "on"


def test_readings_that_change_nothing_do_not_reach_the_recorder(home, server):
    follow(server.http, home, "Study")
    becomes(home, "binary_sensor.occupancy_study", "off")
    for step in range(40):
        home.set("sensor.study_co2", 420 + step % 2 + step / 100)
    eventually(lambda: not lacking(server.http, "Study", home, "sensor.study_co2"))
    for entity in ("binary_sensor.occupancy_study", "sensor.occupancy_study_probability"):
        assert sum(state not in ("unavailable", "") for _, state in home.recorded(entity)) <= 2


def test_the_entity_is_unavailable_without_an_answer_and_goes_with_its_space(home, server):
    follow(server.http, home, "Landing")
    becomes(home, "binary_sensor.occupancy_landing", "off")
    home.set("binary_sensor.landing_motion", "unavailable")
    becomes(home, "binary_sensor.occupancy_landing", "unavailable")
    home.set("binary_sensor.landing_motion", "on")
    becomes(home, "binary_sensor.occupancy_landing", "on")

    server.http.delete("/spaces/Landing").raise_for_status()
    home.set("binary_sensor.landing_motion", "off")
    becomes(home, "binary_sensor.occupancy_landing", None)
    becomes(home, "sensor.occupancy_landing_probability", None)
    assert server.http.get("/spaces").json()["spaces"] == []


def test_restarts_of_either_side_lose_no_reading(home, server):
    motion, entity = "binary_sensor.stairs_motion", "binary_sensor.occupancy_stairs"

    def walk_by():
        for state in ("on", "off", "on", "off", "on"):
            home.set(motion, state)

    follow(server.http, home, "Stairs")
    becomes(home, entity, "off")

    assert server.stop() == 0
    assert home.state(entity) == "unavailable"
    walk_by()
    server.start()
    becomes(home, entity, "on")
    assert not lacking(server.http, "Stairs", home, motion)

    server.kill()
    walk_by()
    home.restart()
    walk_by()
    home.stop()
    server.start()
    assert "nothing listens there" in eventually(lambda: server.http.get("/hubs/home-assistant").json()["error"])
    assert server.http.get("/ready").is_success
    assert server.http.get("/predict?space=Stairs").json()["model_version"] == 1
    home.start()
    eventually(lambda: not lacking(server.http, "Stairs", home, motion))

    home.restart()
    home.wake_sensors()
    walk_by()
    becomes(home, entity, "on")
    eventually(lambda: not lacking(server.http, "Stairs", home, motion))  # its first step may have turned it on
    assert eventually(lambda: server.http.get("/hubs/home-assistant").json()["connected"])


def test_the_token_is_never_returned_logged_or_exported(home, server, tmp_path):
    follow(server.http, home, "Lobby")
    becomes(home, "binary_sensor.occupancy_lobby", "off")
    paths = ("/hubs/home-assistant", "/hubs/home-assistant/areas", "/spaces/Lobby", "/metrics", "/jobs")
    seen = [server.http.get(path).raise_for_status().content for path in paths]
    seen.append(server.http.get("/spaces/Lobby/hub-config/home-assistant").raise_for_status().content)
    seen.append(server.http.put("/hubs/home-assistant", json={"token": home.token, "tokn": home.token}).content)
    with zipfile.ZipFile(io.BytesIO(server.http.get("/spaces/Lobby/export").content)) as archive:
        seen += map(archive.read, archive.namelist())
    backup = tmp_path / "backup.gz"
    assert server.cli("backup", backup).returncode == 0
    seen += [gzip.decompress(backup.read_bytes()), server.log.encode()]
    assert not [content[:80] for content in seen if home.token[-30:].encode() in content]

    server.stop()
    with Server(tmp_path / "restored") as restored:
        assert restored.cli("restore", backup).returncode == 0
        assert "Backups leave" in eventually(lambda: restored.http.get("/hubs/home-assistant").json()["error"])
        put(restored.http, "home-assistant", url=home.url, token=home.token)
        becomes(home, "binary_sensor.occupancy_lobby", "off")
