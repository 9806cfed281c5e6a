"""From readings to features: the one definition that training, batches and live answers share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from occupancy.features.definition import Feature, Shape
from occupancy.features.numeric import NumericSensor, Windows
from occupancy.features.shared_air import keep_busiest, weights_of
from occupancy.readings import MINUTE, Readings, Series, Times, Values
from occupancy.sensors.kinds import OF_PEOPLE, Kind

NO_READINGS = Series.of([], [])
# The on/off sensors of a room are pooled into two features, by the time since each sort was last active.
DETECTED, HANDLED = "seen", "handled"
# A hub may switch these on our answer.
CONTROLLED = (Kind.LIGHT, Kind.SWITCH, Kind.POWER, Kind.ENERGY, Kind.UNKNOWN)

_LARGEST = 40.0
_JUST_ACTIVE = 9.0
_FADED = 4.0  # timeouts


@dataclass(frozen=True, slots=True)
class Context:
    """What the past adds, which moves once a tick: a feature is its sensor's value × gain + offset. (features, n)"""

    gain: Values
    offset: Values

    def take(self, rows: Times) -> "Context":
        return Context(self.gain.take(rows, axis=1), self.offset.take(rows, axis=1))


@dataclass(frozen=True)
class FeatureSet:
    """A room's features. Arrays of them are (features, n), with NaN where one is not known.

    numeric: those of `sensors`, which come first. pooled: which of DETECTED and HANDLED follow.
    timeout: the silence at which a pooled feature has fallen to 1.
    raw: the features are the readings themselves.
    in_turn: the sensors of which only the busiest has features at any moment.
    """

    sensors: tuple[NumericSensor, ...]
    numeric: tuple[Feature, ...]
    pooled: tuple[str, ...] = ()
    timeout: float = 10 * MINUTE
    raw: bool = False
    in_turn: tuple[int, ...] = ()

    @cached_property
    def owners(self) -> Times:
        """For each feature, the index of its sensor, or -1 if it is pooled."""
        own = range(len(self.sensors)) if self.raw else [feature.sensor for feature in self.numeric]
        return np.array([*own, *(-1 for _ in self.pooled)], dtype=np.int64)

    @property
    def numbers(self) -> int:
        """How many features are not pooled."""
        return len(self.owners) - len(self.pooled)

    @cached_property
    def topics(self) -> list[str]:
        """For each feature, what it tells of. Features on one topic share a coordinate of the mixture."""
        if self.raw:
            return [sensor.name for sensor in self.sensors]
        return [*(str(self.sensors[feature.sensor].kind) for feature in self.numeric), *self.pooled]

    @cached_property
    def of_people(self) -> NDArray[np.bool_]:
        """The features that neither the sun nor a machine moves."""
        return np.isin(self.topics, (*OF_PEOPLE, *self.pooled))

    @cached_property
    def attending(self) -> NDArray[np.bool_]:
        """Those of people that fall to rest soon after they have left. A lift takes half a day."""
        levels = [feature.shape is not Shape.LIFT for feature in self.numeric] + [True] * len(self.pooled)
        return self.of_people & (not self.raw and np.array(levels, dtype=bool))

    @cached_property
    def controlled(self) -> NDArray[np.bool_]:
        return np.isin(self.topics, CONTROLLED) & (not self.raw)

    def values(self, readings: Readings, times: Times) -> Values:
        """(sensors, n)"""
        values = [sensor.read(readings.get(sensor.name, NO_READINGS), times) for sensor in self.sensors]
        return np.array(values).reshape(len(values), len(times))

    def context(self, readings: Readings, times: Times) -> Context:
        """From the readings before the tick that each time is in."""
        lines = np.empty((2, len(self.numeric), len(times)))
        if self.numeric:
            windows = Windows.before(times)
            for index, sensor in enumerate(self.sensors):
                rows = np.flatnonzero(self.owners == index).tolist()
                remembers = any(any(self.numeric[row].mix[1:]) for row in rows)
                past = sensor.past(readings.get(sensor.name, NO_READINGS) if remembers else NO_READINGS, windows)
                for row in rows:
                    lines[0, row], lines[1, row] = self.numeric[row].line(past)
        return Context(*lines)

    def features(self, values: Values, context: Context, silences: Values) -> Values:
        """silences: (pooled, n) the milliseconds since each was last active."""
        if self.raw:
            return np.where(values > 0, values, np.nan)
        numeric = (values[self.owners[: len(self.numeric)]] * context.gain + context.offset).clip(0, _LARGEST)
        if self.in_turn:
            keep_busiest(numeric, self._turn_weights)
        return np.concatenate([numeric, _JUST_ACTIVE ** (1 - np.minimum(silences / self.timeout, _FADED))])

    @cached_property
    def _turn_weights(self) -> Values:
        return weights_of(self.in_turn, self.numeric)
