"""Granular neighbourhoods: the stops that most likely come just before or after each stop.

Proximity is the distance plus the least waiting and lateness between two windows, as in Vidal,
Crainic, Gendreau and Prins (2013).
"""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.routing.vrp.kernels.problem_data import ProblemData


def find_neighbours(
    data: ProblemData,
    neighbours: NDArray[np.int32],
    scores: NDArray[np.float64],
    wait_weight: float,
) -> None:
    """Fill each stop's row, the closest first. `scores` is room for one row."""
    stops, width = neighbours.shape[0], neighbours.shape[1]
    for a in range(stops):
        found = 0
        for step in range(1, stops):  # Outwards from `a`, as close numbers are often close stops.
            b = (a + (step + 1) // 2 * (1 if step % 2 else -1) + stops) % stops
            forth = data.distances[a, b]
            back = forth if data.is_symmetric else data.distances[b, a]
            if found == width and min(forth, back) >= scores[width - 1]:
                continue
            if data.is_timed:
                forth += _misfit(data, a, b, forth, wait_weight)
                back += _misfit(data, b, a, back, wait_weight)
            score = min(forth, back)
            if found == width and score >= scores[width - 1]:
                continue
            i, found = min(found, width - 1), min(found + 1, width)
            while i and scores[i - 1] > score:
                neighbours[a, i], scores[i] = neighbours[a, i - 1], scores[i - 1]
                i -= 1
            neighbours[a, i], scores[i] = b, score


def _misfit(data: ProblemData, a: int, b: int, distance: float, wait_weight: float) -> float:
    """In the unit of distance, of which one takes about `pace`."""
    origin, target = cython.address(data.locations[a]), cython.address(data.locations[b])
    away = origin.service + data.duration(a, b, distance)
    waiting = max(target.opens - away - origin.due, 0.0)
    return (wait_weight * waiting + max(origin.opens + away - target.due, 0.0)) / data.pace
