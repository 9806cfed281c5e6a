"""How much life the sensors themselves show each day. A model that expects people would see them on a holiday too."""

from collections.abc import Mapping

import numpy as np

from occupancy.readings import DAY, MINUTE, Readings, Series, Times, Values
from occupancy.sensors.kinds import DETECTORS, Kind
from occupancy.sensors.steps import held

_STEP = 15 * MINUTE
_STEPS_A_DAY = DAY // _STEP
_MOVED_BY_PEOPLE = (Kind.DOOR, Kind.OUTSIDE_DOOR, Kind.CONTACT)
# Timers and daylight move these too, so they speak only where no other sensor does.
_SWITCHED = (Kind.POWER, Kind.LIGHT, Kind.MEDIA, Kind.SWITCH, Kind.DEVICE_COUNT, Kind.PERSON)
_CO2_DRIFT = 0.15  # by how much of its level CO2 wanders in an empty room


def daily_life(readings: Readings, kinds: Mapping[str, Kind], end: int, days: int) -> Values:
    """(sensors, days) up to `end`, for the sensors that people move. 0 is nobody, and NaN unknown.

    Each sensor has a scale of its own.
    """
    edges = end - _STEP * np.arange(days * _STEPS_A_DAY + 1)[::-1]
    rows = []
    for name, series in readings.items():
        if len(series) and kinds[name] is Kind.CO2:
            rows.append(_breathing(series, edges))
        elif len(series) and kinds[name] in (*DETECTORS, *_MOVED_BY_PEOPLE):
            rows.append(_stirring(series, edges, kinds[name] in DETECTORS))
    rows = rows or [_switching(s, edges) for name, s in readings.items() if len(s) and kinds[name] in _SWITCHED]
    life = np.array(rows).reshape(len(rows), days)
    # Gauges report every day, so where there are some, a day without any reading is a gap in the record.
    if any(kind in (Kind.CO2, Kind.TEMPERATURE, Kind.HUMIDITY) for kind in kinds.values()):
        life[:, sum(_counts(series.times, edges[::_STEPS_A_DAY]) for series in readings.values()) == 0] = np.nan
    return life


def days_in_use(life: Values) -> int | None:
    """None if no sensor can tell."""
    known = np.isfinite(life).any(axis=0)
    return int((life > 0).any(axis=0).sum()) if known.sum() >= life.shape[1] / 2 else None


def relative_life(life: Values, usual_days: int) -> Values:
    """For each day, 1 if it is like the first `usual_days`, and NaN if no sensor can tell."""
    usual = life[:, :usual_days]
    telling = (usual > 0).sum(axis=1) >= 2
    shares = np.minimum(life[telling] / np.nanmean(usual[telling], axis=1, keepdims=True), 2)
    count = np.isfinite(shares).sum(axis=0)
    return np.where(count > 0, np.nansum(shares, axis=0) / np.maximum(count, 1), np.nan)


def _stirring(series: Series, edges: Times, while_on: bool) -> Values:
    """Quarters of an hour with activity. One a day may be a false trigger."""
    values = held(series, edges[:-1])
    active = _counts(series.times[1:][series.values[1:] > series.values[:-1]], edges) > 0
    if while_on:
        active |= values > 0
    return _where_known(np.maximum(active.reshape(-1, _STEPS_A_DAY).sum(axis=1) - 1.0, 0), values)


def _switching(series: Series, edges: Times) -> Values:
    """Quarters of an hour in which the value doubles."""
    doublings = series.times[1:][series.values[1:] > 2 * np.abs(series.values[:-1])]
    active = _counts(doublings, edges) > 0
    return _where_known(active.reshape(-1, _STEPS_A_DAY).sum(axis=1), held(series, edges[:-1]))


def _breathing(series: Series, edges: Times) -> Values:
    """The day's greatest rise, as a ratio, so that a sensor's calibration hardly matters."""
    values = held(series, edges[:-1])
    levels = np.log(np.maximum(values, 1e-9)).reshape(-1, _STEPS_A_DAY)
    rises = np.fmax.reduce(levels - np.fmin.accumulate(levels, axis=1), axis=1)
    reported = _counts(series.times, edges[::_STEPS_A_DAY]) > 0
    return _where_known(np.where(reported, np.maximum(rises - _CO2_DRIFT, 0), np.nan), values)


def _counts(times: Times, edges: Times) -> Times:
    return np.diff(np.searchsorted(times, edges, side="right"))


def _where_known(life: Values, values: Values) -> Values:
    return np.where(np.isfinite(values).reshape(-1, _STEPS_A_DAY).mean(axis=1) > 0.5, life, np.nan)
