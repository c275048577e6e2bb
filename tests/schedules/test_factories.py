"""Routings, waits, resources, pauses and cleaning: the checker and the search against a judge."""

import random
from dataclasses import replace

import numpy as np
import pytest

import wellworn as ww
from tests.schedules.factory_judge import Judge, random_factory
from wellworn.core.kernels.rng import Rng
from wellworn.scheduling.check import check
from wellworn.scheduling.engine.factory_encoding import FactoryEncoding
from wellworn.scheduling.engine.kernels.critical_path import CriticalPath
from wellworn.scheduling.engine.kernels.factory_data import FactoryData
from wellworn.scheduling.engine.kernels.shop_data import ShopData
from wellworn.scheduling.engine.kernels.shop_graph import ShopGraph
from wellworn.scheduling.engine.list_search import ListSearch
from wellworn.scheduling.engine.list_starts import dispatched
from wellworn.scheduling.engine.tuning import Tuning


def times_of(schedule, plan):
    timetable = schedule.timetable(plan)
    return dict(zip(schedule.names, zip(timetable.start, timetable.end, strict=True), strict=True))


@pytest.mark.parametrize("seed", range(60))
def test_a_plan_that_the_checker_passes_keeps_every_rule(seed):
    judge, schedule = Judge(day := random_factory(seed, 6)), ww.Schedule(**day)
    every = list(judge.plans())
    for plan in random.Random(seed).sample(every, min(len(every), 25)):
        timetable, times = schedule.timetable(plan), times_of(schedule, plan)
        assert bool(timetable.violations) == any(judge.faults(plan, times)), plan
        if not timetable.violations:
            assert timetable.costs == pytest.approx(judge.costs(plan, times)), plan


@pytest.mark.parametrize("seed", range(100, 130))
def test_everything_starts_as_early_as_it_can(seed):
    day = random_factory(seed, crews=False)
    if ww.Schedule(**day).shop.is_contended:  # An operation that is put off is not split to fit.
        day["pausable"] = dict.fromkeys(day["pausable"], False)
    judge, schedule = Judge(day), ww.Schedule(**day)
    every = list(judge.plans())
    for plan in random.Random(seed).sample(every, min(len(every), 6)):
        times = None if schedule.violations(plan) else times_of(schedule, plan)
        assert times == judge.earliest(plan), plan


@pytest.mark.parametrize("seed", range(200, 260))
def test_the_search_finds_the_best_plan(seed):
    judge, schedule = Judge(day := random_factory(seed)), ww.Schedule(**day)
    best, result = judge.optimum(), ww.solve(schedule, seed=seed)
    assert result.cost == pytest.approx(best)
    if best is None:
        assert result.unassigned
    else:
        assert not list(judge.faults(result.solution, times_of(schedule, result.solution)))


@pytest.mark.parametrize("seed", range(300, 320))
def test_a_stored_factory_comes_back_as_itself(seed):
    schedule = ww.Schedule(**random_factory(seed, 8))
    with ww.Memory() as memory:
        result = memory.solve(schedule)
        restored = list(memory.problems())
    assert len(restored) == (result.solution is not None)
    for problem in restored:
        assert times_of(problem, result.solution) == times_of(schedule, result.solution)
        ours, theirs = schedule.describe().arrays, problem.describe().arrays
        assert {key: own.tolist() for key, own in ours.items()} == {
            key: own.tolist() for key, own in theirs.items()
        }


@pytest.mark.parametrize("seed", range(400, 420))
def test_a_plan_that_is_carried_out_keeps_its_times_and_can_be_improved(seed):
    judge, schedule = Judge(day := random_factory(seed, 20)), ww.Schedule(**day)
    if (plan := (first := ww.solve(schedule, seconds=0.03)).solution) is None:
        assert first.unassigned
        return
    times = times_of(schedule, plan)
    assert not list(judge.faults(plan, times))
    later = schedule.as_planned(plan, until := max(end for _, end in times.values()) // 3)
    result = ww.solve(later, seconds=0.03)
    again = times_of(later, result.solution)
    assert not list(judge.faults(result.solution, again))
    assert all(again[name] == own for name, own in times.items() if own[0] < until)


@pytest.mark.parametrize("seed", range(500, 540))
def test_pauses_and_times_by_line_are_proved_optimal(seed):
    day = random_factory(seed, crews=False)
    day["lines"] = [replace(line, clean_after=None) for line in day["lines"]]
    for steps in day["operations"].values():
        steps[:] = [replace(step, wait=None) for step in steps]
    judge, schedule = Judge(day), ww.Schedule(**day)
    sound = (plan for plan in judge.plans() if not schedule.violations(plan))
    best = min(judge.costs(plan, judge.earliest(plan))[day["objective"]] for plan in sound)
    result = ww.solve(schedule, seed=seed)
    assert (result.cost, result.status) == (pytest.approx(best), "optimal")


@pytest.mark.parametrize("seed", range(600, 610))
def test_the_critical_path_times_plans_as_the_checker_does(seed):
    day = random_factory(seed, 30, crews=False) | {"objective": "makespan", "after": {}}
    day["lines"] = [ww.Line(name=line.name, first=line.first) for line in day["lines"]]
    for steps in day["operations"].values():
        steps[:] = [replace(step, wait=step.wait and step.wait[0]) for step in steps]
    encoding, tuning = FactoryEncoding(ww.Schedule(**day).shop), Tuning()
    search = ListSearch(encoding, FactoryData(ShopData(encoding), encoding), seed, tuning)
    search.rank_by(("makespan",), {})
    _, first = search.start_from(next(dispatched(search)))
    tabu = CriticalPath(ShopGraph(search.data, 1e-6), Rng(seed), tuning)
    tabu.start_from(*search.best()[:2])
    tabu.run(200_000)
    search.start_from(search.listing(np.array(tabu.starts), np.array(tabu.lines)))
    assert check(encoding.shop, search.best_plan()).cost == pytest.approx(tabu.best)
    assert tabu.best < first
