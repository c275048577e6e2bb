"""The answer that the user gets, and the optional parts of the protocol that show it."""

import os
import reprlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Protocol, runtime_checkable

from wellworn.core.corrections import Correction
from wellworn.core.display import html_table
from wellworn.core.errors import InputError
from wellworn.core.problem import Analysis, Case, Problem, Solution, Status

if TYPE_CHECKING:
    from wellworn.core.column_report import ColumnReport
    from wellworn.core.times.differences import Difference

CASES_SHOWN = 5
ROWS_SHOWN = 12

_MEANINGS: dict[Status, str] = {
    "optimal": "proved optimal",
    "probably-optimal": "probably optimal",
    "feasible": "feasible, not proved optimal",
    "infeasible": "proved to have no solution",
    "unbounded": "unbounded",
    "unknown": "no solution found, and none ruled out",
}
_PARTIAL_MEANINGS: dict[Status, str] = {
    "infeasible": "A partial plan: a complete one is proved impossible",
    "unknown": "A partial plan: no complete one found, and none ruled out",
}


@runtime_checkable
class Tabular(Protocol):
    def tabulate(self, solution: Any) -> dict[str, list[Any]]:
        """The solution as columns by title, for `Result.table`."""


@runtime_checkable
class Plottable(Protocol):
    def plot(self, result: "Result[Any]", axes: Any) -> Any:
        """Draw the solution, for `Result.plot`."""


@runtime_checkable
class Writable(Protocol):
    def write(self, result: "Result[Any]", path: str | os.PathLike[str]) -> None:
        """Write the solution to a file, for `Result.write`."""


@runtime_checkable
class HasDays(Protocol):
    def by_day(self, routes: Mapping[str, list[Any]]) -> dict[Any, dict[str, list[Any]]] | None:
        """The routes of each day, for `Result.days`."""


@runtime_checkable
class ReadFromTables(Protocol):
    column_reports: Sequence["ColumnReport"]


def set_aside(problem: object) -> Mapping[str, str]:
    """The orders in a problem's tables that it lacks, as unknown customers, with the reasons."""
    return getattr(problem, "set_aside", {})


