"""The grid of ticks on which slow state moves, and the local time of week."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from occupancy.readings import DAY, HOUR, MINUTE, Times

TICK = 5 * MINUTE
LOOKBACK = 3 * DAY
SLOT = 30 * MINUTE
DAY_SLOTS = DAY // SLOT
WEEK_SLOTS = 7 * DAY_SLOTS
NO_SLOT = WEEK_SLOTS  # for rows without times; tables by slot have one more entry for it

_EPOCH_WEEKDAY = 3


@lru_cache(maxsize=16384)
def utc_offset(hour: int, timezone: str) -> int:
    """In that hour since the epoch."""
    offset = datetime.fromtimestamp(hour * 3600, ZoneInfo(timezone)).utcoffset()
    return round(offset.total_seconds() * 1000) if offset else 0


def week_slots(times: Times, timezone: str) -> Times:
    """Half hours since Monday's local midnight."""
    hours, which = np.unique(times // HOUR, return_inverse=True)
    shifts = np.array([utc_offset(hour, timezone) for hour in hours.tolist()], dtype=np.int64)
    slots: Times = (times + shifts[which] + _EPOCH_WEEKDAY * DAY) // SLOT % WEEK_SLOTS
    return slots


@dataclass(frozen=True, slots=True)
class Clock:
    """Local time, put forward by so many hours that the residents sleep when most people do."""

    timezone: str = "UTC"
    forward: int = 0

    def slots(self, times: Times) -> Times:
        return (week_slots(times, self.timezone) + self.forward * HOUR // SLOT) % WEEK_SLOTS

    def utc_offset(self, at: int) -> int:
        return utc_offset(at // HOUR, self.timezone) + self.forward * HOUR


def hour_of_day(slots: Times) -> Times:
    return slots % DAY_SLOTS // 2


def covered(starts: Times, ends: Times, limit: int | None = None) -> Times:
    """The whole numbers in any of the inclusive ranges, ascending. Past `limit` of them, an even spread."""
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    starts[1:] = np.maximum(starts[1:], reach[:-1] + 1)
    lengths = np.maximum(reach - starts + 1, 0)
    total, passed = int(lengths.sum()), np.cumsum(lengths)
    if limit is None or total <= limit:
        numbers: Times = np.repeat(starts - passed + lengths, lengths) + np.arange(total)
        return numbers
    # Steps of the golden ratio keep the spread from beating with the day.
    steps = np.arange(limit)
    picks = np.unique(((steps + steps * 0.6180339887 % 1) * (total / limit)).astype(np.int64))
    ranges = np.searchsorted(passed, picks, side="right")
    spread: Times = (starts - passed + lengths)[ranges] + picks
    return spread
