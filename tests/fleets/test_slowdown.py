"""Travel times that vary by vehicle and by time of day."""

import math
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

import wellworn as ww
from tests.fleets import order_judge
from tests.fleets.judge import DEPOTS
from tests.fleets.pace_judge import PaceJudge, fleet_of, rush_day
from tests.fleets.test_rules import assert_agrees
from wellworn.cli import main
from wellworn.routing.check import check
from wellworn.routing.vrp.search import Search
from wellworn.routing.vrp.tuning import Tuning

RUSH = {"7:00-9:00": 2, "16:00-18:00": 1.5}
INN = {"costs": [[0, 60], [60, 0]], "names": ["depot", "inn"], "speed": 60}


def times(column="arrival", **arguments):
    return ww.solve(ww.Fleet(**INN | arguments)).table()[column]


def van(**rules):
    return {"vehicles": ww.Vehicle(**rules)}


@pytest.mark.parametrize("seed", [*range(36), 298])
def test_the_checker_and_the_search_agree_with_enumeration(seed):
    day = rush_day(seed, 3 + (seed % 8 == 0))
    fleet = fleet_of(day)
    assert_agrees(fleet, PaceJudge(day, fleet))


def long_day(seed):
    day = rush_day(seed, 20) | {"prize": [None] * DEPOTS + [200] * 20}
    day["vehicles"] = [replace(own, capacity=None, max_stops=None) for own in day["vehicles"]]
    return fleet_of(day)


@pytest.mark.parametrize(("seed", "is_exact"), list(product([*range(30), 322], [True, False])))
def test_long_routes_keep_the_rules_and_cost_what_the_search_says(seed, is_exact):
    instance = long_day(seed).instance
    search = Search(instance, seed, 1, Tuning(exact_departures=20 * is_exact))
    search.start_from([])
    search.kernel.run(100_000, search.scale)
    checked = check(instance, search.best())
    assert not checked.violations
    assert search.accepted.best_cost == pytest.approx(
        checked.cost, rel=0 if is_exact else 0.05, abs=1e-4
    )


@pytest.mark.parametrize("seed", range(16))
def test_orders_share_their_visits_at_any_pace(seed):
    day = order_judge.random_day(seed, 3, own_service=False)
    day["orders"] = [replace(own, prize=100, priority=None) for own in day["orders"]]
    slowdown = {(5, 15): 2, (20, 30): 1.3} if seed % 4 else 1.3
    fleet = fleet_of(day | {"slowdown": slowdown, "service_factors": [0.5, 1.5]})
    plans = (
        [order[:cut], order[cut:end]]
        for order in permutations(own.name for own in day["orders"])
        for end in range(4)
        for cut in range(end + 1)
    )
    best = min(fleet.evaluate(plan) for plan in plans if not fleet.violations(plan))
    assert ww.solve(fleet).cost == pytest.approx(best)


@pytest.mark.parametrize("day", [0, 1, 40])
def test_a_drive_slows_down_on_the_way_on_any_day(day):
    start = 1440 * day + 390
    fleet = ww.Fleet(**INN, slowdown=RUSH, **van(hours=(start, None)))
    (route,) = check(fleet.instance, [np.array([1], np.int32)]).routes
    assert route.timetable.arrivals == pytest.approx(np.add(start, [0, 90, 180]))


def test_a_vehicles_slowdown_multiplies_the_fleets_with_any_source_of_times():
    assert times(slowdown=1.5, **van(slowdown=2)) == ["00:00", "03:00", "06:00"]
    night = van(slowdown={"23:00-1:00": 0.5})
    assert times(slowdown=2, speed=None, durations=[[0, 30], [30, 0]], **night)[1] == "00:30"
    assert times(slowdown=2, speed=None, windows=[None, (0, 500)]) == [0, 120, 240]


def test_a_vehicle_sits_out_the_rush_only_if_that_pays_or_keeps_its_shift():
    day = {"slowdown": RUSH, "column": "departure"}
    assert times(**day, **van(hours="7:00-15:00"))[0] == "07:00"
    assert times(**day, **van(hours="7:00-15:00", shift="2:30"))[0] == "08:00"
    assert times(**day, **van(hours="7:00-15:00", cost_per_hour=20))[0] == "09:00"
    assert times(**day, windows=[None, ("9:30", "11:00")])[0] == "08:00"


