"""One room's mixture, and what it makes of the room's features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.features.extraction import DETECTED, FeatureSet
from occupancy.model.counting import Counter
from occupancy.model.labels import Calibration
from occupancy.model.layout import Flags
from occupancy.model.odds import logit
from occupancy.model.room_states import States
from occupancy.model.stored_types import Array
from occupancy.readings import Times, Values

LEVELS = ("empty", "low", "medium", "high")
_TELLING = 1.0  # log-odds. Numbers that say less only repeat how often the room is in use.
_DOUBT = 4.5  # with the weekly prior's limits, sensors that give odds of 5 to 1 always win


@dataclass(frozen=True, slots=True)
class Observation:
    """A room at n moments. values: (sensors, n). shares: (states, n) the probability of each of the mixture's states.

    present: the log-odds that its numeric sensors give. lasting: the part of those that may add up over time.
    offset: what labels add. least: the log-odds by its numbers alone, while its detectors cannot be heard.
    placed: whether any feature is known. heard: whether a numeric one is.
    """

    values: Values
    features: Values
    shares: Values
    present: Values
    lasting: Values
    offset: Values
    least: Values
    placed: Flags
    heard: Flags

    @property
    def readout(self) -> tuple[Values, Values, Values, Values]:
        return self.present, self.lasting, self.offset, self.least


@dataclass(frozen=True, eq=False)
class Room:
    """weekly_prior: log-odds by slot. typical: the log-density that 98% of the training rows exceed."""

    feature_set: FeatureSet
    states: States
    weekly_prior: Array
    typical: float
    calibration: Calibration | None = None
    counter: Counter | None = None

    @cached_property
    def named(self) -> bool:
        """Whether its states have a meaning."""
        return bool(np.isfinite(self.states.occupied).all())

    @cached_property
    def levels(self) -> list[str]:
        """By state, its level when someone is there."""
        return [LEVELS[int(level)] for level in self.states.levels]

    @cached_property
    def detected(self) -> bool:
        """Whether on/off sensors lead, and its numbers only add to them."""
        return DETECTED in self.feature_set.pooled or not (self.feature_set.numeric or self.feature_set.raw)

    def observe(self, values: Values, features: Values, slots: Times) -> Observation:
        """The filter reads on/off sensors for itself, so they are marginalised out of the mixture's evidence.

        Beside them, only what measures people adds up over time: hours of darkness say nothing of a sleeper.
        """
        count = len(slots)
        views = np.where(self._views, features[:, None], np.nan).reshape(len(features), -1)
        shares = self.states.shares(views)
        own = shares[:, :count]
        odds = self.odds(shares) if self.named else np.zeros(shares.shape[1])
        numeric = odds[count : 2 * count] if len(odds) > count else odds
        known, least = np.isfinite(features), np.full(count, -np.inf)
        placed, heard = np.logical_or.reduce(known), np.logical_or.reduce(known[: self.feature_set.numbers])
        if not self.detected:
            present = self.with_prior(numeric, slots) * heard
            lasting = present * (not self.feature_set.raw)
        elif self.feature_set.numeric:
            present, lasting = numeric - self._base_rate, odds[2 * count :] - self._base_rate
            np.copyto(least, numeric, where=heard & ~known[self.feature_set.numbers] & (present > _TELLING))
        else:
            present = lasting = np.zeros(count)
        offset = self.calibration.offset(features, own, slots) if self.calibration else np.zeros(count)
        return Observation(values, features, own, present, lasting, offset, least, placed, heard)

    def odds(self, shares: Values) -> Values:
        return logit(self.states.occupied @ shares)

    def with_prior(self, odds: Values, slots: Times) -> Values:
        """The weekly prior counts fully in a doubt, and fades as the sensors grow sure, so it cannot outvote them."""
        return odds + self.weekly_prior[slots] * np.exp(odds * odds / -_DOUBT)

    @cached_property
    def _views(self) -> Flags:
        """(features, views, 1): all features and, beside on/off sensors, the numeric ones and those of people."""
        numeric = self.feature_set.owners >= 0
        more = [numeric, numeric & self.feature_set.of_people] if numeric.any() and not numeric.all() else []
        return np.array([np.ones_like(numeric), *more]).T[:, :, None]

    @cached_property
    def _base_rate(self) -> float:
        unknown = np.full((len(self.feature_set.owners), 1), np.nan)
        return self.odds(self.states.shares(unknown)).item() if self.named else 0.0
