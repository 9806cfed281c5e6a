"""All that bears on a space's answer, apart from its present numbers and its last answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from occupancy.features.grid import hour_of_day
from occupancy.model.controls import Controls, Preference
from occupancy.model.inputs import Wiring
from occupancy.model.layout import TOP, Flags, Floats, Layout
from occupancy.model.odds import logit
from occupancy.model.priors import NIGHT
from occupancy.model.sightings import Lookout, Sightings
from occupancy.model.steps import Steps
from occupancy.model.summary import ALL_IN_BED, ALL_REST, EMPTY, NONE_UP
from occupancy.readings import DAY, HOUR, SECOND, Times, Values
from occupancy.readings.times import LATEST

NOT_TOLD = -1
_SAME_TIME_OF_DAY, _FALSE_OFF_MEMORY = 2 * HOUR, 28 * DAY
_SHIFTS = {Preference.COMFORT: -1, Preference.BALANCED: 0, Preference.ENERGY: 1}


class Leaning(NamedTuple):
    """What the filter believes.

    awake, resting: (n, spaces) the odds of such people against nobody.
    most: (n, 1) a limit on their logarithm. at_home: (n, 1) the log-probability that anyone is.
    """

    awake: Values
    resting: Values
    most: Values
    at_home: Values

    @classmethod
    def of(cls, layout: Layout, summary: Floats, deserted: Flags) -> "Leaning":
        empty, rest = summary[:, EMPTY].clip(1e-7, 1).astype(float), summary[:, ALL_REST].astype(float)
        return cls(
            (1 - rest).clip(1e-7, 1) / empty,
            (rest - empty).clip(0, 1) / empty,
            np.where(deserted, -1.0, np.inf)[:, None],
            np.log(1 + 1e-3 - empty[:, [layout.keys.index(TOP)]]),
        )


class Situation(NamedTuple):
    """(n, spaces), but `times` is (n, 1). active, detected: see `Sightings`. Thresholds are in log-odds.

    habit: (n,) the log-odds of the whole home where it must rest on its usual week, and otherwise NaN.
    hold_over: the least hold has passed. overdue: the longest has. told: what an override says, or NOT_TOLD.
    """

    leaning: Leaning
    times: Times
    habit: Values
    active: Times
    detected: Flags
    on_above: Values
    off_below: Values
    may_start: Flags
    hold_over: Flags
    overdue: Flags
    told: NDArray[np.int8]
    falls_asleep: Flags
    wakes: Flags


@dataclass(frozen=True)
class Assessor:
    """learning: the spaces that priors answer for.

    habits: by slot, the usual log-odds of a whole home. It switches no lamp, so it may rest on them after an outage.
    """

    lookout: Lookout
    learning: Flags
    habits: Values | None

    @property
    def wiring(self) -> Wiring:
        return self.lookout.wiring

    def __call__(self, steps: Steps, rows: Times | slice, summary: Floats) -> Situation:
        settings, at, slots, out = self.wiring.settings, steps.times[rows], steps.slots[rows], steps.out[rows]
        sightings, times = Sightings._make(column[rows] for column in steps.sightings), at[:, None]
        # While all phones are out, a detector may be seeing a pet.
        all_out, any_home = out.all(axis=1) & (out.shape[1] > 0), steps.home[rows].any(axis=1)
        # Habit alone puts no one in a room when no detector has shown anyone for a day.
        deserted = sightings.heard.any(axis=1) & (at - sightings.active.max(axis=1) > DAY) & ~any_home
        usual = np.nan if self.habits is None else self.habits[slots]
        silence, unstarted = times - sightings.active, times - sightings.started
        return Situation(
            Leaning.of(self.wiring.layout, summary, deserted),
            times,
            np.where(deserted & steps.revived[rows] & ~all_out, usual, np.nan),
            sightings.active,
            sightings.detected & ~all_out[:, None],
            *self._thresholds(at, silence),
            ~self._restricted | (unstarted <= settings.door_window * SECOND),
            unstarted >= self._least_holds,
            (silence > self._longest_holds) & sightings.heard,
            self._told(at),
            *self._sleep(slots, summary),
        )

    def _thresholds(self, times: Times, silence: Times) -> tuple[Values, Values]:
        """Just after a detection in a home it pays to wait: what fired next door may be someone else.

        Each false off at this time of day lowers that threshold too.
        """
        settings = self.wiring.settings
        on_above, usual = self._usual_thresholds
        off_below = usual[None].repeat(len(times), axis=0)
        for space, controls in enumerate(self._controls):
            if controls.false_offs:
                ago = times[:, None] - np.array(controls.false_offs)
                alike = (ago + _SAME_TIME_OF_DAY) % DAY <= 2 * _SAME_TIME_OF_DAY
                count = (alike & (ago >= 0) & (ago < _FALSE_OFF_MEMORY)).sum(axis=1)
                off_below[:, space] -= np.minimum(count, settings.most_false_offs) * settings.false_off_shift
        caution = settings.caution * self.wiring.layout.whole * np.exp(silence // SECOND / -settings.caution_time)
        return np.maximum(on_above, off_below), off_below - caution

    def _told(self, times: Times) -> NDArray[np.int8]:
        """Nobody in a space means nobody in its rooms either."""
        told = np.full((len(times), len(self._controls)), NOT_TOLD, dtype=np.int8)
        for word, space in sorted((word, space) for space, own in enumerate(self._controls) for word in own.overrides):
            during = (times >= word.start) & (times < word.end)
            reach = (np.arange(told.shape[1]) == space) | (self.wiring.layout.held_by[:, space] & (not word.occupied))
            told[during[:, None] & reach] = word.occupied
        return told

    def _sleep(self, slots: Times, summary: Floats) -> tuple[Flags, Flags]:
        """Rest is sleep in a bedroom, and anywhere by night. Turning over in bed does not end it."""
        settings, night, empty = self.wiring.settings, NIGHT[hour_of_day(slots), None], summary[:, EMPTY]
        someone = np.maximum(1 - empty, 1e-6)
        sleeping = (night * summary[:, ALL_REST] + (1 - night) * summary[:, ALL_IN_BED] - empty) / someone
        lying = (summary[:, NONE_UP] - empty) / someone
        wakes = night * lying + (1 - night) * sleeping < settings.off_below
        return (sleeping > settings.asleep_above) & ~wakes, wakes

    @cached_property
    def _controls(self) -> list[Controls]:
        return [self.wiring.controls.get(key) or Controls() for key in self.wiring.layout.keys]

    @cached_property
    def _usual_thresholds(self) -> tuple[float, Values]:
        settings = self.wiring.settings
        on_above, off_below = logit(np.array([settings.on_above, settings.off_below]))
        shifts = np.array([_SHIFTS[controls.preference] for controls in self._controls])
        return on_above, off_below + settings.preference_shift * shifts

    @cached_property
    def _least_holds(self) -> Times:
        return np.array([own.min_hold or 0 for own in self._controls])

    @cached_property
    def _longest_holds(self) -> Times:
        return np.array([LATEST if own.max_hold is None else own.max_hold for own in self._controls])

    @cached_property
    def _restricted(self) -> Flags:
        """The rooms that only a fresh detection turns on: those that are new, or have a sensor that may only hold."""
        members, starts = self.lookout.members, self.wiring.starts
        return np.asarray(((members & ~starts).any(axis=1) | self.learning) & (members & starts).any(axis=1))
