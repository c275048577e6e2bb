"""The last simplex basis of a series of linear programs, which starts the next."""

from typing import NamedTuple, Self

import numpy as np

from wellworn.core.problem import Array, Arrays

BASIC, STATUSES = 1, 5


class Basis(NamedTuple):
    """HiGHS's `HighsBasisStatus` of each column and row, as a number."""

    columns: Array
    rows: Array

    @classmethod
    def of(cls, state: Arrays, order: Array, rows: Array, stated_rows: int) -> Self | None:
        """The stored one if the shape is today's, for a program that has only these `rows`."""
        stored = [state.get(name, np.empty(0)) for name in ("column_basis", "row_basis")]
        for statuses, size in zip(stored, (len(order), stated_rows), strict=True):
            if (
                statuses.shape != (size,)
                or statuses.dtype != np.uint8
                or (statuses >= STATUSES).any()
            ):
                return None
        return cls(stored[0][np.argsort(order)], stored[1][rows])

    def saved(self, order: Array, rows: Array, stated_rows: int) -> Arrays:
        """Columns go in the layout's `order`, so that dates in their names do not matter."""
        all_rows = np.full(stated_rows, BASIC, np.uint8)
        all_rows[rows] = self.rows
        return {"column_basis": self.columns[order], "row_basis": all_rows}
