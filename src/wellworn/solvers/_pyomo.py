"""A solver for Pyomo: a `SolverBase`, wrapped to answer as `SolverFactory`'s solvers do."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from itertools import count
from typing import Any

import pyomo.environ as pyo
from pyomo.common.collections import ComponentMap
from pyomo.contrib.solver.common.base import Availability, LegacySolverWrapper, SolverBase
from pyomo.contrib.solver.common.config import BranchAndBoundConfig
from pyomo.contrib.solver.common.results import Results, SolutionStatus, TerminationCondition
from pyomo.contrib.solver.common.solution_loader import SolutionLoader
from pyomo.contrib.solver.common.util import NoFeasibleSolutionError, NoOptimalSolutionError
from pyomo.core.base.component import ActiveComponent
from pyomo.repn import generate_standard_repn

from wellworn.core.errors import InputError
from wellworn.core.result import Result
from wellworn.memory import Memory
from wellworn.solvers.backend import Backend, Rows

STATUSES = {
    "optimal": (TerminationCondition.convergenceCriteriaSatisfied, SolutionStatus.optimal),
    "probably-optimal": (
        TerminationCondition.convergenceCriteriaSatisfied,
        SolutionStatus.feasible,
    ),
    "feasible": (TerminationCondition.maxTimeLimit, SolutionStatus.feasible),
    "infeasible": (TerminationCondition.provenInfeasible, SolutionStatus.noSolution),
    "unbounded": (TerminationCondition.unbounded, SolutionStatus.noSolution),
    "unknown": (TerminationCondition.maxTimeLimit, SolutionStatus.noSolution),
}
PYOMO_OPTIONS = {
    "time_limit": "seconds",
    "rel_gap": "gap",
    "abs_gap": "mip_abs_gap",
    "threads": "threads",
}
UNDERSTOOD = {pyo.Block, pyo.Constraint, pyo.Objective, pyo.SOSConstraint, pyo.Suffix}


class _LinearModel:
    """The active part of a Pyomo model. A fixed variable counts as a constant."""

    def __init__(self, model: Any) -> None:
        for component in model.component_objects(active=True):
            if isinstance(component, ActiveComponent) and component.ctype not in UNDERSTOOD:
                raise InputError(
                    f"{component.name} is a {component.ctype.__name__}: transform the model "
                    "into linear constraints first"
                )
        objectives = list(model.component_data_objects(pyo.Objective, active=True))
        if len(objectives) > 1:
            raise InputError(
                f"the model has {len(objectives)} active objectives", remedy="keep one"
            )
        self._columns: dict[int, int] = defaultdict(count().__next__)
        self._variables: dict[int, Any] = {}
        self.constraints = list(model.component_data_objects(pyo.Constraint, active=True))

        rows = Rows()
        columns, costs, offset = self._terms(objectives[0].expr if objectives else 0, "objective")
        rows.add(columns, costs, None, None)
        for constraint in self.constraints:
            lower, body, upper = constraint.to_bounded_expression(evaluate_bounds=True)
            columns, values, constant = self._terms(body, constraint)
            limits = [None if limit is None else limit - constant for limit in (lower, upper)]
            rows.add(columns, values, *limits)
        sets = self._sets(model.component_data_objects(pyo.SOSConstraint, active=True))
        self.variables = variables = list(self._variables.values())
        if strange := [v for v in variables if not (v.is_continuous() or v.is_integer())]:
            raise InputError(f"{strange[0].name} must range over real numbers or over integers")
        bounds = [(v.value, v.value) if v.fixed else v.bounds for v in variables]
        self.keywords = {
            **rows.keywords(len(variables)),
            **sets,
            "lower": [lower for lower, _ in bounds],
            "upper": [upper for _, upper in bounds],
            "integer": [variable.is_integer() for variable in variables],
            "maximize": bool(objectives) and objectives[0].sense == pyo.maximize,
            "offset": offset,
            "names": _names(variables),
            "row_names": _names(self.constraints),
            "label": "" if model.name == "unknown" else model.name,
        }

    def _terms(self, expression: Any, owner: object) -> tuple[list[int], list[float], float]:
        terms = generate_standard_repn(expression, quadratic=False)
        if not terms.is_linear():
            raise InputError(f"{owner} is not linear, and only linear models can be solved")
        return list(map(self._column, terms.linear_vars)), terms.linear_coefs, terms.constant

    def _column(self, variable: Any) -> int:
        self._variables[id(variable)] = variable
        return self._columns[id(variable)]

    def _sets(self, constraints: Iterable[Any]) -> dict[str, list[list[str]]]:
        sets: dict[str, list[list[str]]] = {"sos1": [], "sos2": []}
        for constraint in constraints:
            if constraint.level not in (1, 2):
                raise InputError(f"{constraint.name} must be an SOS of type 1 or 2")
            members = [v for v, _ in sorted(constraint.get_items(), key=lambda item: item[1])]
            for member in members:
                self._column(member)
            sets[f"sos{constraint.level}"].append(_names(members))
        return sets


def _names(components: Iterable[Any]) -> list[str]:
    return [component.name for component in components]


class _Loader(SolutionLoader):
    def __init__(self, model: Any, linear: _LinearModel, result: Result[Any]) -> None:
        self._pyomo_model, self._linear, self._result = model, linear, result

    def get_number_of_solutions(self) -> int:
        return int(self._result.solution is not None)

    def get_vars(self, vars_to_load: Any = None) -> Any:
        return _chosen(self._linear.variables, self._result.solution, vars_to_load)

    def get_duals(self, cons_to_load: Any = None) -> Any:
        return _chosen(self._linear.constraints, self._result.duals, cons_to_load)

    def get_reduced_costs(self, vars_to_load: Any = None) -> Any:
        return _chosen(self._linear.variables, self._result.reduced_costs, vars_to_load)


def _chosen(components: list[Any], values: Mapping[Any, float] | None, wanted: Any) -> Any:
    found = ComponentMap(zip(components, values.values(), strict=True) if values else ())
    return found if wanted is None else ComponentMap((each, found[each]) for each in wanted)


class _Solver(SolverBase):
    CONFIG = BranchAndBoundConfig()
    name = "wellworn"
    _backend: Backend
    result: Result[Any] | None = None

    def available(self) -> Any:
        return Availability.FullLicense

    def version(self) -> tuple[int, ...]:
        return tuple(int(part) for part in version("wellworn").split(".") if part.isdigit())

    def solve(self, model: Any) -> Any:
        config, linear = self.config, _LinearModel(model)
        own = {ours: config[its] for its, ours in PYOMO_OPTIONS.items() if config[its] is not None}
        backend = self._backend.updated({**config.solver_options.value(), **own})
        self.result = result = backend.solve(**linear.keywords, verbose=bool(config.tee))
        results = Results()
        results.solver_name, results.solver_config = self.name, config
        results.termination_condition, results.solution_status = STATUSES[result.status]
        if result.interrupted:
            results.termination_condition = TerminationCondition.interrupted
        results.incumbent_objective, results.objective_bound = result.cost, result.bound
        results.timing_info.wall_time = result.seconds
        results.solution_loader = _Loader(model, linear, result)
        if config.raise_exception_on_nonoptimal_result and result.status != "optimal":
            raise NoOptimalSolutionError
        if config.load_solutions:
            if result.solution is None:  # Else an earlier solve's values would pass for an answer.
                raise NoFeasibleSolutionError
            results.solution_loader.load_vars()
        return results


class PyomoSolver(LegacySolverWrapper, _Solver):
    """`PyomoSolver(memory, gap=0.01).solve(model)`. `result` is that of the last solve."""

    def __init__(self, memory: Memory | None = None, **options: Any) -> None:
        super().__init__()
        self._backend = Backend(memory, **options)

    def solve(self, model: Any, **keywords: Any) -> Any:
        """Takes Pyomo's keywords, such as `tee`, `timelimit`, `options` and `load_solutions`."""
        keywords.pop("warmstart", None)  # The memory gives the start.
        lasting = self.config.value()
        try:
            results = super().solve(model, **keywords)
        finally:  # The wrapper would keep one call's keywords for the next.
            self.config.solver_options.clear()
            self.config.set_value(lasting)
        assert self.result
        results.solver.name = self.name
        if self.result.status == "probably-optimal":
            results.solver.termination_condition = pyo.TerminationCondition.feasible
        return results


def register(memory: Memory | None, options: Mapping[str, Any]) -> None:
    backend = Backend(memory, **options)  # The factory would only warn of a wrong option.

    def make(**own: Any) -> PyomoSolver:
        own.pop("solver_io", None)  # The model is handed over in this process.
        solver = PyomoSolver()
        solver._backend = backend.updated({**own.pop("options", {}), **own})
        return solver

    pyo.SolverFactory.register("wellworn", doc="HiGHS with a memory")(make)
