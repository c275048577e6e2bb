"""Legs that lead off in different directions, from a matrix that has no directions."""

import numpy as np
from cython.cimports.libc.stdint import INT64_MAX
from numpy.typing import NDArray


def find_spokes(
    matrix: NDArray[np.int64],
    spokes: NDArray[np.int32],
    open_costs: NDArray[np.int64],
    first: int,
    stop: int,
) -> None:
    """Each spoke goes to the nearest node that is no nearer to an earlier spoke's end.

    The nearest nodes may all lie in one cluster; spokes are the legs that leave it.
    """
    size = len(open_costs)
    for a in range(first, stop):
        open_costs[:] = matrix[a, :size]
        spoke = a
        for rank in range(spokes.shape[1]):
            open_costs[spoke] = INT64_MAX
            nearest, lowest = -1, INT64_MAX
            for b in range(size):
                cost = open_costs[b]
                cost = INT64_MAX if matrix[spoke, b] < cost else cost
                open_costs[b] = cost
                if cost < lowest:
                    nearest, lowest = b, cost
            if nearest < 0:
                break
            spokes[a, rank] = spoke = nearest
