"""Fit one room's mixture, and give its states a meaning."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from occupancy.features.extraction import DETECTED, FeatureSet
from occupancy.features.grid import NO_SLOT, WEEK_SLOTS
from occupancy.model.data import TrainingOptions
from occupancy.model.labels import Examples
from occupancy.model.room import Room
from occupancy.model.room_states import Pooling, States, fit_states, name_states, rank_levels, with_unmet_state
from occupancy.model.weekly_prior import learn_weekly_prior
from occupancy.model.weighting import agree
from occupancy.readings import Times, Values

_INDEPENDENT_ROWS_AN_HOUR = 4
_CLEARLY_BUSY, _BUSY_FEATURE = 0.9, 5.0
_JUST_DETECTED = 3.0


@dataclass(frozen=True, slots=True)
class Rows:
    """The training rows. occupied: what the features agree on, without labels."""

    features: Values
    slots: Times
    weights: Values
    pooling: Pooling
    occupied: Values
    hours_each: float

    @classmethod
    def of(cls, feature_set: FeatureSet, features: Values, slots: Times, hours_each: float) -> "Rows":
        usable = np.isfinite(features).any(axis=0)
        features, slots = features.compress(usable, axis=1), slots[usable]
        if feature_set.raw or not len(slots):
            return cls(features, slots, np.ones(len(slots)), Pooling(np.empty(0)), np.empty(0), hours_each)
        weights = np.where(slots == NO_SLOT, 1.0, min(1.0, hours_each * _INDEPENDENT_ROWS_AN_HOUR))
        consensus = agree(feature_set, features)
        occupied = consensus.vote(features)
        if DETECTED in feature_set.pooled:
            occupied = np.maximum(occupied, _CLEARLY_BUSY * (features[len(feature_set.numeric)] > _JUST_DETECTED))
        return cls(features, slots, weights, Pooling.of(feature_set.topics, consensus.weight), occupied, hours_each)


def fit_room(
    feature_set: FeatureSet,
    rows: Rows,
    options: TrainingOptions,
    progress: Callable[[float], None] | None,
    *,
    informative: bool,
    bedroom: bool,
) -> Room:
    """informative: its sensors have shown people. If not, only labels can give its states a meaning."""
    states, prior = fit_states(rows.features, rows.weights, rows.pooling, options, progress), np.zeros(WEEK_SLOTS + 1)
    if not feature_set.raw:
        states = name_states(states, rows.features, rows.occupied if informative else np.full(len(rows.slots), 0.5))
    if informative and not feature_set.raw:
        if states.occupied.max() < _CLEARLY_BUSY and len(states.occupied) < options.max_components:
            states = with_unmet_state(states, _BUSY_FEATURE, 0.97)
        prior = learn_weekly_prior(rows.slots, rows.occupied, rows.hours_each, bedroom=bedroom)
    return Room(feature_set, states, prior, float(np.quantile(states.typicality(rows.features), 0.02)))


def named_by_labels(states: States, features: Values, taught: Examples) -> States:
    """For raw features, which have no vote."""
    if not len(taught.weights):
        return states
    shares = states.shares(features) * taught.weights
    occupied = (shares @ taught.occupied + 0.1 * taught.occupied.mean()) / (shares.sum(axis=1) + 0.1)
    people = shares @ np.fmax(taught.counts, taught.occupied) / (shares.sum(axis=1) + 1e-9)
    levels = rank_levels(people, states.mixture.weights * occupied)
    return replace(states, occupied=np.clip(occupied, 0.01, 0.99), levels=levels)
