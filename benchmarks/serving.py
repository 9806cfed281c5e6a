"""Each route beside the usual FastAPI, pandas and scikit-learn service."""

import io
import uuid
from functools import partial

import pandas as pd

import occupancy
from benchmarks.harness import Row, interleaved, real_rooms, run
from benchmarks.load import (
    ROOM_SENSORS,
    getting,
    home_csv,
    office_csv,
    ours,
    peer,
    post_csv,
    predicting,
    rates,
    recording,
)
from occupancy.readings import DAY, now
from tests.support.processes import Server

_PEER = "FastAPI and scikit-learn"
_ROOM = "'living_room'"


def measure(quick: bool) -> list[Row]:
    with ours() as service, peer() as usual:
        week = office_csv(now(), 7)
        post_csv(usual, "/fit", "recent", week, wait=True)
        post_csv(service, "/fit", "recent", week, wait=True)
        post_csv(service, "/fit", "home", home_csv(days=14 if quick else 90), wait=True)
        return [
            *_questions(service, usual),
            *_readings(service, usual),
            *_batches(service, usual),
            *_fits(service, usual, quick),
            *_library(service),
        ]


def _questions(service: Server, usual: Server) -> list[Row]:
    loads = {
        "`GET /predict` with readings, a room of the usual home": predicting(service, _ROOM, "", ROOM_SENSORS),
        "The same with `explain=true`": predicting(service, _ROOM, "&explain=true", ROOM_SENSORS),
        "The same without readings": getting(service, "/predict?space=living_room"),
        "`GET /forecast` for that room": getting(service, "/forecast?space=living_room"),
        "`GET /predict` with readings, a lone room": predicting(service, "'recent'"),
    }
    theirs, *mine = rates(predicting(usual, "'recent'"), *loads.values(), seconds=1)
    return [Row(path, rate, "/s", theirs, _PEER, higher_is_better=True) for path, rate in zip(loads, mine, strict=True)]


def _readings(service: Server, usual: Server) -> list[Row]:
    rows, loads = [], [recording(service, _ROOM, ROOM_SENSORS), *(recording(s, "'recent'") for s in (service, usual))]
    for connections, who in ((1, "one client"), (16, "16 clients")):
        *mine, theirs = rates(*loads, seconds=1, connections=connections)
        for where, rate in zip(("a room of the usual home", "a lone room"), mine, strict=True):
            path = f"`POST /readings`, {where}, {who}"
            rows.append(Row(path, rate, "/s", theirs, "FastAPI, one insert and commit", higher_is_better=True))
    return rows


def _batches(service: Server, usual: Server) -> list[Row]:
    rows = []
    for size in (100, 100_000):
        body = office_csv(now() - 100 * DAY, 70, size, seed=2)
        mine, theirs = interleaved(
            *(partial(post_csv, s, "/predict", "recent", body) for s in (service, usual)), rounds=9
        )
        rows.append(Row(f"`POST /predict`, {size:,} rows", mine * 1e3, "ms", theirs * 1e3, "The same, with pandas"))
    return rows


def _fits(service: Server, usual: Server, quick: bool) -> list[Row]:
    def fit(server: Server, body: bytes) -> None:
        post_csv(server, "/fit", uuid.uuid4().hex, body, wait=True)

    bodies = {"a simulated week": office_csv(now(), 7, seed=3)}
    for path in [] if quick else real_rooms():
        table = pd.read_csv(io.BytesIO(path.read_bytes())).drop(columns="label")
        if len(table) >= 10_000:
            bodies[path.stem] = table.to_csv(index=False).encode()
    rows = []
    for name, body in bodies.items():
        mine, theirs = interleaved(partial(fit, service, body), partial(fit, usual, body))
        rows.append(Row(f"`POST /fit` to a served model, {name}", mine, "s", theirs, "pandas, `to_sql`, scikit-learn"))
    return rows


def _library(service: Server) -> list[Row]:
    body = office_csv(now(), 30, seed=4)
    frame = pd.read_csv(io.BytesIO(body), parse_dates=["timestamp"])
    model = occupancy.fit(frame)
    post_csv(service, "/fit", "month", body, wait=True)
    fitting = interleaved(
        partial(occupancy.fit, frame), lambda: post_csv(service, "/fit", uuid.uuid4().hex, body, wait=True)
    )
    answering = interleaved(partial(model.predict, frame), partial(post_csv, service, "/predict", "month", body))
    return [
        Row(f"The library's `{call}` on a frame of {len(frame):,} rows", mine, "s", theirs, "This service")
        for call, (mine, theirs) in (("fit", fitting), ("predict", answering))
    ]


if __name__ == "__main__":
    run(measure)
