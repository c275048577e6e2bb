"""The arguments of a `Fleet`, from files or data frames."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from wellworn.core.clock import minutes
from wellworn.core.errors import InputError, option
from wellworn.io import Grid, Table, naming, read_table, suffix_of
from wellworn.io.grid import is_path
from wellworn.io.numbers import Notation, looks_numeric
from wellworn.io.routing import fleet_columns as columns
from wellworn.io.routing.master_data import unknown_names
from wellworn.io.routing.matrices import Matrix, read_matrix
from wellworn.io.routing.reader import LAYOUT_OPTIONS, ProblemData, ProblemReader
from wellworn.io.routing.roles import STOP_ROLES, VEHICLE_ROLES
from wellworn.io.routing.site_reader import SiteReader
from wellworn.io.routing.solomon import is_solomon, solomon_fleet
from wellworn.io.routing.stop_columns import is_plan_title, is_written_plan, name_columns
from wellworn.io.routing.tsplib import is_tsplib
from wellworn.io.routing.vroom_json import is_request, parse_json
from wellworn.io.routing.vrplib import Vrplib, rounded
from wellworn.io.routing.windows import read_times, read_windows
from wellworn.routing.model.sites import Sites

AMOUNTS = ("capacity", "fixed_cost", "shift", "speed", "service")
PASSED_ON = (*AMOUNTS, "depot", "vehicles", "durations", "demand", "windows", "closed", "label")
WINDOW_TITLES = ("earliest", "latest", "window")
VEHICLE_OPTIONS = ("vehicles", "capacity", "fixed_cost", "shift", "depot")
STATED_BY_REQUESTS = [key for key in (*PASSED_ON, *WINDOW_TITLES) if key not in ("speed", "label")]


class FleetReader(ProblemReader):
    options = (*PASSED_ON, *WINDOW_TITLES, "rounding", *LAYOUT_OPTIONS)
    is_fleet = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        chosen = np.atleast_1d(np.array(self.given.get("demand", []), object)).tolist()
        self._demands = chosen if all(isinstance(title, str) for title in chosen) else None
        """The titles that the user chose, or None if the demands were given as numbers."""
        self.sites.summed = self._demands or ()
        self.given.update(
            {key: self._amount(self.given[key]) for key in self.given.keys() & AMOUNTS}
        )
        self._clock = "speed" in self.given or "durations" in self.given
        self._rounding = self.given.pop("rounding", None)
        self._window_titles = {key: self.given.pop(key, None) for key in WINDOW_TITLES}
        if self._clock and isinstance(shift := self.given.get("shift"), float) and shift <= 24:
            raise InputError(f"a shift of {shift:g} could be hours or minutes; write it as 8:00")

    def table(self, grid: Grid) -> Table:
        return self._sites_for(grid).table(grid)

    def _from_benchmark(self, source: str, text: str) -> ProblemData | None:
        if suffix_of(source) == ".json" and is_request(text):
            from wellworn.io.routing.vroom_day import VroomDay

            self._refuse_options(STATED_BY_REQUESTS, "a VROOM request")
            day = VroomDay(parse_json(text), self.given.get("speed"))
            return ProblemData(*day.fleet(), vroom=day)
        if is_tsplib(text):
            sites, found = Vrplib(**vars(Vrplib.parse(source, text))).fleet()
        elif is_solomon(text):
            sites, found = solomon_fleet(text)
        else:
            return None
        if isinstance(found.get("vehicles"), list):
            self._refuse_options(VEHICLE_OPTIONS, "a file that describes its vehicles")
        return ProblemData(rounded(sites, self._rounding), found, is_benchmark=True)

    def _refuse_options(self, keys: Iterable[str], what: str) -> None:
        given = {**self.given, **self._window_titles}
        for key in keys:
            if given.get(key) is not None:
                raise InputError(f"{option(key)} does not apply to {what}")

    def _from_matrix(self, grid: Grid) -> ProblemData | None:
        try:
            return super()._from_matrix(grid)
        except InputError:  # It is no matrix, but may list stops that the durations know.
            if self._lacks_costs(grid):
                return None
            raise

    def _from_stops(self, table: Table, planned: bool) -> ProblemData:
        """A plan lists the depot once for each route, or even twice."""
        with naming(table.source):
            reader = self._sites_for(table.grid)
            depot, found = self._depot(table, reader), dict[str, Any]()
            if written := is_written_plan(table):
                found["closed"] = "return" in table.columns["role"]
            if (written or planned) and (titles := name_columns(table, self.layout)):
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
            reports = reader.reports(table, sites, planned=planned)
        if is_path(self.given.get("vehicles")):
            vehicles, shared = self._vehicles.apart(), "capacity" in self.given
            with naming(vehicles.source):
                found["vehicles"] = columns.vehicle_types(vehicles, units, self._clock, shared)
            reports.append(vehicles.report())
        return ProblemData(sites, found, reports)

    def _lacks_costs(self, grid: Grid) -> bool:
        """Whether the file of durations is all that says how far apart the stops are."""
        timed = is_path(self.given.get("durations")) and self.layout.matrix is None
        return timed and not self.sites.has_coordinates(grid)

    def _sites_for(self, grid: Grid) -> SiteReader:
        return self._by_durations if self._lacks_costs(grid) else self.sites

    def _refuse_degrees_as_plane(self, sites: Sites) -> None:
        """A speed gives x and y a unit. Degrees are fractions that lie together, far from 0."""
        layout, points = self.layout, sites.points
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
        titles = name_columns(table, self.layout) or list(table.columns)[:1]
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

    def _with_options(self, data: ProblemData) -> ProblemData:
        """Options overrule the file, except those that only say where in it to look."""
        if self._rounding is not None and not data.is_benchmark:
            raise InputError(f"{option('rounding')} is for VRPLIB, Solomon and Li and Lim files")
        if data.vroom:  # It has taken the speed.
            label = self.given.get("label", data.arguments["label"])
            return replace(data, arguments={**data.arguments, "label": label})
        found, reports, names = data.arguments, data.reports, data.sites.texts
        arguments = {**found, **self.given, "clock": self._clock}
        if data.sites.columns or is_path(self.given.get("vehicles")):
            arguments |= {k: found[k] for k in ("demand", "service", "vehicles") if k in found}
        if is_path(self.given.get("durations")):
            if missing := [name for name in names if name not in self._durations.rows]:
                raise InputError(unknown_names(missing, self.given["durations"]))
            if self._durations.report not in reports:
                reports = [*reports, self._durations.report]
            arguments["durations"] = self._durations.among(names)
        return replace(data, arguments=arguments, reports=reports)

    def _amount(self, value: Any) -> Any:
        """Numbers on the command line are written as they are in files."""
        if isinstance(value, list):
            return list(map(self._amount, value))
        if not (isinstance(value, str) and looks_numeric(value)):
            return value
        mark = self.layout.decimal
        notation = Notation(mark) if mark else Notation.of([value], point_expected=True)
        return float(notation.parse([value])[0])

    @cached_property
    def _durations(self) -> Matrix:
        return read_matrix(self.sites.grid(self.given["durations"], None), self.layout)

    @cached_property
    def _by_durations(self) -> SiteReader:
        layout = replace(self.layout, matrix=self.given["durations"])
        return SiteReader(layout, fleet=True, summed=self.sites.summed)

    @cached_property
    def _vehicles(self) -> Table:
        layout = self.layout
        roles = (VEHICLE_ROLES[key] for key in ("type", "count", "capacity"))
        titles = [title for role in roles for title in role.titles.split()]
        return read_table(self.given["vehicles"], titles, layout.dialect(None), layout.ignored)


def _with_one_depot(table: Table, title: str, depot: str | None) -> Table:
    visits = [row for row, name in enumerate(table.columns[title]) if name == depot]
    return table.take(sorted({*range(len(table))}.difference(visits[1:])))
