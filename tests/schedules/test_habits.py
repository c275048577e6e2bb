"""What the memory gives a schedule: a start, and habits by family when no job recurs."""

import numpy as np
import pytest

import wellworn as ww
from benchmarks.shop_days import Plant

FAMILIES = ["white", "cream", "red", "blue", "grey", "black"]
LINES = [ww.Line(name="north"), ww.Line(name="south")]


def day(number, lines=LINES):
    """Every change of family takes as long, so only a habit can prefer one plan to another."""
    rng = np.random.default_rng(number)
    families = [*FAMILIES, *rng.choice(FAMILIES, 12).tolist()]
    return ww.Schedule(
        {a: {b: 1 if a == b else 10 for b in FAMILIES} for a in FAMILIES},
        families={f"{number}-{job}": family for job, family in enumerate(families)},
        duration=rng.integers(10, 40, len(families)),
        lines=lines,
    )


def plan_with(schedule, campaigns):
    family = dict(
        zip(schedule.names, schedule.shop.families.named(schedule.shop.family), strict=True)
    )
    return [[job for own in line for job in family if family[job] == own] for line in campaigns]


def campaigns_in(schedule, plan):
    shop = schedule.shop
    return [list(dict.fromkeys(shop.families.named(shop.family[shop.jobs.rows(j)]))) for j in plan]


def test_the_lines_and_the_order_of_families_are_learned_from_other_jobs():
    usual = [["black", "red", "white", "grey"], ["blue", "cream"]]
    memory = ww.Memory()
    for number in range(3):
        memory.remember(day(number), plan_with(day(number), usual))
    result = memory.solve(day(9), steady=0.02)
    assert campaigns_in(day(9), result.solution) == usual
    assert campaigns_in(day(9), ww.solve(day(9)).solution) != usual
    assert (result.changes.kept, result.changes.jobs_kept, result.changes.added) == (1, 1, [])
    assert any("south usually makes blue, cream" in habit for habit in result.habits)


def test_a_single_line_keeps_its_order_of_families():
    usual, memory = [["grey", "black", "red", "white", "blue", "cream"]], ww.Memory()
    memory.remember(day(0, 1), plan_with(day(0, 1), usual))
    assert campaigns_in(day(1, 1), memory.solve(day(1, 1), steady=0).solution) == usual


def test_a_familys_correction_outlasts_our_own_later_plans():
    memory = ww.Memory()
    proposed = campaigns_in(day(0), memory.solve(day(0)).solution)
    longer = int(len(proposed[1]) > len(proposed[0]))
    proposed[1 - longer].append(moved := proposed[longer].pop())
    memory.remember(day(0), plan_with(day(0), proposed), with_family=True)
    for number in range(1, 5):
        memory.solve(day(number))
    result = memory.solve(day(5))
    assert moved in campaigns_in(day(5), result.solution)[1 - longer]
    assert any(f"A correction gave {moved} to {LINES[1 - longer].name}" in h for h in result.habits)


def test_lines_are_known_by_name_in_any_order():
    usual = [["black", "red", "white"], ["blue", "cream", "grey"]]
    memory = ww.Memory()
    memory.remember(day(0), plan_with(day(0), usual))
    today = day(1, LINES[::-1])
    assert campaigns_in(today, memory.solve(today, steady=0).solution) == usual[::-1]


def test_the_latest_habit_is_recalled_after_many_days():
    memory, old, new = ww.Memory(), [FAMILIES[:3], FAMILIES[3:]], [FAMILIES[3:], FAMILIES[:3]]
    memory.remember_many((day(n), plan_with(day(n), old if n < 100 else new)) for n in range(112))
    assert campaigns_in(day(200), memory.solve(day(200), steady=0).solution) == new


@pytest.mark.parametrize("steady", [0, 0.05, 0.3])
def test_steadiness_costs_no_more_than_it_may(steady):
    plant, memory = Plant(40, 2, seed=1), ww.Memory()
    memory.solve(ww.Schedule(**plant.day()), seconds=0.05)
    plant.churn(0.2)
    costs = []
    result = memory.solve(
        ww.Schedule(**plant.day()), seconds=0.2, steady=steady, progress=costs.append
    )
    assert result.cost <= min(costs) * (1 + steady + 1e-9)
    assert result.changes.extra <= steady + 1e-9
    assert len(result.changes.added) == len(result.changes.dropped) == 8


def test_a_search_starts_from_the_last_plan(counted_clock):
    """The first cost that is reported comes before any annealing."""
    plant, memory = Plant(150, 2, seed=2), ww.Memory()
    memory.solve(ww.Schedule(**plant.day()), seconds=0.05)
    plant.churn(0.02)
    firsts = []
    for solve in (memory.solve, ww.solve):
        costs = []
        solve(ww.Schedule(**plant.day()), seconds=0.005, progress=costs.append)
        firsts.append(costs[0])
    assert firsts[0] < 0.7 * firsts[1]


def test_a_line_that_ran_alone_is_none_of_several():
    with ww.Memory() as memory:
        memory.remember(day(0, 1), plan_with(day(0, 1), [FAMILIES]))
        changes = memory.solve(day(0), seconds=0.02).changes
    assert not changes.handovers and "on their line" not in changes.in_brief()
