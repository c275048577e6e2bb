"""Breed a population until its members have nothing left to teach each other.

If every trade that pays were taken at once, a loop with the right shape and poor details would
lose its shape to one with better details. So at first a trade must save a good share of the legs
that it gives up, which mends the details, and that margin then falls to zero.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from wellworn.routing.tsp.candidates import Candidates
from wellworn.routing.tsp.kernels.crossover import Crossover
from wellworn.routing.tsp.kernels.population import Population
from wellworn.routing.tsp.team import Team
from wellworn.routing.tsp.worker import Loop, Worker

CROSSING_PER_WORK = 2
"""So many steps of crossover count as one of the local search."""
GENERATIONS = 2
"""Between looks at the clock. Each thread breeds its own members, which are then dealt anew."""
SMALLEST_HAND = 3
"""The fewest members that a thread is dealt. Fewer in all are only gathered into the best."""
FIRST_MARGIN, LAST_MARGIN = 0.1, 0.01
MEMBERS_PER_MARGIN, MOST_MARGINS = 2.5, 8
"""A small population soon runs out of variety, so it goes through fewer margins."""
ENDGAME = 0.4
"""The last share of the time has no margin, however slow the breeding has been."""
LATE_WORK_PER_NODE, LEAST_LATE_WORK = 2, 100_000
"""For gathering after the deadline: enough to merge the threads' gains, though not to breed."""


def recombine(
    loops: Sequence[Loop], team: Team, candidates: Candidates, until: float = math.inf
) -> Loop:
    """Breeding ends when the share `until` of the budget is spent, or at the deadline."""
    if len(loops) == 1:
        return loops[0]
    size = candidates.costs.size
    population = Population(len(loops), size)
    for member, loop in enumerate(loops):
        population.put(member, loop.nodes, loop.length)
    crossovers = [
        Crossover(candidates.costs, population, candidates.outgoing, worker.rng)
        for worker in team.workers
    ]
    members = np.arange(len(loops), dtype=np.int32)
    hands = min(len(team), len(loops) // SMALLEST_HAND)

    def breed(margin: float, number: int, worker: Worker) -> int:
        if number >= hands:
            return 0
        trades, work = crossovers[number].breed(members[number::hands].copy(), GENERATIONS, margin)
        worker.search.work += work // CROSSING_PER_WORK
        return trades

    for margin in _margins(len(loops), team, until) if hands else ():
        team.lead.rng.shuffle(members)
        trades = sum(team.each(partial(breed, margin)))
        if trades == 0 and margin == 0:
            break
    winner = int(population.costs.argmin())
    most_work = max(LATE_WORK_PER_NODE * size, LEAST_LATE_WORK) if team.budget.expired else math.inf
    team.lead.search.work += crossovers[0].gather(winner, most_work) // CROSSING_PER_WORK
    return Loop(int(population.costs[winner]), population.loops[winner].copy())


def _margins(members: int, team: Team, until: float) -> Iterator[float]:
    """They fall by steps, or faster if time is short, and end when it is up."""
    steps = min(max(members - 2, 0.1) / MEMBERS_PER_MARGIN, MOST_MARGINS)
    began, step = team.spent, 0.5  # Each margin is that of the middle of its step.
    while (now := team.spent) < until and not team.budget.expired:
        elapsed = (now - began) / (until - began)
        progress = max(step / steps, elapsed / (1 - ENDGAME))
        yield FIRST_MARGIN * (LAST_MARGIN / FIRST_MARGIN) ** progress if progress < 1 else 0
        step += 1
