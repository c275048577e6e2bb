"""Ways to solve a series without recalling cases, each as a function from a `Solver` to a point."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wellworn import Milp
from wellworn.core.options import Options
from wellworn.inference.calibration import conformal_radius
from wellworn.milp import parameters
from wellworn.milp.boxes import PRIOR_WEIGHTS, LogisticModel, NestedBoxes
from wellworn.milp.features import Thresholds, lp_features
from wellworn.milp.program import Floats
from wellworn.milp.solver import Solver

# With no start, the heuristics have to stay on.
TUNED = {
    name: value
    for name, value in parameters.LIGHT_PRESOLVE.settings.items()
    if not name.startswith("mip_heuristic")
}


class Solve(NamedTuple):
    seconds: float
    cost: float
    """To be minimised."""
    claimed: bool = False
    """As probably optimal."""
    steps: Sequence["Solve"] = ()
    """The better and better answers on the way."""


def measured(solve: Callable[[Solver], Floats], model: Milp) -> Solve:
    steps, began = [], time.perf_counter()
    options = Options(progress=lambda cost: steps.append(Solve(time.perf_counter() - began, cost)))
    cost = model.program.cost(solve(Solver(model.program, options)))
    return Solve(time.perf_counter() - began, cost, steps=steps)


def cold(solver: Solver) -> Floats:
    return solver.search({}, None).x


def tuned(solver: Solver) -> Floats:
    return solver.search(TUNED, None).x


class PreviousStart:
    """HiGHS's usual options, from the last optimum with its continuous values worked out anew."""

    def __init__(self, last: Floats) -> None:
        self._last = last

    def __call__(self, solver: Solver) -> Floats:
        self._last = solver.search({}, solver.complete(self._last)).x
        return self._last


class RelaxationBox:
    """The same learner and calibration on the relaxation's features alone, with no audits."""

    def __init__(self, earlier: list[tuple[Milp, Floats]], confidence: float) -> None:
        solvers = [Solver(model.program, Options()) for model, _ in earlier]
        optima = [optimum for _, optimum in earlier]
        solved = list(zip(solvers, optima, strict=True))
        self._gap = np.median([s.program.cost(x) - s.relax(1).cost for s, x in solved])
        size = self._ask(solvers[0]).features.shape[1]
        self._logistic = LogisticModel(PRIOR_WEIGHTS[:size], np.eye(size))
        radii = []
        for solver, optimum in solved:
            thresholds = self._ask(solver)
            radii.append(self._boxes(solver, thresholds).radius(optimum))
            self._logistic = self._logistic.updated(thresholds, optimum)
        self._radius = conformal_radius(sorted(radii[len(radii) // 10 :]), confidence)

    def __call__(self, solver: Solver) -> Floats:
        boxes, radius = self._boxes(solver, self._ask(solver)), self._radius
        while radius is not None:
            x = solver.search(parameters.IN_A_BOX, None, boxes.box(radius)).x
            if x is not None:
                return x
            radius = boxes.widened(radius)
        return tuned(solver)

    def _boxes(self, solver: Solver, thresholds: Thresholds) -> NestedBoxes:
        return NestedBoxes(
            solver.program, thresholds, thresholds.features @ self._logistic.weights, 0
        )

    def _ask(self, solver: Solver) -> Thresholds:
        columns = np.flatnonzero(solver.program.integer)
        return lp_features(solver.program, solver.relax(1), columns, self._gap)
