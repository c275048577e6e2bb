"""Breed a population until its members have nothing left to teach each other."""

import math
from collections.abc import Sequence

import numpy as np

from wellworn.tours.engine.candidates import Candidates
from wellworn.tours.engine.team import Team
from wellworn.tours.engine.worker import Loop, Worker
from wellworn.tours.kernels.crossover import Crossover
from wellworn.tours.kernels.population import Population

GENERATIONS = 3
"""Between looks at the clock. Each thread breeds its own members, which are then dealt anew."""
ENDGAME = 0.4
"""Over this last share of its time the worst members drop out, so that the rest converge."""
FEWEST = 3


def recombine(loops: Sequence[Loop], team: Team, candidates: Candidates) -> Loop:
    if len(loops) == 1:
        return loops[0]
    population = Population(len(loops), candidates.costs.size)
    for member, loop in enumerate(loops):
        population.put(member, loop.nodes, loop.length)
    crossovers = [
        Crossover(candidates.costs, population, candidates.outgoing, worker.chance)
        for worker in team.workers
    ]
    members = np.arange(len(loops), dtype=np.int32)

    def breed(number: int, worker: Worker) -> int:
        groups = min(len(team), len(members) // FEWEST) or 1
        if number >= groups:
            return 0
        trades, work = crossovers[number].breed(members[number::groups].copy(), GENERATIONS)
        worker.search.work += work // 3
        return trades

    at_first = 1 - team.spent
    while (left := 1 - team.spent) > 0:
        survivors = max(FEWEST, math.ceil(len(loops) * left / (ENDGAME * at_first)))
        if survivors < len(members):
            members = members[np.argsort(population.costs[members], kind="stable")[:survivors]]
        team.lead.chance.shuffle(members)
        if not any(team.each(breed)):
            break
    winner = population.costs.argmin()
    return Loop(int(population.costs[winner]), population.loops[winner].copy())
