"""Many legs at once, for the code that plans in NumPy."""

import numpy as np
from numpy.typing import NDArray

from wellworn.tours.kernels.costs import Costs


def fill_legs(costs: Costs, origins: NDArray[np.int32], table: NDArray[np.int64]) -> None:
    """Row i gets the cost from `origins[i]` to each node that has a column."""
    for i in range(len(origins)):
        for node in range(table.shape[1]):
            table[i, node] = costs.plain(origins[i], node) if origins[i] != node else 0
