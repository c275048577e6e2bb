"""Solutions by name, as users give and get them, and the plans that they stand for."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from wellworn.core.errors import InputError
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.sites import Name, Rows
from wellworn.routing.model.vehicles import FIRST_STOP, NOWHERE


def solution_of(instance: Instance, plan: Plan) -> list[Any]:
    """A plan in names: a fleet's list of routes, or a tour's order with its start and end."""
    if instance.is_fleet:
        return list(map(instance.sites.named, plan))
    return instance.sites.named(tour_order(instance, plan))


def plan_of(instance: Instance, solution: Any) -> Plan:
    """A solution in rows. Only its form is checked here, and its rules by the checker."""
    return _fleet_plan(instance, solution) if instance.is_fleet else _tour_plan(instance, solution)


def routes_of(instance: Instance, plan: Plan) -> dict[str, list[Name]]:
    """Each vehicle's stops, by name. Idle vehicles of a type with no count are left out."""
    routes = [*plan, *[IDLE] * (len(instance.vehicles) - len(plan))]
    return {
        name: instance.sites.named(rows)
        for name, kind, rows in zip(instance.vehicle_names, instance.vehicles, routes, strict=True)
        if len(rows) or not kind.is_unlimited
    }


def tour_order(instance: Instance, plan: Plan) -> Rows:
    start, end = instance.vehicles[0].start, instance.vehicles[0].end
    head, tail = [start] * (start >= 0), [end] * (0 <= end != start)
    return np.concatenate((head, plan[0], tail), dtype=np.int32, casting="unsafe")


def _tour_plan(instance: Instance, solution: Any) -> Plan:
    if not isinstance(solution, Iterable):
        raise InputError(f"a plan is a list of names, not {solution!r}")
    sites, start, end = instance.sites, instance.vehicles[0].start, instance.vehicles[0].end
    rows = sites.rows(solution)
    is_closed = end == FIRST_STOP or end == start != NOWHERE
    if is_closed and len(rows) > len(sites) and rows[0] == rows[-1]:
        rows = rows[:-1]  # People write the way home down too.
    for depot in instance.depots:
        if depot not in rows:
            raise InputError(f"the plan leaves out {sites.names[depot]!r}")
    if start != NOWHERE and rows[0] != start:
        if not is_closed:
            begun = np.append([start], instance.done.get(0, IDLE))
            raise InputError(f"the plan must begin with {sites.named(begun)}")
        rows = np.roll(rows, -np.argmax(rows == start))
    if end >= 0 and not is_closed and rows[-1] != end:
        raise InputError(f"the plan must end at {sites.names[end]!r}")
    return [rows[int(start != NOWHERE) : len(rows) - (0 <= end != start)]]


def _fleet_plan(instance: Instance, solution: Any) -> Plan:
    """The plan from a list of routes, or from a mapping of vehicles' names to routes."""
    if isinstance(solution, Mapping):
        solution = instance.week.by_vehicle(solution) if instance.week else solution
        by_number = {instance.vehicle_number(name): route for name, route in solution.items()}
        solution = [by_number.get(number, ()) for number in range(max(by_number, default=-1) + 1)]
    routes: list[Any] = list(solution) if _is_list(solution) else [None]
    if not all(map(_is_list, routes)):
        raise InputError("a fleet's plan is a list of routes, each a list of names")
    plan = []
    for vehicle, route in enumerate(routes):
        rows, kind = (
            instance.sites.rows(route),
            instance.vehicles[min(vehicle, len(instance.vehicles) - 1)],
        )
        # People write the depot down too.
        done = instance.done.get(vehicle, IDLE)
        may_be_reload = vehicle in instance.progress and kind.reload == kind.start
        is_reload = may_be_reload and np.array_equal(rows[: len(done)], done)
        rows = rows[1:] if len(rows) and rows[0] == kind.start and not is_reload else rows
        is_home = len(rows) and rows[-1] in (kind.end, kind.start)
        plan.append(rows[:-1] if is_home and not np.array_equal(rows, done) else rows)
    while plan and not len(plan[-1]):
        plan.pop()
    return plan


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
