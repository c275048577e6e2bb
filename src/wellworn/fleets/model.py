"""A fleet in PyVRP's whole numbers.

Whatever must fit is rounded up and whatever it must fit into is rounded down, so a plan that is
feasible here is feasible in the user's numbers. Scales are six times a power of ten, so that
decimals as people type them, thirds, and the seconds of a minute lose nothing.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyvrp
from numpy.typing import NDArray

from wellworn.fleet import Fleet
from wellworn.routing.model.sites import Rows
from wellworn.routing.travel.metrics import Floats

Integers: TypeAlias = NDArray[np.int64]
Routes: TypeAlias = list[tuple[int, list[int]]]
"""Each route's type of vehicle and its clients, as PyVRP numbers them: from 0, with no depot."""

LONG_LEG = 10**7
DEAREST_LEG = 10**12
FORBIDDEN = 10**14
SPREAD = 1e4
"""Legs this many times the usual shortest are taken for "never", and set no scale."""
LARGEST = 6 * 10**8
"""No capacity or time is scaled to more."""


class Model:
    """Location 0 is the depot. The stops follow by name, so the order of the input is lost."""

    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        order = fleet.sites.by_name
        self.rows = np.concatenate(([fleet.depot], order[order != fleet.depot]))
        """The fleet's row for each location."""
        self.size = len(fleet) - 1
        self.client_of_row = np.argsort(self.rows) - 1
        self.counts = [min(kind.count, self.size) for kind in fleet.types]
        self._set_costs()
        self._set_loads()
        self._set_times()
        self.data = self.problem_data(self.costs)

    def problem_data(self, costs: Integers, prize: int = 0) -> pyvrp.ProblemData:
        """With a prize for each stop that is served, stops may be left out."""
        demands, windows = self.demand.tolist(), self.windows.tolist()
        clients = [
            pyvrp.Client(
                i, demands[i], [], 0, windows[i][0], windows[i][1], prize=prize, required=not prize
            )
            for i in range(1, len(self.rows))
        ]
        limits = self.counts, self.capacities.tolist(), self.fixed_costs, self.shifts
        vehicles = [
            pyvrp.VehicleType(
                count,
                capacity,
                fixed_cost=fixed_cost,
                tw_early=windows[0][0],
                tw_late=windows[0][1],
                shift_duration=shift,
            )
            for count, capacity, fixed_cost, shift in zip(*limits, strict=True)
        ]
        locations = [pyvrp.Location(0, 0)] * len(self.rows)
        matrices: Any = [costs], [self.durations]
        return pyvrp.ProblemData(locations, clients, [pyvrp.Depot(0)], vehicles, *matrices)

    def typed(self, routes: Sequence[Rows]) -> Routes:
        """Routes of rows, one a vehicle, without what today's fleet has no vehicle for."""
        return [
            (kind, (clients := self.client_of_row[rows])[clients >= 0].tolist())
            for kind, rows in zip(self.fleet.type_of.tolist(), routes, strict=False)
        ]

    def vehicle_rows(self, routes: Routes) -> list[Rows]:
        """The reverse of `typed`. The first vehicles of each type go out."""
        first = np.cumsum([0, *(kind.count for kind in self.fleet.types)]).tolist()
        rows: list[Rows] = []
        for kind, clients in sorted(routes):
            rows += [self.rows[:0]] * (first[kind] - len(rows)) + [self.rows[1:][clients]]
        return rows

    def user_cost(self, cost: int) -> float:
        """Roughly, for showing progress."""
        return cost / self._cost_scale - 2 * self._lift * self.size

    def _set_costs(self) -> None:
        fleet = self.fleet
        costs = fleet.sites.legs(self.rows[:, None], self.rows)
        if fleet.durations is not None:
            costs[np.isinf(fleet.travel(self.rows[:, None], self.rows))] = math.inf
        if not fleet.closed:
            costs[:, 0] = 0
        # Every plan enters and leaves each stop once, so this adds the same to all of them.
        self._lift = max(-float(costs.min()), 0)
        if self._lift:
            costs[1:] += self._lift
            costs[:, 1:] += self._lift
        np.fill_diagonal(costs, 0)
        fixed = np.array([kind.fixed_cost for kind in fleet.types])
        longest = costs.max() if fleet.sites.matrix is None else _longest_meant(costs)
        self._cost_scale = LONG_LEG / (max(float(longest), fixed.max() / SPREAD) or 1)
        self.costs = self._whole_costs(costs)
        self.costs[np.isinf(costs)] = FORBIDDEN
        self.fixed_costs: list[int] = self._whole_costs(fixed).tolist()

    def _whole_costs(self, costs: Floats) -> Integers:
        capped = np.minimum(costs, DEAREST_LEG / self._cost_scale)
        return (capped * self._cost_scale + 0.5).astype(np.int64)

    def _set_loads(self) -> None:
        demand = self.fleet.demand[self.rows]
        total = demand.sum(axis=0)
        capacities = np.array([kind.capacity for kind in self.fleet.types])
        capacities = np.minimum(capacities, 2 * total)
        scales = np.array([_scale(largest) for largest in capacities.max(axis=0)])
        self.demand = _whole(np.minimum(demand * scales, LARGEST + 1), np.ceil)
        self.capacities = _whole(capacities * scales, np.floor)

    def _set_times(self) -> None:
        fleet, rows = self.fleet, self.rows
        unlimited = np.iinfo(np.int64).max
        self.durations: Integers = np.zeros_like(self.costs)
        self.windows: Integers = np.tile((0, unlimited), (len(rows), 1))
        self.shifts = [unlimited] * len(fleet.types)
        self.horizon = 1
        if not fleet.timed:
            return
        durations = fleet.travel(rows[:, None], rows)
        if not fleet.closed:
            durations[:, 0] = 0
        durations += fleet.service[rows, None]
        np.fill_diagonal(durations, 0)
        windows = np.maximum(fleet.windows[rows] - fleet.windows[fleet.depot, 0], (0, -1))
        # No route need go on past this, and windows that close later are no limit.
        horizon = min(windows[0, 1], windows[:, 0].max() + len(rows) * _longest_meant(durations))
        scale = _scale(horizon)
        self.horizon = int(_whole(np.array(horizon * scale), np.floor))
        self.durations = _whole(np.minimum(durations * scale, self.horizon + 1), np.ceil)
        windows = np.clip(windows, 0, horizon) * scale
        opens, closes = _whole(windows[:, 0], np.ceil), _whole(windows[:, 1], np.floor)
        # A window of one instant may lie between two whole numbers. The wait for it comes after.
        self.durations[opens > closes] += 1
        np.fill_diagonal(self.durations, 0)
        self.windows = np.column_stack((np.minimum(opens, closes), closes))
        shifts = np.minimum([kind.shift for kind in fleet.types], horizon)
        self.shifts = _whole(shifts * scale, np.floor).tolist()


def _longest_meant(matrix: Floats) -> float:
    """The longest leg, leaving aside the likes of 2147483647 and 1e30."""
    shortest = matrix.min(axis=1, where=matrix > 0, initial=math.inf)
    shortest = np.sort(shortest[shortest < math.inf])
    if not len(shortest):
        return 0.0
    return min(
        float(matrix.max(where=matrix < math.inf, initial=0)), SPREAD * shortest[len(shortest) // 2]
    )


def _scale(largest: float) -> float:
    return LARGEST * 10.0 ** -math.ceil(math.log10(largest)) if largest > 1e-200 else 1.0


def _whole(values: Floats, rounding: Callable[[Floats], Floats]) -> Integers:
    """0.07 * 100 is 7.000000000000001, which is no reason to round up."""
    nearest = np.rint(values)
    exact = np.abs(values - nearest) <= 1e-14 * nearest
    return np.where(exact, nearest, rounding(values)).astype(np.int64)
