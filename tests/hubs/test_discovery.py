"""Entities in a real Home Assistant, through a real Mosquitto."""

import pytest

from occupancy.hubs.entities import DESCRIPTIONS
from tests.hubs.linking import becomes, device, follow, lacking, put, reaches, refusal, use_broker
from tests.support.processes import Server
from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("home-assistant")


def registered(home, entity_id):
    return any(entry["entity_id"] == entity_id for entry in home.command("config/entity_registry/list"))


def test_the_entity_follows_motion_and_is_unavailable_while_the_service_is_down(home, server):
    entity, probability = "binary_sensor.occupancy_patio", "sensor.occupancy_patio_probability"
    use_broker(server.http, home.broker)
    follow(server.http, home, "Patio")
    becomes(home, entity, "off")
    home.set("binary_sensor.patio_motion", "on")
    becomes(home, entity, "on")
    assert home.get(entity)["attributes"]["device_class"] == "occupancy"
    reaches(home, probability, 50)

    for end in (server.stop, server.kill):
        end()
        becomes(home, entity, "unavailable")
        becomes(home, probability, "unavailable")
        server.start()
        becomes(home, entity, "on")
    states = [state for _, state in home.recorded(entity)]
    assert "off" not in states[states.index("on") :]
    assert home.broker.credentials["password"] not in server.log + server.http.get("/hubs/mqtt").text


def test_restarts_of_the_broker_the_hub_and_the_service_lose_nothing(home, server):
    entity, motion = "binary_sensor.occupancy_gallery", "binary_sensor.gallery_motion"

    def walk_by():
        for state in ("on", "off", "on", "off", "on"):
            home.set(motion, state)

    use_broker(server.http, home.broker)
    follow(server.http, home, "Gallery")
    becomes(home, entity, "off")

    assert server.stop() == 0
    becomes(home, entity, "unavailable")
    walk_by()
    server.start()
    becomes(home, entity, "on")
    assert not lacking(server.http, "Gallery", home, motion)

    home.broker.stop()
    try:
        becomes(home, entity, "unavailable")
        assert f"the broker at {home.broker.url}" in eventually(lambda: server.http.get("/hubs/mqtt").json()["error"])
        assert server.http.get("/predict?space=Gallery").json()["occupied"]
    finally:
        home.broker.start()

    with home.broker.listening("occupancy/gallery/availability") as heard:
        eventually(lambda: heard and heard[-1][1] == "online")
        walk_by()
        home.stop()
        try:
            eventually(lambda: heard[-1][1] == "offline")  # we are blind, so no stale answer may stand
            server.kill()
            server.start()
            assert "port 80" in eventually(lambda: server.http.get("/hubs/home-assistant").json()["error"])
            assert server.http.get("/ready").is_success
            assert server.http.get("/predict?space=Gallery").json()["model_version"] >= 1
        finally:
            home.start().wake_sensors()
    walk_by()
    becomes(home, entity, "on")
    eventually(lambda: not lacking(server.http, "Gallery", home, motion))
    assert eventually(lambda: server.http.get("/hubs/home-assistant").json()["connected"])


def test_a_device_has_every_entity_its_area_and_a_link_and_its_controls_work(home, api):
    put(api, "mqtt", url=home.broker.url, dashboard_url="pi.local:8000", **home.broker.credentials)
    follow(api, home, "Ramp")
    api.run_jobs()
    ids = eventually(lambda: device(api, "Ramp"))["entity_ids"]
    assert len(ids) == len(DESCRIPTIONS)
    becomes(home, ids["occupied"], "off")
    becomes(home, ids["preference"], "balanced")
    entries = [home.command("config/entity_registry/get", entity_id=entity_id) for entity_id in ids.values()]
    (found,) = (
        it for it in home.command("config/device_registry/list") if it["id"] in {e["device_id"] for e in entries}
    )
    assert (found["area_id"], found["configuration_url"]) == ("ramp", "http://pi.local:8000/#/spaces/Ramp")

    home.run("number.set_value", entity_id=ids["min_hold"], value=2.5)
    home.run("select.select_option", entity_id=ids["preference"], option="energy")
    becomes(home, ids["preference"], "energy")
    becomes(home, ids["min_hold"], "2.5")
    home.run("button.press", entity_id=ids["i_am_here"])
    assert eventually(lambda: api.get("/spaces/Ramp/override").json()["override"])["occupied"]
    home.run("button.press", entity_id=ids["end_override"])
    eventually(lambda: api.get("/spaces/Ramp/override").json()["override"] is None)
    assert "homeassistant.components.mqtt." not in home.log.replace("mqtt.client", ""), home.log


