"""A space's readings, labels and predictions as CSV."""

from collections.abc import Iterator

import numpy as np

from app.errors import ConflictError
from app.estimator import predict
from app.formats import labels_csv, predictions_csv, readings_csv, vectors_csv
from app.readings import DAY, Readings, iso_times
from app.spaces.answering.predictions import Row
from app.spaces.answering.served import ServedModel
from app.spaces.service import Service
from app.store.labels import load_labels
from app.store.readings import load_readings
from app.store.sensors import load_sensors
from app.store.vectors import load_vectors

_PAGE = 30 * DAY


def download_readings(service: Service, name: str, start: int, end: int) -> Iterator[bytes]:
    """A space that has only rows without times gives those."""
    with service.reading(name) as (connection, space):
        readings = load_readings(connection, load_sensors(connection, space.id).values(), start, end)
        vectors = None if readings else load_vectors(connection, space.id)
    if vectors:
        return vectors_csv(vectors)
    return readings_csv({name: series.take(series.times >= start) for name, series in readings.items()})


def download_labels(service: Service, name: str) -> Iterator[bytes]:
    with service.reading(name) as (connection, space):
        return labels_csv(load_labels(connection, space.id))


def download_predictions(service: Service, name: str, start: int, end: int, version: int | None) -> Iterator[bytes]:
    """One at each time that any of the model's sensors reported."""
    with service.reading(name) as (connection, space):
        number = space.active_version if version is None else version
        if number is None:
            raise ConflictError(f"The space {name!r} has no model yet. Send its history to POST /fit.")
        served = ServedModel.load(connection, space, load_sensors(connection, space.id), number)
        readings = served.inputs(served.history(connection, start, end))
    return predictions_csv(_predictions(served, readings, start))


def _predictions(served: ServedModel, readings: Readings, start: int) -> Iterator[Row]:
    if not readings:
        return
    times = np.unique(np.concatenate([series.times[series.times >= start] for series in readings.values()]))
    for page in np.split(times, np.flatnonzero(np.diff(times // _PAGE)) + 1) if len(times) else ():
        for at, row in zip(iso_times(page), predict(served.model, readings, page).rows(), strict=True):
            yield row | {"at": at, "model_version": served.number}
