"""A fleet's written plan that comes back without the options that it was solved with."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from wellworn.cli import fleet_options
from wellworn.cli.families.fleets import Fleets
from wellworn.core.errors import InputError
from wellworn.fleet import Fleet
from wellworn.io import suffix_of
from wellworn.io.routing.history import written_fleet_stops
from wellworn.io.routing.reader import LAYOUT_OPTIONS
from wellworn.memory import Memory
from wellworn.routing_problem import RoutingProblem

RECENT_CASES = 200


def own_fleet_plan(path: str, args: Namespace) -> tuple[RoutingProblem, Any] | None:
    """Its problem and its routes, or None for any other file.

    The file lacks the capacities and the speed, so the problem is the latest in the memory that
    the routes solve. If the memory has none with these stops, it is one without loads and times.
    """
    described = any(vars(args)[key] is not None for key in fleet_options.OPTIONS)
    if described and suffix_of(path) != ".gpx":  # GPX lacks the demands as well.
        return None
    layout = {key: vars(args).get(key) for key in LAYOUT_OPTIONS}
    family = Fleets(**layout, earliest="", latest="", service="")
    try:
        stops = written_fleet_stops(path, family.reader)
    except InputError:
        return None  # Its own reader reports it.
    if stops is None:
        return None
    faults = []
    for fleet in reversed(_stored(args.memory, stops)):
        try:
            return fleet, family.read_plan(path, fleet)
        except InputError as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    return next(family.read_plans(path, dated=False))


def _stored(path: str, stops: set[str]) -> list[Fleet]:
    if not Path(path).exists():
        return []
    with Memory(path) as memory:
        problems = memory.problems(last=RECENT_CASES)
        return [one for one in problems if isinstance(one, Fleet) and {*one.sites.texts} == stops]
