"""One `highspy.Highs`, with every return value checked, and run so that it can be left behind."""

import math
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import highspy
import numpy as np
from highspy import HighsModelStatus, HighsStatus

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Array
from wellworn.milp.program import Floats, Program

Settings: TypeAlias = Mapping[str, bool | int | float | str]
Box: TypeAlias = tuple[Floats, Floats]

SMALLEST_COEFFICIENT = 1e-12  # The least that HiGHS can be told to keep.
POLL_SECONDS = 0.05
BRIEF_ENTRIES = 20_000
"""A linear program with fewer ends too soon to be worth interrupting."""
_WITH_BOUND = {
    HighsModelStatus.kOptimal,
    HighsModelStatus.kTimeLimit,
    HighsModelStatus.kInterrupt,
    HighsModelStatus.kSolutionLimit,
}


class Instance:
    """A program within a box. The attributes tell of its latest run, in the program's units."""

    def __init__(self, program: Program, box: Box, options: Options, *, whole: bool) -> None:
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._unit, self._least_lost = program.cost_unit, program.least_lost
        self._branches = whole and bool(program.integer.any())
        self._is_brief = program.matrix.nnz < BRIEF_ENTRIES
        self.status = HighsModelStatus.kNotset
        self.x: Floats | None = None
        self.bound = -math.inf
        self.iterations = self.nodes = 0

        self.configure({"output_flag": False, "small_matrix_value": SMALLEST_COEFFICIENT})
        self.configure({"random_seed": int(options.seed) % 2**31, "threads": int(options.threads)})
        _require(self._highs.passModel(*_scaled(program, box, whole)), "the model")

    def configure(self, settings: Settings) -> None:
        for name, value in settings.items():
            _require(self._highs.setOptionValue(name, value), f"the option {name}={value!r}")

    def fix(self, columns: Array, values: Floats) -> None:
        change = len(columns), columns.astype(np.int32), values, values
        _require(self._highs.changeColsBounds(*change), "new bounds")

    def start_from(self, x: Floats) -> None:
        """HiGHS takes any start on trust, and drops it if the model changes afterwards."""
        solution = highspy.HighsSolution()
        solution.col_value = x.tolist()
        _require(self._highs.setSolution(solution), "the start")

    def reduced_costs(self) -> Floats:
        return self._unit * np.array(self._highs.getSolution().col_dual)

    def run(
        self, seconds: float, stopped: Callable[[], bool], report: Callable[[float], None]
    ) -> None:
        """Run for `seconds`, and return soon after `stopped` in any case.

        HiGHS can go seconds without a look at its clock or a callback. So it runs in a thread,
        which is left to wind down by itself if need be, while we keep what it has reported.
        """
        self.status, self.x, self.bound = HighsModelStatus.kNotset, None, -math.inf
        self.configure({"time_limit": self._highs.getRunTime() + seconds})  # It spans all runs.
        reported: list[Floats] = []
        errors: list[BaseException] = []
        left_behind = False

        def poll(event: highspy.HighsCallbackEvent) -> None:
            event.interrupt(left_behind or bool(errors) or stopped())
            if self._branches and not left_behind:
                self.bound = self._true_bound(event.data_out.mip_dual_bound)

        def improved(event: highspy.HighsCallbackEvent) -> None:
            if left_behind:
                return
            reported[:] = [np.array(event.data_out.mip_solution)]
            try:
                report(self._unit * event.data_out.objective_function_value)
            except BaseException as error:  # From the user's `progress`. HiGHS would swallow it.
                errors.append(error)

        highs = self._highs
        highs.clearCallbacks()  # type: ignore[no-untyped-call]
        highs.cbMipImprovingSolution.subscribe(improved)
        if self._branches:
            highs.cbMipInterrupt.subscribe(poll)
        elif not self._is_brief:
            highs.cbSimplexInterrupt.subscribe(poll)
            highs.cbIpmInterrupt.subscribe(poll)
        worker = threading.Thread(target=self._work, name="HiGHS")
        worker.start()
        try:
            while worker.is_alive() and not stopped():
                worker.join(min(max(seconds / 50, 1e-3), POLL_SECONDS))
        finally:
            left_behind = True
        if errors:
            raise errors[0]
        if worker.is_alive():
            self.x = reported[0] if reported else None
        else:
            self._read_outcome()

    def _work(self) -> None:
        self._highs.run()
        # Each thread has its own pool of workers. None outlives it, so a later fork is safe.
        highspy.Highs.resetGlobalScheduler(True)

    def _read_outcome(self) -> None:
        info, self.status = self._highs.getInfo(), self._highs.getModelStatus()
        self.iterations = max(info.simplex_iteration_count, 0)
        self.nodes = max(info.mip_node_count, 0)
        if info.primal_solution_status == highspy.kSolutionStatusFeasible:
            self.x = np.array(self._highs.getSolution().col_value)
        if self._branches:
            known = self.status in _WITH_BOUND and info.mip_node_count >= 0
            self.bound = self._true_bound(info.mip_dual_bound) if known else -math.inf
        elif self.status == HighsModelStatus.kOptimal:
            self.bound = self._true_bound(info.objective_function_value)

    def _true_bound(self, scaled: float) -> float:
        return self._unit * scaled + self._least_lost


def _scaled(program: Program, box: Box, whole: bool) -> list[Any]:
    """The arguments of `passModel`, with the costs and each row in their own units."""
    matrix, units = program.matrix, program.row_units
    sizes = len(program.c), matrix.shape[0], matrix.nnz
    form = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize)
    costs = np.where(program.lost_costs, 0, program.c)
    objective = program.offset / program.cost_unit, costs / program.cost_unit
    row_bounds = program.row_lower / units, program.row_upper / units
    entries = matrix.indptr, matrix.indices, matrix.data / units[matrix.indices]
    return [*sizes, *form, *objective, *box, *row_bounds, *entries, program.integer & whole]


def _require(status: HighsStatus, what: str) -> None:
    if status == HighsStatus.kError:
        raise InputError(f"HiGHS refused {what}")
