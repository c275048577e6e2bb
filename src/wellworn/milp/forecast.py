"""Nested boxes round the predicted optimum, from a logistic model that each proof improves."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wellworn.core.problem import Arrays
from wellworn.milp.clues import Questions
from wellworn.milp.instance import Box
from wellworn.milp.program import Floats, Program

# What a new series starts from, in the order of the clues.
FIRST_WEIGHTS = np.array([0.0, 0.5, 0.0, 2.0, 0.5, 0.0, 0.6, 0.6, 0.6])
FIRST_PRECISION = 1.0
RETENTION = 0.97
"""The share of earlier evidence kept at each update, as early cases had few precedents."""
NEWTON_STEPS = 4


@dataclass(frozen=True, eq=False)
class Belief:
    """A Gaussian over the weights (Laplace's approximation), which stands in for the old data."""

    weights: Floats
    precision: Floats

    @classmethod
    def of(cls, lessons: Arrays) -> Self:
        size = len(FIRST_WEIGHTS)
        stored = lessons.get("belief", np.empty(0))
        if stored.shape == (size + 1, size) and np.isfinite(stored).all():
            return cls(stored[0], stored[1:])
        return cls(FIRST_WEIGHTS, FIRST_PRECISION * np.eye(size))

    def lessons(self) -> Arrays:
        return {"belief": np.vstack((self.weights, self.precision))}

    def updated(self, questions: Questions, optimum: Floats) -> "Belief":
        clues, answers = questions.clues, questions.answers(optimum)
        prior = RETENTION * self.precision
        prior += (1 - RETENTION) * FIRST_PRECISION * np.eye(len(self.weights))
        weights = self.weights
        for _ in range(NEWTON_STEPS):
            chances = 0.5 + 0.5 * np.tanh(clues @ weights / 2)
            precision = prior + (clues.T * (chances * (1 - chances))) @ clues
            slope = clues.T @ (answers - chances) - prior @ (weights - self.weights)
            step = np.linalg.lstsq(precision, slope)[0]
            weights = weights + step / max(float(np.linalg.norm(step)), 1)  # Or it can overshoot.
        return Belief(weights, precision)


class Forecast:
    """The box of a radius takes as settled each answer whose log-odds exceed that radius."""

    def __init__(self, program: Program, questions: Questions, belief: Belief) -> None:
        self._program, self.questions = program, questions
        odds = questions.clues @ belief.weights
        self._yes, self._certainty = odds > 0, np.abs(odds)

    def box(self, radius: float) -> Box:
        columns, values = self.questions.columns, self.questions.values
        lower, upper = self._program.lower.copy(), self._program.upper.copy()
        settled = self._certainty > radius
        yes, no = settled & self._yes, settled & ~self._yes
        np.maximum.at(lower, columns[yes], values[yes])
        np.minimum.at(upper, columns[no], values[no] - 1)
        return lower, upper

    def radius(self, x: Floats) -> float:
        """Of the smallest box that holds `x`."""
        return float(self._certainty[self.questions.answers(x) != self._yes].max(initial=0))

    def widened(self, radius: float) -> float | None:
        """The next radius worth a search, or None if that would be the whole model."""
        certainty = np.sort(self._certainty)
        still_open = int(np.searchsorted(certainty, radius, side="right"))
        wanted = still_open + max(still_open // 2, 8)
        return float(certainty[wanted]) if wanted < 0.8 * len(certainty) else None
