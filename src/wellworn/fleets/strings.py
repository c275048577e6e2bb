"""The walker for fleets in which time rules nothing out. It anneals by string removals."""

from functools import cached_property

import numpy as np
import pyvrp
from numpy.typing import NDArray

from wellworn.core.budget import Budget
from wellworn.fleets.kernels.rings import Rings
from wellworn.fleets.kernels.strings import Strings
from wellworn.fleets.model import Integers, Model, Routes
from wellworn.fleets.walker import Walker, routes_of

MOST_STOPS = 1_000
"""An insertion may weigh every place, so PyVRP's neighbourhoods win on larger fleets."""
HEAT = 2.5
"""Its steps end in no descent, so they need this many times the heat of PyVRP's."""
NEAREST = 100
SPARE_VEHICLES = 2
"""Of each type. Every idle vehicle slows every insertion."""
TRADE_RATE = 0.3
"""The share of steps that try another vehicle, if there are several types."""
STEPS = 200
"""Between looks at the clock and the prices."""
# What makes a unit of work take as many instructions as a move of PyVRP's.
PLACES_PER_MOVE, STEP_WORK = 10, 30


def walker_for(model: Model, seed: int) -> Walker:
    """String removals know nothing of time, and one long route needs PyVRP's reversals."""
    suited = not model.fleet.timed and sum(model.counts) > 1 and model.size <= MOST_STOPS
    return (StringWalker if suited else Walker)(model, seed)


class StringWalker(Walker):
    def anneal(
        self, current: pyvrp.Solution, budget: Budget, until: float, hot: float, cold: float
    ) -> pyvrp.Solution:
        if budget.spent(self.work) >= until:
            return current
        routes = self._with_spares(routes_of(current))
        kinds = [kind for kind, _ in routes]
        rings = self._rings(routes)
        trade_rate = TRADE_RATE if len(self.model.counts) > 1 else 0
        strings = Strings(rings, *self._tables, self.random.getrandbits(32), trade_rate)
        try:
            for heat in self._cooling(current, budget, until, HEAT * hot, HEAT * cold):
                places, held = strings.anneal(STEPS, heat, self.prices.of_loads)
                self.prices.follow(np.append(held / STEPS, 1))
                self.work += places // PLACES_PER_MOVE + STEP_WORK * STEPS
                self.steps += STEPS
        finally:  # Ctrl-C must not lose the best plan.
            if strings.best_cost < self.best_cost:
                self.offer(self.solution(_unrolled(strings.best, kinds)))
        return self.solution(_unrolled(rings.next, kinds))

    def _with_spares(self, routes: Routes) -> Routes:
        """The routes, and some empty ones for vehicles that may yet go out."""
        used = np.bincount([kind for kind, _ in routes], minlength=len(self.model.counts))
        spare = np.minimum(self.model.counts - used, SPARE_VEHICLES).tolist()
        return routes + [(kind, []) for kind, count in enumerate(spare) for _ in range(count)]

    def _rings(self, routes: Routes) -> Rings:
        model, kinds = self.model, [kind for kind, _ in routes]
        fixed_costs = np.array(model.fixed_costs, np.int64)
        rings = Rings(self.costs, model.demand, model.capacities[kinds], fixed_costs[kinds])
        for depot, (_, clients) in enumerate(routes, rings.first_depot):
            for client in reversed(clients):
                rings.insert(client + 1, depot)
        return rings

    @cached_property
    def _tables(self) -> tuple[Integers, NDArray[np.int32]]:
        """For each location, the costs of coming to it, and the nearest stops in order."""
        to_stops, width = self.costs[:, 1:], min(NEAREST, self.model.size)
        nearest = np.argpartition(to_stops, width - 1)[:, :width]
        order = np.take_along_axis(to_stops, nearest, 1).argsort(kind="stable")
        nearest = 1 + np.take_along_axis(nearest, order, 1)
        return np.ascontiguousarray(self.costs.T), nearest.astype(np.int32)


def _unrolled(successors: NDArray[np.int32], kinds: list[int]) -> Routes:
    """The routes that `Rings.next` holds."""
    following, routes = np.asarray(successors).tolist(), []
    for depot, kind in enumerate(kinds, len(following) - len(kinds)):
        clients, node = [], depot
        while (node := following[node]) != depot:
            clients.append(node - 1)
        routes.append((kind, clients))
    return routes
