"""Users' numbers and names as clean arrays, or an error that says what is wrong with them."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from wellworn.core.errors import InputError
from wellworn.milp.program import Floats, Mask

# HiGHS reads a bound from INFINITE up as none, and refuses a larger coefficient.
INFINITE = 1e20
MAX_COEFFICIENT = 1e15
MAX_ENTRIES = 2**31 - 1


def numbers(values: ArrayLike, what: str, size: int | None = None) -> Floats:
    """A copy as a vector. Where `size` is known, a single number stands for them all."""
    try:
        array = np.array(values, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold numbers: {error}") from None
    if size is not None and array.ndim == 0:
        array = np.full(size, array)
    if array.ndim != 1 or size not in (None, len(array)):
        wanted = "a list of numbers" if size is None else f"one number or a list of {size}"
        raise InputError(f"{what} must be {wanted}, but its shape is {array.shape}")
    if np.isnan(array).any():
        raise InputError(f"{what} has no number at position {np.isnan(array).argmax()}")
    return array


def costs(values: ArrayLike, what: str, size: int | None = None) -> Floats:
    array = numbers(values, what, size)
    if (np.abs(array) >= INFINITE).any():
        raise InputError(f"{what} must be below {INFINITE:g} in size, not {np.abs(array).max():g}")
    return array


def bounds(values: ArrayLike | None, what: str, size: int, absent: float) -> Floats:
    """`absent` is the infinity that means no bound on this side."""
    if isinstance(values, list | tuple):
        values = [absent if value is None else value for value in values]
    array = numbers(absent if values is None else values, what, size)
    huge = np.abs(array) >= INFINITE
    array[huge] = np.copysign(np.inf, array[huge])
    if (array == -absent).any():
        raise InputError(f"{what} is {-absent} at position {(array == -absent).argmax()}")
    return array


def flags(values: ArrayLike, what: str, size: int) -> Mask:
    array = numbers(values, what, size)
    if ((array != 0) & (array != 1)).any():
        raise InputError(f"{what} must be True or False for each variable")
    return array == 1


def coefficients(values: Any, columns: int) -> sparse.csc_array:
    try:
        if not sparse.issparse(values):
            values = np.asarray([] if values is None else values, float)
            values = np.atleast_2d(values) if values.size else np.empty((0, columns))
        matrix = sparse.csc_array(values, dtype=float, copy=True)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"A must be a matrix of numbers: {error}") from None
    if matrix.shape[1] != columns:
        raise InputError(f"A has {matrix.shape[1]} columns, but c has {columns} entries")
    if max(matrix.nnz, *matrix.shape) > MAX_ENTRIES:
        raise InputError(f"A may have up to {MAX_ENTRIES:,} rows and as many entries")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if (unusable := ~(np.abs(matrix.data) < MAX_COEFFICIENT)).any():
        entry = unusable.argmax()
        column = np.searchsorted(matrix.indptr, entry, side="right") - 1
        raise InputError(
            f"A[{matrix.indices[entry]}, {column}] is {matrix.data[entry]:g}, but a coefficient "
            f"must be a number below {MAX_COEFFICIENT:g} in size"
        )
    return matrix


def distinct_names(names: Iterable[Hashable], size: int) -> list[Hashable]:
    if isinstance(names, str | set | frozenset) or not isinstance(names, Iterable):
        raise InputError(f"names must be a list with one name for each variable, not {names!r}")
    listed = [name.item() if isinstance(name, np.generic) else name for name in names]
    if len(listed) != size:
        raise InputError(f"there are {len(listed)} names for {size} variables")
    if not all(isinstance(name, Hashable) for name in listed):
        raise InputError("a name must be text, a number or a tuple")
    if len(set(map(str, listed))) < size or len(set(listed)) < size:
        repeated = Counter(map(str, listed)).most_common(1)[0][0]
        raise InputError(f"more than one variable is named {repeated!r}")
    return listed


def usable_row_names(names: list[Hashable], size: int) -> list[Hashable]:
    """A row with no name goes by its number, and one with a repeated name by both."""
    listed = [name.item() if isinstance(name, np.generic) else name for name in names[:size]]
    listed = [i if name in ("", None) else name for i, name in enumerate(listed)]
    listed += range(len(listed), size)
    if len(counts := Counter(listed)) == size:
        return listed
    return [name if counts[name] == 1 else (name, i) for i, name in enumerate(listed)]
