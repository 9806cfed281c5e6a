"""A space's readings, whether they lie in chunks or in the journal."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from occupancy.readings import DAY, Readings, Series, Times
from occupancy.readings.paging import one_by_one
from occupancy.readings.series import UnitSpans, merge_units
from occupancy.readings.times import EARLIEST, LATEST
from occupancy.readings.units import in_unit, room_scale, standard_unit
from occupancy.store.chunks import merge_into_chunks, page_end, read_chunks
from occupancy.store.journal import clear_journal, read_journal
from occupancy.store.sensors import Sensor, add_sensor, load_sensors, newest_time, update_sensor

_FEWEST_TO_TELL = 24  # a live reading with no unit is in the one that its sensor last reported
MAX_UNIT_SPANS = 8


@dataclass(frozen=True, slots=True)
class Added:
    """new: at times not seen before. changed: at known times, with another value."""

    new: int = 0
    changed: int = 0


def load_readings(
    connection: Connection, sensors: Iterable[Sensor], start: int = EARLIEST, end: int = LATEST
) -> Readings:
    """Readings from `start` to `end`, and the one that holds at `start`. Sensors with none are left out."""
    return _load(connection, list(sensors), [(start, end)])


def load_periods(connection: Connection, sensors: Iterable[Sensor], starts: Times, ends: Times) -> Readings:
    """`load_readings` for each of many periods, without what lies between them."""
    wanted = {sensor.name: sensor for sensor in sensors if sensor.first_at is not None}
    if not wanted or not len(starts):
        return {}
    known = min(sensor.first_at or 0 for sensor in wanted.values()), newest_time(wanted)
    order = np.argsort(starts)
    starts, reach = starts[order].clip(*known), np.maximum.accumulate(ends[order])
    gaps = np.flatnonzero(starts[1:] > np.maximum(reach[:-1], known[0]))
    periods = zip(starts[np.append(0, gaps + 1)].tolist(), reach[np.append(gaps, -1)].tolist(), strict=True)
    return _load(connection, list(wanted.values()), list(periods))


def load_page(connection: Connection, sensor: Sensor, start: int, end: int) -> tuple[Series, int]:
    """The first of its readings from `start` to `end`, and where the next page starts."""
    end = page_end(connection, [sensor.id], start, end)
    series = load_readings(connection, [sensor], start, end).get(sensor.name) or Series.of((), ())
    return series.take(series.times >= start), end + 1


def _load(connection: Connection, wanted: list[Sensor], periods: list[tuple[int, int]]) -> Readings:
    tails = read_journal(connection, wanted[0].space_id, until=periods[-1][1]) if wanted else {}
    readings = {}
    for sensor in wanted:
        parts = []
        for start, end in periods:
            series = read_chunks(connection, sensor.id, start, end)
            parts.append((series.merged(tails[sensor.id]) if sensor.id in tails else series).between(start, end))
        if len(series := Series.merged(*parts) if parts[1:] else parts[0]):
            readings[sensor.name] = replace(series, units=sensor.units, device_class=sensor.device_class)
    return readings


def add_readings(connection: Connection, space_id: int, readings: Readings) -> dict[str, Added]:
    """Store each reading once, and fold the journal in. The space must be locked."""
    known = load_sensors(connection, space_id)
    tails = read_journal(connection, space_id)
    clear_journal(connection, space_id)
    for sensor in known.values():
        if sensor.id in tails:
            merge_into_chunks(connection, sensor.id, tails[sensor.id])
            update_sensor(connection, sensor.id, readings=sensor.readings, last_at=sensor.last_at)
    return {
        name: _add_series(connection, known.get(name) or add_sensor(connection, space_id, name), series)
        for name, series in one_by_one(readings)
    }


def in_steady_unit(sensor: Sensor | None, series: Series) -> Series:
    """Once a unit has changed to and fro, new readings are converted to the last one, and no more changes are kept."""
    units = (sensor.units if sensor else ()) + series.units
    if not series.units or len(units) <= MAX_UNIT_SPANS:
        return series
    return in_unit(series, (sensor and sensor.unit) or units[-1][1])


def _add_series(connection: Connection, sensor: Sensor, series: Series) -> Added:
    if series.device_class not in (None, sensor.device_class):
        update_sensor(connection, sensor.id, device_class=series.device_class)
    if not len(series):
        return Added()
    sensor, series = _with_scales_told(connection, sensor, in_steady_unit(sensor, series))
    series = _fitted_between_stored(connection, sensor, series)
    added = Added(*merge_into_chunks(connection, sensor.id, series))
    first, last = int(series.times[0]), int(series.times[-1])
    update_sensor(
        connection,
        sensor.id,
        units=_units_with(sensor, series.units, first, last),
        readings=sensor.readings + added.new,
        first_at=first if sensor.first_at is None else min(first, sensor.first_at),
        last_at=last if sensor.last_at is None else max(last, sensor.last_at),
    )
    return added


def _with_scales_told(connection: Connection, sensor: Sensor, series: Series) -> tuple[Sensor, Series]:
    """Readings with no unit take that of the others, unless they are a room's temperatures, which tell their own."""
    units = sensor.units + series.units
    if sensor.first_at is None or sensor.last_at is None or bool(sensor.units) == bool(series.units):
        return sensor, series
    if standard_unit(units[-1][1]) != "°C" or (sensor.units and len(series) < _FEWEST_TO_TELL):
        return sensor, series
    stored = replace(read_chunks(connection, sensor.id, sensor.last_at - 7 * DAY, LATEST), units=sensor.units)
    named, bare = (stored, series) if sensor.units else (series, stored)
    if room_scale(in_unit(named, "°C").values) != "°C" or not (scale := room_scale(bare.values)):
        return sensor, series
    if sensor.units:
        return sensor, replace(series, units=((int(series.times[0]), scale),))
    return replace(sensor, units=((sensor.first_at, scale),)), series


