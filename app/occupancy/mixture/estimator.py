"""The mixture behind scikit-learn's interface for estimators. It does not need scikit-learn."""

import sys
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from occupancy.mixture.density import Floats, Indices, as_table
from occupancy.mixture.model import Mixture


class NotFittedError(ValueError, AttributeError):
    """It has the bases of scikit-learn's error of the same name."""


@dataclass(eq=False)
class InvertedDirichletMixture:
    """Use it as a `GaussianMixture`, on positive numbers. It finds the number of components, up to `max_components`.

    After `fit` it has `mixture_`, `weights_` (M,), `alpha_` (M, D + 1), `n_components_` and `converged_`.
    """

    max_components: int = 16
    max_precision: float | None = None
    random_state: int | np.random.RandomState | None = 0

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise ValueError(f"There is no parameter {unknown[0]!r}. There are: {', '.join(self.get_params())}.")
        vars(self).update(params)
        return self

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """X: (n, D), with NaN for a missing value. `y` is not used."""
        from occupancy.mixture.fitting import fit

        self.mixture_ = mixture = fit(
            as_table(X),
            weights=sample_weight,
            max_components=self.max_components,
            max_precision=self.max_precision,
            seed=self._seed(),
        )
        self.weights_, self.alpha_, self.converged_ = mixture.weights, mixture.alpha, mixture.converged
        self.n_components_, self.n_features_in_ = len(mixture.weights), mixture.alpha.shape[1] - 1
        vars(self).pop("feature_names_in_", None)
        if names := _column_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def fit_predict(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Indices:
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def predict(self, X: ArrayLike) -> Indices:
        return self._fitted(X).predict(X)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._fitted(X).predict_proba(X)

    def score_samples(self, X: ArrayLike) -> Floats:
        return self._fitted(X).score_samples(X)

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log density of the rows, which is what a search over parameters maximises."""
        return float(
            np.average(self.score_samples(X), weights=np.asarray(sample_weight) if sample_weight is not None else None)
        )

    def bic(self, X: ArrayLike) -> float:
        densities = self.score_samples(X)
        return float(-2 * densities.sum() + self._free_parameters() * np.log(len(densities)))

    def aic(self, X: ArrayLike) -> float:
        return float(-2 * self.score_samples(X).sum() + 2 * self._free_parameters())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indices]:
        return self._fitted().sample(n_samples, self._seed())

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is there."""
        from sklearn.utils import InputTags, Tags, TargetTags  # type: ignore[import-untyped,import-not-found,unused-ignore]

        inputs = InputTags(positive_only=True, allow_nan=True)
        return Tags(estimator_type="density_estimator", target_tags=TargetTags(required=False), input_tags=inputs)

    def _fitted(self, x: object = None) -> Mixture:
        if not hasattr(self, "mixture_"):
            # Whoever catches scikit-learn's own error has imported it.
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise error("This mixture is not fitted yet. Call fit first.")
        names, known = _column_names(x), list(getattr(self, "feature_names_in_", ()))
        if names and known and names != known:
            raise ValueError(f"The columns are {names}, but the mixture was fitted on {known}, in that order.")
        return self.mixture_

    def _free_parameters(self) -> int:
        return self.alpha_.size + self.n_components_ - 1

    def _seed(self) -> int:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31))
        return int(np.random.default_rng().integers(2**31)) if self.random_state is None else self.random_state


def _column_names(x: object) -> list[str]:
    names = list(getattr(x, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []
