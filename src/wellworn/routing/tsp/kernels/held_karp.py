"""The exact Held-Karp algorithm: dynamic programming over subsets (also Bellman, 1962)."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray


def cheapest_path(costs: NDArray[np.float64]) -> list[int]:
    """The cheapest way from the last node through all others and back. Empty if it is infinite."""
    size = len(costs) - 1
    table = np.empty((1 << size, size))  # By the set visited and the stop, the cost of finishing.
    everything = (1 << size) - 1
    with cython.nogil:
        table[everything, :] = costs[:size, size]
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
    visited, stop = 0, size
    while visited < everything:
        best, chosen = INFINITY, -1
        for following in range(size):
            if not visited >> following & 1:
                total = costs[stop, following] + table[visited | 1 << following, following]
                if total < best:
                    best, chosen = total, following
        if chosen < 0:
            return []
        path.append(chosen)
        visited, stop = visited | 1 << chosen, chosen
    return path
