"""Starts that a plan holds to: for a crew, within a frozen horizon, and with `steady`."""

import pickle
import random
from dataclasses import replace

import pytest

import wellworn as ww
from tests.schedules.factory_judge import random_factory
from tests.schedules.test_factories import times_of


def one_crew(day=""):
    """The crew is best left idle for ten minutes, until the rush order can start."""
    return ww.Schedule(
        operations={
            "long": [ww.Operation("mix", duration={"M1": "8 h"}, needs={"crew": 1})],
            "rush": [ww.Operation("mix", duration={"M2": "30 min"}, needs={"crew": 1})],
        },
        release={"rush": f"{day}6:10"},
        due={"rush": f"{day}7:00", "long": f"{day}20:00"},
        resources={"crew": 1},
        now=f"{day}6:00",
    )


@pytest.mark.parametrize("day", ["", "2027-03-01 "])
def test_a_crew_waits_for_a_more_urgent_operation(day):
    result = ww.solve(schedule := one_crew(day))
    assert (result.cost, result.status) == (0, "optimal")
    assert result.table()["start"] == [f"{day}06:40", f"{day}06:10"]
    for plan in (result.solution, result.routes, pickle.loads(pickle.dumps(result.solution))):
        assert schedule.evaluate(plan) == 0
    assert schedule.evaluate([list(own) for own in result.solution]) == 7.5 * 60
    assert [run.job for run in schedule.as_planned(result.solution, f"{day}6:20").runs] == [
        "rush/mix"
    ]


def test_a_memory_gives_back_the_starts_too(tmp_path):
    schedule = one_crew("2027-03-01 ")
    with ww.Memory() as memory:
        memory.remember(schedule, ww.solve(schedule).solution)
        memory.export(tmp_path / "export.zip")
    with ww.Memory() as memory:
        memory.load(tmp_path / "export.zip")
        [(problem, plan)] = memory.plans()
        assert problem.evaluate(plan) == 0


def solved(seed):
    """It has no cleaning, which may fall due elsewhere once an order is gone."""
    day = random_factory(seed, 18) | {"after": {}}
    day["lines"] = [replace(line, clean_after=None) for line in day["lines"]]
    schedule, memory = ww.Schedule(**day), ww.Memory()
    plan = memory.solve(schedule, seconds=0.05).solution
    return day, schedule, memory, plan, times_of(schedule, plan)


def without(day, job):
    by_job = (key for key, own in day.items() if isinstance(own, dict) and job in own)
    return day | {key: {j: own for j, own in day[key].items() if j != job} for key in by_job}


@pytest.mark.parametrize("by_memory", [False, True])
@pytest.mark.parametrize("seed", range(700, 720))
def test_a_cancelled_order_moves_nothing_within_the_frozen_horizon(seed, by_memory):
    day, schedule, memory, plan, times = solved(seed)
    gone = random.Random(seed).choice([*day["operations"]])
    until = max(end for _, end in times.values()) // 2
    if by_memory:
        later = ww.Schedule(**without(day, gone), frozen_until=until)
        result = memory.solve(later, seconds=0.02)
    else:
        later = schedule.revised(without=[gone], start=plan, frozen_until=until)
        result = ww.solve(later, seconds=0.02)
    again = times_of(later, result.solution)
    early = [name for name in again if times[name][0] < until]
    assert {name: again[name] for name in early} == {name: times[name] for name in early}


@pytest.mark.parametrize("seed", range(720, 735))
def test_steady_moves_nothing_if_nothing_has_changed(seed):
    _, schedule, memory, plan, times = solved(seed)
    later = schedule.as_planned(plan, max(end for _, end in times.values()) // 4)
    for result in (
        ww.solve(later, seconds=0.02, steady=0.9, seed=1),
        memory.solve(schedule, seconds=0.02, steady=0.9, seed=2),
    ):
        assert times_of(result.problem, result.solution) == times


@pytest.mark.parametrize("seed", range(700, 720))
def test_a_frozen_plan_goes_on_through_a_breakdown(seed):
    day, schedule, _, plan, times = solved(seed)
    rng, end = random.Random(seed), max(end for _, end in times.values())
    now, line = int(end // 4), rng.choice(day["lines"]).name
    stop = now, now + rng.randint(2, 20)
    later = schedule.as_planned(plan, now).revised(down={line: [stop]})
    free = ww.solve(later, seconds=0.05)
    frozen = ww.solve(later.revised(frozen_until=end * 3 // 4), seconds=0.05)
    assert frozen.unassigned.keys() <= free.unassigned.keys()
    assert (frozen.solution is None) == (free.solution is None)


def two_mixers():
    mix = [ww.Operation("mix", duration={"M1": 60, "M2": 200})]
    schedule = ww.Schedule(operations=dict.fromkeys("ABC", mix), due=dict.fromkeys("ABC", 500))
    return schedule, {"M1": ["A/mix", "B/mix", "C/mix"]}


def test_frozen_work_leaves_a_line_that_has_stopped():
    schedule, plan = two_mixers()
    later = schedule.as_planned(plan, 60).revised(down={"M1": [(60, 600)]}, frozen_until=180)
    assert sorted(ww.solve(later).routes["M2"]) == ["B/mix", "C/mix"]


def test_steady_keeps_start_times_when_an_order_is_cancelled():
    schedule, plan = two_mixers()
    later = schedule.revised(without=["A"], start=plan)
    assert ww.solve(later, steady=0.05).table()["start"] == [60, 120]
    assert min(ww.solve(later).table()["start"]) == 0
