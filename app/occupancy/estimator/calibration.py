"""Learn from a gauge's own history what rest and activity look like on it, in whatever unit."""

from dataclasses import replace

import numpy as np

from occupancy.estimator.gauges import REST_RANK, Gauge, Past
from occupancy.estimator.recipes import recipe
from occupancy.estimator.signs import Shape, Sign
from occupancy.readings import DAY, HOUR, MINUTE, Series, Values
from occupancy.sensors.kinds import Kind

_LEAST_PATIENCE = 2 * HOUR
_MOST_PATIENCE = 14 * DAY
_STEPWISE = (Kind.SWITCH, Kind.MEDIA, Kind.DEVICE_COUNT)
_CALM_RANK = 0.6  # a slow quantity rises for less of the time than it falls or stands
_CROWD_RANK = 0.95
_LIGHT_SHARE = 1.0  # lamps are as bright for one as for many, and daylight gives faint readings
EVEN_SHARE = 0.56  # one quiet person gives less than a typical busy room


def draft_gauge(name: str, kind: Kind, series: Series, watch: float) -> Gauge:
    """Enough of a gauge to read its history with. CO2 never falls near zero, nor passes 25 times its floor."""
    gauge, known = Gauge(name, kind, 0.0, -1e30, 1e30, 0.0, watch, watch), series.values[np.isfinite(series.values)]
    if kind is Kind.CO2 and len(known):
        floor, middle = np.quantile(known, [REST_RANK, 0.5]).tolist()
        if 0 < middle < 5 * floor:
            return replace(gauge, low=0.15 * floor, high=25 * floor)
    return gauge


def calibrate_gauge(draft: Gauge, series: Series, values: Values) -> Gauge:
    """values: its known readings, evenly spread over time."""
    least, floor, most = np.quantile(values, [0.001, REST_RANK, 0.999]).tolist()
    reach = max(most - least, float(np.ptp(values)) if most == least else 0, abs(most) * 0.1) or 1e3
    rest = floor + 0.02 * (most - floor)
    active, resting = _longest_unchanged(series, rest, draft.patience)
    if draft.kind in _STEPWISE:
        active, resting = max(active, 8 * HOUR), max(resting, 2 * DAY)
    elif draft.kind in (Kind.LIGHT, Kind.POWER, Kind.ENERGY, Kind.MOTION):
        resting = max(resting, 12 * HOUR)
    patience, rest_patience = np.clip([2 * active, 2 * max(active, resting)], _LEAST_PATIENCE, _MOST_PATIENCE).tolist()
    gauge = replace(draft, floor=floor, rest=rest, patience=patience, rest_patience=rest_patience)
    if draft.kind is Kind.ENERGY or draft.low > 0:
        return gauge
    return replace(gauge, low=least - 10 * reach, high=most + 10 * reach)


def calibrate_signs(
    index: int, gauge: Gauge, series: Series, values: Values, past: Past, *, cycles: bool
) -> list[Sign]:
    """values and past: at the training rows."""
    known = values[np.isfinite(values)]
    middle, top = np.quantile(known, [0.4, 0.98]) - gauge.floor
    changes = series.times[1:][series.values[1:] != series.values[:-1]]
    slow = len(changes) > 1 and bool(np.quantile(np.diff(changes), 0.1) >= 25 * MINUTE)
    timed = np.isfinite(past.recent).sum() >= 0.2 * len(known)
    signs = []
    for sign in recipe(gauge.kind, rests=bool(middle <= 0.12 * top), slow=slow, timed=bool(timed), cycles=cycles):
        gain, offset = sign.line(past)
        amounts = values * gain + offset
        amounts = np.sort(amounts[np.isfinite(amounts)])
        if not len(amounts):
            continue
        from_rest = sign.shape is Shape.LEVEL or gauge.kind in (Kind.ENERGY, Kind.POWER)
        zero = float(amounts[int(len(amounts) * (REST_RANK if from_rest else _CALM_RANK))])
        even = (_LIGHT_SHARE if gauge.kind is Kind.LIGHT else EVEN_SHARE) * parting_point(amounts - zero)
        if even > 1e-7 * max(abs(gauge.floor), float(np.ptp(known))):
            signs.append(replace(sign, gauge=index, zero=zero, even=even))
    return signs


def parting_point(excess: Values) -> float:
    """Where rest and activity part best (Otsu's rule), on a square-root scale so that crowds do not set it.

    excess: ascending.
    """
    roots = np.sqrt(np.maximum(excess, 0))
    if len(roots) < 2:
        return 0.0
    crowd = roots[int(_CROWD_RANK * (len(roots) - 1))]
    # In a room that is seldom used, all use lies above that rank, and only noise below it.
    rare = roots[int(0.995 * (len(roots) - 1))] or roots[-1]
    roots = np.minimum(roots, max(crowd, 0.5 * rare))
    below, sums = np.arange(1, len(roots)), np.cumsum(roots)
    low, high = sums[:-1] / below, (sums[-1] - sums[:-1]) / below[::-1]
    best = np.argmax(below * below[::-1] * (high - low) ** 2)
    return float((low[best] + high[best]) / 2) ** 2


def _longest_unchanged(series: Series, rest: float, watch: float) -> tuple[float, float]:
    """How long a value can stand, above `rest` and at it. A hub that records changes only is silent for as long."""
    if len(series) < 2:
        return 0.0, 0.0
    gaps = np.diff(series.times)
    starts = np.flatnonzero(np.diff(series.values[:-1], prepend=np.nan) != 0)
    spans, values = np.add.reduceat(np.where(gaps <= watch, gaps, 0), starts), series.values[starts]
    active, resting = spans[values > rest], spans[values <= rest]
    # The very longest may have been an outage.
    return float(np.quantile(active, 0.995)) if len(active) else 0.0, float(resting.max(initial=0))
