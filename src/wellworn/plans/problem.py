"""The base of `Tour`, `Fleet` and `Schedule`: judging a plan, and writing it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, cast

from wellworn.core.errors import InputError
from wellworn.core.result import Result
from wellworn.plans.violation import Violation

if TYPE_CHECKING:
    from wellworn.core.column_report import ColumnReport
    from wellworn.plans.writer import PlanWriter


class Judgement(Protocol):
    """What a family's checker finds out about a plan."""

    @property
    def cost(self) -> float: ...

    @property
    def violations(self) -> Sequence[Violation]: ...


class PlanProblem(ABC):
    label: str
    day: float | None = None
    """When its day was first planned, if the caller keeps track of that. See `Use.day`."""
    column_reports: Sequence["ColumnReport"] = ()
    """What was made of each table that it was read from."""
    set_aside: Mapping[str, str] = {}
    """The orders in those tables that it lacks, such as unknown customers, with the reasons."""
    fatal_rules: ClassVar[Sequence[str]]
    """A plan that breaks one of these is not a plan of this problem."""

    @property
    def cost_unit(self) -> str:
        """The words that follow a cost in a sentence."""
        return ""

    @abstractmethod
    def _judged(self, solution: Any) -> Judgement: ...

    @abstractmethod
    def writer(self) -> "PlanWriter":
        """The maker of its outputs, whose modules are loaded on first use."""

    def evaluate(self, solution: Any) -> float:
        """The cost of a plan. Raises `InputError` with the first rule that it breaks."""
        judgement = self._judged(solution)
        if judgement.violations:
            raise InputError(judgement.violations[0].message)
        return judgement.cost

    def violations(self, solution: Any) -> list[Violation]:
        """Every rule that a plan breaks."""
        return list(self._judged(solution).violations)

    def review(self, solution: Any) -> tuple[float, list[Violation]]:
        """The cost of a plan as it was carried out, and the rules that it broke."""
        judgement = self._judged(solution)
        violations = list(judgement.violations)
        if any(violation.rule in self.fatal_rules for violation in violations):
            # A name that stands twice is most often why another is missing.
            telling = (*self.fatal_rules, "repeated")
            raise InputError(next(own.message for own in violations if own.rule in telling))
        return judgement.cost, violations

    def _result(
        self,
        solution: Any,
        judgement: Judgement,
        routes: Mapping[str, list[Any]],
        left_out: Iterable[Any],
        reasons: Mapping[Any, str] | None,
    ) -> Result[Any]:
        """The result of a plan that no search found. One that breaks a rule is no solution."""
        is_sound = not judgement.violations
        return Result(
            solution=solution if is_sound else None,
            cost=judgement.cost if is_sound else None,
            status="feasible" if is_sound else "unknown",
            bound=None,
            confidence=None,
            seconds=0.0,
            problem=cast(Any, self),
            routes=routes,
            unassigned={name: (reasons or {}).get(name, "not planned") for name in left_out}
            | {**self.set_aside},
        )

    def plot(self, result: Result[Any], axes: Any = None) -> Any:
        return self.writer().plot(result, axes)

    def write(self, result: Result[Any], path: str | os.PathLike[str]) -> None:
        self.writer().write(result, path)
