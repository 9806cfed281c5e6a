"""What must not grow with history, with the number of spaces, or with other work."""

import sqlite3
import threading
import uuid
from contextlib import closing
from statistics import median

from benchmarks.harness import Row, run
from benchmarks.load import office_csv, ours, post_csv, predicting, rates, recording
from occupancy.readings import now
from tests.support.processes import Server
from tests.support.waiting import eventually


def measure(quick: bool) -> list[Row]:
    seconds, years, spaces = (1, 1, 50) if quick else (1, 5, 1000)
    with ours() as small, ours() as large:
        day = office_csv(now(), 2)
        post_csv(small, "/fit", "s1", day, wait=True)
        post_csv(large, "/fit", "years", office_csv(now(), 365 * years), wait=True)
        rows = [_bytes_a_reading(large), *_beside(small, large, "'years'", f"{years} years of history", seconds)]
        rows.append(_under_training(small, 6 * seconds))
        for number in range(spaces):
            post_csv(large, "/fit", f"s{number + 1}", day)
        eventually(lambda: all(job["finished_at"] for job in large.http.get("/jobs?limit=1000").json()["jobs"]), 900)
        for number in range(spaces):
            large.http.get(f"/predict?space=s{number + 1}")
        return rows + _beside(small, large, f"'s' .. math.random({spaces})", f"over {spaces:,} spaces", seconds)


def _beside(small: Server, large: Server, space: str, what: str, seconds: int) -> list[Row]:
    rows = []
    for route, load in (("GET /predict", predicting), ("POST /readings", recording)):
        many, few = rates(load(large, space), load(small, "'s1'"), seconds=seconds, connections=1)
        rows.append(Row(f"`{route}`, {what}", many, "/s", few, "One space, two days", higher_is_better=True))
    return rows


def _bytes_a_reading(server: Server) -> Row:
    with closing(sqlite3.connect(server.data_dir / "occupancy.db")) as database:
        [(size,)] = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    readings = server.http.get("/spaces/years").json()["readings"]
    return Row("The whole database, for each reading", size / readings, "bytes")


def _under_training(server: Server, seconds: int) -> Row:
    year, load = office_csv(now(), 365), predicting(server, "'s1'")

    def while_uploading() -> float:
        stop = threading.Event()

        def upload() -> None:
            while not stop.is_set():
                post_csv(server, "/fit", uuid.uuid4().hex, year, wait=True)

        uploader = threading.Thread(target=upload)
        uploader.start()
        try:
            return load.run(seconds)[1]
        finally:
            stop.set()
            uploader.join()

    idle, busy = map(median, zip(*((load.run(seconds)[1], while_uploading()) for _ in range(3)), strict=True))
    return Row(f"p99 of `/predict` while years upload and fit, over its idle {idle:.1f} ms", busy / idle, "×")


if __name__ == "__main__":
    run(measure)
