"""All the rules at once: small days against enumeration, and larger ones against the checker."""

import math
from dataclasses import replace

import numpy as np
import pytest

import wellworn as ww
from tests.fleets.judge import (
    DEPOTS,
    Judge,
    dear_day,
    overtime_day,
    random_day,
    required_day,
    stranded_day,
    waiting_day,
)


def broken(fleet, routes):
    return [violation for violation in fleet.violations(routes) if violation.rule != "unassigned"]


def assert_is_best(result, judge):
    stranded, missing, idle, cost = judge.best()
    routes = [tuple(route) for route in result.routes.values()]
    costs = [judge.route_cost(number, route) for number, route in enumerate(routes) if route]
    served = [stop for route in routes for stop in route]
    *counts, own = judge.rank(routes, costs)
    assert counts == [stranded, missing, idle]
    assert stranded or own == pytest.approx(cost, rel=1e-12)  # A forbidden leg has no price.
    assert set(result.unassigned) == set(judge.stops) - set(served)
    if stranded or any(missing) or idle:
        assert result.solution is None
    else:
        assert (result.status, result.cost) == ("feasible", pytest.approx(cost))


@pytest.mark.parametrize("seed", range(60))
def test_required_vehicles_go_out_as_enumeration_has_them(seed):
    day = required_day(seed, 3 + seed % 2)
    fleet = ww.Fleet(**day)
    assert_is_best(result := ww.solve(fleet), Judge(day))
    at_home = {
        own.name for own in day["vehicles"] if own.required and not result.routes.get(own.name)
    }
    assert {
        own.vehicle for own in fleet.violations(result.routes) if own.rule == "required"
    } == at_home
    assert all(f"{name} is required" in result.explain() for name in at_home)


def assert_agrees(fleet, judge):
    """The checker on every route, and the search on the best plan."""
    for number in range(2):
        for route in judge.routes(number):
            cost, routes = judge.route_cost(number, route), {f"v{number}": route}
            halves = any((a in route) > (b in route) for a, b, _ in judge.day["shipments"])
            assert halves or bool(broken(fleet, routes)) == (cost == math.inf), routes
            if cost < math.inf and not fleet.violations(routes):
                assert fleet.evaluate(routes) == pytest.approx(judge.score(route, cost)[1]), routes
    assert_is_best(ww.solve(fleet), judge)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [(random_day, seed) for seed in range(150)]
    + [(kind, seed) for kind in (dear_day, waiting_day, overtime_day) for seed in range(40)],
)
def test_the_checker_and_the_search_agree_with_enumeration(kind, seed):
    day = kind(seed, 3 + seed % 2)
    assert_agrees(ww.Fleet(**day), Judge(day))


@pytest.mark.parametrize("seed", range(15))
def test_the_search_prices_the_departures_of_long_routes_as_the_checker_does(seed):
    day, costs = waiting_day(seed, 20) | {"prize": [None] * DEPOTS + [200] * 20}, []
    day["vehicles"] = [replace(van, capacity=None, max_stops=None) for van in day["vehicles"]]
    result = ww.solve(ww.Fleet(**day), seconds=0.02, progress=costs.append)
    assert result.cost == pytest.approx(costs[-1], abs=1e-3)


@pytest.mark.parametrize("seed", range(40))
def test_a_stranded_vehicle_goes_home_if_it_can_and_the_rest_is_planned(seed):
    day = stranded_day(seed, 4 + seed % 2)
    result = ww.solve(ww.Fleet(**day))
    assert {vehicle: result.routes[vehicle][:1] for vehicle in day["done"]} == day["done"]
    assert_is_best(result, Judge(day))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("has_way_home", [True, False])
def test_a_stranded_vehicle_holds_up_no_large_day(has_way_home, threads):
    """Its one way home is by 2, 3 and 4."""
    xy = np.random.default_rng(0).uniform(0, 100, (45, 2))
    costs = np.linalg.norm(xy[:, None] - xy, axis=2)
    costs[1, 0] = costs[1, 2 + has_way_home :] = math.inf
    costs[2, [0, *range(5, 45)]] = costs[3, [0, *range(5, 45)]] = math.inf
    costs[2, 3] = costs[3, 4] = 500
    costs[2, 4] = math.inf
    vans = ww.Vehicle(name="van", count=8, capacity=8, max_distance=2000)
    fleet = ww.Fleet(costs, demand=1, vehicles=vans, done={"van 1": [1]})
    result = ww.solve(fleet, threads=threads)
    assert not result.unassigned
    assert result.routes["van 1"][:4] == ([1, 2, 3, 4] if has_way_home else [1])
    assert [fault.rule for fault in fleet.violations(result.routes)] == ["forbidden"][has_way_home:]


