"""Rename, merge, exclude and purge sensors."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from sqlalchemy import Connection

from occupancy.errors import ConflictError, InvalidInputError, NotFoundError
from occupancy.preparation.columns import LABEL, PREDICTION
from occupancy.readings import Series, Vectors, sensor_name
from occupancy.readings.names import MAX_NAME_LENGTH
from occupancy.readings.times import EARLIEST
from occupancy.readings.units import conversion, in_unit, standard_unit
from occupancy.sensors.faults import HABIT_PERIOD
from occupancy.sensors.kinds import Kind
from occupancy.spaces.ingest.report import kind_of
from occupancy.spaces.service import Service
from occupancy.store.erasing import delete_sensor, delete_vectors
from occupancy.store.readings import add_readings, load_readings
from occupancy.store.sensors import Sensor, load_sensors, update_sensor
from occupancy.store.spaces import Space, update_space
from occupancy.store.vectors import add_vectors, load_vectors

_VAGUE = (Kind.UNKNOWN, Kind.IGNORED)
_ALIKE = ({Kind.MOTION, Kind.PRESENCE}, {Kind.DOOR, Kind.OUTSIDE_DOOR, Kind.WINDOW, Kind.CONTACT})


def change_sensor(
    service: Service, name: str, sensor: str, new_name: str | None, changes: dict[str, Any], *, overwrite: bool = False
) -> str:
    """changes: `kind` and `excluded`. overwrite: a merge may replace readings. Returns the sensor's name."""
    with service.changing(name) as (connection, space):
        found = _find(connection, space, sensor)
        if new_name is not None and (wanted := _valid_name(new_name)) != found.name:
            kind, merged = _kind(connection, found), wanted in load_sensors(connection, space.id)
            _rename(connection, space, found, wanted, overwrite)
            found = load_sensors(connection, space.id)[wanted]
            _keep_kind(connection, found, kind, merged=merged)
        if changes.get("kind") and found.device_class == LABEL:
            changes = changes | {"device_class": None}  # a column of truth becomes a sensor again
        if changes:
            update_sensor(connection, found.id, **changes)
    return found.name


def purge_sensor(service: Service, name: str, sensor: str) -> None:
    """Delete it and all of its readings. It comes back if a hub goes on sending it."""
    with service.changing(name) as (connection, space):
        found = _find(connection, space, sensor)
        delete_sensor(connection, found)
        _move_column(connection, space, found.name, None)
        update_space(
            connection, space.id, renames={old: new for old, new in space.renames.items() if new != found.name}
        )


def _find(connection: Connection, space: Space, text: str) -> Sensor:
    sensors, name = load_sensors(connection, space.id), sensor_name(text)
    if name in sensors:
        return sensors[name]
    hint = f"It is now {space.renames[name]!r}." if name in space.renames else f"It has: {', '.join(sensors)}."
    raise NotFoundError(f"The space {space.name!r} has no sensor {name!r}. {hint}")


def _valid_name(text: str) -> str:
    name = sensor_name(text)
    if not 0 < len(name) <= MAX_NAME_LENGTH or name in (".", ".."):
        raise InvalidInputError(f"A sensor's name must have 1 to {MAX_NAME_LENGTH} characters, and be more than dots.")
    return name


def _rename(connection: Connection, space: Space, sensor: Sensor, name: str, overwrite: bool) -> None:
    if space.renames.get(name, sensor.name) != sensor.name:
        raise ConflictError(
            f"{name!r} is a former name of {space.renames[name]!r}, and hubs and older versions may still use it. "
            f"Choose another name, or {space.renames[name]!r} to merge the two."
        )
    if target := load_sensors(connection, space.id).get(name):
        _merge(connection, sensor, target, overwrite)
    else:
        update_sensor(connection, sensor.id, name=name)
    _move_column(connection, space, sensor.name, name)
    renames = {old: name if new == sensor.name else new for old, new in space.renames.items() if old != name}
    update_space(connection, space.id, renames=renames | {sensor.name: name})


def _kind(connection: Connection, sensor: Sensor) -> str:
    recent = load_readings(connection, [sensor], (sensor.last_at or 0) - HABIT_PERIOD)
    return kind_of(sensor, recent.get(sensor.name) or Series.of((), ()))


