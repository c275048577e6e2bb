"""The tour problem as users state it, and the check of a plan against it."""

import math
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Array, Case, Description, Experience, Outcome, Prediction
from wellworn.core.result import Result
from wellworn.io.report import ColumnReport
from wellworn.routing.model.sites import Name, Sites
from wellworn.routing.travel.metrics import Floats

NOWHERE = -1


class Tour:
    """Visit every stop once. Give one of a cost matrix, plane points or degrees.

    `costs[a, b]` is the cost from a to b, and `inf` forbids that leg. A closed tour returns to
    its first stop. `closed=False`, or an `end` other than `start`, makes it an open path.
    `prefix` locks the stops already visited, in order, and the rest is planned.
    """

    column_reports: Sequence[ColumnReport] = ()
    """What was made of each table that it was read from."""

    def __init__(
        self,
        costs: ArrayLike | Sites | None = None,
        *,
        xy: ArrayLike | None = None,
        latlon: ArrayLike | None = None,
        names: Iterable[Name] | None = None,
        start: Name | None = None,
        end: Name | None = None,
        closed: bool = True,
        prefix: Iterable[Name] = (),
        label: str = "",
    ) -> None:
        if not isinstance(costs, Sites):
            costs = Sites.of(costs, xy=xy, latlon=latlon, names=names)
        self.sites = costs
        self.label = label
        self.locked = self._locked_rows(start, prefix)
        """The rows that every plan begins with: the prefix, or the start alone."""
        self.last = NOWHERE if end is None else int(self.sites.rows([end])[0])
        """The row that an open path must end at, if any."""
        if closed and self.last in self.locked[:1]:
            self.last = NOWHERE
        self.closed = bool(closed) and self.last == NOWHERE
        if self.last in self.locked[: len(self) - 1]:
            raise InputError(f"the path cannot end at {end!r}, which it has to visit earlier")
        self._check_reachable()

    @classmethod
    def read(cls, path: Any, **options: Any) -> Self:
        """Read stops or a matrix from a file or a data frame. docs/files.md lists the options."""
        from wellworn.io.routing.tour_reader import read_tour

        return read_tour(cls, path, **options)

    def __len__(self) -> int:
        return len(self.sites)

    def __repr__(self) -> str:
        return f"<Tour of {len(self)} stops, {'closed' if self.closed else 'open'}>"

    @property
    def names(self) -> Sequence[Name]:
        return self.sites.names

    def legs(self, rows: NDArray[np.int32]) -> Floats:
        """The cost of each leg of a plan given as rows, with the way home if the tour is closed."""
        if self.closed and len(rows) > 1:
            rows = np.concatenate((rows, rows[:1]))
        return self.sites.legs(rows[:-1], rows[1:])

    def total(self, rows: NDArray[np.int32]) -> float:
        """Correctly rounded, so that plans with the same legs cost the same."""
        return math.fsum(self.legs(rows).tolist())

    def plan(self, rows: NDArray[np.int32]) -> list[Name]:
        return list(map(self.names.__getitem__, rows.tolist()))

    def rows(self, solution: Iterable[Name]) -> NDArray[np.int32]:
        """The rows of a plan, which must hold each stop once and respect the fixed ends."""
        if not isinstance(solution, Iterable):
            raise InputError(f"a plan is a list of names, not {solution!r}")
        rows = self.sites.rows(solution)
        if self.closed and len(rows) == len(self) + 1 and rows[0] == rows[-1]:
            rows = rows[:-1]  # People write the way home down too.
        visits = np.bincount(rows, minlength=len(self))
        if visits.max() > 1:
            raise InputError(f"the plan visits {self.names[int(visits.argmax())]!r} more than once")
        if visits.min() == 0:
            raise InputError(f"the plan leaves out {self.names[int(visits.argmin())]!r}")
        if self.closed and len(self.locked) and rows[0] != self.locked[0]:
            rows = np.roll(rows, -np.argmax(rows == self.locked[0]))
        if (rows[: len(self.locked)] != self.locked).any():
            raise InputError(f"the plan must begin with {self.plan(self.locked)}")
        if self.last not in (NOWHERE, rows[-1]):
            raise InputError(f"the plan must end at {self.names[self.last]!r}")
        return rows

    def evaluate(self, solution: Iterable[Name]) -> float:
        rows = self.rows(solution)
        if (cost := self.total(rows)) == math.inf:
            leg = int(self.legs(rows).argmax())
            origin, target = self.plan(rows[[leg, (leg + 1) % len(rows)]])
            raise InputError(f"the plan goes from {origin!r} to {target!r}, which is forbidden")
        return cost

    def encode(self, solution: Iterable[Name]) -> Array:
        return self.sites.key_of_row[self.rows(solution)]

    def recalled(self, experience: Experience, case: Case, *, habit: bool = False) -> Array:
        """The rows of today's stops in a case's order, with -1 for each stop that is gone."""
        order = case.habit if habit else case.solution
        return self._row_of_key.take(experience.places(case).take(order, mode="clip"))

    def describe(self) -> Description:
        sites, order = self.sites, self.sites.by_name
        last = NOWHERE if self.last == NOWHERE else sites.key_of_row[self.last]
        ends = np.array([self.closed, last, *sites.key_of_row[self.locked]], np.int32)
        arrays: dict[str, Array] = {"ends": ends}
        if sites.matrix is not None:
            arrays["matrix"] = sites.matrix.take(order, axis=0).take(order, axis=1)
        elif sites.points is not None:
            arrays[sites.metric] = sites.points.take(order, axis=0)
        return Description(
            "tour", sites.keys, arrays, label=self.label, recall=32, kinship=0.1, accepts=_is_order
        )

    @classmethod
    def restore(cls, description: Description) -> Self:
        """The tour that was described."""
        keys = description.keys
        closed, last, *locked = description.arrays["ends"].tolist()
        return cls(
            Sites.restore(keys, description.arrays),
            end=None if last == NOWHERE else keys[last],
            closed=closed,
            prefix=[keys[key] for key in locked],
            label=description.label,
        )

    def search(self, experience: Experience, options: Options) -> Outcome:
        from wellworn.routing.tsp.planning import plan_tour

        return plan_tour(self, experience, options)

    def predict(self, experience: Experience, options: Options) -> Prediction:
        from wellworn.routing.tsp.regions import predict_legs

        return predict_legs(self, experience, options)

    def tabulate(self, solution: Iterable[Name]) -> dict[str, list[Any]]:
        from wellworn.io.routing.tour_writing import tabulate

        return tabulate(self, solution)

    def plot(self, result: Result[Any], axes: Any = None) -> Any:
        from wellworn.io.routing.tour_writing import plot_plan

        return plot_plan(self, result, axes)

    def write(self, result: Result[Any], path: str | os.PathLike[str]) -> None:
        from wellworn.io.routing.tour_writing import write_plan

        write_plan(self, result, path)

    @cached_property
    def _row_of_key(self) -> NDArray[np.int32]:
        return np.append(self.sites.by_name, np.int32(NOWHERE))  # Key -1 finds the last entry.

    def _locked_rows(self, start: Name | None, prefix: Iterable[Name]) -> NDArray[np.int32]:
        if isinstance(prefix, str) or not isinstance(prefix, Iterable):
            raise InputError(f"prefix must be a list of names, such as [{prefix!r}]")
        locked = list(prefix)
        if start is not None and (not locked or str(locked[0]) != str(start)):
            locked.insert(0, start)
        rows = self.sites.rows(locked) if locked else np.empty(0, np.int32)
        if len(rows) > 1 and (visits := np.bincount(rows)).max() > 1:
            raise InputError(
                f"the prefix visits {self.names[int(visits.argmax())]!r} more than once"
            )
        if len(rows) > 1 and (legs := self.sites.legs(rows[:-1], rows[1:])).max() == math.inf:
            origin, target = self.plan(rows[legs.argmax() :][:2])
            raise InputError(f"the prefix goes from {origin!r} to {target!r}, which is forbidden")
        return rows

    def _check_reachable(self) -> None:
        """A stop with no way in or out is far more often a slip in the data than a fact."""
        matrix = self.sites.matrix
        if matrix is None or matrix.max() < math.inf:
            return
        allowed = matrix < math.inf  # The diagonal is zero, so each stop counts itself.
        first = self.locked[0] if len(self.locked) else NOWHERE
        no_entry = np.flatnonzero(allowed.sum(axis=0) == 1)
        no_exit = np.flatnonzero(allowed.sum(axis=1) == 1)
        isolated = np.intersect1d(no_entry, no_exit)
        if not self.closed:  # One stop can do without each, by standing at that end of the path.
            no_entry = no_entry[1:] if first == NOWHERE else no_entry[no_entry != first]
            no_exit = no_exit[1:] if self.last == NOWHERE else no_exit[no_exit != self.last]
        for stuck, way in ((isolated, "to or from"), (no_entry, "to"), (no_exit, "from")):
            if len(stuck):
                raise InputError(f"every leg {way} stop {self.names[stuck[0]]!r} is forbidden")


def _is_order(case: Case) -> bool:
    return all(
        plan.dtype == np.int32 and plan.shape == case.key_ids.shape
        for plan in (case.solution, case.habit)
    )
