"""Gather what a home's model learns from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from occupancy.model import LOOKBACK, TrainingData, TrainingOptions
from occupancy.readings import DAY, Labels, Readings, Series, Times, Values, Vectors, merge_readings
from occupancy.readings.times import EARLIEST
from occupancy.readings.units import in_unit, standard_unit
from occupancy.sensors.kinds import Kind
from occupancy.spaces.ingest.report import LABEL
from occupancy.spaces.training.basis import HomeSensors, fed_sensors, input_sensors, key_of, parent_key
from occupancy.store.homes import Home
from occupancy.store.labels import list_exclusions, load_labels, ready
from occupancy.store.readings import load_periods, load_readings
from occupancy.store.sensors import Sensor, newest_time
from occupancy.store.spaces import Space
from occupancy.store.vectors import load_vectors

_MAX_OLD_LABELS = 100
_ENOUGH_DAYS = 14


@dataclass(frozen=True, slots=True)
class Dataset:
    """One space's. units: those that `data` is in. readings: how many the space held in all."""

    data: TrainingData
    options: TrainingOptions
    sensors: dict[str, Sensor]
    units: dict[str, str]
    readings: int


def training_options(top: Space) -> TrainingOptions:
    return TrainingOptions(top.timezone or "UTC", top.features, top.max_components, top.seed)


def load_datasets(connection: Connection, home: Home, sensors: HomeSensors, days: int | None) -> dict[str, Dataset]:
    """By name: the last `days` before the home's newest reading, and before a long gap; or with None everything."""

    def load_from(start: int) -> dict[str, Readings]:
        return {name: load_readings(connection, fed_sensors(own).values(), start) for name, own in sensors.items()}

    newest = max((at for own in sensors.values() if (at := newest_time(input_sensors(own))) is not None), default=None)
    start = None if newest is None or days is None else newest - days * DAY
    readings = load_from(EARLIEST if start is None else start - LOOKBACK)
    stated = {name: load_labels(connection, space.id, ready()) for name, space in home.spaces.items()}
    if start is not None and days is not None:
        inputs = [own[n] for name, own in readings.items() for n in input_sensors(sensors[name]) if n in own]
        if (resumed_after := _before_gap(inputs, start, days)) is not None:
            start = resumed_after - days * DAY
            readings = load_from(start - LOOKBACK)
        # Answers that a user gave must go on teaching after the training window has moved past them.
        starts, ends = _periods_before(stated.values(), start)
        for name, own in sensors.items():
            older = load_periods(connection, fed_sensors(own).values(), starts - LOOKBACK, ends)
            readings[name] = merge_readings(older, readings[name])
    return {
        name: _dataset(connection, home, space, sensors[name], readings[name], stated[name], start)
        for name, space in home.spaces.items()
    }


def by_key(home: Home, datasets: dict[str, Dataset]) -> dict[str, TrainingData]:
    return {key_of(home, name): dataset.data for name, dataset in datasets.items()}


def _dataset(
    connection: Connection,
    home: Home,
    space: Space,
    sensors: dict[str, Sensor],
    readings: Readings,
    stated: Labels,
    start: int | None,
) -> Dataset:
    inputs = input_sensors(sensors)
    truths = {name: s for name, s in sensors.items() if not s.excluded and s.device_class == LABEL}
    labels = Labels.of()
    for series in load_readings(connection, truths.values(), EARLIEST if start is None else start).values():
        labels = labels.followed_by(labels_from(series))
    units = {name: standard_unit(sensor.units[0][1]) for name, sensor in inputs.items() if sensor.units}
    vectors, vector_labels = _split_labels(load_vectors(connection, space.id), inputs, truths)
    # A holiday that is left out of a home or a floor is left out of its rooms too.
    holders = [home.spaces[name] for name in (space.name, *home.ancestors(space.name))]
    data = TrainingData(
        readings={name: in_unit(s, units[name]) if name in units else s for name, s in sorted(readings.items())},
        vectors=vectors,
        labels=labels.followed_by(stated),
        vector_labels=vector_labels,
        excluded=[(x.start_at, x.end_at) for holder in holders for x in list_exclusions(connection, holder.id)],
        start=start,
        kinds={name: Kind(sensor.kind) for name, sensor in inputs.items() if sensor.kind},
        name=space.name,
        parent=parent_key(home, space.name),
    )
    total = sum(sensor.readings for sensor in sensors.values())
    return Dataset(data, training_options(home.top), sensors, (vectors.units if vectors else {}) | units, total)


def _before_gap(inputs: list[Series], start: int, days: int) -> int | None:
    """The last reading before a window that is nearly blank, as it is when a hub comes back after months."""
    days_heard = {day for s in inputs for day in np.unique(s.times[s.times > start] // DAY).tolist()}
    if len(days_heard) >= min(_ENOUGH_DAYS, days / 2):
        return None
    return max((s.between(start, start).times.item(0) for s in inputs if s.times[0] <= start), default=None)


def _periods_before(stated: Iterable[Labels], start: int) -> tuple[Times, Times]:
    """The starts and ends of the labels before `start`, up to an equal share for each space that has some."""
    old = [labels.take(labels.starts < start) for labels in stated]
    newest = slice(-(_MAX_OLD_LABELS // max(sum(len(labels) > 0 for labels in old), 1)), None)
    return np.concatenate([x.starts[newest] for x in old]), np.concatenate([x.ends[newest] for x in old])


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
