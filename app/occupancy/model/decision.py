"""From probabilities to answers that can switch a lamp: hysteresis, holds, overrides, settling and sleep."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from occupancy.features.grid import hour_of_day
from occupancy.model.controls import Controls, Preference
from occupancy.model.inputs import Wiring
from occupancy.model.layout import Flags, Floats
from occupancy.model.odds import expit, logit
from occupancy.model.priors import NIGHT
from occupancy.model.signals import NEVER, Snapshot
from occupancy.model.summary import ALL_IN_BED, ALL_REST, EMPTY, NONE_UP
from occupancy.readings import DAY, HOUR, SECOND, Times, Values
from occupancy.readings.times import LATEST

MODEL, DETECTOR, LEAST_HOLD, MOST_HOLD, OVERRIDE, INNER_ROOM = range(6)
_SUREST = 7.0  # log-odds
_SAME_TIME_OF_DAY, _FALSE_OFF_MEMORY = 2 * HOUR, 28 * DAY


class Memory(NamedTuple):
    """By space. likely: the model's own answer. since: when `occupied` last changed."""

    likely: Flags
    occupied: Flags
    since: Times
    settled: Flags
    asleep: Flags

    @classmethod
    def fresh(cls, spaces: int) -> "Memory":
        nothing = np.zeros(spaces, dtype=bool)
        return cls(nothing, nothing, np.full(spaces, NEVER), nothing, nothing)


@dataclass(frozen=True, slots=True)
class Sequence:
    """Rows that each come after their parent. The first `chain` follow one another, but for those that begin a lane."""

    times: Times
    parents: Times
    chain: int
    begins: Flags

    def carry(self, values: NDArray[Any], changes: Flags, initial: NDArray[Any]) -> NDArray[Any]:
        """Each row has its own value where that changes, and otherwise its parent's. (n, spaces)"""
        values = np.where(self.begins[:, None], initial, values)
        source = np.where(changes | self.begins[:, None], np.arange(len(values))[:, None], -1)
        np.maximum.accumulate(source[: self.chain], axis=0, out=source[: self.chain])
        np.maximum(source[self.chain :], source[self.parents[self.chain :]], out=source[self.chain :])
        return values[source, np.arange(values.shape[1])]

    def latch(self, on: Flags, off: Flags, initial: Flags) -> Flags:
        return self.carry(on, on | off, initial)


class Readout(NamedTuple):
    """(n, spaces) of each room's `Observation`."""

    present: Values
    lasting: Values
    offset: Values


@dataclass(frozen=True, slots=True)
class Decision:
    """(n, spaces). odds: the model's own. causes: what decided. active: when a detector in the space was last on."""

    odds: Values
    probability: Values
    causes: Times
    active: Times
    memory: Memory


