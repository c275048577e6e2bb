import math
import threading
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import LinearConstraint, milp

import wellworn as ww
from benchmarks.catalogues import OFFERS, PRICES, demands, order, trained
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.search.focusing import EXACT, LOCAL


def lamps(demand=None, **options):
    return ww.Configuration(
        [[3, 1, 0], [-2, -1, 4]],
        [5, 2, 3],
        demand or {"light": 7},
        components=["flood", "bulb", "battery"],
        resources=["light", "power"],
        **options,
    )


def by_highs(offers, prices, demand):
    rows = LinearConstraint(offers, demand)
    return milp(prices, constraints=rows, integrality=1, options={"mip_rel_gap": 0}).fun


@settings(max_examples=120)
@given(
    arrays(int, (3, 4), elements=st.integers(-2, 4), fill=st.nothing()),
    arrays(int, 4, elements=st.integers(0, 6), fill=st.nothing()),
    arrays(int, 3, elements=st.integers(-1, 6), fill=st.nothing()),
    arrays(int, 4, elements=st.integers(0, 5), fill=st.nothing()),
    st.sampled_from([1, 0.1, 1e-9, 1e12]),
    st.sampled_from(["auto", "auto", *EXACT]),
)
def test_against_enumeration(offers, prices, demand, limits, unit, method):
    states = np.array(list(product(*map(range, limits + 1))))
    costs = (states @ prices)[(states @ offers.T >= demand).all(axis=1)]
    problem = ww.Configuration(offers * unit, prices * unit, demand * unit, limits=limits)
    result = ww.solve(problem, method=method)
    assert result.status == ("optimal" if len(costs) else "infeasible")
    if len(costs):
        assert result.cost / unit == pytest.approx(costs.min())


@pytest.mark.parametrize("seed", range(60))
def test_unlimited_catalogues_with_cycles_and_free_parts_against_highs(seed):
    random = np.random.default_rng(seed)
    size = random.choice([3, 5, 8, 12, 20])
    offers, prices = random.integers(-2, 4, (5, size)), random.integers(0, 9, size)
    demand = random.integers(0, random.choice([7, 1000]), 5)
    assert ww.solve(ww.Configuration(offers, prices, demand)).cost == pytest.approx(
        by_highs(offers, prices, demand)
    )


def test_memory_gives_the_same_proved_answers():
    stream = demands(360, 1)
    memory = trained(stream[:300])
    for demand in stream[300:]:
        result = memory.solve(order(demand), remember=False)
        assert (result.status, result.solution) == ("optimal", ww.solve(order(demand)).solution)
        assert result.cost == pytest.approx(by_highs(OFFERS, PRICES, demand))
        assert len(result.helped) == 5


def test_another_catalogue_borrows_no_claim():
    memory = trained(demands(50, 0))
    result = memory.solve(ww.Configuration(OFFERS, PRICES[::-1], [3] * 5), confidence=0.9)
    assert (result.status, result.helped) == ("optimal", [])


def test_the_order_of_rows_and_columns_does_not_matter():
    memory, names = ww.Memory(), range(4, -1, -1)
    first = memory.solve(order([1, 2, 3, 4, 5]))
    turned = OFFERS[::-1, ::-1], PRICES[::-1], [5, 4, 3, 2, 1]
    second = memory.solve(ww.Configuration(*turned, components=names, resources=names))
    assert (first.solution, len(memory)) == (second.solution, 1)


def test_the_parts_list():
    result = ww.solve(lamps())
    assert (result.cost, result.solution) == (18, {"flood": 2, "bulb": 1, "battery": 2})
    assert lamps().tabulate({"bulb": 7, "battery": 2}) == {
        "component": ["bulb", "battery"],
        "count": [7, 2],
        "price": [2, 3],
        "total": [14, 6],
    }


def test_a_demand_that_cannot_be_met_names_the_resource():
    result = ww.solve(lamps(limits={"flood": 1, "bulb": 2}))
    assert result.status == "infeasible"
    assert "'light' cannot be met: it is 7, and the catalogue offers at most 5" in result.explain()


@pytest.mark.parametrize("prices", [[1, 1, 1], [0, 0, 0]])
@pytest.mark.parametrize("method", ["auto", "iterative-deepening"])
def test_a_vicious_cycle_of_needs_is_named(prices, method):
    offers = [[1, -2, 0], [-2, 1, 0], [0, 0, 1]]
    problem = ww.Configuration(offers, prices, [1, 1, 1], resources=["egg", "hen", "straw"])
    result = ww.solve(problem, method=method)
    assert result.status == "infeasible"
    assert "for 'egg', 'hen' cannot" in result.explain()


