"""A fleet as arrays of C structs. The .pxd declares the same fields in the same order.

Locations are numbered with the stops first, then the depots, and last a place that is no
distance from any other, at which open routes begin and end.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.structs import struct
from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.vrp.kernels.paces import Paces

# `opens` and `closes` span all windows, and a soft window never closes: it is only `due`. Loads are
# those of the first unit. `level` ranks the priorities, and is -1 for an optional stop. `kind` is
# a row of `allowed`, and `partner` is the other end of a shipment.
LOCATION = struct(
    ("f8", "opens closes service due late release demand pickup shipped prize"),
    ("i4", "windows level kind partner is_destination"),
)
# Time past the shift counts as excess, as load past the capacity does, times `overtime_weight`.
# Time past `regular_end` or `regular_shift` is allowed, and each unit of it costs `overtime_cost`.
# `slowdown` is the factor of its fastest hour, and `pace` a row of `paces` for the rest of the day.
VEHICLE_TYPE = struct(
    ("f8", "capacity fixed_cost distance_cost time_cost"),
    ("f8", "earliest latest_end shift max_distance overtime_weight"),
    ("f8", "overtime_cost regular_end regular_shift slowdown service_factor"),
    ("i4", "start end reload max_stops first_break breaks pace unused"),
)
# Each vehicle has a duty: it must go out, or may, or is barred. While days are evened out, its
# route's imbalance is `weight` times the square of its work past `fair`.
DUTY = struct(("f8", "fair weight"), ("i4", "is_required is_barred"))
# A type has one row more than it has breaks. With k breaks behind it, a vehicle can set out at
# row k's `ready`, and must be back by its `deadline` to take the others within its hours.
BREAK = struct(("f8", "earliest latest length ready deadline"))
# `leg` and `travel` lead to the next visit, in the vehicle's fastest hour. `departure` is the
# earliest end of this one, and `latest` its latest start. `elapsed` is the time since the vehicle
# set out, less waiting. `load` is on board after it, and the peaks are the highest loads of its
# trip up to it and from it on.
# A locked visit is done already, so it stays and nothing may come before it.
VISIT = struct(
    ("i4", "next previous vehicle location"),
    ("f8", "leg travel departure latest"),
    ("i8", "step"),
    ("f8", "elapsed load peak_before peak_after"),
    ("i4", "trip is_locked"),
)
# The price of a route's excess is multiplied by its `pressure`, which rises with its cost. So an
# excess drifts towards the depot, where room is cheap, and far routes are not given up for one.
# `misfits` counts the stops that the vehicle may not serve, and `habit_penalty` adds up its
# departures from the habit, which count only if it goes out. `time_penalty` is for usual times.
# A route is broken if it breaks any rule but its capacity and its shift, which have a price.
# It is stranded if all its visits are done and the leg home is forbidden. Any other route with a
# forbidden leg `is_forbidden`.
# Its `work` is what is to be equal: its duration, or the sum of its stops' amounts.
# With rush hours, its duration is `misjudged` more than the times of its visits suggest.
ROUTE = struct(
    ("f8", "room pressure distance_cost"),
    ("i8", "scanned"),
    ("i4", "type size misfits start"),
    ("f8", "distance load excess evaluated_excess cost time_cost busy duration misjudged"),
    ("f8", "habit_penalty time_penalty counted_penalty work imbalance"),
    ("i4", "is_late is_broken is_forbidden is_stranded"),
    ("i8", "step"),
)


class ProblemData:
    """A fleet's arrays, and flags for the rules in use, so that a simple fleet pays for no others.

    `has_time_rules` means more than one hard window a stop and the vehicles' hours.
    `needs_labels` means more than shifts and paid hours too, so that timing a route takes labels.
    `has_load_rules` means more than deliveries in one unit. Times that differ by less than
    `instant` differ only by rounding. With `has_shortcuts`, an insertion can save much.
    `has_factors` means that some vehicle takes other than the plain times, and `has_rush_hours`
    that this changes with the time of day.
    """

    def __init__(
        self,
        stops: int,
        locations: NDArray[np.void],
        windows: NDArray[np.float64],
        loads: NDArray[np.float64],
    ) -> None:
        """Take the locations, and each one's demand, pickup and shipped amount in each unit."""
        self.stops, self.locations, self.windows, self.loads = stops, locations, windows, loads
        self.is_timed = self.has_time_rules = self.needs_labels = self.has_releases = False
        self.has_load_rules = self.has_soft_windows = False
        self.has_factors = self.has_rush_hours = self.has_exact_departures = False
        self.has_reloads = self.has_shipments = self.has_prizes = self.is_restricted = False
        self.has_shortcuts = self.has_habit = self.has_leg_penalties = self.has_usual_times = False
        self.has_duties = self.has_balance = self.balances_hours = self.balances_amounts = False
        self.instant = self.pressure_per_cost = self.imbalance_per_cost = 0.0
        self.least_pressure = 1.0

    def set_vehicles(
        self,
        types: NDArray[np.void],
        type_of: NDArray[np.int32],
        capacities: NDArray[np.float64],
        breaks: NDArray[np.void],
        allowed: NDArray[np.uint8],
    ) -> None:
        self.types, self.type_of, self.capacities = types, type_of, capacities
        self.breaks, self.allowed = breaks, allowed

    def set_duties(self, duties: NDArray[np.void]) -> None:
        """Set them before any `Solution` is made, as it counts the required vehicles then."""
        self.duties, self.has_duties = duties, True
        self.required = np.flatnonzero(np.asarray(duties)["is_required"]).astype(np.int32)

    def set_balance(self, amounts: Any) -> None:
        """Price each route's work: the sum of these amounts by stop or, with None, its duration."""
        self.has_balance, self.balances_hours = True, amounts is None
        self.balances_amounts = amounts is not None
        if self.balances_amounts:
            self.amounts = amounts

    def imbalance(self, vehicle: int, work: float) -> float:
        """It is convex and never falls, so no route gains by taking longer than it must."""
        over = max(work - self.duties[vehicle].fair, 0.0)
        return self.duties[vehicle].weight * over * over

    def set_points(self, points: Costs, unit: float, forbidden: float) -> None:
        """Have distances worked out as needed, as `unit` times those of `points`."""
        self.points, self.unit, self.forbidden = points, unit, forbidden
        self.is_dense, self.is_symmetric = False, True

    def set_distances(self, distances: NDArray[Any], is_symmetric: bool, forbidden: float) -> None:
        """Set the matrix. A route whose distance reaches `forbidden` takes a forbidden leg."""
        self.distances, self.forbidden = distances, forbidden
        # By target and origin, so that all legs to a stop lie together in the cache.
        self.inward = distances if is_symmetric else np.ascontiguousarray(distances.T)
        self.is_dense, self.is_symmetric = True, is_symmetric

    def set_durations(self, durations: Any, time_per_distance: float) -> None:
        """Set the plain travel times. With None for the matrix, they follow from the distances."""
        self.has_durations, self.time_per_distance = durations is not None, time_per_distance
        if self.has_durations:
            self.durations = durations

    def set_paces(self, paces: Paces) -> None:
        self.paces, self.has_rush_hours = paces, True

    def set_habit(
        self,
        leg_penalties: Any,
        usual_vehicles: NDArray[np.int32],
        vehicle_penalties: NDArray[np.float32],
    ) -> None:
        """Set the habit penalties. Those of the legs are a matrix, or None.

        A stop has one for each of its usual vehicles, and last one for any other.
        """
        self.has_habit, self.has_leg_penalties = True, leg_penalties is not None
        self.has_usual_times = False
        self.usual_vehicles, self.vehicle_penalties = usual_vehicles, vehicle_penalties
        if self.has_leg_penalties:
            self.leg_penalties = leg_penalties

    def set_usual_times(
        self, spans: NDArray[np.float64], longest_wait: float, missed_time_penalty: float
    ) -> None:
        """Add a habit penalty for each location that is not served within its span."""
        self.has_usual_times, self.usual_times = True, spans
        self.longest_wait, self.missed_time_penalty = longest_wait, missed_time_penalty

    def distance(self, a: int, b: int) -> float:
        return self.distances[a, b] if self.is_dense else self.unit * self.points.plain(a, b)

    def duration(self, a: int, b: int, distance: float) -> float:
        return self.durations[a, b] if self.has_durations else self.time_per_distance * distance

    def travel(self, kind: Any, a: int, b: int, distance: float) -> float:
        """A leg in the vehicle's fastest hour. A time below 0 is a refund of service."""
        plain = self.duration(a, b, distance)
        return plain * (kind.slowdown if plain > 0 else kind.service_factor)

    def leg_time(self, kind: Any, departure: float, a: int, b: int) -> float:
        travel = self.travel(kind, a, b, self.distance(a, b))
        return self.paces.duration(kind.pace, departure, travel) if self.has_rush_hours else travel

    def leg_penalty(self, a: int, b: int) -> float:
        return self.leg_penalties[a, b] if self.has_leg_penalties else 0.0

    def vehicle_penalty(self, stop: int, vehicle: int) -> float:
        rank = 0
        while rank < self.usual_vehicles.shape[1] and self.usual_vehicles[stop, rank] != vehicle:
            rank += 1
        return self.vehicle_penalties[stop, rank]

    def fill(self, distances: NDArray[np.float64]) -> None:
        """Write out the matrix of the points."""
        for a in range(distances.shape[0]):
            for b in range(a + 1):
                distances[a, b] = distances[b, a] = self.distance(a, b)
