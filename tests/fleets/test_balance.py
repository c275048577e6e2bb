"""Equal days and required vehicles, with the work measured apart from the library."""

import math
from itertools import pairwise, permutations
from statistics import pstdev

import numpy as np
import pytest

import wellworn as ww
from tests.fleets.judge import Judge, random_day
from wellworn.routing.vrp import engine, order_engine
from wellworn.routing.vrp.tuning import Tuning

SERVICE = 10


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    for module in (engine, order_engine):
        monkeypatch.setattr(module, "Tuning", lambda: Tuning(work_per_stop=60_000))


def points(seed, stops):
    return np.vstack(([0, 0], np.random.default_rng(seed).uniform(-10, 10, (stops, 2))))


def town(seed=0, stops=42, vans=None, **more):
    """Two vans' worth of orders and a little more, so that the cheapest third route is tiny."""
    arguments = {
        "xy": points(seed, stops),
        "names": ["depot", *(f"s{n}" for n in range(1, stops + 1))],
        "demand": [0] + [1] * stops,
        "capacity": stops // 2 - 1,
        "service": SERVICE,
        "speed": 60,
        "vehicles": vans or [ww.Vehicle(name=name) for name in ("Ann", "Bo", "Cy", "Di")],
    }
    return ww.Fleet(**arguments | more)


def length(xy, rows):
    return sum(math.dist(xy[a], xy[b]) for a, b in pairwise([0, *rows, 0]))


def rows_of(route):
    return [int(name[1:]) for name in route]


def hours(result, seed=0, stops=42):
    xy, routes = points(seed, stops), filter(None, result.routes.values())
    return [(length(xy, rows_of(route)) + SERVICE * len(route)) / 60 for route in routes]


def sizes(result):
    return {name: len(route) for name, route in result.routes.items() if route}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("threads", [1, 2])
def test_the_same_vans_share_the_hours_within_the_allowance(seed, threads):
    plain = ww.solve(town(seed))
    equal = ww.solve(town(seed), balance=0.1, threads=threads)
    told = equal.balance
    assert len(hours(equal, seed)) == len(hours(plain, seed)) == 3
    assert told.after.deviation == pytest.approx(pstdev(hours(equal, seed)))
    assert told.after.most == pytest.approx(max(hours(equal, seed)))
    assert told.after.deviation < pstdev(hours(plain, seed)) / 3
    assert told.extra_cost <= 0.1
    assert equal.cost / (1 + told.extra_cost) == pytest.approx(plain.cost)
    assert str(told) in equal.explain()
    assert plain.balance is None


@pytest.mark.parametrize("seed", range(4))
def test_no_route_is_longer_than_its_stops_need(seed):
    result = ww.solve(town(seed, 16), balance=0.5)
    xy = points(seed, 16)
    assert result.balance.extra_cost > 0
    for rows in map(rows_of, result.routes.values()):
        assert length(xy, rows) == pytest.approx(min(length(xy, own) for own in permutations(rows)))


def test_nothing_is_paid_where_only_a_detour_would_look_equal():
    day = town(
        stops=12, capacity=9, pinned={f"s{n}": "Ann" if n < 9 else "Bo" for n in range(1, 13)}
    )
    result = ww.solve(day, balance=0.9)
    assert result.cost == pytest.approx(ww.solve(day).cost)
    assert result.balance.after == result.balance.before


def test_work_is_shared_by_shift_and_by_capacity():
    vans = [ww.Vehicle(name="full", shift="8:00"), ww.Vehicle(name="half", hours=("8:00", "12:00"))]
    day = town(stops=42, vans=vans, capacity=40, balance_by="stops")
    assert sizes(ww.solve(day, balance=0.5)) == {"full": 28, "half": 14}
    vans = [ww.Vehicle(name="truck", capacity=40), ww.Vehicle(name="van", capacity=16)]
    result = ww.solve(town(vans=vans, balance_by="load"), balance=0.5)
    assert sizes(result) == {"truck": 30, "van": 12}
    assert result.balance.after.deviation == pytest.approx(0)


