"""Load on loopback, from `wrk`, and the servers and simulated data to aim it at."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from occupancy.readings import iso_times, now
from occupancy.simulation import HOMES, simulate
from occupancy.simulation.history import history_csv
from occupancy.simulation.separate_rooms import simulate_rooms
from tests.support.processes import KEY, Server

OFFICE_SENSORS = ("co2", "desk_power", "illuminance", "motion")
# Those of the living room in the simulator's usual home.
ROOM_SENSORS = (
    "sensor.living_room_co2",
    "sensor.living_room_humidity",
    "sensor.living_room_illuminance",
    "binary_sensor.living_room_motion",
)
_REPORT = """
done = function(summary, latency)
  local failed = summary.errors.status + summary.errors.read + summary.errors.timeout
  print(string.format('[%f, %f, %d]', summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, failed))
end
"""


@dataclass(frozen=True)
class Load:
    """`request` is a Lua expression for the next request."""

    server: Server
    request: str

    def run(self, seconds: int, connections: int = 16) -> tuple[float, float]:
        """Requests a second, and the 99th percentile of latency in ms."""
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
            script.write(f"math.randomseed(os.time())\nrequest = function() return {self.request} end\n{_REPORT}")
            script.flush()
            options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script.name]
            headers = ["-H", f"Authorization: Bearer {KEY}", "-H", "Content-Type: application/json"]
            output = subprocess.check_output(["wrk", *options, *headers, self.server.url], text=True)
        rate, p99, failed = json.loads(output.splitlines()[-1])
        if failed:
            raise RuntimeError(f"{failed} requests failed: {self.request}")
        return rate, p99


def predicting(server: Server, space: str, more: str = "", sensors: tuple[str, ...] = OFFICE_SENSORS) -> Load:
    """Readings that never repeat. `space` is a Lua expression. The last sensor is a motion sensor."""
    numbers = "".join(f"&{sensor}=%.4f" for sensor in sensors[:-1])
    query = f"/predict?space=%s{numbers}&{sensors[-1]}=%d{more}"
    values = "420 + 700 * math.random(), 70 * math.random(), 400 * math.random(), math.random(0, 1)"
    return Load(server, f"wrk.format('GET', string.format('{query}', {space}, {values}))")


def getting(server: Server, path: str) -> Load:
    return Load(server, f"wrk.format('GET', '{path}')")


def recording(server: Server, space: str, sensors: tuple[str, ...] = OFFICE_SENSORS) -> Load:
    """One reading a request, from each of three numeric sensors in turn."""
    sensor = f"({{{', '.join(map(repr, sensors[:3]))}}})[math.random(3)]"
    body = f"string.format('{{\"%s\": %.4f}}', {sensor}, 420 + 80 * math.random())"
    return Load(server, f"wrk.format('POST', '/readings?space=' .. {space}, nil, {body})")


def rates(*loads: Load, seconds: int, connections: int = 16, rounds: int = 7) -> list[float]:
    """Median requests a second of each. They take turns."""
    runs = [[load.run(seconds, connections)[0] for load in loads] for _ in range(rounds)]
    return [median(column) for column in zip(*runs, strict=True)]


@contextmanager
def ours() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        yield server


@contextmanager
def peer() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        uvicorn = [sys.executable, "-m", "uvicorn", "benchmarks.peer_service:app", "--no-access-log"]
        server.command = [*uvicorn, "--port", str(server.port), "--app-dir", str(Path(__file__).parents[1])]
        with server:
            yield server


def post_csv(server: Server, path: str, space: str, body: bytes, *, wait: bool = False) -> bytes:
    params = {"space": space} | ({"wait": "true"} if wait else {})
    answer = server.http.post(path, params=params, content=body, headers={"Content-Type": "text/csv"}, timeout=900)
    if not answer.is_success or (wait and answer.json()["status"] != "succeeded"):
        raise RuntimeError(answer.text[:500])
    return answer.content


def home_csv(name: str = "usual", days: int = 90) -> bytes:
    """One of the simulator's homes until now, as Home Assistant's history with a column of rooms."""
    return history_csv(simulate(HOMES[name], days=days, seed=5, end=now()).readings, room_column=True)


def office_csv(end: int, days: int, rows: int | None = None, seed: int = 1) -> bytes:
    """A simulated office as a wide table, a row a minute."""
    room = simulate_rooms(end, days, seed)["Office"]
    times = room.truth.times[:rows]
    columns = {
        name: series.values[np.maximum(np.searchsorted(series.times, times, side="right") - 1, 0)]
        for name, series in sorted(room.readings.items())
    }
    return pd.DataFrame({"timestamp": iso_times(times)} | columns).to_csv(index=False).encode()
