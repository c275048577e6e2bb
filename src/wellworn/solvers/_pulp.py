"""A solver for PuLP, which calls `actualSolve` on the `LpSolver` that it is given."""

from typing import Any

import pulp

from wellworn.core.result import Result
from wellworn.memory import Memory
from wellworn.solvers.backend import Backend, Rows

# PuLP's status only says that there is an answer. The solution's status says if it is proved.
STATUSES = {
    "optimal": (pulp.LpStatusOptimal, pulp.LpSolutionOptimal),
    "probably-optimal": (pulp.LpStatusOptimal, pulp.LpSolutionIntegerFeasible),
    "feasible": (pulp.LpStatusOptimal, pulp.LpSolutionIntegerFeasible),
    "infeasible": (pulp.LpStatusInfeasible, pulp.LpSolutionInfeasible),
    "unbounded": (pulp.LpStatusUnbounded, pulp.LpSolutionUnbounded),
    "unknown": (pulp.LpStatusNotSolved, pulp.LpSolutionNoSolutionFound),
}
PULP_OPTIONS = {"timeLimit": "seconds", "gapRel": "gap", "gapAbs": "mip_abs_gap"}


class PulpSolver(pulp.LpSolver):
    """`problem.solve(PulpSolver(memory, gap=0.01))`. `result` is that of the last solve."""

    name = "wellworn"

    def __init__(
        self, memory: Memory | None = None, *, mip: bool = True, msg: bool = False, **options: Any
    ) -> None:
        super().__init__(mip=mip, msg=msg)
        options.pop("warmStart", None)  # The memory gives the start.
        given = {PULP_OPTIONS.get(k, k): value for k, value in options.items() if value is not None}
        self._backend = Backend(memory, **given)
        self.result: Result[Any] | None = None

    def available(self) -> bool:
        return True

    def copy(self) -> "PulpSolver":
        twin = PulpSolver(mip=self.mip, msg=self.msg)
        twin._backend = self._backend
        return twin

    def actualSolve(self, lp: Any) -> int:
        variables, constraints = lp.variables(), lp.constraints()
        columns = {id(variable): j for j, variable in enumerate(variables)}
        rows = Rows()
        rows.add(map(columns.__getitem__, map(id, lp.objective)), lp.objective.values(), None, None)
        for row in constraints:
            members = map(columns.__getitem__, map(id, row.keys()))
            rows.add(members, row.values(), row.getLb(), row.getUb())
        self.result = result = self._backend.solve(
            **rows.keywords(len(variables)),
            lower=[variable.lowBound for variable in variables],
            upper=[variable.upBound for variable in variables],
            integer=[self.mip and variable.cat == pulp.LpInteger for variable in variables],
            sos1=_sets(lp.sos1) if self.mip else (),
            sos2=_sets(lp.sos2) if self.mip else (),
            maximize=lp.sense == pulp.LpMaximize,
            offset=lp.objective.constant,
            names=[variable.name for variable in variables],
            row_names=[row.name or f"_C{number}" for number, row in _numbered(constraints)],
            label=lp.name,
            verbose=self.msg,
        )
        _assign(result, variables, constraints)
        lp.bestBound = result.bound
        lp.assignStatus(*STATUSES[result.status])
        return lp.status


def _numbered(constraints: list[Any]) -> list[tuple[int, Any]]:
    """PuLP counts the constraints that have no name, from 1."""
    count = 0
    return [(count := count + (not row.name), row) for row in constraints]


def _sets(sets: dict[Any, dict[Any, float]]) -> list[list[str]]:
    return [[v.name for v in sorted(weights, key=weights.__getitem__)] for weights in sets.values()]


def _assign(result: Result[Any], variables: list[Any], constraints: list[Any]) -> None:
    """With no solution, the values of an earlier solve are cleared."""
    values, reduced_costs = result.solution or {}, result.reduced_costs or {}
    for variable in variables:
        value = values.get(variable.name)
        variable.varValue = None if value is None else float(value)
        variable.dj = reduced_costs.get(variable.name)
    duals = result.duals.values() if result.duals else [None] * len(constraints)
    for constraint, dual in zip(constraints, duals, strict=True):
        constraint.pi, constraint.slack = dual, 0.0 - constraint.value() if values else None
