"""Semi-continuous variables, restated with one integer indicator variable each.

HiGHS has such variables, but lowers their upper bounds to 100,000, which can change the optimum.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from wellworn.milp.program import TOLERANCE, Floats, Mask, Program


class Indicators:
    """`lower * z <= x <= upper * z` makes x zero, or else within its bounds.

    With no upper bound, z is any integer and `2 * lower` stands in: the ranges for
    z = 1, 2, ... then overlap and reach every value from `lower` up.
    """

    def __init__(self, program: Program, semi: Mask) -> None:
        self.stated = program
        self._columns = np.flatnonzero(semi & ((program.lower > 0) | (program.upper < 0)))
        lower, upper = program.lower[self._columns], program.upper[self._columns]
        self._limits = np.where(np.isinf(lower) | np.isinf(upper), np.inf, 1.0)
        self._lower = np.where(np.isinf(lower), 2 * upper, lower)
        self._upper = np.where(np.isinf(upper), 2 * lower, upper)

    def program(self) -> Program:
        """The program with the indicators as its last columns."""
        old, count = self.stated, len(self._columns)
        if not count:
            return old
        picked = sparse.eye_array(len(old.c), format="csr")[self._columns]
        blocks = [
            [old.matrix, None],
            [picked, sparse.diags_array(-self._lower)],
            [-picked, sparse.diags_array(self._upper)],
        ]
        lower, upper = np.r_[old.lower, np.zeros(count)], np.r_[old.upper, self._limits]
        lower[self._columns] = np.minimum(lower[self._columns], 0)
        upper[self._columns] = np.maximum(upper[self._columns], 0)
        return replace(
            old,
            c=np.r_[old.c, np.zeros(count)],
            matrix=sparse.block_array(blocks, format="csc"),
            row_lower=np.r_[old.row_lower, np.zeros(2 * count)],
            row_upper=np.r_[old.row_upper, np.full(2 * count, np.inf)],
            lower=lower,
            upper=upper,
            integer=np.r_[old.integer, np.ones(count, bool)],
        )

    def appended(self, points: Floats) -> Floats:
        """One point, or one in each row, with the indicators that its values call for."""
        sizes = np.abs(points[..., self._columns])
        steps = np.ceil(sizes / np.maximum(np.abs(self._lower), np.abs(self._upper)))
        indicators = np.minimum(steps, self._limits) * (sizes > TOLERANCE)
        return np.concatenate((points, indicators), axis=-1)
