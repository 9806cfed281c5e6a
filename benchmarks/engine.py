"""The mixture engine beside scikit-learn's Gaussian mixtures, and how its time and memory grow."""

import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

from benchmarks.accuracy.spaces import load_spaces
from benchmarks.harness import Row, interleaved, real_rooms, run
from occupancy.mixture import Mixture, fit
from occupancy.model import TrainingData, TrainingOptions
from occupancy.model.room_states import PRECISION
from occupancy.model.training import mixture_rows
from occupancy.readings import Values

COMPONENTS = 6
VARIATIONAL = "`BayesianGaussianMixture(16)`"


def measure(quick: bool) -> list[Row]:
    return [
        *_synthetic(1_000, rounds=5 if quick else 21),
        *([] if quick else _synthetic(100_000, rounds=3)),
        *_rooms(rounds=1 if quick else 9),
        *_growth(10_000 if quick else 100_000),
    ]


def _synthetic(rows: int, rounds: int) -> Iterator[Row]:
    x = _draw(rows, 8)
    found = len(fit(x).weights)
    contenders = (_reseeded(partial(method, x)) for method in (fit, _variational, _told))
    ours, variational, plain = interleaved(*contenders, rounds=rounds)
    path = f"Fit {rows:,} × 8 synthetic rows, finding {found} of {COMPONENTS} components"
    yield Row(path, ours, peer=variational, peer_name=VARIATIONAL)
    yield Row(path, ours, peer=plain, peer_name="`GaussianMixture`, told the true number")


def _rooms(rounds: int) -> Iterator[Row]:
    files = real_rooms()
    for space in load_spaces(files[0].parent) if files else []:
        if len(space.times) < 10_000:
            continue
        x, weights = mixture_rows(TrainingData(space.readings()), TrainingOptions(space.timezone))
        filled = SimpleImputer().fit_transform(x[:, ~np.isnan(x).all(axis=0)])  # The peer takes no gaps or weights.
        engine = partial(fit, x, weights=weights, max_precision=PRECISION)
        ours, theirs = interleaved(_reseeded(engine), _reseeded(partial(_variational, filled)), rounds=rounds)
        path = f"Fit the features of {space.name}, {len(x):,} × {x.shape[1]}"
        yield Row(path, ours, peer=theirs, peer_name=VARIATIONAL)


def _growth(rows: int) -> Iterator[Row]:
    large = _draw(10 * rows, 16)
    small = large[:rows]
    less, more = interleaved(lambda: fit(small), lambda: fit(large))
    yield Row(f"Fit {len(large):,} × 16", more)
    yield Row(f"Its time over that of {rows:,} × 16", more / less, unit="times")
    tracemalloc.start()
    fit(large)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    yield Row("Its peak memory, input included, over the input's", 1 + peak / large.nbytes, unit="times")


def _draw(rows: int, columns: int) -> Values:
    rng = np.random.default_rng(0)
    truth = Mixture.from_parameters(rng.uniform(1, 3, COMPONENTS), rng.uniform(3, 40, (COMPONENTS, columns + 1)))
    return truth.sample(rows)[0]


def _reseeded(method: Callable[..., object]) -> Callable[[], object]:
    """A new seed for each round, since one seed can take four times the steps of another."""
    seeds = count()
    return lambda: method(seed=next(seeds))


def _told(x: Values, seed: int) -> None:
    GaussianMixture(COMPONENTS, random_state=seed).fit(x)


def _variational(x: Values, seed: int) -> None:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        BayesianGaussianMixture(n_components=16, random_state=seed).fit(x)


if __name__ == "__main__":
    run(measure)
