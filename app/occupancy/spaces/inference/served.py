"""What answers for a home: a stored version, and priors for the spaces that it does not know."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from sqlalchemy import Connection

from occupancy.errors import NotEnoughDataError
from occupancy.model import LOOKBACK, HomeReadings, Model, Predictions, TrainingData, predict, prior_model
from occupancy.model.controls import Controls
from occupancy.preparation.columns import input_sensors
from occupancy.readings import DAY, HOUR, Readings, Series, Times
from occupancy.readings.times import EARLIEST
from occupancy.sensors.kinds import Kind
from occupancy.spaces.control.loading import load_controls
from occupancy.spaces.inference.feeds import Feeds
from occupancy.spaces.inference.trained import Trained
from occupancy.spaces.training.basis import HomeSensors, key_of, load_home_sensors, parent_key
from occupancy.spaces.training.dataset import training_options
from occupancy.store.homes import Home, load_home
from occupancy.store.readings import load_periods
from occupancy.store.sensors import Sensor, newest_time
from occupancy.store.spaces import Space

_USUAL_SILENCE, _LONG_SILENCE = HOUR, 2 * DAY


@dataclass(frozen=True, slots=True)
class ServedModel:
    """Spaces go by their names here, and by their keys in `HomeReadings` and in the model.

    known: the spaces that the version answers for. priors: answers for the others, if there are any.
    """

    home: Home
    trained: Trained | None
    feeds: dict[str, Feeds]
    known: frozenset[str]
    priors: Model | None = None
    controls: dict[str, Controls] = field(default_factory=dict)

    @classmethod
    def of(cls, home: Home, sensors: HomeSensors, trained: Trained | None) -> "ServedModel":
        """The version alone, with neither priors nor the user's controls."""
        feeds = {}
        for name, space in home.spaces.items():
            key = key_of(home, name)
            if trained and key in trained.model.keys:
                feeds[name] = Feeds.of(space, sensors[name], trained.model.sensors(key), trained.units.get(key, {}))
            else:
                feeds[name] = Feeds.of(space, sensors[name], (), {})
        return cls(home, trained, feeds, _known_spaces(home, sensors, trained) if trained else frozenset())

    @classmethod
    def load(cls, connection: Connection, space: Space, number: int | None = None) -> "ServedModel":
        """For the home of this space: that version, or by default the active one if there is any."""
        home = load_home(connection, space)
        number = home.top.active_version if number is None else number
        trained = None if number is None else Trained.load(connection, home.top, number)
        return cls.of(home, load_home_sensors(connection, home), trained).completed(connection)

    def completed(self, connection: Connection) -> "ServedModel":
        """With priors where they are needed, and with the user's controls."""
        controls = {self.key(name): load_controls(connection, space) for name, space in self.home.spaces.items()}
        served = replace(self, controls=controls)
        if len(self.known) < len(self.feeds) and (priors := self._priors(connection)):
            feeds = {
                name: own if name in self.known else _used_by(own, priors.sensors(self.key(name)))
                for name, own in self.feeds.items()
            }
            served = replace(served, feeds=feeds, priors=priors)
        return served

    @property
    def number(self) -> int | None:
        return self.trained.number if self.trained else None

    def key(self, name: str) -> str:
        return key_of(self.home, name)

    def model_for(self, name: str) -> Model | None:
        return self.trained.model if self.trained and name in self.known else self.priors

    def version_for(self, name: str) -> int | None:
        return self.number if name in self.known else None

    @property
    def models(self) -> list[Model]:
        """Those that answer for some space."""
        return [model for model in (self.trained.model if self.trained and self.known else None, self.priors) if model]

    @property
    def heard(self) -> list[Sensor]:
        return [sensor for feeds in self.feeds.values() for sensor in feeds.heard]

    def history(self, connection: Connection, start: int, end: int) -> HomeReadings:
        """The stored readings that decide the predictions from `start` to `end`."""
        return self._load(connection, np.array([start]), np.array([end]))

    def history_for(self, connection: Connection, times: Times) -> HomeReadings:
        """`history` for these moments alone, which may lie years apart."""
        times = np.sort(times)
        apart = np.flatnonzero(np.diff(times) > LOOKBACK)
        return self._load(connection, np.append(times[:1], times[apart + 1]), np.append(times[apart], times[-1:]))

    def inputs(self, readings: Mapping[str, Readings]) -> HomeReadings:
        """From readings by space, under today's names and units."""
        return {self.key(name): self.feeds[name].inputs(own) for name, own in readings.items()}

    def ignored(self, name: str, sensors: Iterable[str]) -> list[str]:
        used = self.feeds[name].used
        return [sensor for sensor in sensors if sensor not in used] if self.model_for(name) else []

    def predict(
        self, readings: HomeReadings, times: ArrayLike, names: Iterable[str], explain: bool = False
    ) -> dict[str, Predictions]:
        """By name. A space that no model answers for is left out."""
        names, said = list(names), dict[str, Predictions]()
        for model in self.models:
            if keys := {self.key(name): name for name in names if self.model_for(name) is model}:
                answers = predict(model, known_to(model, readings), times, list(keys), explain, self.controls_of(model))
                said |= {name: answers[key] for key, name in keys.items()}
        return said

    def controls_of(self, model: Model) -> dict[str, Controls]:
        return {key: controls for key, controls in self.controls.items() if key in model.keys}

    def _load(self, connection: Connection, starts: Times, ends: Times) -> HomeReadings:
        """A feed or a sensor that has stopped is known by the rhythm that it had, so its last days are loaded too."""

        def load_from(moments: Times) -> dict[str, Readings]:
            return {name: load_periods(connection, f.heard, moments - LOOKBACK, ends) for name, f in self.feeds.items()}

        readings = load_from(starts - _USUAL_SILENCE)
        lasts = [_last_times(series, starts) for own in readings.values() for series in own.values()]
        newest = np.max([np.full(len(starts), EARLIEST), *lasts], axis=0)
        newest = np.where(newest == EARLIEST, starts, newest)
        if (newest < starts - _USUAL_SILENCE).any():
            readings = load_from(newest)
        for name, own in readings.items():
            for sensor, series in own.items():
                last = _last_times(series, starts)
                if len(stopped := last[(last > EARLIEST) & (last < starts - _LONG_SILENCE)]):
                    before = load_periods(connection, [self.feeds[name].sensors[sensor]], stopped - LOOKBACK, stopped)
                    own[sensor] = before[sensor].merged(series)
        return self.inputs(readings)

    def _priors(self, connection: Connection) -> Model | None:
        """They cover the whole home, since a new room's people are its floor's and its home's too."""
        options = training_options(self.home.top)
        times = [at for feeds in self.feeds.values() if (at := newest_time(input_sensors(feeds.sensors))) is not None]
        if not times or options.features == "raw":
            return None
        readings, spaces = self.history(connection, max(times), max(times)), {}
        for name, feeds in self.feeds.items():
            kinds = {feeds.passed[sensor.name][0]: Kind(sensor.kind) for sensor in feeds.heard if sensor.kind}
            key, parent = self.key(name), parent_key(self.home, name)
            spaces[key] = TrainingData(readings[key], kinds=kinds, name=name, parent=parent)
        with suppress(NotEnoughDataError):
            return prior_model(spaces, options)
        return None


def known_to(model: Model, readings: HomeReadings) -> HomeReadings:
    """A model may know rooms that have left, and not know those that have joined."""
    return {key: readings.get(key, {}) for key in model.keys}


def _last_times(series: Series, moments: Times) -> Times:
    """Of the reading that holds at each moment. EARLIEST where there is none."""
    return np.append(EARLIEST, series.times)[series.times.searchsorted(moments, "right")]


def _known_spaces(home: Home, sensors: HomeSensors, trained: Trained) -> frozenset[str]:
    """A version speaks for a space as long as the same rooms with sensors are in it."""
    rooms = [name for name, space in home.spaces.items() if space.parent and input_sensors(sensors[name])]
    return frozenset(
        name
        for name in home.spaces
        if (key := key_of(home, name)) in trained.model.keys
        and all(trained.counted_in(room, key) == (name in (room, *home.ancestors(room))) for room in rooms)
    )


def _used_by(feeds: Feeds, trained: Mapping[str, Kind]) -> Feeds:
    return replace(feeds, used={name: former for name, (former, _) in feeds.passed.items() if former in trained})
