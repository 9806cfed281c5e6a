"""Ways in which devices and their hub fail."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from occupancy.readings import DAY, HOUR, SECOND, Series, Times
from occupancy.simulation.spans import Spans, value_at


@dataclass(frozen=True)
class Fault:
    """day: when it begins, in days from the start of the history. entity: None for every device, as with a dead hub.

    stuck: the device says "on" throughout. flapping: it turns on and off every few seconds.
    dropout: it is unavailable. silent: nothing is heard of it, so that its last reading seems to hold.
    """

    kind: Literal["stuck", "flapping", "dropout", "silent"]
    entity: str | None
    day: float
    hours: float

    def spoil(self, series: Series, history_start: int, rng: np.random.Generator) -> Series:
        period = Spans.after([history_start + self.day * DAY], self.hours * HOUR)
        if self.kind == "flapping":
            gaps = rng.integers(SECOND, 20 * SECOND, int(self.hours * HOUR / SECOND / 10) + 1)
            times: Times = period.starts[0] + np.append(0, np.cumsum(gaps))
            times = times[times < period.ends[0]]
            return overwritten(series, period, Series.of(times, np.arange(1, len(times) + 1) % 2))
        said = {"stuck": [1.0], "dropout": [np.nan], "silent": []}[self.kind]
        return overwritten(series, period, Series.of(period.starts[: len(said)], said))


def with_dropouts(series: Series, starts: Times, rng: np.random.Generator) -> Series:
    periods = Spans.after(starts, rng.lognormal(np.log(240 * SECOND), 1.5, len(starts))).merged()
    return overwritten(series, periods, Series.of(periods.starts, np.full(len(periods), np.nan)))


def overwritten(series: Series, periods: Spans, instead: Series) -> Series:
    """With other readings during the periods. At the end of each, the device reports its true state again."""
    recovery = replace(series, times=periods.ends, values=value_at(series, periods.ends))
    return series.take(periods.count_at(series.times) == 0).merged(instead, recovery)
