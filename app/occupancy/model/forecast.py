"""What comes next: the usual week, corrected by how the present departs from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.features.grid import SLOT, WEEK_SLOTS, Clock
from occupancy.model.stored_types import Array
from occupancy.model.weekly_prior import weekly_mean
from occupancy.readings import DAY, HOUR, MINUTE, Times, Values, iso_time, iso_times

STEP = 15 * MINUTE  # between the answers that a forecaster learns from
HORIZONS = np.array([0, 0.25, 0.5, 1, 2, 4, 8, 16, 48]) * HOUR
# For each horizon, the prior weight of the space's own departure from the usual, and of the home's.
MAX_HOURS = 48
_PERSISTENCE = np.column_stack(
    [np.exp(-HORIZONS / HOUR), 0.5 * np.exp(-HORIZONS / (4 * HOUR)) * (1 - np.exp(-HORIZONS / HOUR))]
)
_PRIOR_ROWS = 10.0
_MISSED_HOURS, _SHORTEST_HOLIDAY = 7, 14 * HOUR  # of a home's usual use, and of the clock
_HOLIDAY_LASTS = 5 * DAY
_FINE, _FARTHEST = 5 * MINUTE, 2 * DAY


@dataclass(frozen=True, slots=True)
class Forecast:
    """probability: at each time, or NaN. next_occupied, next_empty: when the answer will likely turn to that."""

    times: Times
    probability: Values
    next_occupied: int | None
    next_empty: int | None

    def row(self) -> dict[str, Any]:
        """As users are given it."""
        chances = [None if chance != chance else chance for chance in self.probability.round(4).tolist()]
        return {
            "next_occupied": None if self.next_occupied is None else iso_time(self.next_occupied),
            "next_empty": None if self.next_empty is None else iso_time(self.next_empty),
            "forecast": [{"at": t, "probability": p} for t, p in zip(iso_times(self.times), chances, strict=True)],
        }


@dataclass(frozen=True, slots=True)
class Present:
    """The probabilities of a space and of its home, and since when the home has shown no one."""

    at: int
    own: float
    occupied: bool
    home: float
    vacant_since: int


@dataclass(frozen=True, eq=False)
class Forecaster:
    """usual: the probability by slot of the week. weights: (horizons, 2)."""

    usual: Array
    weights: Array

    @classmethod
    def of(cls, usual: Values) -> "Forecaster":
        return cls(usual, _PERSISTENCE)

    def forecast(self, home: "Forecaster", present: Present, times: Times, clock: Clock) -> Forecast:
        fine = np.arange(present.at // _FINE + 1, (present.at + _FARTHEST) // _FINE + 1) * _FINE
        chances = self._chances(home, present, np.concatenate([times, fine]), clock)
        likely = np.append(present.occupied, chances[len(times) :] > 0.5).astype(int)
        arrivals, departures = fine[np.diff(likely) > 0].tolist(), fine[np.diff(likely) < 0].tolist()
        return Forecast(times, chances[: len(times)], next(iter(arrivals), None), next(iter(departures), None))

    def _chances(self, home: "Forecaster", present: Present, times: Times, clock: Clock) -> Values:
        slots, ahead = clock.slots(np.append(present.at, times)), times - present.at
        terms = _terms(self.usual, home.usual, present.own, present.home, slots[:1], slots[1:])
        weights = np.column_stack([np.interp(ahead, HORIZONS, column) for column in self.weights.T])
        chances: Values = self.usual[slots[1:]] + (terms * weights).sum(axis=1)
        if home.is_on_holiday(present, clock):
            chances *= -np.expm1(-ahead / _HOLIDAY_LASTS)
        return chances.clip(0, 1)

    def is_on_holiday(self, present: Present, clock: Clock) -> bool:
        """Nobody has come through many hours in which somebody usually would."""
        vacant = np.arange(max(present.vacant_since, present.at - 3 * DAY), present.at, SLOT)
        missed = self.usual[clock.slots(vacant)].sum() * SLOT / HOUR
        return bool(missed >= _MISSED_HOURS and len(vacant) * SLOT >= _SHORTEST_HOLIDAY)


def usual_week(slots: Times, probability: Values) -> Values:
    known = np.isfinite(probability)
    return weekly_mean(slots[known], probability[known], STEP / HOUR) if known.any() else np.full(WEEK_SLOTS, 0.3)


def learn_forecaster(slots: Times, own: Values, home: Values) -> Forecaster:
    """From the model's own probabilities every `STEP`, with NaN where it had none. A ridge regression a horizon."""
    usual, usual_home, weights = usual_week(slots, own), usual_week(slots, home), _PERSISTENCE.copy()
    for row, lag in enumerate((HORIZONS[1:] // STEP).astype(int).tolist(), start=1):
        terms = _terms(usual, usual_home, own[:-lag], home[:-lag], slots[:-lag], slots[lag:])
        errors = own[lag:] - usual[slots[lag:]] - terms @ weights[row]
        terms, errors = terms[np.isfinite(errors)], errors[np.isfinite(errors)]
        weights[row] += np.linalg.solve(terms.T @ terms + _PRIOR_ROWS * np.eye(2), terms.T @ errors)
    return Forecaster(usual, weights)


def _terms(
    usual: Values, usual_home: Values, own: Values | float, home: Values | float, now: Times, then: Times
) -> Values:
    """People being in for longer matters to a room as far as it is where they usually are then."""
    share = usual[then] / np.maximum(usual_home[then], 0.05)
    return np.column_stack(np.broadcast_arrays(own - usual[now], (home - usual_home[now]) * share))


def check_horizon(hours: float, step: int) -> None:
    """step: in minutes."""
    if not 0 < step <= hours * 60 <= MAX_HOURS * 60:
        raise InvalidInputError(f"A forecast must cover at least one step, and at most {MAX_HOURS} hours.")
