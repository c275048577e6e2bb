"""The search for a shop's cheapest plan, with the engine that suits it."""

import math
from dataclasses import replace
from functools import cache, partial

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.core.threads import Threads
from wellworn.plans.found import Found, finishing
from wellworn.scheduling.as_tour import has_ties, is_tour, search_tour
from wellworn.scheduling.bounds import lower_bound
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.choosing import rank, with_pins
from wellworn.scheduling.engine.engine import ScheduleEngine
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop
from wellworn.scheduling.model.timed_plans import not_before
from wellworn.scheduling.progress import still_feasible
from wellworn.scheduling.reuse.cases import fitting_cases, standing_plans
from wellworn.scheduling.reuse.corrections import LineRules

TIE_SHARE = 0.3
MOST_BY_ORDER = 100
"""A plan of so few operations may be as good by its order alone, with none kept back."""


class Searcher:
    def __init__(
        self, rules: LineRules, experience: Experience, options: Options, threads: Threads
    ) -> None:
        shop = self._shop = rules.shop
        self._rules, self._experience, self._options = rules, experience, options
        self.engine_for = cache(lambda own: ScheduleEngine(own, options, threads))
        self.bound = lower_bound(shop) * (1 + ROUNDING)
        self.start = still_feasible(shop, shop.start) if shop.start else None
        """The plan that is being replaced."""
        stored = (check(shop, plan) for plan in standing_plans(shop, experience))
        self.standing = [self.start] if self.start else []
        """That plan, and the stored ones that fit today as they are."""
        self.standing += [timetable for timetable in stored if not timetable.violations]

    def cheapest(self, budget: Budget, share: float, spare: float) -> tuple[Found, Timetable]:
        """The best plan for that share of the budget. A second try may take the `spare` share too.

        A family that must go elsewhere changes the whole day, so the search knows of it.
        """
        pins = self._rules.of_families()
        if not self._shop.is_done.all():
            relaxed = self.engine_for(self._shop).bound(budget, share)
            self.bound = max(self.bound, relaxed * (1 + ROUNDING))
        pinned = self._with_pins(pins, budget, share)
        if not (pins and pinned[1].violations):
            return pinned
        free = self._with_pins({}, finishing(budget), share + spare)
        return min(pinned, free, key=lambda own: rank(self._shop, own[1])[:2])

    def _with_pins(
        self, pins: dict[int, int], budget: Budget, share: float
    ) -> tuple[Found, Timetable]:
        shop, pinned = self._shop, with_pins(self._shop, pins)
        fitting = [own for own in self.standing if not self._rules.broken(own.plan) & pins.keys()]
        is_start = fitting and fitting[0] is self.start and not fitting[0].violations
        found = self._search(pinned, budget, share, fitting[0].plan if is_start else None)
        assert found.plan is not None
        found.is_infeasible |= self.bound == math.inf
        if pinned is not shop:  # What is proved with the pins need not hold without them.
            found.is_optimal = found.is_infeasible = False
        checked = [check(shop, found.plan)]
        if not_before(checked[0].plan) and shop.is_contended and len(shop) <= MOST_BY_ORDER:
            checked.insert(0, check(shop, list(found.plan)))
        return found, min([*fitting, *checked], key=partial(rank, shop))

    def _search(self, shop: Shop, budget: Budget, share: float, start: Plan | None) -> Found:
        experience, fitting = self._experience, fitting_cases(self._experience)
        if shop.is_done.all():
            return Found(shop.begun, is_optimal=True)
        if shop.has_factory_rules or not is_tour(shop):
            engine = self.engine_for(shop)
            return engine.search(experience, fitting, budget, share, self.bound, start)
        found = search_tour(shop, self._options, budget, share * (1 - TIE_SHARE * has_ties(shop)))
        if found.plan is None:  # The tour engine can leave no job out.
            fullest = self.engine_for(shop).search(experience, fitting, budget, share, self.bound)
            return replace(found, plan=fullest.plan) if found.is_infeasible else fullest
        if has_ties(shop):
            found.plan = self.engine_for(shop).with_ties_broken(
                found.plan, budget, share * TIE_SHARE
            )
        return found
