"""Each step of the inference against the paper's own form of it, or against sampling."""

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import digamma, gammaln, logsumexp, polygamma, softmax

from occupancy.mixture import Mixture, fit, newton
from occupancy.mixture.inference import expect, responsibilities
from occupancy.mixture.posterior import Posterior, trigamma
from occupancy.mixture.rows import Rows
from occupancy.mixture.splitting import fixed_weights, free_weights
from tests.mixture import paper
from tests.mixture.truths import THREE, with_gaps

NO_CAP = 1e8


def drawn(alpha, rows):
    x, _ = Mixture.from_parameters([1], [alpha]).sample(rows)
    return x, np.random.default_rng(1).uniform(0.2, 1, rows)


def solved(x, r, cap=NO_CAP):
    rows = Rows.from_table(x, r)
    return newton.solve(rows.statistics(rows.weights[None]), cap, tolerance=1e-10)


@pytest.mark.parametrize(
    ("alpha", "rows", "gaps"),
    [
        ([5, 8, 3, 12], 200, 0),
        ([50, 80, 30, 120], 100, 0),
        ([0.3, 0.1, 2], 200, 0),
        ([4, 9], 5, 0),
        (range(1, 18), 60, 0),
        ([5, 8, 3, 12], 200, 0.3),
    ],
)
def test_newton_reaches_the_fixed_point_of_54_to_57(alpha, rows, gaps):
    x, r = drawn(list(alpha), rows)
    x = with_gaps(x, gaps)
    telling = ~np.isnan(x).all(axis=1)
    u_star, nu_star = paper.fixed_point(x[telling], r[telling])
    posterior = solved(x, r)
    np.testing.assert_allclose(posterior.mean[0], u_star / nu_star, rtol=1e-6)
    np.testing.assert_allclose(posterior.shape[0], u_star, rtol=1e-6)


@pytest.mark.parametrize("scale", [0.02, 1, 100, 10_000])
def test_newton_needs_few_steps_at_any_precision(scale, monkeypatch):
    x, r = drawn(scale * np.array([5, 8, 3, 12]), 1000)
    settled = solved(x, r)
    monkeypatch.setattr(newton, "MAX_STEPS", 6)
    np.testing.assert_allclose(solved(x, r).mean, settled.mean, rtol=1e-6)


def test_a_whole_fit_is_a_fixed_point_of_the_papers_updates():
    x, _ = THREE.sample(300)
    fitted = fit(x)
    posteriors = [paper.fixed_point(x, r) for r in fitted.predict_proba(x).T]
    terms = [paper.log_r_tilde(x, np.log(w), *q) for w, q in zip(fitted.weights, posteriors, strict=True)]
    np.testing.assert_allclose(fitted.alpha, [u / nu for u, nu in posteriors], rtol=0.01)
    np.testing.assert_allclose(fitted.weights, softmax(terms, axis=0).mean(axis=1), atol=1e-3)


def test_a_capped_alpha_is_the_best_that_the_cap_allows():
    x, _ = drawn([50, 80, 30, 120], 5000)
    alpha = solved(x, np.ones(len(x)), cap=40).mean
    assert alpha.sum() == pytest.approx(40)
    best = Mixture.from_parameters([1], alpha).score_samples(x).sum()
    for nudged in alpha * np.random.default_rng(0).uniform(0.95, 1.05, (20, 4)):
        assert Mixture.from_parameters([1], [nudged * 40 / nudged.sum()]).score_samples(x).sum() < best


def test_the_e_step_and_the_bound_follow_42_and_45():
    x, _ = THREE.sample(5000)  # more than one block
    rows = Rows.from_table(x, np.ones(len(x)))
    posterior = Posterior(THREE.alpha, np.random.default_rng(0).uniform(20, 500, THREE.alpha.shape))
    state = expect(rows, THREE.weights, posterior)
    parts = zip(np.log(THREE.weights), posterior.shape, posterior.shape / posterior.mean, strict=True)
    terms = np.array([paper.log_r_tilde(x, *part) for part in parts])
    r = softmax(terms, axis=0)
    assert state.bound == pytest.approx(logsumexp(terms, axis=0).sum() - posterior.divergence.sum(), abs=1e-3)
    np.testing.assert_allclose(state.statistics.totals, r.sum(axis=1))
    np.testing.assert_allclose(state.statistics.sums, [paper.theta(x, shares) for shares in r])
    np.testing.assert_allclose(responsibilities(rows, state)[0].sum(axis=1), r.sum(axis=1))


