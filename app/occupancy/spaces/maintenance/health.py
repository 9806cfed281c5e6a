"""Each sensor's kind and health."""

from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy import Connection

from occupancy.readings import DAY, HOUR, Readings, Series, iso_time, now
from occupancy.readings.units import conversion, standard_unit
from occupancy.sensors.faults import HABIT_PERIOD, Fault, find_faults
from occupancy.sensors.kinds import Kind
from occupancy.sensors.scale import learn_scale
from occupancy.sensors.verdicts import Verdict, in_standard_unit
from occupancy.spaces.ingest.report import judge_stored, kind_shown, verdict_of
from occupancy.store.homes import load_home
from occupancy.store.readings import load_readings
from occupancy.store.sensors import Sensor, newest_time
from occupancy.store.spaces import Space

Health = Literal["ok", "stale", "stuck", "never_seen", "unit_changed"]

_UNIT_NOTICE = 7 * DAY
_NOTHING = Series.of((), ())


class Condition(NamedTuple):
    """since: when the fault began. left_out: why it is not used, if it is not."""

    kind: str
    health: Health = "ok"
    detail: str | None = None
    since: int | None = None
    left_out: str | None = None


def assess_sensors(connection: Connection, space: Space, sensors: dict[str, Sensor]) -> dict[str, Condition]:
    """Reads four weeks of each sensor, however long its history is."""
    newest = newest_time(sensors)
    if newest is None:
        return {name: unexamined(sensor) for name, sensor in sensors.items()}
    readings = _recent(connection, sensors, newest)
    verdicts = judge_stored(sensors, readings, space, load_home(connection, space).spaces)
    faults = _faults(readings, verdicts, sensors, newest)
    # A recording ends before its space was made. A space that has been fed since is expected to go on.
    if newest > space.created_at + HOUR and now() > newest + HOUR:
        later = _faults(readings, verdicts, sensors, now())
        faults = {name: fault for name, fault in later.items() if fault.health == "stale"} | faults
    return {
        name: _condition(sensor, verdict.kind, in_standard_unit(readings.get(name, _NOTHING)), faults.get(name), newest)
        if (verdict := verdicts.get(name)) and not verdict.reason
        else _unwatched(sensor, verdict)
        for name, sensor in sensors.items()
    }


def unexamined(sensor: Sensor) -> Condition:
    """What can be said without its readings."""
    return _unwatched(sensor, verdict_of(sensor))


def _unwatched(sensor: Sensor, verdict: Verdict | None) -> Condition:
    return Condition(kind_shown(sensor, verdict), left_out=verdict.reason if verdict else None)


def _faults(readings: Readings, verdicts: dict[str, Verdict], sensors: dict[str, Sensor], at: int) -> dict[str, Fault]:
    """An excluded sensor, which a pet may set off, bears no witness against the others."""
    trusted = {name: verdict for name, verdict in verdicts.items() if not sensors[name].excluded}
    excluded = {name: verdict for name, verdict in verdicts.items() if name not in trusted}
    return find_faults(readings, trusted, at) | find_faults(readings, excluded, at)


def _recent(connection: Connection, sensors: dict[str, Sensor], newest: int) -> Readings:
    """A sensor that fell silent long ago is judged by the weeks before it did."""
    starts = {name: (s.last_at if s.last_at is not None else newest) - HABIT_PERIOD for name, s in sensors.items()}
    readings: Readings = {}
    for day in {start // DAY for start in starts.values()}:
        readings |= load_readings(connection, (sensors[n] for n in sensors if starts[n] // DAY == day), day * DAY)
    return readings


def _condition(sensor: Sensor, kind: Kind, series: Series, fault: Fault | None, newest: int) -> Condition:
    if len(series) == sensor.readings and np.isnan(series.values).all():
        return Condition(kind, "never_seen", "It has never reported a value.")
    if fault:
        return Condition(kind, fault.health, fault.detail, fault.since)
    if len(sensor.units) > 1:
        (_, old), (since, new) = sensor.units[-2:]
        converts = standard_unit(old) == standard_unit(new)
        if newest - since < (_UNIT_NOTICE if converts else HABIT_PERIOD):
            remedy = "Its readings are converted." if converts else "Exclude it, or the period before, if they differ."
            detail = f"Its unit changed from {old} to {new} at {iso_time(since)}. {remedy}"
            return Condition(kind, "unit_changed", detail, since)
    if kind == Kind.TEMPERATURE and (jump := _switch_of_scale(series)) is not None:
        detail = f"At {iso_time(jump)} it jumped as if between °F and °C. Upload its history again with the units."
        return Condition(kind, "unit_changed", detail, jump)
    if (change := learn_scale(kind, series).last_change(series)) and newest - change[0] < _UNIT_NOTICE:
        since, way = change[0], "smaller" if change[1] < 1 else "larger"
        detail = f"At {iso_time(since)} its readings became 1,000 times {way}, as in another unit. They are converted."
        return Condition(kind, "unit_changed", detail, since)
    return Condition(kind)


def _switch_of_scale(series: Series) -> int | None:
    """Many exports carry no units, so a change shows only in the values."""
    known = series.known()
    if len(known) < 6:
        return None
    after = int(np.abs(np.diff(known.values)).argmax()) + 1
    if not 3 <= after <= len(known) - 3:
        return None
    celsius, fahrenheit = sorted(float(np.median(side)) for side in np.split(known.values, [after]))
    scale, offset = conversion("°F", "°C")
    sudden = abs(known.values[after] - known.values[after - 1]) > 0.7 * (fahrenheit - celsius) > 15
    return int(known.times[after]) if sudden and abs(fahrenheit * scale + offset - celsius) < 5 else None
