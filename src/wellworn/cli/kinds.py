"""Telling the kind of problem from the options and the file, where `--kind` does not say."""

import re
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from wellworn.cli.flags import given_options
from wellworn.core.errors import InputError
from wellworn.routing.fields.forms import FLEET, TOUR
from wellworn.routing.fields.stops import has_coordinates
from wellworn.scheduling.fields import SCHEDULE
from wellworn.tables.answers import AnswerStore
from wellworn.tables.delimited import Heads
from wellworn.tables.grid import WORKBOOKS, Grid
from wellworn.tables.sheets import Opened, Sheets
from wellworn.tables.tabs import SeveralTabsError, shared_tabs
from wellworn.tables.text import read_text, suffix_of

MODELS = (".mps", ".lp")
SCHEDULE_BENCHMARKS = (".sop", ".instance", ".fjs")
TABLES = (".csv", ".tsv", ".txt", *WORKBOOKS)
LARGEST_OPENED = 3_000_000
"""In bytes. A larger table is not read twice, so only an option can make it a schedule."""
_VRPLIB_RULES = r"^\s*(DEMAND|TIME_WINDOW|PICKUP_AND_DELIVERY)_SECTION\b"


def kind_of(file: str, args: Namespace, answers: AnswerStore | None = None) -> str:
    given = given_options(args)
    of_routes = given.keys() - SCHEDULE.options.keys()
    if args.kind:
        return args.kind
    if suffix_of(file) in MODELS:
        return "milp"
    if "catalogue" in given:
        return "configuration"
    of_schedules = given.keys() & SCHEDULE.options.keys() - {*FLEET.options, *TOUR.options}
    if of_schedules or suffix_of(file) in SCHEDULE_BENCHMARKS:
        return "schedule"
    # A file that cannot be read is reported by its reader, in its turn.
    with suppress(InputError, OSError):
        is_small = suffix_of(file) in TABLES and Path(file).stat().st_size <= LARGEST_OPENED
        is_open = is_small and of_routes <= {"addresses"}
        kind = _kind_of_table(file, given, answers) if is_open else None
        if kind == "fleet" or (kind and not of_routes):
            return kind
    if has_fleet_options(given):
        return "fleet"
    with suppress(InputError):
        return "fleet" if "start" not in given and _states_fleet(file, given) else "tour"
    return "tour"


def has_fleet_options(given: Mapping[str, Any]) -> bool:
    return bool(given.keys() & FLEET.options.keys() - TOUR.options.keys())


def _kind_of_table(file: str, given: Mapping[str, Any], answers: AnswerStore | None) -> str | None:
    from wellworn.scheduling.formats.header import TITLES, lists_jobs

    options = {"hidden_rows": "keep", **given, **({"answers": answers} if answers else {})}
    grid: Grid | None = None
    try:
        grid = Sheets(SCHEDULE, options, Opened()).grid(SCHEDULE.day, file, TITLES)
        tabs = grid.tabs
    except SeveralTabsError as error:
        tabs = error.heads
    rows = [cells for _, cells in grid.head] if grid else []
    if has_coordinates(rows) or _has_places(tabs) or grid is None:
        has_vehicles = "vehicles" in shared_tabs(tabs, FLEET, given.get("sheet"))
        return "fleet" if has_vehicles and given.keys() <= FLEET.options.keys() else None
    is_answered = grid.header is not None and "header_row" not in given
    has_lines = "lines" in shared_tabs(tabs, SCHEDULE, grid.source.sheet)
    one_line = not given.keys().isdisjoint(("start", "prefix"))
    is_schedule = is_answered or has_lines or "status" in given
    return "schedule" if is_schedule or lists_jobs(grid, one_line=one_line) else None


def _has_places(tabs: Heads) -> bool:
    return any(map(has_coordinates, tabs.values())) or "vehicles" in shared_tabs(tabs, FLEET, None)


def _states_fleet(file: str, given: Mapping[str, Any]) -> bool:
    """Whether it is a fleet's benchmark file or a VROOM request."""
    if suffix_of(file) not in (".txt", ".json") or not Path(file).is_file():
        return suffix_of(file) == ".vrp"
    from wellworn.routing.formats.solomon import is_solomon
    from wellworn.routing.formats.vroom_json import is_request

    text = read_text(file, given.get("encoding"))
    if suffix_of(file) == ".json":
        return is_request(text)
    return is_solomon(text) or re.search(_VRPLIB_RULES, text, re.M) is not None