def test_a_window_that_the_rush_puts_out_of_reach_is_proved_so():
    day = INN | van(hours="7:00-18:00") | {"windows": [None, (None, "8:30")]}
    result = ww.solve(ww.Fleet(**day, slowdown=RUSH))
    assert result.status == "infeasible"
    assert "none comes before 09:00" in result.unassigned["inn"]
    quick = day | {"windows": [None, (None, "7:45")], "slowdown": {"7:00-8:00": 0.5}}
    assert ww.solve(ww.Fleet(**quick)).status == "feasible"


def test_a_vehicle_under_way_goes_on_at_the_pace_of_the_hour():
    visits = [ww.Visit("van", "depot", left="7:30"), ww.Visit("van", "inn", arrived="8:30")]
    day = {"slowdown": RUSH, "visits": visits, "now": "8:30"} | van(name="van")
    assert times(**day) == ["07:30", "08:30", "09:45"]


@pytest.mark.parametrize("seed", range(6))
def test_a_stored_day_comes_back_with_its_paces(seed):
    fleet = fleet_of(rush_day(seed, 4))
    again = ww.Fleet.restore(fleet.describe())
    for own, other in zip(fleet.instance.vehicles, again.instance.vehicles, strict=True):
        assert (own.pace, own.service_factor) == (other.pace, other.service_factor)


def test_no_slowdown_is_described_as_before():
    plain, same = (ww.Fleet(**INN, slowdown=own).describe() for own in (None, {"7:00-9:00": 1}))
    assert plain.arrays.keys() == same.arrays.keys()
    assert {"paces", "service factors"}.isdisjoint(plain.arrays)


@pytest.mark.parametrize(
    "text",
    [
        "7:00-9:00=2,16:00-18:00=1.5",
        " 07:00 – 09:00 = 2; 16:00-18:00=1,5 ",
        "7 am to 9 am=2.0 16:00-18:00=1.5,",
    ],
)
def test_hours_may_be_typed(text):
    typed, given = (ww.Fleet(**INN, slowdown=own).instance.types[0] for own in (text, RUSH))
    assert typed.pace == given.pace


@pytest.mark.parametrize(
    ("slowdown", "message"),
    [
        (0, "from 0.1 to 10"),
        ([1.2, 1.5], "from 0.1 to 10"),
        ({"7:00-9:00": math.nan}, "from 0.1 to 10"),
        ("7:00-9:00", "such as 7:00-9:00=1.5"),
        ("7:00-9:00=slow", "such as 7:00-9:00=1.5"),
        ({"morning": 2}, "no span of the day"),
        ({"7-9": 2}, "no span of the day"),
        ({"7:00-7:00": 2}, "more than 0"),
        ({(25_200, 32_400): 2}, "at most 24 hours"),
        ({"7:00-9:00": 2, "8:00-10:00": 2}, "overlap"),
        ({"22:00-8:00": 2, "7:00-9:00": 2}, "overlap"),
    ],
)
def test_what_is_no_slowdown_is_refused(slowdown, message):
    with pytest.raises(ww.InputError, match=message):
        ww.Fleet(**INN, slowdown=slowdown)


def test_the_command_and_a_table_of_vehicles_take_slowdowns(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day.csv").write_text("name,x,y\ndepot,0,0\ninn,60,0\n")
    line = "solve day.csv --vehicles vans.csv --speed 60 --out plan.csv --slowdown 7:00-9:00=2"
    for cell, arrival in (("", "09:00"), ("1,5", "09:30"), ("8:00-12:00=2", "09:30")):
        (tmp_path / "vans.csv").write_text(f"Name;Hours;Slowdown\nAnn;7:00-18:00;{cell}\n")
        assert main([*line.split(), "--slowdown", "16:00-18:00=1.5"]) == 0
        assert arrival in (tmp_path / "plan.csv").read_text()
    (tmp_path / "vans.csv").write_text("Name,Slowdown\nAnn,1.2\nBob,slow\n")
    assert main(line.split())
    assert "vans.csv, line 3" in capsys.readouterr().err
