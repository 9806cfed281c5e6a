"""Any input gives a finite mixture or an error that names the cause. A numpy warning fails these tests too."""

import json

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array

from occupancy.mixture import fit
from tests.mixture.truths import THREE, with_gaps

X, _ = THREE.sample(600)
RNG = np.random.default_rng(0)
TABLES = {
    "one row": X[:1],
    "two rows": X[:2],
    "one value": [[3.0]],
    "more columns than rows": RNG.uniform(1, 2, (4, 300)),
    "a constant column": X * [1, 0, 1] + [0, 5, 0],
    "all the same": np.full((50_000, 3), 2.0),
    "nearly the same": 1 + 1e-13 * X,
    "equal columns": X[:, [0, 0, 0]],
    "few distinct rows": X[:5].repeat(2000, axis=0),
    "on and off": RNG.choice([1e-12, 1.0], (2000, 6)),
    "tiny": X * 1e-12,
    "huge": X * 1e12,
    "tiny beside huge": X * [1e-12, 1, 1e12],
    "every magnitude": 10 ** RNG.uniform(-12, 12, (2000, 4)),
    "the ends of floating point": 10 ** RNG.uniform(-320, 300, (200, 3)),
    "an outlier": np.vstack([X, [1e12, 1e-12, 1]]),
    "nearly all gaps": with_gaps(X, 0.98),
    "a pattern for each row": with_gaps(RNG.uniform(1, 2, (500, 30)), 0.5),
}


def assert_sound(fitted, x):
    json.dumps(fitted.to_dict(), allow_nan=False)
    assert np.isfinite(fitted.score_samples(x)).all()
    np.testing.assert_allclose(fitted.predict_proba(x).sum(axis=1), 1)


@pytest.mark.parametrize("cap", [None, 60])
@pytest.mark.parametrize("name", TABLES)
def test_awkward_tables(name, cap):
    fitted = fit(TABLES[name], max_precision=cap)
    assert_sound(fitted, TABLES[name])
    assert fitted.converged


@pytest.mark.parametrize("each", [1e-11, 1e-3, 1e3, 1e9])
def test_extreme_weights(each):
    assert_sound(fit(X, weights=np.full(len(X), each)), X)


@settings(max_examples=150)
@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.floats(-12, 12) | st.just(np.nan)),
    st.sampled_from([1e-6, 0.3, 1, 50, 1e6]),
    st.sampled_from([None, 1, 60]),
)
def test_any_small_table(exponents, weight, cap):
    assume(not np.isnan(exponents).all())
    x = 10**exponents
    assert_sound(fit(x, weights=np.full(len(x), weight), max_precision=cap), x)


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        ([[1, 2], [3, 0]], {}, r"x\[1, 1\] is 0.0"),
        ([[-1, 2]], {}, r"x\[0, 0\] is -1.0"),
        ([[np.nan, np.inf]], {}, r"x\[0, 1\] is inf"),
        (np.array([[1 + 2j]]), {}, "complex"),
        (csr_array([[1.0, 2.0]]), {}, "sparse"),
        ([1, 2, 3], {}, "shape"),
        (np.empty((3, 0)), {}, "shape"),
        (np.empty((0, 3)), {}, "no rows"),
        ([[np.nan]], {}, "No row has"),
        ([[1]], {"weights": [0]}, "No row has"),
        ([[1]], {"weights": [1, 1]}, "one value for each row"),
        ([[1]], {"weights": [-1]}, "weights must be numbers"),
        ([[1]], {"weights": [np.nan]}, "weights must be numbers"),
        ([[1]], {"weights": [1e-30]}, "must sum to between"),
        ([[1]], {"max_components": 0}, "max_components"),
        ([[1]], {"max_components": 2.5}, "max_components"),
        ([[1]], {"max_precision": 0}, "max_precision"),
        ([[1]], {"start": THREE}, "start has 3"),
    ],
)
def test_bad_input_names_its_cause(x, options, cause):
    with pytest.raises(ValueError, match=cause):
        fit(x, **options)
