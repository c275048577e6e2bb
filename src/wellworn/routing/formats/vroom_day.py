"""A VROOM request as the sites and the other arguments of a `Fleet`, whose times are minutes."""

import math
import time
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError
from wellworn.core.times.pace import STEADY
from wellworn.routing.formats.vroom_request import Pause, Place, RequestVehicle, checked_request
from wellworn.routing.formats.vroom_travel import (
    check_matrix_rows,
    location,
    roads_for,
    slowdown,
    travel_between,
)
from wellworn.routing.model.sites import RoadSource, Sites
from wellworn.routing.model.vehicles import Vehicle


class VroomDay:
    """Its rows are the locations where vehicles start or end, and then the tasks."""

    def __init__(
        self, given: object, speed: float | None = None, roads: "RoadSource | None" = None
    ) -> None:
        started = time.perf_counter()
        self.request = request = checked_request(given)
        self.roads = roads_for(request, roads)
        ends = (place for own in request.vehicles for place in (own.start, own.end) if place)
        depots = {location(place, request): place for place in ends}
        self._depot_names = {key: _depot_name(key) for key in depots}
        self.depots = len(depots)
        self.locations = [*depots, *(location(task.place, request) for task in request.tasks)]
        places = [*depots.values(), *(task.place for task in request.tasks)]
        self.travel = travel_between(places, request, speed, self.roads)
        self.loading_seconds = time.perf_counter() - started

    def fleet(self) -> tuple[Sites, dict[str, Any]]:
        tasks, depots = self.request.tasks, self.depots
        vehicles = list(map(self._vehicle, self.request.vehicles))
        on_arrival = self._setups_on_arrival()
        sites = self.travel.sites([*self._depot_names.values(), *(task.name for task in tasks)])
        if any(task.description for task in tasks):
            descriptions = [""] * depots + [task.description for task in tasks]
            sites = replace(sites, columns={"description": descriptions})
        busy = np.array([0] * depots + [task.setup + task.service for task in tasks]) - on_arrival
        return sites, {
            "vehicles": vehicles,
            "service": busy / 60,
            "windows": [None] * depots + [list(map(_minutes, task.windows)) for task in tasks],
            "skills": [None] * depots + [task.skills for task in tasks],
            "priority": [0] * depots + [task.priority for task in tasks],
            "clock": True,
            **self._loads(),
            **self._times(on_arrival),
        }

    def slowdown(self, vehicle: RequestVehicle) -> float:
        return slowdown(vehicle, self.request.vehicles[0])

    def _vehicle(self, given: RequestVehicle) -> Vehicle:
        def depot(place: Place | None) -> Hashable:
            return self._depot_names[location(place, self.request)] if place else False

        return Vehicle(
            name=given.name,
            start=depot(given.start),
            end=depot(given.end),
            capacity=given.capacity or None,
            skills=list(map(str, given.skills)),
            hours=_minutes(given.window),
            breaks=[(_minutes(own.window), own.service / 60) for own in breaks_in_order(given)],
            fixed_cost=given.fixed,
            cost_per_distance=self.travel.rate(given),
            max_distance=self.travel.reach(given),
            max_stops=given.max_tasks,
            slowdown=STEADY.scaled(self.slowdown(given)),
        )

    def _loads(self) -> dict[str, Any]:
        """A shipment needs an amount, so without capacities there is one unit, and none of it."""
        tasks = self.request.tasks
        shipments = [
            (origin.name, destination.name, origin.pickup or 0)
            for origin, destination in pairwise(tasks)
            if origin.type == "pickup"
        ]
        if not self.request.units:
            return {"shipments": shipments}
        loads = np.zeros((len(self.locations), 2, self.request.units))
        for row, task in enumerate(tasks, self.depots):
            if task.type == "job":
                loads[row] = task.delivery, task.pickup
        return {"shipments": shipments, "demand": loads[:, 0], "pickup": loads[:, 1]}

    def _setups_on_arrival(self) -> Floats:
        """By row, the setup that is saved when the vehicle is there already. Any other is service.

        It is added to the legs that come from elsewhere. That would be wrong with a window, which
        binds the start of the setup, with a break, which may cut a leg, with no first leg, or
        with speeds that differ.
        """
        request = self.request
        starts = {location(own.start, request) for own in request.vehicles if own.start}
        visits = Counter([*starts, *self.locations[self.depots :]])
        are_legs_whole = all(own.start and not own.breaks for own in request.vehicles)
        has_one_speed = len({own.slowness for own in request.vehicles}) == 1
        setups = np.zeros(len(self.locations))
        for row, task in enumerate(request.tasks, self.depots):
            if task.setup and visits[self.locations[row]] > 1:
                if task.windows or not (are_legs_whole and has_one_speed):
                    raise InputError(
                        f"{task.path}.setup is at a shared location, which is not supported with "
                        "time_windows, breaks, a vehicle with no start or several speed_factors",
                        remedy="add it to service",
                    )
                setups[row] = task.setup
        return setups

    def _times(self, on_arrival: Floats) -> dict[str, Any]:
        if self.travel.speed and not on_arrival.any():
            return {"speed": self.travel.speed}
        check_matrix_rows(len(self.locations))
        numbers = {key: number for number, key in enumerate(self.locations)}
        rows, spots = np.arange(len(self.locations)), np.array([*map(numbers.get, self.locations)])
        seconds = [
            self.travel.seconds(row, rows) + on_arrival * (spots != spots[row])
            for row in rows[:, None]
        ]
        return {"durations": np.divide(seconds, 60)}


def breaks_in_order(vehicle: RequestVehicle) -> list[Pause]:
    """As a fleet takes them."""
    return sorted(vehicle.breaks, key=lambda own: (own.window or (0, math.inf), own.service))


def _minutes(window: tuple[int, int] | None) -> tuple[float, float]:
    return (window[0] / 60, window[1] / 60) if window else (0, math.inf)


def _depot_name(key: Hashable) -> str:
    return f"depot {key[0]} {key[1]}" if isinstance(key, tuple) else f"depot {key}"
