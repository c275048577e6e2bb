"""The search by block moves, for a shop in which jobs' times depend mostly on their own line."""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.threads import Threads
from wellworn.plans.found import LEAST_SECONDS, Found
from wellworn.scheduling.engine.encoding import Encoding
from wellworn.scheduling.engine.evolution import evolve
from wellworn.scheduling.engine.fullest import fullest_plan
from wellworn.scheduling.engine.team import Team
from wellworn.scheduling.engine.tuning import Tuning
from wellworn.scheduling.engine.warm_start import start_from_case
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop
from wellworn.scheduling.reuse.cases import PastPlan
from wellworn.scheduling.reuse.habit import Preference
from wellworn.scheduling.revising import without_jobs


class BlockMethod:
    def __init__(self, shop: Shop, options: Options, threads: Threads, tuning: Tuning) -> None:
        self.shop, self.options, self.tuning = shop, options, tuning
        self._search = Team(Encoding(shop), options.seed, self.tuning, threads)
        self._jobs = len(self._search.encoding.jobs)
        self._is_tiny = self._jobs <= self.tuning.tiny
        """A few jobs cannot use a long time limit, so their work is always counted."""
        self._criteria = shop.objective, shop.tie_breaker

    def dispatch(self) -> None:
        self._search.rank_by(*self._criteria)
        self._search.start_in_order(*self._search.dispatched())

    def start_from(self, plan: Plan) -> None:
        self._search.start_from(plan)

    def best(self) -> Plan:
        return self._search.best()

    def has_faults(self) -> bool:
        return bool(self._search.incumbent.costs["faults"])

    def moves(self) -> str:
        return f"{self._search.kernel.moves:,} block moves"

    def with_ties_broken(self, plan: Plan, budget: Budget, share: float) -> Plan:
        """Another engine's plan, improved in the second objective."""
        self._search.rank_by(*self._criteria)
        self._search.start_from(plan)
        with budget.interruptible():
            self._break_ties(*self._effort(budget, share))
            self.prove(Found(), budget)
        return self._search.best()

    def steadied(
        self, preference: Preference, best: Plan, limits: dict[str, float], budget: Budget
    ) -> Plan:
        """The plan with the least habit penalty, of those whose costs are within the limits.

        It anneals from the usual plan, then from the cheapest, and last from the steadiest so far.
        """
        search = self._search
        search.rank_by(*self._criteria)
        search.start_from(best)
        prices = self._tie_prices() if len(limits) > 1 else self._prices()
        search.set_habit(preference.line_penalties, preference.order_penalties)
        search.set_prices(prices | {"habit_penalty": search.scale})
        has_usual = start_from_case(
            search, preference.start, budget.part(0.2).at_least(LEAST_SECONDS)
        )
        usual = search.current()
        search.rank_by("habit_penalty", *self._criteria, **limits)
        search.start_from(best)
        with budget.interruptible():
            effort, work = self._effort(budget, 1)

            def anneal(share: float) -> None:
                search.set_prices(prices)
                search.set_prices(prices | {"habit_penalty": search.current_scale() or 1.0})
                part = effort.stage(search.work, share)
                search.cool_within(limits, "habit_penalty", part, self._reheat(work / 3))

            search.start_in_order(*usual)
            anneal(0.4 * has_usual)
            search.start_from(best)
            anneal(0.5)
            search.start_from(search.best())
            anneal(1)
        return search.best()

    def fullest(self, budget: Budget) -> Plan:
        """Choose the most jobs that can be made, and then schedule those as a day of their own."""
        shop, search, share = self.shop, self._search, self.tuning.filling_share
        plan = fullest_plan(search, self._effort(budget, share)[0])
        kept = np.sort(np.concatenate(plan))
        # Without a job that has a run, its line would seem to be in another state.
        has_all_runs = np.isin([*shop.rests, *shop.run_of], kept).all()
        if budget.expired or shop.is_done[kept].all() or not has_all_runs:
            return plan
        day = without_jobs(shop, np.setdiff1d(np.arange(len(shop)), kept))
        options = replace(self.options, progress=None)
        method = BlockMethod(day, options, search.threads, self.tuning)
        method._search.rank_by(*self._criteria)
        method.start_from([kept.searchsorted(rows).astype(np.int32) for rows in plan])
        with budget.interruptible():
            method.optimise(True, 0, budget, share if options.seconds is None else 1)
            method.prove(Found(), budget)
        return [kept[rows] for rows in method.best()]

    def start_from_case(self, past: PastPlan, budget: Budget) -> bool:
        """Start from the case, unless it is far worse than the current plan. Both count as met."""
        search, cold, cold_rank = self._search, self._search.best(), self._search.rank()
        search.set_prices(self._prices())
        is_adapted = start_from_case(search, past, budget.part(0.3))
        warm, (faults, cost, _) = search.current(), search.rank()
        worst = self.tuning.worst_start
        is_warm = is_adapted and (faults / worst, cost / worst) <= cold_rank[:2]
        search.rank_by(*self._criteria)
        search.start_in_order(*warm)
        search.start_from(cold)
        if is_warm:
            search.start_in_order(*warm)
        return is_warm

    def optimise(self, is_warm: bool, bound: float, budget: Budget, share: float) -> None:
        budget, work = self._effort(budget, share)
        share = 0.5 if self._is_tiny else 1 - self.tuning.tie_share
        self._improve(budget.stage(self._search.work, share), share * work, is_warm, bound)
        self._break_ties(budget, work * max(1 - budget.spent(self._search.work), 0))

    def prove(self, found: Found, budget: Budget) -> None:
        search, tuning = self._search, self.tuning
        work = min(tuning.proof_work, budget.remaining * tuning.work_per_second / 2)
        if self._is_tiny and search.prove(work):
            found.is_infeasible = search.incumbent.costs["faults"] > 0
            found.is_optimal = not found.is_infeasible
            found.notes.append("Branch and bound ruled out every other plan.")

    def _improve(self, budget: Budget, work: float, is_warm: bool, bound: float) -> None:
        search, tuning, objective = self._search, self.tuning, self.shop.objective
        lowest = math.inf

        def report(_: float = 0) -> None:
            nonlocal lowest
            costs = search.incumbent.costs
            if not costs["faults"] and costs[objective] < lowest:
                lowest = costs[objective]
                if self.options.progress:
                    self.options.progress(lowest)
                if lowest <= bound:
                    budget.stop()

        search.set_prices(self._prices())
        report()
        if not self._is_tiny and work > tuning.least_to_evolve * self._jobs**2:
            first = self._reheat(work / 50) if is_warm else tuning.founder_hottest
            evolve(search, budget, work, first, report)
        else:
            search.cool(budget, self._reheat(work) if is_warm else tuning.hottest, report)

    def _break_ties(self, budget: Budget, work: float) -> None:
        """Improve the second objective, and let the first get no worse."""
        search, (objective, second), costs = (
            self._search,
            self._criteria,
            self._search.incumbent.costs,
        )
        if costs[second] and not costs["faults"]:
            search.start_from(search.best())
            search.set_prices(self._tie_prices())
            limits: dict[str, float] = {objective: costs[objective] * (1 + ROUNDING)}
            search.cool_within(limits, second, budget, self._reheat(work))

    def _prices(self) -> dict[str, float]:
        """The objective's price, and a small one for changeovers, which guides the search."""
        shop, tuning, encoding = self.shop, self.tuning, self._search.encoding
        # Slopes end where a job waits, so they miss some of what a changeover costs later jobs.
        may_wait = len(encoding.opens) > len(shop.lines) or bool(shop.release.any())
        behind = may_wait * min(self._jobs / len(shop.lines), tuning.most_behind)
        guides = {
            "tardiness": (tuning.guide + tuning.waiting_guide * behind) * encoding.sizes.weight,
            "makespan": tuning.makespan_guide / len(shop.lines),
        }
        return {"changeovers": guides.get(shop.objective, 0), shop.objective: 1}

    def _tie_prices(self) -> dict[str, float]:
        """The prices at which the second objective has a set share of the first one's scale."""
        scales = []
        for criterion in self._criteria:
            self._search.set_prices({criterion: 1})
            scales.append(self._search.current_scale())
        ratio = scales[0] / scales[1] if all(scales) else 1
        return dict(zip(self._criteria, (1, self.tuning.first_goal_price * ratio), strict=True))

    def _reheat(self, work: float) -> float:
        """The temperature for a good plan. More work can win back more of what heat destroys."""
        tuning = self.tuning
        growth = max(work / self._jobs / tuning.warm_work, 1) ** tuning.warm_growth
        return min(math.inf if self._is_tiny else tuning.coldest * growth, tuning.hottest)

    def _effort(self, budget: Budget, share: float) -> tuple[Budget, float]:
        """That share of the budget, and the work that it allows, or is likely to."""
        tuning, jobs = self.tuning, self._jobs
        threads = self._search.threads.count
        if self.options.seconds is not None and not self._is_tiny:
            return budget.part(share), share * budget.remaining * tuning.work_per_second * threads
        work = tuning.work_per_job * jobs * min(jobs / tuning.full_effort, 1)
        work = share * min(work, tuning.most_work, budget.remaining * tuning.work_per_second / 2)
        return budget.part(share, self._search.work + work / threads), work
