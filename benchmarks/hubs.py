"""From motion in a real Home Assistant to our entity turning on there, by Home Assistant's own clock."""

import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import Row, run
from benchmarks.load import home_csv
from tests.hubs.linking import becomes, follow, use_broker
from tests.integration.installation import DOMAIN, ROOT, connected
from tests.support.home_assistant import HomeAssistant, changed_at, simulated_area
from tests.support.mosquitto import Mosquitto
from tests.support.processes import Server
from tests.support.waiting import eventually

_SETTLE_SECONDS = 15  # while Home Assistant makes the entities
_QUIET_SECONDS = 0.2  # so that asking for the result does not compete with making it


def measure(quick: bool) -> list[Row]:
    rooms = [f"room{n}" for n in range(3 if quick else 12)]
    areas, other_home = {name: simulated_area("Hallway", name) for name in rooms}, home_csv("family", 30)
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder, "broker")) as broker:
        home = HomeAssistant(Path(folder, "home"), areas, broker)
        shutil.copytree(ROOT / "custom_components" / DOMAIN, home.folder / "custom_components" / DOMAIN)
        with home, Server(Path(folder, "data"), retrain_days="0") as server:
            home.wake_sensors()
            follow(server.http, home, *areas)
            eventually(lambda: all(s["active_version"] for s in server.http.get("/spaces").json()["spaces"]), 300)
            for room in rooms:  # so that a room is soon ready for the next sample
                server.http.patch(f"/spaces/{room}", json={"max_hold_seconds": 1}).raise_for_status()
            server.http.post("/fit?space=other", content=other_home).raise_for_status()

            def idle_and_training(way: str) -> list[Row]:
                eventually(lambda: not _is_training(server), 600, pause=1)
                time.sleep(_SETTLE_SECONDS)
                idle = _delays(home, way, rooms)
                server.http.post("/fit?space=other").raise_for_status()
                time.sleep(2)
                busy = _delays(home, f"{way}, while another home trains", rooms)
                if not _is_training(server):
                    raise RuntimeError("The training ended before the samples did.")
                return idle + busy

            with connected(home, server):
                rows = idle_and_training("The integration")
            use_broker(server.http, broker)
            return rows + idle_and_training("MQTT")


def _is_training(server: Server) -> bool:
    return not all(job["finished_at"] for job in server.http.get("/jobs").json()["jobs"])


def _delays(home: HomeAssistant, way: str, rooms: list[str]) -> list[Row]:
    for room in rooms:
        becomes(home, f"binary_sensor.occupancy_{room}", "off")
    delays = []
    for room in rooms:
        motion = home.set(f"binary_sensor.{room}_motion", "on")
        time.sleep(_QUIET_SECONDS)
        becomes(home, entity := f"binary_sensor.occupancy_{room}", "on")
        delays.append(1e3 * (changed_at(home.get(entity)) - changed_at(motion)))
        home.set(f"binary_sensor.{room}_motion", "off")
        time.sleep(_QUIET_SECONDS)
    return [Row(f"{way}: {name}", pick(delays), "ms") for name, pick in (("median", median), ("slowest", max))]


if __name__ == "__main__":
    run(measure)