@pytest.mark.parametrize("seed", range(40))
def test_a_memory_of_another_day_serves_as_many_on_an_overfull_one(seed):
    day = random_day(seed, 4)
    day.pop("prize", None)
    small = (4,) * day["demand"].shape[1]
    day["vehicles"] = [replace(van, capacity=small, reload=None) for van in day["vehicles"]]
    with ww.Memory() as memory:
        memory.solve(
            ww.Fleet(day["durations"], vehicles=[ww.Vehicle(start=depot) for depot in (0, 1)])
        )
        assert_is_best(memory.solve(ww.Fleet(**day)), Judge(day))


@pytest.mark.parametrize("seed", range(60))
def test_larger_days_keep_the_rules_with_and_without_a_memory(seed):
    day = random_day(seed, 14 + seed % 20, vehicles=3 + seed % 12)
    fleet = ww.Fleet(**day)
    with ww.Memory() as memory:
        other = random_day(seed + 1, 14 + seed % 20, vehicles=20)
        memory.solve(ww.Fleet(other["costs"], demand=1, capacity=3), seconds=0.002)
        results = [ww.solve(fleet, seconds=0.02), memory.solve(fleet, seconds=0.02, steady=0.1)]
    for result in results:
        assert not broken(fleet, result.routes)
        assert len(result.unassigned) < len(fleet) - DEPOTS


@pytest.mark.parametrize("seed", range(60))
def test_a_stored_day_is_the_same_day(seed):
    day = random_day(seed, 6)
    if seed % 2:
        day |= {"now": 9, "done": {"v0": [4]}, "shipments": [], "costs": day["durations"]}
    description = ww.Fleet(**day).describe()
    again = ww.Fleet.restore(description).describe()
    assert again.arrays.keys() == description.arrays.keys()
    for name, array in description.arrays.items():
        assert np.array_equal(again.arrays[name], array), name


@pytest.mark.parametrize("seed", range(60))
def test_planning_again_keeps_what_is_done(seed):
    day = random_day(seed, 10, vehicles=5)
    before = ww.solve(ww.Fleet(**day), seconds=0.02).routes
    begun = {vehicle: route[: 1 + seed % 3] for vehicle, route in before.items()}
    done = {vehicle: r[:-1] if r and r[-1] < DEPOTS else r for vehicle, r in begun.items()}
    fleet = ww.Fleet(**day, done=done, now=seed % 20)
    result = ww.solve(fleet, seconds=0.02)
    for vehicle, route in result.routes.items():
        stops = [stop for stop in done[vehicle] if stop >= DEPOTS]
        assert [stop for stop in route if stop >= DEPOTS][: len(stops)] == stops
        for origin, destination, _ in day["shipments"]:
            assert origin not in stops or destination in route or destination in result.unassigned
    table, visited = result.table(), {stop for route in done.values() for stop in route}
    for name, departure in zip(table["name"], table["departure"], strict=True):
        assert name < DEPOTS or name in visited or departure >= seed % 20
    # Only a vehicle that can no longer be back in time may break a rule.
    for violation in broken(fleet, result.routes):
        assert len(result.routes[violation.vehicle]) <= len(done[violation.vehicle]), violation


def test_planning_again_on_great_circles():
    places = [(52, 5), (52.1, 5), (52.1, 5.1)]
    fleet = ww.Fleet(latlon=places, vehicles=1, speed=40, done={"vehicle 1": [2]}, now="9:00")
    assert ww.solve(fleet).solution == [[2, 1]]


@pytest.mark.parametrize(
    ("reload", "done", "message"),
    [(None, [1, 0, 2], "may not reload"), (True, [1, 0, 0, 2], "twice in a row")],
)
def test_a_depot_among_the_visits_done_must_be_a_reload(reload, done, message):
    van = ww.Vehicle(name="van", reload=reload)
    with pytest.raises(ww.InputError, match=message):
        ww.Fleet(xy=[(0, 0), (1, 0), (2, 0)], vehicles=van, done={"van": done})


def test_a_visit_that_is_done_needs_no_skill():
    day = ww.Fleet(xy=[(0, 0), (1, 0), (2, 0)], skills={1: "lift"}, done={"vehicle 1": [1]})
    assert ww.solve(day, seconds=0.05).solution == [[1, 2]]
