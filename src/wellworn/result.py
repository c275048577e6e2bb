"""The answer that the user gets."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from wellworn.problem import Case, Problem, Solution, Status

CASES_SHOWN = 5

_MEANINGS: dict[Status, str] = {
    "optimal": "proved optimal",
    "probably-optimal": "probably optimal",
    "feasible": "feasible, not proved optimal",
    "infeasible": "proved to have no solution",
    "unbounded": "unbounded",
    "unknown": "no solution found, and none ruled out",
}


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
    helped: Sequence[tuple[Case, float]] = field(default=(), repr=False, compare=False)
    """The cases that the search used, each with its overlap."""
    notes: Sequence[str] = field(default=(), repr=False, compare=False)

    def explain(self) -> str:
        """Which cases helped, what was searched, and what is known."""
        cost = "" if self.cost is None else f"Cost {self.cost:.10g}: "
        lines = [f"{cost}{_MEANINGS[self.status]}, after {self.seconds:.3g} s."]
        if self.bound is not None and self.status != "optimal":
            lines.append(f"No solution is better than {self.bound:.10g}.")
        if self.interrupted:
            lines.append("The search was interrupted.")
        lines.append(f"Earlier cases used: {len(self.helped) or 'none'}.")
        for case, overlap in self.helped[:CASES_SHOWN]:
            day = time.strftime("%Y-%m-%d", time.localtime(case.created))
            lines.append(f"  {case.label or f'case {case.id}'} ({day}): {overlap:.0%} overlap")
        return "\n".join([*lines, *self.notes])
