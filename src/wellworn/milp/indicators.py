"""Semi-continuous variables and special ordered sets, restated with integer indicator variables.

HiGHS has no such sets. It has such variables, but lowers their upper bounds to 100,000, which can
change the optimum.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from wellworn.core.problem import Array
from wellworn.milp.program import TOLERANCE, Box, Floats, Mask, Program
from wellworn.milp.sos import OrderedSets


class Indicators:
    """`lower * z <= x <= upper * z` makes x zero, or else within its bounds.

    With no upper bound, z is any integer and `2 * lower` stands in: the ranges for
    z = 1, 2, ... then overlap and reach every value from `lower` up.

    A set has a binary for each window of neighbours that may be nonzero together, and picks one.
    """

    def __init__(self, program: Program, semi: Mask, sets: OrderedSets) -> None:
        self.stated, self._sets = program, sets
        self._columns = np.flatnonzero(semi & ((program.lower > 0) | (program.upper < 0)))
        lower, upper = program.lower[self._columns], program.upper[self._columns]
        self._limits = np.where(np.isinf(lower) | np.isinf(upper), np.inf, 1.0)
        self._lower = np.where(np.isinf(lower), 2 * upper, lower)
        self._upper = np.where(np.isinf(upper), 2 * lower, upper)

    def program(self) -> Program:
        """The program with the indicators as its last columns, and their rows as its last rows."""
        program, sets = self.stated, self._sets
        if count := len(self._columns):
            lower, upper = program.lower.copy(), program.upper.copy()
            lower[self._columns] = np.minimum(lower[self._columns], 0)
            upper[self._columns] = np.maximum(upper[self._columns], 0)
            program = replace(program, lower=lower, upper=upper)
            ranges, own = (self._lower, self._upper), sparse.eye_array(count)
            program = _switched(program, self._columns, ranges, own, self._limits)
        if sets:
            covers, choices = sets.windows()
            limits = np.ones(covers.shape[1])
            program = _switched(program, sets.columns, sets.ranges(program), covers, limits)
            others = sparse.csc_array((len(sets), len(program.c) - len(limits)))
            program = program.with_rows(sparse.hstack([others, choices]), 1, 1)
        return program

    def appended(self, points: Floats) -> Floats:
        """One point, or one in each row, with the indicators that its values call for."""
        sizes = np.abs(points[..., self._columns])
        steps = np.ceil(sizes / np.maximum(np.abs(self._lower), np.abs(self._upper)))
        indicators = np.minimum(steps, self._limits) * (sizes > TOLERANCE)
        return np.concatenate((points, indicators, *self._sets.chosen_windows(points)), axis=-1)


def _switched(
    program: Program, columns: Array, ranges: Box, switches: sparse.sparray, limits: Floats
) -> Program:
    """With new integers z up to `limits`, and each column within its range times `switches @ z`."""
    count, (lower, upper) = len(limits), ranges
    picked = sparse.eye_array(len(program.c), format="csr")[columns]
    blank = sparse.csc_array((program.matrix.shape[0], count))
    widened = replace(
        program,
        c=np.r_[program.c, np.zeros(count)],
        matrix=sparse.hstack([program.matrix, blank], format="csc"),
        lower=np.r_[program.lower, np.zeros(count)],
        upper=np.r_[program.upper, limits],
        integer=np.r_[program.integer, np.ones(count, bool)],
    )
    rows = [
        [picked, sparse.diags_array(-lower) @ switches],
        [-picked, sparse.diags_array(upper) @ switches],
    ]
    return widened.with_rows(sparse.block_array(rows), 0, np.inf)
