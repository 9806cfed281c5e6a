"""Reading each format, beside pandas. Both sides end with numbers and UTC times. The data is simulated."""

import gzip
import io
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import orjson
import pandas as pd

from benchmarks.harness import Row, interleaved, real_rooms, run
from occupancy.formats import ReadOptions, read_upload, readings_csv

ZONE = "Europe/Berlin"
Case = tuple[str, bytes, Callable[[bytes], object]]


def measure(quick: bool) -> list[Row]:
    rounds, options = (3 if quick else 5), ReadOptions(timezone=ZONE)
    rows = []
    for name, body, peer in cases(20_000 if quick else 200_000):
        ours, theirs = _each_of([body], options, peer, rounds)
        rows.append(Row(f"Read {name}", ours, peer=theirs, peer_name="pandas"))

    if rooms := [path.read_bytes() for path in real_rooms()]:
        ours, theirs = _each_of(rooms, options, _peer(pd.read_csv), rounds)
        rows.append(Row(f"Read the CSVs of {len(rooms)} real rooms", ours, peer=theirs, peer_name="pandas"))

    frame = wide_frame(5_000 if quick else 50_000)
    readings, long = read_upload(frame.to_csv(index=False).encode(), options).readings, long_frame(frame)
    ours, theirs = interleaved(
        lambda: b"".join(readings_csv(readings)), lambda: long.to_csv(index=False), rounds=rounds
    )
    rows.append(Row(f"Write CSV, {len(long):,} readings", ours, peer=theirs, peer_name="pandas"))

    live = ReadOptions(default_time=1_800_000_000_000)
    readings_sent = [b'{"co2": %d}' % number for number in range(1000)]
    (seconds,) = interleaved(lambda: [read_upload(body, live) for body in readings_sent], rounds=rounds)
    rows.append(Row("Read one JSON reading", seconds * 1000, unit="µs"))

    return [*rows, *_small_tables(options)]


def _small_tables(options: ReadOptions) -> Iterator[Row]:
    """Fifty different ones, so that neither side gains from what it has seen."""
    frame = wide_frame(5000).iloc[:, :6]
    frame["timestamp"] = frame["timestamp"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    tables = [frame[start : start + 100] for start in range(0, len(frame), 100)]
    for name, bodies, peer in [
        ("wide CSV", [table.to_csv(index=False).encode() for table in tables], _peer(pd.read_csv)),
        ("JSON records", [table.to_json(orient="records").encode() for table in tables], _peer(pd.read_json)),
    ]:
        ours, theirs = _each_of(bodies, options, peer, rounds=5)
        yield Row(f"Read {name}, 100 × 5", ours / len(bodies), peer=theirs / len(bodies), peer_name="pandas")


def _each_of(bodies: list[bytes], options: ReadOptions, peer: Callable[[bytes], object], rounds: int) -> list[float]:
    return interleaved(
        lambda: [read_upload(body, options) for body in bodies], lambda: list(map(peer, bodies)), rounds=rounds
    )


def cases(rows: int) -> list[Case]:
    frame = wide_frame(rows)
    times = frame["timestamp"]
    iso = frame.assign(timestamp=times.dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
    german = frame.assign(timestamp=times.dt.tz_convert(ZONE).dt.strftime("%d.%m.%Y %H:%M:%S"))
    long, wide = long_frame(iso), iso.to_csv(index=False).encode()
    workbook = io.BytesIO()
    frame.assign(timestamp=times.dt.tz_localize(None)).head(rows // 10).to_excel(workbook, index=False)
    history = [
        [state | {"attributes": {"unit_of_measurement": "ppm"}} for state in states.to_dict("records")]
        for _, states in long_frame(iso.head(rows // 10)).astype(str).groupby("entity_id")
    ]
    size = f"{rows:,} × {frame.shape[1] - 1}"
    return [
        (f"wide CSV, {size}", wide, _peer(pd.read_csv)),
        (f"wide CSV, {rows // 10:,} × 10", iso.head(rows // 10).to_csv(index=False).encode(), _peer(pd.read_csv)),
        (f"gzipped CSV, {size}", gzip.compress(wide, 6), _peer(partial(pd.read_csv, compression="gzip"))),
        (
            f"CSV with decimal commas and local times, {size}",
            german.to_csv(index=False, sep=";", decimal=",").encode(),
            _german,
        ),
        (
            f"Home Assistant CSV, {len(long):,} rows",
            long.to_csv(index=False).encode(),
            lambda body: _by_sensor(pd.read_csv(io.BytesIO(body), dtype=str)),
        ),
        (
            f"Home Assistant JSON, {rows:,} states",
            orjson.dumps(history),
            lambda body: _by_sensor(pd.DataFrame([state for states in orjson.loads(body) for state in states])),
        ),
        (f"JSON records, {size}", iso.to_json(orient="records").encode(), _peer(pd.read_json)),
        (
            f"JSON Lines, {size}",
            iso.to_json(orient="records", lines=True).encode(),
            _peer(partial(pd.read_json, lines=True)),
        ),
        (f"xlsx, {rows // 10:,} × 10", workbook.getvalue(), _peer(partial(pd.read_excel, engine="calamine"))),
    ]


def wide_frame(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns = {"timestamp": pd.date_range("2026-01-01", periods=rows, freq="min", tz="UTC")}
    for room in ("hall", "study"):
        columns[f"{room}_co2"] = random.integers(420, 1500, rows)
        columns[f"{room}_temperature"] = random.normal(21, 1.5, rows).round(2)
        columns[f"{room}_humidity"] = random.normal(45, 8, rows).round(1)
        columns[f"{room}_power"] = random.lognormal(3, 1, rows).round(2)
        columns[f"{room}_motion"] = random.choice(["on", "off"], rows)
    return pd.DataFrame(columns)


def long_frame(wide: pd.DataFrame) -> pd.DataFrame:
    long = wide.melt("timestamp", var_name="entity_id", value_name="state")
    return long.rename(columns={"timestamp": "last_changed"})[["entity_id", "state", "last_changed"]]


def _peer(read: Callable[[io.BytesIO], pd.DataFrame]) -> Callable[[bytes], object]:
    def parse(body: bytes) -> object:
        frame = read(io.BytesIO(body))
        return pd.to_datetime(frame["timestamp"], utc=True, format="ISO8601"), frame.filter(like="motion") == "on"

    return parse


def _german(body: bytes) -> object:
    frame = pd.read_csv(io.BytesIO(body), sep=";", decimal=",")
    local = pd.to_datetime(frame["timestamp"], format="%d.%m.%Y %H:%M:%S")
    return local.dt.tz_localize(ZONE, ambiguous="infer"), frame.filter(like="motion") == "on"


def _by_sensor(frame: pd.DataFrame) -> object:
    times = pd.to_datetime(frame["last_changed"], utc=True, format="ISO8601")
    values = pd.to_numeric(frame["state"].replace({"on": "1", "off": "0"}), errors="coerce")
    return dict(list(pd.DataFrame({"time": times, "value": values}).groupby(frame["entity_id"])))


if __name__ == "__main__":
    run(measure)