@dataclass(frozen=True)
class Decider:
    """gains: by space, the weight that labels give to the label-free odds."""

    wiring: Wiring
    gains: Values

    def decide(
        self,
        rows: Sequence,
        slots: Times,
        vacated: Flags,
        detectors: Snapshot,
        summary: Floats,
        readout: Readout,
        initial: Memory,
    ) -> Decision:
        """vacated: every phone is away, so that a detector may be seeing a pet."""
        settings, times = self.wiring.settings, rows.times[:, None]
        odds = self.odds(summary.astype(float), readout)
        last_on = detectors.last_on(rows.times)
        active, detected = self._latest(last_on), self._detected(detectors) & ~vacated[:, None]
        probability = np.maximum(expit(odds), settings.detector_trust * detected)
        on_above, off_below = self._thresholds(rows.times)
        may_start = self._may_start(last_on, rows.times)
        likely = rows.latch(((odds > on_above) | detected) & may_start, odds < off_below, initial.likely)
        occupied, causes = likely, np.where(detected & may_start, DETECTOR, MODEL)
        if self.wiring.controls:
            occupied, causes = self._steered(likely, causes, rows.times, active, detectors)
            probability = np.where(causes == OVERRIDE, occupied, probability)
        if self._holds.any():
            inner = occupied @ self._holds
            causes = np.where(inner & (causes != OVERRIDE), INNER_ROOM, causes)
            occupied = occupied | inner
            probability = np.maximum(
                probability, (probability[:, :, None] * self._holds).max(axis=1) * (causes != OVERRIDE)
            )
        occupied = np.where(rows.begins[:, None], initial.occupied, occupied)
        since = rows.carry(times + 0 * active, occupied != occupied[rows.parents], initial.since)
        lasted, settling = times - since, settings.settling * SECOND
        stayed = (active - since >= settling) | (lasted * probability**4 >= settling) | (lasted >= 4 * settling)
        told = causes == OVERRIDE
        settled = rows.latch(occupied & (stayed | told), ~occupied & ((lasted >= settling) | told), initial.settled)
        asleep = self._asleep(rows, slots, summary, occupied, initial)
        return Decision(odds, probability, causes, active, Memory(likely, occupied, since, settled, asleep))

    def odds(self, summary: Values, readout: Readout) -> Values:
        """The present numbers count once more. Lamps and appliances say nothing of someone who rests."""
        weight, empty = self.wiring.settings.present_weight, summary[:, EMPTY].clip(1e-7, 1)
        awake, resting = (1 - summary[:, ALL_REST]).clip(1e-7, 1), (summary[:, ALL_REST] - empty).clip(0, 1)
        odds = np.log((awake * np.exp(weight * readout.present) + resting * np.exp(weight * readout.lasting)) / empty)
        calibrated: Values = self.gains * odds.clip(-_SUREST, _SUREST) + readout.offset
        return calibrated

    def _detected(self, detectors: Snapshot) -> Flags:
        """A detector that is on is believed, whatever the labels, until another place shows someone."""
        layout = self.wiring.layout
        on = (detectors.values == 1) & ~layout.handled
        if not on.any():
            return np.zeros((len(on), len(layout.keys)), dtype=bool)
        rose = np.where(on, detectors.rose, NEVER)
        inside = self._latest(rose)
        others = self._latest(detectors.rose, self._elsewhere)
        detected: Flags = (inside > NEVER) & (inside >= others)
        return detected

    def _latest(self, moments: Times, members: Flags | None = None) -> Times:
        """From (n, detectors) to (n, spaces)."""
        members = self._members if members is None else members
        latest = np.empty((len(moments), len(members)), dtype=np.int64)
        for space, own in enumerate(members):
            np.maximum.reduce(moments, axis=1, out=latest[:, space], where=own, initial=NEVER)
        return latest

    def _may_start(self, last_on: Times, times: Times) -> Flags:
        """Where a sensor may only hold a room, another must have been active to turn it on."""
        if self.wiring.starts.all():
            return np.ones((1, 1), dtype=bool)
        started = self._latest(last_on, self._members & self.wiring.starts)
        free: Flags = ~(self._members & ~self.wiring.starts).any(axis=1)
        return free | (times[:, None] - started <= self.wiring.settings.door_window * SECOND)

    def _thresholds(self, times: Times) -> tuple[Values, Values]:
        """In log-odds. Each false off at this time of day lowers the one for going off."""
        settings = self.wiring.settings
        on_above, usual = logit(np.array([settings.on_above, settings.off_below]))
        off_below = np.full((len(times), len(self._controls)), usual)
        for space, controls in enumerate(self._controls):
            shift = {Preference.COMFORT: -1, Preference.BALANCED: 0, Preference.ENERGY: 1}[controls.preference]
            off_below[:, space] += shift * settings.preference_shift
            if controls.false_offs:
                ago = times[:, None] - np.array(controls.false_offs)
                alike = (
                    (ago >= 0) & (ago < _FALSE_OFF_MEMORY) & ((ago + _SAME_TIME_OF_DAY) % DAY <= 2 * _SAME_TIME_OF_DAY)
                )
                off_below[:, space] -= (
                    np.minimum(alike.sum(axis=1), settings.most_false_offs) * settings.false_off_shift
                )
        return np.maximum(on_above, off_below), off_below

    def _steered(
        self, occupied: Flags, causes: Times, times: Times, active: Times, detectors: Snapshot
    ) -> tuple[Flags, Times]:
        silence = times[:, None] - active
        started = self._latest(detectors.last_on(times), self._members & self.wiring.starts)
        least = np.array([-1 if own.min_hold is None else own.min_hold for own in self._controls])
        most = np.array([LATEST if own.max_hold is None else own.max_hold for own in self._controls])
        kept = ~occupied & (times[:, None] - started < least)
        cut = occupied & (silence > most) & (np.isfinite(detectors.values) @ self._members.T)
        occupied, causes = (occupied | kept) & ~cut, np.where(kept, LEAST_HOLD, np.where(cut, MOST_HOLD, causes))
        words = [(word, space) for space, own in enumerate(self._controls) for word in own.overrides]
        for word, space in sorted(words):
            during = (times >= word.start) & (times < word.end)
            reach = (np.arange(len(self._controls)) == space) | (self._holds[:, space] & (not word.occupied))
            occupied[during[:, None] & reach], causes[during[:, None] & reach] = word.occupied, OVERRIDE
        return occupied, causes

    def _asleep(self, rows: Sequence, slots: Times, summary: Floats, occupied: Flags, initial: Memory) -> Flags:
        """Rest is sleep in a bedroom, and anywhere by night. Turning over in bed does not end it."""
        night, empty = NIGHT[hour_of_day(slots), None], summary[:, EMPTY]
        someone = np.maximum(1 - empty, 1e-6)
        sleeping = (night * summary[:, ALL_REST] + (1 - night) * summary[:, ALL_IN_BED] - empty) / someone
        lying = (summary[:, NONE_UP] - empty) / someone
        awake = ~occupied | (night * lying + (1 - night) * sleeping < self.wiring.settings.off_below)
        return rows.latch(occupied & (sleeping > self.wiring.settings.asleep_above) & ~awake, awake, initial.asleep)

    @cached_property
    def _controls(self) -> list[Controls]:
        return [self.wiring.controls.get(key) or Controls() for key in self.wiring.layout.keys]

    @cached_property
    def _members(self) -> Flags:
        """(spaces, detectors)"""
        return self.wiring.layout.covers[:, self.wiring.layout.detector_places]

    @cached_property
    def _elsewhere(self) -> Flags:
        """(spaces, detectors): those that show someone leaving a space."""
        return ~self._members | (self.wiring.layout.outside_doors & self._members.all(axis=1, keepdims=True))

    @cached_property
    def _holds(self) -> Flags:
        """(spaces, spaces): whether the column's space holds the row's."""
        layout = self.wiring.layout
        return np.array(
            [[inner != key and inner in layout.within(key) for key in layout.keys] for inner in layout.keys]
        )
