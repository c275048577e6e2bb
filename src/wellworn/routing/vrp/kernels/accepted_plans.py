"""The accepted plans: the current one, with who is missing and who goes out, and the best one.

They change only when a step is accepted, so none of this needs undoing.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray

from wellworn.routing.vrp.kernels.solution import Solution


class AcceptedPlans:
    def __init__(self, solution: Solution) -> None:
        """Begin with a solution that is still empty."""
        self.solution, self.data = solution, solution.data
        stops, nodes = self.data.stops, len(self.solution.visits)
        # The first `missing_count` are the required stops that no route has.
        self.missing, self.place_of_missing = np.zeros((2, stops), np.int32)
        levels = 1 + np.asarray(self.data.locations)["level"].max(initial=0)
        self.missing_by_level, self.best_by_level = np.zeros((2, levels), np.int32)
        self.missing_count = self.stale_count = self.routes = self.idle_elsewhere = 0
        self.prizes = self.free_penalty = 0.0
        # A part of a plan answers only for its own stops, and may use only some of the vehicles.
        self.own_stops, self.own_count = np.arange(stops, dtype=np.int32), stops
        self.is_own = np.ones(stops, np.uint8)
        self.may_use = np.ones(len(self.solution.routes), np.uint8)
        for stop in range(stops):
            self._note_stop(stop, 1)
        # The vehicles by type. Within each type the first `in_use` go out.
        type_of = np.asarray(self.data.type_of)
        self.vehicles = np.argsort(type_of, kind="stable").astype(np.int32)
        self.place_of_vehicle = np.argsort(self.vehicles).astype(np.int32)
        self.first_of_type = np.append(0, np.bincount(type_of).cumsum()).astype(np.int32)
        self.in_use = np.zeros(len(self.data.types), np.int32)
        # Only the `stale` nodes may differ from the best plan, so keeping a new one is quick.
        self.best_next = np.asarray(self.solution.visits)["next"].copy()
        self.best_location = np.asarray(self.solution.visits)["location"].copy()
        self.stale, self.is_stale = np.zeros(nodes, np.int32), np.zeros(nodes, np.uint8)
        self._forget_best(INFINITY)

    def limit_cost(self, limit: float, free_penalty: float) -> None:
        """Make the best plan, from now on, the steadiest of those that cost no more than this.

        Plans with no more than `free_penalty` count as equally steady. While days are evened out,
        the imbalance takes the place of the habit penalty, and the cost counts a little with it.
        """
        self.cost_limit, self.best_habit_penalty, self.free_penalty = limit, INFINITY, free_penalty

    def start_afresh(self, cost_limit: float) -> None:
        """Forget earlier plans. The current one stands in until a plan keeps the rules."""
        self._forget_best(cost_limit)
        self._copy_routes()
        self._keep_if_best()

    def own(self, stop: int, is_own: bool) -> None:
        """Say whether a stop belongs to this part of the plan.

        Call it for every stop, between steps, after setting `own_count` to 0.
        """
        if is_own != self.is_own[stop] and self.solution.visits[stop].vehicle < 0:
            self._note_stop(stop, 1 if is_own else -1)
        self.is_own[stop], self.own_stops[self.own_count] = is_own, stop
        self.own_count += is_own

    def line_up(self) -> None:
        """Put first, among each type's idle vehicles, those that may be used."""
        for type in range(len(self.in_use)):
            border = self.first_of_type[type] + self.in_use[type]
            for place in range(border, self.first_of_type[type + 1]):
                if self.may_use[self.vehicles[place]]:
                    self._move(self.vehicles[place], border)
                    border += 1
        self.idle_elsewhere = 0
        for i in range(len(self.data.required) if self.data.has_duties else 0):
            self.idle_elsewhere += not self.may_use[self.data.required[i]]

    def cost(self) -> float:
        """The cost of the current plan, with the prizes that it forgoes."""
        return self.solution.totals.cost + self.prizes

    def commit(self) -> None:
        """Accept the step in the solution's journal."""
        for i in range(self.solution.visit_count):
            node = self.solution.touched_visits[i]
            if not self.is_stale[node]:
                self.is_stale[node], self.stale[self.stale_count] = True, node
                self.stale_count += 1
            is_absent = self.solution.visits[node].vehicle < 0
            has_changed = is_absent != (self.solution.saved_visits[i].vehicle < 0)
            if has_changed and node < self.data.stops and self.is_own[node]:
                self._note_stop(node, 1 if is_absent else -1)
        for i in range(self.solution.route_count):
            goes_out = self.solution.routes[self.solution.touched_routes[i]].size > 0
            if goes_out != (self.solution.saved_routes[i].size > 0):
                self._note_vehicle(self.solution.touched_routes[i], goes_out)
        self._keep_if_best()

    def idle(self, type: int) -> int:
        """A vehicle of this type that has no stops, or -1."""
        for place in range(
            self.first_of_type[type] + self.in_use[type], self.first_of_type[type + 1]
        ):
            vehicle = self.vehicles[place]
            if not self.may_use[vehicle]:
                break
            if not self.solution.routes[vehicle].size:
                return vehicle
        return -1

    def after(self, node: int, in_best: bool) -> int:
        """The next node, in the best plan or in the current one."""
        return self.best_next[node] if in_best else self.solution.visits[node].next

    def best(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The locations that the best plan visits, and where each vehicle's share of them ends."""
        return self._listed(self.best_next, self.best_location)

    def current(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        visits = np.asarray(self.solution.visits)
        return self._listed(visits["next"], visits["location"])

    def _listed(
        self, next: NDArray[np.int32], location: NDArray[np.int32]
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        count, listed = 0, np.empty(len(next), np.int32)
        ends = np.empty(len(self.vehicles), np.int32)
        for vehicle in range(len(self.vehicles)):
            node = next[self.solution.start(vehicle)]
            while next[node] >= 0:
                listed[count] = location[node]
                count, node = count + 1, next[node]
            ends[vehicle] = count
        return np.asarray(listed)[:count], np.asarray(ends)

    def _note_stop(self, stop: int, sign: int) -> None:
        """Count a stop that goes missing, with `sign` 1, or is served again, with -1."""
        place = cython.address(self.data.locations[stop])
        if place.level < 0:  # A shipment's origin holds the prize for both ends.
            self.prizes += 0 if place.is_destination else sign * place.prize
            return
        self.missing_by_level[place.level] += sign
        self.missing_count += sign
        index = self.missing_count - 1 if sign > 0 else self.place_of_missing[stop]
        moved = stop if sign > 0 else self.missing[self.missing_count]
        self.missing[index], self.place_of_missing[moved] = moved, index

    def _note_vehicle(self, vehicle: int, goes_out: bool) -> None:
        type = self.data.type_of[vehicle]
        self._move(vehicle, self.first_of_type[type] + self.in_use[type] - (not goes_out))
        self.in_use[type] += 1 if goes_out else -1
        self.routes += 1 if goes_out else -1

    def _move(self, vehicle: int, target: int) -> None:
        """Swap a vehicle with the one at the target place."""
        other, place = self.vehicles[target], self.place_of_vehicle[vehicle]
        self.vehicles[place], self.place_of_vehicle[other] = other, place
        self.vehicles[target], self.place_of_vehicle[vehicle] = vehicle, target

    def _forget_best(self, cost_limit: float) -> None:
        self.best_cost = self.best_habit_penalty = INFINITY
        self.best_missing, self.cost_limit = self.data.stops + 1, cost_limit
        self.best_by_level[:] = self.best_missing
        self.best_stranded = self.best_idle = len(self.vehicles)

    def _keep_if_best(self) -> None:
        totals, cost = cython.address(self.solution.totals), self.cost()
        if totals.overloaded or totals.forbidden or totals.broken:
            return
        penalty = max(totals.habit_penalty, self.free_penalty)
        if self.data.has_balance:
            penalty = totals.imbalance + self.data.imbalance_per_cost * cost
        if cost <= self.cost_limit and self._is_best(cost, penalty):
            self.best_cost, self.best_habit_penalty = cost, penalty
            self._keep_best()

    def _is_best(self, cost: float, habit_penalty: float) -> bool:
        """Rank by stranded routes, missing stops by priority, idle vehicles, penalty and cost."""
        if self.solution.totals.stranded != self.best_stranded:
            return self.solution.totals.stranded < self.best_stranded
        for level in range(len(self.best_by_level) - 1, -1, -1):
            if self.missing_by_level[level] != self.best_by_level[level]:
                return self.missing_by_level[level] < self.best_by_level[level]
        if self.solution.totals.idle != self.best_idle:
            return self.solution.totals.idle < self.best_idle
        if habit_penalty != self.best_habit_penalty:
            return habit_penalty < self.best_habit_penalty
        return cost < self.best_cost

    def _keep_best(self) -> None:
        self.best_missing, self.best_stranded = self.missing_count, self.solution.totals.stranded
        self.best_idle = self.solution.totals.idle
        for i in range(len(self.best_by_level)):
            self.best_by_level[i] = self.missing_by_level[i]
        self._copy_routes()

    def _copy_routes(self) -> None:
        for i in range(self.stale_count):
            node = self.stale[i]
            self.best_next[node] = self.solution.visits[node].next
            self.best_location[node] = self.solution.visits[node].location
            self.is_stale[node] = False
        self.stale_count = 0
