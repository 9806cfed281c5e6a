"""Simulated tables, as a data scientist would hold them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from occupancy.readings import MINUTE
from occupancy.simulation import history_csv, simulate
from occupancy.simulation.homes import SINGLE
from tests.support.rooms import room


def held(series, times):
    return np.append(np.nan, series.values)[series.times.searchsorted(times, "right")]


@cache
def office(zone="UTC"):
    """A week, with a row every five minutes and a column for each sensor."""
    readings = room().readings
    times = np.arange(readings["co2"].times[0], readings["co2"].times[-1], 5 * MINUTE)
    columns = {name: pa.array(held(series, times), from_pandas=True) for name, series in readings.items()}
    return pa.table({"time": pa.array(times, pa.timestamp("ms", zone)), **columns})


@cache
def flat():
    home = replace(SINGLE, people=(replace(SINGLE.people[0], has_phone=True),))
    return history_csv(simulate(home, days=3).readings, room_column=True)
