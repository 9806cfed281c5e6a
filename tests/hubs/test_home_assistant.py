"""The link to a real Home Assistant."""

import gzip
import io
import zipfile

import pytest

from tests.hubs.house import ODD
from tests.hubs.linking import (
    await_history,
    becomes,
    follow,
    heartbeats,
    lacking,
    put,
    reaches,
    refusal,
    shows,
    stored,
    use_broker,
)
from tests.support.processes import Server
from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("home-assistant")


def test_one_command_turns_history_into_models_and_entities(home, server):
    server.env["HOME_ASSISTANT_TOKEN"] = home.token
    use_broker(server.http, home.broker)
    done = server.cli("connect", "home-assistant", home.url, "--area", "office", "--area", ODD, "--area", "New")
    assert done.returncode == 0, done.stderr
    assert "Home: trained." in done.stderr
    assert "binary_sensor.occupancy_office" in done.stdout

    space = server.http.get("/spaces/Office").json()
    assert space["timezone"] == "Europe/Berlin"
    assert {sensor["name"]: (sensor["kind"], sensor["unit"]) for sensor in space["sensors"]} == {
        "binary_sensor.office_motion": ("motion", None),
        "sensor.office_co2": ("co2", "ppm"),
        "sensor.office_desk_power": ("power", "W"),
        "heartbeat": ("heartbeat", None),
    }
    assert len(stored(server.http, "Office")["sensor.office_co2"]) > 1000
    assert not lacking(server.http, "Office", home, "sensor.office_co2")

    becomes(home, "binary_sensor.occupancy_office", "off")
    becomes(home, "binary_sensor.occupancy_kuche_bad_1", "off")
    assert home.get("binary_sensor.occupancy_kuche_bad_1")["attributes"]["friendly_name"] == f"{ODD} occupancy"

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
    becomes(home, "binary_sensor.occupancy_office", "unavailable")
    assert server.cli("disconnect", "mqtt").returncode == 0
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
        ({"areas": ["Ofice"]}, "Attic, Bath, Cellar"),
        ({"areas": ["Attic"]}, "no entity to follow"),
        ({"areas": ["Office"], "include": ["light.ofice"]}, "is not an entity"),
        ({"areas": ["Office"], "include": ["binary_sensor.stray_motion"]}, "is in no area"),
        ({"areas": ["Porch"], "include": ["light.office"]}, "none of the chosen areas"),
    ):
        assert cause in refusal(api, "home-assistant/areas", **choice)
    assert api.get("/spaces").json()["spaces"] == []
    offered = api.get("/hubs/home-assistant/areas").json()["areas"]
    useful = {area["id"] for area in offered if any(entity["included"] for entity in area["entities"])}
    assert "attic" not in useful
    assert {area["id"] for area in put(api, "home-assistant/areas", areas="all")["areas"]} == useful


def test_any_users_token_reads_and_nothing_is_said_to_be_published(home, api):
    put(api, "home-assistant", url=home.url, token=home.user_token)
    put(api, "home-assistant/areas", areas=["Cellar"])
    await_history(api)
    assert not lacking(api, "Cellar", home, "binary_sensor.cellar_motion")
    status = api.get("/hubs/home-assistant").json()
    assert (status["connected"], status["error"], status["publishes_through"]) == (True, None, None)
    assert status["areas"][0]["published_as"] is None
    assert heartbeats(api, "Cellar")[0] == 1


def test_readings_that_change_nothing_do_not_reach_the_recorder(home, server):
    use_broker(server.http, home.broker)
    follow(server.http, home, "Library")
    eventually(lambda: all(job["finished_at"] for job in server.http.get("/jobs").json()["jobs"]))
    becomes(home, "binary_sensor.occupancy_library", "off")
    entities = (
        "binary_sensor.occupancy_library",
        "sensor.occupancy_library_probability",
        "sensor.occupancy_library_reason",
    )
    before = {entity: len(home.recorded(entity)) for entity in entities}
    for step in range(40):
        home.set("sensor.library_co2", 420 + step % 2 + step / 100)
    eventually(lambda: not lacking(server.http, "Library", home, "sensor.library_co2"))
    for entity in entities:
        assert len(home.recorded(entity)) <= before[entity] + 2


def test_a_deleted_space_stays_deleted(home, api):
    follow(api, home, "Landing", "Gym")
    api.delete("/spaces/Landing").raise_for_status()
    home.set("binary_sensor.landing_motion", "on")
    home.set("sensor.gym", 777)
    eventually(lambda: not lacking(api, "Gym", home, "sensor.gym"))
    assert {space["name"] for space in api.get("/spaces").json()["spaces"]} == {"Home", "Gym"}


def test_the_token_is_never_returned_logged_or_exported(home, server, tmp_path):
    follow(server.http, home, "Lobby")
    shows(server.http, "Lobby", False)
    paths = ("/hubs/home-assistant", "/hubs/home-assistant/areas", "/spaces/Lobby", "/metrics", "/jobs", "/entities")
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
        shows(restored.http, "Lobby", False)
