"""What else one could use. All are causal, and see the same training rows."""

import logging
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from scipy.stats import norm
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy.spaces import Space
from occupancy.readings import Values

logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it reports every tiny fall of its likelihood


def table(space: Space) -> pd.DataFrame:
    """Gaps take the last value, or before any, the training mean."""
    index = pd.to_datetime(space.times, unit="ms", utc=True).tz_convert(space.timezone)
    readings = pd.DataFrame(space.columns, index).ffill()
    return readings.fillna(readings[: space.cut].mean()).fillna(0)


def standardised(space: Space) -> Values:
    readings = table(space).to_numpy()
    return StandardScaler().fit(readings[: space.cut]).transform(readings)


def rules(space: Space) -> Values:
    """Motion or a mat in the last 15 minutes, or without either, CO2 over 600 ppm."""
    readings = table(space)
    direct = readings.filter(regex="motion|_mat")
    said = direct.rolling("15min").max() > 0 if direct.shape[1] else readings.filter(like="co2") > 600
    return said.any(axis=1).to_numpy()[space.cut :]


def _clustered(space: Space, mixture: GaussianMixture | BayesianGaussianMixture) -> Values:
    x = standardised(space)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(x[: space.cut])
    return (mixture.means_.mean(axis=1) > 0)[mixture.predict(x[space.cut :])]


def hidden_markov(space: Space) -> Values:
    """hmmlearn's own answers look ahead, so only its forward filter is run."""
    x = standardised(space)
    model = GaussianHMM(2, n_iter=50, random_state=0).fit(x[: space.cut])
    spreads = np.sqrt(np.diagonal(model.covars_, axis1=1, axis2=2))
    fits = norm.logpdf(x[space.cut :, None], model.means_, spreads).sum(axis=2)
    belief, states = np.full(2, 0.5), []
    for likelihood in np.exp(fits - fits.max(axis=1, keepdims=True)):
        belief = belief @ model.transmat_ * likelihood + 1e-300
        belief /= belief.sum()
        states.append(belief.argmax())
    return np.array(states) == model.means_.mean(axis=1).argmax()


def _features(space: Space) -> Values:
    readings = table(space)
    angle = 2 * np.pi * (readings.index.hour + readings.index.minute / 60).to_numpy() / 24
    change = readings - readings.rolling("30min", closed="both").mean()
    return np.column_stack([readings, change, readings.rolling("2h").mean(), np.sin(angle), np.cos(angle)])


def _supervised(space: Space, model: object, target: Values) -> Values:
    x = _features(space)
    return make_pipeline(StandardScaler(), model).fit(x[: space.cut], target[: space.cut]).predict(x[space.cut :])


def forest_counts(space: Space) -> Values:
    return _supervised(space, RandomForestRegressor(min_samples_leaf=3, random_state=0), space.labels)


Peers = dict[str, Callable[[Space], Values]]

LABEL_FREE: Peers = {
    "Rules: motion or a mat in the last 15 minutes, else CO2 over 600 ppm": rules,
    "scikit-learn `GaussianMixture(2)`": lambda space: _clustered(space, GaussianMixture(2, random_state=0)),
    "scikit-learn `BayesianGaussianMixture(n_components=16)`": lambda space: _clustered(
        space, BayesianGaussianMixture(n_components=16, random_state=0)
    ),
    "hmmlearn `GaussianHMM(2)`, forward filter": hidden_markov,
}
SUPERVISED: Peers = {
    "Random forest": lambda space: _supervised(
        space, RandomForestClassifier(min_samples_leaf=3, class_weight="balanced", random_state=0), space.labels > 0
    ),
    "Logistic regression": lambda space: _supervised(
        space, LogisticRegression(class_weight="balanced", max_iter=2000), space.labels > 0
    ),
}
