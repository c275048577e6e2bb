"""HiGHS behind a clock, a Ctrl-C handler and our own check of whatever it returns."""

import math
import signal
import threading
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from highspy import HighsModelStatus

from wellworn.core.options import Options
from wellworn.core.problem import Status
from wellworn.milp.instance import Box, Instance, Settings
from wellworn.milp.program import ABSOLUTE_GAP, Floats, Program

USUAL_GAP = 1e-4
ROUNDING_GAP = 1e-8
"""What our rounding of a solution may add to the gap that HiGHS proved."""
STRICT: Settings = {"mip_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9}
# What it takes to notice the clock, and to check a solution.
CLOSING_SECONDS, CLOSING_SECONDS_PER_COLUMN, CLOSING_SHARE = 2e-3, 2e-6, 0.03

_VERDICTS: dict[HighsModelStatus, Status] = {
    HighsModelStatus.kOptimal: "optimal",
    HighsModelStatus.kInfeasible: "infeasible",
    HighsModelStatus.kUnbounded: "unbounded",
    HighsModelStatus.kUnboundedOrInfeasible: "unbounded",
}


@dataclass(frozen=True, slots=True)
class Run:
    """One search of one box. Its status and bound say nothing of the model outside that box."""

    status: Status
    """`unbounded` means that it is so if it has any solution at all."""
    x: Floats | None = None
    bound: float = -math.inf
    iterations: int = 0
    nodes: int = 0


@dataclass(frozen=True, slots=True)
class Relaxation:
    """The optimum with no variable held to whole numbers."""

    x: Floats
    reduced_costs: Floats
    cost: float


class Solver:
    """The runs of one solve. Within `with`, Ctrl-C ends the current run and all later ones."""

    def __init__(self, program: Program, options: Options, sign: float = 1.0) -> None:
        self.program, self.options = program, options
        self.gap = min(options.tolerance, USUAL_GAP)
        self.interrupted = False
        self.iterations = self.nodes = 0
        self._sign = sign
        self._best_cost = math.inf
        self._linear: Instance | None = None
        self._handles_signal = False

    def __enter__(self) -> Self:
        in_main = threading.current_thread() is threading.main_thread()
        if in_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, lambda *_: setattr(self, "interrupted", True))
            self._handles_signal = True
        return self

    def __exit__(self, *_: object) -> None:
        if self._handles_signal:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @property
    def remaining(self) -> float:
        """Seconds left to search. Time is kept back only once there is a solution to check."""
        options = self.options
        if options.seconds is None or self._best_cost == math.inf:
            return options.remaining
        closing = CLOSING_SECONDS + CLOSING_SECONDS_PER_COLUMN * len(self.program.c)
        return options.remaining - closing - CLOSING_SHARE * options.seconds

    @property
    def stopped(self) -> bool:
        return self.interrupted or self.remaining <= 0

    def search(
        self, settings: Settings, start: Floats | None, box: Box | None = None, share: float = 1.0
    ) -> Run:
        """Branch and bound, for up to a `share` of the time that is left."""
        run = self._search(settings, start, box, share)
        if run.status != "optimal" or self._proves(run, settings):
            return run
        # A value of 1e-6 passed for zero, say, and let something through a big coefficient.
        strict = self._search({**settings, **STRICT}, start, box, share)
        if strict.status == "optimal" and self._proves(strict, settings):
            return strict
        if strict.status == "infeasible" and run.x is None:
            return strict
        return replace(run, status="unknown", x=run.x if strict.x is None else strict.x)

    def find_any(self) -> Run:
        """Search with no objective."""
        program, options = self.program, self.options
        self.program = replace(program, c=np.zeros_like(program.c))
        self.options, self._linear = replace(options, progress=None), None
        run = self.search({}, None)
        self.program, self.options, self._linear = program, options, None
        return run

    def closes(self, cost: float, bound: float, gap: float) -> bool:
        """Whether the bound proves the cost, by HiGHS's own rule."""
        return cost - bound <= gap * abs(cost) + 2 * ABSOLUTE_GAP * self.program.cost_unit

    def relax(self, share: float) -> Relaxation | None:
        """Call it before `complete`, whose runs then start from its basis."""
        linear = self._linear_instance()
        x = self._linear_optimum(share)
        if x is None or not math.isfinite(linear.bound):
            return None
        return Relaxation(x, linear.reduced_costs(), linear.bound)

    def complete(self, x: Floats, share: float = 1.0) -> Floats | None:
        """The best solution with the whole values of `x`, if there is one."""
        if self.stopped:
            return None
        columns = np.flatnonzero(self.program.integer)
        self._linear_instance().fix(columns, x[columns])
        if (optimum := self._linear_optimum(share)) is None:
            return None
        x = self.program.rounded(optimum)
        return x if self.program.allows(x) else None

    def report(self, cost: float) -> None:
        if cost >= self._best_cost:
            return
        self._best_cost = cost
        if self.options.progress:
            try:
                self.options.progress(self._sign * cost)
            except KeyboardInterrupt:
                self.interrupted = True

    def _search(
        self, settings: Settings, start: Floats | None, box: Box | None, share: float
    ) -> Run:
        if self.stopped:
            return Run("unknown")
        program = self.program
        lower, upper = box or (program.lower, program.upper)
        instance = Instance(program, (lower, upper), self.options, whole=True)
        instance.configure({"mip_rel_gap": self.gap, **settings})
        if start is not None and ((lower <= start) & (start <= upper)).all():
            instance.start_from(start)
        self._run(instance, share)
        x = None if instance.x is None else program.rounded(instance.x)
        if x is not None and not program.allows(x):
            x = self.complete(x)
        status = _VERDICTS.get(instance.status, "unknown")
        return Run(status, x, instance.bound, instance.iterations, instance.nodes)

    def _proves(self, run: Run, settings: Settings) -> bool:
        gap = float(settings.get("mip_rel_gap", self.gap)) + ROUNDING_GAP
        return run.x is not None and self.closes(self.program.cost(run.x), run.bound, gap)

    def _linear_instance(self) -> Instance:
        if self._linear is None:
            box = self.program.lower, self.program.upper
            self._linear = Instance(self.program, box, self.options, whole=False)
        return self._linear

    def _linear_optimum(self, share: float) -> Floats | None:
        if self.stopped:
            return None
        linear = self._linear_instance()
        self._run(linear, share)
        return linear.x if linear.status == HighsModelStatus.kOptimal else None

    def _run(self, instance: Instance, share: float) -> None:
        instance.run(share * max(self.remaining, 0), lambda: self.stopped, self.report)
        self.iterations += instance.iterations
        self.nodes += instance.nodes
