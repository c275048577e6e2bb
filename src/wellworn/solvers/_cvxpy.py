"""A solver for CVXPY, which takes any `ConicSolver` of a name other than its own solvers'."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
from cvxpy import settings
from cvxpy.reductions.solution import Solution, failure_solution
from cvxpy.reductions.solvers.conic_solvers.conic_solver import ConicSolver
from cvxpy.reductions.solvers.defines import SOLVER_MAP_CONIC
from cvxpy.reductions.solvers.utilities import extract_dual_value, get_dual_values

from wellworn.core.result import Result
from wellworn.memory import Memory
from wellworn.solvers.backend import Backend

STATUSES = {
    "optimal": settings.OPTIMAL,
    "probably-optimal": settings.OPTIMAL_INACCURATE,
    "feasible": settings.USER_LIMIT,
    "infeasible": settings.INFEASIBLE,
    "unbounded": settings.UNBOUNDED,
    "unknown": settings.SOLVER_ERROR,
}


class CvxpySolver(ConicSolver):
    """`problem.solve(solver=CvxpySolver(memory, gap=0.01))`. `result` is that of the last solve."""

    MIP_CAPABLE = True
    BOUNDED_VARIABLES = True
    MI_SUPPORTED_CONSTRAINTS = ConicSolver.SUPPORTED_CONSTRAINTS

    def __init__(self, memory: Memory | None = None, **options: Any) -> None:
        super().__init__()
        self._backend = Backend(memory, **options)
        self.result: Result[Any] | None = None

    def name(self) -> str:
        return "WELLWORN"

    def import_solver(self) -> None:
        """It is imported already."""

    def cite(self, data: Any) -> str:
        return "@misc{wellworn, title = {wellworn: an optimiser with a memory}}"

    def apply(self, problem: Any) -> tuple[Any, Any]:
        data, inverse = super().apply(problem)
        data[settings.OFFSET] = inverse[settings.OFFSET]
        return data, inverse

    def solve_via_data(
        self, data: Any, warm_start: bool, verbose: bool, solver_opts: Any, solver_cache: Any = None
    ) -> Result[Any]:
        """CVXPY minimises, with `A x == b` in the first rows and `A x <= b` in the others."""
        problem, limits, size = data[settings.PARAM_PROB], data[settings.B], len(data[settings.C])
        binary, integer = (
            np.isin(np.arange(size), [index[0] for index in indices])
            for indices in (problem.x.boolean_idx, problem.x.integer_idx)
        )
        lower, upper = data[settings.LOWER_BOUNDS], data[settings.UPPER_BOUNDS]
        lower, upper = -np.inf if lower is None else lower, np.inf if upper is None else upper
        options = {name: value for name, value in solver_opts.items() if name != "use_quad_obj"}
        options |= options.pop("highs_options", {})
        self.result = self._backend.updated(options).solve(
            c=data[settings.C],
            A=data[settings.A],
            row_lower=np.where(np.arange(len(limits)) < data[self.DIMS].zero, limits, -np.inf),
            row_upper=limits,
            lower=np.where(binary, np.maximum(lower, 0), lower),
            upper=np.where(binary, np.minimum(upper, 1), upper),
            integer=binary | integer,
            offset=np.asarray(data[settings.OFFSET]).item(),
            names=_column_names(problem),
            row_names=[
                name
                for row in problem.constraints
                for name in _entry_names(f"constraint {row.id}", row.shape)
            ],
            verbose=verbose,
        )
        return self.result

    def invert(self, result: Result[Any], inverse_data: Any) -> Any:
        status = STATUSES[result.status]
        facts = {settings.SOLVE_TIME: result.seconds, settings.EXTRA_STATS: result}
        if result.solution is None:
            return failure_solution(status, facts)
        values = {inverse_data[self.VAR_ID]: np.array([*result.solution.values()], float)}
        duals = {}
        if result.duals:
            rows = inverse_data[self.EQ_CONSTR] + inverse_data[self.NEQ_CONSTR]
            duals = get_dual_values(-np.array([*result.duals.values()]), extract_dual_value, rows)
        return Solution(status, result.cost, values, duals, facts)


def _column_names(problem: Any) -> list[str]:
    """CVXPY's own names, such as var17, differ from model to model, so they are renumbered."""
    names, taken, numbers = [], set(), count(1)
    for variable in sorted(problem.variables, key=lambda v: problem.var_id_to_col[v.id]):
        name = variable.name()
        if re.fullmatch(r"var\d+", name):
            name = f"var{next(numbers)}"
        while name in taken:
            name += "'"
        taken.add(name)
        names += _entry_names(name, variable.shape)
    return names


def _entry_names(name: str, shape: tuple[int, ...]) -> list[str]:
    """The first index runs fastest."""
    indices = (",".join(map(str, index[::-1])) for index in np.ndindex(shape[::-1]))
    return [f"{name}[{index}]" for index in indices] if shape else [name]


def register(memory: Memory | None, options: Mapping[str, Any]) -> None:
    solver = CvxpySolver(memory, **options)
    # A problem keeps the solver that it first found by name, so that one must change.
    SOLVER_MAP_CONIC.setdefault(solver.name(), solver)._backend = solver._backend
