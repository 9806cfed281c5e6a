import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from occupancy.mixture import Mixture, fit
from tests.mixture.truths import THREE, with_gaps


def by_scipy(x, alpha):
    """The Dirichlet density of (x, 1) / (1 + Σx), times the Jacobian of that map."""
    total = 1 + x.sum(axis=1)
    return stats.dirichlet(alpha).logpdf(np.column_stack([x, np.ones(len(x))]).T / total) - len(alpha) * np.log(total)


@given(st.lists(st.floats(0.5, 500), min_size=2, max_size=17))
def test_the_density_is_scipys_dirichlet_transformed(alpha):
    mixture = Mixture.from_parameters([1], [alpha])
    x, _ = mixture.sample(20)
    np.testing.assert_allclose(mixture.score_samples(x), by_scipy(x, alpha), rtol=1e-8, atol=1e-8)


def test_one_column_is_beta_prime_far_into_the_tails():
    x = np.logspace(-12, 12, 49)
    density = Mixture.from_parameters([1], [[3, 7]]).score_samples(x[:, None])
    np.testing.assert_allclose(density, stats.betaprime(3, 7).logpdf(x))


def test_predictions_follow_bayes_rule():
    x, _ = THREE.sample(10_000)  # more than one block
    joint = THREE.weights * np.exp([by_scipy(x, alpha) for alpha in THREE.alpha]).T
    np.testing.assert_allclose(THREE.score_samples(x), np.log(joint.sum(axis=1)), atol=1e-9)
    np.testing.assert_allclose(THREE.predict_proba(x), joint / joint.sum(axis=1, keepdims=True), atol=1e-9)
    np.testing.assert_array_equal(THREE.predict(x), joint.argmax(axis=1))


def test_a_missing_value_is_integrated_out():
    integral, _ = integrate.quad(lambda value: np.exp(THREE.score_samples([[0.9, value, 0.7]])[0]), 0, np.inf)
    assert np.exp(THREE.score_samples([[0.9, np.nan, 0.7]])[0]) == pytest.approx(integral)


def test_each_row_is_scored_by_its_own_gaps():
    x = with_gaps(THREE.sample(60)[0], 0.4)
    for row, score in zip(x, THREE.score_samples(x), strict=True):
        if (has := ~np.isnan(row)).any():
            smaller = Mixture(THREE.weights, THREE.alpha[:, [*has, True]])
            assert score == pytest.approx(smaller.score_samples([row[has]])[0])


def test_a_row_of_gaps_gets_the_weights():
    np.testing.assert_allclose(THREE.predict_proba([[np.nan] * 3])[0], THREE.weights)
    assert THREE.score_samples([[np.nan] * 3])[0] == pytest.approx(0, abs=1e-12)


def test_no_rows_give_no_answers():
    assert THREE.predict_proba(np.empty((0, 3))).shape == (0, 3)


def test_samples_have_the_right_weights_and_marginals():
    x, components = THREE.sample(30_000, seed=3)
    np.testing.assert_allclose(np.bincount(components) / len(x), THREE.weights, atol=0.01)
    for j, alpha in enumerate(THREE.alpha):
        for column, values in enumerate(x[components == j].T):
            assert stats.kstest(values, stats.betaprime(alpha[column], alpha[-1]).cdf).pvalue > 1e-3


def test_samples_of_tiny_alpha_can_be_scored():
    mixture = Mixture.from_parameters([1], [[1e-3] * 3])
    assert np.isfinite(mixture.score_samples(mixture.sample(1000)[0])).all()


def test_json_restores_a_fit_exactly():
    x, _ = THREE.sample(500)
    fitted = fit(x)
    restored = Mixture.from_dict(json.loads(json.dumps(fitted.to_dict(), allow_nan=False)))
    assert (restored.splits, restored.bound_trace) == (fitted.splits, fitted.bound_trace)
    np.testing.assert_array_equal(restored.log_joint(x), fitted.log_joint(x))


STORED = {
    "format": 1,
    "weights": [0.75, 0.25],
    "alpha": [[2.0, 9.0], [9.0, 2.0]],
    "converged": True,
    "bound_trace": [-12.5],
    "splits": [{"component": 0, "components": 1, "outcome": "accepted", "gain": 3.5}],
}


def test_the_stored_form_stays_as_it_is():
    assert Mixture.from_dict(STORED).to_dict() == STORED


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"splits": [{}]}, "damaged"),
        ({"weights": [0.5, 0.25]}, "sum to 1"),
        ({"weights": [1.0]}, "shapes"),
        ({"alpha": [[2, 0], [9, 2]]}, "alpha must be positive"),
    ],
)
def test_a_damaged_mixture_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        Mixture.from_dict(STORED | change)


@pytest.mark.parametrize(
    ("x", "cause"), [([[1, 2]], "2 columns, but the mixture has 3"), ([1, 2, 3], "shape"), ([[1, 0, 3]], r"x\[0, 1\]")]
)
def test_bad_rows_are_refused(x, cause):
    with pytest.raises(ValueError, match=cause):
        THREE.predict(x)
