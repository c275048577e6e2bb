"""A k-d tree (Bentley, 1975), to find near points without a distance matrix.

SciPy's tree has no quadrant search, and importing it takes longer than most solves.
"""

import numpy as np
from numpy.typing import NDArray

LEAF_SIZE = 8


class KdTree:
    """Sorts the points in place, so that each cell is a range of them and neighbours are close.

    Cell c holds cells 2c and 2c + 1, split along its axis, unless that is -1.
    Its box is the lowest x, y and z, then the highest.
    """

    def __init__(self, points: NDArray[np.float64]) -> None:
        self.size, self.points = len(points), points
        self.rows = np.arange(self.size, dtype=np.int32)
        cells = 4 * (self.size // LEAF_SIZE + 1)
        self.boxes, self.axes = np.empty((cells, 6)), np.full(cells, -1, np.int32)
        self._split(1, 0, self.size)

    @property
    def order(self) -> NDArray[np.int32]:
        """Where each point stood before sorting."""
        return np.asarray(self.rows)

    def _split(self, cell: int, first: int, stop: int) -> None:
        widest, width = 0, 0.0
        for axis in range(3):
            low = high = self.points[first, axis]
            for i in range(first, stop):
                low, high = min(low, self.points[i, axis]), max(high, self.points[i, axis])
            self.boxes[cell, axis], self.boxes[cell, axis + 3] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if stop - first > LEAF_SIZE:
            middle = (first + stop) // 2
            self.axes[cell] = widest
            self._select(first, stop - 1, middle, widest)
            self._split(2 * cell, first, middle)
            self._split(2 * cell + 1, middle, stop)

    def _select(self, first: int, last: int, middle: int, axis: int) -> None:
        """Hoare's selection: put the median along `axis` at `middle`, with the lower before it."""
        while first < last:
            pivot = self.points[middle, axis]
            i, j = first, last
            while i <= j:
                while self.points[i, axis] < pivot:
                    i += 1
                while self.points[j, axis] > pivot:
                    j -= 1
                if i <= j:
                    self.rows[i], self.rows[j] = self.rows[j], self.rows[i]
                    for k in range(3):
                        self.points[i, k], self.points[j, k] = self.points[j, k], self.points[i, k]
                    i, j = i + 1, j - 1
            if j < middle:
                first = i
            if middle < i:
                last = j
