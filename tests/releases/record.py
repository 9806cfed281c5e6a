"""Keep what this release stores, from simulated data: `python -m tests.releases.record`. Never redo a released one."""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import numpy as np

from occupancy.readings import HOUR, MINUTE, iso_time
from occupancy.settings import Settings
from occupancy.simulation import HOMES, history_csv, simulate
from occupancy.spaces.service import Service
from occupancy.store.backup import back_up
from occupancy.store.migrate import migrate
from tests.releases.stored import HOME, RELEASES, ROOM, ROOMS, VECTORS, contents
from tests.support.api import Api
from tests.support.processes import KEY
from tests.support.rooms import END, as_csv, room

FLOOR = "Obergeschoss"


def fill(api):
    """Something of each kind that a user can store. Returns a named key."""
    office, path = room(days=4), f"/spaces/{ROOM}"
    api.fit(as_csv(office.readings), ROOM, timezone="Europe/Berlin")
    moments = zip(office.truth.times[::97].tolist(), office.truth.values[::97].tolist(), strict=True)
    api.post("/labels", params={"space": ROOM}, json=[{"at": iso_time(at), "count": n} for at, n in moments])
    api.post(f"{path}/exclusions", json={"start": iso_time(END - 30 * HOUR), "end": iso_time(END - 28 * HOUR)})
    api.fit(b"", ROOM)
    api.patch(f"{path}/sensors/desk_power", json={"name": "Schreibtisch"})
    api.post(f"{path}/models/2/pin")
    for minute, co2 in enumerate((480, "unavailable", 530)):
        api.post("/readings", params={"space": ROOM}, json={"timestamp": iso_time(END + minute * MINUTE), "co2": co2})

    shapes = np.repeat([[30, 5, 10], [5, 30, 10]], 100, axis=0)
    draws = np.random.default_rng(0).gamma(shapes)
    rows = "".join(f"{a:.4f},{b:.4f}\n" for a, b in draws[:, :2] / draws[:, 2:])
    api.fit(f"a,b\n{rows}", VECTORS, features="raw")
    api.post("/fit", params={"space": VECTORS})  # left waiting
    fill_home(api)
    return api.post("/keys", json={"name": "hub"}).json()["key"]


def fill_home(api):
    """Two rooms, one of them on a floor. The override covers one of the moments that are asked about."""
    run = simulate(HOMES["single"], days=4, end=END)
    for name, parent in zip(ROOMS, (HOME, FLOOR), strict=True):
        api.post("/fit", params={"space": name, "parent": parent}, content=history_csv({name: run.readings[name]}))
    api.patch(f"/spaces/{FLOOR}", json={"parent": HOME})
    api.fit(b"", HOME, timezone=run.timezone)
    api.patch("/spaces/kitchen", json={"min_hold_seconds": 120, "max_hold_seconds": 1800, "preference": "energy"})
    api.patch("/spaces/bedroom/sensors/binary_sensor.bedroom_motion", json={"role": "start"})
    with patch("occupancy.readings.times.time", time_ns=lambda: (END - 22 * HOUR) * 1_000_000):
        api.put("/spaces/kitchen/override", json={"occupied": True, "minutes": 30})


def record(folder):
    folder.mkdir()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Service(Settings(data_dir=scratch, database_url=None, api_key=KEY))) as service,
    ):
        migrate(service.database)
        with Api(service) as api:
            api.event_hooks["response"] = [lambda answer: answer.raise_for_status()]
            expected = {
                "key": fill(api),
                "spaces": {name: contents(api, name) for name in (ROOM, VECTORS, HOME, *ROOMS)},
            }
            (folder / "export.zip").write_bytes(api.get(f"/spaces/{ROOM}/export").content)
            (folder / "home.zip").write_bytes(api.get(f"/spaces/{HOME}/export").content)
        (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")
        with (folder / "backup").open("wb") as file:
            back_up(service.database, file, Path(scratch))
        with closing(sqlite3.connect(service.database.sqlite_path)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            (folder / "occupancy.db.gz").write_bytes(gzip.compress(service.database.sqlite_path.read_bytes()))


if __name__ == "__main__":
    record(RELEASES / version("occupancy-service"))
