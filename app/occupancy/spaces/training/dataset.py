"""Gather what a home's model learns from."""

from dataclasses import dataclass

from sqlalchemy import Connection

from occupancy.model import TrainingData, TrainingOptions
from occupancy.preparation.columns import fed_sensors, input_sensors, label_columns
from occupancy.preparation.examples import prepare
from occupancy.preparation.window import load_window
from occupancy.readings import Labels, Readings, Times
from occupancy.readings.times import EARLIEST
from occupancy.spaces.training.basis import HomeSensors, parent_key
from occupancy.store.homes import Home
from occupancy.store.labels import list_exclusions, load_labels, ready
from occupancy.store.readings import load_periods, load_readings
from occupancy.store.sensors import Sensor, newest_time
from occupancy.store.spaces import Space
from occupancy.store.vectors import load_vectors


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

    def load(name: str, starts: Times, ends: Times) -> Readings:
        return load_periods(connection, fed_sensors(sensors[name]).values(), starts, ends)

    newest = max((at for own in sensors.values() if (at := newest_time(input_sensors(own))) is not None), default=None)
    stated = {name: load_labels(connection, space.id, ready()) for name, space in home.spaces.items()}
    readings, start = load_window(load, sensors, stated.values(), newest, days)
    return {
        name: _dataset(connection, home, space, sensors[name], readings[name], stated[name], start)
        for name, space in home.spaces.items()
    }


def _dataset(
    connection: Connection,
    home: Home,
    space: Space,
    sensors: dict[str, Sensor],
    readings: Readings,
    stated: Labels,
    start: int | None,
) -> Dataset:
    # A holiday that is left out of a home or a floor is left out of its rooms too.
    holders = [home.spaces[name] for name in (space.name, *home.ancestors(space.name))]
    raw = TrainingData(
        readings,
        load_vectors(connection, space.id),
        stated,
        excluded=[(x.start_at, x.end_at) for holder in holders for x in list_exclusions(connection, holder.id)],
        start=start,
        name=space.name,
        parent=parent_key(home, space.name),
    )
    truths = load_readings(connection, label_columns(sensors).values(), EARLIEST if start is None else start)
    data, units = prepare(raw, sensors, truths)
    total = sum(sensor.readings for sensor in sensors.values())
    return Dataset(data, training_options(home.top), sensors, units, total)
