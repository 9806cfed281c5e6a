"""From a home's history to its model: its sensors, each room's mixture, its movements, its labels and its week."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from occupancy.errors import NotEnoughDataError
from occupancy.features.extraction import NO_READINGS, FeatureSet
from occupancy.features.grid import NO_SLOT, WEEK_SLOTS
from occupancy.features.quality import LEARNING, UNINFORMATIVE, Flag
from occupancy.features.selection import Sample, pooled_features, raw_features, select_features, watched_ticks
from occupancy.model.data import TrainingData, TrainingOptions
from occupancy.model.forecast import STEP, Forecaster, learn_forecaster
from occupancy.model.history import History
from occupancy.model.home_training import learn_movement, work_of
from occupancy.model.hyperparameters import Hyperparameters
from occupancy.model.layout import TOP
from occupancy.model.model import Model
from occupancy.model.prediction import predict
from occupancy.model.priors import Purpose, prior_parameters
from occupancy.model.room_training import Rows, fit_room
from occupancy.model.structure import find_layout, purposes
from occupancy.model.teaching import teach
from occupancy.model.vectors import column_channel, vector_features
from occupancy.readings import DAY, HOUR, Readings, Series, Times, Values, Vectors
from occupancy.sensors.channels import Channel, SpaceSensors, find_channels
from occupancy.sensors.kinds import HEARTBEAT, Kind

LEAST_HISTORY = 6 * HOUR
LEAST_VECTORS = 10
_USUAL_WEEKS = 4  # or half as many, where replaying them is too much work
_MOST_REPLAY_WORK = 4e7  # events × joint states
_NO_VECTORS = Vectors((), np.empty((0, 0)))

Spaces = Mapping[str, TrainingData]
Progress = Callable[[float], None]


@dataclass(frozen=True, slots=True)
class _Survey:
    """A room as its history shows it. rows: None if that is too short to learn from."""

    feature_set: FeatureSet
    flags: tuple[Flag, ...]
    sample: Sample
    rows: Rows | None


def train(
    spaces: Spaces, options: TrainingOptions, progress: Progress | None = None, settings: Hyperparameters | None = None
) -> Model:
    """The same data gives the same model."""
    report = progress or (lambda _: None)
    model, uses = _outline(spaces, options, settings or Hyperparameters())
    if not model.channels:
        raise NotEnoughDataError(
            "There is no reading yet from a sensor that could tell of people. "
            "Send motion, CO2, light, sound, power or the like."
        )
    readings = {key: data.readings for key, data in spaces.items()}
    history = History(model, readings)
    surveys = {key: _survey(history, key, spaces[key], options) for key in model.layout.places}
    _require_enough(model, surveys)

    rooms, share = {}, 0.4 / len(surveys)
    for done, (key, found) in enumerate(surveys.items()):
        if found.rows:
            informative, bedroom = not set(found.flags) & set(UNINFORMATIVE), uses[done] is Purpose.SLEEP
            part = _part(report, done * share, share)
            rooms[key] = fit_room(
                found.feature_set, found.rows, options, part, informative=informative, bedroom=bedroom
            )
    times = np.concatenate([found.sample.times for found in surveys.values()] + [_phone_times(history, spaces)])
    used = {(key, sensor.name) for key, room in rooms.items() for sensor in room.feature_set.sensors}
    model = replace(
        model,
        numeric=tuple(channel for channel in model.numeric if (channel.space, channel.sensor) in used),
        rooms=rooms,
        doubts={key: found.flags for key, found in surveys.items() if found.flags},
        window=(int(times.min()), int(times.max())) if len(times) else None,
    )
    model = learn_movement(model, spaces, _part(report, 0.4, 0.4))
    model = teach(model, spaces, {key: found.rows for key, found in surveys.items() if found.rows})
    return _with_forecasters(model, spaces)


def prior_model(spaces: Spaces, options: TrainingOptions) -> Model:
    """Of the on/off sensors alone, since a number means nothing until its scale is known."""
    model, _ = _outline(spaces, options, Hyperparameters())
    return replace(model, numeric=(), doubts=dict.fromkeys(spaces, (LEARNING,)))


def mixture_rows(data: TrainingData, options: TrainingOptions) -> tuple[Values, Values]:
    """The rows and weights that `train` gives to a lone room's mixture."""
    history = History(_outline({TOP: data}, options, Hyperparameters())[0], {TOP: data.readings})
    rows = _survey(history, TOP, data, options).rows
    if rows is None:
        raise NotEnoughDataError("There are too few readings to fit a mixture.")
    return rows.pooling.coordinates(rows.features), rows.weights


