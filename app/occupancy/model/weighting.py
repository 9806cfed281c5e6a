"""Without labels: how much weight each feature deserves, and what they agree on."""

from dataclasses import dataclass

import numpy as np

from occupancy.features.definition import EVEN, activity
from occupancy.features.extraction import DETECTED, HANDLED, FeatureSet
from occupancy.model.odds import expit
from occupancy.readings import Values
from occupancy.sensors.kinds import OF_PEOPLE, Kind

_EVENT_WEIGHT = {DETECTED: 1.0, HANDLED: 0.3}
# These sense things that people may use. A thing can also run by itself, or stand idle beside someone.
_OF_THINGS = (Kind.POWER, Kind.ENERGY, Kind.MEDIA, Kind.SWITCH, Kind.LIGHT, Kind.SOUND, Kind.UNKNOWN)
LEAST_AGREEMENT = 0.12
LEAST_AGREEMENT_OF_THINGS = 0.03
TELLING_SHARE = 0.7
SHARPNESS = 10.0
_ROUNDS = 4
_CLEARLY = 0.5
_RELATED = 0.3


@dataclass(frozen=True, slots=True)
class Consensus:
    """By feature. weight: sums to 1. at_rest: the share of that which it keeps while it shows nothing."""

    weight: Values
    at_rest: Values

    def vote(self, features: Values) -> Values:
        """The chance that someone is there, by the weighted mean of the known features."""
        levels = np.fmax(activity(features), 0.0)
        say = _say(levels, self.at_rest) * np.isfinite(features)
        mean = self.weight @ (levels * say) / np.maximum(self.weight @ say, 1e-9)
        return expit(SHARPNESS * (mean - EVEN))


def agree(feature_set: FeatureSet, features: Values) -> Consensus:
    """A feature is trusted as far as its kind deserves, times how well it goes with the other sensors' vote."""
    known = np.isfinite(features).astype(float)
    levels = np.fmax(activity(features), 0.0)
    owners = feature_set.owners
    things = np.isin(feature_set.topics, _OF_THINGS)
    senses_people = feature_set.of_people.any()
    least = np.where(things & senses_people, LEAST_AGREEMENT_OF_THINGS, LEAST_AGREEMENT)
    co2 = np.isin(feature_set.topics, Kind.CO2)
    prior = _prior_weight(feature_set)
    weight, at_rest = prior, np.ones(len(prior))
    for _ in range(_ROUNDS):
        others, say = (owners[:, None] != owners) * weight, _say(levels, at_rest) * known
        present = others @ say
        theirs, both = others @ (levels * say) / np.maximum(present, 1e-9), known * (present > 0)
        agreement = np.maximum(_correlations(levels, theirs, both), 0)
        if len(set(owners[co2])) > 1:
            agreement[co2] = agreement[co2].max()  # a bedroom's rises just when the other rooms' fall
        weight = prior * (least + agreement**2)
        at_rest = np.where(things, _worth_of_rest(levels, both * (theirs > EVEN)), 1.0)
        if DETECTED in feature_set.pooled:
            seen = len(feature_set.numeric)
            # CO2 can show that detectors miss someone. A plug can only if it has to do with people at all.
            heeded = 1 if np.isin(feature_set.topics, OF_PEOPLE).any() else min(agreement[seen] / _RELATED, 1)
            weight[seen] *= _worth_of_silence(levels[seen], both[seen] * (theirs[seen] > _CLEARLY)) ** heeded
    return Consensus(weight / weight.sum(), at_rest)


def _say(levels: Values, at_rest: Values) -> Values:
    """The share of its weight that a feature has in each row: all of it once it is active."""
    say: Values = at_rest[:, None] + (1 - at_rest[:, None]) * np.minimum(levels / EVEN, 1) ** 2
    return say


def _worth_of_rest(levels: Values, busy: Values) -> Values:
    """A desk's computer is on for most of the busy time, so its rest means much. A kettle's means nothing."""
    caught = ((busy * (levels > EVEN)).sum(axis=1) + 1) / (busy.sum(axis=1) + 1)
    worth: Values = np.clip(caught / TELLING_SHARE, 0.02, 1) ** 2
    return worth


def _worth_of_silence(seen: Values, busy: Values) -> float:
    """Much, if the detectors catch nearly all that the sensors call busy. Little, if they miss sleepers."""
    caught = (busy @ (seen > EVEN) + 3) / (busy.sum() + 6)
    return float(np.interp(caught, [0.0, 0.5, 0.9], [0.05, 1.0, 2.5]))


def _prior_weight(feature_set: FeatureSet) -> Values:
    """Several sensors of one kind err together, so each is worth less than one alone. Rooms speak one at a time."""
    sorts = [(feature_set.sensors[feature.sensor].kind, feature.shape) for feature in feature_set.numeric]
    weight = [
        feature.weight / (1 if feature.sensor in feature_set.in_turn else sorts.count(sort) ** 0.5)
        for feature, sort in zip(feature_set.numeric, sorts, strict=True)
    ]
    return np.array([*weight, *(_EVENT_WEIGHT[name] for name in feature_set.pooled)])


def _correlations(first: Values, second: Values, known: Values) -> Values:
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    first, second = ((side - (side * known).sum(axis=1, keepdims=True) / counts) * known for side in (first, second))
    spread = np.sqrt((first * first).sum(axis=1) * (second * second).sum(axis=1))
    correlations: Values = (first * second).sum(axis=1) / np.maximum(spread, 1e-9)
    return correlations
