"""The fleet engine as the planner sees it: where a search starts, and what it is asked for."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.core.threads import usable_threads
from wellworn.plans.found import Found
from wellworn.routing.check import Drive, check
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import NOWHERE, VehicleType
from wellworn.routing.reuse.equal_days import EqualDays
from wellworn.routing.reuse.preference import Preference
from wellworn.routing.vrp.encoding import Crew
from wellworn.routing.vrp.evening import equal_plans
from wellworn.routing.vrp.infeasibility import hopeless_stops, overload
from wellworn.routing.vrp.search import Search
from wellworn.routing.vrp.steady import steady_plan
from wellworn.routing.vrp.stranded import MENDED_LATER, ways_home
from wellworn.routing.vrp.tuning import Tuning
from wellworn.routing.vrp.warm_start import WarmStart

REHEARSED_ROUTES = 4
FINISHING_CHECKS = 2
"""Naming, checking and encoding the answer take about as long as checking a plan this often."""


class FleetEngine:
    def __init__(
        self,
        instance: Instance,
        options: Options,
        tuning: Tuning | None = None,
        start: Plan | None = None,
    ) -> None:
        self.start = start
        self.instance, self.options, self.tuning = instance, options, tuning or Tuning()
        self.stops = len(instance) - len(instance.depots)
        self._has_begun = False

    @cached_property
    def proved(self) -> Found:
        return proofs(self.instance)

    def search(self, experience: Experience, budget: Budget, share: float) -> Found:
        if not self.stops:
            return Found([], is_optimal=True)
        found = replace(self.proved, notes=[*self.proved.notes])
        with budget.interruptible():
            search = self._begin()
            relaxed = search.encoding.instance
            search.start_from(ways_home(relaxed) if relaxed.done else search.savings_plan())
            if self.start is not None:
                search.start_from(self.start)
            search.send_out()
            warm = WarmStart(search, experience)
            found.plan = search.best()
            if self.options.seconds is not None:
                self._rehearse(found.plan, budget)
            self._improve(warm, found.plan, budget, share)
        if found.plan is not None:
            found.plan = _first_vehicles(self.instance, search.best())
            steps = search.kernel.steps
            found.helped, found.features = warm.helped, warm.features()
            found.model_state = warm.model_state()
            origin = "an adapted case" if warm.is_used else "a greedy plan"
            searched = f"Annealed from {origin}, by {steps:,} steps of ruin and recreate."
            found.notes.append(
                searched if steps else f"Made {origin}, and stopped before any search."
            )
        return found

    def resume(self, plan: Plan, whole: Budget, share: float) -> Plan | None:
        """Go on from a plan in all the time that is left, or with that share of the effort."""
        with whole.interruptible():
            search, tuning = self._begin(), self.tuning
            self._reported = -math.inf
            search.start_from(plan)
            search.send_out()
            if self.options.seconds is not None:
                self._rehearse(plan, whole)
            budget = whole.part(1, search.kernel.work() + self._counted_work(whole, share))
            self._complete(budget)
            is_small = len(self.instance) <= tuning.few_orders
            search.anneal(
                budget, tuning.hottest if is_small else tuning.opened_hottest, self._report
            )
            return _first_vehicles(self.instance, search.best())
        return None

    def steadied(
        self, preference: Preference, best: Plan, limit: float, allowance: float, budget: Budget
    ) -> Iterator[Plan]:
        if not self.stops:
            return
        if isinstance(preference, EqualDays):
            yield from self._evened(preference, best, allowance, budget)
            return
        is_correcting = allowance == math.inf
        # Else room would be made by dropping optional stops, which has no penalty.
        if not self._has_begun or (is_correcting and self._search.encoding.data.has_prizes):
            self._begin(np.concatenate([IDLE, *best]) if is_correcting else IDLE)
            self._search.start_from(best)
            self._complete(budget.part(0))
        work = self._counted_work(
            budget, self.tuning.correcting_effort if is_correcting and not preference.free else 1
        )
        effort = budget.part(1, self._search.kernel.work() + work)
        yield steady_plan(self._search, preference, best, allowance, effort)

    def _evened(
        self, wish: EqualDays, best: Plan, allowance: float, budget: Budget
    ) -> Iterator[Plan]:
        crew = Crew([v for v, rows in enumerate(best) if len(rows)], wish.workload.by == "hours")
        if len(crew.vehicles) < 2:
            return
        # Else a long day would be shortened by dropping optional stops.
        search = self._begin(np.concatenate(best), crew)
        search.start_from(best)
        self._complete(budget.part(0))
        if self.options.seconds is not None:
            self._rehearse(best, budget)
        yield from equal_plans(search, wish, best, allowance, self._effort(budget, 1))

    def _begin(self, required: Rows = IDLE, crew: Crew | None = None) -> Search:
        relaxed, threads = self._relaxed(self.proved, required), usable_threads(self.options)
        self._search = Search(relaxed, self.options.seed, threads, self.tuning, crew)
        self._reported = -math.inf if self.proved.is_infeasible else math.inf
        self._has_begun = True
        return self._search

    def _complete(self, budget: Budget) -> bool:
        """Whether a plan that serves every stop is found. If not, the fullest is sought."""
        search, is_needed = self._search, _needed(self.instance, self.proved.reasons)
        if not (search.is_complete or overload(self.instance, is_needed)):
            search.seek_complete(budget)
        if not (is_complete := search.is_complete):
            search.seek_fullest()
        return is_complete

    def _rehearse(self, plan: Plan, budget: Budget) -> None:
        used = [route for route in enumerate(plan) if len(route[1])]
        sample = used[:: len(used) // REHEARSED_ROUTES + 1]
        with budget.rehearsal(FINISHING_CHECKS * len(used) / max(len(sample), 1)):
            for vehicle, rows in sample:
                list(Drive(self.instance, vehicle, rows).violations())

    def _improve(self, warm: WarmStart, greedy: Plan, whole: Budget, share: float) -> None:
        search, tuning, budget = self._search, self.tuning, self._effort(whole, share)
        before, work = search.kernel.work(), self._counted_work(whole, share)
        warm.adapt(greedy, budget)
        if warm.is_used:
            self._report()
            warm.repair(budget)
        if not self._complete(budget):
            warm.is_used = False  # A case says little about which stops to leave out.
        self._report()
        if not warm.is_used:
            search.serve_all(budget)
            search.anneal(budget, tuning.hottest, self._report)
            return
        if work == math.inf:
            work = budget.remaining * tuning.work_per_second
        elif warm.inherited:
            work = max(work - warm.inherited * self.stops, tuning.least_share * work)
            budget.allow(before + work)
        warm.anneal(budget, work / self.stops, self._report)

    def _report(self) -> None:
        cost, progress = self._search.accepted.best_cost, self.options.progress
        if progress and self._search.is_complete and cost < self._reported:
            self._reported = cost
            forgone = self.instance.stops.prize[list(self.proved.reasons)]
            progress(cost + float(forgone[np.isfinite(forgone)].sum()))

    def _effort(self, budget: Budget, share: float) -> Budget:
        return budget.part(share, self._search.kernel.work() + self._counted_work(budget, share))

    def _counted_work(self, budget: Budget, share: float) -> float:
        """The work allowed: infinite under a time limit, unless the fleet is tiny."""
        tuning = self.tuning
        is_ample = self.stops <= tuning.tiny and budget.remaining > 1
        if self.options.seconds is not None and not is_ample:
            return math.inf
        return share * min(tuning.work_per_stop * self.stops, tuning.most_work)

    def _relaxed(self, found: Found, required: Rows) -> Instance:
        """The instance that is searched.

        Hopeless stops earn nothing in it, and a vehicle that has broken a rule serves no more.
        """
        instance = self.instance
        if found.reasons or len(required):
            prize = instance.stops.prize.copy()
            prize[required] = math.inf
            prize[list(found.reasons)] = 0  # Or a large prize would pay for an endless overload.
            instance = replace(instance, stops=replace(instance.stops, prize=prize))
        if not instance.done:
            return instance
        vehicles = list(instance.vehicles)
        so_far = [instance.done.get(vehicle, IDLE) for vehicle in range(max(instance.done) + 1)]
        for violation in check(instance, so_far).violations:
            if violation.vehicle and violation.rule not in MENDED_LATER:
                vehicle = instance.vehicle_number(violation.vehicle)
                kind, made = vehicles[vehicle], instance.is_stop[so_far[vehicle]].sum()
                vehicles[vehicle] = VehicleType(
                    start=NOWHERE,
                    end=NOWHERE,
                    reload=kind.reload,
                    max_stops=made,
                    capacity=(math.inf,) * len(kind.capacity),
                )
        return replace(instance, vehicles=vehicles)


def proofs(instance: Instance) -> Found:
    """What is known before any search: the stops, or the whole day, that cannot be served."""
    notes = unservable(instance, reasons := hopeless_stops(instance))
    if crowded := overload(instance, _needed(instance, reasons)):
        notes.append(f"Too few vehicles: {crowded}.")
    return Found(notes=notes, is_infeasible=bool(notes), reasons=reasons)


def unservable(instance: Instance, reasons: Mapping[int, str]) -> list[str]:
    """A note on each of these stops that is required."""
    return [
        f"{instance.sites.names[row]!r} cannot be served, {why}."
        for row, why in reasons.items()
        if instance.stops.prize[row] == math.inf
    ]


def _needed(instance: Instance, hopeless: Iterable[int]) -> NDArray[np.bool_]:
    is_needed = instance.is_stop & np.isinf(instance.stops.prize)
    is_needed[list(hopeless)] = False
    return is_needed


def _first_vehicles(instance: Instance, plan: Plan) -> Plan:
    """The same routes, on the first of the vehicles that could take each other's."""
    groups, routes = instance.interchangeable, dict[int, Rows]()
    used = [vehicle for vehicle, rows in enumerate(plan) if len(rows)]
    for group in {*groups[used].tolist()}:
        own = [plan[vehicle] for vehicle in used if groups[vehicle] == group]
        own.sort(key=lambda rows: instance.sites.key_of_row[rows[0]])
        routes.update(zip(np.flatnonzero(groups == group).tolist(), own, strict=False))
    return [routes.get(vehicle, IDLE) for vehicle in range(max(routes, default=-1) + 1)]
