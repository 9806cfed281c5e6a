"""A sensor as the model reads it."""

from dataclasses import dataclass, field

import numpy as np

from occupancy.readings import Series
from occupancy.readings.units import in_unit
from occupancy.sensors.coding import Coding
from occupancy.sensors.kinds import DETECTORS, Kind
from occupancy.sensors.limits import Limits
from occupancy.sensors.scale import Scale
from occupancy.sensors.steps import (
    BRIEF_DROPOUT,
    Spells,
    bridged,
    ends_of,
    held,
    opposite,
    overwritten,
    spells_on,
    union,
)
from occupancy.sensors.words import is_word, without_words

_RESUME_WITHIN = 256  # readings


@dataclass(frozen=True)
class Channel:
    """space, sensor: where its readings are stored. room: the key of the space that it speaks of.

    hold: the milliseconds for which a detector stays on after the last movement.
    """

    space: str
    sensor: str
    room: str
    kind: Kind
    binary: bool
    hold: float = 0.0
    unit: str | None = None
    coding: Coding = field(default_factory=Coding)
    limits: Limits = field(default_factory=Limits)
    scale: Scale = field(default_factory=Scale)

    def clean(self, series: Series, alive: Series | None = None) -> Series:
        """Changes between 1, 0 and NaN if it is binary, and otherwise numbers on one scale.

        What it gives up to any time depends only on the readings until then. It may go on after the last of them.
        alive: from `feed_alive`. A detector that was on when the feed failed may have sent an "off" that was lost.
        """
        series = in_unit(series, self.unit) if self.unit else series
        if not self.binary:
            series = without_words(series)
            return bridged(Series(series.times, series.values * self.scale.factors(series), series.units))
        states = bridged(self.coding.states(series))
        doubts = [spells.longer_than(limit) for spells, limit in self.limits.suspects(states).values()]
        if alive is not None and self.kind in (*DETECTORS, Kind.MEDIA, Kind.ROOM_TRACKER, Kind.VACUUM):
            doubts.append(_unconfirmed(states, alive))
        if doubts:
            states = overwritten(states, union(*map(np.concatenate, zip(*doubts, strict=True))), np.nan)
        return states.changes()

    def clean_further(self, cleaned: Series, series: Series, since: int) -> Series:
        """`clean` of a number's series, given what that was before the readings from `since` on were added.

        Only the scale depends on the distant past. So cleaning can resume at a number that it then scales as before.
        """
        first = int(series.times.searchsorted(since))
        start = max(first - _RESUME_WITHIN, 0)
        earlier = series.values[start:first]
        if len(numbers := np.flatnonzero(np.isfinite(earlier) & (earlier != 0) & ~is_word(earlier))):
            tail = self.clean(series.take(slice(start + numbers.item(-1), None)))
            if cleaned.values[kept := cleaned.times.searchsorted(tail.times[0])] == tail.values[0]:
                times, values = (cleaned.times[:kept], tail.times), (cleaned.values[:kept], tail.values)
                return Series(np.concatenate(times), np.concatenate(values), tail.units)
        return self.clean(series)


def _unconfirmed(states: Series, alive: Series) -> Spells:
    """From an outage that began while it was on, until its next reading."""
    starts = spells_on(opposite(alive)).longer_than(BRIEF_DROPOUT).starts
    starts = starts[held(states, starts) == 1]
    return Spells(starts, ends_of(states)[states.times.searchsorted(starts, side="right") - 1])
