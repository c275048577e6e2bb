"""The types of vehicle in a fleet."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from wellworn.core.errors import InputError
from wellworn.fleets.amounts import LARGEST, numbers, times
from wellworn.routing.travel.metrics import Floats

MAX_LISTED = 100_000


@dataclass(frozen=True, kw_only=True)
class Vehicle:
    """A type of vehicle. What it leaves out is taken from the fleet's own arguments."""

    count: int | None = 1
    """None means as many as it takes."""
    capacity: float | Sequence[float] | None = None
    fixed_cost: float | None = None
    """Paid for each one that leaves the depot, in the unit of the costs."""
    shift: float | str | None = None
    """The longest time from leaving the depot to the end of the route."""
    name: str = ""


@dataclass(frozen=True, eq=False)
class VehicleType:
    """A `Vehicle` that is complete and checked. No limit is `inf`."""

    count: int
    capacity: Floats
    fixed_cost: float
    shift: float
    name: str


def listed_vehicles(vehicles: Any) -> list[Vehicle]:
    if isinstance(vehicles, Vehicle):
        return [vehicles]
    if not isinstance(vehicles, Iterable):
        return [Vehicle(count=vehicles)]
    listed = list(vehicles)
    if not listed or not all(isinstance(vehicle, Vehicle) for vehicle in listed):
        raise InputError(f"vehicles must be a count or a list of Vehicle, not {vehicles!r}")
    return listed


def vehicle_type(own: Vehicle, shared: Vehicle, units: int, stops: int) -> VehicleType:
    def chosen(field: str, default: object) -> Any:
        given = getattr(own, field), getattr(shared, field), default
        return next(value for value in given if value is not None)

    count: Any = max(stops, 1) if own.count is None else own.count
    if not (isinstance(count, Real) and 1 <= float(count) <= MAX_LISTED and count % 1 == 0):
        raise InputError(f"a count of vehicles must be from 1 to {MAX_LISTED:,}, not {count!r}")
    capacity = numbers(chosen("capacity", [math.inf] * units), "capacity").ravel()
    if len(capacity) != units:
        raise InputError(
            f"capacity has {len(capacity)} numbers and a stop's demand has {units}: "
            "give one of each for every unit, and several types of vehicle as a list of Vehicle"
        )
    if not (capacity >= 0).all():
        raise InputError(f"a capacity must be 0 or more, not {chosen('capacity', None)}")
    fixed_cost = numbers(chosen("fixed_cost", 0), "fixed_cost")
    if fixed_cost.ndim or not 0 <= fixed_cost <= LARGEST:
        raise InputError(f"fixed_cost must be one number, 0 or more, not {fixed_cost}")
    shift, _ = times(chosen("shift", math.inf), "shift")
    if shift.ndim or not shift >= 0:
        raise InputError(f"shift must be one length of time, not {shift}")
    limits = np.where(capacity > LARGEST, math.inf, capacity)
    return VehicleType(int(float(count)), limits, float(fixed_cost), float(shift), str(own.name))
