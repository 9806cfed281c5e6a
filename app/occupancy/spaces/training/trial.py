"""Replay stored readings through a new version and the active one, and see how they differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import DAY, MINUTE, Times
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.review.replay import States, states_at
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis
from occupancy.spaces.training.contradictions import Contradiction, contradictions
from occupancy.spaces.training.dataset import Dataset
from occupancy.spaces.training.scoring import Truth

_STEP = 3 * MINUTE
_DAYS_REPLAYED = 14
_MOST_LABELLED_MOMENTS = 5000
_FEWEST_MOMENTS = 20  # an hour


@dataclass(frozen=True, slots=True)
class LabelScore:
    """How many labels a room has, and how many of them each version gets wrong."""

    labels: int
    active: float
    candidate: float


@dataclass(frozen=True)
class Trial:
    """basis: the home as the candidate found it. Neither version has the user's controls, which apply to both."""

    service: Service
    candidate: ServedModel
    basis: Basis
    datasets: dict[str, Dataset]

    @cached_property
    def warnings(self) -> list[Contradiction]:
        return self.contradictions_of(self.candidate)

    def contradictions_of(self, served: ServedModel) -> list[Contradiction]:
        labels = {name: dataset.data.labels for name, dataset in self.datasets.items()}
        return contradictions(self.service, served, self._days_until(self.basis.newest), labels)

    def label_scores(self, active: ServedModel) -> dict[str, LabelScore]:
        """By room, for those that have labels."""
        truths = {name: truth for name in self._rooms(active) if len((truth := self._truth(name)).times)}
        if not truths:
            return {}
        times = np.unique(np.concatenate([truth.times for truth in truths.values()]))
        old, new = (states_at(self.service, served, times, truths) for served in (active, self.candidate))
        scores = {}
        for name, truth in truths.items():
            rows = times.searchsorted(truth.times)
            wrong = (truth.labels * (1 - (truth.accuracy(states[name][rows]) or 0)) for states in (old, new))
            scores[name] = LabelScore(truth.labels, *wrong)
        return scores

    def kept(self, active: ServedModel, until: int | None) -> dict[str, float]:
        """By room, how much of what the active version says of its own last days the candidate says too."""
        times, rooms = self._days_until(until), [name for name in self._rooms(active) if active.feeds[name].used]
        old, new = (states_at(self.service, served, times, rooms) for served in (active, self.candidate))
        return {name: _kept(old[name], new[name]) for name in rooms}

    def _rooms(self, active: ServedModel) -> list[str]:
        return [name for name in self.datasets if name in active.known and name in self.candidate.known]

    def _truth(self, name: str) -> Truth:
        truth = Truth.of(self.datasets[name].data.labels, self.basis.first or 0, self.basis.newest or 0)
        every = len(truth.times) // _MOST_LABELLED_MOMENTS + 1
        return truth.take(self._teaches(truth.times) & (np.arange(len(truth.times)) % every == 0))

    def _days_until(self, end: int | None) -> Times:
        if end is None or self.basis.first is None or any(model.raw for model in self.candidate.models):
            return np.empty(0, np.int64)
        times = np.arange(max(end - _DAYS_REPLAYED * DAY, self.basis.first), end, _STEP)
        return times[self._teaches(times)]

    def _teaches(self, times: Times) -> NDArray[np.bool_]:
        included = np.ones(len(times), bool)
        for start, end in (period for dataset in self.datasets.values() for period in dataset.data.excluded):
            included[times.searchsorted(start) : times.searchsorted(end)] = False
        return included


def _kept(active: States, candidate: States) -> float:
    """The share that the candidate keeps of the active version's occupied time, or of its empty time if less."""
    spells = [(active == state) & (candidate >= 0) for state in (0, 1)]
    if min(int(moments.sum()) for moments in spells) < _FEWEST_MOMENTS:
        return 1.0  # a version that always says the same is no yardstick
    return min(float(np.mean(candidate[moments] == state)) for state, moments in enumerate(spells))
