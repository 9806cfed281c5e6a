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
from occupancy.features.grid import TICK, week_slots
from occupancy.model import TOP, Model
from occupancy.model.history import History
from occupancy.model.odds import expit, logit
from occupancy.model.room_states import RARITY, TEMPERING
from occupancy.model.room_training import Rows
from occupancy.model.weighting import Consensus, agree
from occupancy.readings import HOUR, Values

_DRAWS = 3


def ablate(space: Space) -> dict[str, Scores]:
    model = fit(space)
    room, history = model.rooms[TOP], History(model, {TOP: space.readings()})
    known, later = np.arange(model.window[0], model.window[1], TICK), space.times[space.cut :]
    rows = Rows.of(
        room.feature_set, history.observe(TOP, known).features, week_slots(known, space.timezone), TICK / HOUR
    )
    features = history.observe(TOP, later).features
    voted, gaussian = agree(room.feature_set, rows.features).vote(features), _gaussian(rows, features)
    states = room.states.occupied @ room.states.shares(features)

    def with_prior(probability: Values) -> Values:
        return expit(room.with_prior(logit(probability), week_slots(later, space.timezone)))

    stages = {
        "Raw readings, inverted Dirichlet mixture": _raw(space),
        "Features, their plain mean against a threshold": Consensus(*np.ones((2, len(features)))).vote(features),
        "Weighted features, against a threshold": voted,
        "Weighted features, Gaussian mixture": gaussian,
        "Weighted features, inverted Dirichlet mixture": states,
        "The threshold, with the weekly prior": with_prior(voted),
        "The Gaussian mixture, with the weekly prior": with_prior(gaussian),
        "The inverted Dirichlet mixture, with the weekly prior": with_prior(states),
        "That and the filter: **the service without labels**": stream(space, model),
    }
    return {name: judged(space, said) for name, said in stages.items()} | _taught(space, model)


def _taught(space: Space, model: Model) -> dict[str, Scores]:
    def scored(times: list[int], wrong: int = 0) -> Scores:
        labels = answers(space, times)
        labels = replace(labels, occupied=labels.occupied ^ (np.arange(len(times)) < wrong))
        return judged(space, stream(space, fit(space, labels)))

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


def _gaussian(rows: Rows, features: Values) -> Values:
    """The same coordinates, naming, tempering and treatment of gaps as the service's mixture has."""
    x = rows.pooling.coordinates(rows.features)
    seen = np.isfinite(x).any(axis=0)
    x, later = x[:, seen], rows.pooling.coordinates(features)[:, seen]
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
