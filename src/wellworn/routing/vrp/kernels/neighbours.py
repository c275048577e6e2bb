"""Granular neighbourhoods: the stops that most likely come just before or after each stop.

Proximity is the distance plus the least waiting and lateness between two windows, as in Vidal,
Crainic, Gendreau and Prins (2013).
"""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.routing.vrp.kernels.problem_data import ProblemData


def score_neighbours(
    data: ProblemData, first: int, scores: NDArray[np.float64], wait_weight: float
) -> None:
    """The proximity of each stop from `first` on, by row, to every stop."""
    for row in range(scores.shape[0]):
        a = first + row
        for b in range(scores.shape[1]):
            forth, back = data.distances[a, b], data.inward[a, b]
            if data.is_timed:
                forth += _misfit(data, a, b, forth, wait_weight)
                back += _misfit(data, b, a, back, wait_weight)
            scores[row, b] = min(forth, back)


def _misfit(data: ProblemData, a: int, b: int, distance: float, wait_weight: float) -> float:
    """How badly the times of two stops fit together, as a distance."""
    origin, target = cython.address(data.locations[a]), cython.address(data.locations[b])
    away = origin.service + data.duration(a, b, distance)
    waiting = max(target.opens - away - origin.due, 0.0)
    lateness = max(origin.opens + away - target.due, 0.0)
    return (wait_weight * waiting + lateness) / data.time_per_distance
