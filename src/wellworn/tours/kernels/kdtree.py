"""Nearest points, anywhere or within one quadrant, without a matrix.

SciPy's tree has no quadrant search, and importing it takes longer than most solves.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, sqrt
from numpy.typing import NDArray

from wellworn.tours.kernels.shortlist import Shortlist

LEAF_SIZE = 8
ANYWHERE = -1


class KdTree:
    """Sorts the points in place, so that each cell is a range of them and neighbours are close.

    Cell c holds cells 2c and 2c + 1. Its box is the lowest x, y and z, then the highest.
    """

    def __init__(self, points: NDArray[np.float64]) -> None:
        self.size, self.points = len(points), points
        self.rows = np.arange(self.size, dtype=np.int32)
        self.boxes = np.empty((4 * (self.size // LEAF_SIZE + 1), 6))
        self._split(1, 0, self.size)

    @property
    def order(self) -> NDArray[np.int32]:
        """Where each point stood before sorting."""
        return np.asarray(self.rows)

    def nearest(self, found: Shortlist, quadrant: int, first: int, stop: int) -> None:
        """List the nearest points for nodes first to stop - 1. Quadrants are 0 to 3, or -1."""
        self.found, self.quadrant = found, quadrant
        with cython.nogil:
            for node in range(first, stop):
                self.node, self.reach = node, INFINITY
                self.x, self.y = self.points[node, 0], self.points[node, 1]
                self.z = self.points[node, 2]
                self._search(1, 0, self.size)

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

    def _search(self, cell: int, first: int, stop: int) -> None:
        if stop - first <= LEAF_SIZE:
            for other in range(first, stop):
                x, y = self.points[other, 0] - self.x, self.points[other, 1] - self.y
                z = self.points[other, 2] - self.z
                square = x * x + y * y + z * z
                if square < self.reach and other != self.node and self._faces(x, x, y, y):
                    self.found.offer(self.node, other, cython.cast(cython.longlong, sqrt(square)))
                    bar = cython.cast(cython.double, self.found.bar(self.node))
                    self.reach = bar * bar
            return
        middle = (first + stop) // 2
        lower, upper = self._distance_to(2 * cell), self._distance_to(2 * cell + 1)
        if upper < lower and upper < self.reach:
            self._search(2 * cell + 1, middle, stop)
        if lower < self.reach:
            self._search(2 * cell, first, middle)
        if lower <= upper and upper < self.reach:
            self._search(2 * cell + 1, middle, stop)

    def _distance_to(self, cell: int) -> float:
        """The squared distance to a cell's box, or infinity if it lies outside the quadrant."""
        west, east = self.boxes[cell, 0] - self.x, self.boxes[cell, 3] - self.x
        south, north = self.boxes[cell, 1] - self.y, self.boxes[cell, 4] - self.y
        if not self._faces(east, west, north, south):
            return INFINITY
        x, y = max(west, -east, 0.0), max(south, -north, 0.0)
        z = max(self.boxes[cell, 2] - self.z, self.z - self.boxes[cell, 5], 0.0)
        return x * x + y * y + z * z

    def _faces(self, east: float, west: float, north: float, south: float) -> bool:
        """Whether a box reaches into the quadrant. Each quadrant owns one of its two borders."""
        if self.quadrant == ANYWHERE:
            return True
        if self.quadrant == 0:
            return east > 0 and north >= 0
        if self.quadrant == 1:
            return west <= 0 and north > 0
        if self.quadrant == 2:
            return west < 0 and south <= 0
        return east >= 0 and south < 0
