"""The distance function of both engines, in integers: gains are exact, so no search can cycle."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, asin, fabs, sqrt
from numpy.typing import NDArray

MATRIX, STRAIGHT, SPHERE, MANHATTAN, MAXIMUM = 0, 1, 2, 3, 4
SHAPES = {"straight": STRAIGHT, "sphere": SPHERE, "manhattan": MANHATTAN, "maximum": MAXIMUM}
SERIES_REACH = 0.1
"""In radii. Up to here, 640 km on Earth, the series for an arc is right to 9 digits."""
NO_HABIT = np.empty(0, np.int32)


class Costs:
    """Costs from a matrix or from points. Node penalties shift every tour by the same amount."""

    def __init__(self, size: int, joint: int, directed: bool) -> None:
        """`joint` is the dummy node that closes an open path into a tour, or -1."""
        self.size, self.joint, self.directed = size, joint, directed
        self.leaving = self.entering = np.zeros(size, np.int64)
        self.habit, self.bonus = NO_HABIT, 0

    def use_matrix(self, matrix: NDArray[np.int64]) -> None:
        self.shape, self.matrix = MATRIX, matrix

    def use_points(
        self,
        points: NDArray[np.float64],
        joining: NDArray[np.int64],
        shape: str,
        unit: int,
        rounding: float,
        radius: float,
    ) -> None:
        """Distances are floored to multiples of `unit` after adding `rounding` of one.

        Points have three coordinates. `joining` is the cost between the joint and each node.
        """
        self.shape, self.points, self.joining = SHAPES[shape], points, joining
        self.unit, self.grain, self.rounding = unit, 1.0 / unit, rounding
        self.curvature = 0.25 / radius**2 if radius else 0.0
        self.usual_square = INFINITY if self.shape == STRAIGHT else (SERIES_REACH * radius) ** 2

    def penalised(self, leaving: NDArray[np.int64], entering: NDArray[np.int64]) -> "Costs":
        twin = self._copy()
        twin.leaving, twin.entering = leaving, entering
        return twin

    def favouring(self, habit: NDArray[np.int32], bonus: int) -> "Costs":
        """Directed costs in which the edge from each node a to `habit[a]` is `bonus` cheaper."""
        twin = self._copy()
        twin.directed, twin.habit, twin.bonus = True, habit, bonus
        return twin

    @property
    def penalties(self) -> NDArray[np.int64]:
        """A copy of each node's penalty for leaving it, and of that for entering it."""
        return np.array([self.leaving, self.entering])

    def between(self, a: int, b: int) -> int:
        cost = self._measure(a, b) + self.leaving[a] + self.entering[b]
        return cost - self.bonus if self.bonus and self.habit[a] == b else cost

    def plain(self, a: int, b: int) -> int:
        """The cost with no penalty or bonus."""
        return self._measure(a, b)

    def _measure(self, a: int, b: int) -> int:
        """The usual cases, short enough for the compiler to copy into both callers."""
        if self.shape == MATRIX:
            return self.matrix[a, b]
        if a == self.joint or b == self.joint:
            return self.joining[a + b - self.joint]
        x = self.points[a, 0] - self.points[b, 0]
        y = self.points[a, 1] - self.points[b, 1]
        z = self.points[a, 2] - self.points[b, 2]
        square = x * x + y * y + z * z
        if square < self.usual_square:
            # On a sphere the arc exceeds the chord, by a series in the sine of half its angle.
            sine2 = square * self.curvature
            arc = self.grain * (1 + sine2 * (1.0 / 6 + sine2 * (3.0 / 40)))
            units = sqrt(square) * arc
        else:
            units = self._unusual(x, y, z) * self.grain
        return cython.cast(cython.longlong, units + self.rounding) * self.unit

    def _unusual(self, x: float, y: float, z: float) -> float:
        if self.shape == MANHATTAN:
            return fabs(x) + fabs(y) + fabs(z)
        if self.shape == MAXIMUM:
            return max(fabs(x), fabs(y), fabs(z))
        sine = sqrt((x * x + y * y + z * z) * self.curvature)
        return asin(min(sine, 1.0)) / sqrt(self.curvature)

    def length(self, loop: NDArray[np.int32]) -> int:
        """The cost of a closed tour, with no penalty or bonus."""
        total = self.plain(loop[len(loop) - 1], loop[0])
        for i in range(1, len(loop)):
            total += self.plain(loop[i - 1], loop[i])
        return total

    def of_legs(self, origins: NDArray[np.int32], targets: NDArray[np.int32]) -> NDArray[np.int64]:
        costs = np.empty(len(origins), np.int64)
        self._fill(origins, targets, costs)
        return costs

    def _fill(
        self, origins: NDArray[np.int32], targets: NDArray[np.int32], costs: NDArray[np.int64]
    ) -> None:
        for leg in range(len(costs)):
            costs[leg] = self.between(origins[leg], targets[leg])

    def _copy(self) -> "Costs":
        twin = Costs(self.size, self.joint, self.directed)
        twin.shape, twin.leaving, twin.entering = self.shape, self.leaving, self.entering
        if self.shape == MATRIX:
            twin.matrix = self.matrix
        else:
            twin.points, twin.joining = self.points, self.joining
            twin.curvature, twin.usual_square = self.curvature, self.usual_square
            twin.unit, twin.grain, twin.rounding = self.unit, self.grain, self.rounding
        return twin
