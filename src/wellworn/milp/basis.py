"""The last simplex basis of a series of linear programs, which starts the next."""

import zlib
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.problem import Array, Arrays
from wellworn.milp.model import Model

BASIC, STATUSES = 1, 5


class Basis(NamedTuple):
    """HiGHS's `HighsBasisStatus` of each column and row, as a number."""

    columns: Array
    rows: Array

    @classmethod
    def of(cls, state: Arrays, model: Model) -> Self | None:
        """The stored one if its shape is the model's, in the order of the model's `program`."""
        size = len(model.stated.row_lower)
        sizes = {"column_basis": len(model), "row_basis": size, "row_hashes": 8 * size}
        columns, rows, hashes = stored = [state.get(name, np.empty(0)) for name in sizes]
        for array, length in zip(stored, sizes.values(), strict=True):
            if array.shape != (length,) or array.dtype != np.uint8:
                return None
        if (columns >= STATUSES).any() or (rows >= STATUSES).any():
            return None
        earlier = _earlier_rows(hashes.view("<u4").reshape(2, size), _row_hashes(model))
        return cls(columns[model.layout.ranks], rows[earlier[model.rows]])

    def saved(self, model: Model) -> Arrays:
        """Columns go in the layout's order, so that dates in their names do not matter."""
        all_rows = np.full(len(model.stated.row_lower), BASIC, np.uint8)
        all_rows[model.rows] = self.rows
        return {
            "column_basis": self.columns[model.layout.order],
            "row_basis": all_rows,
            "row_hashes": _row_hashes(model).ravel().view(np.uint8),
        }


def _row_hashes(model: Model) -> Array:
    """A hash of each row's name, and one of its support: the columns in which it has entries."""
    matrix = model.stated.matrix
    names = [zlib.crc32(str(name).encode(errors="replace")) for name in model.row_names]
    columns = np.random.PCG64(0).random_raw(len(model)).astype(np.uint32)[model.layout.ranks]
    supports = np.zeros(len(names), np.uint32)
    np.add.at(supports, matrix.indices, np.repeat(columns, np.diff(matrix.indptr)))
    return np.array([names, supports], "<u4")


def _earlier_rows(old: Array, new: Array) -> Array:
    """The stored row for each of today's: by name, or by position if more supports then agree.

    Names mislead along a rolling horizon, where the hours that recur have moved to other columns.
    """
    (old_names, old_supports), (names, supports) = old, new
    matches = _paired(old_names, names), np.arange(len(names))
    pairs = max(matches, key=lambda own: np.count_nonzero(old_supports[own] == supports))
    # The others have changed their entries, or have moved with no name to follow them by.
    others = np.flatnonzero(old_supports[pairs] != supports)
    moved = pairs[others][_paired(old_supports[pairs[others]], supports[others])]
    if 2 * np.count_nonzero(old_supports[moved] == supports[others]) > len(others):
        pairs[others] = moved
    return pairs


def _paired(old: Array, new: Array) -> Array:
    """The place in `old` of each value of `new`. Those that are left are paired in order."""
    _, before, now = np.intersect1d(old, new, return_indices=True)
    places = np.arange(len(new))
    pairs = np.empty_like(places)
    pairs[now], pairs[np.delete(places, now)] = before, np.delete(places, before)
    return pairs
