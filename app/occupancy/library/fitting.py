"""Fit a model to a table, by the steps that the service takes after an upload."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from occupancy.defaults import TRAINING_DAYS
from occupancy.errors import InvalidInputError, NotEnoughDataError
from occupancy.formats import ReadOptions, Skip, Upload
from occupancy.library.fitted import FittedModel
from occupancy.library.history import Column, during, span
from occupancy.library.tables import Moment, Table, read, read_moment, warn_of
from occupancy.model import TOP, TrainingData, TrainingOptions, train
from occupancy.preparation.columns import LABEL, fed_sensors, input_sensors, label_columns
from occupancy.preparation.examples import prepare
from occupancy.preparation.rooms import makes_a_home, readings_by_space
from occupancy.preparation.screening import screen
from occupancy.preparation.window import load_window
from occupancy.readings import Labels, Readings, Times, Vectors, iso_time, now, sensor_name
from occupancy.readings.labels import TOO_LONG
from occupancy.readings.names import space_name, timezone_name
from occupancy.readings.times import EARLIEST, LATEST, MAX_TIME_AHEAD
from occupancy.sensors.kinds import Kind


def fit(
    table: Table,
    *,
    name: str = "default",
    timezone: str | None = None,
    label: str | None = None,
    labels: Table | None = None,
    room_labels: Mapping[str, Table] | None = None,
    kinds: Mapping[str, str] | None = None,
    exclude: Iterable[tuple[Moment, Moment]] = (),
    days: int | None = TRAINING_DAYS,
    features: Literal["activity", "raw"] = "activity",
    max_components: int = 16,
    seed: int = 0,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sensor: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> FittedModel:
    """Learn a room from its readings, or a home if a `room` or `area` column names several.

    table: a path, a file's bytes, a pandas or Polars frame, an Arrow table, or a dict of columns.
    name: the room's or the home's. A name such as "bedroom" or "hall" is a hint of how it is used.
    timezone: the home's, in which times without a zone are read. By default the table's own, or else UTC.
    label: a column that holds the truth. It is never a feature.
    labels: a table with the columns `start`, `end` and `occupied`. room_labels: one such table for each room.
    kinds: by sensor, what it is, where its name does not tell. "ignored" leaves it out.
    exclude: periods not to learn from, such as holidays.
    days: how many of the last days to learn from, or None for all.
    date_order, decimal, sensor: settle what a file leaves open.
    progress: called with the fraction done.
    """
    _check_settings(days, features, max_components)
    name, timezone = space_name(name), timezone_name(timezone) if timezone else None
    reading = ReadOptions(timezone=timezone, date_order=date_order, decimal=decimal, sensor=sensor)
    upload = read(table, replace(reading, by_room=True, latest=now() + MAX_TIME_AHEAD))
    options = TrainingOptions(timezone or upload.home_zone or "UTC", features, max_components, seed)
    upload = upload if makes_a_home(upload) else upload.as_one_space()
    history = readings_by_space([name], name, upload)
    history = {space: history[space] for space in sorted(history, key=lambda space: (space != name, space))}
    columns = _columns(history, {name: upload.vectors}, label, kinds or {})
    sheets = dict(room_labels or {}) | ({} if labels is None else {name: labels})
    stated = _stated(history, name, upload, sheets, replace(reading, timezone=options.timezone))
    excluded = [_period(start, end, options.timezone) for start, end in exclude]
    first, newest = span(own[n] for space, own in history.items() for n in input_sensors(columns[space]) if n in own)

    def load(space: str, starts: Times, ends: Times) -> Readings:
        return during(history[space], fed_sensors(columns[space]), starts, ends)

    def fit_on(last_days: int | None) -> FittedModel:
        window, start = load_window(load, columns, stated.values(), newest, last_days)
        spaces, units, fed = {}, {}, {}
        for space, own in history.items():
            key, parent, vectors = (TOP, None, upload.vectors) if space == name else (space, TOP, None)
            since = np.array([EARLIEST if start is None else start])
            truths = during(own, label_columns(columns[space]), since, np.array([LATEST]))
            raw = TrainingData(window[space], vectors, stated[space], None, excluded, start, name=space, parent=parent)
            data, units[key] = prepare(raw, columns[space], truths)
            spaces[key] = screen(data, options.timezone, history.keys() - {space}, first, newest).data
            fed[key] = {n: own[n] for n in fed_sensors(columns[space]) if n in own}
        model = train(spaces, options, progress)
        return FittedModel(name, model, units, fed, upload.row_times, upload.vectors, tuple(upload.notes))

    try:
        return fit_on(days)
    except NotEnoughDataError:
        return fit_on(None)


def _check_settings(days: int | None, features: str, max_components: int) -> None:
    if features not in ("activity", "raw"):
        raise InvalidInputError(f"features must be 'activity' or 'raw', not {features!r}.")
    if max_components < 1 or (days is not None and days < 1):
        raise InvalidInputError("max_components and days must be at least 1.")


def _columns(
    history: dict[str, Readings], vectors: dict[str, Vectors | None], label: str | None, kinds: Mapping[str, str]
) -> dict[str, dict[str, Column]]:
    """By space, and then by name in order of name."""
    truth, chosen = label and sensor_name(label), {sensor_name(name): kind for name, kind in kinds.items()}
    if unknown := [kind for kind in chosen.values() if kind not in list(Kind)]:
        raise InvalidInputError(f"{unknown[0]!r} is no kind of sensor. There are: {', '.join(Kind)}.")
    columns = {}
    for space, readings in history.items():
        own = {name: Column(name, None, ()) for name in untimed.names} if (untimed := vectors.get(space)) else {}
        own |= {name: Column(name, series.device_class, series.units) for name, series in readings.items()}
        columns[space] = {
            name: Column(name, LABEL if name == truth else own[name].device_class, own[name].units, chosen.get(name))
            for name in sorted(own)
        }
    names = sorted({name for own in columns.values() for name in own})
    if absent := [name for name in (truth, *chosen) if name is not None and name not in names]:
        raise InvalidInputError(f"The table has no column or sensor {absent[0]!r}. There are: {', '.join(names)}.")
    return columns


def _stated(
    spaces: Iterable[str], top: str, upload: Upload, sheets: Mapping[str, Table], options: ReadOptions
) -> dict[str, Labels]:
    """The labels of each space, apart from those of a column."""
    stated = dict.fromkeys(spaces, Labels.of()) | {top: upload.labels}
    for space, sheet in sheets.items():
        if space not in stated:
            raise InvalidInputError(f"There are labels for {space!r}, but the spaces are: {', '.join(stated)}.")
        if not len(labels := read(sheet, options).labels):
            raise InvalidInputError("A table of labels needs the columns start, end and occupied.")
        stated[space] = stated[space].followed_by(labels)
    for labels in stated.values():
        if (long := labels.too_long).any():
            warn_of(Skip(f"the label {TOO_LONG}", int(long.sum()), f"from {iso_time(labels.starts[long].item(0))}"))
    return {space: labels.take(~labels.too_long) for space, labels in stated.items()}


def _period(start: Moment, end: Moment, timezone: str) -> tuple[int, int]:
    first, last = read_moment(start, timezone), read_moment(end, timezone)
    if first > last:
        raise InvalidInputError(f"The excluded period from {start} ends before it starts.")
    return first, last
