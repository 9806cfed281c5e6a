"""What moves a sensor with nobody there: the sun, and machines that switch themselves.

`excess` is how far a sensor read above its floor at `times`.
"""

import numpy as np

from occupancy.features.numeric import REST_RANK
from occupancy.features.scaling import EVEN_SHARE, otsu_threshold
from occupancy.readings import DAY, HOUR, MINUTE, Series, Times, Values

_NEXT_ROW = 20 * MINUTE
_LEAP = 3.0  # a lamp multiplies the light at least this much at once, and the sun seldom does
_FADED_SHARE = 0.4
_CYCLE = 2 * HOUR  # a fridge or a thermostat switches on at least once in this time
_BEYOND_CYCLE = 1.3
_PUNCTUAL, _PUNCTUAL_SHARE, _ENOUGH_SWITCHINGS = 2 * MINUTE, 0.9, 8


def is_daylight(times: Times, excess: Values) -> bool:
    """Much of the bright time fades both in and out."""
    lit, adjacent = excess > otsu_threshold(np.sort(excess)), np.diff(times) <= _NEXT_ROW
    # Hourly means would make a lamp fade too.
    if np.count_nonzero(lit[1:] & adjacent & (np.diff(excess) != 0)) < 0.25 * lit.sum():
        return False
    edges = np.flatnonzero(lit[1:] != lit[:-1])
    before, after = excess[edges], excess[edges + 1]
    faded = adjacent[edges] & (np.maximum(before, after) < _LEAP * np.minimum(before, after))
    spells = np.diff(edges) * lit[edges[1:]]
    return bool(np.count_nonzero(spells) >= 2 and spells @ (faded[:-1] & faded[1:]) > _FADED_SHARE * spells.sum())


def only_cycles(times: Times, excess: Values) -> bool:
    """It reaches about as high in the quietest hours as in any."""
    quiet, busy = _peaks(times, excess)
    return quiet > 0 and busy < _BEYOND_CYCLE * quiet


def has_cycles(times: Times, excess: Values) -> bool:
    """Even its quietest hours have a load that comes near to passing for use, as a fridge does on a mains meter."""
    times, excess = times[np.isfinite(excess)], excess[np.isfinite(excess)]
    return _peaks(times, excess)[0] > 0.5 * EVEN_SHARE * otsu_threshold(np.sort(excess))


def on_a_timer(series: Series, floor: float, excess: Values) -> bool:
    """It goes on and off at the same minutes as on the day before or after. People are not so punctual."""
    series = series.known()
    active = series.values - floor > otsu_threshold(np.sort(excess[np.isfinite(excess)]))
    switched = series.times[1:][np.diff(active)]
    if len(switched) < _ENOUGH_SWITCHINGS:
        return False
    again = np.sort(np.concatenate([switched - DAY, switched + DAY]))
    punctual = again.searchsorted(switched + _PUNCTUAL) > again.searchsorted(switched - _PUNCTUAL)
    return bool(punctual.mean() > _PUNCTUAL_SHARE)


def _peaks(times: Times, excess: Values) -> tuple[float, float]:
    """The highest value within one cycle, at quiet and at busy times. Zeros for less than a day."""
    starts = np.flatnonzero(np.diff(times // _CYCLE, prepend=-1))
    if len(starts) < DAY // _CYCLE:
        return 0.0, 0.0
    quiet, busy = np.quantile(np.maximum.reduceat(excess, starts), [REST_RANK, 0.98]).tolist()
    return quiet, busy
