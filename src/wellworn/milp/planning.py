"""One solve: repair the precedents, search the predicted box, then stop, widen or prove."""

import math
from dataclasses import replace

import numpy as np

from wellworn.errors import InputError
from wellworn.milp import styles
from wellworn.milp.clues import ask
from wellworn.milp.forecast import Belief, Forecast
from wellworn.milp.model import Milp
from wellworn.milp.precedents import line_up
from wellworn.milp.program import Floats
from wellworn.milp.repair import repair
from wellworn.milp.solver import Relaxation, Run, Settings, Solver
from wellworn.options import Options
from wellworn.problem import Arrays, Evidence, Experience, Outcome, Status, relative_gap

FIRST_RADIUS = 2.5
FIRST_PASS_NODES = 500
CASES_BEFORE_EVIDENCE = 8
# Shares of the time that is left.
RELAXATION_SHARE, BOX_SHARE = 0.4, 0.6
# What it takes to check and store an answer, and HiGHS to notice the clock.
CLOSING_SECONDS, CLOSING_SECONDS_PER_COLUMN, CLOSING_SHARE = 1e-3, 2e-6, 0.02


def plan(milp: Milp, experience: Experience, options: Options) -> Outcome:
    if options.method != "auto":
        raise InputError(f"an integer program has only the method 'auto', not {options.method!r}")
    if options.steady is not None:
        raise InputError("an integer program cannot be solved with steady")
    if options.seconds is not None:
        closing = CLOSING_SECONDS + CLOSING_SECONDS_PER_COLUMN * len(milp)
        options = replace(options, seconds=max(options.seconds * (1 - CLOSING_SHARE) - closing, 0))
    with Solver(milp.program, options, milp.sign) as solver:
        return _Search(milp, experience, solver).outcome()


