"""Tours with a memory: recall, habit, steadiness, calibration and interruption."""

from itertools import pairwise

import numpy as np
import pytest

import wellworn as ww

WORLD = np.random.default_rng(0).random((500, 2))


def day(seed, stops=150, customers=170, **options):
    names = np.array([0, *np.random.default_rng(seed).permutation(range(1, customers))[:stops]])
    return ww.Tour(xy=WORLD[names], names=names, start=0, **options)


def legs(plan):
    return set(pairwise([*plan, plan[0]]))


def test_recall_goes_by_overlap_and_not_by_age():
    memory = ww.Memory()
    memory.solve(day(1, label="monday"))
    for seed in range(3):
        memory.solve(day(seed, customers=500))
    result = memory.solve(day(2))
    assert result.helped[0][0].label == "monday"
    assert "monday" in result.explain()


def test_the_order_of_the_rows_does_not_matter():
    memory = ww.Memory()
    for shuffle in (np.random.default_rng(seed).permutation(40) for seed in range(3)):
        costs = np.linalg.norm(WORLD[shuffle, None] - WORLD[shuffle], axis=2)
        memory.solve(ww.Tour(xy=WORLD[shuffle], names=shuffle))
        memory.solve(ww.Tour(costs, names=map(str, shuffle)))
    assert len(memory) == 2


def test_a_case_that_fits_only_by_half_is_not_used():
    circle = np.exp(2j * np.pi * np.arange(200) / 200)
    pairs = WORLD[:100].repeat(2, axis=0) + np.tile([[0, 0], [1e-4, 0]], (100, 1))
    memory = ww.Memory()
    memory.solve(ww.Tour(xy=np.column_stack((circle.real, circle.imag))))
    assert not memory.solve(ww.Tour(xy=pairs)).helped


def test_no_time_still_gives_a_searched_loop():
    points = np.random.default_rng(0).random((3_000, 2))
    for threads in (1, 2):
        assert (
            ww.solve(ww.Tour(xy=points), seconds=0, threads=threads).cost < 1.3 * 0.72 * 3_000**0.5
        )


def test_no_time_still_mends_a_recalled_loop():
    angles = 2 * np.pi * np.arange(200) / 200
    circle = ww.Tour(xy=np.column_stack((np.cos(angles), np.sin(angles))))
    memory = ww.Memory()
    memory.remember(circle, [*range(60), *range(139, 59, -1), *range(140, 200)])
    ring = ww.Tour(circle.sites.subset(np.arange(199)))
    result = memory.solve(ring, seconds=0)
    assert result.helped
    assert result.cost < ring.evaluate([*range(60), *range(139, 59, -1), *range(140, 199)]) - 1


def test_unrelated_problems_with_the_same_names_are_not_used():
    memory = ww.Memory()
    memory.solve(ww.Tour(xy=WORLD[:200]))
    other = ww.Tour(xy=WORLD[200:400])
    result = memory.solve(other)
    assert not result.helped
    assert result.solution == ww.solve(other).solution


def test_a_poor_memory_does_not_trap_the_search():
    memory = ww.Memory()
    for seed in range(20):
        memory.remember(day(seed), ww.solve(day(seed), method="myopic").solution)
    assert memory.solve(day(99)).cost <= ww.solve(day(99)).cost * 1.002


@pytest.mark.parametrize("stops", [10, 150])
@pytest.mark.parametrize("backwards", [False, True])
def test_direction_follows_habit(stops, backwards):
    yesterday, today = (day(seed, stops, stops + 3) for seed in (1, 2))
    plan = ww.solve(yesterday).solution[:: -1 if backwards else 1]
    memory = ww.Memory()
    memory.remember(yesterday, plan)
    answer = memory.solve(today).solution
    assert len(legs(answer) & legs(plan)) > len(legs(answer[::-1]) & legs(plan))


@pytest.mark.parametrize("closed", [True, False])
def test_steady_plans_keep_their_legs_within_their_price(closed):
    kept = []
    for seed in range(6):
        yesterday, today = (
            day(s, 150, 161, closed=closed) for s in (seed, seed + 100)
        )  # 13% change.
        memory = ww.Memory()
        usual = memory.solve(yesterday).solution
        best = memory.solve(today, remember=False)
        steady = memory.solve(today, steady=0.02)
        assert steady.cost <= best.cost * 1.02
        assert steady.changes.extra == pytest.approx(steady.cost / best.cost - 1, abs=1e-9)
        both = set(usual) & set(today.names)
        before, after = ([s for s in plan if s in both] for plan in (usual, steady.solution))
        shared = set(pairwise(before + before[:closed]))
        kept.append(len(shared & set(pairwise(after + after[:closed]))) / len(shared))
        assert steady.changes.kept == pytest.approx(kept[-1])
        assert set(steady.changes.added) == set(today.names) - set(usual)
    assert np.mean(kept) >= 0.95


def test_a_steady_plan_that_costs_more_is_not_optimal():
    line = ww.Tour(xy=[(0, 0), (100, 0), (101, 0), (200, 0), (300, 0)], start=0, closed=False)
    memory = ww.Memory()
    memory.remember(line, [0, 2, 1, 3, 4])
    steady, tight = memory.solve(line, steady=0.01), memory.solve(line, steady=0.001)
    assert (steady.solution, steady.status, steady.bound) == ([0, 2, 1, 3, 4], "feasible", 300)
    assert (tight.solution, tight.status) == ([0, 1, 2, 3, 4], "optimal")
    assert tight.changes.moved in ([1], [2])


def test_claims_need_evidence_and_then_hold():
    memory = ww.Memory()
    tours = [day(seed, 60, 80) for seed in range(60)]
    results = [memory.solve(tour, confidence=0.8) for tour in tours]
    assert results[0].status == "feasible"
    claims = [(t, r) for t, r in zip(tours, results, strict=True) if r.status == "probably-optimal"]
    assert len(claims) >= 25
    assert np.mean([r.cost <= ww.solve(t).cost * 1.0001 for t, r in claims]) >= 0.7

    today = day(1000, 60, 80)
    region = memory.predict(today, confidence=0.8)
    assert region.confidence == 0.8
    assert region.size < 60 * 8
    assert memory.solve(today, confidence=0.8, remember=False).solution in region
    assert today.names not in region


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_gives_the_best_so_far(threads):
    seen = []

    def press_ctrl_c(cost):
        seen.append(cost)
        if len(seen) == 2:
            raise KeyboardInterrupt

    memory = ww.Memory()
    result = memory.solve(ww.Tour(xy=WORLD), seconds=60, threads=threads, progress=press_ctrl_c)
    assert result.interrupted
    assert result.cost <= seen[-1] * (1 + 1e-12)
    assert len(memory) == 1
