"""Branch and bound and LP solves on HiGHS, under one budget, with each answer verified."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wellworn.core.options import Options
from wellworn.core.problem import Status
from wellworn.milp.basis import Basis
from wellworn.milp.highs import HighsSession, Run
from wellworn.milp.program import ABSOLUTE_GAP, ROUNDING_SHARE, Box, Floats, Program
from wellworn.milp.settings import Settings
from wellworn.milp.tuning import Tuning

DEFAULT_GAP = 1e-4
ROUNDING_GAP = 1e-8
"""What our rounding of a solution may add to the gap that HiGHS proved."""
STRICT: Settings = {"mip_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9}


@dataclass(frozen=True, slots=True)
class Relaxation:
    """The solution of the LP relaxation."""

    x: Floats
    reduced_costs: Floats
    cost: float


class Solver:
    """The HiGHS runs of one solve. `sign` turns its costs into the user's, for `progress`.

    The user's `own` settings overrule those of each search.
    """

    def __init__(
        self, program: Program, options: Options, sign: float = 1.0, own: Settings | None = None
    ) -> None:
        self.program, self.options, self.budget = program, options, options.budget()
        self.gap = min(options.tolerance, DEFAULT_GAP) if options.gap is None else options.gap
        self.iterations = self.nodes = 0
        self.best: Floats | None = None
        self.cost, self.bound = math.inf, -math.inf
        self.found: list[Floats] = []
        """Each solution that was offered."""
        self.incumbents: list[Floats] = []
        """The latest solutions that HiGHS reported on its way, unchecked."""
        self._sign, self._own = sign, own or {}
        self.absolute_gap = float(self._own.get("mip_abs_gap", 0))
        self._best_cost = math.inf
        self._began = time.thread_time()
        self._last_linear: HighsSession | None = None

    @property
    def seconds(self) -> float:
        """The CPU time so far, with that of HiGHS's threads."""
        return time.thread_time() - self._began

    @property
    def noise(self) -> float:
        """A difference in cost that HiGHS takes for none."""
        return 2 * ABSOLUTE_GAP * self.program.cost_unit

    @property
    def is_proved(self) -> bool:
        return self.best is not None and self.closes(self.cost, self.bound, self.gap)

    @property
    def basis(self) -> Basis | None:
        """That of the last search, if the program is linear."""
        return self._last_linear.basis() if self._last_linear else None

    @property
    def is_loose(self) -> bool:
        return self.gap > DEFAULT_GAP or self.absolute_gap > ABSOLUTE_GAP

    def search(
        self,
        settings: Settings,
        start: Floats | Basis | None,
        box: Box | None = None,
        share: float = 1.0,
        seconds: float = math.inf,
    ) -> Run:
        """Branch and bound, for up to a `share` of the time that is left and so many CPU seconds.

        Its solution is offered.
        """
        run = self._search(settings, start, box, share, seconds)
        if run.status == "optimal" and not self._proves(run, settings):
            # A value of 1e-6 passed for zero, say, and let something through a big coefficient.
            strict = self._search({**settings, **STRICT}, start, box, share, seconds)
            is_proof = strict.status == "optimal" and self._proves(strict, settings)
            if is_proof or (strict.status == "infeasible" and run.x is None):
                run = strict
            else:
                run = replace(run, status="unknown", x=run.x if strict.x is None else strict.x)
        if run.x is not None:
            self.offer(run.x)
        return run

    def offer(self, x: Floats) -> None:
        """Take a solution that has been checked."""
        self.found.append(x)
        if (cost := self.program.cost(x)) < self.cost - 1e-12 * abs(cost):
            self.best, self.cost = x, cost
            self.report(cost)

    def feasibility(self) -> Status:
        """Solve with no objective: `optimal` means that there is a solution."""
        solver = Solver(self.program.without_costs(), replace(self.options, progress=None))
        solver.budget = self.budget
        return solver.search({}, None).status

    def closes(self, cost: float, bound: float, gap: float) -> bool:
        """Whether the bound proves the cost, by HiGHS's own rule."""
        allowed = max(gap * abs(cost), self.absolute_gap)
        return cost - bound <= allowed + self.noise

    def relax(self, share: float) -> Relaxation | None:
        """Call it before `complete`, whose runs then start from its basis."""
        run = Run("unknown") if self.budget.expired else self._run(self._lp, share)
        if run.status != "optimal" or run.x is None or not math.isfinite(run.bound):
            return None
        return Relaxation(run.x, self._lp.reduced_costs(), run.bound)

    def complete(self, x: Floats, share: float = 1.0) -> Floats | None:
        """The best solution with the integer values of `x`, if there is one."""
        run = self._with_integers_of(x, share)
        if run.status != "optimal" or run.x is None:
            return None
        x = self.program.rounded(run.x)
        return x if self.program.allows(x) else None

    def polished(self, x: Floats) -> Floats:
        """A solution without the 1e-6 past a row that branch and bound may help itself to."""
        program = self.program
        is_mixed = program.integer.any() and not program.integer.all()
        if not (is_mixed and program.broken_rows(x, ROUNDING_SHARE).any()):
            return x
        completed = self.complete(x)
        return x if completed is None else completed

    def duals(self, x: Floats) -> Floats | None:
        """Those of the rows in the linear program that the integer values of `x` leave."""
        run = self._with_integers_of(x, 1.0)
        if self.budget.is_interrupted:
            raise KeyboardInterrupt
        return run.duals

    def report(self, cost: float) -> None:
        if cost >= self._best_cost:
            return
        if self._best_cost == math.inf and self.options.seconds is not None:
            # Time is kept back only once there is an answer to name and check.
            with self.budget.rehearsal(Tuning.closing_passes):
                self.program.allows(self.program.c)
                dict(zip(map(str, range(len(self.program.c))), self.program.c, strict=True))
        self._best_cost = cost
        if self.options.progress:
            with self.budget.interruptible():
                self.options.progress(self._sign * cost)

    def _search(
        self,
        settings: Settings,
        start: Floats | Basis | None,
        box: Box | None,
        share: float,
        seconds: float,
    ) -> Run:
        if self.budget.expired:
            return Run("unknown")
        program = self.program
        lower, upper = box or (program.lower, program.upper)
        session = HighsSession(program, (lower, upper), self.options, integral=True)
        session.configure({"mip_rel_gap": self.gap, **settings, **self._own})
        if isinstance(start, Basis):
            session.start_from_basis(start)
        elif start is not None and ((lower <= start) & (start <= upper)).all():
            session.start_from(start)
        run = self._run(session, share, seconds)
        self._last_linear = None if program.integer.any() else session
        x = None if run.x is None else program.rounded(run.x)
        if x is not None:
            x = self.polished(x) if program.allows(x) else self.complete(x)
        return replace(run, x=x)

    def _with_integers_of(self, x: Floats, share: float) -> Run:
        if self.budget.expired:
            return Run("unknown")
        columns = np.flatnonzero(self.program.integer)
        self._lp.fix(columns, x[columns])
        return self._run(self._lp, share)

    def _proves(self, run: Run, settings: Settings) -> bool:
        gap = float(settings.get("mip_rel_gap", self.gap)) + ROUNDING_GAP
        return run.x is not None and self.closes(self.program.cost(run.x), run.bound, gap)

    @cached_property
    def _lp(self) -> HighsSession:
        box = self.program.lower, self.program.upper
        session = HighsSession(self.program, box, self.options, integral=False)
        if (
            self.program.matrix.nnz < Tuning.presolved_entries
            and len(self.program.row_lower) < Tuning.presolved_rows
        ):
            session.configure({"presolve": "off"})
        return session

    def _run(self, session: HighsSession, share: float, seconds: float = math.inf) -> Run:
        run = session.run(self.budget, share, self._note_incumbent, seconds)
        self._began -= session.seconds
        self.iterations += run.iterations
        self.nodes += run.nodes
        return run

    def _note_incumbent(self, x: Floats) -> None:
        self.incumbents = [*self.incumbents[1 - Tuning.incumbents :], x]
        self.report(self.program.cost(x))
