"""Choose the rows to learn from, and get to know each sensor on them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from occupancy.errors import InvalidInputError, NotEnoughDataError
from occupancy.estimator.calibration import calibrate_gauge, calibrate_signs, draft_gauge
from occupancy.estimator.candour import Flag, Life, life_of, review
from occupancy.estimator.clock import TICK, covered
from occupancy.estimator.exits import SEVERAL_ROOMS
from occupancy.estimator.gauges import Gauge, Past, Windows
from occupancy.estimator.habits import calibrate_trigger, learn_events
from occupancy.estimator.inputs import TrainingData, TrainingOptions
from occupancy.estimator.phones import is_carried
from occupancy.estimator.rooms import find_rooms, weights_of
from occupancy.estimator.senses import NO_READINGS, Senses
from occupancy.estimator.unmanned import has_cycles, on_a_timer, switches_among
from occupancy.readings import DAY, HOUR, MINUTE, Readings, Series, Times, Values, Vectors
from occupancy.sensors.classify import sensor_kind, stated_kind
from occupancy.sensors.kinds import OF_PEOPLE, TRIGGERS, Kind

MAX_ROWS = 12_000
LEAST_HISTORY = 6 * HOUR
LEAST_VECTORS = 10


@dataclass(frozen=True, slots=True)
class Survey:
    """The training rows are `times`, then `vectors`. hours: the time that the first stand for."""

    senses: Senses
    times: Times
    vectors: Vectors
    hours: float
    flags: tuple[Flag, ...]

    @property
    def row_hours(self) -> float:
        return self.hours / max(len(self.times), 1)


def survey(data: TrainingData, options: TrainingOptions) -> Survey:
    raw = options.features == "raw"
    vectors = data.vectors or Vectors((), np.empty((0, 0)))
    readings = {name: _learnable(series, data) for name, series in data.readings.items()}
    columns = dict(zip(vectors.names, vectors.rows.T, strict=True))
    kinds = _kinds(readings, columns, options, raw)
    readings = {name: readings[name] for name in kinds if len(readings.get(name, NO_READINGS))}
    watches = {name: watch_of(readings.get(name, NO_READINGS)) for name in kinds}
    times, hours = _rows(readings, watches, data, raw)
    _require_enough(kinds, len(times) if raw else 0, hours, len(vectors))

    columns = {name: columns.get(name, np.full(len(vectors), np.nan)) for name in kinds}
    windows, blank = Windows.before(times), Windows.before(np.zeros(len(vectors), dtype=np.int64))
    gauges: list[Gauge] = []
    lives, signs, on_off = [], [], {}
    senses_people = any(kind in OF_PEOPLE for kind in kinds.values())
    for name, kind in kinds.items():
        series, column = readings.get(name, NO_READINGS), columns[name]
        if raw:
            _require_positive(name, np.concatenate([series.values, column]))
        elif _is_trigger(kind, series, column) or is_carried(name, series, kinds):
            on_off[name] = series
            continue
        draft = draft_gauge(name, kind, NO_READINGS if raw else series, watches[name])
        values = np.concatenate([draft.read(series, times), column])
        if not np.isfinite(values).any():
            continue
        gauge = calibrate_gauge(draft, series, values[np.isfinite(values)])
        if not raw:
            parts = gauge.past(data.readings.get(name, NO_READINGS), windows), gauge.past(NO_READINGS, blank)
            values = values.clip(gauge.low, gauge.high)
            cycles = kind is Kind.POWER and has_cycles(times, values[: len(times)] - gauge.floor)
            signs += calibrate_signs(len(gauges), gauge, series, values, Past(*np.hstack(parts)), cycles=cycles)
            timer = senses_people and kind not in OF_PEOPLE and on_a_timer(series, gauge.floor, values - gauge.floor)
            lives.append(Life.CLOCKWORK if timer else life_of(gauge, times, values))
        gauges.append(replace(gauge, low=-1e300, high=1e300) if raw else gauge)
    spare = len(on_off) >= SEVERAL_ROOMS
    triggers = [calibrate_trigger(name, kinds[name], own, watches[name], spare=spare) for name, own in on_off.items()]
    if not gauges and not triggers:
        _require_enough({}, 0, 0, 0)
    events = learn_events(triggers, readings, options.timezone)
    signs, flags = ([], ()) if raw else review(gauges, lives, signs, events, readings, hours)
    senses = Senses(tuple(gauges), tuple(signs), events, options.timezone, raw)
    return Survey(replace(senses, rooms=_rooms(senses, data.readings, times, options)), times, vectors, hours, flags)


def _rooms(senses: Senses, readings: Readings, times: Times, options: TrainingOptions) -> tuple[int, ...]:
    """Not those that only look like CO2: they may be something else in the same room."""
    stated = {name: options.kinds.get(name) or stated_kind(name, series) for name, series in readings.items()}
    co2 = sorted({sign.gauge for sign in senses.gauge_signs if stated.get(senses.gauges[sign.gauge].name) is Kind.CO2})
    if len(co2) < 2 or not len(times):
        return ()
    signs = senses.signs_at(readings, times)[0][: len(senses.gauge_signs)]
    return find_rooms(co2, signs, weights_of(co2, senses.gauge_signs), times)


def _is_trigger(kind: Kind, series: Series, column: Values) -> bool:
    """On or off. So is a count of movements that comes often enough to time a silence by."""
    values = np.concatenate([series.values, column])
    values = values[np.isfinite(values)]
    if kind in (*TRIGGERS, Kind.UNKNOWN) and ((values == 0) | (values == 1)).all():
        return True
    often = len(series) > 1 and np.quantile(np.diff(series.times), 0.25) <= 10 * MINUTE
    return bool(kind is Kind.MOTION and often and values.min() == 0 and np.mean(values == 0) > 0.1)


def watch_of(series: Series) -> float:
    """The longest gap between readings that is not an outage."""
    if len(series) < 10:
        return float(5 * DAY)
    gaps = np.diff(series.times)
    usual, long = np.quantile(gaps, [0.5, 0.95])
    # A sensor on a timer repeats itself, or keeps to usual gaps but for a few outages.
    repeats = np.mean(series.values[1:] == series.values[:-1]) > 0.5
    steady = (gaps > max(HOUR, 4 * usual)).sum() <= 1 + gaps.sum() / (4 * DAY)
    return float(max(HOUR, 4 * long) if long <= 2 * usual and (repeats or steady) else 5 * DAY)


def outside(times: Times, data: TrainingData) -> NDArray[np.bool_]:
    """Which times lie in no excluded period."""
    kept = np.ones(len(times), dtype=bool)
    for start, end in data.excluded:
        kept &= (times < start) | (times > end)
    return kept


def _learnable(series: Series, data: TrainingData) -> Series:
    if data.start is not None and len(series):
        series = series.between(data.start, int(series.times[-1]))
    if not data.excluded:
        return series
    return replace(series, values=np.where(outside(series.times, data), series.values, np.nan))


def _kinds(readings: Readings, columns: dict[str, Values], options: TrainingOptions, raw: bool) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for name in dict.fromkeys([*columns, *sorted(readings)]):
        series = readings.get(name, NO_READINGS)
        if name in columns and not np.isfinite(series.values).any():
            series = Series(np.arange(len(columns[name])), columns[name])
        kind = options.kinds.get(name) or (Kind.UNKNOWN if raw else sensor_kind(name, series))
        if kind is not Kind.IGNORED and np.isfinite(series.values).any():
            kinds[name] = kind
    return kinds if raw else kinds | dict.fromkeys(switches_among(kinds, readings), Kind.SWITCH)


def _rows(readings: Readings, watches: dict[str, float], data: TrainingData, raw: bool) -> tuple[Times, float]:
    """Ticks at which some sensor was being watched, or for raw features the rows as they came."""
    if not readings:
        return np.empty(0, dtype=np.int64), 0.0
    if raw:
        times = np.unique(np.concatenate([series.times for series in readings.values()]))
        return times[outside(times, data) & (times >= (data.start or times[0]))], 0.0
    newest = max(int(series.times[-1]) for series in readings.values())
    spans = []
    for name, series in readings.items():
        ends = np.minimum(np.append(series.times[1:], newest), series.times + int(watches[name]))
        starts = series.times if data.start is None else np.maximum(series.times, data.start)
        known = np.isfinite(series.values)
        span = np.array([-(-starts[known] // TICK), ends[known] // TICK])
        spans.append(span[:, span[0] <= span[1]])
    first, last = np.hstack(spans)
    ticks = covered(first, last, MAX_ROWS) * TICK
    step = float(np.median(np.diff(ticks))) if len(ticks) > 1 else TICK
    ticks = ticks[outside(ticks, data)]
    return ticks, len(ticks) * step / HOUR


def _require_enough(kinds: dict[str, Kind], rows: int, hours: float, vectors: int) -> None:
    if not kinds:
        raise NotEnoughDataError(
            "There is no reading yet from a sensor that could tell of people. "
            f"Send at least {LEAST_HISTORY // HOUR} hours of motion, CO2, light, sound, power or the like."
        )
    if hours * HOUR >= LEAST_HISTORY or rows + vectors >= LEAST_VECTORS:
        return
    if rows + vectors:
        have = rows + vectors
        raise NotEnoughDataError(
            f"A model needs {LEAST_VECTORS} rows, and has {have}: send {LEAST_VECTORS - have} more."
        )
    short = round((LEAST_HISTORY - hours * HOUR) / MINUTE)
    raise NotEnoughDataError(
        f"A model needs {LEAST_HISTORY // HOUR} hours of readings, and a week is better: "
        f"send {short // 60} h {short % 60} min more."
    )


def _require_positive(name: str, values: Values) -> None:
    if (values <= 0).any():
        raise InvalidInputError(
            f"With features=raw every value must be above zero, but {name!r} has {np.nanmin(values):g}. "
            "Add a constant to it, or use features=activity."
        )
