"""One solve: start from a repaired case, search the predicted box, then stop, widen or prove."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Arrays, Evidence, Experience, Outcome, Status, relative_gap
from wellworn.milp import styles
from wellworn.milp.forecast import Belief, Forecast
from wellworn.milp.instance import Box, Settings
from wellworn.milp.outlook import FIRST_RADIUS, look_ahead
from wellworn.milp.program import Floats, Program
from wellworn.milp.solver import Run, Solver

if TYPE_CHECKING:
    from wellworn.milp.model import Milp

QUICK: Settings = {**styles.FEW_CUTS.settings, "mip_max_nodes": 500}
"""For a first pass, which only looks for a good start."""
BOX_SHARE = 0.8
"""Of the time that is left, the most that one box short of the calibrated one may take."""


def plan(milp: "Milp", experience: Experience, options: Options) -> Outcome:
    if options.method != "auto":
        raise InputError(f"an integer program has only the method 'auto', not {options.method!r}")
    if options.steady is not None:
        raise InputError("an integer program cannot be solved with steady")
    with Solver(milp.program, options, milp.sign) as solver:
        return _Search(milp, experience, solver).outcome()


class _Search:
    """A box gives solutions only. Bounds and verdicts come from runs on the whole model."""

    def __init__(self, milp: "Milp", experience: Experience, solver: Solver) -> None:
        self.milp, self.experience, self.solver = milp, experience, solver
        self.program, self.options = milp.program, solver.options
        self.outlook = outlook = look_ahead(milp, experience, solver)
        self.ratings = styles.Ratings.of(experience.model_state)
        self.best: Floats | None = None
        self.cost = math.inf
        self.bound = outlook.relaxation.cost if outlook.relaxation else -math.inf
        self.found: list[Floats] = []
        self.notes = [f"The objective was {'maximised' if milp.maximize else 'minimised'}."]
        if self.program.lost_costs.any():
            self.notes.append("Costs below 1e-15 of the largest counted only in the bound.")
        if outlook.start is not None:
            self._offer(outlook.start)
            self.notes.append(f"The best repaired case came to {milp.sign * self.cost:.10g}.")

    def outcome(self) -> Outcome:
        forecast, radius = self.outlook.forecast, self.experience.radius
        if radius is not None and not self.outlook.typical:
            self.notes.append("Too few earlier cases are like this model to stop at a box.")
            radius = None
        if self.outlook.far_off and not self.solver.stopped:
            self.notes.append("The cases fit too badly to guide a short search, so it was cold.")
        if forecast and radius is None:
            self._first_passes(forecast)
        elif forecast and radius is not None and self._focus(forecast, radius):
            return replace(self._answer("optimal" if self._proved else "feasible"), focused=True)
        status = "optimal" if self._proved else self._search_whole()
        if status != "optimal":
            return self._answer(status)
        return replace(self._answer(status), evidence=self._evidence(), model_state=self._lessons())

    def _focus(self, forecast: Forecast, calibrated: float) -> bool:
        """Search the calibrated box to the end. If it holds no solution, widen it."""
        if self.best is None and calibrated > FIRST_RADIUS + 1:
            self._search_box(forecast, FIRST_RADIUS, QUICK, BOX_SHARE)
        # The fixed variables would set off restarts, which cost more than a box takes.
        style = styles.USUAL if self.outlook.hard else styles.FEW_CUTS
        # The box's own gap comes on top of the tolerance that the radius was calibrated for.
        settings = {**style.settings, "mip_rel_gap": self.options.tolerance / 10}
        if (self.program.upper - self.program.lower > 1)[self.program.integer].any():
            settings["mip_pscost_minreliable"] = 2  # General integers repay a little probing.
        radius: float | None = calibrated
        while radius is not None and not self._proved:
            status = self._search_box(forecast, radius, settings, 1.0).status
            if status != "infeasible":
                return status == "optimal"
            radius = forecast.widened(radius)
        return False

    def _first_passes(self, forecast: Forecast) -> None:
        """A quick look for a good start or, where no proof is in reach, ever wider boxes."""
        hard = self.outlook.hard
        settings = QUICK
        if hard:  # A fresh seed keeps each day from retracing the steps of the last.
            seed = (self.options.seed + max(case.id for case in self.experience.cases)) % 2**31
            settings = {"random_seed": seed, "mip_find_analytic_centre": False}
        radius: float | None = FIRST_RADIUS
        while radius is not None and not self._proved:
            run = self._search_box(forecast, radius, settings, BOX_SHARE)
            go_wider = run.status == "infeasible" or (hard and run.status == "optimal")
            if not go_wider:
                return
            radius = forecast.widened(radius)

    def _search_box(
        self, forecast: Forecast, radius: float, settings: Settings, share: float
    ) -> Run:
        if self.solver.stopped:
            return Run("unknown")
        lower, upper = forecast.box(radius)
        integer = self.program.integer
        if self.outlook.hard and self.outlook.relaxation:
            # Unproved cases can agree by merely copying each other, so they overrule neither the
            # relaxation nor the best so far, which then serves as the start.
            for x in (self.outlook.relaxation.x, self.best):
                if x is not None:
                    lower, upper = _stretched((lower, upper), x, self.program)
        run = self.solver.search(settings, self.best, (lower, upper), share)
        self._offer(run.x)
        verdict = {"optimal": "searched in full", "infeasible": "it held no solution"}
        self.notes.append(
            f"A predicted box left {(lower < upper)[integer].sum()} of {integer.sum()} integer "
            f"variables free: {verdict.get(run.status, 'searched in part')}."
        )
        return run

    def _search_whole(self) -> Status:
        if self.solver.stopped:
            self.notes.append("The solve ended before any search of the whole model.")
            return "unknown" if self.best is None else "feasible"
        start, began = self.best, self.options.elapsed
        style = styles.USUAL if self.outlook.hard or start is None else self.ratings.best
        run = self.solver.search(style.settings, None if self.outlook.far_off else start)
        if run.status == "unbounded":
            # HiGHS may mean "unbounded or infeasible", and a solution tells which.
            status = "optimal" if start is not None else self.solver.find_any().status
            self.best = None
            return "unbounded" if status == "optimal" else status
        self._offer(run.x)
        self.bound = max(self.bound, run.bound)
        if self.best is None:
            return run.status
        if run.status != "optimal" and not self._proved:
            return "feasible"
        self.notes.append(f"The whole model was searched, with {style.name}.")
        time_to_spare = self.options.remaining > 3 * (self.options.elapsed - began)
        if self.outlook.forecast and start is not None and time_to_spare:
            self.ratings = self.ratings.after_trial(self.solver, style, run, start)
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

    def _evidence(self) -> Evidence | None:
        forecast, start = self.outlook.forecast, self.outlook.start
        if not (self.experience.wants_evidence and forecast and self.outlook.typical):
            return None
        return Evidence(
            [0.0 if x is start else forecast.radius(x) for x in self.found],
            [relative_gap(self.program.cost(x), self.cost) for x in self.found],
        )

    def _lessons(self) -> Arrays | None:
        if self.outlook.forecast is None or self.best is None or self.solver.stopped:
            return None
        belief = Belief.of(self.experience.model_state)
        if self.experience.same is None:  # A model that is its own precedent teaches nothing.
            belief = belief.updated(self.outlook.forecast.questions, self.best)
        return {**belief.lessons(), **self.ratings.lessons()}

    def _answer(self, status: Status) -> Outcome:
        milp, solver, relaxation = self.milp, self.solver, self.outlook.relaxation
        bound = -math.inf if status in ("infeasible", "unbounded") else min(self.bound, self.cost)
        gap = self.cost - relaxation.cost if relaxation else math.nan
        features = {"search": np.array([gap, solver.stopped and status != "optimal"])}
        if relaxation:
            features["relaxed"] = relaxation.x[: len(milp)].astype(np.float32)
        work = f"Finished runs: {solver.iterations} simplex iterations, {solver.nodes} nodes."
        return Outcome(
            None if self.best is None else milp.solution(self.best),
            status,
            milp.sign * bound + 0.0 if math.isfinite(bound) else None,
            notes=[*self.notes, work],
            helped=self.outlook.helped,
            interrupted=solver.interrupted,
            features=features,
        )


def _stretched(box: Box, x: Floats, program: Program) -> Box:
    """The box with room for the whole numbers on either side of `x`."""
    lower = np.clip(np.floor(x + 1e-6), program.lower, box[0])
    return lower, np.clip(np.ceil(x - 1e-6), box[1], program.upper)
