"""Fleets with days: the search against enumeration, and a week as it goes on."""

import math

import numpy as np
import pytest

import wellworn as ww
from tests.fleets.week_judge import DAYS, random_week


def served(days):
    return [order for routes in days.values() for route in routes.values() for order in route]


pytestmark = pytest.mark.usefixtures("counted_clock")


@pytest.mark.parametrize("seed", range(90))
def test_the_search_finds_the_best_days_and_routes(seed):
    week = random_week(seed)
    result, (most, least) = ww.solve(week.fleet(), seconds=0.01), week.best()
    assert len(served(result.days)) == most
    assert week.cost(result.days) < math.inf
    if most == len(week.orders):
        assert result.cost == pytest.approx(least)
        assert result.cost == pytest.approx(week.cost(result.days))
    else:
        assert result.solution is None
    for text in (*result.unassigned.values(), *result.notes):
        assert "skill" not in text
        assert "\x1f" not in text


@pytest.mark.parametrize("seed", range(30))
def test_the_checker_agrees_with_the_judge_also_once_the_week_was_stored(seed):
    week, rng = random_week(seed), np.random.default_rng(seed)
    fleet = week.fleet()
    restored = ww.Fleet.restore(stored := fleet.describe())
    assert restored.describe().arrays.keys() == stored.arrays.keys()
    for name, array in restored.describe().arrays.items():
        np.testing.assert_array_equal(array, stored.arrays[name])
    lanes = [(day, own["name"]) for own in week.drivers for day in own["days"]]
    for _ in range(30):
        day, driver = lanes[rng.integers(len(lanes))]
        route = [week.orders[n]["name"] for n in rng.permutation(5)[: rng.integers(1, 4)]]
        plan = {day: {driver: route}}
        for own in (fleet, restored):
            broken = [fault for fault in own.violations(plan) if fault.rule != "unassigned"]
            assert bool(broken) == (week.cost(plan) == math.inf)


@pytest.mark.parametrize("seed", range(45))
def test_a_late_order_on_tuesday_leaves_monday_as_it_was_driven(seed):
    week = random_week(seed, releases=False)
    *early, late = week.orders
    monday = ww.solve(fleet := week.fleet(early), seconds=0.005)
    visits = fleet.as_planned(monday.routes, "Tue")
    result = ww.solve(week.fleet(visits=visits, now="Tue"), seconds=0.01)
    assert result.days["Mon"] == monday.days["Mon"]
    driven = {"Mon": monday.days["Mon"]}
    rest = [own for own in week.orders if own["name"] not in served(driven)]
    most, least = week.best(DAYS[1:], rest)
    assert len(served(result.days)) == len(served(driven)) + most
    if most == len(rest):
        assert result.cost == pytest.approx(week.cost(driven) + least)
    elif late["days"] == ["Mon"]:
        assert result.unassigned[late["name"]] == "no day: it is too late for Mon"


@pytest.mark.parametrize("seed", range(45))
def test_a_week_that_is_planned_again_at_any_time_keeps_its_past_and_its_rules(seed):
    week, rng = random_week(seed), np.random.default_rng(seed)
    fleet = week.fleet()
    result, past = ww.solve(fleet, seconds=0.005), []
    for moment in sorted(rng.choice(3 * 300, 4, replace=False)):
        now = f"{DAYS[moment // 300]} {(450 + moment % 300) // 60}:{(450 + moment % 300) % 60:02}"
        visits = fleet.as_planned(result.routes, now)
        fleet = week.fleet(visits=visits, now=now).revised(start=result.routes)
        before, result = result, ww.solve(fleet, seconds=0.005)
        assert [own for own in past if own not in visits] == []
        past = [own for own in visits if own.left is not None]
        for day in DAYS[: moment // 300]:
            assert result.days[day] == before.days[day]
        assert len(served(result.days)) >= len(served(before.days))
        assert week.cost(result.days) < math.inf
        assert {fault.rule for fault in fleet.violations(result.days)} <= {"unassigned"}
        again = ww.Fleet.restore(fleet.describe())
        assert len(again.violations(result.routes)) == len(result.unassigned)
