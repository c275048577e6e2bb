"""The plan closest to the habit, among those that cost little more than the best.

The new stops are put into the habit. Every other leg then pays a toll, and pays it twice if it
joins the stops of two vehicles. The toll is bisected: down while the plan found is too dear, and
up while it is not.
"""

import math
from collections.abc import Iterator

import numpy as np

from wellworn.fleets.habit import Habit
from wellworn.fleets.model import LONG_LEG, Integers, Model, Routes
from wellworn.fleets.recollection import favourites
from wellworn.fleets.walker import Walker, routes_of
from wellworn.options import Options
from wellworn.sites.sites import Rows
from wellworn.tours.engine.budget import Budget

LOWEST_TOLL, HIGHEST_TOLL = 0.02, 12.0
"""In mean legs of the best plan."""
BISECTIONS = 5
NEAREST, WIDTH = 6, 14
HOT, COLD = 0.1, 0.02


def steady_plans(
    habit: Habit, walker: Walker, limit: float, options: Options, budget: Budget
) -> Iterator[list[Rows]]:
    """Feasible plans that cost `limit` or less."""
    model, fleet = walker.model, habit.fleet
    assert walker.best is not None
    usual = routes_of(walker.completed(walker.solution(model.typed(habit.routes))))
    starts = [usual, routes_of(walker.best)]
    breaches, liked = _breaches(model, usual), favourites(starts, model.size)
    leg = min(max(walker.best.distance() / model.size, 1), LONG_LEG)
    low, high, work = LOWEST_TOLL, HIGHEST_TOLL, 0
    for step in range(BISECTIONS + 1):
        toll = math.sqrt(low * high) if step else high
        tolled = Walker(
            model, options, model.problem_data(model.costs + int(toll * leg) * breaches)
        )
        tolled.work = work
        tolled.focus(liked, NEAREST, WIDTH)
        tolled.offer(tolled.solution(usual))
        start = min((tolled.descend(tolled.solution(routes)) for routes in starts), key=tolled.cost)
        tolled.repair(tolled.anneal(start, budget, (step + 0.9) / (BISECTIONS + 1), HOT, COLD))
        work = tolled.work
        routes = model.vehicle_rows(routes_of(tolled.best)) if tolled.best else None
        if routes is not None and fleet.evaluate(fleet.plan(routes)) <= limit:
            yield routes
            low = toll
        else:
            high = toll
        if low == high or budget.spent(work) >= 1:
            return


def _breaches(model: Model, usual: Routes) -> Integers:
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
