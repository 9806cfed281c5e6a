"""On PostgreSQL: fits a minute with one worker and two, what an API process can carry, and how soon two agree."""

import random
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from benchmarks.harness import Row, run
from benchmarks.load import office_csv, post_csv, rates, recording
from occupancy.readings import now
from tests.support.postgres import Postgres
from tests.support.processes import Server, Worker
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

_DAYS = 90  # a full training window
_SPACES, _MINUTES_A_WEEK = 10_000, 7 * 24 * 60


def measure(quick: bool) -> list[Row]:
    postgres = Postgres()
    try:
        one, two = (_fits_a_minute(postgres.new_database(), workers, 6 if quick else 40) for workers in (1, 2))
        delay = _longest_delay(postgres.new_database(), 5 if quick else 30)
        rate, kibibytes = _live_load(postgres.new_database(), 20 if quick else 200)
    finally:
        postgres.remove()
    return [
        Row(f"Fits of {_DAYS} simulated days from 4 sensors, one worker", one, "a minute"),
        Row("The same, two workers", two, "a minute"),
        Row(
            f"Worked out: retraining {_SPACES:,} such spaces weekly",
            100 * _SPACES / _MINUTES_A_WEEK / one,
            "% of one worker",
        ),
        Row("`POST /readings` to one API process, 16 clients, spread over many spaces", rate, "/s"),
        Row("Worked out: a reading a minute from each of their sensors", 4 * _SPACES / 60 / rate, "API processes"),
        Row("Worked out from the memory that one takes: holding them all", kibibytes * _SPACES / 1024, "MiB"),
        Row("Longest wait until another API process answers with a newly active version", delay),
    ]


def _live_load(database_url: str, spaces: int) -> tuple[float, float]:
    """Readings a second, and the KiB that a space takes in memory."""
    body = office_csv(now(), 7)
    with tempfile.TemporaryDirectory() as folder:
        with Server(folder, database_url=database_url) as server:
            for number in range(spaces):
                post_csv(server, "/fit", f"s{number + 1}", body, wait=number == spaces - 1)
        with Server(folder, "--no-worker", database_url=database_url) as server:
            sizes = []
            for number in range(spaces):
                server.http.get(f"/predict?space=s{number + 1}").raise_for_status()
                status = Path(f"/proc/{server.process.pid}/status").read_text()
                sizes.append(int(status.partition("VmRSS:")[2].split()[0]))
            [rate] = rates(recording(server, f"'s' .. math.random({spaces})"), seconds=2, rounds=3)
    return rate, (sizes[-1] - sizes[0]) / (spaces - 1)


def _longest_delay(database_url: str, changes: int) -> float:
    delays = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, database_url=database_url) as one,
        Server(folder, "--no-worker", database_url=database_url) as other,
    ):

        def version_served() -> int:
            return other.http.get("/predict?motion=on").json()["model_version"]

        for body in (as_csv(room().readings), b""):
            one.http.post("/fit?wait=true", content=body).raise_for_status()
        version_served()
        for change in range(changes):
            time.sleep(random.uniform(0, 0.3))
            version = 1 + change % 2
            one.http.post(f"/spaces/default/models/{version}/activate").raise_for_status()
            started = time.perf_counter()
            eventually(lambda version=version: version_served() == version, pause=0.005)
            delays.append(time.perf_counter() - started)
    return max(delays)


def _fits_a_minute(database_url: str, workers: int, spaces: int) -> float:
    """All jobs are queued first, so that uploads take nothing from training."""
    body, settings = as_csv(room(days=_DAYS).readings), {"database_url": database_url, "retrain_days": "0"}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        http = stack.enter_context(Server(folder, "--no-worker", **settings)).http
        for number in range(spaces):
            http.post("/fit", params={"space": f"room{number}"}, content=body).raise_for_status()
        for _ in range(workers):
            stack.enter_context(Worker(folder, **settings))

        def ended() -> list[dict] | None:
            jobs = http.get("/jobs", params={"limit": spaces}).json()["jobs"]
            return jobs if all(job["finished_at"] for job in jobs) else None

        jobs = eventually(ended, 900, pause=1)
    if failed := [job["error"] for job in jobs if job["status"] != "succeeded"]:
        raise RuntimeError(failed[0])
    first = min(datetime.fromisoformat(job["started_at"]) for job in jobs)
    last = max(datetime.fromisoformat(job["finished_at"]) for job in jobs)
    return 60 * spaces / (last - first).total_seconds()


if __name__ == "__main__":
    run(measure)
