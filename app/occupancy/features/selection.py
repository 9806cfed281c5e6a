"""Choose the rows that a room learns from, and scale each of its numeric sensors on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.features.automated_loads import has_cycles, on_a_timer
from occupancy.features.extraction import DETECTED, HANDLED, NO_READINGS, FeatureSet
from occupancy.features.grid import TICK, covered
from occupancy.features.numeric import NumericSensor, Past, Windows
from occupancy.features.quality import Behaviour, Flag, behaviour_of, review
from occupancy.features.scaling import calibrate_features, calibrate_sensor, draft_sensor
from occupancy.features.shared_air import find_rooms, weights_of
from occupancy.readings import DAY, HOUR, Readings, Series, Times, Values, Vectors
from occupancy.sensors.channels import Channel
from occupancy.sensors.classify import stated_kind
from occupancy.sensors.kinds import CONTACTS, OF_PEOPLE, Kind
from occupancy.sensors.steps import spells_on

MAX_ROWS = 12_000
_FALSE_ALARMS_A_DAY = 0.5


@dataclass(frozen=True, slots=True)
class Sample:
    """The training rows are `times`, then `vectors`. hours: the time that the first stand for."""

    times: Times
    vectors: Vectors
    hours: float

    def __len__(self) -> int:
        return len(self.times) + len(self.vectors)

    @property
    def row_hours(self) -> float:
        return self.hours / max(len(self.times), 1)


def watched_ticks(readings: Sequence[Series], start: int | None) -> tuple[Times, float]:
    """Ticks at which some sensor was being watched, and the hours that each stands for."""
    spans = [np.empty((2, 0), dtype=np.int64)]
    newest = max((int(series.times[-1]) for series in readings if len(series)), default=0)
    for series in filter(len, readings):
        ends = np.minimum(np.append(series.times[1:], newest), series.times + int(longest_gap(series)))
        starts, known = series.times if start is None else np.maximum(series.times, start), np.isfinite(series.values)
        span = np.array([-(-starts[known] // TICK), ends[known] // TICK])
        spans.append(span[:, span[0] <= span[1]])
    firsts, lasts = np.hstack(spans)
    ticks = covered(firsts, lasts, MAX_ROWS) * TICK
    return ticks, (float(np.median(np.diff(ticks))) if len(ticks) > 1 else TICK) / HOUR


def longest_gap(series: Series) -> float:
    """Between readings, that is not an outage."""
    if len(series) < 10:
        return float(5 * DAY)
    gaps = np.diff(series.times)
    usual, long = np.quantile(gaps, [0.5, 0.95])
    # A sensor on a timer repeats itself, or keeps to usual gaps but for a few outages.
    repeats = np.mean(series.values[1:] == series.values[:-1]) > 0.5
    steady = (gaps > max(HOUR, 4 * usual)).sum() <= 1 + gaps.sum() / (4 * DAY)
    return float(max(HOUR, 4 * long) if long <= 2 * usual and (repeats or steady) else 5 * DAY)


def select_features(
    channels: Sequence[Channel], readings: Readings, learnable: Readings, sample: Sample
) -> tuple[FeatureSet, tuple[Flag, ...]]:
    """readings: cleaned. learnable: the same, without what must not be learnt from."""
    times, columns = sample.times, sample.vectors.select(tuple(channel.sensor for channel in channels)).rows.T
    windows, blank = Windows.before(times), Windows.before(np.zeros(len(sample.vectors), dtype=np.int64))
    senses_people = any(channel.kind in OF_PEOPLE for channel in channels)
    sensors: list[NumericSensor] = []
    behaviours, features = [], []
    for channel, column in zip(channels, columns, strict=True):
        name, kind, series = channel.sensor, channel.kind, learnable.get(channel.sensor, NO_READINGS)
        draft = draft_sensor(name, kind, series, longest_gap(series))
        if channel.binary or not np.isfinite(values := np.concatenate([draft.read(series, times), column])).any():
            continue
        sensor = calibrate_sensor(draft, series, values[np.isfinite(values)])
        past = Past(
            *np.hstack([sensor.past(readings.get(name, NO_READINGS), windows), sensor.past(NO_READINGS, blank)])
        )
        values = values.clip(sensor.low, sensor.high)
        cycles = kind is Kind.POWER and has_cycles(times, values[: len(times)] - sensor.floor)
        features += calibrate_features(len(sensors), sensor, series, values, past, cycles=cycles)
        timer = senses_people and kind not in OF_PEOPLE and on_a_timer(series, sensor.floor, values - sensor.floor)
        behaviours.append(Behaviour.AUTOMATED if timer else behaviour_of(sensor, times, values))
        sensors.append(sensor)
    binary = [channel for channel in channels if channel.binary]
    fired = _have_fired([learnable.get(channel.sensor, NO_READINGS) for channel in binary], sample)
    features, flags = review(sensors, behaviours, features, detectors=bool(binary), fired=fired)
    feature_set = FeatureSet(tuple(sensors), tuple(features), pooled_features(binary))
    return replace(feature_set, in_turn=_used_in_turn(feature_set, readings, times)), flags


def pooled_features(binary: Sequence[Channel]) -> tuple[str, ...]:
    sorts = {HANDLED if channel.kind in CONTACTS else DETECTED for channel in binary}
    return tuple(sort for sort in (DETECTED, HANDLED) if sort in sorts)


def raw_features(channels: Sequence[Channel], readings: Readings, sample: Sample) -> FeatureSet:
    sensors = []
    names = tuple(channel.sensor for channel in channels)
    for name, column in zip(names, sample.vectors.select(names).rows.T, strict=True):
        series = readings.get(name, NO_READINGS)
        if ((values := np.concatenate([series.values, column])) <= 0).any():
            raise InvalidInputError(
                f"With raw features every value must be above zero, but {name!r} has {np.nanmin(values):g}. "
                "Add a constant to it, or set the space's features to activity."
            )
        if np.isfinite(values).any():
            draft = draft_sensor(name, Kind.UNKNOWN, NO_READINGS, longest_gap(series))
            sensors.append(
                replace(calibrate_sensor(draft, series, values[np.isfinite(values)]), low=-1e300, high=1e300)
            )
    return FeatureSet(tuple(sensors), (), raw=True)


def _have_fired(histories: list[Series], sample: Sample) -> bool:
    """More than the odd false alarm. Rows without times say nothing either way."""
    end = int(sample.times[-1]) if len(sample.times) else 0
    spells = [spells_on(series, end).lengths.clip(0) for series in histories]
    fired = sum(len(lengths) + lengths.sum() // HOUR for lengths in spells)
    return bool(histories) and (len(sample.vectors) > 0 or fired > _FALSE_ALARMS_A_DAY * sample.hours * HOUR / DAY)


def _used_in_turn(feature_set: FeatureSet, readings: Readings, times: Times) -> tuple[int, ...]:
    """Not those that only look like CO2: they may be something else in the same room."""

    stated = [stated_kind(sensor.name, readings.get(sensor.name, NO_READINGS)) for sensor in feature_set.sensors]
    co2 = sorted({feature.sensor for feature in feature_set.numeric if stated[feature.sensor] is Kind.CO2})
    if len(co2) < 2 or not len(times):
        return ()
    no_silences: Values = np.empty((0, len(times)))
    features = feature_set.features(
        feature_set.values(readings, times), feature_set.context(readings, times), no_silences
    )
    return find_rooms(co2, features, weights_of(co2, feature_set.numeric), times)
