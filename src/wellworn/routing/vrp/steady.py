"""The plan that pays the least tolls, among those that cost little more than the best.

The price of the tolls is a Lagrange multiplier. It rises while the plan that is being annealed is
affordable, and falls while it is not, so the search stays near the limit of the cost.
"""

from collections.abc import Iterator

import numpy as np

from wellworn.core.budget import Budget
from wellworn.routing.model.plans import Plan
from wellworn.routing.reuse.habit import Habit
from wellworn.routing.vrp.penalties import Penalty
from wellworn.routing.vrp.search import Search

FIRST_PRICE = 0.5
"""Of one toll, in the mean cost of a leg to a near stop."""
HOTTEST, TOLL_HEAT = 1.0, 0.2
"""The first temperature, and what one toll adds to the cost in which temperatures are measured."""


def steady_plans(
    search: Search, habit: Habit, best: Plan, limit: float, budget: Budget
) -> Iterator[Plan]:
    rows, scale = np.append(search.encoding.rows, -1), search.scale
    legs = None if habit.leg_tolls is None else habit.leg_tolls[np.ix_(rows, rows)]
    if (usual := habit.vehicle_tolls) is None:
        vehicles, tolls = (
            np.full((len(rows), 1), -1, np.int32),
            np.zeros((len(rows), 2), np.float32),
        )
    else:
        vehicles, tolls = usual.vehicles[rows], usual.tolls[rows]
    search.encoding.data.set_habit(legs, vehicles, tolls)
    search.construction.recount()
    search.ledger.limit_cost(limit)
    price = Penalty(FIRST_PRICE * scale, search.tuning.penalty_step)

    def adjust_price() -> None:
        price.update(rise=search.kernel.cost <= limit)
        search.insertion.toll, search.scale = price.price, scale + TOLL_HEAT * price.price

    search.insertion.toll = price.price
    search.start_from(best)
    search.start_from(habit.usual.plan, may_overload=True)
    with budget.interruptible():
        search.anneal(budget, HOTTEST, adjust_price)
    yield search.best()
