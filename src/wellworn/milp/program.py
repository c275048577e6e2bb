"""A mixed-integer program as plain arrays, with its feasibility check and its scaling."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Box: TypeAlias = tuple[Floats, Floats]

TOLERANCE = 2e-6
"""How far a value may miss a bound: HiGHS's own 1e-6, and as much again for rounding."""
RELATIVE_TOLERANCE = 1e-9
ROUNDING_SHARE = 1e-3
"""A miss within this share of those tolerances is mere rounding."""
MAX_ROW_BOUND = 2**28
"""Floats much larger lie farther apart than that tolerance, and HiGHS cuts off solutions."""
ABSOLUTE_GAP = 1e-6
COST_TOLERANCE = 1e-7
"""HiGHS takes a smaller cost, or difference of costs, for zero, however far a variable can move."""
SMALL_COST = 2**-10
"""HiGHS knows a smaller cost to fewer than four digits."""
COST_RANGE = 2**50
"""No unit suits two costs that differ by this factor."""


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise `c @ x + offset` within the bounds on `x` and on `matrix @ x`."""

    c: Floats
    offset: float
    matrix: sparse.csc_array
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Mask

    def cost(self, x: Floats) -> float:
        return float((self.c * x).sum() + self.offset)  # `@` would wake BLAS's threads.

    def without_costs(self) -> Self:
        return replace(self, c=np.zeros_like(self.c), offset=0.0)

    def with_rows(self, rows: sparse.sparray, lower: float, upper: float) -> Self:
        return replace(
            self,
            matrix=sparse.vstack([self.matrix, rows], format="csc"),
            row_lower=np.r_[self.row_lower, np.full(rows.shape[0], lower)],
            row_upper=np.r_[self.row_upper, np.full(rows.shape[0], upper)],
        )

    def only_rows(self, kept: Mask) -> Self:
        if kept.all():
            return self
        lower, upper = self.row_lower[kept], self.row_upper[kept]
        return replace(self, matrix=self.matrix[kept], row_lower=lower, row_upper=upper)

    def redundant_rows(self) -> Mask:
        """Those that no point within the variables' bounds can even touch."""
        is_free = np.isinf(self.lower) | np.isinf(self.upper)
        lower, upper = np.where(is_free, 0, [self.lower, self.upper])
        middle = self.matrix @ (lower + upper) / 2
        reach = self.magnitudes @ np.where(is_free, np.inf, np.abs(upper - lower) / 2)
        reach += TOLERANCE + RELATIVE_TOLERANCE * (self.magnitudes @ (abs(lower) + abs(upper)))
        return (middle - reach > self.row_lower) & (middle + reach < self.row_upper)

    def rounded(self, x: Floats) -> Floats:
        """Without the noise that a solver leaves on integers, bounds and zeros."""
        return np.where(self.integer, np.round(x), np.clip(x, self.lower, self.upper)) + 0.0

    def broken_bounds(self, points: Floats) -> Mask:
        """Which values are out of bounds or fractional, for one point or for one in each row."""
        slack = TOLERANCE + RELATIVE_TOLERANCE * np.abs(points)
        inside = (points >= self.lower - slack) & (points <= self.upper + slack)
        return ~inside | self.integer & (np.abs(points - np.round(points)) > TOLERANCE)

    def broken_rows(self, points: Floats, share: float = 1.0) -> Mask:
        """Which rows are missed by more than a `share` of the tolerance."""
        activity = (self.matrix @ points.T).T
        slack = TOLERANCE * self.row_units
        slack = share * (slack + RELATIVE_TOLERANCE * (self.magnitudes @ np.abs(points).T).T)
        return ~((activity >= self.row_lower - slack) & (activity <= self.row_upper + slack))

    def allows(self, x: Floats) -> bool:
        return not (self.broken_bounds(x).any() or self.broken_rows(x).any())

    @cached_property
    def magnitudes(self) -> sparse.csc_array:
        matrix = self.matrix
        return sparse.csc_array((np.abs(matrix.data), matrix.indices, matrix.indptr), matrix.shape)

    @cached_property
    def row_units(self) -> Floats:
        """Row scale factors, for solving and for checking, as tolerances are absolute."""
        largest = np.zeros(self.matrix.shape[0])
        np.maximum.at(largest, self.matrix.indices, self.magnitudes.data)
        units = np.where((largest > 0) & (largest < 2**-6), _power_of_two(largest), 1.0)
        limits = np.minimum(np.abs(self.row_lower), np.abs(self.row_upper))
        huge = (limits > MAX_ROW_BOUND) & (limits < np.inf)
        return np.where(huge, _power_of_two(limits / MAX_ROW_BOUND), units)

    @cached_property
    def cost_unit(self) -> float:
        """The objective's scale factor, which is finer if small costs could change the optimum."""
        sizes = np.abs(self.c)
        if not sizes.any():
            return 1.0
        unit = _usual_unit(sizes[sizes > 0])
        small = (sizes > sizes.max() / COST_RANGE) & (sizes < SMALL_COST * unit)
        errors = np.minimum(sizes[small] / unit, COST_TOLERANCE) * (self.upper - self.lower)[small]
        if errors.sum() <= ABSOLUTE_GAP:
            return unit
        return float(_power_of_two(sizes[small].min() / SMALL_COST))

    @cached_property
    def dropped_costs(self) -> Mask:
        """Costs too small for HiGHS at any scale that suits the largest. It gets 0 for them."""
        sizes = np.abs(self.c)
        limit = min(10 * COST_TOLERANCE * self.cost_unit, sizes.max(initial=0) / COST_RANGE)
        return (sizes > 0) & (sizes <= limit)

    @cached_property
    def dropped_bound(self) -> float:
        """A lower bound on the dropped costs' total, which is added to every dual bound."""
        dropped = self.dropped_costs
        return float(self.c[dropped] @ np.where(self.c > 0, self.lower, self.upper)[dropped])


def _usual_unit(sizes: Floats) -> float:
    if (typical := np.median(sizes)) < 2**-6:
        return float(_power_of_two(min(max(typical, sizes.max() / COST_RANGE), 1)))
    return float(_power_of_two(sizes.min())) if sizes.min() > 2**20 else 1.0


def _power_of_two(sizes: ArrayLike) -> Floats:
    """The largest at or below each size. Dividing by one loses no digits."""
    return np.ldexp(0.5, np.frexp(sizes)[1])
