import cvxpy as cp
import pulp
import pyomo.environ as pyo
import pytest
from cvxpy.reductions.solvers.defines import SOLVER_MAP_CONIC

import wellworn as ww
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


def test_a_library_with_a_closed_list_of_names_is_refused():
    with pytest.raises(ww.InputError, match="solve_linopy"):
        register("linopy")
