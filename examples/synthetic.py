"""Draw rows from known mixtures, and see how well M, π and α come back, beside scikit-learn's ways to choose M."""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

from examples.markdown import print_table
from occupancy.mixture import Mixture, fit
from occupancy.mixture.density import Floats

SIX = [[12, 31, 44], [24, 16, 90], [54, 28, 36], [30, 52, 18], [5, 116, 62], [60, 8, 14]]


@dataclass(frozen=True)
class Case:
    name: str
    rows: int
    truth: Mixture

    def draw(self, seed: int) -> Floats:
        return self.truth.sample(self.rows, seed)[0]


def _scattered(components: int, columns: int) -> Mixture:
    rng = np.random.default_rng(0)
    return Mixture.from_parameters(rng.uniform(1, 3, components), rng.uniform(3, 40, (components, columns + 1)))


CASES = [
    Case("One", 400, Mixture.from_parameters([1], SIX[:1])),
    Case("Two", 400, Mixture.from_parameters([1, 1], SIX[:2])),
    Case("Three", 600, Mixture.from_parameters([2, 2, 1], SIX[:3])),
    Case("Six", 1200, Mixture.from_parameters([4, 4, 4, 3, 3, 2], SIX)),
    Case("Uneven", 1000, Mixture.from_parameters([98, 2], SIX[:2])),
    Case("Overlapping", 1000, Mixture.from_parameters([3, 2], [[20, 12, 20], [12, 20, 20]])),
    Case("Nested", 1000, Mixture.from_parameters([1, 1], [[5, 8, 6], [25, 40, 30]])),
    Case("Skewed", 1000, Mixture.from_parameters([1, 1], [[0.5, 3, 1, 2], [3, 0.5, 2, 1]])),
    Case("Wide", 2000, _scattered(10, 16)),
    Case("Crowded", 1000, _scattered(8, 2)),
]


def variational_count(x: Floats, seed: int) -> int:
    """It keeps all 16 components, so count those that win at least 1% of the rows."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        winners = BayesianGaussianMixture(n_components=16, max_iter=500, random_state=seed).fit_predict(x)
    return int(np.sum(np.bincount(winners) >= 0.01 * len(x)))


def bic_count(x: Floats, seed: int) -> int:
    """Try ever more components, until three in turn bring no better BIC."""
    scores = []
    for components in count(1):
        scores.append(GaussianMixture(components, random_state=seed).fit(x).bic(x))
        best = int(np.argmin(scores)) + 1
        if components == best + 3:
            break
    return best


def aligned(fitted: Mixture, truth: Mixture) -> Mixture:
    """The fitted components, in the order of the true ones that they are nearest to."""
    _, order = linear_sum_assignment(np.abs(np.log(truth.alpha)[:, None] - np.log(fitted.alpha)).sum(axis=2))
    return Mixture(fitted.weights[order], fitted.alpha[order])


def right_fits(case: Case, fits: list[Mixture]) -> list[Mixture]:
    return [aligned(fitted, case.truth) for fitted in fits if len(fitted.weights) == len(case.truth.weights)]


def summary(case: Case, seeds: range) -> list[object]:
    truth, draws = case.truth, [case.draw(seed) for seed in seeds]
    fits = [fit(x, seed=seed) for seed, x in enumerate(draws)]
    counts = [[len(fitted.weights) for fitted in fits]]
    # Logarithms make these skewed rows much more nearly Gaussian.
    counts += [[peer(np.log(x), seed) for seed, x in enumerate(draws)] for peer in (variational_count, bic_count)]
    shares = [f"{np.mean(np.equal(found, len(truth.weights))):.0%} ({np.mean(found):.1f})" for found in counts]
    errors = ["", ""]
    if right := right_fits(case, fits):
        errors[0] = f"{np.mean([np.abs(fitted.weights - truth.weights) for fitted in right]):.3f}"
        errors[1] = f"{np.mean([np.abs(fitted.alpha / truth.alpha - 1) for fitted in right]):.1%}"
    return [case.name, f"{case.rows:,} × {draws[0].shape[1]}", len(truth.weights), *shares, *errors]


def parameters(case: Case, seeds: range) -> Iterator[list[object]]:
    """Each component's true values, and the mean and standard deviation of its estimates."""
    right = right_fits(case, [fit(case.draw(seed), seed=seed) for seed in seeds])
    for j in range(len(case.truth.weights) if right else 0):
        weights, alpha = np.array([m.weights[j] for m in right]), np.array([m.alpha[j] for m in right])
        yield [
            "" if j else case.name,
            f"{case.truth.weights[j]:.3f}",
            f"{weights.mean():.3f} ± {weights.std():.3f}",
            ", ".join(f"{value:g}" for value in case.truth.alpha[j]),
            ", ".join(f"{values.mean():.1f} ± {values.std():.1f}" for values in alpha.T),
        ]


def main() -> None:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(prog="python -m examples.synthetic", description=__doc__)
    parser.add_argument("--seeds", type=int, default=50, help="draws from each mixture (default: 50)")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="some of the mixtures")
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")
    seeds, cases = range(arguments.seeds), [case for case in CASES if case.name in arguments.only]
    print_table(
        ["Mixture", "Rows", "M", "This engine", "Variational Gaussian", "BIC sweep", "Error of π", "Error of α"],
        (summary(case, seeds) for case in cases),
    )
    print_table(
        ["Mixture", "π", "Estimated", "α", "Estimated"],
        (row for case in cases if case.truth.alpha.shape[1] <= 4 for row in parameters(case, seeds)),
    )


if __name__ == "__main__":
    main()
