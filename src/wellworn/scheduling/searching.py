"""The search for a shop's cheapest plan, with the engine that suits it."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.core.threads import Threads
from wellworn.plans.found import Found, finishing
from wellworn.scheduling.as_tour import has_ties, is_tour, search_tour
from wellworn.scheduling.bounds import lower_bound
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.choosing import Engine, rank, with_pins
from wellworn.scheduling.engine.engine import ScheduleEngine
from wellworn.scheduling.engine.factory_engine import FactoryEngine, is_factory
from wellworn.scheduling.freezing import frozen_as_begun
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop
from wellworn.scheduling.progress import still_feasible
from wellworn.scheduling.reuse.cases import fitting_cases, standing_plans
from wellworn.scheduling.reuse.corrections import LineRules

TIE_SHARE = 0.3


def engine_of(shop: Shop, options: Options, threads: Threads) -> Engine:
    if is_factory(shop) or len(shop.frozen) == np.count_nonzero(~shop.is_done):
        return FactoryEngine(shop, options, threads)
    return ScheduleEngine(frozen_as_begun(shop), options, threads)


class Searcher:
    def __init__(
        self, rules: LineRules, experience: Experience, options: Options, threads: Threads
    ) -> None:
        shop = self._shop = rules.shop
        self._rules, self._experience, self._options = rules, experience, options
        self.engine_for = cache(lambda own: engine_of(own, options, threads))
        self.list_engine = partial(FactoryEngine, shop, options, threads)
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
        if pinned is not shop:  # What is proved with the pins need not hold without them.
            found.is_optimal = found.is_infeasible = False
        return found, min([*fitting, check(shop, found.plan)], key=partial(rank, shop))

    def _search(self, shop: Shop, budget: Budget, share: float, start: Plan | None) -> Found:
        experience, fitting = self._experience, fitting_cases(self._experience)
        if shop.is_done.all():
            return Found(shop.begun, is_optimal=True)
        if is_factory(shop) or not is_tour(shop):
            engine = self.engine_for(shop)
            return engine.search(experience, fitting, budget, share, self.bound, start)
        found = search_tour(shop, self._options, budget, share * (1 - TIE_SHARE * has_ties(shop)))
        if found.plan is None:  # The tour engine can leave no job out.
            fullest = self.engine_for(shop).search(experience, fitting, budget, share, self.bound)
            return replace(found, plan=fullest.plan) if found.is_infeasible else fullest
        if has_ties(shop):
            engine = self.engine_for(shop)
            assert isinstance(engine, ScheduleEngine)
            found.plan = engine.with_ties_broken(found.plan, budget, share * TIE_SHARE)
        return found