def _outline(spaces: Spaces, options: TrainingOptions, settings: Hyperparameters) -> tuple[Model, list[Purpose]]:
    """A model of priors, and what each of its places is for."""
    learnable = {key: {name: _learnable(s, data) for name, s in data.readings.items()} for key, data in spaces.items()}
    channels = _channels(spaces, learnable, options)
    cleaned = {c: c.clean(learnable[c.space].get(c.sensor, NO_READINGS)) for c in channels if c.binary}
    parents = {key: spaces[key].parent for key in sorted(spaces)}
    layout = find_layout(parents, channels, cleaned, options.timezone)
    uses = purposes(layout, {key: data.name or key for key, data in spaces.items()}, channels, cleaned)
    bedrooms = [place for place, use in zip(layout.places, uses, strict=True) if use is Purpose.SLEEP]
    layout = replace(layout, bedrooms=tuple(bedrooms if len(layout.places) > 1 or not layout.whole else ()))
    forecasters = dict.fromkeys(parents, Forecaster.of(np.full(WEEK_SLOTS, 0.3)))
    numeric = tuple(channel for channel in channels if not channel.binary)
    parameters = prior_parameters(layout, uses)
    return Model(layout, parameters, numeric, {}, {}, forecasters, None, {}, settings), uses


def _channels(spaces: Spaces, learnable: Mapping[str, Readings], options: TrainingOptions) -> list[Channel]:
    raw, channels = options.features == "raw", []
    if not raw:
        sensors = {key: SpaceSensors(spaces[key].name, learnable[key], spaces[key].kinds) for key in sorted(spaces)}
        found, _ = find_channels(sensors, options.timezone)
        channels = [c for c in found if np.isfinite(learnable[c.space][c.sensor].values).any()]
    for key in sorted(spaces):
        data, vectors = spaces[key], spaces[key].vectors or _NO_VECTORS
        timed = {name for name, series in data.readings.items() if np.isfinite(series.values).any()} - {HEARTBEAT}
        if raw:
            names = [
                name
                for name in dict.fromkeys([*vectors.names, *sorted(timed)])
                if data.kinds.get(name) is not Kind.IGNORED
            ]
            channels += [Channel(key, name, key, Kind.UNKNOWN, False) for name in names]
            continue
        columns = [
            (name, column) for name, column in zip(vectors.names, vectors.rows.T, strict=True) if name not in timed
        ]
        channels += filter(None, (column_channel(key, name, column, data.kinds.get(name)) for name, column in columns))
    return channels


def _learnable(series: Series, data: TrainingData) -> Series:
    if data.start is not None and len(series):
        series = series.between(data.start, int(series.times[-1]))
    return (
        replace(series, values=np.where(data.allows(series.times), series.values, np.nan)) if data.excluded else series
    )