def test_required_vans_go_out_and_then_get_their_share():
    day = town(vans=[ww.Vehicle(name="van", count=6, required=True)], balance_by="stops")
    assert len(sizes(ww.solve(day))) == len(sizes(ww.solve(day, seconds=0))) == 6
    assert {*sizes(ww.solve(day, balance=0.9)).values()} == {7}
    again = ww.Fleet.restore(day.describe())
    assert (again.balance_by, again.instance.required) == ("stops", [*range(6)])
    assert "required" not in town().describe().arrays


def test_a_required_van_that_can_serve_nothing_is_explained_and_the_rest_is_planned():
    vans = [ww.Vehicle(name="van", count=3), ww.Vehicle(name="bike", capacity=0.5, required=True)]
    result = ww.solve(town(vans=vans), balance=0.1)
    assert (result.status, result.unassigned) == ("infeasible", {})
    assert "bike is required, but each stop is too heavy for it." in result.notes
    assert min(sizes(result).values()) > 8
    few = ww.solve(town(stops=4, vans=[ww.Vehicle(count=6, required=True)]))
    assert "is required, but there is work for 4 of 6 required vehicles." in few.explain()
    assert len(sizes(few)) == 4


def test_a_required_van_takes_one_of_a_sites_orders():
    orders = [ww.Order(f"o{n}", f"s{1 + n // 2}", demand=1) for n in range(60)]
    vans = [ww.Vehicle(name="van", capacity=60), ww.Vehicle(name="bike", capacity=1, required=True)]
    day = town(stops=30, vans=vans, demand=None, orders=orders)
    assert sizes(ww.solve(day)) == {"van": 59, "bike": 1}


@pytest.mark.parametrize("begun", ["Ann", "Cy"])
def test_a_required_van_goes_out_on_a_day_under_way_unless_it_has_broken_down(begun):
    vans = [ww.Vehicle(name=name, required=True) for name in ("Ann", "Bo", "Cy", "Di")]
    day = town(stops=8, vans=vans, demand=None, capacity=None, done={begun: ["s1"]})
    result = ww.solve(day.revised(broken_down={"Di": "0:05"}, now="0:10"))
    assert result.status == "feasible"
    assert sizes(result).keys() == {"Ann", "Bo", "Cy"}


def test_a_habit_keeps_no_required_van_at_home():
    def day(required):
        vans = [ww.Vehicle(name="Ann"), ww.Vehicle(name="Bo", required=required)]
        return town(stops=10, vans=vans, capacity=10)

    with ww.Memory() as memory:
        memory.remember(day(False), {"Ann": [f"s{n}" for n in range(1, 11)]})
        assert memory.solve(day(True), steady=0.05).routes["Bo"]


def test_corrections_hold_and_the_cheapest_plan_stays_the_best_case():
    with ww.Memory() as memory:
        first = memory.solve(day := town())
        longest, other, _ = sorted(sizes(first), key=sizes(first).get, reverse=True)
        edited = {name: [*route] for name, route in first.routes.items()}
        edited[longest][0], edited[other][0] = edited[other][0], edited[longest][0]
        edited[longest][5:7] = edited[longest][6:4:-1]
        memory.remember(day, edited, proposed=first.solution)
        assert len(memory.corrections()) >= 2
        best = memory.solve(day, remember=False)
        equal = memory.solve(day, steady=0.02, balance=0.08)
        assert not equal.unkept
        assert equal.balance.after.deviation < equal.balance.before.deviation / 2
        assert equal.cost <= best.cost * 1.1
        assert equal.changes.extra <= 0.02 + 1e-9
    with ww.Memory() as memory:
        assert memory.solve(day, balance=0.1).cost > first.cost * 1.01
        assert memory.solve(day, seconds=0).cost <= first.cost * 1.005