class _Search:
    """A box gives solutions only. Bounds and verdicts come from runs on the whole model."""

    def __init__(self, milp: Milp, experience: Experience, solver: Solver) -> None:
        self.milp, self.experience, self.solver = milp, experience, solver
        self.program, self.options = milp.program, solver.options
        self.belief = Belief.of(experience.lessons)
        self.ratings = styles.Ratings.of(experience.lessons)
        self.best: Floats | None = None
        self.cost, self.bound = math.inf, -math.inf
        self.relaxation: Relaxation | None = None
        self.forecast: Forecast | None = None
        self.calibrated = self.hard = False
        self.found: list[tuple[float, float]] = []
        """For each solution met: the radius of the smallest box that gives it, and its cost."""
        self.helped: list[int] = []
        self.notes = [
            "The objective was maximised." if milp.maximize else "The objective was minimised."
        ]

    def outcome(self) -> Outcome:
        self._predict()
        radius = self.experience.radius
        if self.forecast and self.calibrated and radius is not None:
            if self._focus(self.forecast, radius) and not self._proved:
                return replace(self._answer("feasible"), focused=True)
        elif self.forecast and not self._proved:
            self._first_passes(self.forecast)
        return self._prove()

    def _predict(self) -> None:
        if not self.experience.cases:
            return
        milp = self.milp
        precedents = line_up(self.experience, milp.sketch, milp.switches, len(milp))
        if precedents is None:
            return
        if self.program.integer.any():
            self.relaxation = self.solver.relax(RELAXATION_SHARE)
        repairs = repair(self.solver, precedents, self.relaxation)
        ranked = dict.fromkeys([*repairs.sources.tolist(), *range(len(precedents))])
        self.helped = precedents.indices[list(ranked)].tolist()
        if len(repairs.costs):
            self._offer(repairs.points[0])
            self.notes.append(f"The best repaired case came to {milp.sign * self.cost:.10g}.")
        if self.relaxation is None:
            return
        self.bound = self.relaxation.cost
        if not self.solver.stopped:
            questions = ask(self.program, self.relaxation, precedents, repairs)
            self.forecast = Forecast(self.program, questions, self.belief)
        self.calibrated = precedents.familiar and len(precedents) >= CASES_BEFORE_EVIDENCE
        self.hard = self.options.seconds is not None and precedents.unfinished.mean() >= 0.5
        if self.experience.radius is not None and not self.calibrated:
            self.notes.append("Too few earlier cases are like this model to stop at a box.")

    def _focus(self, forecast: Forecast, radius: float | None) -> bool:
        """Search the calibrated box to the end. If it holds no solution, widen it."""
        # The box's own gap comes on top of the tolerance that the radius was calibrated for.
        gap = {"mip_rel_gap": self.options.tolerance / 10}
        style = styles.USUAL if self.hard else self.ratings.best
        while radius is not None and not self._proved:
            status = self._search_box(forecast, radius, {**style.settings, **gap}, 1.0).status
            if status != "infeasible":
                return status == "optimal"
            radius = forecast.widened(radius)
        return False

    def _first_passes(self, forecast: Forecast) -> None:
        """A quick look for a good start or, where no proof is in reach, ever wider boxes."""
        quick = {**styles.FEW_CUTS.settings, "mip_max_nodes": FIRST_PASS_NODES}
        radius: float | None = FIRST_RADIUS
        while radius is not None and not self._proved:
            run = self._search_box(forecast, radius, {} if self.hard else quick, BOX_SHARE)
            if run.status != "infeasible" and not (self.hard and run.status == "optimal"):
                return
            radius = forecast.widened(radius)

    def _search_box(
        self, forecast: Forecast, radius: float, settings: Settings, share: float
    ) -> Run:
        lower, upper = forecast.box(radius)
        if self.hard and self.best is not None:  # So that it can serve as the start.
            lower, upper = np.minimum(lower, self.best), np.maximum(upper, self.best)
        run = self.solver.search(settings, self.best, (lower, upper), share)
        self._offer(run.x)
        integer = self.program.integer
        verdict = {"optimal": "searched in full", "infeasible": "it held no solution"}
        self.notes.append(
            f"A predicted box left {(lower < upper)[integer].sum()} of {integer.sum()} integer "
            f"variables free: {verdict.get(run.status, 'searched in part')}."
        )
        return run

    def _prove(self) -> Outcome:
        if not self._proved:
            start, began = self.best, self.options.elapsed
            style = styles.USUAL if self.hard or start is None else self.ratings.best
            run = self.solver.search(style.settings, start)
            self._offer(run.x)
            if self.best is None:
                return self._answer(self._verdict_without_solution(run))
            if run.status == "unbounded":
                return Outcome(None, "unbounded", notes=self.notes)
            self.bound = max(self.bound, run.bound)
            if not self._proved:
                return self._answer("feasible")
            self.notes.append(f"The whole model was searched, with {style.name}.")
            time_to_spare = self.options.remaining > 3 * (self.options.elapsed - began)
            if self.forecast and start is not None and style is self.ratings.best and time_to_spare:
                self.ratings = self.ratings.after_trial(self.solver, run, start)
        return replace(self._answer("optimal"), evidence=self._evidence(), lessons=self._lessons())

    def _verdict_without_solution(self, run: Run) -> Status:
        if run.status == "unbounded":
            status = self.solver.find_any().status
            return "unbounded" if status == "optimal" else status
        self.bound = max(self.bound, run.bound) if run.status == "unknown" else -math.inf
        return run.status

    def _offer(self, x: Floats | None) -> None:
        if x is None:
            return
        cost = self.program.cost(x)
        # A repaired case is in hand before there is a forecast, whatever the radius.
        self.found.append((self.forecast.radius(x) if self.forecast else 0.0, cost))
        if cost < self.cost - 1e-12 * abs(cost):
            self.best, self.cost = x, cost
            self.solver.report(cost)

    @property
    def _proved(self) -> bool:
        return self.best is not None and self.solver.closes(self.cost, self.bound, self.solver.gap)

    def _evidence(self) -> Evidence | None:
        if not (self.experience.wants_evidence and self.forecast and self.calibrated):
            return None
        radii, costs = zip(*self.found, strict=True)
        return Evidence(radii, [relative_gap(cost, self.cost) for cost in costs])

    def _lessons(self) -> Arrays | None:
        if self.forecast is None or self.best is None or self.solver.stopped:
            return None
        belief = self.belief
        if self.experience.same is None:  # A model that is its own precedent teaches nothing.
            belief = belief.updated(self.forecast.questions, self.best)
        return {**belief.lessons(), **self.ratings.lessons()}

    def _answer(self, status: Status) -> Outcome:
        milp, solver, bound = self.milp, self.solver, min(self.bound, self.cost)
        gap = self.cost - self.relaxation.cost if self.relaxation else math.nan
        features = {"search": np.array([gap, solver.stopped and status != "optimal"])}
        if self.relaxation:
            features["relaxed"] = self.relaxation.x[: len(milp)].astype(np.float32)
        work = f"HiGHS made {solver.iterations} simplex iterations in {solver.nodes} nodes."
        return Outcome(
            None if self.best is None else milp.solution(self.best),
            status,
            milp.sign * bound + 0.0 if math.isfinite(bound) else None,
            notes=[*self.notes, work],
            helped=self.helped,
            interrupted=solver.interrupted,
            features=features,
        )
