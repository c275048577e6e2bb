"""Nested boxes of variable bounds around the predicted optimum.

Confident predictions become bounds, as in neural diving (Nair et al. 2020). They come from an
online Bayesian logistic regression, updated by each proved optimum (Chapelle and Li 2011).
"""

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
RADII = np.arange(16.0)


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


@dataclass(frozen=True, eq=False)
class UsualSizes:
    """A fading mean of `NestedBoxes.sizes` over a series' proofs."""

    sizes: Floats | None

    @classmethod
    def of(cls, state: Arrays) -> Self:
        stored = state.get("box_sizes", np.empty(0))
        return cls(stored if stored.shape == RADII.shape else None)

    def saved(self) -> Arrays:
        return {} if self.sizes is None else {"box_sizes": self.sizes}

    def updated(self, sizes: Floats) -> "UsualSizes":
        old = sizes if self.sizes is None else self.sizes
        return UsualSizes(old + Tuning.size_step * (sizes - old))

    def at(self, radius: float) -> float:
        return 0.0 if self.sizes is None else float(np.interp(radius, RADII, self.sizes))


class NestedBoxes:
    """The box of a radius enforces each prediction whose log-odds exceed that radius."""

    def __init__(self, program: Program, thresholds: Thresholds, model: LogisticModel) -> None:
        self._program, self.thresholds = program, thresholds
        odds = thresholds.features @ model.weights
        self._yes, self._certainty = odds > 0, np.abs(odds)

    def box(self, radius: float) -> Box:
        columns, values = self.thresholds.columns, self.thresholds.values
        lower, upper = self._program.lower.copy(), self._program.upper.copy()
        settled = self._certainty > radius
        yes, no = settled & self._yes, settled & ~self._yes
        np.maximum.at(lower, columns[yes], values[yes])
        np.minimum.at(upper, columns[no], values[no] - 1)
        return lower, upper

    def radius(self, x: Floats) -> float:
        """The radius of the smallest box that holds `x`."""
        return float(self._certainty[self.thresholds.labels(x) != self._yes].max(initial=0))

    def sizes(self) -> Floats:
        """How many predictions are left open at each of `RADII`."""
        return np.searchsorted(np.sort(self._certainty), RADII, side="right").astype(float)

    def widened(self, radius: float) -> float | None:
        """The next radius worth a search, or None if that would be the whole model."""
        certainty = np.sort(self._certainty)
        still_open = int(np.searchsorted(certainty, radius, side="right"))
        wanted = still_open + max(still_open // 2, 8)
        return float(certainty[wanted]) if wanted < 0.8 * len(certainty) else None