def _survey(history: History, key: str, data: TrainingData, options: TrainingOptions) -> _Survey:
    model, vectors = history.model, data.vectors or _NO_VECTORS
    detectors = [channel for channel in model.layout.detectors if channel.room == key]
    channels = [*(channel for channel in model.numeric if channel.space == key), *detectors]
    stored = [_learnable(history.readings[c.space].get(c.sensor, NO_READINGS), data) for c in channels]
    learnable = {channel.sensor: _learnable(history.cleaned(channel), data) for channel in channels}
    flags: tuple[Flag, ...] = ()
    if options.features == "raw":
        times = np.unique(np.concatenate([np.empty(0, np.int64), *(series.times for series in stored)]))
        sample = Sample(times[data.allows(times) & (times >= (data.start or times[:1]))], vectors, 0.0)
        feature_set, enough = raw_features(channels, learnable, sample), len(sample) >= LEAST_VECTORS
    else:
        times, hours_each = watched_ticks(stored, data.start)
        times = times[data.allows(times)]
        sample = Sample(times, vectors, len(times) * hours_each)
        enough = sample.hours * HOUR >= LEAST_HISTORY or len(vectors) >= LEAST_VECTORS
        feature_set = FeatureSet((), (), pooled_features(detectors))
        if enough:
            feature_set, flags = select_features(channels, history.numbers(key), learnable, sample)
    if not enough or not len(feature_set.owners):
        return _Survey(feature_set, (LEARNING,) if channels else (), sample, None)
    _, timed = history.features(key, feature_set, sample.times)
    features = np.hstack([timed, vector_features(feature_set, detectors, vectors)[1]])
    slots = np.append(model.layout.clock.slots(sample.times), np.full(len(vectors), NO_SLOT))
    rows = Rows.of(feature_set, features, slots, sample.row_hours)
    return (
        _Survey(feature_set, flags, sample, rows)
        if len(rows.slots)
        else _Survey(feature_set, (LEARNING,), sample, None)
    )


def _require_enough(model: Model, surveys: Mapping[str, _Survey]) -> None:
    """On/off sensors can answer from priors. Numbers cannot."""
    if model.layout.channels or any(found.rows for found in surveys.values()):
        return
    sample = max((found.sample for found in surveys.values()), key=len)
    if len(sample.vectors) or model.raw or (len(sample) and not sample.hours):
        raise NotEnoughDataError(
            f"A model needs {LEAST_VECTORS} rows, and has {len(sample)}: send {LEAST_VECTORS - len(sample)} more."
        )
    short = max(round(LEAST_HISTORY / HOUR * 60 - sample.hours * 60), 5)
    raise NotEnoughDataError(
        f"Numeric sensors need {LEAST_HISTORY // HOUR} hours of readings, and a week is better: "
        f"send {short // 60} h {short % 60} min more."
    )


def _phone_times(history: History, spaces: Spaces) -> Times:
    phones = history.model.layout.phones
    return watched_ticks([history.readings[c.space][c.sensor] for c in phones], spaces[TOP].start)[0]


def _with_forecasters(model: Model, spaces: Spaces) -> Model:
    """And with how often each state of a mixture is occupied, by the whole model's answers."""
    if model.window is None or model.raw:
        return model
    readings, end = {key: data.readings for key, data in spaces.items()}, model.window[1]
    start = max(model.window[0], end - _USUAL_WEEKS * 7 * DAY)
    events = History(model, readings).signals.edges(start, end).times
    if work_of(model, len(events)) > _MOST_REPLAY_WORK:
        start = max(start, end - _USUAL_WEEKS // 2 * 7 * DAY)
    times = np.arange(start // STEP + 1, end // STEP + 1) * STEP
    said = predict(model, readings, times, model.keys)
    slots = model.layout.clock.slots(times)
    chances = {key: np.where(spaces[key].allows(times), said[key].probability, np.nan) for key in model.keys}
    occupied = {}
    for key, room in model.rooms.items():
        known = np.isfinite(chances[key]) & (said[key].cluster >= 0)
        members, states = said[key].cluster[known], len(room.states.occupied)
        totals = np.bincount(members, chances[key][known], states) + room.states.occupied
        occupied[key] = totals / (np.bincount(members, minlength=states) + 1)
    forecasters = {key: learn_forecaster(slots, chances[key], chances[TOP]) for key in model.keys}
    return replace(model, forecasters=forecasters, occupied=occupied)


def _part(report: Progress, start: float, share: float) -> Progress:
    return lambda done: report(start + share * done)
