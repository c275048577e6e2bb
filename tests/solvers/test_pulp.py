import threading

import pulp
import pytest

import wellworn as ww
from wellworn.solvers import PulpSolver

PULP_4 = int(pulp.__version__.split(".")[0]) >= 4


def solve(problem, solver):
    """The name of the status, and the bound, from where each version keeps them."""
    outcome = problem.solve(solver)
    if PULP_4:
        return outcome.status.name, outcome.best_bound
    assert outcome == problem.status
    is_unproved = problem.sol_status == pulp.LpSolutionIntegerFeasible
    return "Unproved" if is_unproved else pulp.LpStatus[outcome], problem.bestBound


def only_one_of(problem, *variables):
    weights = {variable: weight for weight, variable in enumerate(variables, 1)}
    if PULP_4:
        problem.add_sos_group(pulp._rustcore.SosKind.Sos1, "one product", weights)
    else:
        problem.sos1["one product"] = weights


def shop(category="Continuous", wood=24):
    problem = pulp.LpProblem("shop", pulp.LpMaximize)
    tables, chairs = (problem.add_variable(n, 0, cat=category) for n in ("tables", "chairs"))
    problem += 5 * tables + 4 * chairs + 100
    problem += 6 * tables + 4 * chairs <= wood, "wood"
    problem += tables + 2 * chairs <= 6
    problem += tables >= 1, "order"
    return problem, tables, chairs


def test_values_duals_and_slacks_come_back_with_the_sense_and_the_constant():
    problem, tables, chairs = shop()
    solver = PulpSolver()
    assert solve(problem, solver) == ("Optimal", pytest.approx(121))
    assert (tables.value(), chairs.value()) == pytest.approx((3, 1.5))
    assert problem.objective.value() == pytest.approx(121)
    assert [row.pi for row in problem.constraints()] == pytest.approx([0.75, 0.5, 0])
    assert [row.slack for row in problem.constraints()] == pytest.approx([0, 0, -2])
    assert list(solver.result.duals) == ["wood", "_C1", "order"]


def test_the_memory_serves_the_next_day_and_pulps_own_options_are_taken():
    solver = PulpSolver(ww.Memory(), gapRel=0.01, timeLimit=60, msg=False, presolve="off")
    for wood in (24, 25):
        problem, tables, _ = shop("Integer", wood)
        status, _ = solve(problem, solver)
    assert (status, tables.value()) == ("Optimal", 4)
    assert solver.result.helped
    assert "gap of 1%" in solver.result.explain()


@pytest.mark.parametrize(
    "options",
    [
        {"gapRel": 0.02, "options": [], "keepFiles": False, "path": None, "warmStart": True},
        {"gapRel": 0.02, "maxNodes": 1000, "presolve": False, "timeMode": "elapsed"},
        {"options": ["mip_rel_gap = 0.02", "presolve off"]},
        {"options": ["--presolve", "off", "--mip_rel_gap=0.02"]},
        {"options": {"mip_rel_gap": 0.02}},
    ],
)
def test_the_arguments_of_pulps_own_solvers_are_taken(options):
    solver = PulpSolver(**options).copy()
    assert solve(shop("Integer")[0], solver)[0] == "Optimal"
    assert "gap of 2%" in solver.result.explain()


def test_the_log_goes_to_its_file_alone(tmp_path, capfd):
    shop("Integer")[0].solve(PulpSolver(logPath=tmp_path / "the shop.log"))
    assert "Optimal" in (tmp_path / "the shop.log").read_text()
    assert not capfd.readouterr().out


def test_a_copy_has_options_of_its_own():
    solver = PulpSolver(timeLimit=3, gapRel=0.01)
    twin = solver.copy()
    twin.optionsDict["gapRel"] = 0.02
    assert (twin.timeLimit, solver.toDict()["gapRel"]) == (3, 0.01)


def test_mip_false_solves_the_relaxation():
    problem, _, chairs = shop("Integer")
    problem.solve(PulpSolver(mip=False).copy())
    assert chairs.value() == pytest.approx(1.5)


def test_an_infeasible_model_loses_its_old_values_and_names_its_conflict():
    (problem, tables, _), solver = shop(), PulpSolver()
    problem.solve(solver)
    problem += tables >= 5, "big_order"
    assert solve(problem, solver) == ("Infeasible", None)
    assert tables.value() is None
    assert solver.result.conflict == ["wood", "big_order"]


def test_ordered_sets_and_a_model_with_no_objective():
    problem, tables, chairs = shop()
    only_one_of(problem, tables, chairs)
    problem.solve(PulpSolver())
    assert (tables.value(), chairs.value()) == pytest.approx((4, 0))
    problem.objective = None
    assert solve(problem, PulpSolver()) == ("Optimal", 0)


def test_an_answer_with_no_proof_is_not_called_proved():
    memory, stop = ww.Memory(), threading.Event()
    shop("Integer")[0].solve(PulpSolver(memory))
    problem, tables, _ = shop("Integer", 25)
    status, _ = solve(problem, PulpSolver(memory, stop=stop, progress=lambda cost: stop.set()))
    assert status == ("Interrupted" if PULP_4 else "Unproved")
    assert tables.value() == 4


@pytest.mark.parametrize(
    ("memory", "options", "fault"),
    [
        ("plans.db", {}, "expected a Memory"),
        (None, {"gapp": 0.1}, "no option 'gapp'"),
        (None, {"gap": -1}, "gap must"),
        (None, {"options": ["sec 10"]}, "no option 'sec'"),
        (None, {"options": ["presolve"]}, "needs a value"),
    ],
)
def test_bad_arguments_are_refused_at_once(memory, options, fault):
    with pytest.raises(ww.InputError, match=fault):
        PulpSolver(memory, **options)


def test_ordered_sets_in_its_lp_files(tmp_path):
    problem, tables, chairs = shop()
    only_one_of(problem, tables, chairs)
    problem.writeLP(str(tmp_path / "shop.lp"))
    assert ww.solve(ww.Milp.read(tmp_path / "shop.lp")).solution == {"tables": 4, "chairs": 0}


def test_ctrl_c_ends_the_callers_loop():
    def press(cost):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shop("Integer")[0].solve(PulpSolver(progress=press))
