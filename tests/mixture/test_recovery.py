"""A fit finds the M, π and α that its rows were drawn from."""

import numpy as np
import pytest

from occupancy.mixture import Mixture, fit
from tests.mixture.truths import THREE, assert_recovers, scattered, spaced, with_gaps

SEEDS = range(3)


@pytest.mark.parametrize("columns", [1, 2, 4, 8, 16])
@pytest.mark.parametrize("components", range(1, 11))
def test_any_size(components, columns):
    for seed in SEEDS:
        truth = (spaced if columns < 8 else scattered)(components, columns, seed)
        assert_recovers(fit(truth.sample(3000 * components, seed)[0]), truth)


@pytest.mark.parametrize(
    "alpha",
    [
        pytest.param([[20, 14, 20], [14, 20, 20]], id="side by side"),
        pytest.param([[5, 8, 6], [25, 40, 30]], id="one inside the other"),
        pytest.param([[0.3, 1.5, 0.8], [1.5, 0.3, 0.8]], id="alpha below one"),
    ],
)
def test_overlapping(alpha):
    truth = Mixture.from_parameters([0.6, 0.4], alpha)
    for seed in SEEDS:
        x, components = truth.sample(20_000, seed)
        assert np.mean(truth.predict(x) != components) > 0.08
        assert_recovers(fit(x), truth, weights=0.05)


@pytest.mark.parametrize(("share", "rows"), [(0.02, 5000), (0.1, 2000), (0.001, 100_000)])
def test_uneven(share, rows):
    truth = Mixture.from_parameters([share, 1 - share], THREE.alpha[:2])
    for seed in range(10):
        assert_recovers(fit(truth.sample(rows, seed)[0]), truth, weights=share / 3, alpha=0.35)


@pytest.mark.parametrize("rows", [10, 100, 1000, 50_000])
def test_one_group_is_never_split(rows):
    for seed in range(10):
        assert len(fit(scattered(1, 1 + seed, seed).sample(rows, seed)[0]).weights) == 1


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_gaps_at_random(share):
    for seed in SEEDS:
        truth = scattered(4, 8, seed)
        assert_recovers(fit(with_gaps(truth.sample(8000, seed)[0], share, seed)), truth)


def test_no_row_is_complete():
    x, _ = THREE.sample(6000)
    x[np.arange(len(x)), np.arange(len(x)) % 3] = np.nan
    assert_recovers(fit(x), THREE)


@pytest.mark.parametrize("cap", [None, 60])
def test_dead_columns_change_nothing_for_the_others(cap):
    x, _ = THREE.sample(3000)
    fitted = fit(np.column_stack([np.full((len(x), 2), np.nan), x]), max_precision=cap)
    assert_recovers(Mixture(fitted.weights, fitted.alpha[:, 2:]), fit(x, max_precision=cap), weights=1e-6, alpha=1e-6)


@pytest.mark.parametrize("cap", [None, 100])
def test_columns_that_few_rows_have(cap):
    truth = Mixture(THREE.weights, np.column_stack([np.full((3, 2), 8), THREE.alpha]))
    x, _ = truth.sample(50_000)
    x[2:, :2] = np.nan
    for seed in range(6):  # Most of their samples miss those rows.
        fitted = fit(x, max_precision=cap, seed=seed)
        assert_recovers(Mixture(fitted.weights, fitted.alpha[:, 2:]), THREE)


def test_a_column_that_one_group_never_had_does_not_bar_it_later():
    truth = Mixture(THREE.weights, np.column_stack([[40, 40, 40], 3 * THREE.alpha]))
    x, components = truth.sample(6000)
    seen = x.copy()
    seen[components == 1, 0] = np.nan
    assert np.mean(fit(seen).predict(x) == components) > 0.99
