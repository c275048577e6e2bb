"""The tour engine as the planner sees it. It chooses the means that suit the size and options."""

import math
from collections.abc import Iterator

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Evidence, Experience, relative_gap
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Plan
from wellworn.routing.reuse.cases import LEAST_OVERLAP
from wellworn.routing.reuse.habit import Habit
from wellworn.routing.reuse.planning import Found
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.evolution import Evolution
from wellworn.routing.tsp.exact import MAX_EXACT, cheapest_loop, leg_table, obstacle
from wellworn.routing.tsp.regions import LONG_SEARCH, widen
from wellworn.routing.tsp.steady import steady_plans

# With no time limit: work a node, within bounds on the whole. Very large tours get a tenth.
EFFORT, LEAST_WORK, MOST_WORK = 2_000, 300_000, 40_000_000
LEAST_WORK_IF_FORBIDDEN = 12_000_000
"""Forbidden legs wall good plans off from each other, so even a short sequence takes long."""
CASES_TO_HALVE_EFFORT = 16
PERSISTENCE = 10
"""How many times that work to spend before giving up on avoiding the forbidden legs."""
FINISHING_LOOKUPS = 12
"""Naming, checking and encoding a plan take about as long as looking all names up this often."""


class TourEngine:
    def __init__(self, instance: Instance, options: Options) -> None:
        self.options = options
        self.circuit = Circuit(instance, merge=len(instance) > MAX_EXACT)

    def search(self, experience: Experience, budget: Budget, share: float) -> Found:
        circuit, found = self.circuit, Found()
        if circuit.size <= MAX_EXACT:
            loop, found.is_optimal = cheapest_loop(leg_table(circuit)), circuit.merges_freely
            found.helped = (
                [0] if experience.cases and experience.overlaps[0] >= LEAST_OVERLAP else []
            )
            found.notes.append("Every order was weighed, by dynamic programming.")
        else:
            with budget.rehearsal(FINISHING_LOOKUPS):
                circuit.sites.rows(circuit.sites.names)
            loop = self._evolved(experience, budget.part(share), found)
        if loop is not None and not (circuit.has_forbidden_legs and circuit.cost(loop) == math.inf):
            found.plan = circuit.plan(loop)
        elif (reason := obstacle(circuit)) or loop is None:
            return Found(notes=[reason or "Every order takes a forbidden leg."], is_infeasible=True)
        else:
            found.notes.append("Every plan found takes a forbidden leg. More time may help.")
        return found

    def steadied(self, habit: Habit, best: Plan, limit: float, budget: Budget) -> Iterator[Plan]:
        return steady_plans(self.circuit, habit, best, limit, budget, self.options.seed)

    def _evolved(self, experience: Experience, budget: Budget, found: Found) -> Ints:
        circuit, options = self.circuit, self.options
        report = self._report if options.progress else None
        with (
            budget.interruptible(),
            Evolution(circuit, budget, options.seed, options.threads, report) as engine,
        ):
            if options.seconds is None or options.confidence is not None:
                budget.allow(_usual_work(circuit.size))
            engine.prepare(experience)
            if options.confidence is not None:
                _search_by_regions(engine, experience, found)
            elif options.seconds is None:
                _search_by_work(engine)
            else:
                engine.run()
        found.helped = engine.recollection.cases
        found.is_optimal = engine.is_proved and circuit.is_lossless
        found.notes.append(_summary(engine))
        if found.is_optimal:
            found.notes.append("Its cost equals the bound of the assignment relaxation.")
        return engine.best.nodes

    def _report(self, loop: Ints) -> None:
        if self.options.progress and (cost := self.circuit.cost(loop)) < math.inf:
            self.options.progress(cost)


def _usual_work(size: int) -> float:
    return max(min(max(EFFORT * size, LEAST_WORK), MOST_WORK), EFFORT * size / 10)


def _search_by_work(engine: Evolution) -> None:
    cases = len(engine.recollection.loops)
    work = _usual_work(engine.circuit.size) / len(engine.team)
    if engine.circuit.has_forbidden_legs:
        work = max(work, LEAST_WORK_IF_FORBIDDEN)
    engine.budget.allow(work / (1 + min(cases / CASES_TO_HALVE_EFFORT, 1)))
    engine.run()
    if engine.circuit.cost(engine.best.nodes) == math.inf:
        engine.budget.allow(work * PERSISTENCE)
        engine.run()


def _search_by_regions(engine: Evolution, experience: Experience, found: Found) -> None:
    circuit = engine.circuit
    radius = math.inf if experience.radius is None else experience.radius
    costs = {width: circuit.cost(engine.best.nodes) for width in widen(engine, radius)}
    if experience.radius is not None and min(costs.values(), default=math.inf) < math.inf:
        found.focused = True
        found.notes.append(f"The search kept to about {max(costs)} candidate legs a stop.")
        return
    engine.budget.allow(LONG_SEARCH * circuit.size)
    engine.run()
    engine.budget.check()
    if (best := circuit.cost(engine.best.nodes)) < math.inf:
        found.evidence = Evidence(list(costs), [relative_gap(c, best) for c in costs.values()])


def _summary(engine: Evolution) -> str:
    if not engine.team.lead.has_route:
        return "It was stopped before any search."
    if not engine.team.lead.has_descended:
        return "Built a first tour, but stopped before its local search was done."
    if engine.built < 2:
        return "Searched from one start, by Lin-Kernighan moves."
    origin = "adapted cases and fresh starts" if engine.recollection.loops else "fresh starts"
    return f"Searched {engine.built:,} local optima from {origin}, and recombined them."
