"""One search over lists of operations: its kernels, its prices and its coolings."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.budget import Budget
from wellworn.core.kernels.rng import Rng
from wellworn.core.named import Rows
from wellworn.scheduling.engine.factory_encoding import FactoryEncoding
from wellworn.scheduling.engine.kernels.factory_data import COSTS, FactoryData
from wellworn.scheduling.engine.kernels.list_annealing import ListAnnealing
from wellworn.scheduling.engine.kernels.list_schedule import ListSchedule
from wellworn.scheduling.engine.kernels.ordering import keep_precedence
from wellworn.scheduling.engine.tuning import Tuning
from wellworn.scheduling.model.shop import Plan
from wellworn.scheduling.model.timed_plans import timed

ANY_LINE = -1


class Listing(NamedTuple):
    """A plan as the kernels take it."""

    order: Rows
    lines: Rows
    """By operation. It may be `ANY_LINE`."""
    floors: Floats
    """By operation, a time before which it does not start."""


class Cooling(NamedTuple):
    hottest: float
    job_rate: float
    """The share of moves that are of whole jobs. At 1, each operation takes its best line."""
    prices: Mapping[str, float]
    goal: str = ""
    """A cost whose price, a Lagrange multiplier, rises while the search's limits hold."""


class ListSearch:
    def __init__(
        self, encoding: FactoryEncoding, data: FactoryData, seed: int, tuning: Tuning
    ) -> None:
        self.encoding, self.data, self.tuning = encoding, data, tuning
        self.random = np.random.default_rng(seed)
        self.plan = ListSchedule(data, tuning, encoding.sizes.job / 1000)
        self.kernel = ListAnnealing(self.plan, Rng(seed), tuning)

    def rank_by(self, criteria: tuple[str, ...], limits: Mapping[str, float]) -> None:
        """Forget the best plan. One with a cost past its limit does not count."""
        self.criteria, self.limits = ("faults", *criteria), limits
        numbers = list(map(COSTS.index, self.criteria))
        self.kernel.rank_by(numbers, dict.fromkeys(COSTS, math.inf) | dict(limits))

    def rank(self) -> tuple[float, ...]:
        return tuple(map(self.plan.totals.get, self.criteria))

    def listing(self, keys: Rows, lines: Rows | None = None) -> Listing:
        """The operations by their keys, but the frozen first, and none before its predecessors."""
        frozen, wanted = self.encoding.frozen, np.argsort(keys, kind="stable")
        if len(frozen):
            wanted = np.append(frozen, wanted[~np.isin(wanted, frozen)])
        order = np.empty(len(keys), np.int32)
        keep_precedence(self.data.shop, wanted.astype(np.int32), order)
        lines = np.full(len(keys), ANY_LINE) if lines is None else lines
        lines = np.where(self.encoding.can_make[lines, np.arange(len(keys))], lines, ANY_LINE)
        lines[frozen] = self.encoding.can_make[:, frozen].argmax(axis=0)
        return Listing(order, lines.astype(np.int32), np.zeros(len(keys)))

    def start_from(self, listing: Listing) -> tuple[float, ...]:
        """Make it the current plan, and give its rank."""
        self.plan.load(*listing)
        self.kernel.consider(False)
        return self.rank()

    def best(self) -> Listing:
        kernel = self.kernel
        return Listing(*map(np.array, (kernel.best_order, kernel.best_lines, kernel.best_starts)))

    def best_plan(self) -> Plan:
        order, lines, starts = self.best()
        made = order[np.asarray(self.kernel.is_made) > 0]
        counts = np.bincount(lines[made], minlength=self.data.line_count)
        plan = self.encoding.decode(made[np.argsort(lines[made], kind="stable")], counts)
        return timed(plan, dict(zip(self.encoding.rows.tolist(), starts.tolist(), strict=True)))

    def close_gaps(self) -> None:
        """Let the best plan's operations start as soon as they can, unless that costs more."""
        best = self.best()
        self.plan.load(*best._replace(floors=np.zeros(self.plan.count)))
        self.kernel.consider(True)

    def cool(self, cooling: Cooling, budget: Budget, each_slice: Callable[[], None]) -> None:
        """Cool geometrically until the budget, whose work counts from here, is spent."""
        plan, tuning, first = self.plan, self.tuning, self.plan.work
        prices = dict.fromkeys(COSTS, 0.0) | dict(cooling.prices)
        work = min(tuning.list_slice_work, 30 * self.data.count**2 + 500)
        fall, scale, progress = min(tuning.list_coldest / cooling.hottest, 1), 0.0, 0.0
        plan.is_greedy = cooling.job_rate == 1
        while (spent := budget.spent(plan.work - first)) < 1:
            plan.prices = prices
            if not plan.is_greedy and not plan.totals["faults"]:
                self._sort_by_time()
            self.kernel.run(work, scale * cooling.hottest * fall**spent, cooling.job_rate)
            scale += (self.kernel.scale - scale) * (tuning.list_scale_change if scale else 1)
            if cooling.goal:
                is_within = all(plan.totals[cost] <= most for cost, most in self.limits.items())
                rise = tuning.goal_change * (spent - progress) * (1 if is_within else -1)
                prices[cooling.goal] *= math.exp(rise)
            progress = spent
            each_slice()
        plan.is_greedy = False

    def _sort_by_time(self) -> None:
        """Then operations that are near in the list are rivals for a line, and for a crew."""
        plan, frozen, before = self.plan, self.data.frozen, self.rank()
        order, lines, starts = np.array(plan.order), np.array(plan.lines), np.zeros(plan.count)
        starts[order] = np.asarray(plan.slots)["start"][: plan.count]
        free = order[frozen:]
        in_time = np.append(order[:frozen], free[np.argsort(starts[free], kind="stable")])
        if self.start_from(Listing(in_time, lines, np.zeros(plan.count))) > before:
            self.start_from(Listing(in_time, lines, starts))