@pytest.mark.parametrize("alpha", [[5, 8, 3, 12], [0.5, 2, 1], [200, 90]])
def test_r_tilde_is_a_lower_bound_that_tightens(alpha):
    alpha, gaps = np.array([alpha], dtype=float), []
    for shape in (20, 200, 2000):
        draws = np.random.default_rng(0).gamma(shape, alpha / shape, (400_000, alpha.size))
        # The linear term has mean zero, and carries nearly all of the sampling noise.
        linear = (draws - alpha) @ (digamma(alpha.sum()) - digamma(alpha[0]))
        sampled = np.mean(gammaln(draws.sum(axis=1)) - gammaln(draws).sum(axis=1) - linear)
        shapes = np.full(alpha.shape, float(shape))
        bound = Posterior(alpha, shapes).expected_log_normaliser(np.ones(alpha.shape)).item()
        assert bound == pytest.approx(paper.r_tilde(shapes[0], shapes[0] / alpha[0]), abs=1e-6)
        gaps.append(sampled - bound)
    assert gaps[0] > 5 * gaps[1] > 25 * gaps[2] > 0
    assert gaps[2] < 0.002 * alpha.sum()


def test_r_tilde_of_a_pattern_is_that_of_its_own_coordinates():
    mean, shape = np.array([5.0, 8, 3, 12]), np.array([40.0, 90, 25, 300])
    kept = np.array([True, False, True, True])
    bound = Posterior(mean[None], shape[None]).expected_log_normaliser(kept[None].astype(float)).item()
    assert bound == pytest.approx(paper.r_tilde(shape[kept], (shape / mean)[kept]))


@pytest.mark.parametrize(("mean", "shape"), [(100, 1), (5, 3), (0.4, 50), (900, 2000)])
def test_the_divergence_is_its_integral(mean, shape):
    q, prior = stats.gamma(shape, scale=mean / shape), stats.gamma(paper.U, scale=1 / paper.NU)
    integral, _ = integrate.quad(lambda a: q.pdf(a) * (q.logpdf(a) - prior.logpdf(a)), *q.interval(1 - 1e-12))
    assert Posterior(np.array([[mean]]), np.array([[shape]])).divergence[0] == pytest.approx(integral, abs=1e-6)


def test_fixed_weights_follow_47_and_48():
    prior, counts = np.array([30.0, 7, 12, 50]), np.array([[25.0, 3, 15, 60]])
    is_fixed = np.array([True, False, True, True])
    weights, divergence = fixed_weights(prior, counts, is_fixed[None].astype(float), np.array([0.1]))
    q, p = stats.dirichlet((prior + counts[0])[is_fixed]), stats.dirichlet(prior[is_fixed])
    draws = q.rvs(200_000, random_state=0)
    np.testing.assert_allclose(np.log(weights[0, is_fixed]), np.log(0.9 * draws).mean(axis=0), atol=2e-3)
    assert weights[0, 1] == 0
    assert divergence[0] == pytest.approx(np.mean(q.logpdf(draws.T) - p.logpdf(draws.T)), abs=0.01)


def test_free_weights_share_what_the_fixed_leave():
    np.testing.assert_allclose(free_weights(np.array([[30.0, 10]]), np.array([0.2])), [[0.15, 0.05]])


def test_trigamma_is_scipys():
    for least in (1e-8, *np.arange(0.25, 9, 0.25)):
        x = np.geomspace(least, 1e12, 200)[None]
        np.testing.assert_allclose(trigamma(x), polygamma(1, x), rtol=2e-9)
