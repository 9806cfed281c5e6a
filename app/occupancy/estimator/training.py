"""From a space's history to its model."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from occupancy.errors import NotEnoughDataError
from occupancy.estimator.candour import SPEECHLESS
from occupancy.estimator.clock import NO_SLOT, WEEK_SLOTS
from occupancy.estimator.consensus import agree
from occupancy.estimator.counting import learn_counter
from occupancy.estimator.inputs import TrainingData, TrainingOptions
from occupancy.estimator.judgement import Judge, proofs_of, proven
from occupancy.estimator.model import Model
from occupancy.estimator.odds import chance, log_odds
from occupancy.estimator.rhythm import learn_rhythm
from occupancy.estimator.senses import Senses
from occupancy.estimator.states import Pooling, States, fit_states, name_states, rank_levels, with_unmet_state
from occupancy.estimator.survey import Survey, outside, survey
from occupancy.estimator.teaching import Examples, evened, examples, learn_lesson
from occupancy.readings import Times, Values, Vectors

_INDEPENDENT_ROWS_AN_HOUR = 4
_CLEARLY_BUSY, _BUSY_SIGN = 0.9, 5.0


@dataclass(frozen=True, slots=True)
class Rows:
    """The training rows. occupied: what the signs agree on, without labels."""

    signs: Values
    slots: Times
    weights: Values
    pooling: Pooling
    occupied: Values


def train(
    data: TrainingData,
    options: TrainingOptions,
    progress: Callable[[float], None] | None = None,
) -> Model:
    """The same data gives the same model."""
    found = survey(data, options)
    rows = training_rows(data, found)
    states = fit_states(rows.signs, rows.weights, rows.pooling, options, progress)
    signs, slots, taught = _labelled(data, found)
    flags = found.flags
    if found.senses.raw:
        judge = Judge(_name_by_labels(states, signs, taught), np.zeros(WEEK_SLOTS + 1), proofs_of(found.senses))
    else:
        judge = _untaught_judge(states, rows, found, options.max_components)
        if 0 < taught.occupied.sum() < len(taught.occupied):
            flags = ()
        if any(flag in SPEECHLESS for flag in flags):
            judge = replace(judge, states=replace(judge.states, occupied=judge.states.occupied * np.nan))
        elif len(slots):
            judge = evened(judge, learn_lesson(judge, signs, slots, taught), rows.signs, rows.slots, taught)
    states = judge.states
    counter = learn_counter(signs, states.shares(signs), taught.counts, taught.weights, rows.pooling)
    window = (int(found.times[0]), int(found.times[-1])) if len(found.times) else None
    typical = float(np.quantile(states.typicality(rows.signs), 0.02))
    return Model(found.senses, judge, counter, _taught_states(judge, rows), typical, window, flags)


def mixture_rows(data: TrainingData, options: TrainingOptions) -> tuple[Values, Values]:
    """The rows and weights that `train` gives to the mixture."""
    rows = training_rows(data, survey(data, options))
    return rows.pooling.coordinates(rows.signs), rows.weights


def training_rows(data: TrainingData, found: Survey) -> Rows:
    senses = found.senses
    signs, slots = _observe(senses, data, found.times, found.vectors)
    usable = np.isfinite(signs).any(axis=0)
    if not usable.any():
        raise NotEnoughDataError(
            "No sensor that could tell of people has been watched for long enough. Send a few more hours of readings."
        )
    signs, slots = signs.compress(usable, axis=1), slots[usable]
    if senses.raw:
        return Rows(signs, slots, np.ones(len(slots)), Pooling(np.empty(0)), np.empty(0))
    weights = np.where(slots == NO_SLOT, 1.0, min(1.0, found.row_hours * _INDEPENDENT_ROWS_AN_HOUR))
    consensus = agree(senses, signs)
    occupied = chance(proven(log_odds(consensus.vote(signs)), signs, proofs_of(senses)))
    return Rows(signs, slots, weights, Pooling.of(senses.topics, consensus.trust), occupied)


def _untaught_judge(states: States, rows: Rows, found: Survey, max_states: int) -> Judge:
    proofs = proofs_of(found.senses)
    if any(flag in SPEECHLESS for flag in found.flags):
        return Judge(name_states(states, rows.signs, np.full(len(rows.slots), 0.5)), np.zeros(WEEK_SLOTS + 1), proofs)
    states = name_states(states, rows.signs, rows.occupied)
    if states.occupied.max() < _CLEARLY_BUSY and len(states.occupied) < max_states:
        states = with_unmet_state(states, _BUSY_SIGN, 0.97)
    return Judge(states, learn_rhythm(rows.slots, rows.occupied, found.row_hours, found.senses.sensors), proofs)


def _taught_states(judge: Judge, rows: Rows) -> Values:
    """Each state's probability, with the labels' lesson. One that no row is in keeps its own."""
    if judge.lesson is None:
        return judge.states.occupied
    shares = judge.states.shares(rows.signs)
    members = shares.argmax(axis=0)
    totals = np.bincount(members, chance(judge.odds(rows.signs, shares, rows.slots)), len(shares))
    return (totals + judge.states.occupied) / (np.bincount(members, minlength=len(shares)) + 1)


def _observe(senses: Senses, data: TrainingData, times: Times, vectors: Vectors) -> tuple[Values, Times]:
    signs, slots = senses.signs_at(data.readings, times)
    if not len(vectors):
        return signs, slots
    present, backdrop = senses.observe_vectors(vectors)
    return np.hstack([signs, senses.signs(present, backdrop)]), np.concatenate([slots, backdrop.slots])


def _labelled(data: TrainingData, found: Survey) -> tuple[Values, Times, Examples]:
    timed = examples(data.labels)
    stated = np.full(len(found.vectors), np.nan) if data.vector_labels is None else data.vector_labels
    given = stated >= 0
    stated = stated[given]
    signs, slots = _observe(found.senses, data, timed.times, replace(found.vectors, rows=found.vectors.rows[given]))
    usable = np.isfinite(signs).any(axis=0) & np.append(outside(timed.times, data), given[given])
    taught = Examples(
        timed.times,
        np.concatenate([timed.occupied, np.sign(stated)])[usable],
        np.append(timed.counts, stated if (stated > 1).any() else stated * np.nan)[usable],
        np.append(timed.weights, np.ones(len(stated)))[usable],
    )
    return signs[:, usable], slots[usable], taught


def _name_by_labels(states: States, signs: Values, taught: Examples) -> States:
    if not len(taught.weights):
        return states
    shares = states.shares(signs) * taught.weights
    occupied = (shares @ taught.occupied + 0.1 * taught.occupied.mean()) / (shares.sum(axis=1) + 0.1)
    people = shares @ np.fmax(taught.counts, taught.occupied) / (shares.sum(axis=1) + 1e-9)
    levels = rank_levels(people, states.mixture.weights * occupied)
    return replace(states, occupied=np.clip(occupied, 0.01, 0.99), levels=levels)
