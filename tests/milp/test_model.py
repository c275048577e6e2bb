import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import wellworn as ww

INF = math.inf


def small(**changes):
    stated = {"c": [5, 4], "A": [[6, 4], [1, 2]], "row_lower": None, "row_upper": [24, 6]}
    return ww.Milp(**{**stated, "integer": True, "maximize": True, "names": ["x", "y"], **changes})


def test_solution_is_by_name_in_the_users_order_with_whole_numbers():
    result = ww.solve(small(names=["z", "a"], offset=1.5))
    assert (result.status, result.cost) == ("optimal", 21.5)
    assert result.bound == pytest.approx(21.5, rel=1e-4)
    assert list(result.solution.items()) == [("z", 4), ("a", 0)]
    assert type(result.solution["z"]) is int


def test_pure_linear_program_with_memory():
    memory = ww.Memory()
    assert memory.solve(small(integer=False)).solution == pytest.approx({"x": 3, "y": 1.5})
    result = memory.solve(small(integer=False, row_upper=[48, 12]))
    assert (result.status, result.cost) == ("optimal", pytest.approx(42))


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_a_series_of_unrelated_models_with_the_same_names_matches_enumeration(enumerated, seed):
    rng, memory = np.random.default_rng(seed), ww.Memory()
    for _ in range(4):
        c, A = rng.integers(-9, 10, 4), rng.integers(-4, 5, (3, 4))
        floor, lower = rng.integers(-6, 4, 3), rng.integers(-2, 1, 4)
        ceiling, upper = floor + rng.integers(0, 9, 3), lower + rng.integers(0, 5, 4)
        sign = rng.choice([1, -1])
        keywords = {"lower": lower, "upper": upper, "maximize": sign < 0, "names": list("abcd")}
        result = memory.solve(ww.Milp(sign * c, A, floor, ceiling, integer=True, **keywords))
        least = enumerated(c, A, floor, ceiling, lower, upper)
        expected = ("infeasible", None) if least is None else ("optimal", sign * least)
        assert (result.status, result.cost) == expected


@pytest.mark.parametrize("unit", [1e-12, 1e-9, 1e-3, 1e9, 1e13])
def test_no_answer_depends_on_the_unit(unit):
    A, limits = unit * np.array([[6, 4], [1, 2]]), unit * np.array([24.5, 6.5])
    result = ww.solve(small(c=[5 * unit, 4 * unit], A=A, row_upper=limits))
    assert (result.status, result.solution) == ("optimal", {"x": 4, "y": 0})


def test_a_tolerance_of_zero_is_exact_even_where_the_relaxation_comes_very_close():
    model = ww.Milp([3, 5], [[3, 5]], 10**9 + 1, None, integer=True)
    memory = ww.Memory()
    memory.remember(model, {0: 0, 1: 2 * 10**8 + 1})
    result = memory.solve(model, tolerance=0)
    assert (result.status, result.cost) == ("optimal", 10**9 + 1)


def test_none_in_a_list_is_no_bound():
    assert ww.solve(small(row_upper=[None, 6], upper=[5, None])).cost == 25


def test_small_costs_count_beside_huge_penalties():
    model = ww.Milp([1e12, 1e12, 1e12, 3, 2], [[1, 1, 1, 1, 1]], 1, None, integer=True)
    assert ww.solve(model).cost == 2


def test_nothing_trickles_through_a_big_coefficient():
    # Making anything needs the set-up, but a set-up of 1e-7 passes for a whole number.
    A = [[1, -1e7, 0], [1, 0, 1]]
    model = ww.Milp([0, 100, 150], A, [-INF, 1], [0, INF], integer=[False, True, False])
    result = ww.solve(model)
    assert (result.status, result.cost) == ("optimal", 100)


@pytest.mark.parametrize("integer", [False, True])
def test_unbounded_is_told_from_infeasible(integer):
    assert ww.solve(ww.Milp([-1, 0], [[1, -1]], 0, 0, integer=integer)).status == "unbounded"
    clash = ww.Milp([-1, 0, 0], [[0, 1, 1], [0, 1, 1]], [2, -INF], [INF, 1], integer=integer)
    assert ww.solve(clash).status == "infeasible"


def test_unbounded_although_an_earlier_solution_fits():
    memory = ww.Memory()
    memory.solve(small())
    result = memory.solve(small(row_upper=INF))
    assert (result.status, result.solution, result.bound) == ("unbounded", None, None)


def test_crossed_bounds_are_infeasible():
    assert ww.solve(small(lower=3, upper=2)).status == "infeasible"


