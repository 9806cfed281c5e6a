"""The method one stage at a time, and with other things in the mixture's place."""

import warnings
from dataclasses import replace

import numpy as np
from scipy.special import softmax
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture

from benchmarks.accuracy.peers import standardised, table
from benchmarks.accuracy.scoring import Scores, answers, ask, fit, judged, stream
from benchmarks.accuracy.spaces import Space
from occupancy import mixture
from occupancy.estimator import Model, TrainingData, TrainingOptions
from occupancy.estimator.consensus import Consensus, agree
from occupancy.estimator.judgement import proven, tipped
from occupancy.estimator.odds import chance, log_odds
from occupancy.estimator.states import RARITY, TEMPERING
from occupancy.estimator.survey import survey
from occupancy.estimator.training import Rows, training_rows
from occupancy.readings import Values

_DRAWS = 3


def ablate(space: Space) -> dict[str, Scores]:
    model, data = fit(space), TrainingData(space.readings(space.cut))
    rows = training_rows(data, survey(data, TrainingOptions(space.timezone)))
    signs, slots = model.senses.signs_at(space.readings(), space.times[space.cut :])
    judge = model.judge
    voted, gaussian = agree(model.senses, rows.signs).vote(signs), _gaussian(rows, signs)
    states = judge.states.occupied @ judge.states.shares(signs)

    def finished(probability: Values, rhythm: Values | float = judge.rhythm[slots]) -> Values:
        return chance(proven(tipped(log_odds(probability), rhythm), signs, judge.proofs))

    stages = {
        "Raw readings, inverted Dirichlet mixture": _raw(space),
        "Signs, their plain mean against a threshold": Consensus(*np.ones((2, len(signs)))).vote(signs),
        "Signs weighted by trust, against a threshold": voted,
        "Signs weighted by trust, Gaussian mixture": gaussian,
        "Signs weighted by trust, inverted Dirichlet mixture": states,
        "… and proof from triggers": finished(states, 0.0),
        "… and the rhythm": finished(states),
        "… and memory: **the service without labels**": stream(space, model).probability,
        "The threshold, with proof and rhythm": finished(voted),
        "The Gaussian mixture, with proof and rhythm": finished(gaussian),
    }
    return {name: judged(space, probability) for name, probability in stages.items()} | _taught(space, model)


def _taught(space: Space, model: Model) -> dict[str, Scores]:
    def scored(times: list[int], wrong: int = 0) -> Scores:
        labels = answers(space, times)
        labels = replace(labels, occupied=labels.occupied ^ (np.arange(len(times)) < wrong))
        return judged(space, stream(space, fit(space, labels)).probability)

    known, asked, rng = space.times[: space.cut], ask(space, model).starts.tolist(), np.random.default_rng(0)
    draws = [scored(rng.choice(known, 20, replace=False).tolist()) for _ in range(_DRAWS)]
    return {
        "**The service with 20 answers**": scored(asked),
        "The same, with the first answer wrong": scored(asked, wrong=1),
        f"20 labels at random moments, mean of {_DRAWS} draws": {k: np.mean([d[k] for d in draws]) for k in draws[0]},
        "Every training label": scored(known.tolist()),
    }


def _raw(space: Space) -> Values:
    """The paper's use of the model. Clusters with above-average readings count as occupied."""
    x = table(space).to_numpy()
    x = np.maximum(x - np.minimum(x[: space.cut].min(axis=0), 0), 0) + 0.01
    fitted = mixture.fit(x[: space.cut])
    busy = standardised(space)[: space.cut].mean(axis=1) @ fitted.predict_proba(x[: space.cut]) > 0
    return fitted.predict_proba(x[space.cut :]) @ busy


def _gaussian(rows: Rows, signs: Values) -> Values:
    """The same coordinates, naming, tempering and treatment of gaps as the service's mixture has."""
    x = rows.pooling.coordinates(rows.signs)
    seen = np.isfinite(x).any(axis=0)
    x, later = x[:, seen], rows.pooling.coordinates(signs)[:, seen]
    fitted = BayesianGaussianMixture(n_components=16, covariance_type="diag", reg_covar=1e-3, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted.fit(np.where(np.isnan(x), np.nanmean(x, axis=0), x))
    used = fitted.weights_ > 0.005

    def joint(points: Values) -> Values:
        terms = norm.logpdf(points[:, None], fitted.means_[used], np.sqrt(fitted.covariances_[used]))
        return np.nansum(terms, axis=2) + np.log(fitted.weights_[used])

    shares = softmax(joint(x), axis=1)
    named = np.clip(rows.occupied @ shares / (shares.sum(axis=0) + 1e-9), 0.01, 0.99)
    return softmax(TEMPERING * joint(later) + RARITY * np.log(fitted.weights_[used]), axis=1) @ named
