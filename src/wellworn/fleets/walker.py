"""Annealing over PyVRP's local search, in which a plan may break rules at a price."""

import math
import random
from collections.abc import Callable, Iterator
from typing import Self, TypeAlias

import numpy as np
import pyvrp
from numpy.typing import ArrayLike
from pyvrp import search

from wellworn.core.budget import Budget
from wellworn.fleets.model import FORBIDDEN, LARGEST, LONG_LEG, Integers, Model, Routes
from wellworn.routing.travel.metrics import Floats

Neighbours: TypeAlias = dict[pyvrp.Activity, list[pyvrp.Activity]]

WIDE = 50
"""PyVRP's own number of neighbours."""
NEIGHBOURHOOD = search.NeighbourhoodParams(0.2, WIDE)
MOST_PERTURBED = 30
STEPS_PER_PRICE = 20
FEASIBLE_SHARE = 0.4
FAR_DEARER, DEARER, CHEAPER = 2, 1.3, 0.85
FIRST_PRICE = 7.0
"""For a whole vehicle's worth of excess, in round trips to the usual stop."""
MAX_PENALTY = 1e18
# The cost of a step apart from its moves, counted in moves.
STEP_WORK, STEP_WORK_PER_STOP = 400, 3


class Prices:
    """What a unit of excess load, and of lateness, costs. Each follows how often its rule holds."""

    def __init__(self, model: Model) -> None:
        trips = np.sort(model.costs[0] + model.costs[:, 0])
        trip = max(min(trips[len(trips) // 2], 2 * LONG_LEG) + max(model.fixed_costs), 1)
        sizes = np.append(model.capacities.max(axis=0), model.horizon / 4)
        self._prices = FIRST_PRICE * trip / np.maximum(sizes, 1)
        self._lowest = self._prices / 1000
        self._highest = MAX_PENALTY / (LARGEST * (model.size + 1) * len(sizes))
        self._seen: list[tuple[int, ...]] = []
        self.scale(1)

    @property
    def of_loads(self) -> Floats:
        return self._prices[:-1]

    def note(self, solution: pyvrp.Solution) -> None:
        self._seen.append((*solution.excess_load(), solution.time_warp()))
        if len(self._seen) == STEPS_PER_PRICE:
            self.follow(np.equal(self._seen, 0).mean(axis=0))
            self._seen.clear()

    def follow(self, held: Floats) -> None:
        """`held` is, for each rule, the share of the latest plans that kept it."""
        rises = np.where(held > 0, DEARER, FAR_DEARER)
        self.scale(np.where(held < FEASIBLE_SHARE, rises, CHEAPER))

    def scale(self, factors: ArrayLike) -> None:
        self._prices = np.clip(self._prices * np.asarray(factors), self._lowest, self._highest)
        self.evaluator = self.times(1)

    def times(self, factor: float) -> pyvrp.CostEvaluator:
        *loads, lateness = np.minimum(self._prices * factor, self._highest).tolist()
        return pyvrp.CostEvaluator(loads, lateness, 0)


class Walker:
    """Keeps the best feasible plan that it meets. A unit of work is one move weighed."""

    def __init__(
        self,
        model: Model,
        seed: int,
        data: pyvrp.ProblemData | None = None,
        nearest: Neighbours | None = None,
    ) -> None:
        self.model, self.data = model, data or model.data
        self.random = random.Random(seed)
        self.prices = Prices(model)
        self.best: pyvrp.Solution | None = None
        self.best_cost = math.inf
        self.work = self.steps = 0
        self.on_best: Callable[[int], None] | None = None
        self._chance = pyvrp.RandomNumberGenerator(seed=self.random.getrandbits(32))
        self._step_work = STEP_WORK + STEP_WORK_PER_STOP * model.size
        self._nearest = nearest or search.compute_neighbours(self.data, NEIGHBOURHOOD)
        self._search = self._local_search()
        for operator in search.OPERATORS:
            if operator.supports(self.data):
                self._search.add_operator(operator(self.data))

    @property
    def costs(self) -> Integers:
        return np.asarray(self.data.distance_matrix(0))

    def with_costs(self, costs: Integers) -> Self:
        """A fresh walker, with the same neighbours, for whom legs cost this."""
        data = self.model.problem_data(costs)
        return type(self)(self.model, self.random.getrandbits(32), data, self._search.neighbours)

    def solution(self, routes: Routes) -> pyvrp.Solution:
        """Stops may be missing: the next step puts them in."""
        free, taken = list(self.model.counts), []
        for kind, clients in routes:
            if clients and free[kind]:
                free[kind] -= 1
                taken.append(pyvrp.Route(self.data, clients, kind))
        self.work += 10 * self._step_work
        return pyvrp.Solution(self.data, taken)

    def shuffled(self) -> pyvrp.Solution:
        return pyvrp.Solution.make_random(self.data, self._chance)

    def completed(self, solution: pyvrp.Solution) -> pyvrp.Solution:
        """With the missing stops put in, and no other change."""
        completed = self._local_search()(solution, self.prices.evaluator, True)
        self.offer(completed)
        return completed

    def focus(self, favourites: list[list[int]], nearest: int, width: int) -> None:
        """Give each stop `width` neighbours: its `nearest`, its favourites, and some farther off.

        In a town, all the nearest stops are in that town, and routes would never leave it.
        """
        clients = sorted(self._nearest, key=lambda client: client.idx)
        farther = np.geomspace(WIDE - 1, nearest + 1, (width - nearest + 1) // 2).astype(int)
        ranks = [r for r in (*farther.tolist(), *range(nearest, width)) if r < len(clients) - 1]
        neighbours = {}
        for client, liked in zip(clients, favourites, strict=True):
            near = self._nearest[client]
            first, rest = [o.idx for o in near[:nearest]], [near[rank].idx for rank in ranks]
            chosen = list(dict.fromkeys(first + liked + rest))[:width]
            neighbours[client] = [clients[other] for other in chosen]
        self._search.neighbours = neighbours
        self.work += 20 * width * self.model.size

    def cost(self, solution: pyvrp.Solution) -> int:
        return self.prices.evaluator.penalised_cost(solution)

    def offer(self, solution: pyvrp.Solution) -> None:
        if is_valid(solution) and (cost := self.cost(solution)) < self.best_cost:
            self.best, self.best_cost = solution, cost
            if self.on_best:
                self.on_best(cost)

    def descend(self, solution: pyvrp.Solution, strictness: float = 1) -> pyvrp.Solution:
        """A local optimum."""
        return self._step(solution, self.prices.times(strictness), exhaustive=True)

    def repair(self, solution: pyvrp.Solution) -> None:
        """Look for a feasible plan close by, at ever higher prices."""
        for strictness in (10, 1e3, math.inf):
            if not solution.is_feasible():
                solution = self.descend(solution, strictness)

    def anneal(
        self, current: pyvrp.Solution, budget: Budget, until: float, hot: float, cold: float
    ) -> pyvrp.Solution:
        """Perturb and descend, up to that share of the budget. Heat is in mean legs."""
        for heat in self._cooling(current, budget, until, hot, cold):
            candidate = self._step(current, self.prices.evaluator, exhaustive=False)
            if self.cost(candidate) <= self.cost(current) + heat * self.random.expovariate(1):
                current = candidate
        return current

    def _cooling(
        self, start: pyvrp.Solution, budget: Budget, until: float, hot: float, cold: float
    ) -> Iterator[float]:
        leg = min(start.distance() / self.model.size, LONG_LEG)
        since = budget.spent(self.work)
        while (spent := budget.spent(self.work)) < until:
            yield leg * hot * (cold / hot) ** ((spent - since) / (until - since))

    def _step(
        self, solution: pyvrp.Solution, evaluator: pyvrp.CostEvaluator, *, exhaustive: bool
    ) -> pyvrp.Solution:
        found = self._search(solution, evaluator, exhaustive)
        self.work += self._search.statistics.num_moves + self._step_work
        self.steps += 1
        self.prices.note(found)
        self.offer(found)
        return found

    def _local_search(self) -> search.LocalSearch:
        perturbation = search.PerturbationManager(search.PerturbationParams(1, MOST_PERTURBED))
        return search.LocalSearch(self.data, self._chance, self._nearest, perturbation)


def is_valid(solution: pyvrp.Solution) -> bool:
    return solution.is_feasible() and solution.distance() < FORBIDDEN


def routes_of(solution: pyvrp.Solution) -> Routes:
    return [
        (route.vehicle_type(), [visit.idx for visit in route][1:-1]) for route in solution.routes()
    ]
