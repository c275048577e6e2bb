"""The cheapest order of each route, for the stops that it has.

Routes that keep their stops are independent. So all are annealed together several times, and each
keeps the best order that it has had at the end of any round.
"""

from dataclasses import replace

import numpy as np

from wellworn.core.budget import Budget
from wellworn.plans.corrections import lanes_of
from wellworn.routing.model.plans import IDLE, Plan, padded
from wellworn.routing.reuse.equal_days import EqualDays
from wellworn.routing.vrp.search import Search
from wellworn.routing.vrp.steady import set_penalties


def tidied(search: Search, wish: EqualDays, plan: Plan, start: Plan, budget: Budget) -> Plan:
    """A habit of the order may keep a route from getting cheaper, but makes none dearer."""
    instance, tuning = wish.instance, search.tuning
    lanes = lanes_of(plan, len(instance))
    stops = np.flatnonzero((lanes >= 0) & instance.is_stop).tolist()
    search.start_from(plan)
    set_penalties(search, replace(wish, rules={row: int(lanes[row]) for row in stops}))
    search.insertion.habit_price = tuning.evening_habit_price * search.scale
    search.retune(tuning.for_tidying())
    kernel, best = search.kernel, _BestOrders(search, plan)
    search.start_from(start)  # Some routes have the stops that they began with.
    best.note(with_habit=False)
    for number in range(tuning.tidying_rounds):
        search.start_from(_reversed(wish, best.plan) if number % 2 else best.plan)
        stage = budget.stage(kernel.work(), 1 / (tuning.tidying_rounds - number))
        _cool(search, stage, tuning.tidying_hottest * (number > 0))
        best.note(with_habit=True)
        if budget.spent(kernel.work()) >= 1:
            break
    return best.plan


class _BestOrders:
    def __init__(self, search: Search, plan: Plan) -> None:
        """The search must stand at that plan."""
        self.search, self.plan = search, [*plan]
        self._routes = search.accepted.solution.route_records()[: len(plan)]

    def note(self, *, with_habit: bool) -> None:
        """Take each route of the current plan that has the same stops, and is better."""
        search, plan, is_stop = self.search, self.plan, self.search.encoding.instance.is_stop
        new, old = search.accepted.solution.route_records()[: len(plan)], self._routes
        saving = old["cost"] - new["cost"]
        unusual = search.insertion.habit_price * (new["counted_penalty"] - old["counted_penalty"])
        is_better = (saving >= 0) & (saving > with_habit * unusual) & (new["excess"] <= 0)
        routes = padded(search.encoding.decode(*search.accepted.current()), range(len(plan)))
        for vehicle in np.flatnonzero(is_better).tolist():
            own, other = routes[vehicle], plan[vehicle]
            if np.array_equal(np.sort(own[is_stop[own]]), np.sort(other[is_stop[other]])):
                plan[vehicle], old[vehicle] = own, new[vehicle]


def _cool(search: Search, budget: Budget, hottest: float) -> None:
    """Cool evenly to 0. A little is done even after a stop or a deadline."""
    kernel, tuning = search.kernel, search.tuning
    first = budget.spent(kernel.work())
    while (spent := budget.spent(kernel.work())) < 1:
        kernel.run(tuning.slice_work, search.scale * hottest * (1 - spent) / (1 - first))
    kernel.run(tuning.least_tidying * search.encoding.stops, 0)


def _reversed(wish: EqualDays, plan: Plan) -> Plan:
    """The routes the other way round, to which no small step leads on one-way streets."""
    done = [len(wish.instance.done.get(vehicle, IDLE)) for vehicle in range(len(plan))]
    return [np.append(rows[:n], rows[n:][::-1]) for n, rows in zip(done, plan, strict=True)]
