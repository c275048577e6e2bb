"""Fleets from files and data frames."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wellworn.core.clock import minutes
from wellworn.core.errors import InputError, option
from wellworn.fleet import Fleet
from wellworn.io import Grid, Source, Table, naming, read_table, read_text
from wellworn.io.grid import is_path, is_text_file
from wellworn.io.numbers import Notation, UnreadableError, looks_numeric
from wellworn.io.report import ColumnReport
from wellworn.io.routing import fleet_columns as columns
from wellworn.io.routing.layout import Layout
from wellworn.io.routing.masters import unknown_names
from wellworn.io.routing.matrices import Matrix, read_matrix
from wellworn.io.routing.reading import SiteReader
from wellworn.io.routing.roles import STOP_ROLES, VEHICLE_ROLES
from wellworn.io.routing.stops import is_plan_title, is_written_plan, name_columns
from wellworn.io.routing.tour_reader import LAYOUT_OPTIONS
from wellworn.io.routing.tsplib import is_tsplib
from wellworn.io.routing.vrplib import Vrplib, solomon
from wellworn.io.routing.windows import read_times, read_windows
from wellworn.routing.model.sites import Sites

AnyFleet = TypeVar("AnyFleet", bound=Fleet)

AMOUNTS = ("capacity", "fixed_cost", "shift", "speed", "service")
PASSED_ON = (*AMOUNTS, "depot", "vehicles", "durations", "demand", "windows", "closed", "label")
WINDOW_TITLES = ("earliest", "latest", "window")
OPTIONS = (*PASSED_ON, *WINDOW_TITLES, *LAYOUT_OPTIONS)


class FleetReader:
    """Reads many days with one set of options. An option that is None is not given."""

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - {*OPTIONS}:
            raise InputError(f"there is no option {min(unknown)!r}; there are {', '.join(OPTIONS)}")
        layout = Layout(**{key: options.get(key) for key in LAYOUT_OPTIONS})
        demand = options.get("demand")
        chosen = np.atleast_1d(np.array([] if demand is None else demand, object)).tolist()
        self._demands = chosen if all(isinstance(title, str) for title in chosen) else None
        """The titles that the user chose, or None if the demands were given as numbers."""
        self.sites = SiteReader(layout, fleet=True, demands=self._demands or ())
        self.given = {key: options[key] for key in PASSED_ON if options.get(key) is not None}
        self.given.update(
            {key: self._amount(self.given[key]) for key in self.given.keys() & AMOUNTS}
        )
        self._clock = "speed" in self.given or "durations" in self.given
        self._window_titles = {key: options.get(key) for key in WINDOW_TITLES}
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
        if not self.sites.lists_stops(grid):
            try:
                sites, reports = self.sites.read(grid)
            except InputError:  # It is no matrix, but may list stops that the durations know.
                if not self._lacks_costs(grid):
                    raise
            else:
                with naming(grid.source):
                    return self._build(cls, sites, {}, source, reports)
        return self.from_table(cls, self.table(grid), source)

    def table(self, grid: Grid) -> Table:
        return self._sites_for(grid).table(grid)

    def from_table(
        self, cls: type[AnyFleet], table: Table, source: Source, *, planned: bool = False
    ) -> AnyFleet:
        """A plan lists the depot once for each route, or even twice."""
        with naming(table.source):
            reader = self._sites_for(table.grid)
            depot, found = self._depot(table, reader), dict[str, Any]()
            if written := is_written_plan(table):
                found["closed"] = "return" in table.columns["role"]
            if (written or planned) and (titles := name_columns(table, self.sites.layout)):
                table = _with_one_depot(table, titles[0], depot)
            sites = reader.sites(table, [depot] if depot else [], [])
            if written:
                own = {
                    title: cells
                    for title, cells in sites.columns.items()
                    if not is_plan_title(title)
                }
                sites = replace(sites, columns=own)
            self._refuse_degrees_as_plane(sites)
            stops = reader.columns(table, sites)
            units = self._demand_titles(stops)
            found |= self._from_columns(stops, sites, depot, units)
            reports = reader.account(table, sites, planned=planned)
        if is_path(self.given.get("vehicles")):
            vehicles, shared = self._vehicles.apart(), "capacity" in self.given
            with naming(vehicles.source):
                found["vehicles"] = columns.vehicle_types(vehicles, units, self._clock, shared)
            reports.append(vehicles.report())
        with naming(table.source):
            return self._build(cls, sites, found, source, reports)

    def _lacks_costs(self, grid: Grid) -> bool:
        """Whether the file of durations is all that says how far apart the stops are."""
        timed = is_path(self.given.get("durations")) and self.sites.layout.matrix is None
        return timed and not self.sites.places(grid)

    def _sites_for(self, grid: Grid) -> SiteReader:
        return self._by_durations if self._lacks_costs(grid) else self.sites

    def _refuse_degrees_as_plane(self, sites: Sites) -> None:
        """A speed gives x and y a unit. Degrees are fractions that lie together, far from 0."""
        layout, points = self.sites.layout, sites.points
        if "speed" not in self.given or layout.x or layout.y or sites.matrix is not None:
            return
        if points is None or sites.metric != "euclidean" or points.shape[1] != 2:
            return
        reach = np.abs(points).max(axis=0)
        on_earth = reach.min() <= 90 and reach.max() <= 180
        if on_earth and (points % 1).any() and np.ptp(points, axis=0).max() < reach.max() / 2:
            raise InputError(
                f"x and y look like degrees. If they are, name their columns with {option('lon')} "
                f"and {option('lat')}; if they are in the unit of the speed, with {option('x')} "
                f"and {option('y')}"
            )

    def _depot(self, table: Table, reader: SiteReader) -> str | None:
        if "depot" in self.given:
            return str(self.given["depot"])
        if is_written_plan(table) and "start" in table.columns["role"]:
            return table.columns["name"][table.columns["role"].index("start")]
        titles = name_columns(table, self.sites.layout) or list(table.columns)[:1]
        called = (cell for t in titles[:1] for cell in table.columns[t] if cell.lower() == "depot")
        return next(called, None) or reader.known(("depot", "Depot", "DEPOT"))

    def _from_columns(
        self, table: Table, sites: Sites, depot: str | None, units: list[str]
    ) -> dict[str, Any]:
        given, found = self.given, dict[str, Any](depot=depot)
        if units:
            found["demand"] = table.matrix(units, empty=0)
            if depot is None and found["demand"][0].any():
                cause = f"{sites.texts[0]!r} has a demand: name the depot with {option('depot')}"
                raise table.error(0, cause)
        if "windows" in given:  # It overrules the columns.
            table.ignored.update(*(STOP_ROLES[key].candidates(table) for key in WINDOW_TITLES))
        else:
            found["windows"] = read_windows(table, **self._window_titles, clock=self._clock)
        service = given.get("service")
        named = service is None or (isinstance(service, str) and minutes(service) is None)
        if title := STOP_ROLES["service"].take(table, service if named else ""):
            found["service"] = np.nan_to_num(read_times(table, title, self._clock))
        elif isinstance(service, str) and not service:
            found["service"] = 0
        return found

    def _demand_titles(self, table: Table) -> list[str]:
        """Empty if the demands were given as numbers, or if no vehicle has a limit."""
        if (chosen := self._demands) is None:
            return []
        limited = "capacity" in self.given or not isinstance(self.given.get("vehicles", 0), int)
        titles = columns.demand_titles(table, chosen) if limited or chosen else []
        if "capacity" in self.given and not titles:
            raise table.missing(f"of demands (name it with {option('demand')})")
        return titles

    def _build(
        self,
        cls: type[AnyFleet],
        sites: Sites,
        found: dict[str, Any],
        source: Source,
        reports: Sequence[ColumnReport] = (),
    ) -> AnyFleet:
        """Options overrule the file, except those that only say where in it to look."""
        arguments = {"label": Path(source).name if is_path(source) else "", **found, **self.given}
        if sites.columns or is_path(self.given.get("vehicles")):
            arguments |= {k: found[k] for k in ("demand", "service", "vehicles") if k in found}
        shared = [path for key in ("vehicles", "durations") if is_path(path := self.given.get(key))]
        if is_path(self.given.get("durations")):
            if missing := [name for name in sites.texts if name not in self._durations.rows]:
                raise InputError(unknown_names(missing, self.given["durations"]))
            if self._durations.report not in reports:
                reports = [*reports, self._durations.report]
            arguments["durations"] = self._durations.among(sites.texts)
        sources = [*self.sites.sources(source), *(Path(path).absolute() for path in shared)]
        fleet = cls(replace(sites, sources=sources), clock=self._clock, **arguments)
        fleet.column_reports = reports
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
    def _by_durations(self) -> SiteReader:
        layout = replace(self.sites.layout, matrix=self.given["durations"])
        return SiteReader(layout, fleet=True, demands=self._demands or ())

    @cached_property
    def _vehicles(self) -> Table:
        layout = self.sites.layout
        roles = (VEHICLE_ROLES[key] for key in ("type", "count", "capacity"))
        titles = [title for role in roles for title in role.titles.split()]
        return read_table(self.given["vehicles"], titles, layout.dialect(None), layout.ignored)


def _with_one_depot(table: Table, title: str, depot: str | None) -> Table:
    visits = [row for row, name in enumerate(table.columns[title]) if name == depot]
    return table.take(sorted({*range(len(table))}.difference(visits[1:])))
