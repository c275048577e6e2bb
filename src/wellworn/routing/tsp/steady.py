"""The plan closest to the habit, among those that cost little more than the best.

The new stops are inserted into the habit, and each leg of that loop gets a bonus. A bisection
seeks the largest bonus at which the best loop is still cheap enough. The loops found on the way
are bred with each other, so habitual stretches and cheap ones meet.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from wellworn.core.budget import Budget, OutOfTime
from wellworn.routing.model.plans import Plan
from wellworn.routing.model.solutions import tour_order
from wellworn.routing.reuse.habit import Habit
from wellworn.routing.tsp.candidates import Candidates, Legs
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.exact import MAX_EXACT, cheapest_loop, leg_table
from wellworn.routing.tsp.recombination import recombine
from wellworn.routing.tsp.survey import Survey
from wellworn.routing.tsp.team import Team
from wellworn.routing.tsp.worker import Loop, shortest

LEAST_BONUS, GREATEST_BONUS = 0.005, 50.0
"""In mean legs of the best plan."""
BISECTIONS = 8
INSERTION_ORDERS = 8
KICKING = 100
"""Work a node, for each start at each bonus."""


def steady_plans(
    circuit: Circuit, habit: Habit, best: Plan, limit: float, budget: Budget, seed: int
) -> Iterator[Plan]:
    order = tour_order(circuit.instance, best)
    mean_leg = float(np.abs(circuit.sites.legs(order[:-1], order[1:])).sum()) / len(order)
    with suppress(OutOfTime):
        search = _Nudging(circuit, habit, order, Team(circuit, budget, seed, threads=1))
        yield circuit.plan(search.usual)
        low, high = LEAST_BONUS, GREATEST_BONUS
        for _ in range(0 if circuit.cost(search.usual) <= limit else BISECTIONS):
            budget.check()
            bonus = math.sqrt(low * high)
            loops = search.loops(bonus * mean_leg)
            affordable = [loop for loop in loops if circuit.cost(loop) <= limit]
            yield from map(circuit.plan, affordable)
            low, high = (bonus, high) if affordable and affordable[0] is loops[0] else (low, bonus)


class _Nudging:
    def __init__(self, circuit: Circuit, habit: Habit, best: Ints, team: Team) -> None:
        self.circuit, self.team, worker = circuit, team, team.lead
        nearest = Survey(self.circuit, self.circuit.costs, team).nearest
        worker.use(nearest, depth=0)
        skeleton = self.circuit.nodes(tour_order(circuit.instance, habit.plan))
        self.usual = shortest(*(worker.adapted(skeleton) for _ in range(INSERTION_ORDERS))).nodes
        cheapest = worker.adapted(self.circuit.nodes(best)).nodes
        self.starts = [self.usual, cheapest, cheapest[::-1].copy()]
        self.pool = list(self.starts)
        self.favoured = Legs.along(self.usual)
        self.successors = self.favoured.targets[np.argsort(self.usual)]
        one_way = [Legs.listed(nearest.outgoing.table), Legs.along(cheapest)]
        parts = [self.favoured, *one_way, *(legs.reversed() for legs in one_way)]
        self.legs = Legs.union(parts, directed=True)

    def loops(self, bonus: float) -> list[Ints]:
        """Good loops at this bonus, the best first."""
        if self.circuit.size <= MAX_EXACT:
            table = leg_table(self.circuit)
            table[self.favoured] -= bonus
            loop = cheapest_loop(table)
            assert loop is not None, "the best plan is one"
            return [loop]
        scaled = int(min(bonus * self.circuit.scale, self.circuit.forbidden / 8))
        costs = self.circuit.costs.favouring(self.successors, scaled)
        candidates = Candidates.empty(costs).offer(self.legs)
        worker = self.team.lead
        worker.use(candidates)
        work = KICKING * self.circuit.size
        fresh = [worker.kicked(worker.polished(start).nodes, work).nodes for start in self.starts]
        self.pool += fresh
        scored = [Loop(int(costs.of_legs(*Legs.along(loop)).sum()), loop) for loop in self.pool]
        winner = worker.kicked(recombine(scored, self.team, candidates).nodes, work).nodes
        self.pool.append(winner)
        return [winner, *fresh]