def _keep_kind(connection: Connection, sensor: Sensor, former: str, *, merged: bool) -> None:
    """Its kind may have been told from its name, and must not go with it."""
    present = _kind(connection, sensor)
    if former not in (present, *_VAGUE) and (present == Kind.UNKNOWN or not merged):
        update_sensor(connection, sensor.id, kind=str(former))


def _merge(connection: Connection, source: Sensor, target: Sensor, overwrite: bool) -> None:
    """One device took over from the other. The result keeps the target's kind and the successor's unit."""
    if source.unit and target.unit and standard_unit(source.unit) != standard_unit(target.unit):
        raise ConflictError(
            f"{source.name!r} is in {source.unit} and {target.name!r} in {target.unit}, so they cannot be one sensor."
        )
    if source.device_class != target.device_class and {source.device_class, target.device_class} & {LABEL, PREDICTION}:
        raise ConflictError(f"Only one of {source.name!r} and {target.name!r} is a sensor, so they cannot be merged.")
    kinds = _kind(connection, source), _kind(connection, target)
    if len(set(kinds) - {*_VAGUE}) > 1 and not any(alike.issuperset(kinds) for alike in _ALIKE):
        raise ConflictError(
            f"{source.name!r} measures {kinds[0]} and {target.name!r} {kinds[1]}, so they cannot be one sensor. "
            "If a kind is wrong, set it first."
        )
    stored = load_readings(connection, (source, target))
    if not overwrite and len(stored) == 2 and (clashes := _clashes(*stored.values())):
        raise ConflictError(
            f"{source.name!r} and {target.name!r} have different readings at the same time, {clashes:,} in all. "
            "Choose another name, or overwrite them with those of the sensor that started later."
        )
    # Columns of rows without times have no history, and still a class and a unit.
    merged = joined(stored.values()) if stored else Series.of((), (), target.units or source.units, target.device_class)
    delete_sensor(connection, source)
    delete_sensor(connection, target)
    add_readings(connection, target.space_id, {target.name: merged})
    made = load_sensors(connection, target.space_id)[target.name]
    update_sensor(
        connection,
        made.id,
        kind=target.kind or source.kind,
        role=target.role or source.role,
        excluded=target.excluded and source.excluded,
    )


def joined(histories: Iterable[Series]) -> Series:
    """Those of devices that took over from one another, as one."""
    return reduce(_taken_over, sorted(histories, key=_first_report))


def _first_report(series: Series) -> int:
    reports = series.times[np.isfinite(series.values)]
    return int(reports[0]) if len(reports) else EARLIEST


def _clashes(one: Series, other: Series) -> int:
    other = in_unit(other, one.unit) if one.unit else other
    _, ours, theirs = np.intersect1d(one.times, other.times, assume_unique=True, return_indices=True)
    return int((np.abs(one.values[ours] - other.values[theirs]) > 1e-9).sum())


def _taken_over(retired: Series, successor: Series) -> Series:
    # A hub goes on calling the old device unavailable, which says nothing about the new one.
    retired = retired.take((retired.times < _first_report(successor)) | np.isfinite(retired.values))
    # Nor does a gap in the new one's record undo a reading of the old.
    successor = successor.take(np.isfinite(successor.values) | ~np.isin(successor.times, retired.times))
    if not (unit := successor.unit or retired.unit):
        return retired.merged(successor)
    return replace(in_unit(retired, unit).merged(in_unit(successor, unit)), units=((0, unit),))


def _move_column(connection: Connection, space: Space, name: str, to: str | None) -> None:
    """In the rows without times. With None the column is dropped."""
    table = load_vectors(connection, space.id)
    if table is None or name not in table.names:
        return
    others = [other for other in table.names if other != name]
    moved = table.select(tuple(dict.fromkeys(others if to is None else [*others, to])))
    if to is not None:
        scale, offset = conversion(table.units.get(name), table.units.get(to))
        column = moved.rows[:, moved.names.index(to)]
        np.copyto(column, table.rows[:, table.names.index(name)] * scale + offset, where=np.isnan(column))
        if name in table.units:
            moved.units.setdefault(to, table.units[name])
    delete_vectors(connection, space.id)
    if len(rows := moved.rows[np.isfinite(moved.rows).any(axis=1)]):
        add_vectors(connection, space.id, Vectors(moved.names, rows, moved.units))
