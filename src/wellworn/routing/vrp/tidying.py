"""The cheapest order of each route, for the stops that it has.

Routes that keep their stops are independent. So all are annealed together several times, and each
keeps the best order that it has had at the end of any round.
"""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.budget import Budget
from wellworn.plans.corrections import lanes_of
from wellworn.routing.model.plans import IDLE, Plan, padded
from wellworn.routing.reuse.equal_days import EqualDays
from wellworn.routing.vrp.search import Search
from wellworn.routing.vrp.steady import set_penalties


def tidied(search: Search, wish: EqualDays, plan: Plan, budget: Budget) -> Plan:
    """Only the cost counts here, and any habit of the order."""
    instance, tuning, plan = wish.instance, search.tuning, [*plan]
    lanes = lanes_of(plan, len(instance))
    stops = np.flatnonzero((lanes >= 0) & instance.is_stop).tolist()
    search.start_from(plan)
    set_penalties(search, replace(wish, rules={row: int(lanes[row]) for row in stops}))
    search.insertion.habit_price = tuning.evening_habit_price * search.scale
    search.retune(tuning.for_tidying())
    kernel, least = search.kernel, _prices(search)
    for number in range(tuning.tidying_rounds):
        search.start_from(_reversed(wish, plan) if number % 2 else plan)
        stage = budget.stage(kernel.work(), 1 / (tuning.tidying_rounds - number))
        _cool(search, stage, tuning.tidying_hottest * (number > 0))
        prices = _prices(search)
        routes = padded(search.encoding.decode(*search.accepted.current()), range(len(plan)))
        for vehicle in np.flatnonzero(prices[: len(plan)] < least[: len(plan)]).tolist():
            own = routes[vehicle]
            if np.array_equal(*(np.sort(r[instance.is_stop[r]]) for r in (own, plan[vehicle]))):
                plan[vehicle], least[vehicle] = own, prices[vehicle]
        if budget.spent(kernel.work()) >= 1:
            break
    return plan


def _cool(search: Search, budget: Budget, hottest: float) -> None:
    """Cool evenly to 0. A little is done even after a stop or a deadline."""
    kernel, tuning = search.kernel, search.tuning
    first = budget.spent(kernel.work())
    while (spent := budget.spent(kernel.work())) < 1:
        kernel.run(tuning.slice_work, search.scale * hottest * (1 - spent) / (1 - first))
    kernel.run(tuning.least_tidying * search.encoding.stops, 0)


def _prices(search: Search) -> Floats:
    routes = search.accepted.solution.route_records()
    prices = routes["cost"] + search.insertion.habit_price * routes["counted_penalty"]
    return np.where(routes["excess"] > 0, math.inf, prices)


def _reversed(wish: EqualDays, plan: Plan) -> Plan:
    """The routes the other way round, to which no small step leads on one-way streets."""
    done = [len(wish.instance.done.get(vehicle, IDLE)) for vehicle in range(len(plan))]
    return [np.append(rows[:n], rows[n:][::-1]) for n, rows in zip(done, plan, strict=True)]
