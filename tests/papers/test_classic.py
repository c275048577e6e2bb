import math
import threading
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wellworn as ww
from wellworn.core.budget import Budget
from wellworn.papers.classic import MAX_STOPS, METHODS
from wellworn.papers.kernels.cheapest import CheapestInsertion
from wellworn.papers.kernels.freezing import Freezing
from wellworn.papers.kernels.myopic import Myopic
from wellworn.papers.kernels.sections import Sections
from wellworn.routing.travel.kernels.costs import Costs

every_method = pytest.mark.parametrize("method", METHODS)
POINTS = np.random.default_rng(0).uniform(0, 100, (120, 2))


def cities(names, unit=1, **ends):
    return ww.Tour(xy=POINTS[names] * unit, names=names, **ends)


def length(matrix, loop):
    return matrix[loop, np.roll(loop, -1)].sum()


def finish(kernel):
    while kernel.advance(2):
        pass
    return kernel.tour().tolist()


@st.composite
def loops(draw):
    """A matrix with no ties, its costs, a loop and how many of the loop's nodes are fixed."""
    size, directed = draw(st.integers(3, 14)), draw(st.booleans())
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    matrix = rng.integers(-(10**12), 10**12, (size, size))
    matrix = matrix if directed else matrix + matrix.T
    costs = Costs(size, -1, directed)
    costs.use_matrix(matrix)
    return matrix, costs, rng.permutation(size).astype(np.int32), draw(st.integers(1, 3))


@given(loops())
def test_freezing_is_one_sweep_over_all_pairs(example):
    matrix, costs, loop, fixed = example
    expected = loop.tolist()
    for i, j in combinations(range(fixed, len(loop)), 2):
        turned = expected[:i] + expected[i : j + 1][::-1] + expected[j + 1 :]
        expected = min(expected, turned, key=lambda order: length(matrix, order))
    assert finish(Freezing(Sections(costs, loop, fixed))) == expected


@given(loops())
def test_myopic_goes_to_the_nearest_city(example):
    matrix, costs, loop, fixed = example
    order = finish(Myopic(costs, loop, fixed))
    assert sorted(order) == list(range(len(loop)))
    assert order[:fixed] == loop[:fixed].tolist()
    for i in range(fixed, len(loop)):
        assert matrix[order[i - 1], order[i:]].argmin() == 0


@given(loops(), st.integers(3, 14))
def test_insertion_is_the_add_cities_of_the_paper(example, placed):
    matrix, costs, loop, fixed = example
    placed = min(placed, len(loop))
    expected = loop[:placed].tolist()
    while waiting := set(loop.tolist()) - set(expected):
        places = range(fixed, len(expected) + 1)
        choices = ([*expected[:i], city, *expected[i:]] for city in waiting for i in places)
        expected = min(choices, key=lambda order: length(matrix, order))
    assert finish(CheapestInsertion(costs, loop, placed, fixed)) == expected


ENDS = [
    {},
    {"start": 2},
    {"closed": False},
    {"closed": False, "start": 2},
    {"end": 1},
    {"start": 2, "end": 1},
    {"prefix": [3, 0]},
    {"prefix": [3, 0, 2], "end": 1},
]


def optimum(tour):
    def cost(plan):
        try:
            return tour.evaluate(plan)
        except ww.InputError:
            return math.inf

    return min(map(cost, permutations(tour.names)))


@pytest.mark.parametrize("ends", ENDS, ids=str)
@pytest.mark.parametrize("kind", ["xy", "symmetric", "asymmetric"])
def test_annealing_finds_small_optima(kind, ends):
    matrix = np.random.default_rng(1).uniform(-5, 20, (6, 6))
    costs = matrix + matrix.T if kind == "symmetric" else matrix
    tour = ww.Tour(xy=POINTS[:6], **ends) if kind == "xy" else ww.Tour(costs, **ends)
    best = min(ww.solve(tour, method="anneal", seed=seed).cost for seed in range(5))
    assert best == pytest.approx(optimum(tour))


