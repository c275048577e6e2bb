"""What goes into the file for one solve: the problem's bytes, and the answer to it."""

import json
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

from wellworn.memory.packing import pack
from wellworn.problem import (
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

# What a write is expected to take, and so is kept back from the search's time.
WRITE_SECONDS = 5e-4
WRITE_SECONDS_PER_KEY = 1.5e-6
WRITE_SECONDS_PER_BYTE = 3e-9


class Fingerprint:
    """A description in the bytes that get stored, and the digest that identifies the problem."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.parts = {name: pack({"": array}) for name, array in description.arrays.items()}
        self.digests = {name: sha256(data).digest() for name, data in self.parts.items()}
        names = json.dumps([description.kind, list(description.keys), list(self.parts)])
        self.digest = sha256(b"".join([names.encode(), *self.digests.values()])).digest()

    @property
    def write_seconds(self) -> float:
        return (
            WRITE_SECONDS
            + WRITE_SECONDS_PER_KEY * len(self.description.keys)
            + WRITE_SECONDS_PER_BYTE * sum(map(len, self.parts.values()))
        )


@dataclass(frozen=True, slots=True)
class Answer:
    """What one solve, or one plan handed in, adds to a case and to its series."""

    solution: Array
    cost: float
    origin: Origin
    habit: Array
    features: Arrays
    lessons: Arrays | None = None
    evidence: Evidence | None = None

    @classmethod
    def found(
        cls,
        problem: Problem[Solution],
        description: Description,
        outcome: Outcome,
        cost: float,
        evidence: Evidence | None,
    ) -> Self:
        habit = best = problem.encode(outcome.solution)
        if outcome.best is not None:
            best, cost = problem.encode(outcome.best), float(problem.evaluate(outcome.best))
        origin: Origin = "focused" if outcome.focused else "full"
        features = {**description.features, **outcome.features}
        return cls(best, cost, origin, habit, features, outcome.lessons, evidence)

    def merged(self, earlier: Case, maximize: bool) -> Self:
        """This answer with the better of two solutions. A habit that the user gave stays."""
        habit = earlier.habit if earlier.habit_given and self.origin != "given" else self.habit
        if self.cost > earlier.cost if maximize else self.cost < earlier.cost:
            return replace(self, habit=habit)
        confirmed = self.cost == earlier.cost and self.origin == "full"
        origin = "full" if confirmed else earlier.origin
        return type(self)(earlier.solution, earlier.cost, origin, habit, earlier.features)
