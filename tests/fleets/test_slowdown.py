"""Travel times that vary by vehicle and by time of day."""

import math
import os

import pytest

import wellworn as ww
from tests.fleets.pace_judge import PaceJudge, fleet_of, rush_day
from tests.fleets.test_rules import assert_is_best, broken


@pytest.mark.parametrize("seed", range(int(os.environ.get("N", 60))))
def test_the_checker_and_the_search_agree_with_enumeration(seed):
    day = rush_day(seed, 3 + (seed % 4 == 0))
    fleet = fleet_of(day)
    judge = PaceJudge(day, fleet)
    for number in range(2):
        for route in judge.routes(number):
            cost, routes = judge.route_cost(number, route), {f"v{number}": route}
            halves = any((a in route) > (b in route) for a, b, _ in day["shipments"])
            assert halves or bool(broken(fleet, routes)) == (cost == math.inf), routes
            if cost < math.inf and not fleet.violations(routes):
                assert fleet.evaluate(routes) == pytest.approx(judge.score(route, cost)[1]), routes
    assert_is_best(ww.solve(fleet), judge)