@settings(max_examples=150)
@given(st.sampled_from(METHODS), st.sampled_from(ENDS), st.integers(4, 30), st.integers(0, 99))
def test_any_ends_and_any_case_give_a_plan_without_forbidden_legs(method, ends, size, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(0, 9, (30, 30)).astype(float)
    with ww.Memory() as memory:
        memory.remember(ww.Tour(matrix[:15, :15]), rng.permutation(15).tolist())
        matrix[4:, 4:][rng.random((26, 26)) < 0.3] = math.inf
        tour = ww.Tour(matrix[:size, :size], **ends)
        result = memory.solve(tour, method=method, seed=seed)
    assert result.status == "feasible"
    assert result.cost == tour.evaluate(result.solution)


@every_method
def test_two_islands_get_no_plan(method):
    islands = np.where(np.kron(np.eye(2), np.ones((3, 3))), 1, math.inf)
    result = ww.solve(ww.Tour(islands), method=method)
    assert (result.status, result.solution) == ("unknown", None)


@every_method
@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("size", [1, 2, 3, 9])
def test_all_stops_on_one_point(method, closed, size):
    result = ww.solve(ww.Tour(xy=np.ones((size, 2)), closed=closed), method=method)
    assert (sorted(result.solution), result.cost) == (list(range(size)), 0)


@every_method
def test_the_seed_decides_and_the_unit_does_not(method):
    def plan(unit, seed):
        return ww.solve(cities(range(60), unit), method=method, seed=seed).solution

    assert plan(2.0**-30, 1) == plan(1, 1) == plan(2.0**50, 1)
    assert any(plan(1, seed) != plan(1, 1) for seed in (2, 3))


def test_a_huge_cost_for_never_does_not_heat_the_low_temperature():
    matrix = np.hypot.reduce(POINTS[:60, None] - POINTS[:60], axis=-1)
    matrix[0, 1] = matrix[1, 0] = 1e30
    methods = "myopic", "myopic+ltsa"
    before, after = (ww.solve(ww.Tour(matrix), method=method).cost for method in methods)
    assert after < before < 1e4


def test_tcbr_keeps_the_order_of_the_case_in_a_larger_target():
    order = np.random.default_rng(0).permutation(40).tolist()
    with ww.Memory() as memory:
        memory.remember(cities(range(40)), order)
        result = memory.solve(cities(range(10, 90)), method="tcbr")
    kept = [city for city in order if city >= 10]
    found = [city for city in result.solution if city < 40]
    assert any(np.roll(way, i).tolist() == found for way in (kept, kept[::-1]) for i in range(30))
    assert "30 of the 80 stops" in result.explain()


def test_retrieval_weighs_the_spread_of_the_overlap_and_its_size():
    west_to_east = np.argsort(POINTS[:, 0]).tolist()
    cases = {"bunched": west_to_east[:21], "spread": west_to_east[::6], "few": west_to_east[::9]}
    with ww.Memory() as memory:
        for label, names in cases.items():
            memory.remember(cities(names, label=label), names)
        result = memory.solve(cities(range(120)), method="tcbr")
    assert [case.label for case, _ in result.helped] == ["spread"]


def test_with_no_usable_case_it_says_so():
    with ww.Memory() as memory:
        memory.remember(cities(range(12)), range(12))
        result = memory.solve(cities(range(10, 50)), method="tcbr")
    assert not result.helped
    assert "started cold" in result.explain()


@every_method
def test_with_no_time_there_is_still_a_plan(method):
    tour = ww.Tour(xy=np.random.default_rng(0).random((3000, 2)))
    result = ww.solve(tour, method=method, seconds=0)
    assert result.status == "feasible"
    assert "time ran out" in result.explain()


@every_method
def test_ctrl_c_gives_the_plan_so_far(method, monkeypatch):
    def press(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Budget, "expired", property(press))
    result = ww.solve(cities(range(120)), method=method)
    assert result.interrupted
    assert result.status == "feasible"


@every_method
def test_the_stop_token_ends_it_early(method):
    tour, stop = ww.Tour(xy=np.random.default_rng(0).random((400, 2))), threading.Event()
    finished = ww.solve(tour, method=method, stop=stop)
    stop.set()
    stopped = ww.solve(tour, method=method, stop=stop)
    assert (stopped.status, stopped.interrupted, finished.interrupted) == ("feasible", True, False)
    assert stopped.cost > 2 * finished.cost
    assert "time ran out" not in stopped.explain()


def test_refusals_name_their_cause():
    with pytest.raises(ww.InputError, match=r"no method 'aneal'.*auto, anneal.*tcbr\+ltsa"):
        ww.solve(cities(range(5)), method="aneal")
    with pytest.raises(ww.InputError, match="steady"):
        ww.solve(cities(range(5)), method="tcbr", steady=0.02)
    with pytest.raises(ww.InputError, match="up to 20,000 stops"):
        ww.solve(ww.Tour(xy=np.zeros((MAX_STOPS + 1, 2))), method="myopic")
