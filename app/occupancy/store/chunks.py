"""One sensor's readings as compressed runs that do not overlap, each found by its first time."""

import numpy as np
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select

from occupancy.readings import Series
from occupancy.store.packing import pack_readings, unpack_readings
from occupancy.store.tables import chunks

CHUNK_READINGS = 2048
PAGE_CHUNKS = 64

_OF_SENSOR = chunks.c.sensor_id == bindparam("sensor")
_EARLIER = chunks.alias()
_HOLDING_START = (
    select(func.max(_EARLIER.c.first_at))
    .where(_EARLIER.c.sensor_id == bindparam("sensor"), _EARLIER.c.first_at <= bindparam("start"))
    .scalar_subquery()
)
COVERING: ColumnElement[bool] = _OF_SENSOR & chunks.c.first_at.between(
    func.coalesce(_HOLDING_START, bindparam("start")), bindparam("end")
)
_DATA = select(chunks.c.data).where(COVERING).order_by(chunks.c.first_at)
_FIRST_TIMES = select(chunks.c.first_at).where(COVERING).order_by(chunks.c.first_at)
_THE_ONE = _OF_SENSOR & (chunks.c.first_at == bindparam("start"))


def read_chunks(connection: Connection, sensor_id: int, start: int, end: int) -> Series:
    """Whole chunks, so at least the readings from the last one before `start` up to `end`."""
    found = connection.scalars(_DATA, {"sensor": sensor_id, "start": start, "end": end})
    pieces = [unpack_readings(data) for data in found]
    if not pieces:
        return Series.of((), ())
    return Series(np.concatenate([times for times, _ in pieces]), np.concatenate([values for _, values in pieces]))


def page_end(connection: Connection, sensor_ids: list[int], start: int, end: int) -> int:
    """How far towards `end` these sensors can be read from `start`, so that they give about `PAGE_CHUNKS` in all."""
    later = _OF_SENSOR & (chunks.c.first_at > start) & (chunks.c.first_at <= end)
    share = PAGE_CHUNKS // max(len(sensor_ids), 1)
    next_page = select(chunks.c.first_at).where(later).order_by(chunks.c.first_at).offset(share).limit(1)
    found = (connection.scalar(next_page, {"sensor": sensor_id}) for sensor_id in sensor_ids)
    return min((at - 1 for at in found if at is not None), default=end)


def merge_into_chunks(connection: Connection, sensor_id: int, series: Series) -> tuple[int, int]:
    """Rewrite only the chunks that change. Returns how many readings were new, and how many took another value."""
    span = {"sensor": sensor_id, "start": int(series.times[0]), "end": int(series.times[-1])}
    first_times: list[int] = list(connection.scalars(_FIRST_TIMES, span))
    cuts = [0, *np.searchsorted(series.times, first_times).tolist(), len(series)]
    added = changed = 0
    for first_at, low, high in zip([None, *first_times], cuts, cuts[1:], strict=False):
        if low == high:
            continue
        merged = series.take(slice(low, high))
        stored = Series.of((), ()) if first_at is None else read_chunks(connection, sensor_id, first_at, first_at)
        if len(stored):
            merged = stored.merged(merged)
            kept = merged.values[np.searchsorted(merged.times, stored.times)]
            differing = int(((kept != stored.values) & ~(np.isnan(kept) & np.isnan(stored.values))).sum())
            if len(merged) == len(stored) and not differing:
                continue
            changed += differing
            connection.execute(delete(chunks).where(_THE_ONE), {"sensor": sensor_id, "start": first_at})
        added += len(merged) - len(stored)
        _insert(connection, sensor_id, merged)
    return added, changed


def _insert(connection: Connection, sensor_id: int, series: Series) -> None:
    runs = (series.take(slice(low, low + CHUNK_READINGS)) for low in range(0, len(series), CHUNK_READINGS))
    rows = [
        {"sensor_id": sensor_id, "first_at": int(run.times[0]), "data": pack_readings(run.times, run.values)}
        for run in runs
    ]
    connection.execute(insert(chunks), rows)
