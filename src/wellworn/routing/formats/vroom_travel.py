"""How long and how far it is between the places of a VROOM request, and what that costs.

A fleet has one cost for each leg, which a vehicle may scale and may limit. VROOM prices and limits
time and distance apart, so a request is refused where those cannot be had from one such cost.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from wellworn.core.amounts import amount
from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.routing.formats.vroom_request import (
    DEFAULT_PER_HOUR,
    Matrices,
    Place,
    Request,
    RequestVehicle,
)
from wellworn.routing.model.sites import RoadSource, Rows, Sites, is_on_earth
from wellworn.routing.travel.metrics import great_circle
from wellworn.routing.travel.roads.network import CAR, Roads
from wellworn.routing.travel.roads.polyline import polyline

DEFAULT_SPEED = 40
"""In km/h, along great circles."""
MOST_MATRIX_ROWS = 5_000
"""Each task gets a row of its own, however few the locations are."""
CAR_PROFILES = (CAR, "driving-car", "auto")
"""As OSRM, Openrouteservice and Valhalla call it."""


class RoutingError(InputError):
    """The roads gave no way to a place of the request, or their server failed."""


class Travel(Protocol):
    """Rows are those of the places that it was made for. Two arrays of rows broadcast.

    Times are those of the request's first vehicle.
    """

    speed: float | None
    """The cost of an hour's legs, if costs follow time."""

    def seconds(self, origins: Rows, targets: Rows) -> Floats: ...

    def metres(self, origins: Rows, targets: Rows) -> Floats | None: ...

    def sites(self, names: Sequence[str]) -> Sites: ...

    def rate(self, vehicle: RequestVehicle) -> float:
        """Its `cost_per_distance`."""

    def reach(self, vehicle: RequestVehicle) -> float:
        """Its `max_distance`."""


def location(place: Place, request: Request) -> Hashable:
    """What is equal for places that are one."""
    if request.matrices is None:
        if place.coordinates is None:
            raise InputError(f"{place.path} is missing, and without matrices it is needed")
        return place.coordinates
    size = len(request.matrices.durations)
    if place.matrix_index is None or place.matrix_index >= size:
        raise InputError(f"{place.path}_index must be a row of the matrices, from 0 to {size - 1}")
    return place.matrix_index


def roads_for(request: Request, source: "RoadSource | None") -> Roads | None:
    """The roads, if the request needs them for its times or its geometry."""
    if source is None and request.options.geometry:
        raise InputError(f"options.g asks for road geometry, which needs {option('roads')}")
    if source is None or not (request.matrices is None or request.options.geometry):
        return None
    with _routing():
        roads = Roads.of(source)
    for vehicle in request.vehicles:
        if vehicle.profile not in (CAR_PROFILES if roads.profile == CAR else [roads.profile]):
            raise InputError(
                f"{vehicle.path}.profile is {vehicle.profile!r}, and the roads are for "
                f"{roads.profile!r}",
                remedy="use an OSRM server that was set up for it, and say so with "
                + option("profile", vehicle.profile),
            )
    return roads


def geometry(places: Sequence[Place], roads: Roads) -> str:
    """The way through those places, as a polyline."""
    points = _degrees(places)
    with _routing():
        return polyline(roads.line(points))


def travel_between(
    places: Sequence[Place], request: Request, speed: Any, roads: Roads | None
) -> Travel:
    vehicles = request.vehicles
    if roads is not None:
        if speed is not None:
            raise InputError(f"give {option('speed')} or {option('roads')}, not both")
        indexed = [place._replace(matrix_index=row) for row, place in enumerate(places)]
        matrices = _with_roads(places, request.matrices, roads)
        return MatrixTravel(indexed, matrices, vehicles, roads)
    if request.matrices is None:
        if not (speed := amount(DEFAULT_SPEED if speed is None else speed, "speed")):
            raise InputError("speed must be above 0")
        return GreatCircles(places, speed, vehicles[0])
    if speed is not None:
        raise InputError(f"{option('speed')} does not apply, as the request has matrices")
    return MatrixTravel(places, request.matrices, vehicles)


def slowdown(vehicle: RequestVehicle, first: RequestVehicle) -> float:
    """How many times as long as the request's first vehicle it takes."""
    return vehicle.slowness / first.slowness


def check_matrix_rows(count: int) -> None:
    if count > MOST_MATRIX_ROWS:
        raise InputError(
            f"{count:,} tasks and depots are more than the limit of {MOST_MATRIX_ROWS:,} for a "
            "request with matrices, or with setup at shared locations"
        )


class GreatCircles:
    """A leg costs its kilometres. Time follows from those, so any price or limit can be stated."""

    def __init__(self, places: Sequence[Place], speed: float, first: RequestVehicle) -> None:
        self.speed: float | None = speed / first.slowness
        self._km_per_second, self._first = speed / first.slowness / 3600, first
        self._points = _degrees(places)

    def seconds(self, origins: Rows, targets: Rows) -> Floats:
        return self.metres(origins, targets) / 1000 / self._km_per_second

    def metres(self, origins: Rows, targets: Rows) -> Floats:
        return 1000 * great_circle(self._points[origins], self._points[targets])

    def sites(self, names: Sequence[str]) -> Sites:
        return Sites.of(latlon=self._points, names=names)

    def rate(self, vehicle: RequestVehicle) -> float:
        per_hour = vehicle.per_hour * slowdown(vehicle, self._first)
        return vehicle.per_km + per_hour / 3600 / self._km_per_second

    def reach(self, vehicle: RequestVehicle) -> float:
        in_time = _limit(vehicle.max_travel_time) * self._km_per_second
        return min(in_time / slowdown(vehicle, self._first), _limit(vehicle.max_distance) / 1000)


