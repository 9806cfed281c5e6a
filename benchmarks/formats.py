"""Reading each format, beside pandas. Both sides end with numbers and UTC times. The data is simulated."""

import gzip
import io
from collections.abc import Callable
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
        ours, theirs = interleaved(partial(read_upload, body, options), partial(peer, body), rounds=rounds)
        rows.append(Row(f"Read {name}", ours, peer=theirs, peer_name="pandas", goal=2))

    if rooms := [path.read_bytes() for path in real_rooms()]:
        read_room = _peer(pd.read_csv)
        ours, theirs = interleaved(
            lambda: [read_upload(room, options) for room in rooms], lambda: list(map(read_room, rooms)), rounds=rounds
        )
        rows.append(Row(f"Read the CSVs of {len(rooms)} real rooms", ours, peer=theirs, peer_name="pandas", goal=2))

    frame = wide_frame(5_000 if quick else 50_000)
    readings, long = read_upload(frame.to_csv(index=False).encode(), options).readings, long_frame(frame)
    ours, theirs = interleaved(
        lambda: b"".join(readings_csv(readings)), lambda: long.to_csv(index=False), rounds=rounds
    )
    rows.append(Row(f"Write CSV, {len(long):,} readings", ours, peer=theirs, peer_name="pandas", goal=2))

    live = ReadOptions(default_time=1_800_000_000_000)
    readings_sent = [b'{"co2": %d}' % number for number in range(1000)]
    (seconds,) = interleaved(lambda: [read_upload(body, live) for body in readings_sent], rounds=rounds)
    rows.append(Row("Read one JSON reading", seconds * 1000, unit="µs", goal=30))

    batch = wide_frame(100).iloc[:, :6].to_csv(index=False).encode()
    ours, theirs = interleaved(partial(read_upload, batch, options), partial(_peer(pd.read_csv), batch), rounds=50)
    return [*rows, Row("Read wide CSV, 100 × 5", ours, peer=theirs, peer_name="pandas", goal=2)]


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
