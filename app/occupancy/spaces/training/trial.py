"""Try a candidate against the active model, on readings that came after the active one was trained."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import DAY, MINUTE, Readings, Times, Values, iso_time
from occupancy.sensors.daily_activity import days_in_use, relative_life
from occupancy.sensors.faults import Fault
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.training.basis import Basis
from occupancy.spaces.training.dataset import Dataset
from occupancy.spaces.training.scoring import States, Truth, states_of
from occupancy.spaces.training.screening import Screening

_PATIENCE_DAYS, _PATIENCE_DAYS_IN_USE = 28, 10
_STEP = 3 * MINUTE
_REFERENCE_DAYS = 14
_ESTABLISHED_DAYS = 3
_HOLIDAY_DAYS = 5  # longer than a long weekend
_UNNOTICED = 5 * DAY  # how much of a holiday or a fault the active model may have learnt before either showed
_QUIET = 0.2  # of a usual day
_ENOUGH_DAYS_IN_USE = 5
_MANY_MORE = 0.5  # of the days that the active model learnt from
_AGREEMENT = 0.8
_COLLAPSED = 0.1
_LABEL_MARGIN, _FEWEST_LABELS_LOST = 0.1, 3
_WAY_OUT = "If this is the new normal, activate this version."


@dataclass(frozen=True, slots=True)
class Trial:
    """before, after: the home as each was trained. days_in_use: of the active model. The rest is the candidate's.

    name: the space that is tried. readings: those of every space of its home.
    """

    name: str
    active: ServedModel
    candidate: ServedModel
    before: Basis
    after: Basis
    days_in_use: int | None
    dataset: Dataset
    screening: Screening
    readings: dict[str, Readings]

    def objection(self) -> str | None:
        """Why the candidate should not take over. None if it may."""
        trained_until, newest = self.before.newest, self.after.newest
        model = self.active.model_for(self.name)
        if trained_until is None or newest is None or newest <= trained_until or model is None or model.raw:
            return None
        if not self.dataset.data.readings or self.before.span < _ESTABLISHED_DAYS * DAY or self.days_in_use in (0, 1):
            return None  # the active model has seen too little to be a yardstick
        new_days = -((trained_until - newest) // DAY)
        if self._has_lasted(new_days):
            return None
        outgrown = self._has_outgrown(trained_until, newest, new_days)
        return (
            (None if outgrown else self._stuck(trained_until))
            or self._deserted()
            or self._misled(trained_until, newest, new_days, outgrown)
            or self._worse_on_labels(newest)
        )

    def _states(self, served: ServedModel, times: Times) -> States:
        return states_of(served, self.name, served.inputs(self.readings), times)

    def _has_lasted(self, new_days: int) -> bool:
        """A change that people have lived with for weeks is the new normal. An empty house never is."""
        used = days_in_use(self.screening.life[:, -new_days:])
        return new_days > _PATIENCE_DAYS and (used is None or used >= _PATIENCE_DAYS_IN_USE)

    def _has_outgrown(self, trained_until: int, newest: int, new_days: int) -> bool:
        """With many more ordinary days, it is the better model even if its history ends in a holiday or a fault."""
        faults = (fault.since for fault in self.screening.faults.values() if fault.health == "stuck")
        faulty_days = (newest - min((at for at in faults if at > trained_until - _UNNOTICED), default=newest)) // DAY
        if (sound_days := new_days - faulty_days) < _ESTABLISHED_DAYS:
            return False
        used = days_in_use(self.screening.life[:, -new_days:][:, :sound_days])
        if used is None or self.days_in_use is None:
            return sound_days * DAY >= _MANY_MORE * self.before.span
        return used >= max(_MANY_MORE * self.days_in_use, _ESTABLISHED_DAYS)

    def _stuck(self, trained_until: int) -> str | None:
        for name, fault in self.screening.faults.items():
            new = name in self.active.feeds[self.name].used and fault.since > trained_until - _UNNOTICED
            if fault.health == "stuck" and new and not self._was_replaced(name, fault):
                return f"The sensor {name} looks stuck. {fault.detail} Repair or exclude it. {_WAY_OUT}"
        return None

    def _was_replaced(self, name: str, fault: Fault) -> bool:
        kinds, readings = self.screening.kinds, self.screening.data.readings
        return any(
            other != name and kinds.get(other) == kinds[name] and readings[other].times[0] > fault.since - DAY
            for other in self.candidate.feeds[self.name].used
        )

    def _deserted(self) -> str | None:
        used = days_in_use(self.screening.life)
        if used is None or used >= min(_ENOUGH_DAYS_IN_USE, (self.days_in_use or 0) / 2):
            return None
        return (
            f"The sensors show people on only {used} of the days that it learnt from, against {self.days_in_use} "
            f"for version {self.active.number}. {_WAY_OUT}"
        )

    def _misled(self, trained_until: int, newest: int, new_days: int, outgrown: bool) -> str | None:
        usual_days = min(self.screening.life.shape[1] - new_days, _REFERENCE_DAYS)
        if usual_days < _ESTABLISHED_DAYS:
            return None
        spells = _quiet_spells(relative_life(self.screening.life[:, -usual_days - new_days :], usual_days))
        quiet, habit = int(spells[-1]), int(spells[: len(spells) - spells[-1]].max(initial=0))
        unusual = quiet >= _HOLIDAY_DAYS and not quiet <= habit < 7  # some rooms are used once a week
        if unusual and not outgrown and newest - quiet * DAY > trained_until - _UNNOTICED:
            return f"The space has been nearly empty for {quiet} days, as on a holiday. {_WAY_OUT}"
        times = np.arange(-usual_days * DAY, 0, _STEP) + newest - new_days * DAY
        kept = _kept(self._states(self.active, times), self._states(self.candidate, times))
        model = self.active.model_for(self.name)
        holiday = spells[usual_days:].max() >= _HOLIDAY_DAYS - 1
        cause = None if outgrown else "a spell of empty days" if holiday else self._passing_fault(trained_until, newest)
        if kept >= (_AGREEMENT if cause else 0 if model and model.flags(self.active.key(self.name)) else _COLLAPSED):
            return None
        return (
            f"{f'After {cause}, it' if cause else 'It'} reads earlier days differently from version "
            f"{self.active.number}: it keeps only {kept:.0%} of their occupied or of their empty time. {_WAY_OUT}"
        )

    def _passing_fault(self, trained_until: int, newest: int) -> str | None:
        readings = self.screening.data.readings.values()
        for name in self.active.feeds[self.name].used:
            for start, end in self.screening.spells.get(name, ()):
                # In a gap in the record, every sensor looks frozen.
                recorded = any(len(series.between(start + DAY // 2, end - DAY // 4)) > 1 for series in readings)
                if recorded and start > trained_until - _UNNOTICED and end <= newest:
                    return f"{name} was stuck from {iso_time(start)}"
        return None

    def _worse_on_labels(self, newest: int) -> str | None:
        data = self.screening.data
        truth = Truth.of(data.labels, self.after.first or 0, newest)
        active, candidate = (
            truth.accuracy(self._states(served, truth.times)) or 0 for served in (self.active, self.candidate)
        )
        if active - candidate < max(_LABEL_MARGIN, (_FEWEST_LABELS_LOST - 0.5) / max(truth.labels, 1)):
            return None
        return (
            f"It agrees with {candidate:.0%} of the {truth.labels} labels, "
            f"and version {self.active.number} with {active:.0%}. {_WAY_OUT}"
        )


def _quiet_spells(life: Values) -> NDArray[np.intp]:
    """For each day, the number of quiet days in a row that end with it."""
    days = np.arange(len(life))
    return days - np.maximum.accumulate(np.where(life < _QUIET, -1, days))


def _kept(active: States, candidate: States) -> float:
    """The share of the active model's occupied time that the candidate keeps, or of its empty time if that is less."""
    if not ((active == 0).any() and (active == 1).any()):
        return 1.0  # a model that always says the same is no yardstick
    return min(float(np.mean(candidate[active == state] == state)) for state in (0, 1))
