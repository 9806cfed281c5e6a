"""Gather what a space's model learns from."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from occupancy.estimator import LOOKBACK, TrainingData, TrainingOptions
from occupancy.readings import DAY, Labels, Readings, Series, Values, Vectors, merge_readings
from occupancy.readings.times import EARLIEST
from occupancy.readings.units import in_unit, standard_unit
from occupancy.sensors.kinds import Kind
from occupancy.spaces.ingest.report import LABEL
from occupancy.spaces.training.basis import input_sensors
from occupancy.store.labels import list_exclusions, load_labels
from occupancy.store.readings import load_periods, load_readings
from occupancy.store.sensors import Sensor, load_sensors, newest_time
from occupancy.store.spaces import Space
from occupancy.store.vectors import load_vectors

_MAX_OLD_LABELS = 100
_ENOUGH_DAYS = 14


@dataclass(frozen=True, slots=True)
class Dataset:
    """units: those that `data` is in. readings: how many the space held in all."""

    data: TrainingData
    options: TrainingOptions
    sensors: dict[str, Sensor]
    units: dict[str, str]
    readings: int


def load_dataset(connection: Connection, space: Space, days: int | None) -> Dataset:
    """The last `days` before the newest reading, and before a long gap in them; or with None the whole history."""
    sensors = load_sensors(connection, space.id)
    inputs = input_sensors(sensors)
    truths = {name: s for name, s in sensors.items() if not s.excluded and s.device_class == LABEL}
    newest = newest_time(inputs)
    start = None if newest is None or days is None else newest - days * DAY
    readings = load_readings(connection, inputs.values(), EARLIEST if start is None else start - LOOKBACK)
    if start is not None and days is not None and (resumed_after := _before_gap(readings, start, days)) is not None:
        start = resumed_after - days * DAY
        readings = load_readings(connection, inputs.values(), start - LOOKBACK)

    stated = load_labels(connection, space.id)
    labels = Labels.of()
    for series in load_readings(connection, truths.values(), EARLIEST if start is None else start).values():
        labels = labels.followed_by(labels_from(series))
    if start is not None:
        readings = merge_readings(_around(connection, inputs, stated.take(stated.starts < start)), readings)

    units = {name: standard_unit(sensor.units[0][1]) for name, sensor in inputs.items() if sensor.units}
    vectors, vector_labels = _split_labels(load_vectors(connection, space.id), inputs, truths)
    data = TrainingData(
        readings={name: in_unit(s, units[name]) if name in units else s for name, s in sorted(readings.items())},
        vectors=vectors,
        labels=labels.followed_by(stated),
        vector_labels=vector_labels,
        excluded=[(period.start_at, period.end_at) for period in list_exclusions(connection, space.id)],
        start=start,
    )
    options = TrainingOptions(
        timezone=space.timezone or "UTC",
        features=space.features,
        max_components=space.max_components,
        seed=space.seed,
        kinds={name: Kind(sensor.kind) for name, sensor in inputs.items() if sensor.kind},
    )
    total = sum(sensor.readings for sensor in sensors.values())
    return Dataset(data, options, sensors, (vectors.units if vectors else {}) | units, total)


def _before_gap(readings: Readings, start: int, days: int) -> int | None:
    """The last reading before a window that is nearly blank, as it is when a hub comes back after months."""
    days_heard = {day for s in readings.values() for day in np.unique(s.times[s.times > start] // DAY).tolist()}
    if len(days_heard) >= min(_ENOUGH_DAYS, days / 2):
        return None
    return max((s.between(start, start).times.item(0) for s in readings.values() if s.times[0] <= start), default=None)


def _around(connection: Connection, sensors: dict[str, Sensor], labels: Labels) -> Readings:
    """Answers that a user gave must go on teaching after the training window has moved past them."""
    newest = slice(-_MAX_OLD_LABELS, None)
    return load_periods(connection, sensors.values(), labels.starts[newest] - LOOKBACK, labels.ends[newest])


def labels_from(column: Series) -> Labels:
    """A column's cells each speak for their own moment, unless it records changes only, as a hub does."""
    times, values = column.times, column.values
    changes_only = len(column) >= 10 and np.mean(values[1:] != values[:-1]) > 0.9
    ends = np.append(times[1:] - 1, times[-1]) if changes_only else times
    known = values >= 0
    counts = values if (values > 1).any() else np.full(len(values), np.nan)
    return Labels(times, ends, values > 0, counts).take(known)


def _split_labels(
    vectors: Vectors | None, inputs: dict[str, Sensor], truths: dict[str, Sensor]
) -> tuple[Vectors | None, Values | None]:
    if vectors is None:
        return None, None
    features = vectors.select(tuple(name for name in vectors.names if name in inputs))
    columns = vectors.select(tuple(name for name in vectors.names if name in truths))
    return features, np.fmax.reduce(columns.rows, axis=1) if columns.names else None
