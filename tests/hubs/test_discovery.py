"""Entities in a real Home Assistant, through a real Mosquitto."""

import pytest

from tests.hubs.linking import becomes, follow, lacking, reaches, refusal, use_broker
from tests.support.home_assistant import simulated_area
from tests.support.processes import Server
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def home(start_home):
    halls = ("Porch", "Landing", "Stairs", "Lobby", "Cellar")
    return start_home({name: simulated_area("Hallway", name.lower()) for name in halls}, with_broker=True)


def registered(home, entity_id):
    return any(entry["entity_id"] == entity_id for entry in home.command("config/entity_registry/list"))


def test_the_entity_follows_motion_and_is_unavailable_while_the_service_is_down(home, server):
    entity, probability = "binary_sensor.occupancy_porch", "sensor.occupancy_porch_probability"
    use_broker(server.http, home.broker)
    follow(server.http, home, "Porch")
    becomes(home, entity, "off")
    home.set("binary_sensor.porch_motion", "on")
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


def test_restarts_of_the_broker_and_the_hub_lose_nothing(home, server):
    entity, motion = "binary_sensor.occupancy_landing", "binary_sensor.landing_motion"
    use_broker(server.http, home.broker)
    follow(server.http, home, "Landing")
    becomes(home, entity, "off")

    home.broker.stop()
    becomes(home, entity, "unavailable")
    home.set(motion, "on")
    eventually(lambda: server.http.get("/predict?space=Landing").json()["occupied"])
    assert f"the broker at {home.broker.url}" in eventually(lambda: server.http.get("/hubs/mqtt").json()["error"])
    home.broker.start()
    becomes(home, entity, "on")

    with home.broker.listening("occupancy/landing/availability") as heard:
        eventually(lambda: heard)
        home.stop()
        eventually(lambda: heard[-1][1] == "offline")  # we are blind, so no stale answer may stand
    home.start()
    home.wake_sensors()
    home.set(motion, "on")
    becomes(home, entity, "on")
    eventually(lambda: not lacking(server.http, "Landing", home, motion))


def test_the_entity_keeps_its_id_when_a_broker_comes_and_goes(home, server):
    entity = "binary_sensor.occupancy_stairs"
    follow(server.http, home, "Stairs")
    becomes(home, entity, "off")
    use_broker(server.http, home.broker)
    eventually(lambda: registered(home, entity))
    becomes(home, entity, "off")
    server.http.delete("/hubs/mqtt").raise_for_status()
    eventually(lambda: not registered(home, entity))
    home.set("binary_sensor.stairs_motion", "on")
    becomes(home, entity, "on")


def test_our_own_entity_is_never_followed(home, server):
    entity = "binary_sensor.occupancy_lobby"
    use_broker(server.http, home.broker)
    follow(server.http, home, "Lobby")
    becomes(home, entity, "off")
    device = home.command("config/entity_registry/get", entity_id=entity)["device_id"]
    home.command("config/device_registry/update", device_id=device, area_id="lobby")

    lobby = next(a for a in server.http.get("/hubs/home-assistant/areas").json()["areas"] if a["id"] == "lobby")
    assert {found["entity_id"]: found["included"] for found in lobby["entities"]} == {
        "binary_sensor.lobby_motion": True,
        entity: False,
        "sensor.occupancy_lobby_probability": False,
    }
    assert "own answer" in refusal(server.http, "home-assistant/areas", areas=["Lobby"], include=[entity])

    server.http.delete("/spaces/Lobby").raise_for_status()
    eventually(lambda: not registered(home, entity))


def test_on_postgresql_exactly_one_of_three_processes_holds_the_connections(home, postgres, tmp_path):
    entity, motion, url = "binary_sensor.occupancy_cellar", "binary_sensor.cellar_motion", postgres.new_database()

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
        follow(c.http, home, "Cellar")
        becomes(home, entity, "off")
        for generation, state in enumerate(("on", "unavailable"), 1):
            (holder,) = holders()
            becomes(home, "sensor.connected_clients", "1")
            assert connections_to_broker() == before + generation
            assert all(server.http.get("/hubs/home-assistant").json()["connected"] for server in servers)

            holder.kill()
            servers.remove(holder)
            home.set(motion, state)
            eventually(holders)
            eventually(lambda: not lacking(servers[0].http, "Cellar", home, motion))
            becomes(home, entity, state)