def _fitted_between_stored(connection: Connection, sensor: Sensor, series: Series) -> Series:
    """A unit holds for a period. Readings that fall between stored ones of another unit are therefore converted."""
    units = {unit for _, unit in sensor.units + series.units}
    if not (sensor.units and series.units) or len(units) == 1 or len(set(map(standard_unit, units))) > 1:
        return series
    first, last = int(series.times[0]), int(series.times[-1])
    stored = read_chunks(connection, sensor.id, first, last)
    times = stored.times[np.isfinite(stored.values)]
    kept = times[(first < times) & (times < last) & ~np.isin(times, series.times)]
    if (_units_at(sensor.units, kept) == _units_at(series.units, kept)).all():
        return series
    wanted, values = _units_at(sensor.units, series.times), series.values
    for unit in units:
        values = np.where(wanted == unit, in_unit(series, unit).values, values)
    return replace(series, values=values, units=())


def _units_at(units: UnitSpans, times: Times) -> NDArray[np.str_]:
    spans = np.searchsorted([start for start, _ in units[1:]], times, side="right")
    return np.array([unit for _, unit in units])[spans]


def _units_with(sensor: Sensor, units: UnitSpans, first: int, last: int) -> UnitSpans:
    """A piece of history speaks for its own period only. Readings before and after it keep their units."""
    if not units or not sensor.units or sensor.first_at is None or sensor.last_at is None:
        return merge_units(sensor.units + units)
    stored = ((sensor.first_at, sensor.units[0][1]), *sensor.units[1:])
    after = [unit for start, unit in stored if start <= last + 1][-1:] if last < sensor.last_at else []
    return merge_units(
        (
            *(span for span in stored if not first <= span[0] <= last),
            *((max(start, first), unit) for start, unit in ((first, units[0][1]), *units[1:])),
            *((last + 1, unit) for unit in after),
        )
    )
