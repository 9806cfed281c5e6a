"""A simulated room with three stays a day, and the ways in which devices report them."""

import numpy as np

from occupancy.formats import read_value
from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Series
from occupancy.sensors.channels import SpaceSensors, find_channels
from occupancy.sensors.steps import Spells, held, union

START = 20_000 * DAY
END = START + 14 * DAY
NAN = float("nan")


def stays(plan=((9, 12), (13.5, 17), (20, 21.5)), days=14):
    hours = np.array([(24 * day + first, 24 * day + last) for day in range(days) for first, last in plan], float)
    hours += np.random.default_rng(0).uniform(-0.5, 0.5, hours.shape)
    return Spells(*(START + hours.T * HOUR).astype(np.int64))


STAYS, NIGHTS = stays(), stays(((23, 31),), days=13)
ALWAYS = Spells(np.array([START + HOUR]), np.array([END]))


def bursts(spells=STAYS, pause=(20, 300), hold=60, seed=1):
    """When a detector is on during the spells. The pause and the hold are in seconds."""
    rng, starts = np.random.default_rng(seed), []
    for at, end in zip(*spells, strict=True):
        while at < end:
            starts.append(at)
            at += int((hold + rng.uniform(*pause)) * SECOND)
    return union(np.array(starts), np.array(starts) + hold * SECOND)


MOVES = bursts()


def both(*spells):
    return union(*map(np.concatenate, zip(*spells, strict=True)))


def switched(spells, on=1, off=0, name="sensor.x", **description):
    """Changes only. States may be texts, as the sensor `name` would send them."""
    on, off = (read_value(state, name)[0] if isinstance(state, str) else state for state in (on, off))
    times = np.append(START, np.column_stack(spells).ravel())
    return Series.of(times, np.append(off, np.tile([on, off], len(spells.starts))), **description)


def gauge(spells, rest, busy, noise, step=5 * MINUTE, unit=None, device_class=None):
    times = np.arange(START, END, step)
    values = rest + (busy - rest) * spells.cover(times) + np.random.default_rng(2).normal(0, noise, len(times))
    return Series.of(times, values, ((0, unit),) if unit else (), device_class)


def until(series, end):
    return series.take(series.times <= end)


def then(series, *readings):
    """With more readings, each (milliseconds after the history's end, value)."""
    return series.merged(Series.of([END + after for after, _ in readings], [value for _, value in readings]))


def room(readings, name="study", kinds=None):
    """The channels and the reasons for leaving out, each by sensor."""
    channels, left_out = find_channels({"": SpaceSensors(name, readings, kinds or {})}, "UTC")
    return {channel.sensor: channel for channel in channels}, left_out[""]


def channel(name, series):
    return room({name: series})[0][name]


def at(series, *times):
    """None for NaN."""
    return [None if np.isnan(value) else value for value in held(series, np.array(times)).tolist()]


def follows(cleaned, spells, within=2 * MINUTE):
    """It comes on with each spell, and is off soon after and until the next."""
    times = np.arange(START + HOUR, spells.ends[-1], 3 * MINUTE)
    outside = times[union(spells.starts - within, spells.ends + within).cover(times) == 0]
    inside = np.minimum(spells.starts + within, (spells.starts + spells.ends) // 2)
    return bool((held(cleaned, inside) == 1).mean() > 0.98 and (held(cleaned, outside) == 0).mean() > 0.995)
