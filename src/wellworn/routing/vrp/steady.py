"""The plan with the least penalty, among those that cost little more than the best.

The penalty's price is a Lagrange multiplier. It rises while the plan that is being annealed is
affordable, and falls while it is not, so the search stays near the limit of the cost. It moves
slowly, because territories that have melted at a low price do not form again at a high one.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from wellworn.core.budget import Budget
from wellworn.routing.model.plans import Plan
from wellworn.routing.reuse.free_choices import with_usual_vehicles
from wellworn.routing.reuse.preference import Preference
from wellworn.routing.reuse.territories import Territories
from wellworn.routing.reuse.times import MISSED_TIME_PENALTY
from wellworn.routing.vrp.penalties import Penalty
from wellworn.routing.vrp.search import Search


def steady_plan(
    search: Search, preference: Preference, best: Plan, allowance: float, budget: Budget
) -> Plan:
    """Anneal from the preferred plan, then from the cheapest, and last from the steadiest."""
    set_penalties(search, preference)
    search.start_from(best)
    limit = search.kernel.objective() + search.accepted.prizes + allowance
    search.accepted.limit_cost(limit, preference.free or -math.inf)  # Usual legs count below 0.
    search.start_from(best)  # So that `accepted` has a plan within the limit.
    kernel, warm = search.kernel, search.tuning.steady_hottest

    def is_affordable() -> bool:
        priced = search.insertion.habit_price * kernel.totals["habit_penalty"]
        return kernel.objective() - priced + search.accepted.prizes <= limit

    def is_too_unusual() -> bool:
        return kernel.totals["habit_penalty"] > preference.free

    with budget.interruptible():
        if preference.free:
            _anneal(search, preference.starts[0], is_too_unusual, budget, search.tuning.hottest)
            return search.best()
        if limit == math.inf:
            _at_any_cost(search, preference.starts, budget)
            return search.best()
        _anneal(
            search, preference.starts[0], is_affordable, budget.stage(kernel.work(), 0.35), warm
        )
        _anneal(search, best, is_affordable, budget.stage(kernel.work(), 0.5), warm)
        named = with_usual_vehicles(
            preference.instance, preference.vehicle_penalties, search.best()
        )
        _anneal(search, named, is_affordable, budget, warm)
    return search.best()


def set_penalties(search: Search, preference: Preference) -> None:
    rows, data = np.append(search.encoding.rows, [-1]), search.encoding.data
    legs = preference.leg_penalties
    usual = preference.vehicle_penalties or Territories.of(np.full(len(rows), -1))
    legs = None if legs is None else legs[np.ix_(rows, rows)]
    data.set_habit(legs, usual.vehicles[rows], usual.penalties[rows])
    if times := preference.times:
        spans = times.windows(preference.instance.site_names)[rows]
        spans[search.encoding.stops :] = -math.inf, math.inf
        data.set_usual_times(spans, times.longest_wait, MISSED_TIME_PENALTY)
    search.insertion.habit_price = 0
    search.construction.recount()


def _at_any_cost(search: Search, starts: Sequence[Plan], budget: Budget) -> None:
    """Seek the least penalty, and only then the least cost. Later starts are for hard cases."""
    tuning, kernel, overload = search.tuning, search.kernel, search.overload
    price = search.insertion.habit_price = search.scale + abs(search.accepted.best_cost)
    for number, start in enumerate([*starts, None]):
        search.overload = Penalty(tuning.strict_penalty * price, tuning.penalty_step)
        if start is not None and number and search.accepted.best_habit_penalty < 1:
            continue
        search.start_from(search.best() if start is None else start, may_overload=True)
        stage = budget.stage(kernel.work(), 1 / (len(starts) + 1 - number))
        search.anneal(stage, tuning.steady_hottest, lambda: None)
    search.overload = overload


def _anneal(
    search: Search, start: Plan, rises: Callable[[], bool], budget: Budget, hottest: float
) -> None:
    """Cool from a plan. `rises` tells whether the penalty's price is to rise or to fall."""
    tuning, kernel, insertion, scale = search.tuning, search.kernel, search.insertion, search.scale
    insertion.habit_price = tuning.first_habit_price * scale
    search.start_from(start)  # With no overload, in case there is no time to mend one.
    search.start_from(start, may_overload=True)
    first = last = budget.spent(kernel.work())

    def adjust_price() -> None:
        nonlocal last
        spent = min(budget.spent(kernel.work()), 1)
        step, last = tuning.habit_price_change * (spent - last) / (1 - first), spent
        price = insertion.habit_price * math.exp(step if rises() else -step)
        insertion.habit_price = max(price, tuning.least_habit_price * scale)
        heat = tuning.habit_heat * insertion.habit_price
        search.scale = scale + min(heat, tuning.most_habit_heat * scale)

    search.anneal(budget, hottest, adjust_price)
    search.scale = scale
