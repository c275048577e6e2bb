"""The search over lists of operations, for jobs of several steps and the rules of a factory.

It dispatches whole jobs, anneals their order, and then anneals jobs and operations together.
The makespan of a plain job shop is searched on the critical path instead.
"""

import math
from collections.abc import Mapping

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.threads import Threads
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.engine.factory_encoding import FactoryEncoding
from wellworn.scheduling.engine.job_shop import JobShopSearch
from wellworn.scheduling.engine.kernels.factory_data import FactoryData
from wellworn.scheduling.engine.kernels.shop_data import ShopData
from wellworn.scheduling.engine.list_search import Cooling, Listing, ListSearch
from wellworn.scheduling.engine.list_starts import dispatched, recalled
from wellworn.scheduling.engine.tuning import Tuning
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop
from wellworn.scheduling.model.timed_plans import timed, without_rows
from wellworn.scheduling.progress import begun_first, still_feasible
from wellworn.scheduling.reuse.cases import PastPlan, recalled_plan
from wellworn.scheduling.reuse.habit import Preference


class ListMethod:
    """Each thread cools a copy of the best plan."""

    def __init__(self, shop: Shop, options: Options, threads: Threads, tuning: Tuning) -> None:
        self.shop, self.options, self.tuning = shop, options, tuning
        self._encoding = encoding = FactoryEncoding(shop)
        self._data, self._threads = FactoryData(ShopData(encoding), encoding), threads
        seeds = np.random.default_rng(options.seed).integers(2**62, size=threads.count).tolist()
        self._searches = [ListSearch(encoding, self._data, seed, self.tuning) for seed in seeds]
        self._lead, self._count = self._searches[0], len(encoding.jobs)
        self._criteria = shop.objective, shop.tie_breaker
        self._is_tiny = self._count <= self.tuning.tiny
        self._warm: Listing | None = None

    def dispatch(self) -> None:
        self._lowest, self._warm = math.inf, None
        self._rank_by(self._criteria, {})
        self._cold = min(map(self._lead.start_from, dispatched(self._lead)))
        self._report()

    def start_from_case(self, past: PastPlan, budget: Budget) -> bool:
        """Start from the case, unless it is far worse than the dispatching rules' plan."""
        adapted = min(recalled(self._lead, past), key=self._lead.start_from)
        faults, cost, _ = self._lead.start_from(adapted)
        if is_warm := (faults, cost / self.tuning.worst_start) <= self._cold[:2]:
            self._warm = adapted
        return is_warm

    def start_from(self, plan: Plan) -> None:
        """The plan may lack some jobs."""
        self._warm = min(self._listings(check(self.shop, plan)), key=self._lead.start_from)

    def optimise(self, is_warm: bool, bound: float, budget: Budget, share: float) -> None:
        self._bound = bound
        self._allow(budget, share)
        self._improve(self._warm if is_warm else None)
        self._break_ties()
        self._lead.close_gaps()

    def best(self) -> Plan:
        return self._lead.best_plan()

    def has_faults(self) -> bool:
        return bool(self._lead.kernel.best["faults"])

    def moves(self) -> str:
        return "moves of whole jobs and of operations"

    def steadied(
        self, preference: Preference, best: Plan, limits: dict[str, float], budget: Budget
    ) -> Plan:
        """The plan that keeps most to the habit and its start times, within the limits."""
        lead, encoding, orders = self._lead, self._encoding, preference.order_penalties
        if orders is None:
            encoding.nodes["family"], orders = 0, np.zeros((1, 1), np.float32)
        self._data.shop.set_habit(preference.line_penalties[encoding.rows], np.pad(orders, (0, 1)))
        earlier = self._set_usual_starts(preference.start)
        self._rank_by(("habit_penalty", *self._criteria), limits)
        self._bound, self._lowest = -math.inf, 0
        usual = min(self._listings(earlier), key=lead.start_from)
        cheapest = self._listings(check(self.shop, best))[-1]
        lead.start_from(cheapest)
        if self.has_faults():
            return best
        prices = self._prices() | dict.fromkeys(limits, 1.0)
        prices["habit_penalty"] = self.tuning.habit_price * self._unit()
        cooling = Cooling(self.tuning.list_warm, self.tuning.job_rate, prices, "habit_penalty")
        self._allow(budget, 1)
        stages = [(usual, 1 / 3, True), (usual, 0.5, False), (None, 1, False)]
        with budget.interruptible():
            for listing, share, is_patient in stages[not self.shop.keeps_promises :]:
                for search in self._searches:
                    search.plan.is_patient = is_patient
                if lead.kernel.best["habit_penalty"]:
                    self._cool(cooling, share, listing)
        return lead.best_plan()

    def _set_usual_starts(self, past: PastPlan) -> Timetable:
        """Take those that were promised, or else those of the past plan today, which it returns."""
        shop, encoding = self.shop, self._encoding
        earlier = check(shop, begun_first(shop, recalled_plan(shop, past)))
        usual = np.where(earlier.line < 0, -1, earlier.start)
        for job, start in (shop.promised or past.not_before).items() if shop.keeps_promises else ():
            if abs(usual[job] - start) > shop.clock.rounding:
                usual[job] = start
        usual[[*shop.frozen]] = [start for _, start in shop.frozen.values()]
        encoding.steps["usual"] = usual[encoding.rows]
        return earlier

    def _improve(self, warm: Listing | None) -> None:
        tuning, encoding, prices = self.tuning, self._encoding, self._prices()
        share = 1 - tuning.tie_share * (encoding.sizes.changeover > 0 or not encoding.is_job_shop)
        is_plain = self.shop.objective == "makespan" and encoding.is_job_shop
        if warm is not None:
            self._lead.start_from(warm)
        if self._is_tiny:
            self._restart(Cooling(tuning.tiny_heat, tuning.job_rate, prices))
            return
        if warm is None and encoding.has_chains:
            jobs_share = tuning.plain_jobs_share if is_plain else tuning.jobs_share
            self._cool(Cooling(tuning.jobs_hottest, 1, prices), jobs_share)
        if is_plain and not self._is_done():
            budget, work = self._stage(share)
            search = JobShopSearch(self._searches, self._threads)
            search.evolve(budget, work, lambda: self._report(budget))
        else:
            hottest = tuning.list_hottest if warm is None else self._reheat()
            self._cool(Cooling(hottest, tuning.job_rate, prices), share, warm)

    def _restart(self, cooling: Cooling) -> None:
        """Cool a few operations several times, each from a random list on random lines."""
        lead, random = self._lead, self._lead.random
        for left in range(self.tuning.restarts, 0, -1):
            lines = random.integers(len(self.shop.lines), size=self._count)
            self._cool(cooling, 1 / (left + 2), lead.listing(random.random(self._count), lines))

    def _reheat(self) -> float:
        """The temperature for a good plan. More work can win back more of what heat destroys."""
        tuning = self.tuning
        work = self._budget.work_left(0, tuning.list_work_per_second) / self._count**2
        return float(np.clip(tuning.list_reheat * work, tuning.list_warm, tuning.list_hottest))

    def _break_ties(self) -> None:
        """Improve the second objective, and let the first get no worse."""
        (objective, second), best, costs = self._criteria, self._lead.best(), self._lead.kernel.best
        if costs[second] and not costs["faults"]:
            self._rank_by(self._criteria, {objective: costs[objective] * (1 + ROUNDING)})
            self._lead.start_from(best)
            self._bound = -math.inf
            price = self.tuning.first_goal_price * self._unit() / self._encoding.sizes.job
            prices: dict[str, float] = {objective: 1, second: price}
            hottest = self.tuning.list_warm if costs[objective] else self.tuning.list_hottest
            self._cool(Cooling(hottest, self.tuning.job_rate, prices, second), 1)

    def _cool(self, cooling: Cooling, share: float, start: Listing | None = None) -> None:
        """Spend that share of what is left, from a plan or else from the best."""
        if self._is_done() or self._data.frozen == self._count:
            return
        (budget, _), listing = self._stage(share), start or self._lead.best()

        def cool(number: int) -> None:
            search = self._searches[number]
            search.start_from(listing)
            search.cool(cooling, budget, lambda: None if number else self._report(budget))

        self._threads.each(cool)
        for search in self._searches[1:]:
            if search.kernel.best["faults"] < math.inf:
                self._lead.start_from(search.best())

    def _prices(self) -> dict[str, float]:
        """The objective's price, and small ones for changeovers and ends, which guide a search."""
        tuning, objective = self.tuning, self.shop.objective
        unit = self._unit() / self._encoding.sizes.job
        guides = {"tardiness": tuning.flow_guide, "makespan": 1, "changeovers": tuning.end_guide}
        change = tuning.list_guide * unit / (len(self.shop.lines) if objective == "makespan" else 1)
        return {"changeovers": change, "flow": unit * guides[objective] / self._count, objective: 1}

    def _unit(self) -> float:
        """What the time of a mean operation costs in the objective."""
        sizes = self._encoding.sizes
        return sizes.job * (sizes.weight if self.shop.objective == "tardiness" else 1)

    def _listings(self, timetable: Timetable) -> list[Listing]:
        """A plan with any jobs that it lacks. In the last listing, its jobs keep their starts."""
        rows = np.concatenate(timetable.plan).tolist()
        plan = timed(timetable.plan, dict(zip(rows, timetable.start[rows].tolist(), strict=True)))
        return recalled(self._lead, PastPlan.of(self.shop, plan, timetable.start))

    def fullest(self, budget: Budget) -> Plan:
        """The best plan, without the steps whose next would wait too long."""
        shop, plan = self.shop, self._lead.best_plan()
        while True:
            timetable = still_feasible(shop, plan)
            is_out, is_open = timetable.line < 0, ~shop.is_done
            spoilt = shop.previous[is_out & np.isfinite(shop.most_wait)]
            if not len(spoilt := spoilt[is_open[spoilt] & ~is_out[spoilt]]):
                return timetable.plan
            if np.isin(spoilt, np.concatenate(shop.fixed)).all():
                return timetable.plan
            plan = without_rows(timetable.plan, spoilt)

    def _rank_by(self, criteria: tuple[str, ...], limits: Mapping[str, float]) -> None:
        for search in self._searches:
            search.rank_by(criteria, limits)

    def _is_done(self) -> bool:
        best = self._lead.kernel.best
        return not best["faults"] and best[self.shop.objective] <= self._bound

    def _report(self, budget: Budget | None = None) -> None:
        best = self._lead.kernel.best
        if not best["faults"] and best[self.shop.objective] < self._lowest:
            self._lowest = best[self.shop.objective]
            if self.options.progress:
                self.options.progress(self._lowest)
        if budget and self._is_done():
            budget.stop()

    def _allow(self, budget: Budget, share: float) -> None:
        """Take that share of the budget. With no time limit, or few operations, work is counted."""
        tuning, work = self.tuning, math.inf
        if self.options.seconds is None or self._is_tiny:
            pairs = max(self._count, tuning.tiny / 2) ** 2
            work = share * min(tuning.list_work * pairs, tuning.most_list_work)
        self._budget = budget.part(share, work)

    def _stage(self, share: float) -> tuple[Budget, float]:
        """That share of what is left, and the work that it allows, or is likely to."""
        left = self._budget.work_left(0, self.tuning.list_work_per_second)
        stage = self._budget.stage(0, share)
        if self.options.seconds is None or self._is_tiny:
            self._budget.allow(max(left * (1 - share), 1))
        return stage, share * left
