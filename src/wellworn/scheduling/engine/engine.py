"""The scheduling engine: where a search starts, which moves it makes, and what it can prove.

Every schedule takes the same course: dispatch, start from an earlier plan if one fits, improve,
break ties, and prove or fill. The moves differ. Where a job's times depend only on its own line,
blocks of jobs are moved and priced without timing the plan again. Where jobs go from line to line,
or share crews, the plan is a list of operations, which is timed from each change on.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.core.threads import Threads
from wellworn.plans.found import Found
from wellworn.scheduling.check import check
from wellworn.scheduling.engine.block_method import BlockMethod
from wellworn.scheduling.engine.list_method import ListMethod
from wellworn.scheduling.engine.tuning import Tuning
from wellworn.scheduling.engine.warm_start import recurs
from wellworn.scheduling.freezing import frozen_as_begun
from wellworn.scheduling.model.precedence import are_links
from wellworn.scheduling.model.shop import Plan, Shop
from wellworn.scheduling.reuse.cases import past_plan
from wellworn.scheduling.reuse.habit import Preference

FINISHING_CHECKS = 3
"""What follows the search takes about as long as checking a plan this often."""


class ScheduleEngine:
    def __init__(
        self, shop: Shop, options: Options, threads: Threads, tuning: Tuning | None = None
    ) -> None:
        self.shop, self.options, self.tuning = shop, options, tuning or Tuning()
        self._threads, left = threads, np.count_nonzero(~shop.is_done)
        self._is_tiny = left <= self.tuning.tiny
        self._is_staged = not self._is_tiny and _is_staged(shop, self.tuning.linked)
        self._is_listed = shop.has_factory_rules or self._is_staged or len(shop.frozen) == left

    @cached_property
    def _blocks(self) -> BlockMethod:
        return BlockMethod(frozen_as_begun(self.shop), self.options, self._threads, self.tuning)

    @cached_property
    def _lists(self) -> ListMethod:
        return ListMethod(self.shop, self.options, self._threads, self.tuning)

    def search(
        self,
        experience: Experience,
        fitting: Sequence[int],
        budget: Budget,
        share: float,
        bound: float = 0,
        start: Plan | None = None,
    ) -> Found:
        """The best plan, or the fullest. The search for it ends early at a cost of `bound`.

        `start` is a plan of all jobs that keeps the rules.
        """
        shop, method = self.shop, self._lists if self._is_listed else self._blocks
        method.dispatch()
        found, origin = Found(method.best()), ""
        if self.options.seconds is not None and not budget.expired:
            with budget.rehearsal(FINISHING_CHECKS):
                check(shop, method.best())
        if self._is_listed and (shop.routings or shop.frozen):  # A list takes in new jobs itself.
            start = start or shop.frozen_in or shop.start
        with budget.interruptible():
            if fitting:
                case = experience.cases[fitting[0]]
                past = past_plan(shop, experience, case, case.solution)
                # A case that shares few jobs is a worse start than the dispatching rule's plan.
                if recurs(shop, past) and method.start_from_case(past, budget):
                    origin = "an adapted case"
            if start is not None:
                method.start_from(start)
                origin = "the plan so far"
            elif self._is_listed and not (origin or self._is_tiny or self._is_staged):
                # With one stage, block moves get near a good plan far sooner.
                part = share * self.tuning.relaxed_share
                method.start_from(self._relaxed(budget, part, bound)[0].plan or shop.begun)
                origin, share = (
                    "a plan without waits, crews or cleaning",
                    (share - part) / (1 - part),
                )
            try:
                method.optimise(bool(origin), bound, budget, share)
                if isinstance(method, BlockMethod):
                    method.prove(found, budget)
            finally:
                found.plan = method.best()
        origin = origin or "a dispatching rule's plan"
        found.notes.append(f"Annealed from {origin}, by {method.moves()}.")
        if method.has_faults():
            found.plan = method.fullest(budget)
        return found

    def bound(self, budget: Budget, share: float) -> float:
        """For a few operations, the proved cost of the best plan without the rules of a factory."""
        if not (self._is_tiny and self.shop.has_factory_rules):
            return 0
        found, relaxed = self._relaxed(budget, share * self.tuning.relaxed_share)
        if found.is_infeasible:
            return math.inf
        return check(relaxed, found.plan).cost if found.plan and found.is_optimal else 0

    def with_ties_broken(self, plan: Plan, budget: Budget, share: float) -> Plan:
        """The tour engine's plan, improved in the second objective."""
        return self._blocks.with_ties_broken(plan, budget, share)

    def steadied(
        self,
        preference: Preference,
        best: Plan,
        limits: dict[str, float],
        budget: Budget,
        keeps_times: bool,
    ) -> Plan:
        """The plan with the least habit penalty, of those whose costs are within the limits.

        Block moves see to lines and orders. Only a list can weigh each start too.
        """
        if self._is_listed:
            return self._lists.steadied(preference, best, limits, budget)
        keeps_times = keeps_times and recurs(self.shop, preference.start)
        part = budget.part(1 - self.tuning.times_share * keeps_times)
        plan = self._blocks.steadied(preference, best, limits, part)
        if keeps_times and not budget.expired:
            return self._lists.steadied(preference, plan, limits, budget)
        return plan

    def _relaxed(self, budget: Budget, share: float, bound: float = 0) -> tuple[Found, Shop]:
        """The best plan found of the shop without waits, resources and cleaning, and that shop."""
        lines = replace(self.shop.lines, cleaning=None)
        shop = replace(self.shop, lines=lines, resources=None, routings=None, start=None)
        options = replace(self.options, progress=None)
        engine = ScheduleEngine(shop, options, self._threads, self.tuning)
        return engine.search(Experience(), [], budget, share, bound), shop


def _is_staged(shop: Shop, linked: float) -> bool:
    """Whether that share of the jobs form chains, or wait for one that their lines cannot make."""
    least = linked * len(shop)
    if len(shop.lines) == 1 or len(shop.precedences) < least:
        return False
    (before, after), able = shop.precedences.T, np.packbits(shop.lines.can_make, axis=0)
    is_chained = are_links(shop.precedences)
    is_handed_on = ~(able[:, before] & able[:, after]).any(axis=0)
    return bool(shop.routings or max(is_chained.sum(), is_handed_on.sum()) >= least)