@pytest.mark.parametrize("method", ["auto", *EXACT, *LOCAL])
def test_functions_of_your_own(method):
    def one_type(parts):
        return not (parts["flood"] and parts["bulb"])

    def bulk(parts):
        return 5 * parts["flood"] + 2 * min(parts["bulb"], 4) + 3 * parts["battery"]

    proved = "feasible" if method in LOCAL else "optimal"
    for options, cost, status in [
        ({"feasible": one_type}, 20, proved),
        ({"cost": bulk, "limits": 9}, 14, proved),
        ({"cost": bulk}, 14, "feasible"),
    ]:
        result = ww.Memory().solve(lamps(**options), method=method)
        assert (result.cost, result.status) == (cost, status)


def test_a_rule_on_a_large_catalogue_is_met():
    random = np.random.default_rng(0)
    problem = random.integers(-1, 5, (6, 30)), random.integers(5, 30, 30), [20] * 6
    parts = ww.solve(ww.Configuration(*problem)).solution
    banned = max(parts, key=parts.get)
    ruled = ww.Configuration(*problem, feasible=lambda parts: not parts[banned])
    optimum = ww.solve(ww.Configuration(*problem, limits={banned: 0})).cost
    assert optimum <= ww.solve(ruled, method="tabu").cost <= 1.1 * optimum


def test_a_rule_that_nothing_meets_ends():
    assert ww.solve(lamps(feasible=lambda parts: False), seconds=0.2).status == "unknown"


def test_a_large_catalogue_is_remembered_as_an_integer_program():
    random, memory = np.random.default_rng(0), ww.Memory()
    offers, prices = random.integers(-1, 5, (6, 40)), random.integers(5, 30, 40)
    for demand in random.integers(10, 30, (3, 6)):
        result = memory.solve(ww.Configuration(offers, prices, demand))
        assert result.status == "optimal"
        assert result.cost == pytest.approx(by_highs(offers, prices, demand))
    assert "integer program" in result.explain()
    assert len(memory) == 3
    assert result.helped
    assert memory.predict(result.problem).confidence == 0


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: lamps({"heat": 1}), "no resource 'heat'"),
        (lambda: lamps({"light": math.nan}), "'light'"),
        (lambda: lamps([1, 2, 3]), "2 resources"),
        (lambda: lamps(limits={"bulb": -1}), "'bulb'"),
        (lambda: ww.Configuration([[1, 1]], [1, -1], [1]), "price of 1"),
        (lambda: ww.Configuration([[1, None]], [1, 1], [1]), "what 1 offers"),
        (lambda: ww.Configuration([[1, 1]], [1, 1], [1], components="aa"), "twice"),
        (lambda: lamps().evaluate({"flood": 3}), "too little of 'power'"),
        (lambda: lamps().evaluate({"flood": 2.5}), "whole"),
        (lambda: lamps(limits=2).evaluate({"flood": 3, "battery": 2}), "'flood' is over"),
    ],
)
def test_bad_input_names_the_cause(act, cause):
    with pytest.raises(ww.InputError, match=cause):
        act()


def test_limits_and_names_as_people_pass_them():
    names = np.array(["a", "b"])
    result = ww.solve(ww.Configuration([[1, 1]], [1, 2], 5, limits=[2, None], components=names))
    assert repr(result.solution) == "{'a': 2, 'b': 3}"
    with pytest.raises(ww.InputError, match="list of names"):
        ww.Configuration([[1, 1]], [1, 2], 5, components={"a", "b"})


def test_explain_claims_no_search_of_a_region_that_there_was_no_time_for():
    memory = ww.Memory()
    for light in range(5, 12):
        memory.solve(lamps({"light": light}))
    assert "began in a region" in memory.solve(lamps({"light": 13}), method="tabu").explain()
    assert "region" not in memory.solve(lamps({"light": 12}), method="tabu", seconds=0).explain()


@pytest.mark.parametrize("rule", [None, lambda parts: True])
def test_explain_gives_highs_no_credit_for_a_search_that_it_did_not_make(rule):
    offers = np.random.default_rng(0).integers(0, 9, (5, 40))
    result = ww.solve(ww.Configuration(offers, offers.sum(0), [999] * 5, feasible=rule), seconds=0)
    assert result.status != "optimal"
    assert "finished the search" not in result.explain()
    assert "was solved" not in result.explain()


@pytest.mark.parametrize("components", [12, 60])
def test_another_thread_stops_a_hard_order_with_the_best_so_far(components):
    rng, stop = np.random.default_rng(0), threading.Event()
    offers = rng.integers(100, 1000, (30, components))
    order = ww.Configuration(offers, offers.sum(axis=0) + 1.0, 10_000_007)

    def stop_from_afar(cost):
        thread = threading.Thread(target=stop.set)
        thread.start()
        thread.join()

    outcome = order.search(Experience(), Options(stop=stop, progress=stop_from_afar))
    assert (outcome.status, outcome.interrupted) == ("feasible", True)
    assert order.evaluate(outcome.solution) > 0
