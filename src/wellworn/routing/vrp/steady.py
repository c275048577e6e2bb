"""The plan closest to the habit, among those that cost little more than the best.

Each leg that the habit lacks pays a toll, and so does each stop that leaves its usual vehicle. The
toll is a Lagrange multiplier: it rises while the plan is affordable, and falls while it is not.
"""

from collections.abc import Iterator

import numpy as np

from wellworn.core.budget import Budget
from wellworn.routing.check import path
from wellworn.routing.model.plans import Plan
from wellworn.routing.reuse.habit import Habit
from wellworn.routing.vrp.penalties import Penalty
from wellworn.routing.vrp.search import Search


def steady_plans(search: Search, habit: Habit, limit: float, budget: Budget) -> Iterator[Plan]:
    tuning, encoding, best = (
        search.tuning,
        search.encoding,
        habit.follow(search.best(), idling=True),
    )
    search.start_from(habit.plan, may_overload=True)
    usual = encoding.decode(*search.ledger.current())
    size = len(encoding.locations)
    vehicles = np.full((size, 1), -1, np.int32)
    legs = np.ones((size, size), np.float32) if encoding.travel.matrix is not None else None
    for vehicle, rows in enumerate(usual):
        vehicles[encoding.location_of[rows]] = vehicle
        visits = encoding.location_of[path(habit.instance.vehicles[vehicle], rows)]
        if legs is not None:
            legs[visits[:-1], visits[1:]] = 0
    encoding.data.set_habit(legs, vehicles, np.tile(np.array([0, 1], np.float32), (size, 1)))
    search.construction.recount()
    search.ledger.limit_cost(limit)
    search.start_from(best)
    search.start_from(usual, may_overload=True)
    toll = Penalty(tuning.first_toll * search.scale, tuning.penalty_step)
    search.insertion.toll = toll.price

    def adjust_toll() -> None:
        toll.update(rise=search.kernel.cost <= limit)
        search.insertion.toll = toll.price

    if search.ledger.best_tolls:
        with budget.interruptible():
            search.anneal(budget, tuning.steady_hottest, adjust_toll)
    yield search.best()
