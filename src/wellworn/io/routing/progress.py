"""Replanning: what a table or a written plan says is done, and what is on board."""

from typing import Any

import numpy as np

from wellworn.core.clock import minutes
from wellworn.core.errors import InputError, option
from wellworn.io import Table
from wellworn.io.cells import answer
from wellworn.io.routing.history import visits_by_vehicle
from wellworn.io.routing.layout import Layout
from wellworn.io.routing.master_data import unknown_names
from wellworn.io.routing.rule_columns import VehicleFinder
from wellworn.io.routing.stop_columns import is_written_plan
from wellworn.io.routing.vehicle_columns import as_vehicles, names_of
from wellworn.io.routing.windows import read_times
from wellworn.io.titles import folded
from wellworn.routing.model.amounts import Times, by_row
from wellworn.routing.model.sites import Sites

STATUS = {
    **dict.fromkeys(("done", "delivered", "completed", "collected", "visited"), True),
    **dict.fromkeys(("", "on board", "loaded", "open", "pending", "planned", "to do"), False),
}


def read_progress(
    table: Table, layout: Layout, sites: Sites, arguments: dict[str, Any]
) -> dict[str, Any]:
    """The arguments `done`, `pinned` and `release` for a day that is under way."""
    vehicles, main = as_vehicles(arguments.get("vehicles"), {}), arguments.get("depot")
    homes = [main, *(site for own in vehicles for site in (own.start, own.end, own.reload))]
    homes += [sites.texts[0] for own in vehicles if own.start is main is None]
    depots = {str(site) for site in homes if not isinstance(site, bool | None)}
    known, find = set(sites.texts), VehicleFinder(names_of(vehicles, len(sites)))
    now = None if arguments.get("now") is None else Times().one(arguments["now"], "now")
    status = None if is_written_plan(table) else table.find("status", ["done", "status"])
    deliveries = _deliveries(sites, arguments) - depots
    done: dict[str, list[str]] = {}
    on_board: dict[str, str] = {}
    title, routes = visits_by_vehicle(table, layout, known)
    for label, route in routes.items():
        names = route.texts(title)
        if is_written_plan(table):
            reached = _set_out_for(route, now, arguments["clock"])
        else:
            reached = _ticked(route, route.use(status, "status")) if status else [True] * len(names)
        visited = [name for name, is_done in zip(names, reached, strict=True) if is_done]
        ahead = [name for name, is_done in zip(names, reached, strict=True) if not is_done]
        has_left = not is_written_plan(table) or bool(visited and visited[-1] not in depots)
        if is_written_plan(table) and visited and visited[-1] not in known:
            visited.pop()  # The stop that it was driving to has been cancelled.
        if missing := [name for name in visited if name not in known]:
            cause = unknown_names(missing, "the day's stops")
            raise InputError(f"{cause}; the stops that are done must stay in the list")
        if visited:
            done[find(label)] = visited
        if has_left:
            trip = ahead[: next((i for i, name in enumerate(ahead) if name in depots), None)]
            on_board |= {name: find(label) for name in trip if name in deliveries}
    pinned = dict(arguments.get("pinned") or {})
    for name, vehicle in on_board.items():
        if pinned.setdefault(name, vehicle) != vehicle:
            raise InputError(f"{name!r} is on board of {vehicle}, but is pinned to {pinned[name]}")
    found: dict[str, Any] = {"done": done, "pinned": pinned}
    behind = {name for names in done.values() for name in names} - depots
    table.notes["done"] = f"visits done or under way: {len(behind):,}"
    if not (status or is_written_plan(table)):
        table.notes["done"] += ", and any vehicle may take the other stops"
        return found
    table.notes["done"] += f", deliveries on board: {len(on_board):,}"
    if now is not None and arguments.get("demand") is not None:
        # Goods that are still at the depot cannot be on a trip that began before now.
        waiting = deliveries - behind - on_board.keys()
        releases = by_row(arguments.get("release") or {}, sites, 0)
        found["release"] = [
            max(time, now) if name in waiting else time
            for name, time in zip(sites.texts, releases, strict=True)
        ]
    return found


def _deliveries(sites: Sites, arguments: dict[str, Any]) -> set[str]:
    """The stops that get goods from a depot. Where no loads are given, any stop may."""
    demand = arguments.get("demand")
    if demand is None or not np.ndim(demand := by_row(demand, sites, 0)):
        shipped = {str(end) for shipment in arguments.get("shipments", ()) for end in shipment[:2]}
        return set() if "pickup" in arguments else {*sites.texts} - shipped
    return {name for name, load in zip(sites.texts, demand, strict=True) if np.any(load)}


def _set_out_for(route: Table, now: float | None, clock: bool) -> list[bool]:
    """The visits whose time has come, and the next unless there is still time to spare for it."""
    if now is None or "departure" not in route.columns:
        raise InputError(
            f"to tell what is done in a written plan, it needs times, and {option('now')}"
        )
    departures = read_times(route, route.use("departure", "time of each visit"), clock)
    left = int(np.flatnonzero(departures < now).max(initial=-1)) + 1
    if 1 < left < len(route) and "waiting" in route.columns:
        waiting = read_times(route, "waiting", clock)[left]
        left -= bool(now < departures[left - 1] + waiting)
    return [left > 0 and visit <= left for visit in range(len(route))]


def _ticked(route: Table, title: str) -> list[bool]:
    """A cell may also hold the time at which the visit was made."""
    ticks = []
    for row, cell in enumerate(route.columns[title]):
        tick = True if minutes(cell) else STATUS.get(folded(cell), answer(cell))
        if tick is None:
            raise route.error(row, f"{title!r} is {cell!r}; write 'done' or 'on board'")
        ticks.append(tick)
    return ticks
