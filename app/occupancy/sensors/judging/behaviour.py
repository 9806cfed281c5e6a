"""What the pattern of an on/off sensor says that it is."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from occupancy.readings import DAY, HOUR, MINUTE, Series, Times
from occupancy.sensors.kinds import Kind
from occupancy.sensors.limits import ENOUGH_SPELLS, sticks
from occupancy.sensors.steps import even_times, held, sampled, spells_on


@dataclass(frozen=True, slots=True)
class Behaviour:
    """lengths: of its spells on. span: of its history. share: of the time that it is on."""

    lengths: Times
    span: int
    share: float

    @classmethod
    def of(cls, states: Series, end: int) -> "Behaviour":
        """end: of the space's history, until which its last value holds."""
        if not len(states):
            return cls(np.empty(0, np.int64), 0, 0.0)
        end = max(end, int(states.times[-1]))
        values = sampled(states.merged(Series.of([end], states.values[-1:])), 2000)
        return cls(
            spells_on(states, end).lengths, end - int(states.times[0]), float(values.mean()) if len(values) else 0
        )

    @property
    def rests_on(self) -> bool:
        """As a status or a setting does."""
        return self.span >= DAY and self.share > 0.85

    @property
    def follows_the_day(self) -> bool:
        """On once in each day, for about half of it, as a flag for daylight or darkness is."""
        once = abs(len(self.lengths) - self.span / DAY) <= 1.5
        return self.span >= 3 * DAY and once and 0.42 < self.share < 0.75

    @property
    def stays_on(self) -> bool:
        """Through whole stays, as a radar does and an infrared sensor does not."""
        long = self.lengths[self.lengths > 20 * MINUTE]
        usual = len(long) >= max(2, self.span / (3 * DAY)) and long.sum() > 0.5 * self.lengths.sum()
        return bool(usual and not sticks(Kind.PRESENCE, self.lengths[:-1], self.span))

    @property
    def rests_either_way(self) -> bool:
        return sticks(Kind.MOTION, self.lengths, self.span)

    @property
    def is_slow(self) -> bool:
        return bool(len(self.lengths) and np.median(self.lengths) > 10 * MINUTE)


def sees_only_movement(states: Series, end: int) -> bool:
    """It is hardly ever on for long, and mostly comes back within minutes, so its "off" is no sign of leaving."""
    spells = spells_on(states, end)
    lengths, pauses = spells.lengths, spells.starts[1:] - spells.ends[:-1]
    if len(lengths) < ENOUGH_SPELLS:
        return False
    return bool(lengths[lengths > 10 * MINUTE].sum() < 0.1 * lengths.sum() and np.median(pauses) < 10 * MINUTE)


def off_at_night(states: Series, timezone: str) -> bool:
    """Clearly more than by day."""
    times = even_times(states)
    zone = ZoneInfo(timezone)
    hours = np.array([datetime.fromtimestamp(at / 1000, zone).hour for at in times.tolist()])
    off = held(states, times) == 0
    night, day = off[(hours >= 1) & (hours < 6)], off[(hours >= 10) & (hours < 21)]
    return bool(len(night) and len(day) and night.mean() > day.mean() + 0.3)


def higher_while_off(states: Series, level: Series) -> bool:
    """The level, such as that of CO2, an hour later."""
    times = even_times(states)
    state, values = held(states, times), held(level, times + HOUR)
    off, on = (values[(state == side) & np.isfinite(values)] for side in (0, 1))
    return bool(len(off) and len(on) and np.median(off) > np.quantile(on, 0.75))