@pytest.mark.parametrize(
    ("lower", "upper", "at_least", "best"),
    [(5, 9, 0, 0), (5, 9, 1, 5), (5, INF, 1, 5), (5, INF, 3e5, 3e5), (2e5, 9e5, 1, 2e5)],
)
def test_semi_continuous_is_zero_or_within_bounds(lower, upper, at_least, best):
    memory = ww.Memory()
    for price in (1, 2):
        model = ww.Milp([price], [[1]], at_least, None, lower=lower, upper=upper, semi=True)
        result = memory.solve(model)
        assert (result.status, result.solution) == ("optimal", {0: pytest.approx(best)})
    with pytest.raises(ww.InputError, match="must be from"):
        model.evaluate({0: 2})


@pytest.mark.parametrize(
    ("solution", "cause"),
    [
        ({"x": 0.5, "y": 0}, "'x' is 0.5, but must be a whole number"),
        ({"x": -1, "y": 0}, "'x' is -1"),
        ({"x": 4, "y": 1}, "row 0 comes to 28"),
        ({"x": 1, "w": 1}, "no variable 'w'"),
        ({"x": math.nan}, "no number"),
        ([1, 2], "maps names to values"),
    ],
)
def test_the_check_names_what_is_broken(solution, cause):
    with pytest.raises(ww.InputError, match=cause):
        small().evaluate(solution)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"c": []}, "no variables"),
        ({"c": [1, math.nan]}, "c has no number at position 1"),
        ({"c": [1, INF]}, "c must be below"),
        ({"c": ["a", 1]}, "c must hold numbers"),
        ({"A": [[1, 2, 3]]}, "A has 3 columns"),
        ({"A": [[1, 2], [3]]}, "A must be a matrix"),
        ({"A": sparse.csr_array([[1, 2], [math.nan, 1]])}, r"A\[1, 0\] is nan"),
        ({"row_upper": [1, 2, 3]}, "row_upper must be one number or a list of 2"),
        ({"lower": INF}, "lower is inf"),
        ({"integer": [0, 2]}, "True or False"),
        ({"names": ["x", "x"]}, "named 'x'"),
        ({"names": {"x", "y"}}, "must be a list"),
        ({"names": ["x"]}, "1 names for 2"),
    ],
)
def test_bad_arrays_get_their_cause(changes, cause):
    with pytest.raises(ww.InputError, match=cause):
        small(**changes)


def test_later_changes_to_the_users_arrays_do_not_reach_the_model():
    c, A = np.array([5.0, 4.0]), sparse.csc_array([[6.0, 4.0], [1.0, 2.0]])
    model = small(c=c, A=A, names=None)
    c[:], A.data[:] = 0, 100
    assert ww.solve(pickle.loads(pickle.dumps(model))).cost == 20


def with_faint_costs(cost, integer):
    """The last two variables earn little for each unit, and 50 / 9 in all."""
    rows = [[1, 1, 1, 0, 0], [0, 0, 0, 1, 2], [0, 0, 0, 2, 1]]
    costs, whole = [1, 2, 3, -cost, -cost / 1.5], [integer] * 3 + [False] * 2
    return ww.Milp(costs, rows, [1, 0, 0], [9, 10 / cost, 10 / cost], integer=whole)


@pytest.mark.parametrize("integer", [False, True])
@pytest.mark.parametrize("cost", [1e-5, 1e-8, 1e-10])
def test_faint_costs_count_where_they_add_up(cost, integer):
    result = ww.solve(with_faint_costs(cost, integer))
    assert (result.status, result.cost) == ("optimal", pytest.approx(1 - 50 / 9))


def test_costs_too_faint_for_any_unit_spoil_a_proof_only_if_they_can_add_up():
    assert ww.solve(with_faint_costs(1e-17, integer=True)).status == "feasible"
    assert ww.solve(small(c=[5, 1e-17], upper=10)).status == "optimal"


@pytest.mark.parametrize("size", [1e9, 1e12])
def test_huge_limits_give_the_optimum_of_the_same_model_in_smaller_units(size):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        rows = sparse.block_diag((rng.integers(1, 9, (3, 8)), rng.integers(1, 9, (4, 4))))
        costs, limits = -rng.uniform(1, 2, 12), np.r_[[15] * 3, rng.uniform(20, 40, 4)]
        whole, wide_rows = np.arange(12) < 8, np.arange(7) >= 3
        plain = ww.Milp(costs, rows, None, limits, integer=whole)
        costs, limits = np.where(whole, size, 1) * costs, np.where(wide_rows, size, 1) * limits
        huge = ww.Milp(costs, rows, None, limits, integer=whole)
        assert ww.solve(huge).cost == pytest.approx(size * ww.solve(plain).cost, rel=2e-4)
