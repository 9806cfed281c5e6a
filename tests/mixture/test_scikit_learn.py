"""The estimator, inside the real scikit-learn."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from occupancy.mixture import InvertedDirichletMixture, Mixture, fit

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

X, GROUPS = Mixture.from_parameters([0.7, 0.3], [[30, 8, 20], [6, 25, 15]]).sample(600)


def test_it_is_the_engines_fit():
    weights = np.arange(len(X)) % 3 + 1
    estimator = InvertedDirichletMixture(max_precision=40, random_state=3).fit(X, sample_weight=weights)
    mixture = fit(X, weights=weights, max_precision=40, seed=3)
    assert estimator.mixture_.to_dict() == mixture.to_dict()
    assert estimator.score(X) == pytest.approx(mixture.score_samples(X).mean())
    assert np.array_equal(pickle.loads(pickle.dumps(estimator)).predict_proba(X), mixture.predict_proba(X))
    assert estimator.sample(7)[0].shape == (7, 2)


def test_a_clone_has_the_settings_and_is_not_fitted():
    estimator = InvertedDirichletMixture(max_components=3, random_state=np.random.RandomState(0)).fit(X)
    check_is_fitted(estimator)
    copy = clone(estimator)
    assert copy.max_components == 3
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    with pytest.raises(NotFittedError, match="not fitted"):
        copy.predict(X)
    with pytest.raises(ValueError, match="no parameter 'n_components'"):
        copy.set_params(n_components=2)


def test_a_pipeline_finds_the_groups():
    pipeline = make_pipeline(FunctionTransformer(np.exp), InvertedDirichletMixture())
    assert np.mean(pipeline.fit_predict(np.log(X)) == GROUPS) > 0.99
    assert "InvertedDirichletMixture" in repr(pipeline)
    assert "InvertedDirichletMixture" in pipeline._repr_html_()


def test_the_criteria_prefer_the_true_number():
    one, two = (InvertedDirichletMixture(max_components=most).fit(X) for most in (1, 2))
    assert two.aic(X) < two.bic(X) < one.aic(X)
    assert two.bic(X) - two.aic(X) == pytest.approx(7 * (np.log(len(X)) - 2))


def test_columns_in_another_order_are_refused():
    frame = pytest.importorskip("pandas").DataFrame(X, columns=["co2", "light"])
    with pytest.raises(ValueError, match="in that order"):
        InvertedDirichletMixture().fit(frame).predict(frame[["light", "co2"]])


def test_the_manuals_search():
    page = (Path(__file__).parents[2] / "docs" / "engine.md").read_text(encoding="utf-8")
    exec(page.split("```python")[2].split("```")[0], names := {"x": X})
    assert names["search"].best_estimator_[-1].n_components_ == 2
