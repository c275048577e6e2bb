"""Nested boxes of variable bounds around the predicted optimum.

Confident predictions become bounds, as in neural diving (Nair et al. 2020). They come from an
online Bayesian logistic regression, updated by each proved optimum (Chapelle and Li 2011).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wellworn.core.problem import Arrays
from wellworn.milp.blas import one_blas_thread
from wellworn.milp.features import Thresholds
from wellworn.milp.program import Box, Floats, Program
from wellworn.milp.tuning import Tuning

# What a new series starts from, in the order of the features.
PRIOR_WEIGHTS = np.array([0.0, 0.5, 0.0, 2.0, 0.5, 0.0, 0.6, 0.6, 0.6])
PRIOR_PRECISION = 1.0


@dataclass(frozen=True, eq=False)
class LogisticModel:
    """A Gaussian posterior over the weights (Laplace approximation), so no old data is kept."""

    weights: Floats
    precision: Floats

    @classmethod
    def of(cls, state: Arrays) -> Self:
        size = len(PRIOR_WEIGHTS)
        stored = state.get("belief", np.empty(0))
        if stored.shape == (size + 1, size) and np.isfinite(stored).all():
            return cls(stored[0], stored[1:])
        return cls(PRIOR_WEIGHTS, PRIOR_PRECISION * np.eye(size))

    def saved(self) -> Arrays:
        return {"belief": np.vstack((self.weights, self.precision))}

    @one_blas_thread()
    def updated(self, thresholds: Thresholds, optimum: Floats) -> "LogisticModel":
        features, labels = thresholds.features, thresholds.labels(optimum)
        prior = Tuning.retention * self.precision
        prior += (1 - Tuning.retention) * PRIOR_PRECISION * np.eye(len(self.weights))
        weights = self.weights
        for _ in range(Tuning.newton_steps):
            probability = 0.5 + 0.5 * np.tanh(features @ weights / 2)
            precision = prior + (features.T * (probability * (1 - probability))) @ features
            gradient = features.T @ (labels - probability) - prior @ (weights - self.weights)
            step = np.linalg.lstsq(precision, gradient)[0]
            weights = weights + step / max(float(np.linalg.norm(step)), 1)  # Or it can overshoot.
        return LogisticModel(weights, precision)


class NestedBoxes:
    """A radius is the share of the thresholds that its box leaves open, the least sure first.

    `odds` are positive for yes and negative for no, and a threshold with none is always open.
    The `first` box, which is searched ahead of a proof, leaves open all up to `first_odds`.
    No claim rests on a box smaller than the `least`.
    """

    def __init__(
        self,
        program: Program,
        thresholds: Thresholds,
        odds: Floats,
        first_odds: float,
        least_odds: float = 0.0,
    ) -> None:
        self._program, self._thresholds = program, thresholds
        self._yes, certainty = odds > 0, np.abs(odds)
        self._count = max(len(odds), 1)
        self._radii = np.empty(len(odds))
        """For each threshold, the radius from which it is open."""
        self._radii[np.argsort(certainty, kind="stable")] = (
            np.arange(1, len(odds) + 1) / self._count
        )
        self._radii[certainty == 0] = 0
        smallest, first, self.least = (
            np.count_nonzero(certainty <= own) / self._count for own in (0, first_odds, least_odds)
        )
        self.first = max(min(first, Tuning.first_share), smallest)

    def box(self, radius: float) -> Box:
        columns, values = self._thresholds.columns, self._thresholds.values
        lower, upper = self._program.lower.copy(), self._program.upper.copy()
        settled = self._radii > radius
        yes, no = settled & self._yes, settled & ~self._yes
        np.maximum.at(lower, columns[yes], values[yes])
        np.minimum.at(upper, columns[no], values[no] - 1)
        return lower, upper

    def radius(self, x: Floats) -> float:
        """The radius of the smallest box that holds `x`, which is `least` or more."""
        return float(self._radii[self._thresholds.labels(x) != self._yes].max(initial=self.least))

    def widened(self, radius: float) -> float | None:
        """The next radius worth a search, or None if that would be the whole model."""
        wider = max(radius + max(radius / 2, 8 / self._count), self.least)
        return wider if wider < 0.8 else None
