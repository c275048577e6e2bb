"""An instance in the arrays that the kernels read, and their plans as rows again."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.vrp.kernels.problem_data import (
    BREAK,
    DUTY,
    LOCATION,
    VEHICLE_TYPE,
    ProblemData,
)
from wellworn.routing.vrp.paces import kernel_paces
from wellworn.routing.vrp.travel import Travel
from wellworn.routing.vrp.tuning import Tuning

SLACK = 1 + 4e-13
"""Limits are this much wider, so that 0.1 and 0.2 fit into 0.3. The checker's are wider still."""


class Crew(NamedTuple):
    """The vehicles that go out while days are evened out: all of these, and no others."""

    vehicles: list[int]
    by_hours: bool
    """Whether the kernels must know each route's duration."""


class Encoding:
    """An instance as arrays. Their order ignores the input's, so that cannot change the plan."""

    def __init__(self, instance: Instance, tuning: Tuning, crew: Crew | None = None) -> None:
        self.instance, self._by_hours = instance, bool(crew and crew.by_hours)
        self._is_timed = instance.is_timed or self._by_hours
        self.travel = Travel(instance, tuning)
        self.stops = self.travel.stops
        self.rows = self.travel.rows
        """The row of each location but the last, which is nowhere."""
        self.location_of = np.append(np.argsort(self.rows), len(self.rows)).astype(np.int32)
        """By row. It also takes `NOWHERE` to the last location."""
        self.type_of = instance.interchangeable
        self.kinds = [instance.vehicles[vehicle] for vehicle in instance.representatives]
        self.locations = np.zeros(len(self.rows) + 1, LOCATION)
        self._link_shipments()
        self.data = data = ProblemData(self.stops, self.locations, self._times(), self._loads())
        data.set_vehicles(
            self._vehicle_types(), self.type_of, self.capacities, self._breaks(), self._allowed()
        )
        self._set_duties(crew)
        self._set_paces()
        self._set_flags(tuning)
        self.travel.attach(data)

    def encode(self, plan: Plan) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """A plan's locations in one array, and where each vehicle's share of them ends."""
        plan = plan[: len(self.type_of)]
        sizes = np.zeros(len(self.type_of), np.int32)
        sizes[: len(plan)] = list(map(len, plan))
        return self.location_of[np.concatenate([IDLE, *plan])], sizes.cumsum(dtype=np.int32)

    def decode(self, locations: NDArray[np.int32], ends: NDArray[np.int32]) -> Plan:
        rows, bounds = self.rows[locations], [0, *ends[: ends.searchsorted(ends[-1]) + 1].tolist()]
        return [rows[a:b] for a, b in pairwise(bounds)] if len(rows) else []

    def _link_shipments(self) -> None:
        """Pair each shipment's ends, and give both its prize and priority."""
        stops, locations = self.instance.stops, self.locations
        prize, priority = stops.prize[self.rows], stops.priority[self.rows]
        locations["partner"] = -1
        for origin, destination, _ in self.instance.shipments:
            if origin not in self.instance.done_rows:
                ends = self.location_of[[origin, destination]]
                locations["partner"][ends], locations["is_destination"][ends[1]] = ends[::-1], True
                prize[ends], priority[ends] = prize[ends].sum(), priority[ends].max()
        levels = np.unique(priority, return_inverse=True)[1] if priority.any() else 0
        locations["prize"][:-1], locations["level"][:-1] = (
            prize,
            np.where(prize < math.inf, -1, levels),
        )

    def _times(self) -> Floats:
        stops, locations = self.instance.stops, self.locations
        windows = np.concatenate((stops.windows[self.rows], stops.windows[:1]))
        windows[-1] = 0, math.inf
        windows[..., 1] *= SLACK
        for field in ("service", "release", "late"):
            locations[field][:-1] = getattr(stops, field)[self.rows]
        locations["late"][-1] = math.inf
        is_own = (windows != windows[:, -1:]).any(axis=2)
        locations["windows"] = 1 + (is_own * np.arange(1, is_own.shape[1] + 1)).max(axis=1)
        locations["opens"] = np.maximum(windows[..., 0].min(axis=1), locations["release"])
        locations["due"] = windows[..., 1].max(axis=1)
        locations["closes"] = np.where(locations["late"] < math.inf, math.inf, locations["due"])
        if orders := self.instance.orders:
            closes = locations["closes"][:-1]
            np.minimum(closes, orders.cutoff[self.rows] * SLACK, out=closes)
        return windows

    def _loads(self) -> Floats:
        """Loads in shares of about a vehicle: the tightest unit first, and none that is slack."""
        instance = self.instance
        loads = np.stack((instance.stops.demand, instance.stops.pickup, instance.shipped), axis=1)
        totals = np.abs(loads).sum(axis=(0, 1))
        capacities = np.array([kind.capacity for kind in self.kinds])
        binding = np.flatnonzero(totals > capacities.min(axis=0))
        largest = np.minimum(capacities.max(axis=0), totals)
        scales = np.ldexp(1.0, -np.frexp(largest)[1])  # Powers of two lose nothing.
        units = binding[np.argsort(largest[binding] / totals[binding], kind="stable")]
        scaled = np.zeros((len(self.locations), 3, max(len(units), 1)))
        scaled[:-1, :, : len(units)] = (loads * scales)[self.rows][..., units]
        self.capacities = np.full((len(self.kinds), scaled.shape[2]), math.inf)
        self.capacities[:, : len(units)] = (capacities * scales * SLACK)[:, units]
        for field, amounts in zip(("demand", "pickup", "shipped"), scaled[..., 0].T, strict=True):
            self.locations[field] = amounts
        self._has_load_rules = len(units) > 1 or bool(scaled[:, 1:].any())
        return scaled

    def _vehicle_types(self) -> NDArray[np.void]:
        self.types = types = np.zeros(len(self.kinds), VEHICLE_TYPE)

        def column(field: str) -> NDArray[Any]:
            return np.array([getattr(kind, field) for kind in self.kinds])

        types["start"], types["end"] = self.location_of[np.array([column("start"), column("end")])]
        reloads = column("reload")
        types["reload"] = np.where(reloads == NOWHERE, -1, self.location_of[reloads])
        start, end = self.locations[types["start"]], self.locations[types["end"]]
        types["earliest"] = np.maximum(column("earliest"), start["opens"])
        latest = np.minimum(column("latest_end") * SLACK, end["closes"])
        types["latest_end"] = np.where(types["earliest"] <= start["closes"], latest, -1)
        types["capacity"], types["fixed_cost"] = self.capacities[:, 0], column("fixed_cost")
        types["distance_cost"] = column("cost_per_distance")
        types["time_cost"] = column("cost_per_hour") / 60
        types["shift"], types["max_distance"] = (
            column("shift") * SLACK,
            column("max_distance") * SLACK,
        )
        types["overtime_weight"] = 1 / np.clip(types["shift"], 1e-100, 1e100)
        paid = np.array([kind.overtime or (0, math.inf, math.inf) for kind in self.kinds])
        types["overtime_cost"] = paid[:, 0] / 60
        types["regular_end"], types["regular_shift"] = paid[:, 1:].T
        types["max_stops"] = np.minimum(column("max_stops"), len(self.rows))
        types["breaks"] = [len(kind.breaks) for kind in self.kinds]
        types["first_break"] = np.cumsum(types["breaks"] + 1) - types["breaks"] - 1
        return types

    def _breaks(self) -> NDArray[np.void]:
        rows = []
        for kind in self.kinds:
            ready, deadlines = [kind.earliest], [kind.latest_end]
            for pause, last in zip(kind.breaks, reversed(kind.breaks), strict=True):
                ready.append(max(ready[-1], pause.earliest) + pause.length)
                deadlines.insert(0, min(deadlines[0] - last.length, last.latest))
            for (earliest, latest, length), time, deadline in zip(
                [*kind.breaks, (0, 0, 0)], ready, deadlines, strict=True
            ):
                rows.append((earliest, latest * SLACK, length, time, deadline * SLACK))
        return np.array(rows, BREAK)

    def _allowed(self) -> NDArray[np.uint8]:
        """For each kind of stop, the types of vehicle that may serve it."""
        instance = self.instance
        skills, pinned = instance.stops.skills, instance.pinned
        needs: dict[tuple[frozenset[str], int], int] = {(frozenset(), -1): 0}
        for row in skills.keys() | pinned.keys():
            own = frozenset() if row in instance.done_rows else skills.get(row, frozenset())
            need = own, self.type_of[pinned[row]] if row in pinned else -1
            self.locations["kind"][self.location_of[row]] = needs.setdefault(need, len(needs))
        allowed = np.array(
            [
                [own <= kind.skills and pin in (-1, type) for type, kind in enumerate(self.kinds)]
                for own, pin in needs
            ],
            np.uint8,
        )
        origins = np.flatnonzero(
            (self.locations["partner"] >= 0) & ~self.locations["is_destination"].astype(bool)
        )
        kinds = self.locations["kind"]
        both = allowed[kinds[origins]] & allowed[kinds[self.locations["partner"][origins]]]
        kinds[origins] = len(allowed) + np.arange(len(origins))
        self._is_restricted = not allowed.all()
        return np.concatenate((allowed, both))

    def _set_duties(self, crew: Crew | None) -> None:
        if required := crew.vehicles if crew else self.instance.required:
            self.duties = np.zeros(len(self.type_of), DUTY)
            self.duties["is_required"][required] = True
            self.duties["is_barred"] = bool(crew) & (self.duties["is_required"] == 0)
            self.data.set_duties(self.duties)

    def _set_paces(self) -> None:
        types, paces = self.types, [kind.pace for kind in self.kinds]
        types["slowdown"] = [pace.least for pace in paces]
        types["service_factor"] = [kind.service_factor for kind in self.kinds]
        if not self._is_timed:
            return
        if any(pace.edges for pace in paces):
            kernel, types["pace"] = kernel_paces(paces)
            self.data.set_paces(kernel)
        is_scaled = (types["slowdown"] != 1) | (types["service_factor"] != 1)
        self.data.has_factors = self.data.has_rush_hours or is_scaled.any()

    def _set_flags(self, tuning: Tuning) -> None:
        data, locations, types = self.data, self.locations, self.types
        data.is_timed = timed = self._is_timed
        data.has_releases = bool(timed and locations["release"].any())
        data.has_soft_windows = bool(timed and (locations["late"] < math.inf).any())
        data.has_reloads = types["reload"].max() >= 0
        data.has_shipments = locations["partner"].max() >= 0
        data.has_prizes = locations["level"].min() < 0
        data.is_restricted = self._is_restricted or types["max_stops"].min() < len(self.rows)
        data.has_load_rules = self._has_load_rules or data.has_reloads or data.has_shipments
        is_long = types["shift"].min() < math.inf or types["time_cost"].any() or self._by_hours
        # The bounds on a route's duration cover one new stop, and not two new visits.
        has_pairs = data.has_reloads or data.has_shipments
        data.has_exact_departures = data.has_rush_hours and self.stops <= tuning.exact_departures
        data.needs_labels = data.has_releases or bool(
            timed
            and (
                locations["windows"].max() > 1
                or types["breaks"].any()
                or types["overtime_cost"].any()
                or (is_long and (has_pairs or data.has_exact_departures))
                or (locations["closes"] != locations["due"]).any()
            )
        )
        data.has_time_rules = bool(data.needs_labels or is_long)
        data.instant = 1e-14 * locations["opens"].max()
