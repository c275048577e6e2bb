"""The arguments of a `Tour`, from a file or a data frame."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from wellworn.core.errors import InputError, naming, option
from wellworn.routing.fields.forms import FLEET, TOUR
from wellworn.routing.formats.depots import marked_depot
from wellworn.routing.formats.plan_order import in_order
from wellworn.routing.formats.reader import ProblemData, ProblemReader
from wellworn.routing.formats.setting_aside import by_name
from wellworn.routing.formats.stop_columns import PLAN_TITLES, is_written_plan, read_zones
from wellworn.routing.formats.tsplib import Tsplib, check_rounding
from wellworn.tables.table import Table
from wellworn.tables.tabs import shared_tabs
from wellworn.tables.tsplib import is_tsplib


class TourReader(ProblemReader):
    form = TOUR

    def __init__(self, **options: Any) -> None:
        if (prefix := options.get("prefix")) is not None:
            if isinstance(prefix, str) or not isinstance(prefix, Iterable):
                raise InputError(f"prefix must be a list of names, not {prefix!r}")
            options["prefix"] = list(prefix)
        super().__init__(**options)

    def _from_benchmark(self, source: str, text: str) -> ProblemData | None:
        if not is_tsplib(text):
            return None
        if self.sites.joins or "forbidden" in self.options:
            raise InputError("a TSPLIB file takes no sites, matrix or forbidden value")
        sites = Tsplib.parse(source, text).sites()
        check_rounding(sites, "write EXACT there in place of EUC")
        return ProblemData(sites, {})

    def _from_stops(self, table: Table, planned: bool) -> ProblemData:
        if "sheet" not in self.options and "vehicles" in shared_tabs(table.grid.tabs, FLEET, None):
            remedy = f"say {option('kind', 'fleet')}, or choose one with {option('sheet')}"
            raise InputError(
                "one of its sheets lists vehicles", remedy=remedy, at=table.source.file
            )
        ends = (_written_ends(table) if planned and is_written_plan(table) else {}) | self.given
        with naming(table.source):
            table = self.sites.orders(table, planned=planned)
            title = self.sites.name_title(table)
            if title and (depot := marked_depot(table, table.columns[title])):
                ends.setdefault("start", depot)
            first, last = (
                _texts([ends.get("start"), *ends.get("prefix", ())]),
                _texts([ends.get("end")]),
            )
            visits = in_order(table) if planned else table
            stops = self.sites.stops(visits, first, last, planned=planned)
            sites, zones = stops.sites, read_zones(stops.table)
            reports = self.sites.reports(table, stops, planned=planned)
        if is_written_plan(table):  # An earlier plan's order and legs are no facts about its stops.
            own = {title: c for title, c in sites.columns.items() if title not in PLAN_TITLES}
            sites = replace(sites, columns=own)
        arguments = {"closed": sites.family is None, **ends, **zones}
        aside = by_name(stops, None)
        reasons = {name: own.reason for name, own in aside.items()}
        return ProblemData(sites, arguments, reports=reports, set_aside=reasons, aside=aside)


def _written_ends(table: Table) -> dict[str, Any]:
    """The start, end and prefix that a written plan records."""
    roles = list(zip(table.columns["role"], table.columns["name"], strict=True))
    ends: dict[str, Any] = {role: name for role, name in roles if role in ("start", "end")}
    ends["prefix"] = [name for role, name in roles if role == "locked"]
    return {**ends, "closed": "return" in table.columns["role"]}


def _texts(names: Iterable[object]) -> list[str]:
    return [str(name) for name in names if name is not None]
