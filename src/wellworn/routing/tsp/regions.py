"""Nested regions of candidate legs, for the calibrator.

The region of a radius holds each stop's best candidates, that many of them, and the loop that a
search of fixed effort finds from there. Evidence compares that loop with a long search's, so the
claim is about the answer that the user gets.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.routing.check import feasible_cost
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.sites import Name
from wellworn.routing.model.solutions import plan_of, tour_order
from wellworn.routing.tsp.candidates import Legs
from wellworn.routing.tsp.circuit import Circuit
from wellworn.routing.tsp.evolution import Evolution
from wellworn.routing.tsp.exact import MAX_EXACT, cheapest_loop, leg_table

EFFORTS = {4: 200, 5: 600, 6: 1_500, 8: 4_000}
"""For each radius, the work a node that has been spent when its search ends."""
LONG_SEARCH = 16_000


def widen(engine: Evolution, radius: float) -> Iterator[int]:
    """Search the regions up to `radius` in turn, and yield the radius of each that is done."""
    for width, effort in EFFORTS.items():
        if width <= radius:
            engine.budget.allow(effort * engine.circuit.size)
            engine.run(width)
            engine.budget.check()
            yield width


@dataclass(frozen=True, eq=False)
class LegRegion:
    """The plans that use only these legs. Its size is their number."""

    size: float
    confidence: float
    _circuit: Circuit = field(repr=False)
    _codes: NDArray[np.int64] = field(repr=False)

    def __contains__(self, solution: Iterable[Name]) -> bool:
        instance = self._circuit.instance
        try:
            feasible_cost(instance, plan := plan_of(instance, solution))
        except InputError:
            return False
        nodes = self._circuit.nodes(tour_order(instance, plan))
        return bool(
            np.isin(_codes(self._circuit, Legs.along(nodes[nodes >= 0])), self._codes).all()
        )


def predict_legs(instance: Instance, experience: Experience, options: Options) -> LegRegion:
    circuit = Circuit(instance)
    parts, confidence = [], 0.0
    if circuit.size <= MAX_EXACT:
        if (loop := cheapest_loop(leg_table(circuit))) is not None:
            parts, confidence = [Legs.along(loop)], 1.0
    else:
        with Evolution(circuit, Budget(), options.seed, threads=1) as engine:
            engine.prepare(experience)
            parts.append(Legs.along(engine.best.nodes))
            for width in widen(engine, experience.radius or max(EFFORTS)):
                parts.append(Legs.along(engine.best.nodes))
                if not engine.is_proved:
                    parts.append(Legs.listed(engine.prospects.ranking.outgoing.table[:, :width]))
        if experience.radius is not None:
            confidence = options.confidence or 0.0
    codes = np.unique(np.concatenate([np.empty(0, np.int64), *(_codes(circuit, p) for p in parts)]))
    return LegRegion(len(codes), confidence, circuit, codes)


def _codes(circuit: Circuit, legs: Legs) -> NDArray[np.int64]:
    a, b = legs if circuit.costs.directed else (np.minimum(*legs), np.maximum(*legs))
    return (a.astype(np.int64) * circuit.size + b)[a != b]
