"""A number that becomes a thousand times smaller or larger, because its unit changed and nothing said so."""

from dataclasses import dataclass

import numpy as np

from occupancy.readings import HOUR, Series, Values
from occupancy.sensors.coding import best_split
from occupancy.sensors.kinds import Kind

_PREFIXED = (Kind.POWER, Kind.ENERGY, Kind.CO2, Kind.VOC, Kind.UNKNOWN)
_ENOUGH = 12  # readings, on each side of a change


@dataclass(frozen=True, slots=True)
class Scale:
    """Readings from `changed_at` on are multiplied by `factor`.

    standby, peak: a power's usual range above zero, by which a change is known when it has not been learnt.
    """

    changed_at: int | None = None
    factor: float = 1.0
    standby: float = 0.0
    peak: float = 0.0

    def factors(self, series: Series) -> Values:
        """What to multiply each reading by."""
        learnt = np.where(series.times >= (self.changed_at or 0), self.factor, 1.0)
        if not self.standby:
            return learnt
        values = series.values * learnt
        if self.standby >= 0.1:  # in watts. No meter tells milliwatts apart, so its standby in kilowatts gives it away.
            factor, own = 1e3, values > 3e-3 * self.peak
            fine = np.abs(values * 10 - np.round(values * 10)) > 1e-6
            other = fine & (values > 0.5e-3 * self.standby) & (values < 2e-3 * self.standby)
        else:
            factor, own = 1e-3, (values > 0) & (values < 300 * self.standby)
            other = (values > max(500 * self.standby, 10 * self.peak)) & (self.peak < 20)
        telling = np.maximum.accumulate(np.where(own | other, np.arange(1, len(values) + 1), 0))
        return learnt * np.where(np.append(False, other & ~own)[telling], factor, 1.0)

    def last_change(self, series: Series) -> tuple[int, float] | None:
        """When the readings last changed their scale, and by what factor."""
        factors = self.factors(series)
        steps = np.flatnonzero(factors[1:] != factors[:-1])
        return (int(series.times[steps[-1] + 1]), factors[steps[-1]] / factors[steps[-1] + 1]) if len(steps) else None


def learn_scale(kind: Kind, series: Series) -> Scale:
    positive = series.take(series.values > 0)
    if kind not in _PREFIXED or len(positive) < 2 * _ENOUGH:
        return Scale()
    changed_at, factor = _change_of_meter(positive) if kind is Kind.ENERGY else _change(positive)
    if kind is not Kind.POWER:
        return Scale(changed_at, factor)
    standby, peak = np.quantile(positive.values * Scale(changed_at, factor).factors(positive), [0.1, 0.99])
    return Scale(changed_at, factor, float(standby), float(peak))


def _change_of_meter(positive: Series) -> tuple[int | None, float]:
    """Its total jumps, and unlike after a reset, it then counts in steps of another size."""
    steps = Series(positive.times[1:], np.diff(positive.values))
    steps = steps.take(steps.values > 0)
    about, factor = _change(steps) if len(steps) >= 2 * _ENOUGH else (None, 1.0)
    jumps = positive.times[1:][np.abs(np.diff(np.log10(positive.values)) + np.log10(factor)) < 0.3]
    return (int(jumps[np.abs(jumps - about).argmin()]), factor) if about and len(jumps) else (None, 1.0)


def _change(positive: Series) -> tuple[int | None, float]:
    """Its low and its high values all move by three powers of ten."""
    logs = np.log10(positive.values)
    split = best_split(logs)
    if min(split, len(logs) - split) < _ENOUGH or positive.times[-1] - positive.times[split] < 6 * HOUR:
        return None, 1.0
    before, after = (np.quantile(side, [0.1, 0.9]) for side in np.split(logs, [split]))
    for powers in (3, -3):
        if (np.abs(before - after - powers) < 0.5).all():
            return int(positive.times[split]), 10.0**powers
    return None, 1.0
