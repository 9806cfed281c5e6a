"""The options of `fit`, and the record that it keeps."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from occupancy.mixture import Mixture, fit, fitting, search
from tests.mixture.truths import THREE, assert_recovers, scattered, with_gaps

X, COMPONENTS = THREE.sample(2000)


@pytest.mark.parametrize("rows", [500, 30_000])
def test_the_same_rows_and_seed_give_the_same_fit_in_any_order(rows):
    x = with_gaps(THREE.sample(rows)[0], 0.1)
    shuffled = np.asfortranarray(np.random.default_rng(0).permutation(x))
    assert fit(x, seed=7).to_dict() == fit(x, seed=7).to_dict() == fit(shuffled, seed=7).to_dict()


def test_other_seeds_find_the_same_mixture():
    for seed in range(1, 6):
        assert_recovers(fit(X, seed=seed), fit(X), weights=1e-3, alpha=0.01)


def test_the_input_is_left_alone():
    x, weights = with_gaps(X, 0.1), np.ones(len(X))
    x.flags.writeable = weights.flags.writeable = False
    assert fit(x, weights=weights).to_dict() == fit(x).to_dict()


def test_a_whole_weight_is_a_repeated_row_and_zero_is_none():
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    assert fit(X, weights=weights).to_dict() == fit(X.repeat(weights, axis=0)).to_dict()


@pytest.mark.parametrize("rows", [3000, 60_000])
def test_weights_move_the_shares(rows):
    x, components = THREE.sample(rows)
    factors = np.array([0.2, 0.5, 1.0])
    assert_recovers(fit(x, weights=factors[components]), Mixture.from_parameters(THREE.weights * factors, THREE.alpha))


def test_less_weight_supports_fewer_components():
    assert [len(fit(X, weights=np.full(len(X), each)).weights) for each in (1, 0.002)] == [3, 1]


@pytest.mark.parametrize("most", [1, 2, 5])
def test_max_components(most):
    assert len(fit(scattered(8, 8, 0).sample(4000)[0], max_components=most).weights) == most


def test_with_no_room_left_a_weak_split_gives_way_to_a_better(monkeypatch):
    tables = [scattered(8, 8, seed).sample(2000, seed)[0] for seed in range(6)]
    bounds = np.array([fit(x, max_components=3).bound_trace[-1] for x in tables])
    monkeypatch.setattr(search, "WORTHWHILE", np.inf)
    gains = bounds - [fit(x, max_components=3).bound_trace[-1] for x in tables]
    assert gains.min() >= 0
    assert gains.max() > 100


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_max_precision_keeps_stuck_values_from_taking_a_component_each(gaps):
    stuck = with_gaps(np.repeat([[1.0, 1.0], [1.1, 1.0], [1.0, 1.1], [6.0, 0.3]], 1000, axis=0), gaps)
    capped = fit(stuck, max_precision=50)
    assert len(capped.weights) == 2 < len(fit(stuck).weights)
    assert capped.alpha.sum(axis=1).max() == pytest.approx(50)


def test_a_start_gains_new_groups_and_loses_those_that_are_gone():
    two = X[COMPONENTS < 2]
    assert_recovers(fit(X, start=fit(two)), THREE)
    assert_recovers(fit(two, start=THREE), Mixture.from_parameters(THREE.weights[:2], THREE.alpha[:2]))


def test_a_start_from_other_rows_does_no_harm():
    assert_recovers(fit(X, start=Mixture.from_parameters([1, 1], [[9e3, 1, 1, 1], [1, 9e3, 1, 1]])), THREE)


@pytest.mark.parametrize("seed", range(5))
def test_the_record(seed):
    fitted = fit(with_gaps(scattered(6, 6, seed).sample(2500, seed)[0], 0.05 * seed))
    assert (np.diff(fitted.weights) <= 0).all()
    # R̃ and (57) come from different expansions, so a step can lose a trifle.
    assert np.diff(fitted.bound_trace).min() > -0.05
    assert fitted.bound_trace[-1] > fitted.bound_trace[0] + 100
    accepted = [split for split in fitted.splits if split.outcome == "accepted"]
    assert len(accepted) >= len(fitted.weights) - 1
    assert all(split.gain > 0 for split in accepted)
    failed = {s.component for s in fitted.splits if s.components == len(fitted.weights) and s.outcome != "accepted"}
    assert failed == set(range(len(fitted.weights)))


def test_a_fit_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_STATES", 0)
    assert not fit(X).converged


def test_progress_rises_to_one_and_can_cancel():
    fractions = []
    fit(X, progress=fractions.append)
    assert len(fractions) > 2
    assert fractions == sorted(fractions)
    assert 0 < fractions[0] < fractions[-1] == 1
    with pytest.raises(ZeroDivisionError):
        fit(X, progress=lambda _: 1 / 0)


@pytest.mark.parametrize("gaps", [0, 0.02])
def test_memory_stays_under_four_times_the_input(gaps):
    x = with_gaps(scattered(6, 16, 0).sample(200_000)[0], gaps)
    tracemalloc.start()
    fit(x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert x.nbytes + peak < 4 * x.nbytes


def modules_after(code):
    code += "; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_library_needs_nothing_else_of_the_service():
    loaded = modules_after("from occupancy.mixture import fit; fit([[1]])")
    assert {name.split(".")[1] for name in loaded if name.startswith("occupancy.")} == {"mixture"}
    assert not {"sklearn", "pandas", "pydantic", "sqlalchemy"} & loaded


def test_predicting_does_not_load_scipy():
    assert "scipy" not in modules_after("from occupancy.mixture import Mixture; Mixture([1], [[2, 3]]).predict([[1]])")


def test_the_manuals_example():
    page = (Path(__file__).parents[2] / "docs" / "engine.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
