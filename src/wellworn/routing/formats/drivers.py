"""Matching the routes of a history to vehicles: by name where they have names, else by number."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeAlias

from wellworn.core.names import in_natural_order
from wellworn.plans.violation import Violation
from wellworn.routing.formats.reader import ProblemData
from wellworn.routing.formats.rule_columns import VehicleFinder
from wellworn.routing.formats.vehicle_columns import as_vehicles, names_of
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.vehicles import Vehicle

Routes: TypeAlias = dict[str, list[str]]
"""The names that each vehicle visits, under its label in the table. A tour's label is empty."""


def with_drivers(data: ProblemData, routes: Routes) -> ProblemData:
    """The day with a vehicle for each route. `routes` has every label of the history."""
    vehicles = as_vehicles(data.arguments.get("vehicles"), {})
    driven = {label: visits for label, visits in routes.items() if visits}
    names = names_of(vehicles, len(data.sites))
    find, faults = VehicleFinder(names), []
    is_named = any(own.name for own in vehicles)
    are_names = not _are_places(routes, len(names) if all(own.count for own in vehicles) else 0)
    is_roster = all(own.name and own.count == 1 for own in vehicles)
    if is_named and are_names and (is_roster or any(map(find.get, routes))):
        unknown = [label for label in driven if not find.get(label)]
        vehicles += [_stand_in(vehicles, label, driven[label]) for label in unknown]
        cause = "is not among the vehicles"
        faults = [Violation("driver", f"{label!r} {cause}", label) for label in unknown]
    else:
        if (extra := len(driven) - len(names)) > 0 and (count := vehicles[-1].count):
            cause = f"there are {len(driven)} routes for {len(names)} vehicles"
            faults = [Violation("vehicles", cause, amount=extra)]
            last = vehicles[-1]  # Counted on, one with a name of its own would lose that.
            more = [replace(last, count=extra, name="extra")]
            vehicles[-1:] = [last, *more] if last.name else [replace(last, count=count + extra)]
        if are_names and not is_named and len(vehicles) == 1:
            vehicles = [replace(vehicles[0], name=n, count=1) for n in in_natural_order(driven)]
    return replace(data, arguments={**data.arguments, "vehicles": vehicles}, faults=faults)


def as_solution(routes: Routes, instance: Instance) -> list[Any]:
    if not instance.is_fleet:
        return routes[""]
    find = VehicleFinder(instance.vehicle_names)
    driven = [label for label, names in routes.items() if names]
    names = list(map(find.get, driven))
    is_named = any(kind.name for kind in instance.types) and not all(map(str.isdecimal, driven))
    if (
        instance.has_days
        or (all(names) and len({*names}) == len(names))
        or (is_named and any(names))
    ):
        by_number: dict[int, list[str]] = {}
        for label in driven:
            by_number.setdefault(instance.vehicle_number(find(label)), []).extend(routes[label])
        listed = [by_number.get(number, []) for number in range(max(by_number, default=-1) + 1)]
    else:
        listed = list(routes.values())
        if any(listed[len(instance.vehicles) :]):
            listed = list(filter(None, listed))
    depots = {instance.sites.texts[row] for row in instance.depots}
    return [_between_depots(visits, depots) for visits in listed]


def _are_places(labels: Collection[str], count: int) -> bool:
    """Whether labels count the vehicles, as 1, 2, 3 do and 101, 102, 103 do not."""
    numbers = [label.casefold().removeprefix("vehicle").strip() for label in labels]
    most = max(count, len(labels))
    return all(n.isdecimal() and len(n) < 7 and int(n) <= most for n in numbers)


def _stand_in(vehicles: Sequence[Vehicle], name: str, visits: Sequence[str]) -> Vehicle:
    """A vehicle like the first that starts where this route does, or else like the first."""
    like = next((own for own in vehicles if own.start == visits[0]), vehicles[0])
    return replace(like, name=name, count=1)


def _between_depots(visits: Iterable[str], depots: Collection[str]) -> list[str]:
    """The visits from the first stop to the last. Adjacent rows of one name are one visit."""
    names = [name for name, _ in groupby(visits)]
    stops = [place for place, name in enumerate(names) if name not in depots]
    return names[stops[0] : stops[-1] + 1] if stops else []
