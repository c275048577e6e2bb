"""The cheapest loop of a circuit, by the means that suit its size and the user's options."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Evidence, Experience, relative_gap
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.evolution import Evolution
from wellworn.routing.tsp.exact import MAX_EXACT, cheapest_loop, leg_table
from wellworn.routing.tsp.recollection import LEAST_OVERLAP
from wellworn.routing.tsp.regions import LONG_SEARCH, widen

# With no time limit: work a node, within bounds on the whole. Very large tours get a tenth.
EFFORT, LEAST_WORK, MOST_WORK = 2_000, 300_000, 40_000_000
LEAST_WORK_IF_FORBIDDEN = 12_000_000
"""Forbidden legs wall good plans off from each other, so even a short sequence takes long."""
CASES_TO_HALVE_EFFORT = 16
PERSISTENCE = 10
"""How many times that work to spend before giving up on avoiding the forbidden legs."""


@dataclass
class FoundLoop:
    """The best loop, and what the search has to say about it."""

    loop: Ints | None
    """None if it is proved that there is none."""
    notes: list[str]
    proved: bool = False
    helped: Sequence[int] = ()
    focused: bool = False
    interrupted: bool = False
    evidence: Evidence | None = None


def find_loop(
    circuit: Circuit, experience: Experience, options: Options, seconds: float
) -> FoundLoop:
    if circuit.size <= MAX_EXACT:
        proved = circuit.merges_freely
        similar = [0] if experience.cases and experience.overlaps[0] >= LEAST_OVERLAP else []
        notes = ["Every order was weighed, by dynamic programming."]
        return FoundLoop(cheapest_loop(leg_table(circuit)), notes, proved, similar)

    found = FoundLoop(None, [])
    report = _reporter(circuit, options.progress) if options.progress else None
    with Evolution(circuit, Budget(seconds), options.seed, options.threads, report) as engine:
        if options.seconds is None or options.confidence is not None:
            engine.budget.allow(_usual_work(circuit.size))
        engine.prepare(experience)
        if options.confidence is not None:
            _search_by_regions(engine, experience, found)
        elif options.seconds is None:
            _search_by_work(engine)
        else:
            engine.run()

    found.loop, found.interrupted = engine.best.nodes, engine.interrupted
    found.helped = engine.recollection.cases
    found.proved = engine.is_proved and circuit.is_lossless
    found.notes.append(_summary(engine))
    if found.proved:
        found.notes.append("Its cost equals the bound of the assignment relaxation.")
    return found


def _usual_work(size: int) -> float:
    return max(min(max(EFFORT * size, LEAST_WORK), MOST_WORK), EFFORT * size / 10)


def _search_by_work(engine: Evolution) -> None:
    cases = len(engine.recollection.loops)
    work = _usual_work(engine.circuit.size) / len(engine.team)
    if engine.circuit.has_forbidden_legs:
        work = max(work, LEAST_WORK_IF_FORBIDDEN)
    engine.budget.allow(work / (1 + min(cases / CASES_TO_HALVE_EFFORT, 1)))
    engine.run()
    if _cost(engine.circuit, engine.best.nodes) == math.inf:
        engine.budget.allow(work * PERSISTENCE)
        engine.run()


def _search_by_regions(engine: Evolution, experience: Experience, found: FoundLoop) -> None:
    circuit = engine.circuit
    radius = math.inf if experience.radius is None else experience.radius
    costs = {width: _cost(circuit, engine.best.nodes) for width in widen(engine, radius)}
    if experience.radius is not None and min(costs.values(), default=math.inf) < math.inf:
        found.focused = True
        found.notes.append(f"The search kept to about {max(costs)} candidate legs a stop.")
        return
    engine.budget.allow(LONG_SEARCH * circuit.size)
    engine.run()
    engine.budget.check()
    if (best := _cost(circuit, engine.best.nodes)) < math.inf:
        found.evidence = Evidence(list(costs), [relative_gap(c, best) for c in costs.values()])


def _cost(circuit: Circuit, loop: Ints) -> float:
    return circuit.tour.total(circuit.rows(loop))


def _reporter(circuit: Circuit, progress: Callable[[float], None]) -> Callable[[Ints], None]:
    def report(loop: Ints) -> None:
        if (cost := _cost(circuit, loop)) < math.inf:
            progress(cost)

    return report


def _summary(engine: Evolution) -> str:
    if not engine.team.lead.has_route:
        return "It was stopped before any search."
    if not engine.team.lead.has_descended:
        return "Built a first tour, but stopped before its local search was done."
    if engine.built < 2:
        return "Searched from one start, by Lin-Kernighan moves."
    origin = "adapted cases and fresh starts" if engine.recollection.loops else "fresh starts"
    return f"Searched {engine.built:,} local optima from {origin}, and recombined them."
