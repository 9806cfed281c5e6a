"""A space's readings, labels and predictions as CSV.

Each holds what was stored when it was asked for, whatever is renamed, merged or deleted while it is being sent.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from threading import Lock

import numpy as np
from sqlalchemy import Connection

from occupancy.chores import trim_memory
from occupancy.errors import ConflictError
from occupancy.formats import labels_csv, predictions_csv, readings_csv, vectors_csv
from occupancy.formats.downloads import Answers
from occupancy.model import LOOKBACK
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.service import Service
from occupancy.spaces.transfer.streams import Pieces, prepared
from occupancy.store.chunks import page_end
from occupancy.store.labels import load_labels
from occupancy.store.readings import load_page
from occupancy.store.sensors import Sensor, load_sensors
from occupancy.store.snapshot import copy_readings, empty_snapshot
from occupancy.store.vectors import load_vectors

_ROWS_AT_ONCE = 10_000
_REPLAYING = Lock()


@prepared
def download_readings(service: Service, name: str, start: int, end: int) -> Pieces:
    """A space that has only rows without times gives those."""
    with empty_snapshot() as snapshot:
        with service.reading(name) as (connection, space):
            sensors = [sensor for sensor in load_sensors(connection, space.id).values() if sensor.readings]
            vectors = None if sensors else load_vectors(connection, space.id)
            copy_readings(connection, snapshot, sensors, start, end)
        yield b""
        yield from vectors_csv(vectors) if vectors else _readings(snapshot, sensors, start, end)


def download_labels(service: Service, name: str, start: int, end: int) -> Pieces:
    with service.reading(name) as (connection, space):
        labels = load_labels(connection, space.id)
    return labels_csv(labels.take((labels.ends >= start) & (labels.starts <= end)))


@prepared
def download_predictions(service: Service, name: str, start: int, end: int, version: int | None) -> Pieces:
    """One at each time that any sensor that the model uses, in any space of the home, reported."""
    with empty_snapshot() as snapshot:
        with service.reading(name) as (connection, space):
            served = ServedModel.load(connection, space, version)
            if served.number is None or served.model_for(name) is None:
                raise ConflictError(f"The space {name!r} has no model yet. Upload its history first.")
            copy_readings(connection, snapshot, served.heard, start - LOOKBACK, end)
        yield b""
        yield from predictions_csv(_predictions(snapshot, served, name, start, end))


def _readings(snapshot: Connection, sensors: list[Sensor], start: int, end: int) -> Iterator[bytes]:
    yield from readings_csv({})  # the header
    for sensor in sensors:
        position, device_class = start, sensor.device_class
        while position <= end:
            page, position = load_page(snapshot, sensor, position, end)
            yield from islice(readings_csv({sensor.name: replace(page, device_class=device_class)}), 1, None)
            device_class = None if len(page) else device_class


def _predictions(snapshot: Connection, served: ServedModel, name: str, start: int, end: int) -> Iterator[Answers]:
    def next_rows() -> Answers:
        """Loads its readings anew, so that none are held while a slow client reads."""
        nonlocal start
        last = page_end(snapshot, [sensor.id for sensor in served.heard], start, end)
        readings = served.history(snapshot, start, last)
        used = (readings[served.key(room)].get(n) for room, feeds in served.feeds.items() for n in feeds.used.values())
        reports = (series.times[series.times >= start][: _ROWS_AT_ONCE + 1] for series in used if series)
        times, later = np.split(np.unique(np.concatenate([np.empty(0, np.int64), *reports])), [_ROWS_AT_ONCE])
        start = int(later[0]) if len(later) else last + 1
        answers, which = served.predict(readings, times, [name])[name].distinct() if len(times) else ([], [])
        return times.copy(), [answer | {"model_version": served.version_for(name)} for answer in answers], which

    while served.heard and start <= end:
        yield _alone(next_rows)


def _alone(work: Callable[[], Answers]) -> Answers:
    """Replaying a home takes tens of MiB, and each thread that did it would keep them."""
    with _REPLAYING:
        answers = work()
        trim_memory()
    return answers
