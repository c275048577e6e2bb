"""The fleet problem as users state it."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from wellworn.core.clock import clock_text, minutes
from wellworn.core.display import figure
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Array, Case, Description, Experience, Outcome
from wellworn.core.result import Result
from wellworn.fleets.amounts import checked_windows, numbers, per_stop, times
from wellworn.fleets.checking import drive, route_rows
from wellworn.fleets.vehicles import Vehicle, listed_vehicles, vehicle_type
from wellworn.io.report import ColumnReport
from wellworn.routing.model.sites import Name, Rows, Sites
from wellworn.routing.travel.metrics import Floats

Plan: TypeAlias = list[list[Name]]

MAX_STOPS = 5_000
END_OF_ROUTE = -1


class Fleet:
    """Serve every stop once, with vehicles that leave from `depot`, by default the first row.

    `demand`, `windows` and `service` have a row for each stop, the depot's included. Travel
    takes `durations`, or else the costs at `speed` an hour, which makes times minutes, or else
    as long as it costs. In a plan, the first route is the first vehicle's, and so on.
    docs/fleets.md explains each argument.
    """

    column_reports: Sequence[ColumnReport] = ()
    """What was made of each table that it was read from."""

    def __init__(
        self,
        costs: ArrayLike | Sites | None = None,
        *,
        xy: ArrayLike | None = None,
        latlon: ArrayLike | None = None,
        names: Iterable[Name] | None = None,
        depot: Name | None = None,
        demand: ArrayLike | None = None,
        capacity: float | Sequence[float] | None = None,
        vehicles: int | Vehicle | Iterable[Vehicle] | None = None,
        fixed_cost: float | None = None,
        windows: Any = None,
        service: Any = 0,
        shift: float | str | None = None,
        durations: ArrayLike | None = None,
        speed: float | None = None,
        closed: bool = True,
        label: str = "",
    ) -> None:
        if not isinstance(costs, Sites):
            costs = Sites.of(costs, xy=xy, latlon=latlon, names=names)
        self.sites, self.closed, self.label = costs, bool(closed), label
        if len(self) - 1 > MAX_STOPS:
            raise InputError(f"{len(self) - 1:,} stops are more than a fleet's {MAX_STOPS:,}")
        self.depot = 0 if depot is None else int(self.sites.rows([depot])[0])

        given = numbers([[]] * len(self) if demand is None else demand, "demand")
        self.demand = per_stop(given, "demand", self.names, units=True)
        """A column for each unit."""
        self.demand[self.depot] = 0
        listed = listed_vehicles(vehicles)
        shared = Vehicle(capacity=capacity, fixed_cost=fixed_cost, shift=shift)
        self.types = [vehicle_type(v, shared, self.demand.shape[1], len(self) - 1) for v in listed]
        self.type_of = np.repeat(np.arange(len(listed)), [kind.count for kind in self.types])
        """For each vehicle, its index in `types`."""

        spans, clock_windows = times(_pairs(windows, len(self)), "windows")
        self.windows = checked_windows(spans, self.names)
        stays, clock_service = times(service, "service")
        self.service = per_stop(stays, "service time", self.names)
        if np.ndim(service) == 0:
            self.service[self.depot] = 0
        self.durations, self.speed = self._checked_durations(durations), _checked_speed(speed)
        clock_shifts = any(minutes(v.shift) is not None for v in (shared, *listed))
        self.clock = clock_windows or clock_service or clock_shifts or speed is not None
        """Times are minutes, and are shown as on a clock."""
        closings = [*self.windows[:, 1], *(kind.shift for kind in self.types)]
        self.timed = bool(min(closings) < math.inf)
        """Time can rule a plan out."""
        self._check_travel()

    @classmethod
    def read(cls, path: Any, **options: Any) -> Self:
        """Read a table of stops, a data frame, or a VRPLIB or Solomon file."""
        from wellworn.io.routing.fleet_reader import FleetReader

        return FleetReader(**options).read_as(cls, path)

    def __len__(self) -> int:
        return len(self.sites)

    def __repr__(self) -> str:
        return f"<Fleet of {len(self) - 1} stops from {self.names[self.depot]!r}>"

    @property
    def names(self) -> Sequence[Name]:
        return self.sites.names

    def travel(self, origins: Rows, targets: Rows) -> Floats:
        """The time from each origin to its target. The two arrays of rows broadcast."""
        if self.durations is not None:
            return self.durations[origins, targets]
        legs = self.sites.legs(origins, targets)
        return legs if self.speed is None else legs * 60 / self.speed

    def time_text(self, time: float) -> str:
        return clock_text(time) if self.clock and time < math.inf else figure(time)

    def plan(self, routes: Iterable[Rows]) -> Plan:
        return [[self.names[row] for row in rows.tolist()] for rows in routes]

    def total(self, routes: Iterable[Rows]) -> float:
        return self.evaluate(self.plan(routes))

    def evaluate(self, solution: Iterable[Iterable[Name]]) -> float:
        trips = drive(self, solution)
        try:
            return math.fsum(cost for trip in trips for cost in (*trip.legs, trip.type.fixed_cost))
        except OverflowError:
            raise InputError("the costs are too large to add up; write inf for 'never'") from None

    def encode(self, solution: Iterable[Iterable[Name]]) -> Array:
        routes = (self.sites.key_of_row[rows].tolist() for rows in route_rows(self, solution))
        return np.array([key for keys in routes for key in (*keys, END_OF_ROUTE)], np.int32)

    def describe(self) -> Description:
        order = self.sites.by_name
        kinds = [[k.count, k.fixed_cost, k.shift, *k.capacity] for k in self.types]
        arrays = {
            "rules": np.array(
                [self.sites.key_of_row[self.depot], self.closed, self.speed or 0], float
            ),
            "vehicles": np.array(kinds),
            "demand": self.demand[order],
            "windows": self.windows[order],
            "service": self.service[order],
        }
        if self.sites.matrix is not None:
            arrays["matrix"] = self.sites.matrix[np.ix_(order, order)]
        elif self.sites.points is not None:
            arrays[self.sites.metric] = self.sites.points[order]
        if self.durations is not None:
            arrays["durations"] = self.durations[np.ix_(order, order)]
        return Description(
            "fleet",
            self.sites.keys,
            arrays,
            label=self.label,
            recall=16,
            kinship=0.1,
            accepts=_is_plan,
        )

    @classmethod
    def restore(cls, description: Description) -> Self:
        """The fleet that was described, with its times as plain numbers."""
        arrays, keys = description.arrays, description.keys
        depot, closed, speed = arrays["rules"].tolist()
        vehicles = [
            Vehicle(
                count=int(count),
                fixed_cost=fixed_cost,
                shift=shift if shift < math.inf else None,
                capacity=capacity or None,
            )
            for count, fixed_cost, shift, *capacity in arrays["vehicles"].tolist()
        ]
        return cls(
            Sites.restore(keys, arrays),
            depot=keys[int(depot)],
            demand=arrays["demand"],
            vehicles=vehicles,
            windows=arrays["windows"],
            service=arrays["service"],
            durations=arrays.get("durations"),
            speed=speed or None,
            closed=bool(closed),
            label=description.label,
        )

    def search(self, experience: Experience, options: Options) -> Outcome:
        from wellworn.fleets.planning import plan_fleet

        return plan_fleet(self, experience, options)

    def tabulate(self, solution: Iterable[Iterable[Name]]) -> dict[str, list[Any]]:
        from wellworn.io.routing.fleet_writing import tabulate

        return tabulate(self, drive(self, solution))

    def plot(self, result: Result[Any], axes: Any = None) -> Any:
        from wellworn.io.routing.fleet_writing import plot_plan

        return plot_plan(self, result, axes)

    def write(self, result: Result[Any], path: str | os.PathLike[str]) -> None:
        from wellworn.io.routing.fleet_writing import write_plan

        write_plan(self, result, path)

    def _checked_durations(self, durations: ArrayLike | None) -> Floats | None:
        if durations is None:
            return None
        matrix = numbers(durations, "durations")
        if matrix.shape != (len(self), len(self)):
            raise InputError(f"durations must be {len(self)} by {len(self)}, not {matrix.shape}")
        np.fill_diagonal(matrix, 0)
        return matrix

    def _check_travel(self) -> None:
        if self.durations is not None and self.speed is not None:
            raise InputError("give durations or a speed, not both")
        if self.durations is None and self.speed is None:
            in_km = self.sites.matrix is None and self.sites.metric == "great-circle"
            if self.clock or (in_km and self.timed):
                raise InputError(
                    "times need a speed, in distance an hour, or a matrix of durations in minutes"
                )
        matrix = self.durations
        if matrix is None and self.timed:
            matrix = self.sites.matrix
        if matrix is not None and not matrix.min() >= 0:
            origin, target = (self.names[row] for row in np.argwhere(~(matrix >= 0))[0])
            raise InputError(f"the time from {origin!r} to {target!r} is missing or negative")


def _pairs(windows: Any, count: int) -> Any:
    """None is no window, for all stops or for one."""
    if isinstance(windows, list | tuple):
        return [(None, None) if pair is None else pair for pair in windows]
    return np.full((count, 2), np.nan) if windows is None else windows


def _checked_speed(speed: float | None) -> float | None:
    if speed is None:
        return None
    if (value := numbers(speed, "speed")).ndim or not 0 < value < math.inf:
        raise InputError(f"speed must be one number above 0, not {speed!r}")
    return float(value)


def _is_plan(case: Case) -> bool:
    return all(
        plan.dtype == np.int32
        and plan.ndim == 1
        and ((plan >= END_OF_ROUTE) & (plan < len(case.key_ids))).all()
        for plan in (case.solution, case.habit)
    )
