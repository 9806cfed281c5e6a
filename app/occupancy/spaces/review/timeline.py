"""A period of a space's sensors, answers and labels, in as many steps as a chart has room for."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from occupancy.model import LOOKBACK, Predictions
from occupancy.preparation.columns import LABEL, input_sensors, labels_from
from occupancy.readings import DAY, SECOND, Series, Times, Values, now
from occupancy.readings.times import EARLIEST, LATEST
from occupancy.readings.units import in_unit
from occupancy.sensors.steps import spells_on
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.ingest.report import verdict_of
from occupancy.spaces.review.detectors import MOTION, motion_timeout
from occupancy.spaces.review.reduction import (
    Grid,
    Steps,
    listed,
    reduce_labels,
    reduce_series,
    shares_of,
    with_gaps,
)
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import load_home_sensors
from occupancy.store.homes import Home, load_home
from occupancy.store.labels import load_labels
from occupancy.store.readings import load_readings
from occupancy.store.sensors import Sensor, load_sensors

MAX_TRACES = 40
_SILENCE = DAY
_PAGE = 60 * DAY
_PAST = max(LOOKBACK, 7 * DAY)  # a sensor's usual range takes more than a weekend


@dataclass(frozen=True, slots=True)
class TimelineOptions:
    """versions: None for the active one."""

    steps: int
    versions: list[int] | None = None
    traces: bool = True
    motion_timeout: bool = False


class Trace(View):
    sensor: str
    unit: str | None
    binary: bool = Field(description="Only on and off, so the mean is the share of time on.")
    usual: list[float] = Field(description="Its usual lowest and highest value, from a week before the period on.")
    low: Steps
    mean: Steps
    high: Steps


class Band(View):
    version: int | None = Field(description="Null for motion plus a timeout.")
    occupied: Steps = Field(description="The share of the step.")
    probability: Steps


class Timeline(View):
    """Each list has one entry a step, null where nothing is known."""

    start: Timestamp
    end: Timestamp
    traces: list[Trace] = Field(description=f"At most {MAX_TRACES}, those that the model uses first.")
    bands: list[Band]
    labels: Steps = Field(description="1 for occupied and 0 for empty, where a label touches the step.")


def load_timeline(service: Service, name: str, start: int, end: int, options: TimelineOptions) -> Timeline:
    with service.reading(name) as (connection, space):
        sensors = load_sensors(connection, space.id)
        home = load_home(connection, space)
        grid = grid_of(connection, home, name, start, end, options.steps)
        start, end = int(grid.edges[0]), int(grid.edges[-1])
        numbers = options.versions or ([] if home.top.active_version is None else [home.top.active_version])
        models = [ServedModel.load(connection, space, number) for number in numbers]
        used = {sensor for served in models for sensor in served.feeds[name].used}
        timed = sorted((s for s in sensors.values() if s.first_at is not None), key=lambda s: s.name not in used)
        answers = [_answers(connection, served, name, grid.moments) for served in models]
        bands = [_band(s.number, said[0], said[1], grid) for s, said in zip(models, answers, strict=True)]
        missed = _missed(models[0], name, answers[0][2:], grid) if models else {}
        drawn = [sensor.name for sensor in timed[:MAX_TRACES] if options.traces]
        inputs = input_sensors(sensors) if options.motion_timeout else {}
        labels, traces, timeouts = load_labels(connection, space.id), [], []
        for sensor in timed:  # one at a time, since years of them all would not fit in memory
            is_truth = sensor.device_class == LABEL and not sensor.excluded
            if not (is_truth or sensor.name in drawn or sensor.name in inputs):
                continue
            readings = load_readings(connection, [sensor], start - _PAST, end)
            if sensor.name in drawn:
                traces.append(_trace(sensor, readings.get(sensor.name), missed.get(sensor.name), grid))
            if is_truth and readings:
                labels = labels_from(readings[sensor.name]).followed_by(labels)
            series = readings.get(sensor.name)
            if series and sensor.name in inputs and (verdict := verdict_of(sensor, series)) and verdict.kind in MOTION:
                timeouts.append(motion_timeout(spells_on(verdict.read(series)), grid.moments).astype(float))
    if timeouts:
        bands.append(_band(None, np.max(timeouts, axis=0), np.max(timeouts, axis=0), grid))
    return Timeline(start=start, end=end, traces=traces, bands=bands, labels=listed(reduce_labels(labels, grid.edges)))


def grid_of(connection: Connection, home: Home, name: str, start: int, end: int, steps: int) -> Grid:
    """Sensors that report only changes are silent in a quiet room, so a home that is being fed runs up to now."""
    by_space = load_home_sensors(connection, home)
    own = [by_space[space] for space in (name, *home.descendants(name))]
    newest = max((s.last_at for sensors in by_space.values() for s in sensors.values() if s.last_at), default=0)
    firsts = [s.first_at for sensors in (own if any(own) else by_space.values()) for s in sensors.values()]
    oldest = min((first for first in firsts if first is not None), default=0)
    known_until = max(newest, now()) if now() - newest < _SILENCE else newest
    end = max(known_until, start) if end == LATEST else end
    start = min(oldest, end) if start == EARLIEST else start
    return Grid.of(start, max(end, start + steps * SECOND), steps, (oldest, known_until))


def replay(
    connection: Connection, served: ServedModel, names: list[str], moments: Times
) -> Iterator[dict[str, Predictions]]:
    """Page by page, so that years of history need not fit in memory."""
    for page in np.split(moments, np.flatnonzero(np.diff((moments - moments[:1]) // _PAGE)) + 1):
        yield served.predict(served.history_for(connection, page), page, names)


def _answers(connection: Connection, served: ServedModel, name: str, moments: Times) -> Values:
    """A column a moment: its occupied share, its probability, then for each of the model's sensors 1 if missing."""
    if served.model_for(name) is None:
        return np.full((2, len(moments)), np.nan)
    pages = (said[name] for said in replay(connection, served, [name], moments))
    return np.hstack([np.vstack([shares_of(said.occupied), said.probability, said.missing.T]) for said in pages])


