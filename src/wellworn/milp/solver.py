"""HiGHS behind a clock, a Ctrl-C handler and our own check of whatever it returns."""

import math
import signal
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import highspy
import numpy as np
from highspy import HighsModelStatus, HighsStatus

from wellworn.errors import InputError
from wellworn.milp.program import Floats, Program
from wellworn.options import Options
from wellworn.problem import Status

Settings: TypeAlias = Mapping[str, bool | int | float | str]
Box: TypeAlias = tuple[Floats, Floats]

USUAL_GAP = 1e-4
ABSOLUTE_GAP = 1e-6
STRICT: Settings = {"mip_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9}

_VERDICTS: dict[HighsModelStatus, Status] = {
    HighsModelStatus.kOptimal: "optimal",
    HighsModelStatus.kInfeasible: "infeasible",
    HighsModelStatus.kUnbounded: "unbounded",
    HighsModelStatus.kUnboundedOrInfeasible: "unbounded",
}
_WITH_BOUND = {
    HighsModelStatus.kOptimal,
    HighsModelStatus.kTimeLimit,
    HighsModelStatus.kInterrupt,
    HighsModelStatus.kSolutionLimit,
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
        self._reported = math.inf
        self._reserve = 0.0  # The seconds that the current run must leave.
        self._linear: highspy.Highs | None = None
        self._handles_signal = False

    def __enter__(self) -> Self:
        in_main = threading.current_thread() is threading.main_thread()
        if in_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, lambda *_: setattr(self, "interrupted", True))
            self._handles_signal = True
        return self

    def __exit__(self, *_: object) -> None:
        self._linear = None
        if self._handles_signal:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @property
    def stopped(self) -> bool:
        return self.interrupted or self.options.remaining <= 0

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
        program, self.program = self.program, replace(self.program, c=0 * self.program.c)
        options, self.options = self.options, replace(self.options, progress=None)
        self._linear = None
        run = self.search({}, None)
        self.program, self.options, self._linear = program, options, None
        return run

    def closes(self, cost: float, bound: float, gap: float) -> bool:
        """Whether the bound proves the cost, by HiGHS's own rule."""
        slack = (gap + 1e-8) * abs(cost) + 2 * ABSOLUTE_GAP * self.program.cost_unit
        return cost - bound <= slack

    def relax(self, share: float) -> Relaxation | None:
        highs = self._solve_linear(self.program.lower, self.program.upper, share)
        if highs is None:
            return None
        solution, unit = highs.getSolution(), self.program.cost_unit
        x = np.array(solution.col_value)
        return Relaxation(x, unit * np.array(solution.col_dual), self.program.cost(x))

    def complete(self, x: Floats, share: float = 1.0) -> Floats | None:
        """The best solution with the whole values of `x`, if there is one."""
        program = self.program
        lower, upper = (np.where(program.integer, x, b) for b in (program.lower, program.upper))
        highs = self._solve_linear(lower, upper, share)
        if highs is None:
            return None
        x = program.rounded(np.array(highs.getSolution().col_value))
        return x if program.allows(x) else None

    def report(self, cost: float) -> None:
        if self.options.progress and cost < self._reported:
            self._reported = cost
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
        highs = self._load(lower, upper, whole=True)
        _configure(highs, {"mip_rel_gap": self.gap, **settings})
        # HiGHS takes any start on trust, and drops it if the model changes afterwards.
        if start is not None and ((lower <= start) & (start <= upper)).all():
            solution = highspy.HighsSolution()
            solution.col_value = start.tolist()
            _require(highs.setSolution(solution), "the start")
        if self.options.progress:
            highs.cbMipImprovingSolution.subscribe(
                lambda event: self.report(
                    program.cost_unit * event.data_out.objective_function_value
                )
            )
        info = self._run(highs, share)
        status = _VERDICTS.get(highs.getModelStatus(), "unknown")
        x = None
        if info.primal_solution_status == highspy.kSolutionStatusFeasible:
            x = program.rounded(np.array(highs.getSolution().col_value))
            x = x if program.allows(x) else self.complete(x)
        bound = -math.inf
        if not program.integer.any():
            bound = bound if x is None or status != "optimal" else program.cost(x)
        elif highs.getModelStatus() in _WITH_BOUND and info.mip_node_count >= 0:
            bound = program.cost_unit * info.mip_dual_bound
        return Run(
            status, x, bound, max(info.simplex_iteration_count, 0), max(info.mip_node_count, 0)
        )

    def _proves(self, run: Run, settings: Settings) -> bool:
        gap = float(settings.get("mip_rel_gap", self.gap))
        return run.x is not None and self.closes(self.program.cost(run.x), run.bound, gap)

    def _solve_linear(self, lower: Floats, upper: Floats, share: float) -> highspy.Highs | None:
        """One instance serves them all, so that each starts from the basis of the last."""
        if self.stopped:
            return None
        if self._linear is None:
            self._linear = self._load(lower, upper, whole=False)
        else:
            columns = np.flatnonzero(self.program.integer).astype(np.int32)
            change = len(columns), columns, lower[columns], upper[columns]
            _require(self._linear.changeColsBounds(*change), "new bounds")
        self._run(self._linear, share)
        return self._linear if self._linear.getModelStatus() == HighsModelStatus.kOptimal else None

    def _load(self, lower: Floats, upper: Floats, *, whole: bool) -> highspy.Highs:
        program = self.program
        highs = highspy.Highs()  # type: ignore[no-untyped-call]
        matrix, units = program.matrix, program.row_units
        _configure(highs, {"output_flag": False, "small_matrix_value": 1e-12})
        _configure(highs, {"random_seed": int(self.options.seed) % 2**31})
        _configure(highs, {"threads": int(self.options.threads)})
        integer = program.integer & whole
        model: list[Any] = [
            *(len(program.c), matrix.shape[0], matrix.nnz),
            *(int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize)),
            *(program.offset / program.cost_unit, program.c / program.cost_unit),
            *(lower, upper, program.row_lower / units, program.row_upper / units),
            *(matrix.indptr, matrix.indices, matrix.data / units[matrix.indices], integer),
        ]
        _require(highs.passModel(*model), "the model")
        interrupts = [highs.cbSimplexInterrupt, highs.cbIpmInterrupt]
        for interrupt in [highs.cbMipInterrupt] if integer.any() else interrupts:
            interrupt.subscribe(self._poll)
        return highs

    def _run(self, highs: highspy.Highs, share: float) -> highspy.HighsInfo:
        remaining = max(self.options.remaining, 0)
        if remaining < math.inf:
            self._reserve = (1 - share) * remaining
            # The limit counts all of an instance's runs. It also reaches where no callback does.
            _configure(highs, {"time_limit": highs.getRunTime() + share * remaining})
        if highs.run() == HighsStatus.kError and highs.getModelStatus() == HighsModelStatus.kNotset:
            # The first run fixes the number of threads, and 0 accepts that number.
            _configure(highs, {"threads": 0})
            highs.run()
        info = highs.getInfo()
        self.iterations += max(info.simplex_iteration_count, 0)
        self.nodes += max(info.mip_node_count, 0)
        return info

    def _poll(self, event: highspy.HighsCallbackEvent) -> None:
        """Being Python code, this is also where a pending signal gets handled."""
        event.interrupt(self.interrupted or self.options.remaining <= self._reserve)


def _configure(highs: highspy.Highs, settings: Settings) -> None:
    for name, value in settings.items():
        _require(highs.setOptionValue(name, value), f"the option {name}={value!r}")


def _require(status: HighsStatus, what: str) -> None:
    if status == HighsStatus.kError:
        raise InputError(f"HiGHS refused {what}")
