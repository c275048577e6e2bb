"""The arguments of a `Fleet`, from files or data frames."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.routing.fields.forms import FLEET
from wellworn.routing.formats.fleet_options import FleetOptions
from wellworn.routing.formats.fleet_tables import FleetTables
from wellworn.routing.formats.plan_order import ROUTES
from wellworn.routing.formats.progress import Happened
from wellworn.routing.formats.reader import ProblemData, ProblemReader
from wellworn.routing.formats.site_reader import SiteReader
from wellworn.routing.formats.solomon import is_solomon, solomon_fleet
from wellworn.routing.formats.vehicle_columns import as_vehicles
from wellworn.routing.formats.vroom_json import is_request, parse_json
from wellworn.routing.formats.vrplib import Vrplib, rounded
from wellworn.tables.grid import Grid, is_path
from wellworn.tables.matrices import Matrix
from wellworn.tables.names import unknown_names
from wellworn.tables.table import Table, read_table
from wellworn.tables.text import suffix_of
from wellworn.tables.tsplib import is_tsplib

VEHICLE_OPTIONS = ("vehicles", "capacity", "fixed_cost", "shift", "depot")


class FleetReader(ProblemReader):
    form = FLEET
    is_fleet = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._options = FleetOptions(self.given, *map(self.options.get, ("decimal", "dates")))
        self._tables = FleetTables(self._options, self.sheets)

    def table(self, grid: Grid) -> Table:
        return self.sites_for(grid).table(grid)

    def _from_benchmark(self, source: str, text: str) -> ProblemData | None:
        if suffix_of(source) == ".json" and is_request(text):
            from wellworn.routing.formats.vroom_day import VroomDay

            allowed = {"speed", "roads", "label", "learn_times", "balance_by"}
            self._refuse_options(self.given.keys() - allowed, "a VROOM request")
            day = VroomDay(
                parse_json(text), self._options.values.get("speed"), self.given.get("roads")
            )
            return ProblemData(*day.fleet(), vroom=day)
        if is_tsplib(text):
            sites, found = Vrplib(**vars(Vrplib.parse(source, text))).fleet()
        elif is_solomon(text):
            sites, found = solomon_fleet(text)
        else:
            return None
        if isinstance(found.get("vehicles"), list):
            self._refuse_options(VEHICLE_OPTIONS, "a file that describes its vehicles")
        return ProblemData(rounded(sites, self._options.rounding), found, is_benchmark=True)

    def _refuse_options(self, keys: Iterable[str], what: str) -> None:
        if refused := self.given.keys() & {*keys}:
            raise InputError(f"{option(min(refused))} does not apply to {what}")

    def _from_matrix(self, grid: Grid) -> ProblemData | None:
        try:
            return super()._from_matrix(grid)
        except InputError:  # It is no matrix, but may list stops that the durations know.
            if self._lacks_costs(grid):
                return None
            raise

    def _from_stops(self, table: Table, planned: bool) -> ProblemData:
        reader, by_durations = self.sites_for(table.grid), self._lacks_costs(table.grid)
        return self._tables.read(table, reader, planned=planned, by_durations=by_durations)

    def _lacks_costs(self, grid: Grid) -> bool:
        """Whether the file of durations is all that says how far apart the stops are."""
        timed = is_path(self.given.get("durations")) and "matrix" not in self.options
        return timed and not self.sites.has_coordinates(grid)

    def sites_for(self, grid: Grid) -> SiteReader:
        return self._by_durations if self._lacks_costs(grid) else self.sites

    def _with_options(self, data: ProblemData) -> ProblemData:
        """Options overrule the file, except those that only say where to look."""
        options, found, reports = self._options, data.arguments, [*data.reports]
        if options.rounding is not None and not data.is_benchmark:
            raise InputError(f"{option('rounding')} is for VRPLIB, Solomon and Li and Lim files")
        if data.vroom:  # It has taken the speed and the roads.
            own = {key: self.given[key] for key in self.given.keys() & {"label", "balance_by"}}
            return replace(data, arguments={**found, **own})
        arguments = {**found, **options.values, "clock": options.clock}
        if "late" in found and isinstance(options.values.get("late"), int | float):
            arguments["late"] = found["late"]
        for key in options.files.keys() & {"vehicles", "shipments"}:
            if not isinstance(found.get(key), list):
                raise InputError(f"a table as {option(key)} needs a table of stops")
        if options.of_all_vehicles and "vehicles" not in options.files:
            arguments["vehicles"] = as_vehicles(arguments.get("vehicles"), options.of_all_vehicles)
        done = None
        if "done" in options.files:
            done = read_table(
                options.files["done"], ["name", "stop", *ROUTES], self.sheets.dialect()
            )
            done = replace(done, answers=self.sheets.stated(self.form.day))
        told = done, arguments.pop("visits", None), arguments.pop("broken_down", None)
        if any(own is not None for own in told):
            data = replace(data, happened=Happened(*told))
        if "durations" in options.files:
            if missing := [
                name for name in data.customers.texts if name not in self._durations.rows
            ]:
                raise InputError(
                    unknown_names(missing, self._durations.grid.source, self._durations.rows)
                )
            if self._durations.report not in reports:
                reports.append(self._durations.report)
            arguments["durations"] = self._durations.among(data.customers.texts)
        return replace(data, arguments=arguments, reports=reports)

    @cached_property
    def _durations(self) -> Matrix:
        return self.sites.shared_matrix("durations")

    @cached_property
    def _by_durations(self) -> SiteReader:
        return SiteReader(self.sheets, "durations")
