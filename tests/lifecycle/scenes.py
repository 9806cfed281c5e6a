"""Things that happen to a simulated office after its first two weeks."""

from dataclasses import replace

import numpy as np

from occupancy.readings import DAY, MINUTE, Series
from tests.support.rooms import END, as_csv, room

DAYS = 63
START = END - DAYS * DAY  # a Monday


def day(number):
    return START + int(number * DAY)


def usual(name="Office"):
    return dict(room(name, DAYS).readings)


def bare(readings):
    """As in a plain table, where only a sensor's name tells what it is."""
    return {name: Series(series.times, series.values) for name, series in readings.items()}


def days(readings, first, last):
    return as_csv(readings, day(first), day(last))


def spliced(series, first, last, middle):
    """With `middle` in place of those days."""
    inside = (middle.times > day(first)) & (middle.times <= day(last))
    return series.take((series.times <= day(first)) | (series.times > day(last))).merged(middle.take(inside))


def holiday(readings, first, last):
    """Nobody comes. Daylight and the sensors' noise go on."""
    times, rng = np.arange(day(first) + MINUTE, day(last), 2 * MINUTE), np.random.default_rng(0)
    sun = -np.cos(2 * np.pi * (times % DAY) / DAY)
    empty = {
        "motion": Series.of(times[:1], [0]),
        "desk_power": Series.of(times[:1], [2]),
        "tv_power": Series.of(times[:1], [2]),
        "co2": Series.of(times, np.round(425 + rng.normal(0, 7, len(times)))),
        "illuminance": Series.of(times, np.round(100 * np.maximum(sun - 0.25, 0))),
        "temperature": Series.of(times, np.round(20.3 + 0.4 * sun, 1)),
    }
    return {name: spliced(s, first, last, empty[name]) if name in empty else s for name, s in readings.items()}


def stuck(readings, name, value, first, last=DAYS, every=10 * MINUTE):
    times = np.arange(day(first) + MINUTE, day(last), every)
    return readings | {name: spliced(readings[name], first, last, Series.of(times, np.full(len(times), value)))}


def rescaled(readings, name, first, scale=1, offset=0):
    """Another device reports under the same name."""
    series = readings[name]
    values = np.where(series.times > day(first), series.values * scale + offset, series.values)
    return readings | {name: replace(series, values=values)}


def swapped(readings, old, new, first):
    """Another device takes over under a name of its own."""
    series = readings[old]
    return readings | {old: series.take(series.times <= day(first)), new: series.take(series.times > day(first))}
