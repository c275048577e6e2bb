"""The exact Held-Karp algorithm: dynamic programming over subsets (also Bellman, 1962)."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray


def cheapest_path(
    costs: NDArray[np.float64],
    departures: NDArray[np.float64],
    arrivals: NDArray[np.float64],
    table: NDArray[np.float64],
) -> list[int]:
    """The cheapest order of all stops, where the first costs a departure and the last an arrival.

    `table[visited, stop]` is filled with the cost of finishing from `stop`, having visited that
    set. Empty if every order costs infinity.
    """
    size = len(costs)
    everything = (1 << size) - 1
    with cython.nogil:
        table[everything, :] = arrivals
        for visited in range(everything - 1, 0, -1):
            for stop in range(size):
                table[visited, stop] = INFINITY
            for following in range(size):
                if not visited >> following & 1:
                    rest = table[visited | 1 << following, following]
                    for stop in range(size):
                        best = costs[stop, following] + rest
                        table[visited, stop] = min(table[visited, stop], best)

    path: list[int] = []
    visited = 0
    while visited < everything:
        best, chosen = INFINITY, -1
        for following in range(size):
            if not visited >> following & 1:
                edge = costs[stop, following] if visited else departures[following]
                total = edge + table[visited | 1 << following, following]
                if total < best:
                    best, chosen = total, following
        if chosen < 0:
            return []
        path.append(chosen)
        visited, stop = visited | 1 << chosen, chosen
    return path
