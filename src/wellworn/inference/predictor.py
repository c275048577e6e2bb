"""Step (a) of the paper: a memory of cases and a hypothesis, updated as each case arrives.

The theorems hold for a measure that was fixed beforehand, so the first cases serve to learn its
weights and do not count. A full memory is cut down to its most informative cases, once. Later
cases then only weaken the hypothesis. The latest of them are held as well, for the estimate alone,
which thus follows problems that change.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wellworn.core.problem import Array, Arrays
from wellworn.inference.estimate import NEIGHBOURS, interpolate, updated_spread
from wellworn.inference.hypothesis import Hypothesis, global_risk, local_risk
from wellworn.inference.selection import even_weights, informative_cases, learn_weights
from wellworn.inference.similarity import Measure, pairwise, weighted_sum

STEPS = 8
WARM_UP = 48
CAPACITY = 256
KEPT = 96
LATEST = 96


@dataclass(frozen=True, slots=True, eq=False)
class Predictor:
    """A problem with several optimal solutions has a row for each."""

    solution_measure: Measure
    own_problem_measure: Measure | None
    problems: Array
    solutions: Array
    tags: Array
    """A row of bytes for each case, by which the caller knows it."""
    weights: Array
    hypothesis: Hypothesis
    spread: Array
    """How far each entry of `estimate` has lately been off."""
    paired: int = 0
    """The counted cases that were compared with one another."""
    later: int | None = None
    """The counted cases since the memory was reduced, or None before that."""

    @classmethod
    def blank(cls, solution_measure: Measure, problem_measure: Measure | None = None) -> Self:
        return cls(
            solution_measure,
            problem_measure,
            problems=np.empty(0),
            solutions=np.empty(0),
            tags=np.empty(0),
            weights=np.empty(0),
            hypothesis=Hypothesis.blank(STEPS),
            spread=np.ones(1),
        )

    @classmethod
    def of(cls, saved: Arrays, solution_measure: Measure, problem_measure: Measure | None) -> Self:
        if "counts" not in saved:
            return cls.blank(solution_measure, problem_measure)
        paired, later = saved["counts"].tolist()
        return cls(
            solution_measure,
            problem_measure,
            saved["problems"],
            saved["solutions"],
            saved["tags"],
            saved["weights"],
            Hypothesis(saved["local"], saved["overall"]),
            saved["spread"],
            paired,
            None if later < 0 else later,
        )

    @staticmethod
    def accepts(features: int, entries: int, saved: Arrays) -> bool:
        """Whether `saved` is well formed, for problems and solutions of these sizes."""
        cases, kept = len(saved["problems"]), len(saved["local"])
        layout = {
            "problems": ("iuf", (cases, features)),
            "solutions": ("iuf", (cases, entries)),
            "weights": ("f", (features,)),
            "local": ("f", (kept, STEPS)),
            "overall": ("f", (STEPS,)),
            "spread": ("f", (1,) if len(saved["spread"]) == 1 else (entries,)),
            "counts": ("i", (2,)),
            "tags": ("u", (cases, saved["tags"].shape[1])),
        }
        return kept <= cases and all(
            saved[name].dtype.kind in kinds
            and saved[name].shape == shape
            and np.isfinite(saved[name]).all()
            for name, (kinds, shape) in layout.items()
        )

    def saved(self) -> Arrays:
        return {
            "problems": self.problems,
            "solutions": self.solutions,
            "weights": self.weights,
            "local": self.hypothesis.local,
            "overall": self.hypothesis.overall,
            "spread": self.spread,
            "counts": np.array([self.paired, -1 if self.later is None else self.later]),
            "tags": self.tags,
        }

    def __len__(self) -> int:
        return len(self.problems)

    @property
    def kept(self) -> int:
        """How many of the rows, from the first, the hypothesis is about."""
        return len(self.hypothesis.local)

    @property
    def problem_measure(self) -> Measure:
        return self.own_problem_measure or weighted_sum(self.weights)

    def similarity(self, problem: Array) -> Array:
        """Of each case to a new problem."""
        return self.problem_measure(self.problems, problem) if len(self) else np.empty(0)

    def estimate(self, problem: Array) -> Array:
        offsets = (self.problems - problem) * self.weights
        # Distances still rank the cases where the default similarity has fallen to 0.
        far = -self.similarity(problem) if self.own_problem_measure else np.abs(offsets).sum(axis=1)
        nearest = far.argsort(kind="stable")[:NEIGHBOURS]
        return interpolate(offsets[nearest], self.solutions[nearest])

    def risk(self, *, local: bool = False) -> float:
        """The theorems' bound on the chance that a prediction misses."""
        observed = self.paired + (self.later or 0)
        if local:
            return local_risk(STEPS, observed, self.kept)
        risk = global_risk(STEPS, self.paired)
        # With the memory fixed, one later case at most sets each step of the M-profile.
        return min(risk, local_risk(STEPS, self.later, 1)) if self.later else risk

    def learn(self, problem: Array, optima: Array, tag: Array, *, counts: bool) -> Self:
        """Take in a solved problem. It `counts` towards the theorems if it was solved exactly."""
        learned = self
        if len(self):
            error = optima[0] - self.estimate(problem)
            learned = replace(self, spread=updated_spread(self.spread, error, len(self)))
        if len(self) < WARM_UP:
            return learned._with_rows(problem, optima, tag)._refitted()
        if self.later is not None:
            learned = learned._observing(problem, optima)._with_latest(problem, optima, tag)
            return replace(learned, later=self.later + counts)
        for solution in optima:
            hypothesis = learned.hypothesis.admit(*learned._similarities(problem, solution))
            learned = learned._with_rows(problem, solution[None], tag)
            learned = replace(learned, hypothesis=hypothesis)
        learned = replace(learned, paired=self.paired + counts)
        return learned.reduced(KEPT) if len(learned) >= CAPACITY else learned

    def reduced(self, count: int) -> Self:
        levels = self.hypothesis.levels(pairwise(self.problem_measure, self.problems))
        kept = informative_cases(levels, pairwise(self.solution_measure, self.solutions), count)
        hypothesis = replace(self.hypothesis, local=self.hypothesis.local[kept])
        return replace(self._only(kept), hypothesis=hypothesis, later=0)

    def _similarities(self, problem: Array, solution: Array) -> tuple[Array, Array]:
        return (
            self.problem_measure(self.problems[: self.kept], problem),
            self.solution_measure(self.solutions[: self.kept], solution),
        )

    def _observing(self, problem: Array, optima: Array) -> Self:
        hypothesis = self.hypothesis
        for solution in optima:
            hypothesis = hypothesis.observe(*self._similarities(problem, solution))
        return replace(self, hypothesis=hypothesis)

    def _with_latest(self, problem: Array, optima: Array, tag: Array) -> Self:
        grown = self._with_rows(problem, optima[:1], tag)
        rows = np.arange(len(grown))
        return grown._only((rows < self.kept) | (rows >= len(grown) - LATEST))

    def _only(self, rows: Array) -> Self:
        return replace(
            self, problems=self.problems[rows], solutions=self.solutions[rows], tags=self.tags[rows]
        )

    def _with_rows(self, problem: Array, optima: Array, tag: Array) -> Self:
        return replace(
            self,
            problems=np.vstack([self.problems.reshape(-1, len(problem)), *[problem] * len(optima)]),
            solutions=np.vstack([self.solutions, optima]) if len(self) else optima,
            tags=np.vstack([self.tags.reshape(-1, len(tag)), *[tag] * len(optima)]).astype("u1"),
        )

    def _refitted(self) -> Self:
        alike = pairwise(self.solution_measure, self.solutions)
        enough = len(self) >= WARM_UP
        weights = learn_weights(self.problems, alike) if enough else even_weights(self.problems)
        fitted = replace(self, weights=weights)
        similar = pairwise(fitted.problem_measure, self.problems)
        return replace(fitted, hypothesis=Hypothesis.of_pairs(STEPS, similar, alike))
