"""Variational mixtures of inverted Dirichlet distributions that choose their own number of components.

After Maanicshah, Amayri, Bouguila and Fan, "Unsupervised Learning Using Variational Inference on Finite Inverted
Dirichlet Mixture Models with Component Splitting" (2021). Equation numbers are those of its appendix.

Shapes: n rows, D columns, K = D + 1, M components, P patterns of observed columns.
"""

from typing import TYPE_CHECKING

from occupancy.mixture.estimator import InvertedDirichletMixture
from occupancy.mixture.model import Mixture, Outcome, Split

if TYPE_CHECKING:
    from occupancy.mixture.fitting import fit
else:

    def __getattr__(name: str) -> object:
        """Only fitting needs scipy, so a process that only predicts is spared its memory and its time to load."""
        if name != "fit":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from occupancy.mixture.fitting import fit

        return fit


__all__ = ["InvertedDirichletMixture", "Mixture", "Outcome", "Split", "fit"]