class MatrixTravel:
    """A leg costs its entry in `costs`, or else its seconds, its metres, or one blend of both."""

    def __init__(
        self,
        places: Sequence[Place],
        matrices: Matrices,
        vehicles: Sequence[RequestVehicle],
        roads: Roads | None = None,
    ) -> None:
        """`roads` are those along which maps are drawn."""
        check_matrix_rows(len(places))
        self._roads, self._first = roads, vehicles[0]
        self._places, self._indices = places, np.array([place.matrix_index for place in places])
        self._matrices = matrices._replace(durations=matrices.durations * self._first.slowness)
        self._payer = next((v for v in vehicles if v.per_hour or v.per_km), None)
        """The vehicle whose prices make the blend."""
        if matrices.costs is not None:
            self._per_second = self._per_metre = 0.0
        elif self._payer and self._payer.per_km:
            self._per_second = self._per_hour(self._payer) / 3.6 / self._payer.per_km
            self._per_metre = 1
        else:
            self._per_second, self._per_metre = 1, 0
        self.speed: float | None = 3600 if self._per_second and not self._per_metre else None
        for vehicle in vehicles:
            if matrices.distances is None and (vehicle.per_km or vehicle.max_distance is not None):
                key = "costs.per_km" if vehicle.per_km else "max_distance"
                raise InputError(f"{vehicle.path}.{key} needs a matrix of distances")

    def seconds(self, origins: Rows, targets: Rows) -> Floats:
        return self._matrices.durations[self._indices[origins], self._indices[targets]]

    def metres(self, origins: Rows, targets: Rows) -> Floats | None:
        distances = self._matrices.distances
        return (
            None if distances is None else distances[self._indices[origins], self._indices[targets]]
        )

    def sites(self, names: Sequence[str]) -> Sites:
        durations, distances, costs = self._matrices
        if costs is None:
            costs = self._per_second * durations + (distances if self._per_metre else 0)  # type: ignore[operator]
        sites = Sites.of(costs[np.ix_(self._indices, self._indices)], names=names)
        points = _points(self._places)
        if not is_on_earth(points).all():
            return sites
        return replace(sites, points=points, metric="great-circle", roads=self._roads)

    def rate(self, vehicle: RequestVehicle) -> float:
        if self._matrices.costs is not None:
            if vehicle.per_km or vehicle.per_hour != DEFAULT_PER_HOUR:
                key = "per_km" if vehicle.per_km else "per_hour"
                raise InputError(f"{vehicle.path}.costs.{key} cannot go with a matrix of costs")
            return 1
        payer = self._payer or vehicle
        per_hour = self._per_hour(vehicle)
        if not math.isclose(per_hour * payer.per_km, vehicle.per_km * self._per_hour(payer)):
            raise InputError(
                f"{vehicle.path}.costs has per_hour and per_km in another ratio than {payer.path}",
                remedy="with matrices, all need one ratio of per_hour over speed_factor to per_km",
            )
        return vehicle.per_km / 1000 if self._per_metre else per_hour / 3600

    def _per_hour(self, vehicle: RequestVehicle) -> float:
        """What it pays for an hour of the first vehicle's legs."""
        return vehicle.per_hour * slowdown(vehicle, self._first)

    def reach(self, vehicle: RequestVehicle) -> float:
        is_metres = self._per_metre and not self._per_second
        for key, limit, price, is_exact in (
            ("max_travel_time", vehicle.max_travel_time, "per_hour", self.speed),
            ("max_distance", vehicle.max_distance, "per_km", is_metres),
        ):
            if limit is not None and not is_exact:
                cause = f"is supported with matrices only if all travel is priced by {price} alone"
                raise InputError(f"{vehicle.path}.{key} {cause}")
        in_time = _limit(vehicle.max_travel_time) / slowdown(vehicle, self._first)
        return min(in_time, _limit(vehicle.max_distance))


def _with_roads(places: Sequence[Place], given: Matrices | None, roads: Roads) -> Matrices:
    """Matrices with a row for each place. The roads supply what the request does not."""
    check_matrix_rows(len(places))
    points = _degrees(places)
    if given is None:
        return _on_roads(points, places, roads)
    indices = np.array([place.matrix_index for place in places])
    cells = np.ix_(indices, indices)
    return Matrices(
        given.durations[cells],
        _on_roads(points, places, roads).distances
        if given.distances is None
        else given.distances[cells],
        None if given.costs is None else given.costs[cells],
    )


def _on_roads(points: Floats, places: Sequence[Place], roads: Roads) -> Matrices:
    """The roads' legs in whole seconds and metres, as VROOM has them."""
    with _routing():
        km, minutes = roads.legs(points, [place.path for place in places])
    if np.isinf(minutes + km).any():
        raise RoutingError("between some of the locations there is no way")
    return Matrices((60 * minutes).round(), (1000 * km).round(), None)


@contextmanager
def _routing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise RoutingError(error) from None


def _degrees(places: Sequence[Place]) -> Floats:
    points = _points(places)
    for row in np.flatnonzero(~is_on_earth(points).all(axis=1)).tolist():
        raise InputError(f"{places[row].path} must be [longitude, latitude], in degrees")
    return points


def _points(places: Sequence[Place]) -> Floats:
    """Latitude and longitude, or NaN."""
    return np.array([place.coordinates or (None, None) for place in places], np.float64)[:, ::-1]


def _limit(given: int | None) -> float:
    return math.inf if given is None else given
