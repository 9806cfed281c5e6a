"""SIGKILL the API and the workers at random moments under load, then look for anything lost or doubled."""

import csv
import io
import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

import httpx

from benchmarks.harness import Row, run
from occupancy.readings import DAY, iso_time
from occupancy.settings import Settings
from occupancy.store.database import Database
from occupancy.store.jobs import list_jobs
from occupancy.worker.loop import MAX_ATTEMPTS
from tests.support.postgres import Postgres
from tests.support.processes import Process, Server, Worker
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

Reading = tuple[str, str, str]  # time, sensor, value

_PIECES, _PIECE_DAYS = 8, 3  # of each space's history, an upload each: too few versions for any to be pruned
_WRITERS = 3
_SHARE_KILLED_STARTING = 0.15
_EVERY_SENSOR = {"motion": "on", "co2": 900, "illuminance": 400, "desk_power": 60}


def measure(quick: bool) -> list[Row]:
    rows, postgres = [], Postgres()
    try:
        for name, url in (("SQLite", None), ("PostgreSQL", postgres.new_database())):
            with tempfile.TemporaryDirectory() as folder:
                done, faults = storm(Path(folder), url, kills=10 if quick else 100)
            rows += [Row(f"{name}: {what}", number, "") for what, number in done.items()]
            rows += [Row(f"{name}: {what}", number, "") for what, number in faults.items()]
    finally:
        postgres.remove()
    return rows


def storm(folder: Path, database_url: str | None, kills: int) -> tuple[dict[str, int], dict[str, int]]:
    """Counts of what was done, and of each kind of fault. Half of the kills are the API's."""
    settings = {"database_url": database_url, "retrain_days": "0"}
    with ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        workers = [stack.enter_context(Worker(folder, **settings)) for _ in range(2 if database_url else 1)]
        server = stack.enter_context(Server(folder, "--no-worker", **settings))
        clients = _Clients(server.http)
        stack.callback(clients.stop.set)
        load = [threads.submit(clients.upload), *(threads.submit(clients.push, n) for n in range(_WRITERS))]
        eventually(lambda: clients.jobs or load[0].done(), 120)
        killers = [
            threads.submit(_kill_at_random, [server], "Serving on", kills // 2),
            threads.submit(_kill_at_random, workers, "worker is ready", kills - kills // 2),
        ]
        killed = sum(killer.result() for killer in killers)
        clients.stop.set()
        for client in load:
            client.result()
        eventually(server.answers, 120)
        with closing(Database(Settings(data_dir=folder, database_url=database_url))) as database:
            done, faults = _audit(server.http, database, clients)
        return {"SIGKILLs": killed} | done, faults


class _Clients:
    """Send until told to stop, never twice, and note what was acknowledged."""

    def __init__(self, http: httpx.Client) -> None:
        self._http = http
        self._space = "room0"
        self.stop = threading.Event()
        self.readings: set[tuple[str, Reading]] = set()
        self.uploads: list[tuple[str, set[Reading]]] = []  # acknowledged or not
        self.jobs: set[str] = set()
        self.refusals = 0

    def upload(self) -> None:
        history, span = room(days=_PIECES * _PIECE_DAYS).readings, _PIECE_DAYS * DAY
        bodies = [as_csv(history, start, start + span) for start in range(END - _PIECES * span, END, span)]
        pieces = [(body, set(_parse(body))) for body in bodies]
        for number in self._turns():
            self._space = space = f"room{number // _PIECES}"
            body, readings = pieces[number % _PIECES]
            self.uploads.append((space, readings))
            if answer := self._post("/fit", space, content=body):
                self.jobs.add(answer.json()["id"])
                self.readings.update((space, reading) for reading in readings)

    def push(self, writer: int) -> None:
        for number in self._turns():
            space, reading = self._space, (iso_time(END + 1000 * number), f"probe{writer}", str(number))
            if self._post("/readings", space, json=[dict(zip(("time", "sensor", "value"), reading, strict=True))]):
                self.readings.add((space, reading))

    def _turns(self) -> Iterator[int]:
        for number in count():
            if self.stop.wait(0.02):
                return
            yield number

    def _post(self, path: str, space: str, **body: object) -> httpx.Response | None:
        while not self.stop.is_set():
            try:
                answer = self._http.post(path, params={"space": space}, **body)
            except httpx.ConnectError:
                self.stop.wait(0.05)
                continue
            except httpx.TransportError:
                return None
            self.refusals += answer.is_error
            return answer if answer.is_success else None
        return None


def _kill_at_random(victims: list[Process], ready: str, kills: int) -> int:
    """A life lasts up to as long as a start takes, so that a slow machine gets as much done in it."""
    chance, started, span = random.Random(ready), {}, 1.5
    for _ in range(kills):
        victim = chance.choice(victims)
        if chance.random() > _SHARE_KILLED_STARTING:
            was_starting = not victim.has_said(ready)
            eventually(lambda victim=victim: victim.has_said(ready), 120)
            if was_starting and victim in started:
                span = time.monotonic() - started[victim]
        time.sleep(chance.uniform(0, span))
        if victim.process.poll() is not None:
            raise RuntimeError(f"A process ended by itself:\n{victim.log}")
        victim.kill()
        Process.start(victim)  # without waiting until it answers
        started[victim] = time.monotonic()
    return kills


def _audit(http: httpx.Client, database: Database, clients: _Clients) -> tuple[dict[str, int], dict[str, int]]:
    def all_jobs() -> list:
        with database.read() as connection:
            return list_jobs(connection)

    with suppress(AssertionError):
        eventually(lambda: all(job.finished_at for job in all_jobs()), 200)
    jobs, stored, versions, broken = all_jobs(), Counter(), Counter(), 0
    for space in (space["name"] for space in http.get("/spaces").json()["spaces"]):
        stored.update((space, reading) for reading in _parse(http.get(f"/spaces/{space}/readings.csv").content))
        for model in http.get(f"/spaces/{space}/models").json()["models"]:
            versions[space, model["version"]] += 1
            answer = http.get("/predict", params={"space": space, "version": model["version"], **_EVERY_SENSOR})
            broken += answer.json().get("occupied") is None
    published = Counter((job.space, job.model_version) for job in jobs if job.status == "succeeded")
    in_part = sum(len({(space, reading) in stored for reading in readings}) > 1 for space, readings in clients.uploads)
    given_up = sum(job.attempts == MAX_ATTEMPTS and "worker died" in (job.error or "") for job in jobs)
    done = {
        "readings acknowledged": len(clients.readings),
        "jobs acknowledged": len(clients.jobs),
        "jobs interrupted and run again": sum(job.attempts > 1 for job in jobs),
        f"jobs given up, with that reason, after {MAX_ATTEMPTS} kills": given_up,
        "versions made": versions.total(),
    }
    faults = {
        "requests refused": clients.refusals,
        "readings lost or doubled": sum(stored[reading] != 1 for reading in clients.readings),
        "uploads stored in part": in_part,
        "jobs lost": len(clients.jobs - {job.id for job in jobs}),
        "jobs stranded": sum(not job.finished_at for job in jobs),
        "jobs failed for another reason": sum(job.status == "failed" for job in jobs) - given_up,
        "versions lost or doubled": (versions - published).total() + (published - versions).total(),
        "versions that cannot predict": broken,
    }
    return done, faults


def _parse(body: bytes) -> list[Reading]:
    rows = csv.DictReader(io.StringIO(body.decode("utf-8-sig")))
    return [(row["timestamp"], row["sensor"], row["value"]) for row in rows]


if __name__ == "__main__":
    run(measure)