def _band(version: int | None, occupied: Values, probability: Values, grid: Grid) -> Band:
    return Band(version=version, occupied=listed(grid.mean(occupied)), probability=listed(grid.mean(probability)))


def _missed(served: ServedModel, name: str, missing: Values, grid: Grid) -> dict[str, Values]:
    """For each sensor that the model uses, the share of each step in which it had no usable reading."""
    model = served.model_for(name)
    columns = dict(zip(model.sensors(served.key(name)) if model else (), missing, strict=True))
    used = served.feeds[name].used
    return {sensor: grid.mean(columns[trained]) for sensor, trained in used.items() if trained in columns}


def _trace(sensor: Sensor, series: Series | None, missed: Values | None, grid: Grid) -> Trace:
    """A value is drawn for as long as the model went on believing it. One that no model uses holds for a day."""
    series = series or Series.of([grid.edges[0]], [np.nan])
    series = in_unit(series, sensor.unit) if sensor.unit and series.units else series
    if verdict := verdict_of(sensor, series):
        series = verdict.shown(series)  # words and events are stored as codes and times
    binary = not sensor.unit and bool(((series.values == 0) | (series.values == 1) | np.isnan(series.values)).all())
    hold = _SILENCE if missed is None and not binary else None
    reduced = np.stack(reduce_series(with_gaps(series, hold, grid.known_until), grid.edges))
    if missed is not None:
        reduced[:, (missed == 1) & (np.diff(np.searchsorted(series.times, grid.edges)) == 0)] = np.nan
    low, mean, high = map(listed, reduced)
    sample = series.values[:: len(series) // 10_000 + 1]
    known = sample[np.isfinite(sample)]
    usual = np.percentile(known, (2, 98)).round(4).tolist() if len(known) else []
    return Trace(sensor=sensor.name, unit=sensor.unit, binary=binary, usual=usual, low=low, mean=mean, high=high)
