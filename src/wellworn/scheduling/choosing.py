"""The choice of a schedule after the search: with the moved jobs, and then a steadier one."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.problem import Experience
from wellworn.plans.corrections import lanes_of
from wellworn.plans.found import REPLANNING_SLACK
from wellworn.plans.making_room import as_many_as_fit
from wellworn.plans.violation import broken_rules
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.engine.engine import ScheduleEngine
from wellworn.scheduling.model.shop import ROUNDING, Shop
from wellworn.scheduling.model.timed_plans import without_rows
from wellworn.scheduling.reuse.cases import PastPlan
from wellworn.scheduling.reuse.corrections import LineRules
from wellworn.scheduling.reuse.habit import Habit, Preference

ORDER_SHARE = 0.05
"""In planning again, what the usual order of families counts beside a job's staying on its line."""
MOST_PLACED = 20


class Chooser:
    def __init__(
        self, rules: LineRules, engine_for: Callable[[Shop], ScheduleEngine], *, keeps_times: bool
    ) -> None:
        self._keeps_times = keeps_times
        self._shop, self._rules, self._engine_for = rules.shop, rules, engine_for
        self._rank = partial(rank, rules.shop)

    def corrected(self, cheapest: Timetable, others: list[Timetable], budget: Budget) -> Timetable:
        """That plan with the corrections. Other jobs change line only if there is no room else."""
        rules, shop, candidates = self._rules, self._shop, [cheapest, *others]
        if (broken := rules.broken(cheapest.plan)) and not cheapest.violations:
            plan = cheapest.plan
            for row in sorted(broken)[:MOST_PLACED]:
                plan = rules.with_row(plan, row, rules.lanes[row])
            candidates.append(moved := check(shop, plan))
            lines = dict(enumerate(lanes_of(cheapest.plan, len(shop)).tolist()))
            is_sound = not (moved.violations or rules.broken(plan))
            candidates.append(
                self._pinned(lines | rules.lanes, moved if is_sound else None, budget)
            )
            if not is_sound and candidates[-1].violations:
                candidates.append(freer := self._pinned(rules.lanes, None, budget))
                if not freer.violations:
                    candidates[-1] = self._nearest(self._own(cheapest), freer, {}, budget)
                else:
                    candidates.append(check(shop, as_many_as_fit(rules, cheapest.plan)))
        return min(
            map(self._positioned, candidates),
            key=lambda own: (*self._rank(own)[:2], len(rules.broken(own.plan)), self._rank(own)),
        )

    def habitual(self, habit: Habit, best: Timetable, steady: float, budget: Budget) -> Timetable:
        return self._nearest(habit.preference, best, self._limits(best.costs, steady), budget)

    def like_start(
        self,
        start: Timetable,
        best: Timetable,
        habit: Habit | None,
        steady: float | None,
        budget: Budget,
    ) -> Timetable:
        """The plan that moves fewest jobs from their lines in `start`, for little more cost."""
        shop, floors = self._shop, dict(best.costs)
        pins = {} if shop.routings else shop.pinned  # A routing pins each step that has one line.
        moved = self._rules.lanes.keys() - self._rules.of_families()  # The search knew of families.
        if by_hand := [row for row in moved | pins.keys() if not shop.is_done[row]]:
            without = check(shop, without_rows(start.plan, by_hand)).costs
            floors = {
                key: own + max(start.costs[key] - without[key], 0) for key, own in floors.items()
            }
        limits = self._limits(floors, (steady or 0) + REPLANNING_SLACK, best.cost)
        is_sound = not (start.violations or self._rules.broken(start.plan))
        if is_sound:
            limits[shop.objective] = min(
                limits[shop.objective], max(start.cost, best.cost) * (1 + ROUNDING)
            )
        orders = habit.preference.order_penalties if habit and steady else None
        preference = self._own(start, None if orders is None else orders * np.float32(ORDER_SHARE))
        chosen = self._nearest(preference, best, limits, budget)
        is_affordable = all(start.costs[cost] <= limit for cost, limit in limits.items())
        is_same = (lanes_of(start.plan, len(shop)) == lanes_of(chosen.plan, len(shop))).all()
        is_steadier = steady is not None or not is_same  # With `steady`, start times count too.
        return self._positioned(start) if is_sound and is_affordable and is_steadier else chosen

    def _own(self, timetable: Timetable, orders: np.ndarray | None = None) -> Preference:
        plan = PastPlan.of(self._shop, timetable.plan, timetable.start)
        return Preference.of_plan(self._shop, plan, orders)

    def _nearest(
        self, preference: Preference, best: Timetable, limits: dict[str, float], budget: Budget
    ) -> Timetable:
        rules, engine = self._rules, self._engine_for(self._shop)
        preference = preference.with_rules(rules.kept(best.plan))
        plan = engine.steadied(preference, best.plan, limits, budget, self._keeps_times)
        own = self._positioned(check(self._shop, plan))
        is_affordable = all(own.costs[cost] <= limit for cost, limit in limits.items())
        return own if is_affordable and not own.violations else best

    def _pinned(
        self, lines: Mapping[int, int], start: Timetable | None, budget: Budget
    ) -> Timetable:
        engine, part = (
            self._engine_for(with_pins(self._shop, lines)),
            budget.part(1 if start else 0.4),
        )
        found = engine.search(Experience(), [], part, 1, 0, start and start.plan)
        assert found.plan is not None
        return check(self._shop, found.plan)

    def _positioned(self, own: Timetable) -> Timetable:
        plan = self._rules.in_position(own.plan)
        return own if plan is own.plan else check(self._shop, plan)

    def _limits(
        self, costs: Mapping[str, float], share: float, cost: float | None = None
    ) -> dict[str, float]:
        """The most that a plan may cost. If the objective is 0, the next one is limited too."""
        shop = self._shop
        is_zero = not (costs[shop.objective] if cost is None else cost)
        limited = (shop.objective, shop.tie_breaker)[: 1 + is_zero]
        return {own: costs[own] * (1 + share + ROUNDING) for own in limited}


def with_pins(shop: Shop, lines: Mapping[int, int]) -> Shop:
    pins = {row: line for row, line in lines.items() if line >= 0 and not shop.is_done[row]}
    return replace(shop, pinned={**pins, **shop.pinned}, start=None) if pins else shop


def rank(shop: Shop, timetable: Timetable) -> tuple[float, ...]:
    """A plan's merit, rounded so that a standing plan gives way only to a better one."""
    costs = (timetable.cost, timetable.costs[shop.tie_breaker])
    is_broken = bool(broken_rules(timetable.violations))
    return (is_broken, len(timetable.violations), *(float(f"{cost:.11g}") for cost in costs))
