"""The kernel's running sums against sums made afresh."""

from itertools import pairwise

import numpy as np
import pytest

from wellworn.fleets.kernels.rings import Rings
from wellworn.fleets.kernels.strings import Strings


def routes_in(successors, stops):
    for depot in range(stops + 1, len(successors)):
        route, node = [], depot
        while (node := successors[node]) != depot:
            route.append(node)
        yield route


@pytest.mark.parametrize("seed", range(24))
def test_every_stop_stays_in_one_route_and_the_best_plan_costs_what_it_says(seed):
    rng = np.random.default_rng(seed)
    stops, vehicles, units = 1 + 2 * seed, 1 + seed % 5, seed % 3
    costs = rng.integers(1, 100, (stops + 1, stops + 1))
    np.fill_diagonal(costs, 0)
    demand = rng.integers(0, 10, (stops + 1, units))
    capacities = rng.integers(10, 20, (vehicles, units)) + 6 * stops // vehicles
    fixed_costs = rng.integers(0, 50, vehicles)
    rings = Rings(costs, demand, capacities, fixed_costs)
    for stop in range(1, stops + 1):
        rings.insert(stop, rings.first_depot)
    nearest = 1 + np.argsort(costs[:, 1:]).astype(np.int32)
    strings = Strings(rings, costs.T.copy(), nearest, seed, trade_rate=0.2 * (seed % 2))
    strings.anneal(500, 20.0, np.full(units, 1000.0))

    for successors in (rings.next, strings.best):
        routes = list(routes_in(successors, stops))
        assert sorted(stop for route in routes for stop in route) == [*range(1, stops + 1)]
    total = 0
    for route, capacity, fixed_cost in zip(routes, capacities, fixed_costs, strict=True):
        assert (demand[route].sum(axis=0) <= capacity).all()
        total += sum(costs[leg] for leg in pairwise([0, *route, 0])) + fixed_cost * bool(route)
    assert strings.best_cost == total
