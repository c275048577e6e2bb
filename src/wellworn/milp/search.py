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
from wellworn.milp.basis import Basis
from wellworn.milp.boxes import LogisticModel
from wellworn.milp.exploring import FOR_COMPARISON, Explorer
from wellworn.milp.highs import Run
from wellworn.milp.model import Model
from wellworn.milp.parameters import favourite
from wellworn.milp.predictors import Predictor
from wellworn.milp.program import Floats
from wellworn.milp.proof import Prover
from wellworn.milp.settings import merged
from wellworn.milp.solver import Solver
from wellworn.milp.tuning import Tuning
from wellworn.milp.warm_start import WarmStart, calibrated_radius, chosen_predictor, warm_start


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
        self.notes = [f"The objective was {'maximised' if model.maximize else 'minimised'}."]
        if self.program.dropped_costs.any():
            self.notes.append("Costs below 1e-15 of the largest counted only in the bound.")
        self.budget, self.warm = self.solver.budget, WarmStart()
        self.prover = Prover(
            self.solver, experience.model_state, favourite(self.program), self.notes
        )
        self.explorer: Explorer | None = None
        self.predictor = chosen_predictor(experience)
        self.is_linear = not self.program.integer.any()
        self.duals: Floats | None = None
        self.declined = False

    def run(self) -> Outcome:
        with self.budget.interruptible():
            if self._ends_at_a_box(self._warm_start()):
                return replace(self._answer(self._status), focused=True)
            if (status := self._search_whole()) != "optimal":
                return self._answer(status)
            evidence = self._evidence()
            return replace(self._answer(status), evidence=evidence, model_state=self._fit())
        return self._answer(self._status)

    def _warm_start(self) -> float | None:
        """Take the first incumbent and bound. Returns the calibrated radius, if it applies."""
        solver, is_overdrawn = self.solver, self.prover.savings.is_overdrawn
        wanted = not is_overdrawn or self.options.confidence is not None
        self.warm = warm = warm_start(self.model, self.experience, solver, only_if_hard=not wanted)
        for how, count in warm.matched.items():
            self.notes.append(f"Variables were matched {how}: {count} of the cases.")
        if warm.relaxation:
            solver.bound = warm.relaxation.cost
            if warm.predictions:
                self.explorer = Explorer(solver, warm.predictions, warm.relaxation, self.notes)
        if warm.start is not None:
            solver.offer(warm.start)
            self.notes.append(
                f"The best repaired case came to {self.model.sign * solver.cost:.10g}."
            )
        if warm.poor_fit and not self.budget.expired:
            self.notes.append("The cases fit too badly to guide a short search, so it was cold.")
        radius = calibrated_radius(self.experience)
        if radius is None:
            return None
        if why := claims.objection(warm, solver):
            self.notes.append(why)
            return None
        if warm.predictions and claims.is_too_wide(warm.predictions, solver, radius):
            self.notes.append("This series' boxes leave so much open that a proof is as quick.")
            self.declined = True
            return None
        return radius

    def _ends_at_a_box(self, radius: float | None) -> bool:
        if self.explorer is None or radius is None:
            return False
        seconds = self.prover.savings.time_limit() + Tuning.box_grace_seconds
        if not self.explorer.cover(self.predictor, radius, self.prover.leader.settings, seconds):
            return False
        is_usual = claims.has_usual_gap(self.warm, self.solver, self.predictor, self.solver.cost)
        if not is_usual:
            self.notes.append("Its answer lay unusually far from the bound, so the search went on.")
        return is_usual

    def _search_whole(self) -> Status:
        solver = self.solver
        self._find_a_start()
        if self.options.confidence is not None:  # The claims pay for what was done so far.
            self.prover.uncharged = solver.seconds
        if solver.is_proved:
            self.prover.spared()
            return "optimal"
        if self.budget.expired:
            self.notes.append("The solve ended before any search of the whole model.")
            return self._status
        had_solution, run = solver.best is not None, self._prove()
        if run.status == "unbounded":
            # HiGHS may mean "unbounded or infeasible", and a solution tells which.
            status = "optimal" if had_solution else solver.feasibility()
            solver.best = None
            return "unbounded" if status == "optimal" else status
        solver.bound, self.duals = max(solver.bound, run.bound), run.duals
        if solver.best is None:
            return run.status
        return "optimal" if run.status == "optimal" or solver.is_proved else "feasible"

    def _find_a_start(self) -> None:
        savings = self.prover.savings
        if self.explorer and self.warm.hard:
            # A fresh seed keeps each day from retracing the last.
            newest = max(case.id for case in self.experience.cases)
            self.explorer.widen((self.options.seed + newest) % 2**31)
        elif (
            self.explorer and (seconds := Tuning.dive_share * savings.scale) >= Tuning.least_seconds
        ):
            can_pay = self.options.confidence is not None or savings.balance >= 0
            if self.predictor not in self.explorer.dived:
                self.explorer.dive(self.predictor, seconds)
            for other in self._predictors[1:] if can_pay else ():
                self.explorer.dive(other, seconds / 4, purpose=FOR_COMPARISON)
            # The predictor with the smallest good boxes need not have the best first box.
            is_cheap = self.solver.seconds < Tuning.second_dive_share * savings.usual
            if is_cheap and Predictor.BOTH not in self.explorer.dived:
                self.explorer.dive(Predictor.BOTH, seconds)

    def _prove(self) -> Run:
        start = self.solver.best
        if self.prover.savings.is_overdrawn:
            self.notes.append("The memory has saved no time on proofs lately, so it stood aside.")
        if self.is_linear and self.prover.is_trusted:
            if basis := Basis.of(self.experience.model_state, self.model):
                self.warm = WarmStart(helped=range(len(self.experience.cases))[:1])
                return self.prover.learned(basis)
        elif self.explorer and not self.warm.hard:
            return (
                self.prover.learned(start) if self.prover.is_trusted else self.prover.checked(start)
            )
        return self.prover.plain(None if self.warm.poor_fit else start)

    @property
    def _predictors(self) -> list[Predictor]:
        """Those whose boxes a full solve looks into, the chosen one first."""
        others = Predictor if self.experience.chooses and self._wants_evidence else ()
        return list(dict.fromkeys([self.predictor, *others]))

    @property
    def _wants_evidence(self) -> bool:
        return self.experience.wants_evidence or self.declined

    @property
    def _status(self) -> Status:
        solver = self.solver
        return "optimal" if solver.is_proved else "unknown" if solver.best is None else "feasible"

    def _evidence(self) -> Evidence | None:
        solver = self.solver
        if not (self.explorer and self._wants_evidence):
            return None
        if not claims.is_evidence(self.warm, solver, self.experience, self.explorer.dived):
            return None
        savings = self.prover.savings
        if self.options.confidence is not None:
            tolerance = max(self.options.tolerance, solver.gap)
            seconds = min(Tuning.probe_share * savings.scale, 2 * savings.usual)
            self._sharpen(self.explorer, tolerance, seconds)
        elif savings.balance > savings.scale:
            began, tolerance = solver.seconds, max(Tuning.likely_tolerance, solver.gap)
            self._sharpen(self.explorer, tolerance, Tuning.idle_probe_share * savings.usual)
            self.prover.savings = self.prover.savings.charged(solver.seconds - began)
        return claims.evidence(self.warm, solver, self.explorer.dived, self.experience.chooses)

    def _sharpen(self, explorer: Explorer, tolerance: float, seconds: float) -> None:
        """Find out whether smaller boxes would have been good enough."""
        solver = self.solver
        if seconds < Tuning.least_seconds:
            return
        dived = explorer.dived.get(self.predictor)
        if (
            dived is not None
            and (bound := claims.bound_to_settle(solver, dived, tolerance)) is not None
        ):
            self.prover.raise_bound(bound)
        for predictor in self._predictors:
            found = self.warm.start, explorer.dived.get(predictor)
            if not any(claims.is_good_enough(solver, x, tolerance) for x in found):
                enough = claims.good_enough(solver, tolerance)
                explorer.probe(predictor, enough, seconds / len(self._predictors))

    def _fit(self) -> Arrays | None:
        solver, predictions = self.solver, self.warm.predictions
        if solver.best is None or self.budget.expired:
            return None
        if self.is_linear:
            basis = solver.basis if self.experience.digest else None
            return {**(basis.saved(self.model) if basis else {}), **self.prover.saved()}
        logistic = LogisticModel.of(self.experience.model_state)
        # A model that is its own neighbour teaches nothing.
        if predictions and self.experience.same is None:
            logistic = logistic.updated(predictions.thresholds, solver.best)
        return {**logistic.saved(), **self.prover.saved()}

    def _answer(self, status: Status) -> Outcome:
        model, solver, relaxation = self.model, self.solver, self.warm.relaxation
        best, cost = solver.best, solver.cost
        bound = -math.inf if status in ("infeasible", "unbounded") else min(solver.bound, cost)
        gap = cost - relaxation.cost if relaxation else math.nan
        features = {"search": np.array([gap, self.budget.expired and status != "optimal"])}
        if relaxation:
            features["relaxed"] = relaxation.x[: len(model)].astype(np.float32)
        work = f"Finished runs: {solver.iterations} simplex iterations, {solver.nodes} nodes."
        if status == "optimal" and not self.is_linear:
            absolute = f", or {solver.absolute_gap:g} in all" if solver.absolute_gap else ""
            self.notes.append(
                f"It is proved to a gap of {100 * solver.gap:g}%{absolute}: "
                f"no solution is better than {model.sign * bound + 0.0:.10g}."
            )
        # The duals of a linear program that was cut short would take the solve that was cut.
        has_duals = best is not None and (status == "optimal" or not self.is_linear)
        has_analysis = has_duals or status == "infeasible"
        return Outcome(
            None if best is None else model.solution(best),
            status,
            model.sign * bound + 0.0 if math.isfinite(bound) else None,
            notes=[*self.notes, work],
            helped=self.warm.helped,
            declined=self.declined,
            interrupted=self.budget.is_interrupted,
            analysis=Analysis(model, best, self.duals) if has_analysis else None,
            features=features,
        )
