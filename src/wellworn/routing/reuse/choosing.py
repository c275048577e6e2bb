"""The choice of a plan: the cheapest, that with the corrections, a steadier and a more equal one.

Corrections come after the search and not before it. As rules of the search they would be kept most
cheaply by swapping whole rounds.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.problem import Experience
from wellworn.plans.corrections import lanes_of
from wellworn.plans.found import REPLANNING_SLACK, Found
from wellworn.plans.making_room import as_many_as_fit
from wellworn.routing.check import check
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Plan
from wellworn.routing.reuse.corrections import RouteRules
from wellworn.routing.reuse.equal_days import EqualDays
from wellworn.routing.reuse.free_choices import with_usual_directions, with_usual_vehicles
from wellworn.routing.reuse.habit import MOST_FOR_LEG_PENALTIES, Habit
from wellworn.routing.reuse.preference import KeptPlan, Preference, penalty
from wellworn.routing.reuse.territories import NAMING_PENALTY, Territories
from wellworn.routing.reuse.times import MISSED_TIME_PENALTY
from wellworn.routing.workload import Workload

ROUNDING = 1e-13
FREE_SHARE = 0.5
"""Of the changes of driver that the cheapest plan makes, how many a corrected one may make."""
FIRST_SHARE = 0.15
"""Of the time for corrections, for making room in the cheapest plan where there is another way."""
CLEAR_GAIN = 0.02
"""Of the mean work, by how much the spread must fall to even out a plan that is being replaced."""


class Engine(Protocol):
    @property
    def start(self) -> Plan | None:
        """The plan that is being replaced."""

    @property
    def spent(self) -> float:
        """The cost of what is done. It had its allowance for habits, and gets no second."""

    def search(self, experience: Experience, budget: Budget, share: float) -> Found:
        """Spend that share of the budget, and keep back from it what finishing will take."""

    def steadied(
        self, preference: Preference, best: Plan, limit: float, allowance: float, budget: Budget
    ) -> Iterable[Plan]:
        """Plans with less penalty, for up to `limit`: `allowance` above `best`."""


@dataclass
class Checked:
    """A plan that is checked when its schedule is first asked for."""

    instance: Instance
    plan: Plan

    @cached_property
    def schedule(self) -> Evaluation:
        return check(self.instance, self.plan)

    @property
    def cost(self) -> float:
        return self.schedule.cost


class Chooser:
    def __init__(
        self,
        engine: Engine,
        rules: RouteRules,
        habit: Habit | None,
        steady: float | None,
        balance: float = 0,
    ) -> None:
        self.instance, self._engine, self._rules = rules.instance, engine, rules
        self._habit, self._steady, self._balance = habit, steady, balance
        self._kept_to: Preference | None = None
        self._candidates: list[Checked] = []

    def cheapest(self, standing: Iterable[Plan], found: Plan | None) -> Checked | None:
        """The best of the search's plan and those that stand, with no regard to corrections."""
        plans = (Checked(self.instance, plan) for plan in standing)
        candidates = [plan for plan in plans if not plan.schedule.violations]
        if self._territories is not None:
            named = len(candidates) if self._rules.lanes else 1
            candidates[:named] = [self._followed(own.plan) for own in candidates[:named]]
        if found is not None:
            own = self._followed(found)
            candidates += [own] if not (candidates and own.schedule.violations) else []
        self._candidates = candidates
        return _first_cheapest(candidates) if candidates else None

    def corrected(self, cheapest: Checked, budget: Budget) -> Checked:
        """That plan with the corrections, and with as few other changes of vehicle as make room.

        Where it departs from the habit anyway, any cheaper plan will do that departs no further.
        """
        rules, candidates = self._rules, self._candidates
        if not rules.corrections:
            return cheapest
        if rules.broken(cheapest.plan):
            preferences = [KeptPlan(self.instance, cheapest.plan, rules.lanes)]
            preferences += self._no_less_usual(cheapest.plan)
            for own, share in zip(preferences, (FIRST_SHARE, 1)[-len(preferences) :], strict=True):
                found = self._engine.steadied(
                    own, cheapest.plan, math.inf, math.inf, budget.part(share)
                )
                plans = [plan for plan in found if not own.free or penalty(own, plan) <= own.free]
                candidates = [*candidates, *map(self._turned, plans)]
        candidates = self._most_corrected(_as_sound(candidates, cheapest))
        if rules.broken(plan := _first_cheapest(candidates).plan):
            fuller = Checked(self.instance, as_many_as_fit(rules, plan))
            candidates = self._most_corrected([*candidates, fuller])
        self._candidates = [self._positioned(own) for own in candidates]
        return _first_cheapest(self._candidates)

    def habitual(self, best: Checked, budget: Budget) -> Checked:
        """The plan that keeps most to the habit, within `steady` of the best."""
        assert self._habit and self._steady is not None
        self._habit.waived = {self._rules.of_row[row] for row in self._rules.broken(best.plan)}
        allowance = self._steady * abs(best.cost - self._engine.spent)
        return self._nearest(self._habit, best, allowance, budget)

    def like_start(self, best: Checked, budget: Budget) -> Checked:
        """The plan that moves fewest stops from their vehicles so far, for little more cost."""
        instance, habit, start = self.instance, self._habit, self._engine.start
        assert start is not None
        share = (self._steady or 0) + max(self._balance, REPLANNING_SLACK)
        by_hand = [*self._rules.lanes, *instance.pinned.keys() - instance.on_board.keys()]
        by_hand = list({*by_hand} - instance.done_rows)
        without = [rows[~np.isin(rows, by_hand)] for rows in start]
        detours = check(instance, start).cost - check(instance, without).cost if by_hand else 0
        # They come on top of the corrected plan, as making room can cost more than a detour.
        floor = best.cost + (max(detours, 0) if math.isfinite(detours) else 0)
        allowance = floor - best.cost + share * abs(floor - self._engine.spent)
        is_ordered = bool(self._steady and habit and habit.has_own_order)
        keeps_order = is_ordered and len(instance) <= MOST_FOR_LEG_PENALTIES
        kept = KeptPlan(
            instance,
            start,
            self._rules.kept(best.plan),
            keeps_order,
            habit.times if habit else None,
        )
        self._candidates.insert(0, own := self._positioned(Checked(instance, start)))
        if _as_sound([own], best) and not self._rules.broken(own.plan):
            allowance = min(allowance, max(own.cost - best.cost, 0) + ROUNDING * abs(best.cost))
        return self._nearest(kept, best, allowance, budget)

    def equal(self, workload: Workload, best: Checked, steady: Checked, budget: Budget) -> Checked:
        """The plan with the least spread, for `balance` of the best one's cost on top of `steady`.

        A plan that is being replaced has had that allowance, and gives way only for a clear gain.
        """
        rules, base = self._rules, abs(best.cost - self._engine.spent)
        spread, limit = workload.spread(steady.schedule), steady.cost + self._balance * base
        to_beat = spread.deviation - ROUNDING * spread.mean
        if self._engine.start is not None:
            limit = min(limit, best.cost + ((self._steady or 0) + self._balance) * base)
            limit, to_beat = max(limit, steady.cost), to_beat - CLEAR_GAIN * spread.mean
        if not (to_beat > 0 and math.isfinite(limit)):
            return steady
        kept_to = self._kept_to if self._steady or self._engine.start else None
        wish = EqualDays(
            self.instance,
            steady.plan,
            rules.kept(steady.plan),
            times=kept_to.times if kept_to else None,
            workload=workload,
            work=workload.work(steady.schedule),
            steadiness=kept_to,
            placed=[self.instance.sites.texts[rows[0]] for rows, _ in rules.positions.values()],
        )
        drivers = KeptPlan(self.instance, steady.plan, wish.rules).vehicle_penalties
        plans, unkept = list[Plan](), rules.unkept(steady.plan).keys()
        with budget.interruptible():
            for plan in self._engine.steadied(
                wish, steady.plan, limit, limit - steady.cost, budget
            ):
                plans += with_usual_vehicles(self.instance, drivers, plan), plan
        chosen = steady
        for own in _as_sound([self._positioned(self._turned(plan)) for plan in plans], steady):
            deviation = workload.spread(own.schedule).deviation
            if (
                deviation < to_beat
                and own.cost <= limit
                and rules.unkept(own.plan).keys() <= unkept
            ):
                chosen, to_beat = own, deviation - ROUNDING * spread.mean
        return chosen

    def _most_corrected(self, candidates: list[Checked]) -> list[Checked]:
        broken = [len(self._rules.broken(own.plan)) for own in candidates]
        return [own for own, count in zip(candidates, broken, strict=True) if count == min(broken)]

    def _no_less_usual(self, plan: Plan) -> list[KeptPlan]:
        """The usual vehicles, with as many changes for free as that plan makes, if it makes any."""
        instance, habit, rules = self.instance, self._habit, self._rules.lanes
        if not (habit and habit.territories):
            return []
        owners = np.where(instance.is_stop, habit.territories.owners, -1)
        lanes = lanes_of(plan, len(instance))
        is_changed = (
            (owners >= 0) & (owners < len(instance.vehicles)) & (lanes >= 0) & (owners != lanes)
        )
        is_changed[list(rules)] = False
        usual = [np.flatnonzero(owners == vehicle) for vehicle in range(len(instance.vehicles))]
        free = float(FREE_SHARE * is_changed.sum())
        return [KeptPlan(instance, usual, rules, free=free, first=habit.starts[0])] if free else []

    def _nearest(
        self, preference: Preference, best: Checked, allowance: float, budget: Budget
    ) -> Checked:
        limit, territories = best.cost + allowance, preference.vehicle_penalties
        candidates, self._kept_to = list(self._candidates), preference
        with budget.interruptible():
            for plan in self._engine.steadied(preference, best.plan, limit, allowance, budget):
                plan = with_usual_vehicles(self.instance, territories, plan)
                candidates.append(self._positioned(self._turned(plan)))
        keeping = self._habit and self._habit.time_keeping

        def rank(own: Checked) -> tuple[float, ...]:
            total = penalty(preference, own.plan)
            if keeping:
                total += MISSED_TIME_PENALTY * keeping.misses(own.plan)[0]
            if preference is self._habit and self._habit.leg_penalties is None:
                total -= self._habit.usual.kept(own.plan)
            return len(own.schedule.violations), round(total, 4), own.cost

        return min((own for own in _as_sound(candidates, best) if own.cost <= limit), key=rank)

    @cached_property
    def _territories(self) -> Territories | None:
        """Who takes which route: as usual, or else as in the plan that is being replaced."""
        if self._habit:
            return self._habit.territories
        if not self._rules.lanes:
            return None
        owners = lanes_of(self._engine.start or [], len(self.instance))
        return Territories.of(owners).with_rules(self._rules.lanes, NAMING_PENALTY)

    def _followed(self, plan: Plan) -> Checked:
        idling = self._steady is not None or bool(self._rules.lanes)
        return self._turned(
            with_usual_vehicles(self.instance, self._territories, plan, idling=idling)
        )

    def _turned(self, plan: Plan) -> Checked:
        plan = with_usual_directions(self._habit.usual, plan) if self._habit else plan
        return Checked(self.instance, plan)

    def _positioned(self, own: Checked) -> Checked:
        plan = self._rules.in_position(own.plan)
        return own if plan is own.plan else Checked(self.instance, plan)


def _as_sound(candidates: Sequence[Checked], best: Checked) -> list[Checked]:
    """Those that break no more rules than the best, and leave out nothing more important."""

    def shortfall(own: Checked) -> tuple[int, list[float]]:
        stops, left_out = own.instance.stops, own.schedule.unassigned
        lacking = stops.priority[left_out[np.isinf(stops.prize[left_out])]].tolist()
        return len(own.schedule.violations) - len(lacking), sorted(lacking, reverse=True)

    least = shortfall(best)
    return [own for own in candidates if shortfall(own) <= least]


def _first_cheapest(candidates: list[Checked]) -> Checked:
    """The first of the cheapest, so that a standing plan gives way only to a better one."""
    if len(candidates) == 1:
        return candidates[0]
    least = min(candidate.cost for candidate in candidates)
    return next(c for c in candidates if c.cost <= least + ROUNDING * abs(least))