def test_drivers_keep_their_rounds_and_a_habit_of_the_order_lengthens_none():
    day = town()
    with ww.Memory() as memory:
        usual = {name: sorted(route) for name, route in ww.solve(day).routes.items()}
        memory.remember(day, usual)
        before, after = (
            memory.solve(day, remember=False, steady=0, balance=own) for own in (None, 0.1)
        )
    for name, route in after.routes.items():
        others = [len({*route} & {*own}) for own in before.routes.values()]
        assert len({*route} & {*before.routes[name]}) >= max(others) / 2
        xy, rows = points(0, 42), rows_of(route)
        assert not route or length(xy, rows) <= ww.solve(ww.Tour(xy=xy[[0, *rows]])).cost + 1e-6


def test_what_is_done_counts_and_stays():
    done = [f"s{n}" for n in range(1, 11)]
    day = town(demand=None, capacity=None, done={"Ann": done, "Bo": ["s11"]}, balance_by="stops")
    result = ww.solve(day, balance=0.9)
    assert sizes(result) == {"Ann": 21, "Bo": 21}
    assert result.routes["Ann"][:10] == done


def test_a_locked_route_stays_and_planning_again_changes_nothing():
    first = ww.solve(day := town(), balance=0.1)
    assert ww.solve(day.revised(start=first.solution), balance=0.1).routes == first.routes
    locked = {"Di": ["s1", "s2", "s3"]}
    assert ww.solve(day.revised(locked=locked), balance=0.2).routes["Di"] == locked["Di"]


def test_optional_stops_are_not_dropped_to_shorten_a_day():
    day = town(prize=1000)
    assert not ww.solve(day, balance=0.9).unassigned


def test_a_day_with_too_few_orders_for_its_required_drivers_is_named():
    orders = [
        ww.Order(f"o{n}", f"s{n}", demand=1, days=["Mon" if n > 1 else "Tue"]) for n in range(1, 9)
    ]
    vans = [ww.Vehicle(name=name, required=True) for name in ("Ann", "Bo")]
    result = ww.solve(town(stops=8, vans=vans, demand=None, orders=orders, days=["Mon", "Tue"]))
    assert result.status == "infeasible"
    assert "on Tue is required, but that day there is work for 1 of 2 required" in result.explain()


def test_each_day_of_a_week_is_evened_out_and_has_its_required_drivers():
    orders = [
        ww.Order(f"o{n}", f"s{n}", demand=1, days=["Mon" if n <= 30 else "Tue"])
        for n in range(1, 43)
    ]
    vans = [ww.Vehicle(name=name, required=True) for name in ("Ann", "Bo")]
    vans.append(ww.Vehicle(name="Cy", required=True, days="Mon"))
    week = town(vans=vans, demand=None, orders=orders, days=["Mon", "Tue"], balance_by="stops")
    days = ww.solve(week, balance=0.9).days.values()
    assert [[*map(len, own.values())] for own in days] == [[10, 10, 10], [6, 6]]


@pytest.mark.parametrize("seed", range(45))
def test_any_rules_hold_within_the_allowance(seed):
    day = random_day(seed, 4) | {"balance_by": ("hours", "stops", "load")[seed % 3]}
    fleet, judge = ww.Fleet(**day), Judge(day)
    plain, equal = ww.solve(fleet), ww.solve(fleet, balance=0.3)
    assert (equal.solution is None) == (plain.solution is None)
    assert equal.balance.after.deviation <= equal.balance.before.deviation
    assert plain.solution is None or equal.cost <= 1.3 * plain.cost + 1e-9
    for number, route in enumerate(map(tuple, equal.routes.values())):
        if route and min(route) >= 2 and plain.solution is not None:
            least = min(judge.route_cost(number, own) for own in permutations(route))
            assert judge.route_cost(number, route) == pytest.approx(least)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ww.solve(town(), balance=3), "share below 1"),
        (lambda: ww.solve(ww.Tour(xy=points(0, 5)), balance=0.03), "only a fleet"),
        (lambda: town(balance_by="km"), "'hours', 'stops' or 'load'"),
        (lambda: ww.solve(ww.Fleet(xy=points(0, 5), balance_by="load"), balance=0), "no loads"),
        (lambda: town(vans=[ww.Vehicle(count=None, required=True)]), "need a count"),
        (lambda: town(vans=[ww.Vehicle(required="no")]), "True or False"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ww.InputError, match=cause):
        call()
