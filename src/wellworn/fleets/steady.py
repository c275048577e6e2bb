"""The plan closest to the habit, among those that cost little more than the best.

The new stops are put into the habit. Every other leg then pays a toll, and pays it twice if it
joins the stops of two vehicles. The toll is bisected: down while the plan found is too dear, and
up while it is not.
"""

import math
from collections.abc import Iterator

import numpy as np

from wellworn.core.budget import Budget
from wellworn.fleets.habit import Habit
from wellworn.fleets.model import LONG_LEG, Integers, Model, Routes
from wellworn.fleets.recollection import favourites
from wellworn.fleets.walker import Walker, is_valid, routes_of
from wellworn.routing.model.sites import Rows

FIRST_TOLL = 8
"""In mean legs of the best plan, for each 100% that steadiness may cost."""
LEAST_ALLOWANCE = 0.002
TOLL_RANGE = 16
"""The toll stays within this factor of the first."""
BISECTIONS = 6
NEAREST, WIDTH = 6, 14
HOT, COLD = 0.1, 0.02
SETUP_WORK_PER_STOP = 300
ANNEALING_END = 0.98


def steady_plans(
    habit: Habit, walker: Walker, allowance: float, limit: float, budget: Budget
) -> Iterator[list[Rows]]:
    """Feasible plans that cost `limit` or less, which is the share `allowance` above the best."""
    model, fleet = walker.model, habit.fleet
    completed = walker.completed(walker.solution(model.typed(habit.routes)))
    usual = routes_of(completed)
    if is_valid(completed) and fleet.total(model.vehicle_rows(usual)) <= limit:
        yield model.vehicle_rows(usual)
        return

    assert walker.best is not None
    affordable = latest = routes_of(walker.best)
    walker.focus(favourites([usual, affordable], model.size), NEAREST, WIDTH)
    breaches = _breaches(model, usual)
    leg = min(max(walker.best.distance() / model.size, 1), LONG_LEG)
    first = leg * FIRST_TOLL * max(allowance, LEAST_ALLOWANCE)
    low, high, work = first / TOLL_RANGE, first * TOLL_RANGE, 0
    for left in range(BISECTIONS, 0, -1):
        if budget.spent(work) >= ANNEALING_END:
            return
        toll = math.sqrt(low * high)
        tolls = int(toll) * breaches
        latest, work = _tolled(walker, tolls, [usual, affordable, latest], budget, work, left)
        routes = model.vehicle_rows(latest)
        if fleet.total(routes) <= limit:
            yield routes
            low, affordable = toll, latest
        else:
            high = toll


def _tolled(
    walker: Walker, tolls: Integers, starts: list[Routes], budget: Budget, work: int, left: int
) -> tuple[Routes, int]:
    """The best plan found at these tolls, in one of `left` parts of the budget, and all work."""
    before = budget.spent(work)
    tolled = walker.with_costs(walker.costs + tolls)
    tolled.work = work + SETUP_WORK_PER_STOP * walker.model.size
    solutions = list(map(tolled.solution, starts))
    for solution in solutions:
        tolled.offer(solution)
    # A short budget is better spent on a few tolls than on setting all of them up.
    spent = budget.spent(tolled.work)
    until = min(spent + max((1 - spent) / left, spent - before), ANNEALING_END)
    tolled.repair(tolled.anneal(min(solutions, key=tolled.cost), budget, until, HOT, COLD))
    return routes_of(tolled.best or solutions[-1]), tolled.work


def _breaches(model: Model, usual: Routes) -> Integers:
    """How often each leg pays the toll."""
    vehicle = np.zeros(model.size + 1, np.int64)
    for number, (_, clients) in enumerate(usual):
        vehicle[1:][clients] = number
    breaches = 1 + (vehicle[:, None] != vehicle)
    breaches[0] = breaches[:, 0] = 1
    for _, clients in usual:
        locations = np.array([-1, *clients, -1]) + 1
        breaches[locations[:-1], locations[1:]] = 0
    np.fill_diagonal(breaches, 0)
    return breaches
