"""A written plan that comes back without the options that it was solved with."""

import math
from argparse import Namespace
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

from wellworn.cli.families.fleets import Fleets
from wellworn.cli.flags import given_options
from wellworn.cli.kinds import has_fleet_options
from wellworn.cli.roads import open_roads
from wellworn.core.errors import InputError
from wellworn.memory import Memory
from wellworn.routing.fields.forms import READING
from wellworn.routing.fields.stops import DAY_FIELDS, LOAD_FIELDS, RULE_FIELDS
from wellworn.routing.fleet import Fleet
from wellworn.routing.formats.history import WrittenStops, written_fleet_stops
from wellworn.routing.problem import RoutingProblem
from wellworn.scheduling.schedule import Schedule
from wellworn.tables.text import suffix_of
from wellworn.tables.titles import folded

RECENT_CASES = 200
OF_SCHEDULES = ("lines", "hours", "start", "objective", "now", "done", "prefix")
"""The options that describe a schedule, which then need not be looked up."""


def own_fleet_plan(path: str, args: Namespace) -> tuple[RoutingProblem, Any] | None:
    """The problem and the routes of a fleet's written plan, or None for any other file.

    The file lacks the capacities and the speed, so the problem is the latest in the memory that
    the routes solve, or else the latest with these stops. If the memory has none, it is one without
    loads and times.
    """
    given = given_options(args)
    if has_fleet_options(given) and suffix_of(path) != ".gpx":  # GPX lacks the demands as well.
        return None
    layout = {key: value for key, value in given.items() if key in READING}
    rules = {key: "" for key, one in (LOAD_FIELDS | RULE_FIELDS | DAY_FIELDS).items() if one.help}
    family = Fleets(**layout, roads=open_roads(args), **rules | {"demand": None})
    try:
        stops = written_fleet_stops(path, family.reader)
    except InputError:
        return None  # Its own reader reports it.
    if stops is None:
        return None
    faults, broken = [], []
    for fleet in _stored(args.memory, stops):
        try:
            plan = family.read_plan(path, fleet)
        except InputError as fault:
            faults.append(fault)
            continue
        if not fleet.violations(plan):
            return fleet, plan
        broken.append((fleet, plan))
    if broken:
        return broken[0]
    if faults:
        raise faults[0]
    return next(family.read_plans(path, dated=False))


def _stored(path: str, stops: WrittenStops) -> Iterator[Fleet]:
    """The fleets that have all these stops, and require none but those that are visited.

    Other days may have the same stops, so those with the plan's own loads rule out the rest.
    """
    visited, left_out, amounts = stops

    def has_loads(fleet: Fleet) -> bool:
        day = fleet.instance
        units = (
            [*compress(zip(fleet.sites.texts, demand, strict=True), demand)]
            for demand in day.stops.demand.T.tolist()
        )
        return day.stops.units > 0 and all(
            any(all(column.get(name, own) == own for name, own in loads) for column in amounts)
            for loads in units
        )

    def fits(fleet: Fleet) -> bool:
        names, instance = fleet.sites.texts, fleet.instance
        is_required = instance.is_stop & (instance.stops.prize == math.inf)
        for origin, destination, _ in instance.shipments:
            is_required[[origin, destination]] = is_required[[origin, destination]].all()
        sites = list(map(str, instance.site_names))
        required = compress(zip(names, sites, strict=True), is_required)
        return all(map(visited.intersection, required)) and visited | left_out <= {*names, *sites}

    fitting = []
    for fleet in filter(fits, _recent(path, Fleet)):
        fitting.append(fleet)
        if has_loads(fleet):
            yield fleet
    if not any(map(has_loads, fitting)):
        yield from fitting


def own_schedule_plan(path: str, args: Namespace) -> tuple[Schedule, Any] | None:
    """The problem and the plan of a written schedule, or None for any other file.

    The file lacks the changeovers and the lines' hours, so the problem is the latest in the memory
    with these jobs in these families, and on these lines.
    """
    from wellworn.cli.families.schedules import Schedules
    from wellworn.scheduling.formats import history, plan_order

    if not (given := given_options(args)).keys().isdisjoint(OF_SCHEDULES):
        return None
    family = Schedules(**given)
    table = history.open_plan(path, family.reader)
    if not plan_order.is_written_plan(table.columns):
        return None
    jobs = family.reader.jobs_in_plan(table)
    columns = [list(map(folded, cells)) for cells in table.columns.values()]
    for one in _recent(args.memory, Schedule):
        if {*one.shop.jobs.texts} == {*jobs}:
            shop = one.shop
            families = shop.family_names.named(shop.family[shop.jobs.rows(jobs)])
            lines = {*map(folded, shop.lines.names)}
            has_lines = any(lines & {*cells} for cells in columns)
            if has_lines and [folded(str(name)) for name in families] in columns:
                return one, family.read_plan(path, one)
    return None


def _recent(path: str | None, family: type) -> Iterator[Any]:
    """A family's recent problems, the latest first. Rebuilding them all could take minutes."""
    if path and Path(path).exists():
        with Memory(path, read_only=True) as memory:
            problems = memory.problems(last=RECENT_CASES, latest_first=True)
            yield from (one for one in problems if isinstance(one, family))
