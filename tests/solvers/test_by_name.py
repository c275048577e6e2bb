import cvxpy as cp
import pulp
import pyomo.environ as pyo
import pytest
from cvxpy.reductions.solvers.defines import SOLVER_MAP_CONIC

import wellworn as ww
from tests.solvers.test_pulp import shop as pulp_shop
from wellworn.solvers import register


def with_pulp(stock):
    problem = pulp.LpProblem("shop", pulp.LpMaximize)
    tables = problem.add_variable("tables", 0, 9, cat="Integer")
    problem += 5 * tables
    problem += 6 * tables <= stock
    problem.solve(pulp.getSolver("wellworn", msg=False, timeLimit=None, gapRel=0.01))
    assert pulp.listSolvers().count("wellworn") == 1
    return tables.varValue


def with_pyomo(stock):
    shop = pyo.ConcreteModel()
    shop.tables = pyo.Var(domain=pyo.NonNegativeIntegers, bounds=(0, 9))
    shop.profit = pyo.Objective(expr=5 * shop.tables, sense=pyo.maximize)
    shop.wood = pyo.Constraint(expr=6 * shop.tables <= stock)
    solver = pyo.SolverFactory("wellworn", solver_io=None, options={"presolve": "off"})
    assert solver.available()
    pyo.assert_optimal_termination(solver.solve(shop))
    return shop.tables.value


def with_cvxpy(stock):
    tables = cp.Variable(integer=True, bounds=[0, 9])
    cp.Problem(cp.Maximize(5 * tables), [6 * tables <= stock]).solve(solver="wellworn")
    assert "WELLWORN" in cp.installed_solvers()
    return tables.value


@pytest.fixture(autouse=True)
def unregistered():
    solvers = list(pulp.apis._all_solvers)
    yield
    pulp.apis._all_solvers[:] = solvers
    pyo.SolverFactory.unregister("wellworn")
    SOLVER_MAP_CONIC.pop("WELLWORN", None)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("program", [with_pulp, with_pyomo, with_cvxpy])
def test_a_program_finds_the_solver_by_name_with_the_latest_memory(program):
    library, first, second = program.__name__.removeprefix("with_"), ww.Memory(), ww.Memory()
    register(library, first)
    assert [program(22), program(25)] == [3, 4]
    register(library, second, gap=0.001)
    assert program(31) == 5
    assert (len(first), len(second)) == (2, 1)
    with pytest.raises(ww.InputError, match="nonsense"):
        register(library, nonsense=1)


def test_a_cvxpy_problem_that_was_solved_before_uses_what_is_registered_now():
    tables, stock = cp.Variable(integer=True, bounds=[0, 9]), cp.Parameter(value=22)
    problem = cp.Problem(cp.Maximize(5 * tables), [6 * tables <= stock])
    for stock.value, gap in (22, 0.01), (31, 0.02):
        with ww.Memory() as memory:
            register("cvxpy", memory, gap=gap)
            problem.solve(solver="wellworn")
            assert (len(memory), tables.value) == (1, stock.value // 6)
            assert f"gap of {gap:.0%}" in problem.solver_stats.extra_stats.explain()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_pulp_solver_is_restored_with_its_options(tmp_path):
    register("pulp", memory := ww.Memory(), seconds=60, progress=lambda cost: None)
    given = {"timeLimit": 1e-9, "gapRel": 0.05, "options": ["presolve=off"], "keepFiles": False}
    pulp.getSolver("wellworn", **given).toJson(tmp_path / "solver.json")
    solver = pulp.getSolverFromJson(tmp_path / "solver.json")
    assert solver.toDict() == {"solver": "wellworn", "mip": True, "msg": False, **given}
    pulp_shop("Integer")[0].solve(solver)
    assert solver.result.status == "unknown"
    solver.timeLimit = None
    pulp_shop("Integer")[0].solve(solver)
    assert "gap of 5%" in solver.result.explain() and len(memory) == 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_programs_option_overrules_the_registered_one_under_highss_name_too():
    for library in ("pulp", "pyomo", "cvxpy"):
        register(library, gap=0.5)
    pulp_shop("Integer")[0].solve(of_pulp := pulp.getSolver("wellworn", mip_rel_gap=0.02))
    model = pyo.ConcreteModel()
    model.tables = pyo.Var(domain=pyo.Binary)
    model.cost = pyo.Objective(expr=model.tables)
    (of_pyomo := pyo.SolverFactory("wellworn", options={"mip_rel_gap": 0.02})).solve(model)
    problem = cp.Problem(cp.Minimize(cp.Variable(boolean=True)))
    problem.solve(solver="wellworn", mip_rel_gap=0.02)
    for result in (of_pulp.result, of_pyomo.result, problem.solver_stats.extra_stats):
        assert "gap of 2%" in result.explain()


def test_a_library_with_a_closed_list_of_names_is_refused():
    with pytest.raises(ww.InputError, match="solve_linopy"):
        register("linopy")
