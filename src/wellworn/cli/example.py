"""wellworn example: a made-up fleet that keeps its drivers and keeps a correction."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from itertools import permutations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from wellworn.cli.console import INTERRUPTED
from wellworn.core.errors import InputError
from wellworn.memory import Memory, solve
from wellworn.routing.fleet import Fleet
from wellworn.routing.tour import Tour
from wellworn.samples import WEEKDAYS, PaintWorks, Wholesaler
from wellworn.samples.paint_works import COLOURS, UNEQUAL_LINES
from wellworn.samples.traffic import export
from wellworn.samples.wholesaler import DEPOT, WINDOWS
from wellworn.tables.writing import make_folder, write_table

Routes: TypeAlias = Mapping[str, list[Any]]

CUSTOMERS, VANS = 70, ("South", "East", "North")
JOBS, TIMED_ORDERS = 18, 50
PAST_DAYS = 20
STEADY = 0.05
EDIT_DAY, EDITED, NEW_VAN = "Tuesday", "Kiosk 018", "East van"
SAVED_FILES = (
    *("customers.csv", "history.csv", "today.csv", "changeovers.csv", "jobs.csv"),
    *("vans.csv", "routes.csv", "tomorrow.csv", "due.csv", "lines.csv"),
    *("stamps.csv", "windows.csv"),
)
INTRODUCTION = f"""\
A made-up wholesaler has {CUSTOMERS} customers and {len(VANS)} vans. wellworn has read the
routes of the last {PAST_DAYS} days. It now plans each day of a week twice: from
scratch, and with that memory, which may drive up to {STEADY:.0%} further to keep
customers with their usual van. "Moved" counts those who get another van.

{"":17}{"from scratch":>16}{"with memory":>16}
{"day":10}{"orders":>7}{"km":>9}{"moved":>7}{"km":>9}{"moved":>7}   {EDITED} goes with"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--save", type=Path, metavar="DIR", help="write the tutorials' files there")


def run(args: Namespace) -> int:
    if args.save:
        return _save(args.save)
    with Memory() as memory:
        return _plan_a_week(memory)


def _plan_a_week(memory: Memory) -> int:
    firm = Wholesaler(CUSTOMERS, VANS)
    memory.remember_many(firm.driven_day() for _ in range(PAST_DAYS))
    usual, week = firm.territories(), []
    print(INTRODUCTION)
    for weekday in WEEKDAYS:
        day = firm.next_fleet()
        cold = solve(day)
        if cold.interrupted or (steady := memory.solve(day, steady=STEADY)).interrupted:
            return INTERRUPTED
        assert cold.routes and steady.routes and steady.changes and steady.changes.cheapest
        from_scratch = day.evaluate(cold.routes), _fewest_moved(cold.routes, usual)
        with_memory = day.evaluate(steady.routes), _moved(steady.routes, usual)
        week.append((*from_scratch, *with_memory, day.evaluate(steady.changes.cheapest)))
        cells = "{:9.0f}{:7}{:9.0f}{:7}".format(*from_scratch, *with_memory)
        van = _vans(steady.routes).get(EDITED, "(no order)")
        print(f"{weekday:10}{len(day) - 1:7}{cells}   {van}", flush=True)
        if weekday == EDIT_DAY:
            print(f"  The planner makes a correction: {EDITED} goes with the {NEW_VAN}.")
            memory.remember(day, _edited(day, steady.routes))
            usual[EDITED] = NEW_VAN
    cold_km, cold_moved, km, moved, corrected_km = np.sum(week, axis=0)
    print(
        f"\nFrom scratch, a customer got another van {cold_moved:.0f} times, even with each route\n"
        f"given to the van that fits it best. With memory it happened {moved:.0f} times,\n"
        f"for {km / corrected_km - 1:.1%} more distance. "
        f"The correction added {corrected_km / cold_km - 1:.1%}.\n\n"
        "Next: `wellworn serve` opens the planner's page, and\n"
        "`wellworn example --save demo` writes the tutorials' files."
    )
    return 0


def _vans(routes: Routes) -> dict[str, str]:
    return {customer: van for van, route in routes.items() for customer in route}


def _moved(routes: Routes, usual: Mapping[str, str]) -> int:
    return sum(van != usual[customer] for customer, van in _vans(routes).items())


def _fewest_moved(routes: Routes, usual: Mapping[str, str]) -> int:
    """A plan from scratch gives its routes to any van, so it is judged by the best match."""
    namings = (dict(zip(vans, routes.values(), strict=True)) for vans in permutations(routes))
    return min(_moved(naming, usual) for naming in namings)


def _edited(day: Fleet, routes: Routes) -> Routes:
    edited = {van: [stop for stop in route if stop != EDITED] for van, route in routes.items()}
    edited[NEW_VAN].insert(day.best_place(EDITED, NEW_VAN, edited[NEW_VAN]), EDITED)
    return edited


def _save(folder: Path) -> int:
    paths = [folder / name for name in SAVED_FILES]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} exists already", remedy="choose another folder")
    make_folder(folder)
    wholesaler, works = Wholesaler(CUSTOMERS, VANS), PaintWorks(JOBS)
    waits = ["J103" if job == "J110" else "" for job in works.jobs()["Job"]]
    tables = (
        wholesaler.customers(),
        _history(wholesaler),
        wholesaler.next_orders(),
        {"From": COLOURS, **works.changeovers(with_bans=True)},
        works.jobs(),
        wholesaler.vehicles(),
        Wholesaler(CUSTOMERS, VANS).routes(PAST_DAYS),
        wholesaler.next_orders(),
        works.due_jobs() | {"After": waits},
        UNEQUAL_LINES,
        export(Wholesaler(CUSTOMERS, VANS), PAST_DAYS),
        _with_windows(wholesaler.next_orders()),
    )
    for path, table in zip(paths, tables, strict=True):
        write_table(path, table)
        print(path)
    return 0


def _with_windows(orders: dict[str, Any]) -> dict[str, Any]:
    windows = np.random.RandomState(1).choice(WINDOWS, TIMED_ORDERS).tolist()
    return {title: cells[:TIMED_ORDERS] for title, cells in orders.items()} | {
        "Time window": windows
    }


def _history(firm: Wholesaler) -> dict[str, Any]:
    """A driver who keeps to one order and skips whoever has not ordered."""
    everyone = Tour(latlon=firm.points, names=firm.names, start=DEPOT)
    usual = solve(everyone).solution
    days = [firm.next_day() for _ in range(PAST_DAYS)]
    visits = [(day.label, name) for day in days for name in usual if name in day.names]
    return dict(zip(("Date", "Customer"), zip(*visits, strict=True), strict=True))
