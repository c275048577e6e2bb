"""With `same_time`, regular customers keep their time of day."""

from dataclasses import replace

import numpy as np
import pytest

import wellworn as ww
from tests.plans.firms import NAMES, Orders, Vans
from wellworn.routing.check import check
from wellworn.routing.model.solutions import plan_of

pytestmark = pytest.mark.usefixtures("counted_clock")


@pytest.fixture(params=[Vans, Orders])
def firm(request):
    return request.param()


def day(firm, number, names=NAMES, wage=0, closes="17:00", **rules):
    vans = [ww.Vehicle(name=n, hours=("7:00", closes), cost_per_hour=wage) for n in firm.lanes]
    service = dict.fromkeys(names, "20 min")
    return firm.day(number, names, speed=40, service=service, vehicles=vans, **rules)


@pytest.fixture
def memory(firm):
    memory = ww.Memory()
    memory.remember(day(firm, 0), firm.plan(day(firm, 0), firm.usual))
    return memory


def shifts(firm, result):
    """How many minutes earlier or later than on the first day each customer is served."""

    def times(own):
        table = own.table()
        rows = zip(table["name"], table["arrival"], strict=True)
        return {n: 60 * int(t[:2]) + int(t[3:]) for n, t in reversed([*rows]) if n in NAMES}

    first = times(day(firm, 0).result_of(firm.plan(day(firm, 0), firm.usual)))
    return [abs(time - first[name]) for name, time in times(result).items()]


THIN = [name for name in NAMES if name[1] in "034"]


def test_they_keep_it_on_a_day_with_fewer_stops(firm, memory):
    options = {"steady": 0.3, "seconds": 0.02, "remember": False}
    plain = memory.solve(day(firm, 1, THIN), **options)
    assert max(shifts(firm, plain)) > 15 and plain.changes.times_kept is None
    result = memory.solve(day(firm, 1, THIN, same_time="15 min"), **options)
    assert max(shifts(firm, result)) <= 15 and result.changes.times_kept == 1
    assert result.changes.waiting > 0
    assert f"adds {result.changes.waiting / 60:.1f} working hours" in result.explain()


@pytest.mark.parametrize(
    ("minutes", "words"),
    [(0, "no working time"), (1, "1 working minute"), (90, "1.5 working hours")],
)
def test_a_short_wait_is_not_told_as_zero_hours(firm, memory, minutes, words):
    today = day(firm, 1)
    changes = memory.usual(today).changes(firm.plan(today, firm.usual))
    [line] = replace(changes, times_kept=1, waiting=minutes).on_times()
    assert line.endswith(f"Waiting for it adds {words}.")


def test_paid_hours_never_wait(firm, memory):
    today = day(firm, 1, THIN, wage=30, same_time="15 min")
    result = memory.solve(today, steady=0.3, seconds=0.02)
    assert result.changes.waiting == 0
    assert result.cost == pytest.approx(today.result_of(result.routes).cost)


def test_no_wait_breaks_a_rule_and_the_share_is_true(firm, memory):
    today = day(firm, 1, THIN, closes="9:20", same_time="15 min")
    result = memory.solve(today, steady=0.3, seconds=0.02)
    assert result.solution and max(filter(None, result.table()["arrival"])) <= "09:20"
    kept = sum(shift <= 15 for shift in shifts(firm, result)) / len(THIN)
    assert result.changes.times_kept == pytest.approx(kept) and kept < 1


def test_without_steady_it_changes_nothing(firm, memory):
    plain, timed = (
        memory.solve(day(firm, 1, THIN, **rules), seconds=0.02, remember=False).table()
        for rules in ({}, {"same_time": "15 min"})
    )
    assert list(plain["arrival"]) == list(timed["arrival"])


def test_it_must_be_a_length_of_time(firm):
    with pytest.raises(ww.InputError, match="must be more than 0"):
        day(firm, 0, same_time=0)
    with pytest.raises(ww.InputError, match="needs a day with a speed"):
        firm.day(0, same_time="15 min")


@pytest.mark.parametrize("seed", range(5))
def test_a_plan_that_waits_can_be_carried_out(seed):
    """All stops reach their span together, some of them a rounding error early."""
    places = np.random.default_rng(seed).uniform(0, 20, (20, 2))
    van = ww.Vehicle(name="Ann", hours="6:00-22:00")
    fleet = ww.Fleet(xy=places, speed=37, service=7.3, vehicles=[van], same_time=15)
    plan = {"Ann": [*range(1, 20)]}
    starts = check(fleet.instance, plan_of(fleet.instance, plan)).routes[0].timetable.starts
    later = fleet.revised(usual_times={str(stop): starts[stop] + 100 for stop in plan["Ann"]})
    done = later.revised(visits=later.as_planned(plan, "21:00"), now="21:00")
    assert {state for state, _ in done.states().values()} == {"delivered"}
