"""Each route beside the usual FastAPI, pandas and scikit-learn service."""

import io
import uuid
from functools import partial

import pandas as pd

from benchmarks.harness import Row, interleaved, real_rooms, run
from benchmarks.load import office_csv, ours, peer, post_csv, predicting, rates, recording
from occupancy.readings import DAY, now
from tests.support.processes import Server

_PEER = "FastAPI and scikit-learn"


def measure(quick: bool) -> list[Row]:
    with ours() as service, peer() as usual:
        week = office_csv(now(), 7)
        post_csv(usual, "/fit", "recent", week, wait=True)
        post_csv(service, "/fit", "recent", week, wait=True)
        post_csv(service, "/fit", "old", office_csv(now() - 400 * DAY, 7), wait=True)
        return [*_requests(service, usual, 1), *_batches(service, usual), *_fits(service, usual, quick)]


def _requests(service: Server, usual: Server, seconds: int) -> list[Row]:
    def row(path: str, rate: float, theirs: float, peer_name: str, goal: float | None) -> Row:
        return Row(path, rate, "/s", theirs, peer_name, goal, higher_is_better=True)

    recent, old, explained, theirs = rates(
        predicting(service, "'recent'"),
        predicting(service, "'old'"),
        predicting(service, "'recent'", "&explain=true"),
        predicting(usual, "'recent'"),
        seconds=seconds,
    )
    rows = [
        row("`GET /predict`, with recent history", recent, theirs, _PEER, 3),
        row("`GET /predict`, without", old, theirs, _PEER, 3),
        row("`GET /predict?explain=true`", explained, theirs, f"{_PEER}, no explanation", None),
    ]
    for connections, who in ((16, "16 clients"), (1, "one client")):
        both = rates(*(recording(s, "'recent'") for s in (service, usual)), seconds=seconds, connections=connections)
        rows.append(row(f"`POST /readings`, durable, {who}", *both, "FastAPI, one insert and commit", 1))
    return rows


def _batches(service: Server, usual: Server) -> list[Row]:
    rows = []
    for size in (100, 100_000):
        body = office_csv(now() - 100 * DAY, 70, size, seed=2)
        mine, theirs = interleaved(
            *(partial(post_csv, s, "/predict", "recent", body) for s in (service, usual)), rounds=9
        )
        rows.append(Row(f"`POST /predict`, {size:,} rows", mine * 1e3, "ms", theirs * 1e3, "The same, with pandas", 1))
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
        rows.append(
            Row(f"`POST /fit` to a served model, {name}", mine, "s", theirs, "pandas, `to_sql`, scikit-learn", 2)
        )
    return rows


if __name__ == "__main__":
    run(measure)
