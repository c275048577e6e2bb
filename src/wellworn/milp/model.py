"""An integer program with its names and sense, and the check of a solution against it."""

import math
import zlib
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from wellworn.core.errors import InputError
from wellworn.core.problem import Array, Arrays
from wellworn.milp.indicators import Indicators
from wellworn.milp.inputs import (
    bounds,
    coefficients,
    costs,
    distinct_names,
    flags,
    usable_row_names,
)
from wellworn.milp.layout import Layout
from wellworn.milp.neighbours import sketches
from wellworn.milp.program import TOLERANCE, Floats, Program
from wellworn.milp.settings import checked_settings
from wellworn.milp.sos import OrderedSets, Sets

Values: TypeAlias = Mapping[Any, float]


class Model:
    """Minimise `c @ x + offset` with `row_lower <= A @ x <= row_upper` and `lower <= x <= upper`.

    `A` is dense or SciPy sparse. A single number or flag stands for every row or variable.
    A `semi` (semi-continuous) variable may be zero as well as within its bounds.
    In each list of names in `sos1` one variable may be nonzero, and in `sos2` two neighbours.
    `options` are HiGHS's.
    """

    def __init__(
        self,
        c: ArrayLike,
        A: Any = None,
        row_lower: ArrayLike | None = None,
        row_upper: ArrayLike | None = None,
        *,
        lower: ArrayLike | None = 0,
        upper: ArrayLike | None = math.inf,
        integer: ArrayLike = False,
        semi: ArrayLike = False,
        sos1: Sets = None,
        sos2: Sets = None,
        maximize: bool = False,
        offset: float = 0,
        names: Iterable[Hashable] | None = None,
        row_names: Iterable[Hashable] | None = None,
        label: str = "",
        options: Mapping[str, Any] | None = None,
    ) -> None:
        c = costs(c, "c")
        if not (size := len(c)):
            raise InputError("the model has no variables")
        matrix = coefficients(A, size)
        self.maximize, self.label = bool(maximize), label
        self.sign = -1.0 if maximize else 1.0
        self.is_named = names is not None
        self.names = list(range(size)) if names is None else distinct_names(names, size)
        self._row_names = [] if row_names is None else list(row_names)
        self.options = checked_settings(options)
        self.texts = list(map(str, self.names))
        by_name = sorted(range(size), key=self.texts.__getitem__) if self.is_named else range(size)
        self._order = order = np.array(by_name)
        self.semi = flags(semi, "semi", size)[order]
        self.stated = Program(
            self.sign * c[order],
            self.sign * float(costs(offset, "offset", 1)[0]),
            matrix[:, order] if self.is_named else matrix,
            bounds(row_lower, "row_lower", matrix.shape[0], -math.inf),
            bounds(row_upper, "row_upper", matrix.shape[0], math.inf),
            bounds(lower, "lower", size, -math.inf)[order],
            bounds(upper, "upper", size, math.inf)[order],
            flags(integer, "integer", size)[order],
        )
        self._sorted_texts = list(map(self.texts.__getitem__, by_name))
        self.sets = OrderedSets.of(sos1, sos2, self._sorted_texts)
        self.indicators = Indicators(self.stated, self.semi, self.sets)
        restated = self.indicators.program()
        needed = ~restated.redundant_rows()
        self.program = restated.only_rows(needed)
        """What is searched: a minimisation, with the columns in the order of `keys`."""
        self.rows = np.flatnonzero(needed[: matrix.shape[0]])
        """The stated rows that `program` begins with. The others cannot be broken."""

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        sense = "maximise" if self.maximize else "minimise"
        sizes = f"{len(self)} variables ({self.stated.integer.sum()} integer)"
        return f"<Milp to {sense}, with {sizes} and {len(self.stated.row_lower)} rows>"

    @cached_property
    def keys(self) -> list[str]:
        """What ties each column to earlier days.

        A column number means nothing by itself, so it comes with a checksum of the model's
        shape and of the rows that the column appears in.
        """
        if self.is_named:
            return self._sorted_texts
        matrix = self.stated.matrix
        shape = zlib.crc32(np.array(matrix.shape, "<i8").tobytes() + self.stated.integer.tobytes())
        rows = matrix.indices.astype("<i4").tobytes()
        ends = (4 * matrix.indptr.astype(int)).tolist()
        return [f"{j}@{zlib.crc32(rows[ends[j] : ends[j + 1]], shape):x}" for j in range(len(self))]

    @cached_property
    def row_names(self) -> list[Hashable]:
        return usable_row_names(self._row_names, len(self.stated.row_lower))

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.stated, self.keys if self.is_named else None)

    @cached_property
    def sketches(self) -> Arrays:
        return sketches(self.stated, self.keys, self.layout.ranks)

    def by_name(self, x: Array) -> dict[Any, Any]:
        """Values for the columns of `program`, in the user's order."""
        return dict(zip(self.names, x[np.argsort(self._order)].tolist(), strict=True))

    def solution(self, x: Floats) -> dict[Any, float]:
        values, integer = x.astype(object), self.program.integer
        values[integer] = list(map(int, x[integer]))
        return self.by_name(values)

    def encode(self, solution: Values) -> Array:
        if not hasattr(solution, "items"):
            raise InputError(f"a solution maps names to values; it is no {type(solution).__name__}")
        given = {str(name): value for name, value in solution.items()}
        if unknown := given.keys() - self.texts:
            raise InputError(f"the model has no variable {min(unknown)!r}")
        # Solvers' own solution files leave out the zeros.
        values = [given.get(text, 0) for text in self.texts]
        return costs(values, "the solution", len(self))[self._order]

    def evaluate(self, solution: Values) -> float:
        x, stated = self.encode(solution), self.stated
        switched_off = self.semi & (np.abs(x) <= TOLERANCE)
        if (broken := stated.broken_bounds(x) & ~switched_off).any():
            j = broken.argmax()
            raise InputError(
                f"{self.names[self._order[j]]!r} is {x[j]:.10g}, but must be "
                f"{'a whole number ' if stated.integer[j] else ''}"
                f"from {stated.lower[j]:.10g} to {stated.upper[j]:.10g}"
            )
        if (broken := stated.broken_rows(x)).any():
            i = int(broken.argmax())
            raise InputError(
                f"row {self.row_names[i]!r} comes to {(stated.matrix @ x)[i]:.10g}, "
                f"but must be from {stated.row_lower[i]:.10g} to {stated.row_upper[i]:.10g}"
            )
        self.sets.check(x)
        return self.sign * math.fsum([stated.offset, *(stated.c * x).tolist()]) + 0.0
