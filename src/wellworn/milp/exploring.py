"""Searches of predicted boxes. They give solutions, and never a bound or a verdict."""

import math

import numpy as np

from wellworn.core.problem import Status
from wellworn.milp.boxes import NestedBoxes
from wellworn.milp.highs import Run
from wellworn.milp.parameters import IN_A_BOX
from wellworn.milp.predictors import SOURCES, Predictions, Predictor
from wellworn.milp.program import Box, Floats, Program
from wellworn.milp.settings import Settings
from wellworn.milp.solver import Relaxation, Solver
from wellworn.milp.tuning import Tuning

QUICK: Settings = {**IN_A_BOX, "mip_max_nodes": Tuning.first_nodes}
VERDICTS = {"optimal": "searched in full", "infeasible": "it held no solution"}
FOR_A_START, FOR_A_CLAIM, FOR_COMPARISON = "For a start", "For the confidence", "For comparison"


class Explorer:
    """Each solution goes to the solver's `offer`."""

    def __init__(
        self, solver: Solver, predictions: Predictions, relaxation: Relaxation, notes: list[str]
    ) -> None:
        self._solver, self._predictions, self._relaxation = solver, predictions, relaxation
        self._notes = notes
        self.dived: dict[Predictor, Floats] = {}
        """The solution of each predictor's dive."""
        self._last: dict[Predictor, tuple[float, Status]] = {}

    def dive(
        self,
        predictor: Predictor,
        seconds: float,
        enough: float = -math.inf,
        purpose: str = FOR_A_START,
    ) -> None:
        """A quick search of the first box that holds a solution."""
        solver, boxes = self._solver, self._predictions[predictor]
        settings = {
            **QUICK,
            "mip_rel_gap": solver.gap * Tuning.box_gap_share,
            "objective_target": enough,
        }
        radius: float | None = boxes.first
        end = solver.seconds + seconds
        while radius is not None and not solver.is_proved and (left := end - solver.seconds) > 0:
            run = self._search(purpose, predictor, radius, settings, left)
            if run.x is not None:
                self.dived[predictor] = run.x
            radius = boxes.widened(radius) if run.status == "infeasible" else None

    def cover(
        self, predictor: Predictor, calibrated: float, learned: Settings, seconds: float
    ) -> bool:
        """Dive, and search the calibrated box, or a wider one if it is empty. Says if that ended.

        The dive belongs to the region of every radius, so a radius of 0 may need no more. A large
        box is much like the whole model, and gets the options that were `learned` for that.
        """
        solver, boxes = self._solver, self._predictions[predictor]
        tolerance, bound = solver.options.tolerance, self._relaxation.cost
        enough = bound + abs(bound) * tolerance / (1 + tolerance)
        if solver.cost > enough:
            self.dive(predictor, seconds, enough)
        least = max(calibrated, boxes.least)
        searched, status = self._last.get(predictor, (0.0, "unknown"))
        is_within = status == "optimal" and least <= searched
        if solver.best is not None and not solver.budget.expired and (is_within or not least):
            return True
        settings = {
            **(learned if least > Tuning.large_box else IN_A_BOX),
            "mip_rel_gap": Tuning.box_gap_share * tolerance,
            "objective_target": enough,
        }
        radius: float | None = least
        while radius is not None and solver.cost > enough:
            status = self._search(FOR_A_CLAIM, predictor, radius, settings, seconds).status
            if status == "optimal":
                return True
            radius = boxes.widened(radius) if status == "infeasible" else None
        return solver.cost <= enough

    def probe(self, predictor: Predictor, enough: float, seconds: float) -> None:
        """Look for the smallest box with a solution that costs `enough`, once one is known.

        A model may have many such solutions, and the proof need not have met the nearest. Small
        boxes are cheap, so the radius grows until it passes one, and is then bisected.
        """
        solver, boxes = self._solver, self._predictions[predictor]
        settings = {**QUICK, "objective_bound": enough, "objective_target": enough}
        end, low = solver.seconds + seconds, self._last.get(predictor, (0.0,))[0]
        for _ in range(Tuning.probes):
            high = min(
                (boxes.radius(x) for x in solver.found if solver.program.cost(x) <= enough),
                default=0.0,
            )
            upwards = max(Tuning.probe_growth * low, Tuning.least_probe)
            radius = (
                boxes.least
                if low < boxes.least
                else min(upwards, math.sqrt(max(low, high / 4) * high))
            )
            if high <= Tuning.probe_step * low or high <= boxes.least or solver.seconds >= end:
                return
            run = solver.search(settings, None, boxes.box(radius), seconds=end - solver.seconds)
            if run.x is None or solver.program.cost(run.x) > enough:
                low = radius

    def widen(self, seed: int) -> None:
        """Ever wider boxes, for a model whose proof is out of reach."""
        solver, boxes = self._solver, self._predictions[Predictor.BOTH]
        settings = {"random_seed": seed, "mip_find_analytic_centre": False}
        radius: float | None = boxes.first
        while radius is not None and not solver.is_proved:
            if self._search_stretched(boxes, radius, settings) == "unknown":
                return
            radius = boxes.widened(radius)

    def _search_stretched(self, boxes: NestedBoxes, radius: float, settings: Settings) -> Status:
        """Unproved cases may agree by copying, so they overrule neither the LP nor the best."""
        solver = self._solver
        if solver.budget.expired:
            return "unknown"
        box = _stretched(boxes.box(radius), self._relaxation.x, solver.program)
        if solver.best is not None:
            box = _stretched(box, solver.best, solver.program)
        run = solver.search(settings, solver.best, box, Tuning.box_share)
        return self._noted(FOR_A_START, Predictor.BOTH, box, run.status)

    def _search(
        self, purpose: str, predictor: Predictor, radius: float, settings: Settings, seconds: float
    ) -> Run:
        solver, box = self._solver, self._predictions[predictor].box(radius)
        if solver.budget.expired:
            return Run("unknown")
        run = solver.search(settings, solver.best, box, seconds=seconds)
        self._last[predictor] = radius, self._noted(purpose, predictor, box, run.status)
        return run

    def _noted(self, purpose: str, predictor: Predictor, box: Box, status: Status) -> Status:
        integer = self._solver.program.integer
        verdict, free = VERDICTS.get(status, "searched in part"), (box[0] < box[1])[integer].sum()
        self._notes.append(
            f"{purpose}, a predicted box from {SOURCES[predictor]} left "
            f"{free} of {integer.sum()} integer variables free: {verdict}."
        )
        return status


def _stretched(box: Box, x: Floats, program: Program) -> Box:
    """The box with room for the integers on either side of `x`."""
    lower = np.clip(np.floor(x + 1e-6), program.lower, box[0])
    return lower, np.clip(np.ceil(x - 1e-6), box[1], program.upper)
