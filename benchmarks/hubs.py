"""From motion in a real Home Assistant to our entity turning on there, by Home Assistant's own clock."""

import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import Row, run
from tests.hubs.linking import becomes, follow, use_broker
from tests.support.home_assistant import HomeAssistant, changed_at, simulated_area
from tests.support.mosquitto import Mosquitto
from tests.support.processes import KEY, Server
from tests.support.waiting import eventually

_GOAL_MS = 100
_QUIET_SECONDS = 0.3  # so that asking for the result does not compete with making it


def measure(quick: bool) -> list[Row]:
    """A room stays occupied for minutes, so each sample has a room of its own."""
    mqtt, rest = ([f"{way}{n}" for n in range(3 if quick else 15)] for way in ("mqtt", "rest"))
    areas = {name: simulated_area("Hallway", name) for name in mqtt + rest}
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder, "broker")) as broker,
        HomeAssistant(Path(folder, "home"), areas, broker) as home,
        Server(Path(folder, "data")) as server,
    ):
        home.wake_sensors()
        follow(server.http, home, *areas)
        eventually(lambda: all(space["active_version"] for space in server.http.get("/spaces").json()["spaces"]), 300)
        use_broker(server.http, broker)
        eventually(lambda: len(home.command("config/device_registry/list")) > len(areas))
        rows = _delays(home, "through MQTT", mqtt)
        for hub in ("home-assistant", "mqtt"):
            server.http.delete(f"/hubs/{hub}").raise_for_status()
        for name in rest:
            home.add_package(name, server.http.get(f"/spaces/{name}/hub-config/home-assistant").text, KEY)
        home.restart()
        home.wake_sensors()
        return rows + _delays(home, "with the pasted YAML", rest, "_instant")


def _delays(home: HomeAssistant, way: str, rooms: list[str], suffix: str = "") -> list[Row]:
    entities = [f"binary_sensor.occupancy_{room}{suffix}" for room in rooms]
    for entity in entities:
        becomes(home, entity, "off")
    delays = []
    for room, entity in zip(rooms, entities, strict=True):
        motion = home.set(f"binary_sensor.{room}_motion", "on")
        time.sleep(_QUIET_SECONDS)
        becomes(home, entity, "on")
        delays.append(1e3 * (changed_at(home.get(entity)) - changed_at(motion)))
    return [
        Row(f"Motion to entity on, {way}, {name} of {len(delays)}", pick(delays), "ms", goal=_GOAL_MS)
        for name, pick in (("median", median), ("slowest", max))
    ]


if __name__ == "__main__":
    run(measure)
