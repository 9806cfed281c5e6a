"""From probabilities to answers that can switch a lamp: hysteresis, holds, overrides, settling and sleep."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from occupancy.model.inputs import Wiring
from occupancy.model.layout import TOP, Flags
from occupancy.model.odds import expit
from occupancy.model.signals import NEVER
from occupancy.model.situation import NOT_TOLD, Leaning, Situation
from occupancy.readings import SECOND, Times, Values

MODEL, LEAST_HOLD, MOST_HOLD, OVERRIDE, INNER_ROOM = range(5)
_SUREST = 7.0  # log-odds


class Memory(NamedTuple):
    """By space. likely: the model's own answer. held: that, prolonged. since: when `occupied` last changed."""

    likely: Flags
    held: Flags
    occupied: Flags
    since: Times
    settled: Flags
    asleep: Flags

    @classmethod
    def fresh(cls, spaces: int) -> "Memory":
        nothing = np.zeros(spaces, dtype=bool)
        return cls(nothing, nothing, nothing, np.full(spaces, NEVER), nothing, nothing)


class Branches:
    """Rows that each follow a memory of their own, which is given as `initial`."""

    def previous(self, values: NDArray[Any], initial: NDArray[Any]) -> NDArray[Any]:
        return initial

    def carry(self, values: NDArray[Any], changes: Flags, initial: NDArray[Any]) -> NDArray[Any]:
        """Each row has its own value where that changes, and otherwise the previous one. (n, spaces)"""
        return np.where(changes, values, initial)

    def latch(self, on: Flags, off: Flags, initial: Flags) -> Flags:
        return self.carry(on, on | off, initial)


@dataclass(frozen=True)
class Chain(Branches):
    """Rows that follow one another. begins: (n, 1) those that begin a lane, which stand for `initial`."""

    begins: Flags

    def at(self, rows: Times, values: NDArray[Any], initial: NDArray[Any]) -> NDArray[Any]:
        return np.where(self.begins[rows], initial, values[rows])

    def previous(self, values: NDArray[Any], initial: NDArray[Any]) -> NDArray[Any]:
        return self.at(np.arange(len(values)) - 1, values, initial)

    def carry(self, values: NDArray[Any], changes: Flags, initial: NDArray[Any]) -> NDArray[Any]:
        source = np.maximum.accumulate((changes | self.begins) * np.arange(len(values))[:, None], axis=0)
        return np.where(self.begins, initial, values)[source, np.arange(source.shape[1])]


class Readout(NamedTuple):
    """(n, spaces) of each room's `Observation`."""

    present: Values
    lasting: Values
    offset: Values
    least: Values

    @staticmethod
    def blank(rows: int, spaces: int) -> Values:
        """Its fields as one array, for rooms that say nothing."""
        blank = np.zeros((len(Readout._fields), rows, spaces))
        blank[-1] = -np.inf
        return blank


class Decision(NamedTuple):
    """(n, spaces). odds: the model's own. causes: what decided."""

    odds: Values
    probability: Values
    causes: Times
    memory: Memory


@dataclass(frozen=True)
class Decider:
    """gains: by space, the weight that labels give to the label-free odds.

    measured: the rooms of a home that have numeric sensors and no detector.
    """

    wiring: Wiring
    gains: Values
    measured: Flags

    def decide(self, rows: Branches, situation: Situation, readout: Readout, initial: Memory) -> Decision:
        settings, odds = self.wiring.settings, self.odds(situation.leaning, readout)
        top = self.wiring.layout.keys.index(TOP)
        np.add(situation.habit, readout.present[:, top], out=odds[:, top], where=situation.habit == situation.habit)
        probability = np.maximum(expit(odds), settings.detector_trust * situation.detected)
        starts = ((odds > situation.on_above) | situation.detected) & situation.may_start
        likely = rows.latch(starts, odds < situation.off_below, initial.likely)
        held, occupied, causes, told = likely, likely, np.zeros(likely.shape, np.int64), situation.told != NOT_TOLD
        if self._is_steered:
            held = rows.latch(likely, situation.hold_over, initial.held)
            causes[held & ~likely], causes[held & situation.overdue], causes[told] = LEAST_HOLD, MOST_HOLD, OVERRIDE
            occupied = np.where(told, situation.told == 1, held & ~situation.overdue)
            probability = np.where(told, occupied, probability)
        if len(self.gains) > 1:
            inner = occupied @ self.wiring.layout.held_by
            causes[inner & ~(occupied & told)] = INNER_ROOM
            occupied, told = occupied | inner, causes == OVERRIDE
            within = np.maximum.reduce(probability[:, :, None] * self.wiring.layout.held_by, axis=1)
            probability = np.maximum(probability, within * ~told)
        since = rows.carry(situation.times, occupied != rows.previous(occupied, initial.occupied), initial.since)
        lasted, settling = situation.times - since, settings.settling * SECOND
        stayed = (situation.active - since >= settling) | (lasted * np.maximum(probability**4, 0.25) >= settling)
        vacant = ~occupied
        settled = rows.latch(occupied & (stayed | told), vacant & ((lasted >= settling) | told), initial.settled)
        asleep = rows.latch(occupied & situation.falls_asleep, vacant | situation.wakes, initial.asleep)
        return Decision(odds, probability, causes, Memory(likely, held, occupied, since, settled, asleep))

    def odds(self, leaning: Leaning, readout: Readout) -> Values:
        """The present numbers count once more. Lamps and appliances say nothing of someone who rests."""
        odds = np.log(leaning.awake * np.exp(readout.present) + leaning.resting * np.exp(readout.lasting))
        odds = np.maximum(np.minimum(odds, leaning.most + readout.present), readout.least)
        if self._is_any_measured:
            odds = self._led_by_numbers(odds, readout.present, leaning.at_home)
        calibrated: Values = self.gains * np.minimum(np.maximum(odds, -_SUREST), _SUREST) + readout.offset
        return calibrated

    def _led_by_numbers(self, odds: Values, present: Values, at_home: Values) -> Values:
        """Nothing sees people enter such a room, so the walkers only sway what its numbers say, unless all are out."""
        sway = self.wiring.settings.sway
        swayed = present + (odds - present).clip(-sway, sway)
        if not self.wiring.layout.channels:
            return np.where(self.measured, swayed, -_SUREST)
        return np.where(self.measured, swayed + at_home, odds)

    @cached_property
    def _is_any_measured(self) -> bool:
        return bool(self.measured.any())

    @cached_property
    def _is_steered(self) -> bool:
        return any(own.min_hold or own.max_hold is not None or own.overrides for own in self.wiring.controls.values())
