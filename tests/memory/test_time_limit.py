"""The memory's work never costs the search its time, and no limit costs the answer its sense."""

import time

import numpy as np
import pytest

import wellworn as ww


def nearest_neighbour_cost(matrix):
    order, is_left = [0], np.arange(len(matrix)) > 0
    while is_left.any():
        order.append(np.where(is_left, matrix[order[-1]], np.inf).argmin())
        is_left[order[-1]] = False
    return matrix[order, np.roll(order, -1)].sum()


@pytest.mark.parametrize("misled", [False, True])
@pytest.mark.parametrize("costs", ["points", "plane", "directed"])
def test_a_tour_with_no_time_is_at_least_greedy(path, costs, misled):
    rng = np.random.default_rng(0)
    points = rng.random((1500, 2))
    matrix = (
        rng.random((1500, 1500)) if costs == "directed" else np.hypot(*(points[:, None] - points).T)
    )
    tour = ww.Tour(xy=points) if costs == "points" else ww.Tour(matrix)
    with ww.Memory(path) as memory:
        if misled:
            memory.remember(tour, tour.names)
        result = memory.solve(tour, seconds=0)
    assert result.cost <= nearest_neighbour_cost(matrix)
    assert "Searched" not in result.explain()


def test_a_slow_recall_leaves_the_search_its_time(probe, monkeypatch):
    delays, clock = [], time.perf_counter

    class Large(probe):
        def describe(self):
            delays.append(5000)
            return super().describe()

        def search(self, experience, options):
            self.remaining = options.remaining
            return super().search(experience, options)

    monkeypatch.setattr(time, "perf_counter", lambda: clock() + sum(delays))
    ww.Memory().solve(problem := Large(), seconds=1000)
    assert 800 < problem.remaining <= 900
