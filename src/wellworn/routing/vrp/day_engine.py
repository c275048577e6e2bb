"""The engine for any fleet. It searches what is left of the day, and answers for the whole."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.plans.found import Found
from wellworn.routing.check import check
from wellworn.routing.day.advancing import continued
from wellworn.routing.day.reasons import without_days
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Evaluation, Plan
from wellworn.routing.reuse.preference import Preference
from wellworn.routing.vrp.engine import FleetEngine, unservable
from wellworn.routing.vrp.infeasibility import hopeless_vehicles, too_little_work
from wellworn.routing.vrp.order_engine import OrderEngine
from wellworn.routing.vrp.remainder import Remainder
from wellworn.routing.vrp.unrolling import FOR_WEEKS, hopeless_on_every_day, unrolled


def why_at_home(instance: Instance, plan: Plan) -> dict[str, str]:
    """For each required vehicle that stays at home and is proved to have to, the reason."""
    if not (idle := instance.at_home(plan)):
        return {}
    reasons = hopeless_vehicles(unrolled(instance, Remainder(instance).instance), idle)
    if instance.has_days and (week := instance.week):
        waiting = Counter(week.day_of[v] for v in instance.required if v not in instance.progress)
        jobs = week.allowed[instance.is_stop].sum(axis=0)
        for vehicle in idle:
            if jobs[day := week.day_of[vehicle]] < waiting[day]:
                reasons[vehicle] = f"that day {too_little_work(jobs[day], waiting[day])}"
    return {instance.vehicle_names[vehicle]: why for vehicle, why in reasons.items()}


class DayEngine:
    def __init__(self, instance: Instance, options: Options, start: Plan | None) -> None:
        """The search begins with `start`, and serves no less if that keeps the rules."""
        self.instance, self.remainder = instance, Remainder(instance)
        self.start = None if start is None else continued(instance, start)
        rest, report = self._ranked(unrolled(instance, self.remainder.instance)), options.progress
        if report and self.remainder.instance is not instance:
            options = replace(options, progress=lambda cost: report(cost + self.spent))
        first = None if self.start is None else self.remainder.part_of(self.start)
        tuning = FOR_WEEKS if instance.has_days else None
        self.engine = (OrderEngine if rest.orders else FleetEngine)(rest, options, tuning, first)

    def search(self, experience: Experience, budget: Budget, share: float) -> Found:
        found = self.engine.search(experience, budget, share)
        if found.plan is not None:
            found.plan = self.remainder.in_whole(found.plan)
        if self.start is not None and (found.plan is None or self._is_worse(found.plan)):
            found.plan = self.start
        if found.plan is not None and (proved := why_at_home(self.instance, found.plan)):
            found.notes += [f"{name} is required, but {why}." for name, why in proved.items()]
            found.is_infeasible = True
        return self._by_days(found) if self.instance.week and found.reasons else found

    def _by_days(self, found: Found) -> Found:
        """The same proofs in words of days. The engine's own speak of what it made of those."""
        instance, proved = self.instance, hopeless_on_every_day(self.instance)
        reasons = {
            row: without_days(instance, row) or proved.get(row, "on any of its days")
            for row in found.reasons
        }
        notes = found.notes[len(unservable(self.engine.instance, found.reasons)) :]
        return replace(found, reasons=proved, notes=unservable(instance, reasons) + notes)

    def steadied(
        self, preference: Preference, best: Plan, limit: float, allowance: float, budget: Budget
    ) -> Iterator[Plan]:
        remainder, rest = self.remainder, self.engine.instance
        own = preference if rest is self.instance else preference.for_rows(rest)
        for plan in self.engine.steadied(own, remainder.part_of(best), limit, allowance, budget):
            yield remainder.in_whole(plan)

    @cached_property
    def spent(self) -> float:
        """What a plan costs for the whole day, beyond what it costs for the remainder."""
        if self.remainder.instance is self.instance:
            return 0
        begun = self.remainder.part_of([])
        whole = check(self.instance, self.remainder.in_whole(begun))
        spent = whole.cost - check(self.remainder.instance, begun).cost
        return spent if math.isfinite(spent) else 0

    def _ranked(self, rest: Instance) -> Instance:
        """Goods on board come before all others. Within a priority, planned stops come first."""
        if self.start is None and not self.instance.on_board:
            return rest
        ranks = (2 * np.unique(rest.stops.priority, return_inverse=True)[1]).astype(float)
        ranks[list(self.instance.on_board)] += ranks.max() + 2
        ranks[np.concatenate([IDLE, *(self.start or ())])] += 1
        return replace(rest, stops=replace(rest.stops, priority=ranks))

    def _is_worse(self, plan: Plan) -> bool:
        """Whether the start keeps the rules and serves more. The kernels' margins can lose it."""
        assert self.start is not None
        if np.isin(np.concatenate([IDLE, *self.start]), np.concatenate([IDLE, *plan])).all():
            return False
        start, own = check(self.instance, self.start), check(self.instance, plan)
        is_sound = all(fault.rule in ("unassigned", "required") for fault in start.violations)
        return is_sound and self._lacking(start) < self._lacking(own)

    def _lacking(self, schedule: Evaluation) -> list[float]:
        """The ranks of the required stops that a plan leaves out, the highest first."""
        rows = schedule.unassigned[np.isinf(self.instance.stops.prize[schedule.unassigned])]
        return sorted(self.engine.instance.stops.priority[rows].tolist(), reverse=True)
