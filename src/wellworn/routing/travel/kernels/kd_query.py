"""Nearest-neighbour and quadrant-neighbour queries on a k-d tree (Bentley, 1990)."""

import cython
from cython.cimports.libc.math import INFINITY, sqrt

from wellworn.routing.travel.kernels.kdtree import KdTree
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists

ANYWHERE = -1


class KdQuery:
    """Fills the rows of `found` for nodes first to stop - 1. Each thread needs its own."""

    def __init__(self, tree: KdTree, found: NeighbourLists) -> None:
        self.tree, self.found = tree, found

    def nearest(self, first: int, stop: int) -> None:
        with cython.nogil:
            for node in range(first, stop):
                self._stand(node, node, ANYWHERE)
                self._search(1, 0, self.tree.size)

    def fill_quadrants(self, nearest: NeighbourLists, first: int, stop: int) -> None:
        """Search each quadrant that holds none of a node's `nearest`. A node has four rows."""
        with cython.nogil:
            for row in range(4 * first, 4 * stop):
                self._stand(row // 4, row, row % 4)
                seen = False
                for rank in range(nearest.width):
                    seen |= self._sees(nearest.nodes[self.node, rank])
                if not seen:
                    self._search(1, 0, self.tree.size)

    def _stand(self, node: int, row: int, quadrant: int) -> None:
        """Begin a query at `node`. `reach` is the squared radius of the search ball."""
        self.node, self.row, self.quadrant, self.reach = node, row, quadrant, INFINITY
        self.x, self.y = self.tree.points[node, 0], self.tree.points[node, 1]
        self.z = self.tree.points[node, 2]

    def _search(self, cell: int, first: int, stop: int) -> None:
        axis, middle = self.tree.axes[cell], (first + stop) // 2
        if axis < 0:
            self._scan(first, stop)
            return
        here = self.tree.points[self.node, axis]
        is_upper = 1 if here > self.tree.boxes[2 * cell, axis + 3] else 0
        for turn in range(2):  # The nearer half first, which shortens the reach.
            half = 2 * cell + (is_upper ^ turn)
            is_home = first <= self.node < stop and not turn  # That needs no measuring.
            if is_home or self._distance_to(half) < self.reach:
                self._search(half, middle if half & 1 else first, stop if half & 1 else middle)

    def _scan(self, first: int, stop: int) -> None:
        for other in range(first, stop):
            x, y = self.tree.points[other, 0] - self.x, self.tree.points[other, 1] - self.y
            z = self.tree.points[other, 2] - self.z
            square = x * x + y * y + z * z
            if square < self.reach and other != self.node and self._faces(x, x, y, y):
                self.found.offer(self.row, other, cython.cast(cython.longlong, sqrt(square)))
                bar = cython.cast(cython.double, self.found.bar(self.row))
                self.reach = bar * bar

    def _distance_to(self, cell: int) -> float:
        """The squared distance to a cell's box, or infinity if it lies outside the quadrant."""
        west, east = self.tree.boxes[cell, 0] - self.x, self.tree.boxes[cell, 3] - self.x
        south, north = self.tree.boxes[cell, 1] - self.y, self.tree.boxes[cell, 4] - self.y
        if not self._faces(east, west, north, south):
            return INFINITY
        x, y = max(west, -east, 0.0), max(south, -north, 0.0)
        z = max(self.tree.boxes[cell, 2] - self.z, self.z - self.tree.boxes[cell, 5], 0.0)
        return x * x + y * y + z * z

    def _sees(self, other: int) -> bool:
        if other < 0:
            return False
        x, y = self.tree.points[other, 0] - self.x, self.tree.points[other, 1] - self.y
        return self._faces(x, x, y, y)

    def _faces(self, east: float, west: float, north: float, south: float) -> bool:
        """Whether a box reaches into the quadrant. Each quadrant owns one of its two borders.

        They count anticlockwise from the north-east. The box's sides are measured from the node.
        """
        if self.quadrant == ANYWHERE:
            return True
        if self.quadrant == 0:
            return east > 0 and north >= 0
        if self.quadrant == 1:
            return west <= 0 and north > 0
        if self.quadrant == 2:
            return west < 0 and south <= 0
        return east >= 0 and south < 0
