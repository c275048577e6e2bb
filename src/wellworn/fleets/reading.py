"""Fleets from files and data frames."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wellworn.errors import InputError
from wellworn.files import Source, Table, naming, read_table, read_text
from wellworn.files.grid import is_path, is_text_file
from wellworn.files.numbers import Notation, UnreadableError, looks_numeric
from wellworn.fleets import columns
from wellworn.fleets.clock import minutes
from wellworn.fleets.fleet import Fleet
from wellworn.fleets.instances import Vrplib, solomon
from wellworn.fleets.writing import is_ours
from wellworn.sites import Sites
from wellworn.sites.layout import Layout
from wellworn.sites.matrices import Matrix, read_matrix
from wellworn.sites.reading import SiteReader
from wellworn.sites.stops import is_written_plan, name_columns
from wellworn.tours.reading import LAYOUT_OPTIONS
from wellworn.tours.tsplib import is_tsplib

AnyFleet = TypeVar("AnyFleet", bound=Fleet)

AMOUNTS = ("capacity", "fixed_cost", "shift", "speed", "service")
PASSED_ON = (*AMOUNTS, "depot", "vehicles", "durations", "demand", "windows", "closed", "label")
OPTIONS = (*PASSED_ON, "earliest", "latest", *LAYOUT_OPTIONS)


class FleetReader:
    """Reads many days with one set of options. An option that is None is not given."""

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - {*OPTIONS}:
            raise InputError(f"there is no option {min(unknown)!r}; there are {', '.join(OPTIONS)}")
        self.sites = SiteReader(Layout(**{key: options.get(key) for key in LAYOUT_OPTIONS}))
        self.given = {key: options[key] for key in PASSED_ON if options.get(key) is not None}
        self.given.update(
            {key: self._amount(self.given[key]) for key in self.given.keys() & AMOUNTS}
        )
        self._clock = "speed" in self.given or "durations" in self.given
        self._ends = options.get("earliest"), options.get("latest")
        if self._clock and isinstance(shift := self.given.get("shift"), float) and shift <= 24:
            raise InputError(f"a shift of {shift:g} could be hours or minutes; write it as 8:00")

    def read(self, source: Source) -> Fleet:
        return self.read_as(Fleet, source)

    def read_as(self, cls: type[AnyFleet], source: Source) -> AnyFleet:
        layout = self.sites.layout
        text = read_text(source, layout.dialect(None).encoding) if is_text_file(source) else None
        with naming(source if is_path(source) else "the table"):
            if text is not None and is_tsplib(text):
                parsed = Vrplib.parse(str(source), text)
                return self._build(cls, *Vrplib(**vars(parsed)).fleet(), source)
            if text is not None and (instance := solomon(text)):
                return self._build(cls, *instance, source)
        grid = self.sites.grid(source, layout.sheet, text)
        if self.sites.lists_stops(grid):
            return self.from_table(cls, self.sites.table(grid), source)
        with naming(grid.source):
            return self._build(cls, self.sites.read(grid), {}, source)

    def from_table(
        self, cls: type[AnyFleet], table: Table, source: Source, *, planned: bool = False
    ) -> AnyFleet:
        """A plan lists the depot once for each route, or even twice."""
        with naming(table.source):
            depot, found = self._depot(table), dict[str, Any]()
            if written := is_written_plan(table):
                found["closed"] = "return" in table.columns["role"]
            if (written or planned) and (titles := name_columns(table, self.sites.layout)):
                table = _with_one_depot(table, titles[0], depot)
            sites = self.sites.sites(table, [depot] if depot else [], [])
            if written:
                own = {title: cells for title, cells in sites.columns.items() if not is_ours(title)}
                sites = replace(sites, columns=own)
            found |= self._from_columns(_table_of(sites, table), sites, depot)
            return self._build(cls, sites, found, source)

    def _depot(self, table: Table) -> str | None:
        if "depot" in self.given:
            return str(self.given["depot"])
        if is_written_plan(table) and "start" in table.columns["role"]:
            return table.columns["name"][table.columns["role"].index("start")]
        titles = name_columns(table, self.sites.layout) or list(table.columns)[:1]
        called = (cell for t in titles[:1] for cell in table.columns[t] if cell.lower() == "depot")
        return next(called, None) or self.sites.known(("depot", "Depot", "DEPOT"))

    def _from_columns(self, table: Table, sites: Sites, depot: str | None) -> dict[str, Any]:
        given, found = self.given, dict[str, Any](depot=depot)
        units = self._demand_titles(table)
        if units:
            found["demand"] = table.matrix(units, empty=0)
            if depot is None and found["demand"][0].any():
                cause = f"{sites.texts[0]!r} has a demand: name the depot with --depot"
                raise table.error(0, cause)
        if is_path(given.get("vehicles")):
            shared = "capacity" in given
            found["vehicles"] = columns.vehicle_types(self._vehicles, units, self._clock, shared)
        if "windows" not in given:
            found["windows"] = columns.windows(table, *self._ends, self._clock)
        service = given.get("service")
        named = isinstance(service, str) and minutes(service) is None
        if (named or service is None) and (title := columns.find(table, "service", service)):
            found["service"] = np.nan_to_num(columns.times(table, title, self._clock))
        return found

    def _demand_titles(self, table: Table) -> list[str]:
        """Empty if the demands were given as numbers, or if no vehicle has a limit."""
        chosen = np.atleast_1d(np.array(self.given.get("demand", []), object)).tolist()
        if not all(isinstance(title, str) for title in chosen):
            return []
        limited = "capacity" in self.given or not isinstance(self.given.get("vehicles", 0), int)
        titles = columns.demand_titles(table, chosen) if limited or chosen else []
        if "capacity" in self.given and not titles:
            raise table.missing("of demands (name it with --demand)")
        return titles

    def _build(
        self, cls: type[AnyFleet], sites: Sites, found: dict[str, Any], source: Source
    ) -> AnyFleet:
        """Options overrule the file, except those that only say where in it to look."""
        arguments = {"label": Path(source).name if is_path(source) else "", **found, **self.given}
        if sites.columns or is_path(self.given.get("vehicles")):
            arguments |= {k: found[k] for k in ("demand", "service", "vehicles") if k in found}
        shared = [path for key in ("vehicles", "durations") if is_path(path := self.given.get(key))]
        if is_path(self.given.get("durations")):
            if missing := set(sites.texts) - self._durations.rows.keys():
                raise InputError(f"{min(missing)!r} is not in {self.given['durations']}")
            arguments["durations"] = self._durations.among(sites.texts)
        sources = [*self.sites.sources(source), *(Path(path).absolute() for path in shared)]
        fleet = cls(replace(sites, sources=sources), **arguments)
        fleet.clock |= self._clock
        return fleet

    def _amount(self, value: Any) -> Any:
        """Numbers on the command line are written as they are in files."""
        if isinstance(value, list):
            return list(map(self._amount, value))
        if not (isinstance(value, str) and looks_numeric(value)):
            return value
        mark = self.sites.layout.decimal
        try:
            notation = Notation(mark) if mark else Notation.of([value], point_expected=True)
        except UnreadableError as error:
            raise InputError(str(error)) from None
        return float(notation.parse([value])[0])

    @cached_property
    def _durations(self) -> Matrix:
        return read_matrix(self.sites.grid(self.given["durations"], None), self.sites.layout)

    @cached_property
    def _vehicles(self) -> Table:
        titles = [
            word for role in ("type", "count", "capacity") for word in columns.SPELLINGS[role]
        ]
        return read_table(self.given["vehicles"], titles, self.sites.layout.dialect(None))


def _with_one_depot(table: Table, title: str, depot: str | None) -> Table:
    visits = [row for row, name in enumerate(table.columns[title]) if name == depot]
    return table.take(sorted({*range(len(table))}.difference(visits[1:])))


def _table_of(sites: Sites, day: Table) -> Table:
    """The stops' columns, the master's among them. A depot that the day lacks comes first."""
    lines = [day.grid.head[0][0]] * (len(sites) - len(day)) + list(day.lines)
    return Table(day.grid, dict(sites.columns), lines[: len(sites)])
