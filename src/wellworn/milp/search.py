"""Predict and search (Han et al. 2023): branch and bound in a predicted box, from a MIP start.

The search stops at a calibrated box if there is one, and otherwise proves the whole model.
"""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Arrays, Evidence, Experience, Outcome, Status
from wellworn.milp import claims
from wellworn.milp.analysis import Analysis
from wellworn.milp.boxes import LogisticModel, NestedBoxes, UsualSizes
from wellworn.milp.model import Model
from wellworn.milp.parameters import FEW_CUTS, RESTARTS
from wellworn.milp.program import Box, Floats, Program
from wellworn.milp.proof import Prover
from wellworn.milp.settings import Settings, merged
from wellworn.milp.solver import Solver
from wellworn.milp.tuning import Tuning
from wellworn.milp.warm_start import WarmStart, warm_start

QUICK: Settings = {**FEW_CUTS.settings, "mip_max_nodes": Tuning.first_nodes}
THOROUGH: Settings = {**RESTARTS.settings, "mip_pscost_minreliable": 1}


class Search:
    """A box gives solutions only. Bounds and verdicts come from runs on the whole model."""

    def __init__(self, model: Model, experience: Experience, options: Options) -> None:
        if options.method != "auto":
            raise InputError(
                f"an integer program has only the method 'auto', not {options.method!r}"
            )
        if options.steady is not None:
            raise InputError("an integer program cannot be solved with steady")
        options, own = merged(options, model.options)
        self.model, self.experience, self.options = model, experience, options
        self.program, self.solver = model.program, Solver(model.program, options, model.sign, own)
        self.budget, self.warm = self.solver.budget, WarmStart()
        self.prover = Prover(self.solver, experience.model_state, self._dive)
        self.duals: Floats | None = None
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
            if boxes and radius is None and self.warm.hard:
                self._search_wider_boxes(boxes)
            elif boxes and radius is not None and self._ends_at_box(boxes, radius):
                return replace(self._answer(self._status), focused=True)
            status = "optimal" if self._proved else self._search_whole()
            if status != "optimal":
                return self._answer(status)
            return replace(self._answer(status), evidence=self._evidence(), model_state=self._fit())
        return self._answer(self._status)

    def _warm_start(self) -> float | None:
        """Take the first incumbent and bound. Returns the calibrated radius, if it applies."""
        self.warm = warm = warm_start(self.model, self.experience, self.solver)
        for how, count in warm.matched.items():
            self.notes.append(f"Variables were matched {how}: {count} of the cases.")
        if warm.relaxation:
            self.bound = warm.relaxation.cost
        if warm.start is not None:
            self._offer(warm.start)
            self.notes.append(f"The best repaired case came to {self.model.sign * self.cost:.10g}.")
        if warm.poor_fit and not self.budget.expired:
            self.notes.append("The cases fit too badly to guide a short search, so it was cold.")
        radius, state = self.experience.radius, self.experience.model_state
        if radius is not None and (why := claims.objection(warm, self.solver, state, radius)):
            self.notes.append(why)
            return None
        return radius

    def _ends_at_box(self, boxes: NestedBoxes, radius: float) -> bool:
        if not self._search_calibrated(boxes, radius):
            return False
        if not (is_usual := claims.has_usual_gap(self.warm, self.solver, self.cost)):
            self.notes.append("Its answer lay unusually far from the bound, so the search went on.")
        return is_usual

    def _search_calibrated(self, boxes: NestedBoxes, calibrated: float) -> bool:
        """Search the calibrated box to the end. If it holds no solution, widen it."""
        if self.best is None and calibrated > Tuning.first_radius + 1:
            self._search_box(boxes, Tuning.first_radius, QUICK, Tuning.box_share)
        # The box's own gap comes on top of the tolerance that the radius was calibrated for.
        gap = self.options.tolerance / 10
        settings = {**({} if self.warm.hard else THOROUGH), "mip_rel_gap": gap}
        radius: float | None = calibrated
        while radius is not None and not self._proved:
            status = self._search_box(boxes, radius, settings, 1.0)
            if status != "infeasible":
                return status == "optimal"
            radius = boxes.widened(radius)
        return False

    def _search_wider_boxes(self, boxes: NestedBoxes) -> None:
        """Where no proof is in reach. A fresh seed keeps each day from retracing the last."""
        seed = (self.options.seed + max(case.id for case in self.experience.cases)) % 2**31
        settings = {"random_seed": seed, "mip_find_analytic_centre": False}
        radius: float | None = Tuning.first_radius
        while radius is not None and not self._proved:
            if self._search_box(boxes, radius, settings, Tuning.box_share) == "unknown":
                return
            radius = boxes.widened(radius)

    def _dive(self) -> Floats | None:
        """A quick search of the first box that holds a solution, for a better start."""
        boxes = self.warm.boxes
        radius: float | None = Tuning.first_radius
        while boxes and radius is not None:
            if self._search_box(boxes, radius, QUICK, Tuning.box_share) != "infeasible":
                break
            radius = boxes.widened(radius)
        return self.best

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
        start = self.best
        if self.warm.boxes and not self.warm.hard:
            run = self.prover.learned(start)
        else:
            run = self.prover.plain(None if self.warm.poor_fit else start)
        self.notes += self.prover.notes
        if run.status == "unbounded":
            # HiGHS may mean "unbounded or infeasible", and a solution tells which.
            status = "optimal" if start is not None else self.solver.feasibility()
            self.best = None
            return "unbounded" if status == "optimal" else status
        self._offer(run.x)
        self.bound, self.duals = max(self.bound, run.bound), run.duals
        if self.best is None:
            return run.status
        return "optimal" if run.status == "optimal" or self._proved else "feasible"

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
        if not self.experience.wants_evidence:
            return None
        return claims.evidence(self.warm, self.solver, self.found, self.bound)

    def _fit(self) -> Arrays | None:
        if self.best is None or self.budget.expired or not self.program.integer.any():
            return None
        state = self.experience.model_state
        logistic, sizes = LogisticModel.of(state), UsualSizes.of(state)
        # A model that is its own neighbour teaches nothing.
        if self.warm.boxes and self.experience.same is None:
            logistic = logistic.updated(self.warm.boxes.thresholds, self.best)
            sizes = sizes.updated(self.warm.boxes.sizes())
        return {**logistic.saved(), **sizes.saved(), **self.prover.saved()}

    def _answer(self, status: Status) -> Outcome:
        model, solver, relaxation = self.model, self.solver, self.warm.relaxation
        bound = -math.inf if status in ("infeasible", "unbounded") else min(self.bound, self.cost)
        gap = self.cost - relaxation.cost if relaxation else math.nan
        features = {"search": np.array([gap, self.budget.expired and status != "optimal"])}
        if relaxation:
            features["relaxed"] = relaxation.x[: len(model)].astype(np.float32)
        work = f"Finished runs: {solver.iterations} simplex iterations, {solver.nodes} nodes."
        if status == "optimal" and self.program.integer.any():
            absolute = f", or {solver.absolute_gap:g} in all" if solver.absolute_gap else ""
            self.notes.append(
                f"It is proved to a gap of {100 * solver.gap:g}%{absolute}: "
                f"no solution is better than {model.sign * bound + 0.0:.10g}."
            )
        # The duals of a linear program that was cut short would take the solve that was cut.
        has_duals = self.best is not None and (status == "optimal" or self.program.integer.any())
        has_analysis = has_duals or status == "infeasible"
        return Outcome(
            None if self.best is None else model.solution(self.best),
            status,
            model.sign * bound + 0.0 if math.isfinite(bound) else None,
            notes=[*self.notes, work],
            helped=self.warm.helped,
            interrupted=self.budget.is_interrupted,
            analysis=Analysis(model, self.best, self.duals) if has_analysis else None,
            features=features,
        )


def _stretched(box: Box, x: Floats, program: Program) -> Box:
    """The box with room for the integers on either side of `x`."""
    lower = np.clip(np.floor(x + 1e-6), program.lower, box[0])
    return lower, np.clip(np.ceil(x - 1e-6), box[1], program.upper)
