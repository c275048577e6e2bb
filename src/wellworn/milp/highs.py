"""The calls to highspy: scaled, checked, and run in a thread so that they can be abandoned."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np
from highspy import HighsModelStatus, HighsStatus

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Array, Status
from wellworn.milp.basis import STATUSES, Basis
from wellworn.milp.program import Box, Floats, Program
from wellworn.milp.settings import Settings

SMALLEST_COEFFICIENT = 1e-12  # The least that HiGHS can be told to keep.
POLL_SECONDS = 0.05
WALL_PER_CPU = 1.5
BRIEF_ENTRIES = 20_000
"""A linear program with fewer ends too soon to be worth interrupting."""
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
    duals: Floats | None = None
    """Those of the rows, for a linear program."""


class HighsSession:
    """One `highspy.Highs` that holds a program within a box. Results are in the program's units."""

    def __init__(self, program: Program, box: Box, options: Options, *, integral: bool) -> None:
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._program, self.seconds = program, 0.0
        """The CPU time of the last run."""
        self._unit, self._dropped_bound = program.cost_unit, program.dropped_bound
        self._branches = integral and bool(program.integer.any())
        self._is_brief = program.matrix.nnz < BRIEF_ENTRIES

        self.configure({"output_flag": False, "small_matrix_value": SMALLEST_COEFFICIENT})
        self.configure({"random_seed": int(options.seed) % 2**31, "threads": int(options.threads)})
        _require(self._highs.passModel(*_scaled(program, box, integral)), "the model")

    def configure(self, settings: Settings) -> None:
        for name, value in settings.items():
            if name in ("mip_abs_gap", "objective_bound", "objective_target"):
                value = float(value) / self._unit
            _require(self._highs.setOptionValue(name, value), f"the option {name}={value!r}")

    def fix(self, columns: Array, values: Floats) -> None:
        change = len(columns), columns.astype(np.int32), values, values
        _require(self._highs.changeColsBounds(*change), "new bounds")

    def enforce(self, rows: Array, is_on: bool) -> None:
        """Switch rows off, or on again."""
        program, free = self._program, np.full(len(rows), np.inf)
        lower = program.row_lower[rows] / program.row_units[rows] if is_on else -free
        upper = program.row_upper[rows] / program.row_units[rows] if is_on else free
        change = len(rows), rows.astype(np.int32), lower, upper
        _require(self._highs.changeRowsBounds(*change), "new bounds")

    def basis(self) -> Basis | None:
        if not (basis := self._highs.getBasis()).valid:
            return None
        return Basis(
            *(np.fromiter(map(int, own), np.uint8) for own in (basis.col_status, basis.row_status))
        )

    def start_from_basis(self, start: Basis) -> None:
        """It is called alien, so that HiGHS mends one that is singular or has too few members."""
        basis, statuses = highspy.HighsBasis(), list(map(highspy.HighsBasisStatus, range(STATUSES)))
        basis.col_status, basis.row_status = ([statuses[i] for i in own.tolist()] for own in start)
        basis.alien = True
        self._highs.setBasis(basis)  # If it is refused, the run is a cold one.

    def start_from(self, x: Floats) -> None:
        """HiGHS takes any start on trust, and drops it if the model changes afterwards."""
        solution = highspy.HighsSolution()
        solution.col_value = x.tolist()
        _require(self._highs.setSolution(solution), "the start")

    def reduced_costs(self) -> Floats:
        return self._unit * np.array(self._highs.getSolution().col_dual)

    def dual_ray(self) -> Floats | None:
        """Weights on the rows that prove a linear program infeasible."""
        _, exists, ray = self._highs.getDualRay()
        return np.array(ray) if exists else None

    def run(
        self,
        budget: Budget,
        share: float = 1.0,
        report: Callable[[Floats], None] | None = None,
        seconds: float = math.inf,
    ) -> Run:
        """Run for a share of the time that is left, and for about so many CPU `seconds` at most.

        HiGHS can go seconds without a look at its clock or a callback. So it runs in a thread,
        which is left to wind down by itself if need be, while we keep what it has reported.
        """
        # HiGHS looks at its own clock, which is the wall's, more often than it calls back.
        limit = min(share * budget.remaining, WALL_PER_CPU * seconds)
        self._highs.setOptionValue("time_limit", self._highs.getRunTime() + limit)  # Of all runs.
        incumbent, bound = None, -math.inf
        errors: list[BaseException] = []
        abandoned, finished = False, threading.Event()

        def poll(event: highspy.HighsCallbackEvent) -> None:
            nonlocal bound
            is_late = budget.expired or time.thread_time() > seconds  # The thread is a new one.
            event.interrupt(abandoned or bool(errors) or is_late)
            if self._branches and not abandoned:
                bound = self._true_bound(event.data_out.mip_dual_bound)

        def improved(event: highspy.HighsCallbackEvent) -> None:
            nonlocal incumbent
            if abandoned:
                return
            incumbent = np.array(event.data_out.mip_solution)
            try:
                if report:
                    report(incumbent)
            except BaseException as error:  # From the user's `progress`. HiGHS would swallow it.
                errors.append(error)

        highs = self._highs
        highs.clearCallbacks()
        highs.cbMipImprovingSolution.subscribe(improved)
        if self._branches:
            highs.cbMipInterrupt.subscribe(poll)
        elif not self._is_brief:
            highs.cbSimplexInterrupt.subscribe(poll)
            highs.cbIpmInterrupt.subscribe(poll)
        worker = threading.Thread(target=self._work, args=[finished], name="HiGHS")
        try:
            with budget.interruptible():
                worker.start()
                # Not `join`: after Ctrl-C there, Python 3.11 takes a running thread for ended.
                while not (budget.expired or finished.wait(min(budget.remaining, POLL_SECONDS))):
                    pass
        finally:
            abandoned = True
        if errors:
            raise errors[0]
        if not finished.is_set():
            return Run("unknown", incumbent, bound)
        worker.join()
        return self._outcome()

    def _work(self, finished: threading.Event) -> None:
        try:
            self._highs.run()
            # Each thread has its own pool of workers. None outlives it, so a later fork is safe.
            highspy.Highs.resetGlobalScheduler(True)
        finally:
            self.seconds = time.thread_time()
            finished.set()

    def _outcome(self) -> Run:
        info, status = self._highs.getInfo(), self._highs.getModelStatus()
        x, duals, bound = None, None, -math.inf
        if info.primal_solution_status == highspy.kSolutionStatusFeasible:
            x = np.array(self._highs.getSolution().col_value)
        if self._branches and status in _WITH_BOUND and info.mip_node_count >= 0:
            bound = self._true_bound(info.mip_dual_bound)
        elif not self._branches and status == HighsModelStatus.kOptimal:
            bound = self._true_bound(info.objective_function_value)
            if info.dual_solution_status == highspy.kSolutionStatusFeasible:
                duals = self._highs.getSolution().row_dual / self._program.row_units * self._unit
        work = max(info.simplex_iteration_count, 0), max(info.mip_node_count, 0)
        return Run(_VERDICTS.get(status, "unknown"), x, bound, *work, duals)

    def _true_bound(self, scaled: float) -> float:
        return self._unit * scaled + self._dropped_bound


def _scaled(program: Program, box: Box, integral: bool) -> list[Any]:
    """The arguments of `passModel`, with the objective and the rows scaled."""
    matrix, units = program.matrix, program.row_units
    sizes = len(program.c), matrix.shape[0], matrix.nnz
    form = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize)
    costs = np.where(program.dropped_costs, 0, program.c)
    objective = program.offset / program.cost_unit, costs / program.cost_unit
    row_bounds = program.row_lower / units, program.row_upper / units
    entries = matrix.indptr, matrix.indices, matrix.data / units[matrix.indices]
    return [*sizes, *form, *objective, *box, *row_bounds, *entries, program.integer & integral]


def _require(status: HighsStatus, what: str) -> None:
    if status == HighsStatus.kError:
        raise InputError(f"HiGHS refused {what}")
