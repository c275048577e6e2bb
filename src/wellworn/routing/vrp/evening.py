"""The most equal plan, among those that cost little more than a given one.

Each route pays for the square of its work past a fair share. That price never falls as the work
grows, so no route gains by a detour or a wait, as it would under a price on the range or the
variance (Matl, Hartl and Vidal, 2018). As in `steady`, the price is a Lagrange multiplier.

The vehicles that go out stay the same. Otherwise one more, with a single stop, would relieve all.
"""

import math
from collections.abc import Iterator

import numpy as np

from wellworn.core.budget import Budget
from wellworn.routing.model.plans import Plan
from wellworn.routing.reuse.equal_days import EqualDays
from wellworn.routing.vrp.search import Search
from wellworn.routing.vrp.steady import set_penalties
from wellworn.routing.vrp.tidying import tidied


def equal_plans(
    search: Search, wish: EqualDays, start: Plan, allowance: float, budget: Budget
) -> Iterator[Plan]:
    """The search must have the vehicles of `start` as its crew."""
    evening, tuning, kernel = _Evening(search, wish, start, allowance), search.tuning, search.kernel
    with budget.interruptible():
        evening.anneal(budget.stage(kernel.work(), 1 - tuning.tidying_share))
    search.encoding.data.has_balance, search.insertion.balance_price = False, 0
    yield tidied(search, wish, search.best(), start, budget)


class _Evening:
    def __init__(self, search: Search, wish: EqualDays, start: Plan, allowance: float) -> None:
        self.search, self.wish, self.tuning = search, wish, search.tuning
        encoding = search.encoding
        amounts = wish.workload.amounts(encoding.instance)
        encoding.data.set_balance(None if amounts is None else amounts[encoding.rows])
        set_penalties(search, wish)
        search.start_from(start)
        self.limit = self._cost() + allowance
        self._set_shares()
        price = max(allowance, search.scale) / (search.kernel.totals["imbalance"] or 1)
        search.insertion.balance_price = self.tuning.first_balance_price * price
        self.highest_price = self.tuning.highest_balance_price * price
        encoding.data.imbalance_per_cost = 1 / self.highest_price
        search.accepted.limit_cost(self.limit, 0)
        search.start_from(start)  # So that `accepted` has a plan within the limit.
        search.insertion.habit_price = self.tuning.evening_habit_price * search.scale

    def anneal(self, budget: Budget) -> None:
        search, tuning, insertion = self.search, self.tuning, self.search.insertion
        first = last = budget.spent(search.kernel.work())

        def adjust_price() -> None:
            nonlocal last
            spent = min(budget.spent(search.kernel.work()), 1)
            step, last = tuning.balance_price_change * (spent - last) / (1 - first), spent
            price = insertion.balance_price * math.exp(
                step if self._cost() <= self.limit else -step
            )
            insertion.balance_price = min(price, self.highest_price)

        search.anneal(budget, tuning.evening_hottest, adjust_price)

    def _cost(self) -> float:
        """That of the current plan, with the price of any excess."""
        search, totals = self.search, self.search.kernel.totals
        excess = search.insertion.load_price * totals["excess"] if totals["overloaded"] else 0
        return float(totals["cost"] + excess + search.accepted.prizes)

    def _set_shares(self) -> None:
        """Set each vehicle's duty. What the kernels do not see of its work is done already."""
        search, work, duties = self.search, self.wish.work, self.search.encoding.duties
        vehicles, whole = [*work], np.array([*work.values()])
        fair = self.wish.workload.fair_shares(work)
        done = whole - search.accepted.solution.route_records()["work"][vehicles]
        slack = self.tuning.fair_slack * np.std(whole / fair)
        duties["fair"][vehicles] = fair * (1 - slack) - done
        duties["weight"][vehicles] = 1 / (fair * fair.mean())
        search.construction.recount()
