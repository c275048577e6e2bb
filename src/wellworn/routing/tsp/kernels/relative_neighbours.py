"""Diverse candidate edges for instances without coordinates."""

import numpy as np
from cython.cimports.libc.stdint import INT64_MAX
from numpy.typing import NDArray


def relative_neighbours(
    matrix: NDArray[np.int64], found: NDArray[np.int32], first: int, stop: int
) -> None:
    """Each next neighbour is the nearest node that is no nearer to an earlier one.

    This is the rule of the relative neighbourhood graph (Toussaint, 1980). The nearest nodes may
    all lie in one cluster; these edges leave it.
    """
    size = len(found)
    open_costs = np.empty(size, np.int64)
    for a in range(first, stop):
        open_costs[:] = matrix[a, :size]
        latest = a
        for rank in range(found.shape[1]):
            open_costs[latest] = INT64_MAX
            nearest, lowest = -1, INT64_MAX
            for b in range(size):
                cost = open_costs[b]
                cost = INT64_MAX if matrix[latest, b] < cost else cost
                open_costs[b] = cost
                if cost < lowest:
                    nearest, lowest = b, cost
            if nearest < 0:
                break
            found[a, rank] = latest = nearest
