"""The integer program as users state it, and the check of a solution against it."""

import math
import os
import zlib
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Array, Case, Description, Experience, Outcome
from wellworn.core.result import Result
from wellworn.io import naming
from wellworn.milp import inputs
from wellworn.milp.formats import highs_model, read_model
from wellworn.milp.outlook import PredictedBox, predict
from wellworn.milp.planning import plan
from wellworn.milp.precedents import KINSHIP, sketch
from wellworn.milp.program import TOLERANCE, Floats, Program
from wellworn.milp.solutions import read_solution, write_solution
from wellworn.milp.switches import Switches

Values: TypeAlias = Mapping[Any, float]

# A large model recalls fewer cases, so that the work of comparing them stays bounded.
RECALLED_VALUES = 1_000_000
FEWEST_CASES, MOST_CASES = 10, 128


class Milp:
    """Minimise `c @ x + offset` with `row_lower <= A @ x <= row_upper` and `lower <= x <= upper`.

    `A` is dense or SciPy sparse. A single number or flag stands for every row or variable.
    A `semi` (semi-continuous) variable may be zero as well as within its bounds.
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
        maximize: bool = False,
        offset: float = 0,
        names: Iterable[Hashable] | None = None,
        row_names: Iterable[Hashable] | None = None,
        label: str = "",
    ) -> None:
        c = inputs.costs(c, "c")
        if not (size := len(c)):
            raise InputError("the model has no variables")
        matrix = inputs.coefficients(A, size)
        self.maximize, self.label = bool(maximize), label
        self.sign = -1.0 if maximize else 1.0
        self._named = names is not None
        self.names = list(range(size)) if names is None else inputs.distinct_names(names, size)
        self._row_names = {} if row_names is None else dict(enumerate(row_names))
        self._texts = list(map(str, self.names))
        by_name = sorted(range(size), key=self._texts.__getitem__) if self._named else range(size)
        self._order = order = np.array(by_name)
        self._semi = inputs.flags(semi, "semi", size)[order]
        self._stated = Program(
            self.sign * c[order],
            self.sign * float(inputs.costs(offset, "offset", 1)[0]),
            matrix[:, order] if self._named else matrix,
            inputs.bounds(row_lower, "row_lower", matrix.shape[0], -math.inf),
            inputs.bounds(row_upper, "row_upper", matrix.shape[0], math.inf),
            inputs.bounds(lower, "lower", size, -math.inf)[order],
            inputs.bounds(upper, "upper", size, math.inf)[order],
            inputs.flags(integer, "integer", size)[order],
        )
        self.switches = Switches(self._stated, self._semi)
        self.program = self.switches.program()
        """What is searched: a minimisation, with the columns in the order of `keys`."""

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, encoding: str | None = None) -> Self:
        """Read an MPS or LP file, gzipped or not."""
        with naming(path):
            return cls(**read_model(path, encoding))

    @classmethod
    def from_highs(cls, model: Any) -> Self:
        """Copy a `highspy.Highs`, `HighsModel` or `HighsLp`."""
        return cls(**highs_model(model))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        sense = "maximise" if self.maximize else "minimise"
        sizes = f"{len(self)} variables ({self._stated.integer.sum()} integer)"
        return f"<Milp to {sense}, with {sizes} and {len(self._stated.row_lower)} rows>"

    @cached_property
    def keys(self) -> list[str]:
        """What ties each column to earlier days.

        A column number means nothing by itself, so it comes with a checksum of the model's
        shape and of the rows that the column appears in.
        """
        if self._named:
            return list(map(self._texts.__getitem__, self._order.tolist()))
        matrix = self._stated.matrix
        shape = zlib.crc32(np.array(matrix.shape, "<i8").tobytes() + self._stated.integer.tobytes())
        rows = matrix.indices.astype("<i4").tobytes()
        ends = (4 * matrix.indptr.astype(int)).tolist()
        return [f"{j}@{zlib.crc32(rows[ends[j] : ends[j + 1]], shape):x}" for j in range(len(self))]

    @cached_property
    def sketch(self) -> Array:
        return sketch(self._stated, self.keys)

    def tabulate(self, solution: Mapping[Any, Any]) -> dict[str, list[Any]]:
        return {"variable": list(map(str, solution)), "value": list(solution.values())}

    def write(self, result: Result[Values], path: str | os.PathLike[str]) -> None:
        write_solution(result, path)

    def read_solution(self, path: str | os.PathLike[str]) -> dict[Any, float]:
        """Read and check what `Result.write`, or another solver, wrote."""
        solution = read_solution(path)
        with naming(path):
            self.evaluate(solution)
        return dict(zip(self.names, [solution.get(text, 0.0) for text in self._texts], strict=True))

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
        if unknown := given.keys() - self._texts:
            raise InputError(f"the model has no variable {min(unknown)!r}")
        # Solvers' own solution files leave out the zeros.
        values = [given.get(text, 0) for text in self._texts]
        return inputs.costs(values, "the solution", len(self))[self._order]

    def evaluate(self, solution: Values) -> float:
        x, stated = self.encode(solution), self._stated
        switched_off = self._semi & (np.abs(x) <= TOLERANCE)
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
                f"row {self._row_names.get(i, i)!r} comes to {(stated.matrix @ x)[i]:.10g}, "
                f"but must be from {stated.row_lower[i]:.10g} to {stated.row_upper[i]:.10g}"
            )
        return self.sign * math.fsum([stated.offset, *(stated.c * x).tolist()]) + 0.0

    def describe(self) -> Description:
        stated = self._stated
        arrays = {
            "c": self.sign * stated.c,
            "objective": np.array([self.maximize, self.sign * stated.offset]),
            "values": stated.matrix.data,
            "rows": stated.matrix.indices.astype(np.int32),
            "starts": stated.matrix.indptr.astype(np.int32),
            "row_bounds": np.array([stated.row_lower, stated.row_upper]),
            "bounds": np.array([stated.lower, stated.upper]),
            "kinds": np.array([stated.integer, self._semi]),
        }
        recall = RECALLED_VALUES // max(stated.matrix.shape)
        return Description(
            "milp",
            self.keys,
            arrays,
            {"sketch": self.sketch},
            label=self.label,
            maximize=self.maximize,
            recall=min(max(recall, FEWEST_CASES), MOST_CASES),
            kinship=KINSHIP,
            accepts=_is_numeric,
            accepts_model_state=lambda lessons: all(a.dtype == float for a in lessons.values()),
        )

    @classmethod
    def restore(cls, description: Description) -> Self:
        """The model that was described, without the names of its rows."""
        arrays, keys = description.arrays, description.keys
        entries = arrays["values"], arrays["rows"], arrays["starts"]
        matrix = csc_array(entries, shape=(arrays["row_bounds"].shape[1], len(keys)), copy=True)
        matrix.check_format()
        numbered = all(key.startswith(f"{j}@") for j, key in enumerate(keys))
        return cls(
            arrays["c"],
            matrix,
            row_lower=arrays["row_bounds"][0],
            row_upper=arrays["row_bounds"][1],
            lower=arrays["bounds"][0],
            upper=arrays["bounds"][1],
            integer=arrays["kinds"][0],
            semi=arrays["kinds"][1],
            maximize=description.maximize,
            offset=arrays["objective"][1],
            names=None if numbered else keys,
            label=description.label,
        )

    def search(self, experience: Experience, options: Options) -> Outcome:
        return plan(self, experience, options)

    def predict(self, experience: Experience, options: Options) -> PredictedBox:
        return predict(self, experience, options)


def _is_numeric(case: Case) -> bool:
    features = [
        case.features[name] for name in case.features.keys() & {"sketch", "relaxed", "search"}
    ]
    return all(a.dtype.kind in "iuf" for a in (case.solution, *features))