@dataclass(frozen=True)
class Result(Generic[Solution]):
    """A checked solution and what is known of it. With none, `solution` and `cost` are None."""

    solution: Any
    cost: float | None
    status: Status
    bound: float | None
    confidence: float | None
    seconds: float
    problem: Problem[Solution] = field(repr=False, compare=False)
    interrupted: bool = field(default=False, repr=False)
    routes: Mapping[str, list[Any]] | None = field(default=None, repr=False, compare=False)
    """Each vehicle's stops. With `unassigned` stops it is a partial plan, and no `solution`."""
    unassigned: Mapping[Any, str] = field(default_factory=dict, repr=False, compare=False)
    """Each stop that is in no route, with the reason."""
    changes: Any = field(default=None, repr=False, compare=False)
    """How the solution differs from the habitual one, if the memory holds one."""
    balance: Any = field(default=None, repr=False, compare=False)
    """With `balance`, the spread of the vehicles' work before and after, and its price."""
    unkept: Mapping[Correction, str] = field(default_factory=dict, repr=False, compare=False)
    """Each correction that could not be kept today, with the reason."""
    helped: Sequence[tuple[Case, float]] = field(default=(), repr=False, compare=False)
    """The cases that the search used, each with how like this problem it is."""
    likeness: str = field(default="of the names shared", repr=False, compare=False)
    """The name of that figure: the overlap of their names, or the family's own similarity."""
    notes: Sequence[str] = field(default=(), repr=False, compare=False)
    error: Exception | None = field(default=None, repr=False, compare=False)
    """Why this item of a batch failed, if it did."""
    analysis: Analysis | None = field(default=None, repr=False, compare=False)
    _habits: Callable[[], Sequence[str]] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def habits(self) -> Sequence[str]:
        """The strongest habits of routes and what each costs, worked out on first use."""
        return self._habits() if self._habits else ()

    @property
    def days(self) -> Mapping[Any, Mapping[str, list[Any]]] | None:
        """`routes` by day and then by driver, for a fleet with days."""
        if self.routes is None or not isinstance(self.problem, HasDays):
            return None
        return self.problem.by_day(self.routes)

    @property
    def duals(self) -> Mapping[Any, float] | None:
        """The cost's change for one more unit on each row's right side, with the integers fixed."""
        return self.analysis.duals if self.analysis else None

    @property
    def reduced_costs(self) -> Mapping[Any, float] | None:
        """The cost's change for one more unit of each variable, with the integers fixed."""
        return self.analysis.reduced_costs if self.analysis else None

    @property
    def conflict(self) -> Sequence[Any] | None:
        """The names of rows that cannot all hold, if an integer program is infeasible."""
        return self.analysis.conflict if self.analysis else None

    @property
    def column_reports(self) -> Sequence["ColumnReport"]:
        """A report of what each table's columns were taken for. Empty if no table was read."""
        return self.problem.column_reports if isinstance(self.problem, ReadFromTables) else ()

    @cached_property
    def learned_times(self) -> "Sequence[Difference]":
        """Where the plan's learned times differ from the user's, the largest first."""
        problem: Any = self.problem
        if not getattr(problem, "learned_times", None) or self.routes is None:
            return ()
        return problem.differences(self.routes)

    def explain(self, *, habits: bool = True) -> str:
        """An account of the cases that helped, the search, what is known and the tables read."""
        unit = getattr(self.problem, "cost_unit", "")
        cost = "" if self.cost is None else f"Cost {self.cost:.10g}{unit}: "
        is_partial = self.unassigned and any((self.routes or {}).values())
        meanings = _MEANINGS | _PARTIAL_MEANINGS if is_partial else _MEANINGS
        lines = [f"{cost}{meanings[self.status]}, after {self.seconds:.3g} s."]
        if self.bound is not None and self.status != "optimal":
            lines.append(f"No solution is better than {self.bound:.10g}.")
        if self.interrupted:
            lines.append("The search was interrupted.")
        lines.append(f"Earlier cases used: {len(self.helped) or 'none'}.")
        for case, share in self.helped[:CASES_SHOWN]:
            day = time.strftime("%Y-%m-%d", time.localtime(case.created))
            name = case.label or f"case {case.id}"
            lines.append(f"  {name} ({day}): {share:.0%} {self.likeness}")
        lines += [*self.notes, *(self.analysis.notes() if self.analysis else ())]
        if self.learned_times:
            from wellworn.core.times.differences import HEADING, listed

            lines += [f"{HEADING}:", *(f"  {line}" for line in listed(self.learned_times))]
        if habits and self.habits:
            lines += ["The strongest habits:", *(f"  {line}" for line in self.habits)]
        return "\n".join([*lines, *map(str, self.column_reports)])

    def table(self) -> dict[str, list[Any]]:
        """The solution as columns by title, ready for `pandas.DataFrame`."""
        is_partial = self.solution is None and self.routes is not None
        shown = list((self.routes or {}).values()) if is_partial else self.solution
        return self._problem_as(Tabular, "tabulate").tabulate(shown)

    def plot(self, axes: Any = None) -> Any:
        """Draw the solution on Matplotlib axes, new ones by default, and return them."""
        return self._problem_as(Plottable, "plot").plot(self, axes)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the solution in the format that the suffix names."""
        self._problem_as(Writable, "write").write(self, path)

    def _problem_as(self, protocol: type, method: str) -> Any:
        if self.solution is None and self.routes is None:
            raise InputError(f"there is no solution to {method}: the status is {self.status}")
        if not isinstance(self.problem, protocol):
            raise InputError(f"a {type(self.problem).__name__} has no {method} method")
        return self.problem

    def _repr_html_(self) -> str:
        import html

        summary = f"<pre>{html.escape(self.explain())}</pre>"
        if self.solution is None and self.routes is None:
            return summary
        if not isinstance(self.problem, Tabular):
            return f"{summary}<pre>{html.escape(reprlib.repr(self.solution))}</pre>"
        return summary + html_table(self.table(), ROWS_SHOWN)


def finished(result: Result[Solution]) -> Result[Solution]:
    """Pass an interruption on to a loop of solves, as each solve absorbs its own."""
    if result.interrupted:
        raise KeyboardInterrupt
    return result
