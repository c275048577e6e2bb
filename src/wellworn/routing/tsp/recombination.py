"""The generations of EAX: cross a population until it has converged, and return the winner.

EAX first accepts only AB-cycles that gain 10% of the cost they remove; the threshold falls to 0.
Without it, a tour with the right shape and poor details would lose to one with better details.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from wellworn.routing.tsp.candidates import Candidates
from wellworn.routing.tsp.kernels.eax import Eax
from wellworn.routing.tsp.kernels.population import Population
from wellworn.routing.tsp.tuning import Tuning
from wellworn.routing.tsp.workers import Individual, Worker, WorkerPool


def recombine(
    tours: Sequence[Individual], pool: WorkerPool, candidates: Candidates, until: float = math.inf
) -> Individual:
    """Breeding ends when the share `until` of the budget is spent, or at the deadline."""
    if len(tours) == 1:
        return tours[0]
    size = candidates.costs.size
    population = Population(len(tours), size)
    for member, tour in enumerate(tours):
        population.put(member, tour.nodes, tour.length)
    crossovers = [
        Eax(candidates.costs, population, candidates.outgoing, worker.rng)
        for worker in pool.workers
    ]
    members = np.arange(len(tours), dtype=np.int32)
    islands = min(len(pool), len(tours) // Tuning.min_island)

    def breed(threshold: float, number: int, worker: Worker) -> int:
        if number >= islands:
            return 0
        island = members[number::islands].copy()
        accepted, work = crossovers[number].breed(island, Tuning.generations, threshold)
        worker.search.work += work // Tuning.eax_steps_per_work
        return accepted

    for threshold in _thresholds(len(tours), pool, until) if islands else ():
        pool.lead.rng.shuffle(members)
        accepted = sum(pool.each(partial(breed, threshold)))
        if accepted == 0 and threshold == 0:
            break
    winner = int(population.costs.argmin())
    late_work = max(Tuning.late_work_per_node * size, Tuning.min_late_work)
    work = crossovers[0].absorb(winner, late_work if pool.budget.expired else math.inf)
    pool.lead.search.work += work // Tuning.eax_steps_per_work
    return Individual(int(population.costs[winner]), population.tours[winner].copy())


def _thresholds(members: int, pool: WorkerPool, until: float) -> Iterator[float]:
    """A geometric fall to 0, which is faster if time is short, and ends when time is up."""
    steps = min(max(members - 2, 0.1) / Tuning.members_per_threshold, Tuning.max_thresholds)
    first, last = Tuning.first_threshold, Tuning.last_threshold
    began, step = pool.spent, 0.5  # Each threshold is that of the middle of its step.
    while (now := pool.spent) < until and not pool.budget.expired:
        elapsed = (now - began) / (until - began)
        progress = max(step / steps, elapsed / (1 - Tuning.no_threshold_share))
        yield first * (last / first) ** progress if progress < 1 else 0
        step += 1
