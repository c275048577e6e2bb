"""A person's revision of a plan: what is to stay as it is, and where a moved stop fits best."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from wellworn.core.errors import InputError
from wellworn.routing.check import Drive
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.sites import Name, Rows
from wellworn.routing.model.vehicles import NOWHERE

VISITS_CHECKED = 1500
"""For one move. It keeps a move into a long route as quick as one into a short route."""


def restated(
    instance: Instance,
    pinned: Mapping[Name, str],
    locked: Mapping[str, Iterable[Name]],
    optional: Iterable[Name],
) -> Instance:
    """The day with more pins, locked routes and optional stops."""
    instance = instance.with_pins(pinned)
    sites, number = instance.sites, instance.vehicle_number
    locked = instance.week.by_vehicle(locked) if instance.week else locked
    done = {number(vehicle): sites.rows(route) for vehicle, route in locked.items()}
    done = {vehicle: rows for vehicle, rows in done.items() if len(rows)}
    for visits in map(np.ndarray.tolist, done.values()):
        for origin, destination, _ in instance.shipments:
            if [row for row in visits if row in (origin, destination)] not in (
                [],
                [origin, destination],
            ):
                ends = f"{sites.names[origin]!r} and then {sites.names[destination]!r}"
                raise InputError(f"a locked route must have both ends of a shipment, {ends}")
    prize = instance.stops.prize.copy()
    rows = sites.rows(optional)
    prize[rows[np.isinf(prize[rows])]] = 0
    return replace(
        instance,
        stops=replace(instance.stops, prize=prize),
        locked={**instance.locked, **done},
    )


def best_place(instance: Instance, vehicle: int, route: Rows, stop: int) -> int:
    """The place with the shortest detour, among those that pass the route's limits by least."""

    def excess(rows: Rows) -> float:
        return sum(fault.amount or 1 for fault in Drive(instance, vehicle, rows).violations())

    places, excesses = places_by_detour(instance, vehicle, route, stop), {}
    for place in places[: max(VISITS_CHECKED // (len(route) + 1), 1)]:
        excesses[place] = round(excess(np.insert(route, place, stop)), 6)
        if not excesses[place]:
            break
    return min(excesses, key=excesses.__getitem__, default=len(route))


def places_by_detour(instance: Instance, vehicle: int, route: Rows, stop: int) -> list[int]:
    """The places in a route that are still ahead, from the shortest detour to the longest."""
    kind, progress = instance.vehicles[vehicle], instance.progress.get(vehicle)
    before, after = np.append([kind.start], route), np.append(route, [kind.end])

    def legs(origins: Rows, targets: Rows) -> Rows:
        is_driven = (origins != NOWHERE) & (targets != NOWHERE)
        return np.where(is_driven, instance.sites.legs(origins, targets), 0)

    here = np.full(len(before), stop)
    with np.errstate(invalid="ignore"):  # Forbidden legs give NaN, which is sorted last.
        detours = legs(before, here) + legs(here, after) - legs(before, after)
    first = len(instance.done.get(vehicle, ())) + bool(progress and progress.bound_for == kind.end)
    return [place for place in detours.argsort(kind="stable").tolist() if place >= first]