def test_discovery_gives_way_to_the_integration_and_the_id_comes_back(home, api):
    entity = "binary_sensor.occupancy_pantry"
    use_broker(api, home.broker)
    follow(api, home, "Pantry")
    api.run_jobs()
    becomes(home, entity, "off")
    api.put("/hubs/integration").raise_for_status()
    eventually(lambda: not registered(home, entity))
    assert api.get("/hubs/home-assistant").json()["publishes_through"] == "integration"
    home.set("binary_sensor.pantry_motion", "on")
    with home.broker.listening("occupancy/pantry/state") as heard:
        eventually(lambda: heard and heard[-1][1] == "ON")
    api.delete("/hubs/integration").raise_for_status()
    becomes(home, entity, "on")


def test_our_own_entities_are_never_followed_and_go_with_their_space(home, api):
    def offered():
        foyer = next(a for a in api.get("/hubs/home-assistant/areas").json()["areas"] if a["id"] == "foyer")
        return {found["entity_id"]: found["included"] for found in foyer["entities"]}

    entity = "binary_sensor.occupancy_foyer"
    use_broker(api, home.broker)
    follow(api, home, "Foyer")
    api.run_jobs()
    becomes(home, entity, "off")
    eventually(lambda: {entity, "sensor.occupancy_foyer_probability"} <= offered().keys())
    assert [entity_id for entity_id, included in offered().items() if included] == ["binary_sensor.foyer_motion"]
    assert "own answer" in refusal(api, "home-assistant/areas", areas=["Foyer"], include=[entity])

    home.set("binary_sensor.foyer_motion", "unavailable")
    eventually(lambda: not lacking(api, "Foyer", home, "binary_sensor.foyer_motion"))
    home.set("binary_sensor.foyer_motion", "on")
    becomes(home, entity, "on")
    api.delete("/spaces/Foyer").raise_for_status()
    eventually(lambda: not registered(home, entity) and not registered(home, "sensor.occupancy_foyer_probability"))


def test_on_postgresql_exactly_one_of_three_processes_holds_the_connections(home, postgres, tmp_path):
    entity, motion, url = "binary_sensor.occupancy_vault", "binary_sensor.vault_motion", postgres.new_database()

    def holders():
        return [server for server in servers if server.has_said('"Follower"')]

    def connections_to_broker():
        return home.broker.log.count("as occupancy-out")

    before = connections_to_broker()
    with (
        Server(tmp_path / "a", database_url=url) as a,
        Server(tmp_path / "b", "--no-worker", database_url=url) as b,
        Server(tmp_path / "c", "--no-worker", database_url=url) as c,
    ):
        servers = [a, b, c]
        use_broker(b.http, home.broker)
        follow(c.http, home, "Vault")
        becomes(home, entity, "off")
        for generation, state in enumerate(("on", "off"), 1):
            (holder,) = holders()
            becomes(home, "sensor.connected_clients", "1")
            assert connections_to_broker() == before + generation
            assert all(server.http.get("/hubs/home-assistant").json()["connected"] for server in servers)

            holder.kill()
            servers.remove(holder)
            home.set(motion, state)
            eventually(holders)
            eventually(lambda: not lacking(servers[0].http, "Vault", home, motion))
            becomes(home, entity, "on")
