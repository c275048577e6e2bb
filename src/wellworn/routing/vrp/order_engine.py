"""The fleet engine for a day with orders. It searches over bundles, so a site costs about a stop.

The first search has the fewest bundles. Others go on from its plan, and open those that may be in
the way. On a small day, or one that leaves out a required order or vehicle, that is all of them.
Otherwise it is those that are heavy, or whose site lacks an order.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.plans.corrections import lanes_of
from wellworn.plans.found import Found
from wellworn.routing.check import Drive, check
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Evaluation, Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.reuse.preference import KeptPlan, Preference
from wellworn.routing.vrp.bundles import Bundled, Packer
from wellworn.routing.vrp.engine import FleetEngine, proofs
from wellworn.routing.vrp.infeasibility import hopeless_stops
from wellworn.routing.vrp.tuning import Tuning

ROUNDING = 1e-9


class Attempt(NamedTuple):
    """One search, with its plan in the rows of the orders."""

    bundled: Bundled
    engine: FleetEngine
    plan: Plan


class OrderEngine:
    def __init__(
        self,
        instance: Instance,
        options: Options,
        tuning: Tuning | None = None,
        start: Plan | None = None,
    ) -> None:
        assert instance.orders
        self.start = start
        self.instance, self.options, self.tuning = instance, options, tuning or Tuning()
        self.place_of = instance.orders.place_of
        self._packer = Packer(instance)
        self._is_small = len(instance) <= self.tuning.few_orders

    def search(self, experience: Experience, budget: Budget, share: float) -> Found:
        proved, whole = proofs(self.instance), budget.part(share)
        bundled, apart = self._first_bundles(proved.reasons)
        start = None if self.start is None else bundled.contracted(self.start)
        engine = FleetEngine(bundled.instance, self.options, self.tuning, start)
        if self.options.seconds is not None and len(bundled.rows) < len(self.instance):
            share_first = 0.5 if self._is_small else 1 - self.tuning.opened_share
        else:
            share_first = 1
        found = engine.search(experience, budget, share * share_first)
        # What is proved of bundles need not hold for their orders.
        notes = proved.notes + found.notes[len(engine.proved.notes) :]
        found = replace(
            found, is_infeasible=proved.is_infeasible, reasons=proved.reasons, notes=notes
        )
        if found.plan is None:
            return found
        self._best = self._attempt(bundled, engine, found.plan)
        openings = self._openings(self._best)
        for number, opened in enumerate(openings):
            if not whole.expired:
                part = whole.part(1 / (len(openings) - number))
                self._go_on(self._bundled(apart | opened), part, share)
        found.plan = self._best.plan
        return found

    def steadied(
        self, preference: Preference, best: Plan, limit: float, allowance: float, budget: Budget
    ) -> Iterator[Plan]:
        bundled, engine, *_ = self._best
        plans = [best, preference.plan] if isinstance(preference, KeptPlan) else [best]
        lanes = [lanes_of(plan, len(self.instance)) for plan in plans]
        if isinstance(preference, KeptPlan):
            lanes.append(preference.vehicle_penalties.owners)
        # A bundle goes with one vehicle, so those that are to go with several are opened.
        parted = np.zeros(len(bundled.rows), bool)
        firsts = np.array([rows[0] for rows in bundled.rows])[bundled.bundle_of]
        parted[bundled.bundle_of[np.any([own != own[firsts] for own in lanes], axis=0)]] = True
        if parted.any():
            is_single = np.bincount(bundled.bundle_of) == 1
            bundled = self._bundled(
                {*np.flatnonzero((parted | is_single)[bundled.bundle_of]).tolist()}
            )
            engine = FleetEngine(bundled.instance, self.options, self.tuning)
            self._best = Attempt(bundled, engine, best)
        own, start = preference.for_rows(bundled.instance), bundled.contracted(best)
        for plan in engine.steadied(own, start, limit, allowance, budget):
            yield self._gathered(bundled, plan)

    def _bundled(self, apart: Collection[int]) -> Bundled:
        return Bundled(self.instance, self._packer.bundles(apart), self.tuning.most_dense)

    def _first_bundles(self, hopeless: Collection[int]) -> tuple[Bundled, set[int]]:
        """The fewest bundles, and the rows that no vehicle can serve, alone or in a bundle."""
        bundled = self._bundled(hopeless)
        reasons = hopeless_stops(bundled.instance) if self.instance.is_timed else ()
        apart = {*hopeless, *(row for bundle in reasons for row in bundled.rows[bundle])}
        return bundled if len(apart) == len(hopeless) else self._bundled(apart), apart

    def _openings(self, first: Attempt) -> list[set[int]]:
        """For each further search, the rows whose bundles it opens."""
        instance, bundled = self.instance, first.bundled
        is_left_out = instance.is_stop & ~np.isin(bundled.bundle_of, [*first.engine.proved.reasons])
        is_left_out[np.concatenate([IDLE, *first.plan])] = False
        left_out = np.flatnonzero(is_left_out)
        is_bundled = np.bincount(bundled.bundle_of)[bundled.bundle_of] > 1
        is_lacking = np.isin(self.place_of, self.place_of[left_out])
        is_short = np.isinf(instance.stops.prize[left_out]).any() or instance.at_home(first.plan)
        if self._is_small or is_short:
            steps = [is_lacking & is_bundled, is_bundled]
        else:
            loads = np.maximum(bundled.instance.stops.demand, bundled.instance.stops.pickup)
            held = np.max([kind.capacity for kind in instance.types], axis=0)
            is_heavy = (loads > self.tuning.heavy * held).any(axis=1)[bundled.bundle_of]
            steps = [(is_lacking | is_heavy) & is_bundled]
        distinct = dict.fromkeys(frozenset(np.flatnonzero(step).tolist()) for step in steps)
        return [{*rows} for rows in distinct if rows]

    def _go_on(self, bundled: Bundled, budget: Budget, share: float) -> None:
        """Search from the best plan with other bundles, and keep the better of the two."""
        engine = FleetEngine(bundled.instance, self.options, self.tuning)
        share *= 1 if self._is_small else self.tuning.opened_share
        plan = engine.resume(bundled.contracted(self._best.plan), budget, share)
        if plan is not None and self._is_better(attempt := self._attempt(bundled, engine, plan)):
            self._best = attempt

    def _attempt(self, bundled: Bundled, engine: FleetEngine, plan: Plan) -> Attempt:
        return Attempt(bundled, engine, self._gathered(bundled, plan))

    def _is_better(self, attempt: Attempt) -> bool:
        """By the rules that it breaks, the orders that it lacks from the top priority, and cost."""
        stops = self.instance.stops

        def shortfall(own: Evaluation) -> tuple[int, list[float]]:
            lacking = own.unassigned[np.isinf(stops.prize[own.unassigned])]
            return len(own.violations) - len(lacking), sorted(stops.priority[lacking], reverse=True)

        new, old = check(self.instance, attempt.plan), check(self.instance, self._best.plan)
        return (shortfall(new), new.cost + ROUNDING * abs(new.cost)) < (shortfall(old), old.cost)

    def _gathered(self, bundled: Bundled, plan: Plan) -> Plan:
        """A plan of bundles as one of orders, with one visit a site and trip where that is free."""
        plan = bundled.expanded(plan)
        if len(bundled.rows) == len(self.instance.places):
            return plan
        return [self._in_one_visit(vehicle, rows) for vehicle, rows in enumerate(plan)]

    def _in_one_visit(self, vehicle: int, rows: Rows) -> Rows:
        instance, done = self.instance, len(self.instance.done.get(vehicle, ()))
        if len(rows) - done < 3:
            return rows
        rest = rows[done:]
        visits = np.cumsum(~instance.is_stop[rest]) * len(instance) + self.place_of[rest]
        _, firsts, visit = np.unique(visits, return_index=True, return_inverse=True)
        gathered = np.concatenate((rows[:done], rest[np.argsort(firsts[visit], kind="stable")]))
        if (gathered == rows).all() or np.isin(rest, [own[:2] for own in instance.shipments]).any():
            return rows
        old, new = (Drive(instance, vehicle, own) for own in (rows, gathered))
        is_free = new.route.cost <= old.route.cost + ROUNDING * abs(old.route.cost)
        return gathered if is_free and not any(new.violations()) else rows
