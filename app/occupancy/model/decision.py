"""From probabilities to answers that can switch a lamp: hysteresis, holds, overrides, settling and sleep."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from occupancy.features.grid import hour_of_day
from occupancy.model.controls import Controls, Preference
from occupancy.model.inputs import Wiring
from occupancy.model.layout import TOP, Flags, Floats
from occupancy.model.odds import expit, logit
from occupancy.model.priors import NIGHT
from occupancy.model.sightings import Lookout, Sightings
from occupancy.model.signals import NEVER
from occupancy.model.summary import ALL_IN_BED, ALL_REST, EMPTY, NONE_UP
from occupancy.readings import DAY, HOUR, SECOND, Times, Values
from occupancy.readings.times import LATEST

MODEL, LEAST_HOLD, MOST_HOLD, OVERRIDE, INNER_ROOM = range(5)
_SUREST = 7.0  # log-odds
_SAME_TIME_OF_DAY, _FALSE_OFF_MEMORY = 2 * HOUR, 28 * DAY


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


class Outlook(NamedTuple):
    """(n,). While all phones are out, a detector may be seeing a pet. revived: the feed has only just come back."""

    any_home: Flags
    all_out: Flags
    revived: Flags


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
    """gains: by space, the weight that labels give to the label-free odds.

    measured: the rooms of a home that have numeric sensors and no detector. learning: those that priors answer for.
    habits: by slot, the usual log-odds of a whole home. It switches no lamp, so it may rest on them after an outage.
    """

    lookout: Lookout
    gains: Values
    measured: Flags
    learning: Flags
    habits: Values | None

    @property
    def wiring(self) -> Wiring:
        return self.lookout.wiring

    def decide(
        self,
        rows: Sequence,
        slots: Times,
        outlook: Outlook,
        sightings: Sightings,
        summary: Floats,
        readout: Readout,
        initial: Memory,
    ) -> Decision:
        settings, times = self.wiring.settings, rows.times[:, None]
        # Habit alone puts no one in a room when no detector has shown anyone for a day.
        deserted = sightings.heard.any(axis=1) & (rows.times - sightings.active.max(axis=1) > DAY) & ~outlook.any_home
        odds = self.odds(summary.astype(float), readout, np.where(deserted, -1.0, np.inf)[:, None])
        if self.habits is not None and (unwatched := deserted & outlook.revived & ~outlook.all_out).any():
            top = self.wiring.layout.keys.index(TOP)
            odds[unwatched, top] = self.habits[slots[unwatched]] + readout.present[unwatched, top]
        active, detected = sightings.active, sightings.detected & ~outlook.all_out[:, None]
        probability = np.maximum(expit(odds), settings.detector_trust * detected)
        on_above, off_below = self._thresholds(rows.times, times - active)
        may_start = ~self._restricted | (times - sightings.started <= settings.door_window * SECOND)
        likely = rows.latch(((odds > on_above) | detected) & may_start, odds < off_below, initial.likely)
        held, occupied, causes = likely, likely, np.full(likely.shape, MODEL)
        if self.wiring.controls:
            least = np.array([own.min_hold or 0 for own in self._controls])
            held = rows.latch(likely, times - sightings.started >= least, initial.held)
            occupied, causes = self._steered(held, np.where(held & ~likely, LEAST_HOLD, MODEL), rows.times, sightings)
            probability = np.where(causes == OVERRIDE, occupied, probability)
        if self._holds.any():
            inner = occupied @ self._holds
            causes = np.where(inner & ~(occupied & (causes == OVERRIDE)), INNER_ROOM, causes)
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
        return Decision(odds, probability, causes, active, Memory(likely, held, occupied, since, settled, asleep))

    def odds(self, summary: Values, readout: Readout, most: Values | float = np.inf) -> Values:
        """The present numbers count once more. Lamps and appliances say nothing of someone who rests.

        most: a limit on the odds from the filter alone.
        """
        weight, empty = self.wiring.settings.present_weight, summary[:, EMPTY].clip(1e-7, 1)
        awake, resting = (1 - summary[:, ALL_REST]).clip(1e-7, 1), (summary[:, ALL_REST] - empty).clip(0, 1)
        odds = np.log((awake * np.exp(weight * readout.present) + resting * np.exp(weight * readout.lasting)) / empty)
        odds = np.maximum(np.minimum(odds, most + readout.present), readout.least)
        if self.measured.any():
            odds = self._led_by_numbers(odds, readout.present, empty)
        calibrated: Values = self.gains * odds.clip(-_SUREST, _SUREST) + readout.offset
        return calibrated

    def _led_by_numbers(self, odds: Values, present: Values, empty: Values) -> Values:
        """Nothing sees people enter such a room, so the walkers only sway what its numbers say, unless all are out."""
        layout, sway = self.wiring.layout, self.wiring.settings.sway
        swayed = present + (odds - present).clip(-sway, sway)
        if not layout.channels:
            return np.where(self.measured, swayed, -_SUREST)
        return np.where(self.measured, swayed + np.log(1 + 1e-3 - empty[:, [layout.keys.index(TOP)]]), odds)

    def _thresholds(self, times: Times, silence: Times) -> tuple[Values, Values]:
        """In log-odds. Just after a detection in a home it pays to wait: what fired next door may be someone else.

        Each false off at this time of day lowers that threshold too.
        """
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
        caution = settings.caution * self.wiring.layout.whole * np.exp(silence // SECOND / -settings.caution_time)
        return np.maximum(on_above, off_below), off_below - caution

    def _steered(self, occupied: Flags, causes: Times, times: Times, sightings: Sightings) -> tuple[Flags, Times]:
        most = np.array([LATEST if own.max_hold is None else own.max_hold for own in self._controls])
        cut = occupied & (times[:, None] - sightings.active > most) & sightings.heard
        occupied, causes = occupied & ~cut, np.where(cut, MOST_HOLD, causes)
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
    def _restricted(self) -> Flags:
        """The rooms that only a fresh detection turns on: those that are new, or have a sensor that may only hold."""
        members, starts = self.lookout.members, self.wiring.starts
        return np.asarray(((members & ~starts).any(axis=1) | self.learning) & (members & starts).any(axis=1))

    @cached_property
    def _holds(self) -> Flags:
        """(spaces, spaces): whether the column's space holds the row's."""
        layout = self.wiring.layout
        return np.array(
            [[inner != key and inner in layout.within(key) for key in layout.keys] for inner in layout.keys]
        )
