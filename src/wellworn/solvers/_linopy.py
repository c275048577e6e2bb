"""A solver for linopy.

`Model.solve` knows only linopy's own solvers, so this takes its other road: a `Solver` is built
from the model, and its result is assigned.
"""

from enum import Enum
from itertools import product
from typing import Any

import numpy as np
from linopy import constants
from linopy.solver_capabilities import SolverFeature
from linopy.solvers import Solver

from wellworn.core.errors import InputError
from wellworn.core.problem import Array, relative_gap
from wellworn.core.result import Result
from wellworn.memory import Memory
from wellworn.solvers.backend import Backend

CONDITIONS = {
    "optimal": "optimal",
    "probably-optimal": "suboptimal",
    "feasible": "time_limit",
    "infeasible": "infeasible",
    "unbounded": "unbounded",
    "unknown": "time_limit",
}


def solve_linopy(
    model: Any, memory: Memory | None = None, *, label: str = "", **options: Any
) -> tuple[str, str]:
    """In place of `model.solve()`. `model.solver.result` is then wellworn's own result."""
    if not hasattr(model, "assign_result"):
        raise InputError(
            f"expected a linopy model, not a {type(model).__name__}",
            remedy="for a PyPSA network there is solve_pypsa",
        )
    if model.is_quadratic or model.indicator_constraints:
        raise InputError("only linear constraints and a linear objective can be solved")
    model.reset_solution()
    model.constraints.sanitize_zeros()
    model.constraints.sanitize_infinities()
    solver = _Solver(model=model, io_api="direct")
    solver.backend, solver.label = Backend(memory, **options), label
    return model.assign_result(solver.solve(), solver)


class _Name(Enum):
    WELLWORN = "wellworn"


class _Solver(Solver[None]):
    display_name = "wellworn"
    features = frozenset({SolverFeature.DIRECT_API, SolverFeature.MIP_DUAL_BOUND_REPORT})
    solver_name = _Name.WELLWORN
    backend: Backend
    label: str
    result: Result[Any]

    @classmethod
    def is_available(cls) -> bool:
        return True

    def _run_direct(self, **_: Any) -> Any:
        model = self.model
        arrays = model.matrices
        names, row_names = _names(model.variables), _names(model.constraints)
        self.result = result = self.backend.solve(
            c=arrays.c,
            A=arrays.A,
            row_lower=np.where(arrays.sense == "<", -np.inf, arrays.b),
            row_upper=np.where(arrays.sense == ">", np.inf, arrays.b),
            lower=arrays.lb,
            upper=arrays.ub,
            integer=np.isin(arrays.vtypes, ["B", "I"]),
            semi=arrays.vtypes == "S",
            **_sets(model.variables, names),
            maximize=model.sense == "max",
            names=names[arrays.vlabels].tolist(),
            row_names=row_names[arrays.clabels].tolist(),
            label=self.label,
        )
        condition = "user_interrupt" if result.interrupted else CONDITIONS[result.status]
        report = constants.SolverReport(runtime=result.seconds)
        if result.bound is not None:
            report.dual_bound = result.bound / model.objective.scaling
        if result.cost is None:
            # With a model of HiGHS's at hand, `compute_infeasibilities` works as usual.
            highs = result.status == "infeasible" and not model.variables.sos and model.to_highspy()
            status = constants.Status.process("warning", condition)
            return self._make_result(status, constants.Solution(), highs or None, report)
        if result.bound is not None:
            report.mip_gap = relative_gap(result.bound, result.cost)
        solution = constants.Solution(
            _by_label(result.solution, arrays.vlabels, len(names)),
            _by_label(result.duals, arrays.clabels, len(row_names)),
            result.cost,
        )
        return self._make_result(constants.Status.process("ok", condition), solution, None, report)


def _names(groups: Any) -> Array:
    """The name and coordinates of each label, such as p[2030-01-01 05:00:00,coal]."""
    names = np.empty(max((group.range[1] for _, group in groups.items()), default=0), object)
    for name, group in groups.items():
        labels = group.labels
        axes = [list(map(str, labels.get_index(dimension))) for dimension in labels.dims]
        texts = [f"{name}[{','.join(place)}]" for place in product(*axes)] if axes else [name]
        flat = labels.to_numpy().ravel()
        names[flat[flat >= 0]] = np.array(texts, object)[flat >= 0]
    return names


def _sets(variables: Any, names: Array) -> dict[str, Any]:
    """The coordinates along a set's dimension are its weights."""
    sets: dict[str, list[list[str]]] = {"sos1": [], "sos2": []}
    for _, variable in variables.sos.items():
        along, width = (
            variable.attrs[a] for a in (constants.SOS_DIM_ATTR, constants.SOS_TYPE_ATTR)
        )
        labels = variable.labels.sortby(along).transpose(..., along).to_numpy()
        for members in labels.reshape(-1, labels.shape[-1]):
            sets[f"sos{width}"].append(names[members[members >= 0]].tolist())
    return sets


def _by_label(values: Any, labels: Array, size: int) -> Array:
    if values is None:
        return np.empty(0)
    spread = np.full(size, np.nan)
    spread[labels] = list(values.values())
    return spread
