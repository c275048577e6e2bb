"""What the recalled cases say about today's loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellworn.core.problem import Experience
from wellworn.routing.reuse.cases import LEAST_OVERLAP, recalled_rows
from wellworn.routing.tsp.candidates import Candidates
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.kernels.tally import MAX_CASES, Tally

LEAST_OF_BEST_OVERLAP = 0.5
"""Beside a close case, much more distant ones are left out."""
RICH = 4


@dataclass(frozen=True)
class Recollection:
    """The recalled loops that fit today's costs, the most similar first."""

    loops: Sequence[Ints] = ()
    """As today's nodes, with -1 for each stop that is gone."""
    cases: Sequence[int] = ()
    """Where each stands in the experience."""
    tally: Tally | None = None

    @property
    def is_rich(self) -> bool:
        """Whether it has enough legs to stand in for a search in every direction."""
        return len(self.loops) >= RICH

    @classmethod
    def of(cls, circuit: Circuit, experience: Experience, nearest: Candidates) -> "Recollection":
        if not experience.cases:
            return cls()
        tally, least = Tally(nearest.costs, nearest.outgoing), LEAST_OVERLAP
        fitting: dict[int, Ints] = {}
        for index, case in enumerate(experience.cases[:MAX_CASES]):
            if experience.overlaps[index] < least:
                break
            loop = circuit.nodes(recalled_rows(circuit.instance, experience, case, case.solution))
            if tally.add(loop):
                fitting[index] = loop
                least = max(least, LEAST_OF_BEST_OVERLAP * experience.overlaps[index])
        return cls(list(fitting.values()), list(fitting), tally) if fitting else cls()
