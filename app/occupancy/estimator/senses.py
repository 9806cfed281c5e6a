"""From readings to signs of people: the one definition that training, batches and live answers share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from occupancy.estimator.clock import NO_SLOT, week_slots
from occupancy.estimator.events import Events
from occupancy.estimator.gauges import Gauge, Windows
from occupancy.estimator.rooms import keep_busiest, weights_of
from occupancy.estimator.signs import Sign
from occupancy.estimator.silence import cut_off
from occupancy.estimator.triggers import NEVER, State
from occupancy.readings import Readings, Series, Times, Values, Vectors
from occupancy.sensors.kinds import Kind

NO_READINGS = Series.of([], [])
_LARGEST = 40.0


@dataclass(frozen=True, slots=True)
class Backdrop:
    """Slow state, which moves once a tick. gain, offset: (signs of gauges, n)."""

    gain: Values
    offset: Values
    slots: Times

    def take(self, rows: Times) -> "Backdrop":
        return Backdrop(self.gain.take(rows, axis=1), self.offset.take(rows, axis=1), self.slots[rows])


@dataclass(frozen=True, slots=True)
class Present:
    """at: (n,). gauges: (gauges, n)."""

    at: Values
    gauges: Values
    triggers: list[State]

    def missing(self) -> NDArray[np.bool_]:
        """(sensors, n)"""
        return np.vstack([np.isnan(self.gauges), *(np.isnan(state.value) for state in self.triggers)])


@dataclass(frozen=True)
class Senses:
    """A space's sensors as the model knows them. With `raw`, the signs are the readings themselves.

    Arrays of signs are (signs, n), with NaN where one is not known. Those of gauges come first.
    rooms: the gauges of which only the busiest has signs at any moment.
    """

    gauges: tuple[Gauge, ...]
    gauge_signs: tuple[Sign, ...]
    events: Events
    timezone: str
    raw: bool
    rooms: tuple[int, ...] = ()

    @cached_property
    def sensors(self) -> dict[str, Kind]:
        return {g.name: g.kind for g in self.gauges} | {t.name: t.kind for t in self.events.triggers}

    @cached_property
    def names(self) -> list[str]:
        """One for each sign."""
        if self.raw:
            return list(self.sensors)
        return [*(f"{self.gauges[sign.gauge].name}:{sign.shape}" for sign in self.gauge_signs), *self.events.names]

    @cached_property
    def topics(self) -> list[str]:
        """For each sign, what it tells of. Signs on one topic share a coordinate of the mixture."""
        gauges = [self.gauges[sign.gauge] for sign in self.gauge_signs]
        return [*(str(gauge.kind) for gauge in gauges), *self.events.names]

    @cached_property
    def air(self) -> list[int]:
        """The gauges whose silence can show that the hub is `cut_off`."""
        return [index for index, gauge in enumerate(self.gauges) if gauge.strict]

    def signs_at(self, readings: Readings, times: Times) -> tuple[Values, Times]:
        """The signs and the slots."""
        backdrop = self.backdrop(readings, times)
        return self.signs(self.present(readings, times), backdrop), backdrop.slots

    def observe_vectors(self, vectors: Vectors) -> tuple[Present, Backdrop]:
        """Each row is a first reading, with nothing before it."""
        columns, at = vectors.select(tuple(self.sensors)).rows.T, np.zeros(len(vectors))
        gauges = columns[: len(self.gauges)].copy()
        for values, gauge in zip(gauges, self.gauges, strict=True):
            values[gauge.is_error(values)] = np.nan
            values.clip(gauge.low, gauge.high, out=values)
        triggers = [State(np.sign(np.maximum(on, 0)), at + NEVER, at + NEVER, at) for on in columns[len(gauges) :]]
        blank = self.backdrop({}, np.zeros(1, dtype=np.int64))
        blank.slots[0] = NO_SLOT
        return Present(at, gauges, triggers), blank.take(at.astype(np.int64))

    def present(self, readings: Readings, times: Times) -> Present:
        gauges = np.empty((len(self.gauges), len(times)))
        for row, gauge in enumerate(self.gauges):
            gauges[row] = gauge.read(readings.get(gauge.name, NO_READINGS), times)
        triggers = [trigger.read(readings.get(trigger.name, NO_READINGS), times) for trigger in self.events.triggers]
        if self.air and len(airless := np.flatnonzero(np.isnan(gauges[self.air]).all(axis=0))):
            own = {name: readings[name] for name in self.sensors if name in readings}
            silent = airless[cut_off(self.gauges, own, times[airless])]
            for values in (*gauges, *(state.value for state in triggers)):
                values[silent] = np.nan
        return Present(times.astype(float), gauges, triggers)

    def backdrop(self, readings: Readings, times: Times) -> Backdrop:
        """From the readings before the tick that each time is in."""
        lines = np.empty((2, len(self.gauge_signs), len(times)))
        if self.gauge_signs:
            windows = Windows.before(times)
            for index, gauge in enumerate(self.gauges):
                rows = np.flatnonzero(self._sources == index).tolist()
                remembers = any(any(self.gauge_signs[row].mix[1:]) for row in rows)
                past = gauge.past(readings.get(gauge.name, NO_READINGS) if remembers else NO_READINGS, windows)
                for row in rows:
                    lines[0, row], lines[1, row] = self.gauge_signs[row].line(past)
        return Backdrop(lines[0], lines[1], week_slots(times, self.timezone))

    def signs(self, present: Present, backdrop: Backdrop) -> Values:
        signs = self.signs_of_gauges(present.gauges, backdrop)
        if not present.triggers:
            return signs
        aided = np.isfinite(signs).any(axis=0)
        return np.vstack([signs, *self.events.signs(present.triggers, present.at, backdrop.slots, aided)])

    def signs_of_gauges(self, gauges: Values, backdrop: Backdrop) -> Values:
        if self.raw:
            return np.where(gauges > 0, gauges, np.nan)
        if not self.gauge_signs:
            return backdrop.gain
        signs = gauges.take(self._sources, axis=0)
        signs *= backdrop.gain
        signs += backdrop.offset
        np.minimum(np.maximum(signs, 0.0, out=signs), _LARGEST, out=signs)
        if self.rooms:
            keep_busiest(signs, self._room_weights)
        return signs

    @cached_property
    def _room_weights(self) -> Values:
        return weights_of(self.rooms, self.gauge_signs)

    @cached_property
    def _sources(self) -> Times:
        return np.array([sign.gauge for sign in self.gauge_signs], dtype=np.int64)
