import numpy as np
import pytest

import wellworn as ww

WORLD = np.random.default_rng(0).uniform(-50, 50, (70, 2))


def day(seed, order=slice(None), world=WORLD):
    rng = np.random.default_rng(seed)
    stops = np.append(0, 1 + rng.choice(69, 60, replace=False))[order]
    return ww.Fleet(xy=world[stops], names=stops, depot=0, demand=1 + stops % 5, capacity=40)


def test_the_order_of_the_input_changes_nothing():
    assert ww.solve(day(1)).solution == ww.solve(day(1, slice(None, None, -1))).solution


def test_similar_days_help_and_other_places_with_the_same_names_do_not():
    with ww.Memory() as memory:
        for seed in range(5):
            memory.solve(day(seed))
        assert len(memory.solve(day(9), remember=False).helped) == 5
        elsewhere = day(9, world=WORLD[::-1])
        result = memory.solve(elsewhere)
    assert not result.helped
    assert result.cost == ww.solve(elsewhere).cost


def test_no_answer_is_worse_than_a_plan_that_was_given():
    good = ww.solve(day(1))
    with ww.Memory() as memory:
        memory.remember(day(1), good.solution)
        assert memory.solve(day(1), seconds=0).cost <= good.cost


@pytest.mark.parametrize("seed", range(3))
def test_steady_plans_keep_vehicles_and_order_within_the_price(seed):
    with ww.Memory() as memory:
        usual = memory.solve(day(seed)).solution[::-1]
        memory.remember(day(seed), usual)
        free = memory.solve(day(seed + 5), remember=False)
        steady = memory.solve(day(seed + 5), steady=0.08)
    assert steady.changes.extra <= 0.08
    assert steady.cost <= 1.1 * free.cost
    assert steady.changes.kept > max(free.changes.kept, 0.85)
    before, now = (
        {stop: vehicle for vehicle, route in enumerate(plan) for stop in route}
        for plan in (usual, steady.solution)
    )
    others = {stop for stop in before.keys() & now.keys() if before[stop] != now[stop]}
    assert set(steady.changes.reassigned) == others
    assert len(others) <= 6
    assert set(steady.changes.added) == now.keys() - before.keys()


def test_a_recalled_plan_is_where_the_search_starts():
    """No case is valid as it stands, and with no time to search only adapting one can help."""
    with ww.Memory() as memory:
        memory.solve(day(1))
        fewer = day(1, slice(-2))
        cold, warm = ww.solve(fewer, seconds=0), memory.solve(fewer, seconds=0)
    assert "an adapted case" in warm.explain()
    assert warm.cost < 1.03 * ww.solve(fewer).cost < cold.cost


def test_a_steady_vehicle_keeps_its_number_when_another_stays_at_home():
    xy, names = [(0, 0), (5, 0), (-5, 0), (-5, 1)], ["depot", *"abc"]
    with ww.Memory() as memory:
        memory.remember(ww.Fleet(xy=xy, names=names, demand=1, capacity=2), [["a"], ["c", "b"]])
        fewer = ww.Fleet(xy=xy[:1] + xy[2:], names=["depot", *"bc"], demand=1, capacity=2)
        assert memory.solve(fewer, steady=0.01, remember=False).solution == [[], ["c", "b"]]
        assert memory.solve(fewer).solution == [["c", "b"]]


def test_ctrl_c_keeps_the_best_plan_so_far():
    def interrupt(_):
        raise KeyboardInterrupt

    result = ww.solve(day(1), progress=interrupt)
    assert result.interrupted
    assert result.status == "feasible"
