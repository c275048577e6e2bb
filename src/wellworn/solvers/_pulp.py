"""A solver for PuLP, which calls `actualSolve` on the `LpSolver` that it is given."""

import copy
import re
from collections.abc import Mapping
from typing import Any

import pulp

from wellworn.core.errors import InputError
from wellworn.core.result import Result
from wellworn.memory import Memory
from wellworn.solvers.backend import Backend, Rows

IS_PULP_4 = hasattr(pulp, "LpSolveStatus")
# In PuLP 3 the status only says that there is an answer, and the solution's says if it is proved.
PULP_3_STATUSES = {
    "optimal": ("LpStatusOptimal", "LpSolutionOptimal"),
    "probably-optimal": ("LpStatusOptimal", "LpSolutionIntegerFeasible"),
    "feasible": ("LpStatusOptimal", "LpSolutionIntegerFeasible"),
    "infeasible": ("LpStatusInfeasible", "LpSolutionInfeasible"),
    "unbounded": ("LpStatusUnbounded", "LpSolutionUnbounded"),
    "unknown": ("LpStatusNotSolved", "LpSolutionNoSolutionFound"),
}
PULP_4_STATUSES = {
    "optimal": "Optimal",
    "probably-optimal": "Stopped",
    "feasible": "TimeLimit",
    "infeasible": "Infeasible",
    "unbounded": "Unbounded",
    "unknown": "TimeLimit",
}
PULP_OPTIONS = {
    "timeLimit": "seconds",
    "gapRel": "gap",
    "gapAbs": "mip_abs_gap",
    "maxNodes": "mip_max_nodes",
    "logPath": "log_file",
}
WITHOUT_EFFECT = {"warmStart", "keepFiles", "path", "timeMode"}
"""The memory gives the start, no other program is run, and time is that of the clock."""


class PulpSolver(pulp.LpSolver):
    """`problem.solve(PulpSolver(memory, gap=0.01))`. `result` is that of the last solve."""

    name = "wellworn"

    def __init__(
        self, memory: Memory | None = None, *, mip: bool = True, msg: bool = False, **options: Any
    ) -> None:
        # PuLP's attributes hold all that can be JSON: `toDict` reads them, and programs set them.
        hooks = {name: options.pop(name) for name in options.keys() & {"progress", "stop"}}
        super().__init__(mip=mip, msg=msg, **options)
        self._hooks, self._defaults = hooks, Backend(memory)
        self._backend()  # A wrong option is refused now.
        self.result: Result[Any] | None = None

    def available(self) -> bool:
        return True

    def copy(self) -> "PulpSolver":
        twin = copy.copy(self)
        twin.options, twin.optionsDict = copy.copy(self.options), dict(self.optionsDict)
        return twin

    def actualSolve(self, lp: Any) -> Any:
        """Returns a status in PuLP 3, and an `LpSolveStats` in PuLP 4."""
        if not IS_PULP_4:
            result = self._solve(lp)
            lp.bestBound = result.bound
            lp.assignStatus(*(getattr(pulp, name) for name in PULP_3_STATUSES[result.status]))
            return lp.status
        start = pulp.apis.core.clocks()
        result = self._solve(lp)
        status = pulp.LpSolveStatus[
            "Interrupted" if result.interrupted else PULP_4_STATUSES[result.status]
        ]
        has_solution = result.solution is not None
        return self.buildStats(lp, status, has_solution, start=start, best_bound=result.bound)

    def _backend(self) -> Backend:
        options = {
            PULP_OPTIONS.get(name, name): value
            for name, value in {**self.optionsDict, "timeLimit": self.timeLimit}.items()
            if value is not None and name not in WITHOUT_EFFECT
        }
        if isinstance(presolve := options.get("presolve"), bool):  # As CBC takes it.
            options["presolve"] = "on" if presolve else "off"
        if "log_file" in options:
            options.setdefault("log_to_console", bool(self.msg))
        return self._defaults.updated({"options": _by_name(self.options), **options, **self._hooks})

    def _solve(self, lp: Any) -> Result[Any]:
        variables, constraints, objective = lp.variables(), lp.constraints(), lp.objective
        columns = {variable.name: j for j, variable in enumerate(variables)}
        rows = Rows()
        limits = [(None, None), *((row.getLb(), row.getUb()) for row in constraints)]
        for row, (lower, upper) in zip([objective, *constraints], limits, strict=True):
            terms = row.items()
            members = (columns[variable.name] for variable, _ in terms)
            rows.add(members, (value for _, value in terms), lower, upper)
        self.result = result = self._backend().solve(
            **rows.keywords(len(variables)),
            lower=[variable.lowBound for variable in variables],
            upper=[variable.upBound for variable in variables],
            integer=[self.mip and variable.cat == pulp.LpInteger for variable in variables],
            **(_sets(lp) if self.mip else {}),
            maximize=lp.sense == pulp.LpMaximize,
            offset=objective.constant,
            names=[variable.name for variable in variables],
            row_names=[row.name or f"_C{number}" for number, row in _numbered(constraints)],
            label=lp.name,
            verbose=self.msg,
        )
        _assign(result, variables, constraints)
        return result


def _by_name(options: Any) -> Any:
    """A list of options as a mapping. PuLP has "name=value", "name value" and "--name", "value"."""
    if not isinstance(options, list | tuple):
        return options
    words = [w for each in options for w in re.split(r"[=\s]+", str(each).strip(), maxsplit=1)]
    if len(words) % 2:
        raise InputError(f"each option needs a value, as in 'presolve=off', but got {options!r}")
    return {name.lstrip("-"): value for name, value in zip(words[::2], words[1::2], strict=True)}


def _numbered(constraints: list[Any]) -> list[tuple[int, Any]]:
    """PuLP counts the constraints that have no name, from 1."""
    count = 0
    return [(count := count + (not row.name), row) for row in constraints]


def _sets(lp: Any) -> dict[str, Any]:
    """The names in each special ordered set, by their weights."""
    if not IS_PULP_4:
        kinds = [
            [{variable.name: weight for variable, weight in each.items()} for each in sets.values()]
            for sets in (lp.sos1, lp.sos2)
        ]
    elif lp.has_sos():
        stated = lp.toDataclass()
        kinds = [stated.sos1, stated.sos2]
    else:
        return {}
    return {
        f"sos{kind}": [sorted(weights, key=weights.__getitem__) for weights in sets]
        for kind, sets in enumerate(kinds, 1)
    }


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


def register(memory: Memory | None, options: Mapping[str, Any]) -> None:
    """PuLP has no call for this. `getSolver` and `listSolvers` read one list of classes."""
    registered = PulpSolver(memory, **options)

    class Registered(PulpSolver):
        def __init__(self, **own: Any) -> None:
            given = {name: value for name, value in own.items() if value is not None}
            super().__init__(**{"mip": registered.mip, "msg": registered.msg, **given})
            self._defaults = registered._backend()

    known = pulp.apis._all_solvers
    known[:] = [*(own for own in known if own.name != PulpSolver.name), Registered]
