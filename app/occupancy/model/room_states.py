"""The mixture's components as the states of a room."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from occupancy import mixture
from occupancy.features.definition import activity
from occupancy.model.data import TrainingOptions
from occupancy.model.stored_types import Array, StoredMixture
from occupancy.readings import Values

PRECISION = 120.0
_OFFSET = 0.2
_SCALE = 1.5
TEMPERING = 0.25
RARITY = 0.3  # how much more of a state's weight counts, beside its tempered part
_SUREST = 0.01
_UNMET_WEIGHT = 0.01


@dataclass(frozen=True)
class Pooling:
    """From features to the mixture's coordinates: for each topic, the weighted mean activity of its known features.

    An inverted Dirichlet has one precision for all coordinates, so a coordinate's scale is its weight. The offset
    keeps rest away from zero. weights: (topics, features), or empty for raw features, which pass untouched.
    """

    weights: Array

    @classmethod
    def of(cls, topics: list[str], weight: Values) -> "Pooling":
        return cls(np.array([weight * [topic == own for own in topics] for topic in dict.fromkeys(topics)]))

    @cached_property
    def raw(self) -> bool:
        return not len(self.weights)

    @cached_property
    def importance(self) -> Values:
        importance: Values = self.weights.sum(axis=0)
        return importance

    def coordinates(self, features: Values) -> Values:
        """(n, topics)"""
        if self.raw:
            return features.T
        levels = activity(features)
        levels += _OFFSET
        present = self.weights @ (levels == levels)
        present[present == 0] = np.nan
        pooled: Values = self._scaled @ np.fmax(levels, 0.0) / present
        return pooled.T

    @cached_property
    def _scaled(self) -> Values:
        scaled: Values = self.weights * (_SCALE * self.weights.sum(axis=1, keepdims=True) + 0.01)
        return scaled


@dataclass(frozen=True)
class States:
    """By state: `occupied` is its probability (NaN if unnamed), `levels` is 1 to 3 for how busy it is, and `profiles`
    holds its mean activity on each feature."""

    mixture: StoredMixture
    pooling: Pooling
    occupied: Array
    levels: Array
    profiles: Array

    def shares(self, features: Values) -> Values:
        """(states, n): the probability of each. Features are not independent, so their evidence is tempered."""
        joint = self.mixture.log_joint(self.pooling.coordinates(features)).T
        if not self.pooling.raw:
            joint *= TEMPERING
            joint += self._rarity
        joint -= np.maximum.reduce(joint)
        np.exp(joint, out=joint)
        joint /= np.add.reduce(joint)
        return joint

    def typicality(self, features: Values) -> Values:
        """The log-density of each row's logarithms, for each coordinate known, so that rows with gaps compare."""
        points = self.pooling.coordinates(features)
        density = self.mixture.score_samples(points) + np.nansum(np.log(points), axis=1)
        typicality: Values = density / np.isfinite(points).sum(axis=1)
        return typicality

    @cached_property
    def _rarity(self) -> Values:
        return RARITY * np.log(self.mixture.weights)[:, None]


def fit_states(
    features: Values,
    weights: Values,
    pooling: Pooling,
    options: TrainingOptions,
    progress: Callable[[float], None] | None,
) -> States:
    points = pooling.coordinates(features)
    fitted = mixture.fit(
        points if pooling.raw else points.round(4),  # or the last bits, which a change of unit moves, would steer it
        weights=weights,
        max_components=options.max_components,
        seed=options.seed,
        max_precision=None if pooling.raw else PRECISION,
        progress=progress,
    )
    unnamed = np.full(len(fitted.weights), np.nan)
    return States(fitted, pooling, unnamed, np.ones(len(unnamed)), np.zeros((len(unnamed), len(features))))


def name_states(states: States, features: Values, occupied: Values) -> States:
    """Each state is as likely to be occupied as the rows in it are."""
    shares, known = states.mixture.predict_proba(states.pooling.coordinates(features)).T, np.isfinite(features)
    sizes = shares.sum(axis=1) + 1e-9
    named = np.clip(shares @ occupied / sizes, _SUREST, 1 - _SUREST)
    # A feature that is known in few of a state's rows must not describe it.
    profiles = shares @ np.fmax(activity(features), 0.0).T / np.maximum(shares @ known.T, 0.5 * sizes[:, None])
    levels = rank_levels(profiles @ states.pooling.importance, sizes * named)
    return replace(states, occupied=named, levels=levels, profiles=profiles)


def with_unmet_state(states: States, feature: float, occupied: float) -> States:
    """One more state, where every feature has this value: a room that was never seen in use must still know use."""
    features = np.full((states.profiles.shape[1], 1), feature)
    centre = np.append(states.pooling.coordinates(features), 1.0)
    weights = np.append(states.mixture.weights * (1 - _UNMET_WEIGHT), _UNMET_WEIGHT)
    alpha = np.vstack([states.mixture.alpha, 0.5 * PRECISION * centre / centre.sum()])
    return States(
        replace(states.mixture, weights=weights, alpha=alpha),
        states.pooling,
        np.append(states.occupied, occupied),
        np.append(states.levels, 2),
        np.vstack([states.profiles, activity(features).T]),
    )


def rank_levels(busyness: Values, occupied_time: Values) -> Values:
    """Thirds of the occupied time, from the calmest states to the busiest."""
    order = np.argsort(busyness)
    middles = (np.cumsum(occupied_time[order]) - occupied_time[order] / 2) / (occupied_time.sum() + 1e-9)
    levels: Values = 1 + np.minimum(middles * 3 // 1, 2)[np.argsort(order)]
    return levels
