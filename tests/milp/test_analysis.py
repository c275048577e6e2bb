"""The gap, HiGHS's options, ordered sets, duals and conflicts."""

import itertools
import pickle

import highspy
import numpy as np
import pytest

import wellworn as ww
from benchmarks.milp_families import knapsack


def test_a_gap_ends_the_proof_early_and_is_explained():
    model = knapsack(0, 0, items=300, limits=30)
    result = ww.solve(model, gap=0.05)
    assert result.status == "optimal"
    assert 1e-4 < result.bound / result.cost - 1 <= 0.05
    assert "proved to a gap of 5%" in result.explain()
    with pytest.raises(ww.InputError, match="gap must be"):
        ww.solve(model, gap=-1)


def test_from_highs_keeps_the_options_and_solve_overrules_them():
    highs = highspy.Highs()
    x = highs.addIntegral(ub=4.5)
    highs.setObjective(x, highspy.ObjSense.kMaximize)
    options = {"mip_rel_gap": 0.03, "mip_allow_restart": False, "time_limit": 50.0}
    for name, value in options.items():
        highs.setOptionValue(name, value)
    model = ww.Milp.from_highs(highs)
    assert model.options == options
    assert "gap of 3%" in ww.solve(model).explain()
    assert "gap of 2%" in ww.solve(model, gap=0.02).explain()


def test_options_reach_highs_and_a_limit_proves_nothing():
    weights = np.random.default_rng(0).integers(1, 1000, (10, 80))
    rules = {"upper": 1, "integer": True, "maximize": True, "options": {"mip_max_nodes": 1}}
    result = ww.solve(ww.Milp(weights.sum(0), weights, None, weights.sum(1) // 4, **rules))
    assert result.status == "feasible"


@pytest.mark.parametrize(
    "options", [{"mip_gap": 0.1}, {"presolve": "maybe"}, {"solve_relaxation": True}, ["presolve"]]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ww.InputError, match="option"):
        ww.Milp([1], options=options)


@pytest.mark.parametrize("scale", [1, 1e-4])
@pytest.mark.parametrize("sense", [1, -1])
def test_duals_are_the_change_in_cost_with_the_integers_fixed(sense, scale):
    def model(load):
        return ww.Milp(
            sense * scale * np.array([500, 20, 30, 90]),
            [[0, 1, 0, 0], [0, scale, scale, scale], [-100, 1, 0, 0]],
            [None, load * scale, None],
            [1e6, load * scale, 0],
            upper=[1, 500, 50, 50],
            integer=[1, 0, 0, 0],
            maximize=sense < 0,
            names=["on", "coal", "gas", "oil"],
            row_names=["idle", "load", "most"],
        )

    result = pickle.loads(pickle.dumps(ww.solve(model(120))))
    unit = sense * scale
    assert result.duals == pytest.approx({"idle": 0, "load": 30 * sense, "most": -10 * unit})
    assert ww.solve(model(121)).cost - result.cost == pytest.approx(result.duals["load"] * scale)
    expected = {"on": -500 * unit, "coal": 0, "gas": 0, "oil": 60 * unit}
    assert result.reduced_costs == pytest.approx(expected)
    assert result.conflict is None


def test_rows_with_no_name_or_the_same_name_each_have_a_dual():
    result = ww.solve(ww.Milp([1, 2, 3], np.eye(3), 1, row_names=["a", "a"]))
    assert result.duals == {("a", 0): 1, ("a", 1): 2, 2: 3}


@pytest.mark.parametrize(
    ("rows", "lower", "upper", "conflict"),
    [
        ([[1, 1], [1, 0], [1, -1], [0, 1]], [5, None, -9, None], [None, 2, 9, 2], [0, 1, 3]),
        ([[1, 0], [2, 2], [0, 1]], [None, 3, None], [7, 3, 7], [1]),  # Only whole numbers fail.
    ],
)
def test_the_conflict_has_just_the_rows_to_blame(rows, lower, upper, conflict):
    result = ww.solve(ww.Milp([1, 1], rows, lower, upper, upper=8, integer=True))
    assert (result.status, result.conflict, result.duals) == ("infeasible", conflict, None)
    assert f"cannot all hold: {', '.join(map(str, conflict))}." in result.explain()


def test_bounds_alone_can_conflict():
    result = ww.solve(ww.Milp([1], [[1]], 0, 0.6, lower=0.2, upper=0.8, integer=True))
    assert result.conflict == []


@pytest.mark.parametrize("width", [1, 2])
def test_ordered_sets_give_the_best_window_and_come_back_from_the_memory(width):
    memory, members = ww.Memory(), [3, 0, 4, 1]
    for seed, maximize in itertools.product(range(4), (False, True)):
        rng = np.random.default_rng(seed)
        c, row = rng.normal(size=5), [rng.uniform(1, 2, 5)]
        costs = []
        for first in range(len(members) - width + 1):
            free = np.isin(range(5), [2, *members[first : first + width]])
            box = {"lower": -2 * free, "upper": 3 * free, "maximize": maximize}
            costs.append(ww.solve(ww.Milp(c, row, -1, 4, **box)).cost)
        rules = {"lower": -2, "upper": 3, "maximize": maximize, f"sos{width}": [members]}
        best = max(costs) if maximize else min(costs)
        assert memory.solve(ww.Milp(c, row, -1, 4, **rules)).cost == pytest.approx(best)
    assert ww.solve(*memory.problems(last=1)).cost == pytest.approx(best)


def test_a_set_needs_bounds_which_rows_may_imply():
    rules = {"names": list("abc"), "sos2": [list("abc")], "maximize": True}
    model = ww.Milp([3, 1, 2], [[1, 1, 1], [1, 0, 0]], None, [4, 1], **rules)
    assert ww.solve(model).solution == pytest.approx({"a": 0, "b": 0, "c": 4})
    with pytest.raises(ww.InputError, match="'a' and 'c' are both nonzero"):
        model.evaluate({"a": 1, "c": 1})
    with pytest.raises(ww.InputError, match=r"'c' .* needs both its bounds"):
        ww.Milp([3, 1, 2], [[1, 1, 0]], None, 4, **rules)
    with pytest.raises(ww.InputError, match="'d', which is no variable"):
        ww.Milp([1, 1], upper=1, names=["a", "b"], sos1=[["a", "d"]])
