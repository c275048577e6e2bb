"""Predict and search (Han et al. 2023): branch and bound in a predicted box, from a MIP start.

The search stops at a calibrated box if there is one, and otherwise proves the whole model.
"""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Arrays, Evidence, Experience, Outcome, Status, relative_gap
from wellworn.milp.boxes import LogisticModel, NestedBoxes
from wellworn.milp.highs import Settings
from wellworn.milp.model import Model
from wellworn.milp.parameters import DEFAULTS, FEW_CUTS, Race
from wellworn.milp.program import Box, Floats, Program
from wellworn.milp.solver import Solver
from wellworn.milp.tuning import Tuning
from wellworn.milp.warm_start import WarmStart, warm_start

QUICK: Settings = {**FEW_CUTS.settings, "mip_max_nodes": Tuning.first_nodes}


class Search:
    """A box gives solutions only. Bounds and verdicts come from runs on the whole model."""

    def __init__(self, model: Model, experience: Experience, options: Options) -> None:
        if options.method != "auto":
            raise InputError(
                f"an integer program has only the method 'auto', not {options.method!r}"
            )
        if options.steady is not None:
            raise InputError("an integer program cannot be solved with steady")
        self.model, self.experience, self.options = model, experience, options
        self.program, self.solver = model.program, Solver(model.program, options, model.sign)
        self.budget, self.warm = self.solver.budget, WarmStart()
        self.race = Race.of(experience.model_state)
        self.best: Floats | None = None
        self.cost, self.bound = math.inf, -math.inf
        self.found: list[Floats] = []
        self.notes = [f"The objective was {'maximised' if model.maximize else 'minimised'}."]
        if self.program.dropped_costs.any():
            self.notes.append("Costs below 1e-15 of the largest counted only in the bound.")

    def run(self) -> Outcome:
        with self.budget.interruptible():
            radius = self._warm_start()
            boxes = self.warm.boxes
            if boxes and radius is None:
                self._search_first_boxes(boxes)
            elif boxes and radius is not None and self._search_calibrated(boxes, radius):
                return replace(self._answer(self._status), focused=True)
            status = "optimal" if self._proved else self._search_whole()
            if status != "optimal":
                return self._answer(status)
            return replace(self._answer(status), evidence=self._evidence(), model_state=self._fit())
        return self._answer(self._status)

    def _warm_start(self) -> float | None:
        """Take the first incumbent and bound. Returns the calibrated radius, if it applies."""
        self.warm = warm = warm_start(self.model, self.experience, self.solver)
        if warm.relaxation:
            self.bound = warm.relaxation.cost
        if warm.start is not None:
            self._offer(warm.start)
            self.notes.append(f"The best repaired case came to {self.model.sign * self.cost:.10g}.")
        if self.experience.radius is not None and not warm.typical:
            self.notes.append("Too few earlier cases are like this model to stop at a box.")
        if warm.poor_fit and not self.budget.expired:
            self.notes.append("The cases fit too badly to guide a short search, so it was cold.")
        return self.experience.radius if warm.typical else None

    def _search_calibrated(self, boxes: NestedBoxes, calibrated: float) -> bool:
        """Search the calibrated box to the end. If it holds no solution, widen it."""
        if self.best is None and calibrated > Tuning.first_radius + 1:
            self._search_box(boxes, Tuning.first_radius, QUICK, Tuning.box_share)
        # The fixed variables would set off restarts, which cost more than a box takes.
        parameters = DEFAULTS if self.warm.hard else FEW_CUTS
        # The box's own gap comes on top of the tolerance that the radius was calibrated for.
        settings = {**parameters.settings, "mip_rel_gap": self.options.tolerance / 10}
        if (self.program.upper - self.program.lower > 1)[self.program.integer].any():
            settings["mip_pscost_minreliable"] = 2  # General integers repay a little probing.
        radius: float | None = calibrated
        while radius is not None and not self._proved:
            status = self._search_box(boxes, radius, settings, 1.0)
            if status != "infeasible":
                return status == "optimal"
            radius = boxes.widened(radius)
        return False

    def _search_first_boxes(self, boxes: NestedBoxes) -> None:
        """A quick look for a good start or, where no proof is in reach, ever wider boxes."""
        hard, settings = self.warm.hard, QUICK
        if hard:  # A fresh seed keeps each day from retracing the steps of the last.
            seed = (self.options.seed + max(case.id for case in self.experience.cases)) % 2**31
            settings = {"random_seed": seed, "mip_find_analytic_centre": False}
        radius: float | None = Tuning.first_radius
        while radius is not None and not self._proved:
            status = self._search_box(boxes, radius, settings, Tuning.box_share)
            if not (status == "infeasible" or (hard and status == "optimal")):
                return
            radius = boxes.widened(radius)

    def _search_box(
        self, boxes: NestedBoxes, radius: float, settings: Settings, share: float
    ) -> Status:
        if self.budget.expired:
            return "unknown"
        lower, upper = boxes.box(radius)
        integer = self.program.integer
        if self.warm.hard and self.warm.relaxation:
            # Unproved cases can agree by merely copying each other, so they overrule neither the
            # relaxation nor the best so far, which then serves as the start.
            for x in (self.warm.relaxation.x, self.best):
                if x is not None:
                    lower, upper = _stretched((lower, upper), x, self.program)
        run = self.solver.search(settings, self.best, (lower, upper), share)
        self._offer(run.x)
        verdict = {"optimal": "searched in full", "infeasible": "it held no solution"}
        self.notes.append(
            f"A predicted box left {(lower < upper)[integer].sum()} of {integer.sum()} integer "
            f"variables free: {verdict.get(run.status, 'searched in part')}."
        )
        return run.status

    def _search_whole(self) -> Status:
        if self.budget.expired:
            self.notes.append("The solve ended before any search of the whole model.")
            return self._status
        start, began = self.best, self.options.elapsed
        parameters = DEFAULTS if self.warm.hard or start is None else self.race.best
        run = self.solver.search(parameters.settings, None if self.warm.poor_fit else start)
        if run.status == "unbounded":
            # HiGHS may mean "unbounded or infeasible", and a solution tells which.
            status = "optimal" if start is not None else self.solver.feasibility()
            self.best = None
            return "unbounded" if status == "optimal" else status
        self._offer(run.x)
        self.bound = max(self.bound, run.bound)
        if self.best is None:
            return run.status
        if run.status != "optimal" and not self._proved:
            return "feasible"
        self.notes.append(f"The whole model was searched, with {parameters.name}.")
        time_to_spare = self.budget.remaining > 3 * (self.options.elapsed - began)
        if self.warm.boxes and start is not None and time_to_spare:
            self.race = self.race.after_trial(self.solver, parameters, run, start)
        return "optimal"

    def _offer(self, x: Floats | None) -> None:
        if x is None:
            return
        self.found.append(x)
        if (cost := self.program.cost(x)) < self.cost - 1e-12 * abs(cost):
            self.best, self.cost = x, cost
            self.solver.report(cost)

    @property
    def _proved(self) -> bool:
        return self.best is not None and self.solver.closes(self.cost, self.bound, self.solver.gap)

    @property
    def _status(self) -> Status:
        return "optimal" if self._proved else "unknown" if self.best is None else "feasible"

    def _evidence(self) -> Evidence | None:
        boxes, start = self.warm.boxes, self.warm.start
        if not (self.experience.wants_evidence and boxes and self.warm.typical):
            return None
        return Evidence(
            [0.0 if x is start else boxes.radius(x) for x in self.found],
            [relative_gap(self.program.cost(x), self.cost) for x in self.found],
        )

    def _fit(self) -> Arrays | None:
        if self.warm.boxes is None or self.best is None or self.budget.expired:
            return None
        logistic = LogisticModel.of(self.experience.model_state)
        if self.experience.same is None:  # A model that is its own neighbour teaches nothing.
            logistic = logistic.updated(self.warm.boxes.thresholds, self.best)
        return {**logistic.saved(), **self.race.saved()}

    def _answer(self, status: Status) -> Outcome:
        model, solver, relaxation = self.model, self.solver, self.warm.relaxation
        bound = -math.inf if status in ("infeasible", "unbounded") else min(self.bound, self.cost)
        gap = self.cost - relaxation.cost if relaxation else math.nan
        features = {"search": np.array([gap, self.budget.expired and status != "optimal"])}
        if relaxation:
            features["relaxed"] = relaxation.x[: len(model)].astype(np.float32)
        work = f"Finished runs: {solver.iterations} simplex iterations, {solver.nodes} nodes."
        return Outcome(
            None if self.best is None else model.solution(self.best),
            status,
            model.sign * bound + 0.0 if math.isfinite(bound) else None,
            notes=[*self.notes, work],
            helped=self.warm.helped,
            interrupted=self.budget.is_interrupted,
            features=features,
        )


def _stretched(box: Box, x: Floats, program: Program) -> Box:
    """The box with room for the integers on either side of `x`."""
    lower = np.clip(np.floor(x + 1e-6), program.lower, box[0])
    return lower, np.clip(np.ceil(x - 1e-6), box[1], program.upper)
