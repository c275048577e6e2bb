"""The solution part of a case, and how two answers to one problem are merged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from wellworn.core.problem import (
    FAULTS,
    NOTHING,
    USES,
    Array,
    Arrays,
    Case,
    Description,
    Evidence,
    Origin,
    Outcome,
    Problem,
    Solution,
)
from wellworn.learning.stamps import Report
from wellworn.memory.store.packing import pack
from wellworn.memory.store.records import Record
from wellworn.memory.uses import logged, without_log


@dataclass(frozen=True, slots=True)
class Answer:
    """What one solve, or one plan handed in, adds to a case and to its series."""

    solution: Array
    cost: float
    origin: Origin
    habit: Array
    features: Arrays
    model_state: Arrays | None = None
    evidence: Evidence | None = None
    habit_given: bool = False
    proved: bool = False
    audited: bool = False
    helped: int = 0
    seconds: float = 0.0
    created: float | None = None
    """For a case from the past, its time."""
    times: Array | None = None
    """When the habit visits each key."""
    proposed: Array | None = None
    """For a plan that is handed in, the one that it corrects. By default it is our closest."""
    lasting: bool | list[str] = True
    """Whether its moves last, or the names of those that do."""
    with_family: bool | list[str] = False
    """Whether the moved jobs' families go too, or the names of the jobs whose do."""
    placed: list[str] | None = None
    """The names that were moved within their lane, if the caller knows them."""
    driven: bool = False
    """Whether it only records what was done, and so corrects nothing."""
    reports: Sequence[Report] = ()
    """The time stamps of what has happened."""

    @classmethod
    def found(
        cls, problem: Problem[Solution], outcome: Outcome, cost: float, seconds: float
    ) -> Self:
        habit = best = problem.encode(outcome.solution)
        if outcome.best is not None:
            best, cost = problem.encode(outcome.best), float(problem.evaluate(outcome.best))
        return cls(
            solution=best,
            cost=cost,
            origin="focused" if outcome.focused else "full",
            habit=habit,
            features=outcome.features,
            model_state=outcome.model_state,
            evidence=outcome.evidence,
            proved=outcome.status == "optimal",
            audited=outcome.evidence is not None or outcome.model_state is not None,
            helped=len(outcome.helped),
            seconds=seconds,
            times=visit_times(problem, outcome.solution),
        )

    def packed(self, description: Description) -> bytes:
        arrays = {"/solution": self.solution, **description.features, **self.features}
        if self.habit is not self.solution:
            arrays["/habit"] = self.habit
        return pack(arrays)


def visit_times(problem: Any, solution: Any) -> Array:
    """Those of a `Timed` problem. `isinstance` of a protocol is too slow for every solve."""
    return problem.visit_times(solution) if hasattr(problem, "visit_times") else NOTHING


def merged(earlier: Record, old: Case, later: Record, new: Case, problem: Description) -> Record:
    """The later record with the better of two solutions. A habit that the user gave stays."""
    better = new.cost > old.cost if later.maximize else new.cost < old.cost
    if (FAULTS in old.features) != (FAULTS in new.features):
        better = FAULTS in old.features  # A plan that broke rules never stands as the best known.
    best = new if better else old
    features = without_log(best.features)
    has_log = problem.recall_given or USES in old.features or USES in new.features
    features |= {**problem.features, **(logged(old, new) if has_log else {})}
    habit = old.habit if old.habit_given and not new.habit_given else new.habit
    # A day is found again by the label of its orders, and not by that of its edited plan.
    is_reply = has_log and new.habit_given and new.uses[-1].day == old.uses[-1].day
    return later._replace(
        series=old.series,
        label=old.label if is_reply and old.label else new.label or old.label,
        cost=best.cost,
        origin="full" if new.cost == old.cost and new.origin == "full" else best.origin,
        answer=pack({"/solution": best.solution, **features, "/habit": habit}),
        habit_given=old.habit_given or new.habit_given,
        proved=earlier.proved or later.proved,
        audited=earlier.audited or later.audited,
        refined=earlier.refined,
    )
