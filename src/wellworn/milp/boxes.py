"""Nested boxes of variable bounds around the predicted optimum.

Confident predictions become bounds, as in neural diving (Nair et al. 2020). They come from an
online Bayesian logistic regression, updated by each proved optimum (Chapelle and Li 2011).
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from wellworn.core.problem import Arrays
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
    """

    def __init__(
        self, program: Program, thresholds: Thresholds, odds: Floats, first_odds: float
    ) -> None:
        self._program, self._thresholds = program, thresholds
        self._yes, self._certainty = odds > 0, np.abs(odds)
        self._levels, self._count = np.append(0.0, np.sort(self._certainty)), max(len(odds), 1)
        self.least, self.first = self._radius_of(0.0), self._radius_of(first_odds)

    def box(self, radius: float) -> Box:
        columns, values = self._thresholds.columns, self._thresholds.values
        lower, upper = self._program.lower.copy(), self._program.upper.copy()
        opened = min(math.ceil(radius * self._count - 1e-9), len(self._certainty))
        settled = self._certainty > self._levels[opened]
        yes, no = settled & self._yes, settled & ~self._yes
        np.maximum.at(lower, columns[yes], values[yes])
        np.minimum.at(upper, columns[no], values[no] - 1)
        return lower, upper

    def radius(self, x: Floats) -> float:
        """The radius of the smallest box that holds `x`."""
        wrong = self._thresholds.labels(x) != self._yes
        return self._radius_of(self._certainty[wrong].max(initial=0))

    def widened(self, radius: float) -> float | None:
        """The next radius worth a search, or None if that would be the whole model."""
        radius = max(radius, self.least)
        wider = radius + max(radius / 2, 8 / self._count)
        return wider if wider < 0.8 else None

    def _radius_of(self, certainty: float) -> float:
        return (int(self._levels.searchsorted(certainty, side="right")) - 1) / self._count
