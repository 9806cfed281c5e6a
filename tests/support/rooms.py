"""Simulated history for tests."""

from functools import cache

from occupancy.formats import readings_csv
from occupancy.readings import DAY
from occupancy.simulation.separate_rooms import simulate_rooms

END = 20_500 * DAY  # Monday 2026-02-16, at midnight


@cache
def room(name="Office", days=7, end=END, seed=0):
    return simulate_rooms(end, days, seed)[name]


def as_csv(readings, after=0, until=2**62):
    pieces = {name: s.take((s.times > after) & (s.times <= until)) for name, s in readings.items()}
    return b"".join(readings_csv({name: series for name, series in pieces.items() if len(series)}))
