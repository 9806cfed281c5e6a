"""A space's readings, labels and predictions as CSV.

Histories are read a page at a time, each in a transaction of its own, so that a slow client holds nothing open.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np
from sqlalchemy import Connection

from app.errors import ConflictError
from app.estimator import predict
from app.formats import labels_csv, predictions_csv, readings_csv, vectors_csv
from app.readings import iso_times
from app.spaces.answering.predictions import Row
from app.spaces.answering.served import ServedModel
from app.spaces.service import Service
from app.store.chunks import page_end
from app.store.labels import load_labels
from app.store.readings import load_page
from app.store.sensors import Sensor, load_sensors
from app.store.spaces import Space
from app.store.vectors import load_vectors

_ROWS_AT_ONCE = 20_000


def download_readings(service: Service, name: str, start: int, end: int) -> Iterator[bytes]:
    """A space that has only rows without times gives those."""
    with service.reading(name) as (connection, space):
        sensors = [sensor for sensor in load_sensors(connection, space.id).values() if sensor.readings]
        vectors = None if sensors else load_vectors(connection, space.id)
    return vectors_csv(vectors) if vectors else _readings(service, space, sensors, start, end)


def download_labels(service: Service, name: str, start: int, end: int) -> Iterator[bytes]:
    with service.reading(name) as (connection, space):
        labels = load_labels(connection, space.id)
    return labels_csv(labels.take((labels.ends >= start) & (labels.starts <= end)))


def download_predictions(service: Service, name: str, start: int, end: int, version: int | None) -> Iterator[bytes]:
    """One at each time that any of the model's sensors reported."""
    with service.reading(name) as (connection, space):
        number = space.active_version if version is None else version
        if number is None:
            raise ConflictError(f"The space {name!r} has no model yet. Send its history to POST /fit.")
        served = ServedModel.load(connection, space, load_sensors(connection, space.id), number)
    return predictions_csv(_predictions(service, space, served, start, end))


def _readings(service: Service, space: Space, sensors: list[Sensor], start: int, end: int) -> Iterator[bytes]:
    yield from readings_csv({})  # the header
    for sensor in sensors:
        position, device_class = start, sensor.device_class
        while position <= end:
            with _unchanged(service, space, [sensor]) as connection:
                page, position = load_page(connection, sensor, position, end)
            yield from islice(readings_csv({sensor.name: replace(page, device_class=device_class)}), 1, None)
            device_class = None if len(page) else device_class


def _predictions(service: Service, space: Space, served: ServedModel, start: int, end: int) -> Iterator[Row]:
    sensors = [served.sensors[name] for name in served.feeds]
    while sensors and start <= end:
        with _unchanged(service, space, sensors) as connection:
            last = page_end(connection, [sensor.id for sensor in sensors], start, end)
            readings = served.inputs(served.history(connection, start, last))
        reports = (series.times[series.times >= start] for series in readings.values())
        times = np.unique(np.concatenate([np.empty(0, np.int64), *reports]))
        for low in range(0, len(times), _ROWS_AT_ONCE):
            moments = times[low : low + _ROWS_AT_ONCE]
            for at, row in zip(iso_times(moments), predict(served.model, readings, moments).rows(), strict=True):
                yield row | {"at": at, "model_version": served.number}
        start = last + 1


@contextmanager
def _unchanged(service: Service, space: Space, sensors: Iterable[Sensor]) -> Iterator[Connection]:
    """A download that breaks off is noticed. One that lacks a sensor, or has it in the wrong unit, is not."""
    with service.database.read() as connection:
        present = set(map(_identity, load_sensors(connection, space.id).values()))
        if not present.issuperset(map(_identity, sensors)):
            raise ConflictError("A sensor was renamed, deleted or given another unit during the download. Try again.")
        yield connection


def _identity(sensor: Sensor) -> object:
    """The first unit covers all earlier readings, so its start means nothing, and moves with the first reading."""
    return sensor.id, sensor.name, sensor.units and sensor.units[0][1], sensor.units[1:]
