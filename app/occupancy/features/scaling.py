"""Learn from a sensor's own history what rest and activity look like on it, in whatever unit."""

from dataclasses import replace

import numpy as np

from occupancy.features.definition import Feature, Shape
from occupancy.features.numeric import REST_RANK, NumericSensor, Past
from occupancy.features.recipes import recipe
from occupancy.readings import DAY, HOUR, MINUTE, Series, Values
from occupancy.sensors.kinds import Kind

_LEAST_PATIENCE = 2 * HOUR
_MOST_PATIENCE = 14 * DAY
_STEPWISE = (Kind.SWITCH, Kind.MEDIA, Kind.DEVICE_COUNT)
_CALM_RANK = 0.6  # a slow quantity rises for less of the time than it falls or stands
_CROWD_RANK = 0.95
_LIGHT_SHARE = 1.0  # lamps are as bright for one as for many, and daylight gives faint readings
EVEN_SHARE = 0.56  # one quiet person gives less than a typical busy room


def draft_sensor(name: str, kind: Kind, series: Series, watch: float) -> NumericSensor:
    """Enough of a sensor to read its history with. CO2 never falls near zero, nor passes 25 times its floor."""
    sensor, known = (
        NumericSensor(name, kind, 0.0, -1e30, 1e30, 0.0, watch, watch),
        series.values[np.isfinite(series.values)],
    )
    if kind is Kind.CO2 and len(known):
        floor, middle = np.quantile(known, [REST_RANK, 0.5]).tolist()
        if 0 < middle < 5 * floor:
            return replace(sensor, low=0.15 * floor, high=25 * floor)
    return sensor


def calibrate_sensor(draft: NumericSensor, series: Series, values: Values) -> NumericSensor:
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
    sensor = replace(draft, floor=floor, rest=rest, patience=patience, rest_patience=rest_patience)
    if draft.kind is Kind.ENERGY or draft.low > 0:
        return sensor
    return replace(sensor, low=least - 10 * reach, high=most + 10 * reach)


def calibrate_features(
    index: int, sensor: NumericSensor, series: Series, values: Values, past: Past, *, cycles: bool
) -> list[Feature]:
    """values and past: at the training rows."""
    known = values[np.isfinite(values)]
    middle, top = np.quantile(known, [0.4, 0.98]) - sensor.floor
    changes = series.times[1:][series.values[1:] != series.values[:-1]]
    slow = len(changes) > 1 and bool(np.quantile(np.diff(changes), 0.1) >= 25 * MINUTE)
    timed = np.isfinite(past.recent).sum() >= 0.2 * len(known)
    features = []
    for feature in recipe(sensor.kind, rests=bool(middle <= 0.12 * top), slow=slow, timed=bool(timed), cycles=cycles):
        gain, offset = feature.line(past)
        amounts = values * gain + offset
        amounts = np.sort(amounts[np.isfinite(amounts)])
        if not len(amounts):
            continue
        from_rest = feature.shape is Shape.LEVEL or sensor.kind in (Kind.ENERGY, Kind.POWER)
        zero = float(amounts[int(len(amounts) * (REST_RANK if from_rest else _CALM_RANK))])
        scale = (_LIGHT_SHARE if sensor.kind is Kind.LIGHT else EVEN_SHARE) * otsu_threshold(amounts - zero)
        if scale > 1e-7 * max(abs(sensor.floor), float(np.ptp(known))):
            features.append(replace(feature, sensor=index, zero=zero, scale=scale))
    return features


def otsu_threshold(excess: Values) -> float:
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
