"""What the recalled cases say about today's loop."""

from wellworn.problem import Experience
from wellworn.tours.circuit import Circuit, Ints
from wellworn.tours.engine.candidates import Candidates
from wellworn.tours.kernels.tally import MAX_CASES, Tally

LEAST_OVERLAP = 0.1


class Recollection:
    """The recalled loops that fit today's costs, and a tally of their legs."""

    def __init__(self, circuit: Circuit, experience: Experience, nearest: Candidates) -> None:
        self.loops: list[Ints] = []
        """As today's nodes, with -1 for each stop that is gone. The most similar comes first."""
        self.cases: list[int] = []
        """Where each stands in the experience."""
        self.tally = Tally(nearest.costs, nearest.outgoing)
        for index, case in enumerate(experience.cases[:MAX_CASES]):
            if experience.overlaps[index] < LEAST_OVERLAP:
                break
            loop = circuit.nodes(circuit.tour.recalled(experience, case))
            if self.tally.add(loop):
                self.loops.append(loop)
                self.cases.append(index)
