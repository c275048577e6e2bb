"""A day's `Stops` from a table of stops or a cost matrix, joined to any master data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby

from wellworn.addresses.columns import TITLES as ADDRESS_TITLES
from wellworn.addresses.columns import address_columns
from wellworn.addresses.placements import KeptPlaces
from wellworn.core.column_report import ColumnReport
from wellworn.core.errors import InputError, naming, option
from wellworn.routing.fields.stops import (
    HISTORY_FIELDS,
    PLACE_FIELDS,
    STOP_FIELDS,
    degrees_in,
    has_coordinates,
)
from wellworn.routing.formats.load_columns import load_titles
from wellworn.routing.formats.locating import (
    Located,
    Locator,
    name_beside_address,
    require_places,
    with_name,
)
from wellworn.routing.formats.master_data import MasterData, NoPlacesError, Stops
from wellworn.routing.formats.order_addresses import columns_of
from wellworn.routing.formats.order_lines import merged
from wellworn.routing.formats.plan_order import written_unplaced
from wellworn.routing.formats.questions import STOP_JUDGE, ask_about_stops
from wellworn.routing.formats.setting_aside import lines_aside
from wellworn.routing.formats.stop_columns import (
    CoordinateColumns,
    is_plan_title,
    is_written_plan,
    name_column,
    without_way_home,
)
from wellworn.routing.model.sites import Sites
from wellworn.tables.field import Field, titles_of
from wellworn.tables.grid import Grid, Source, is_text_file
from wellworn.tables.header import find_header
from wellworn.tables.limits import MAPS
from wellworn.tables.matrices import ENDS, Matrix, read_matrix
from wellworn.tables.matrix_layout import NoMatrixError
from wellworn.tables.names import without_total
from wellworn.tables.numbers import looks_numeric
from wellworn.tables.sheets import Sheets
from wellworn.tables.states import State, passed_over, read_states
from wellworn.tables.table import NoRowsError, Table
from wellworn.tables.text import Text, read_text, suffix_of

TITLES = titles_of(one for key, one in (PLACE_FIELDS | HISTORY_FIELDS).items() if key != "is_depot")
TITLES += titles_of(ENDS)
"""Those that mark the header of a list of stops, or of a matrix with one leg a row."""
GIVE_PLACES = (
    f"a list of stops needs a header with lat and lon or x and y ({option('lat')}, "
    f"{option('lon')}, {option('x')} and {option('y')} name other titles), or else "
    f"{option('sites')} or {option('matrix')}"
)
ONLY_ADDRESSES = "it has addresses and no coordinates"
GIVE_MAP = f"give {option('addresses')} a map of the region (.osm.pbf), or add lat and lon"
HEADER_ROWS = 10
MATRIX_FORM = "a matrix needs the same names along the top and down the first column"


class SiteReader:
    """Reads any number of days. The files that they share are read once."""

    def __init__(self, sheets: Sheets, costs: str = "matrix") -> None:
        """`costs` is the role of the matrix that gives the costs, if there is one."""
        self._sheets, self._costs, options = sheets, costs, sheets.options
        if options.get("family") and costs not in options:
            raise InputError(
                "families need the changeovers between them", remedy=f"give {option('matrix')}"
            )
        self.joins = "sites" in options or costs in options
        self._locator = None
        if "addresses" in options and costs not in options:
            self._locator = Locator(options["addresses"], KeptPlaces(sheets.kept.by_header))

    def grid(self, source: Source, role: str = "orders", text: Text | None = None) -> Grid:
        return open_stops(self._sheets, role, source, text)

    def shared_matrix(self, role: str) -> Matrix:
        grid = self.grid(self._sheets.options[role], role)
        return read_matrix(grid, self._sheets.options, STOP_JUDGE, MATRIX_FORM)

    def matrix(self, grid: Grid) -> tuple[Sites, ColumnReport]:
        """The stops of a day's file that is no list of stops."""
        try:
            matrix = read_matrix(grid, self._sheets.options, STOP_JUDGE, GIVE_PLACES)
        except NoMatrixError as error:
            if any(address_columns(cells) for _, cells in grid.head[:HEADER_ROWS]):
                raise NoPlacesError(ONLY_ADDRESSES, remedy=GIVE_MAP, at=grid.source) from None
            raise NoPlacesError(error.cause, remedy=GIVE_PLACES, at=error.place) from None
        with naming(grid.source):
            return Sites.of(matrix.among(matrix.names), names=matrix.names), matrix.report

    def lists_stops(self, grid: Grid) -> bool:
        return self.joins or self.lists_positions(grid)

    @property
    def known(self) -> Collection[str]:
        """The names that the shared files have, in their order."""
        return self._master_data.names if self.joins else ()

    def table(self, grid: Grid) -> Table:
        header = self._header(grid, *(self.master.columns if self.master else ()))
        if header is not None and self.joins and grid.header is None:
            # In a bare list, a stop that is called "Store" makes no header, nor does its trade.
            cells = [row[0] for _, row in grid.head[:header]] + grid.head[header][1]
            header = None if any(cell in self.known for cell in cells) else header
        table = self._sheets.table(grid, header)
        self._sheets.require_named(self._sheets.form.day, [table], HISTORY_FIELDS)
        return table

    def orders(self, table: Table, *, planned: bool) -> Table:
        """A day's table without its row of sums, and without the orders that are not to be made."""
        if not is_written_plan(table):
            tables = [table, *filter(None, [self.master])]
            self._sheets.require_named(self._sheets.form.day, tables, STOP_FIELDS)
        table = without_total(table)
        if not (title := PLACE_FIELDS["status"].take(table)):
            return table
        keeps_done = planned or not self._sheets.options.keys().isdisjoint(("done", "visits"))
        over = [State.WITHDRAWN] if keeps_done else [State.WITHDRAWN, State.DONE]
        rows = [row for row, state in enumerate(read_states(table, title)) if state in over]
        if len(rows) == len(table):
            raise NoRowsError(f"{title!r} leaves no order to plan", at=table.source)
        names = table.columns[self.name_title(table) or next(iter(table.columns))]
        return passed_over(table, rows, title, names)

    def named(self, day: Table) -> Table:
        """A day whose stops have only addresses, with those as their names."""
        return with_name(day) if self._locator and not self.joins else day

    def name_title(self, day: Table) -> str | None:
        """The column that names a day's stops. With none, they are numbered."""
        if self.joins:
            return self._master_data.keys(day)[0]
        if self._locator and (title := name_beside_address(day)):
            return title
        return name_column(day, axes) if (axes := CoordinateColumns.of(day)) else None

    def known_for(self, day: Table) -> Mapping[str, int]:
        """The master's row for each name in the column that the day shares most with."""
        return self._master_data.rows_by(self._master_data.keys(day)[1])

    def stops(
        self,
        day: Table,
        first: Sequence[str],
        last: Sequence[str],
        *,
        planned: bool,
        needed: Callable[[int], bool] = lambda _: False,
    ) -> Stops:
        """The master data gives those of `first` and `last` that the day lacks.

        A row whose name is unknown is set aside, unless it is `needed` or part of a plan.
        """
        tidied = partial(self._tidied, planned=planned)
        # Without a header, a first row that is unknown is more likely a title.
        has_header = day.header is not None

        def is_needed(row: int) -> bool:
            return planned or needed(row) or not (row or has_header)

        with naming(day.source):
            master = self._master_data if self.joins else None
            located, title = Located(day, master), self.name_title(day)
            if self._locator and title:
                located = self._locator.located(day, title, master, [*first, *last])
                self._sheets.opened.placements = [*located.placements]
                require_places(located, title, [*first, *last], is_needed)
            day, master = located.day, located.master
            reasons = {row: own.why_left_out for row, own in located.unplaced.items()}
            reasons = written_unplaced(day) | reasons if not self._locator else reasons
            kept = [row for row in range(len(day)) if row not in reasons]
            rest = day.without(reasons)
            if master:
                stops = master.join(rest, first, last, tidied, lambda row: is_needed(kept[row]))
            else:
                stops = _without_master_data(rest, tidied, title if self._locator else None)
            aside = lines_aside(located, title, reasons, stops.unknown) if title else {}
        return stops._replace(aside=aside, customers=located.customers)

    def reports(
        self,
        day: Table,
        stops: Stops,
        names: Mapping[Field, Collection[str]] | None = None,
        *,
        planned: bool,
    ) -> list[ColumnReport]:
        """A report on each table that the stops came from, unless one has a rule that is not used.

        `names` are what a fleet's other tables name.
        """
        joined, tables, named = stops.table, [day], [*filter(None, [day.title_of("name")])]
        day.ignored.update(joined.ignored & day.columns.keys())
        if master := self.master:
            used = {t: noun for t, noun in joined.used.items() if t not in master.ignored}
            ignored = master.ignored | (joined.ignored & {*stops.of_sites})
            tables.append(replace(master, used=used | master.used, ignored=ignored))
            self._sheets.opened.tables["sites"] = tables[-1]
        # The columns of a written plan were looked at when it was made.
        for table in () if planned and is_written_plan(day) else tables:
            cells = day.columns if table is day else joined.columns  # Today's sites alone count.
            titles = [t for t in table.unused if not (is_written_plan(table) and is_plan_title(t))]
            columns = {title: cells[title] for title in titles + named if title in cells}
            used = table.used | dict.fromkeys(named, "name")
            asked = replace(table, columns=columns, used=used, taken=day.taken)
            ask_about_stops(asked, stops.sites.texts, names, planned=planned)
        matrix = self._master_data.matrix if self.joins else None
        return [table.report() for table in tables] + ([matrix.report] if matrix else [])

    @property
    def master(self) -> Table | None:
        return self._master_data.sites if self.joins else None

    def has_coordinates(self, grid: Grid) -> bool:
        """Whether the day's file or the file of sites has coordinates."""
        sites = self.master
        is_placed = sites and (CoordinateColumns.of(sites) or (self._locator and columns_of(sites)))
        return self.lists_positions(grid) or bool(is_placed)

    def lists_positions(self, grid: Grid) -> bool:
        header = self._header(grid)
        if header is None:
            return False
        cells = grid.head[header][1]
        below = [row[0] for _, row in grid.head[header + 1 :]]
        if len(below) > 1 and all(below) and set(below) <= set(cells):
            return False  # A matrix between stops that are called x and y.
        named = [key for key, titles in grid.answers.items() if titles]
        has_address = self._locator and ("address" in named or address_columns(cells))
        return has_coordinates([cells], named) or bool(has_address)

    def _tidied(self, table: Table, title: str, planned: bool) -> tuple[Table, Table]:
        """The lines, and one row a stop: without the way home, and with its lines together."""
        demands = load_titles(table)
        lines, table = table, without_way_home(table, title, demands, planned=planned)
        names, options = table.columns[title], self._sheets.options
        if planned:
            # Days that were not parted, or a row that was copied and not moved, are refused later.
            again = len(list(groupby(names))) - len(set(names))
            if again > (0 if is_written_plan(table) else len(set(names)) // 2 + 1):
                return lines, table
        elif "matrix" in options and "sites" not in options and self._sheets.form.kind == "tour":
            return lines, table  # A job that is listed twice is made twice.
        axes = CoordinateColumns.of(table)
        return lines, merged(table, title, axes.titles if axes else (), demands)

    def _header(self, grid: Grid, *titles: str) -> int | None:
        for _, cells in grid.head:
            if has_coordinates([cells]):
                titles += tuple(filter(degrees_in, cells))
            if len(cells) > 1 and looks_numeric(cells[-1]):
                break
        return find_header(grid, [*TITLES, *titles, *(ADDRESS_TITLES if self._locator else ())])

    @cached_property
    def _master_data(self) -> MasterData:
        options, sites = self._sheets.options, None
        if "sites" in options:
            grid = self.grid(options["sites"], "sites")
            if (header := self._header(grid)) is None:
                raise InputError("there is no header with a name and coordinates", at=grid.source)
            sites = self._sheets.table(grid, header)
        return MasterData(
            sites, self.shared_matrix(self._costs) if self._costs in options else None
        )


def open_stops(sheets: Sheets, role: str, source: Source, text: Text | None = None) -> Grid:
    """Any sheet of a tour or a fleet. Stops may also come as a map."""
    parse: Callable[[str, Text], Grid] | None = None
    if is_text_file(source):
        text = read_text(source, sheets.options.get("encoding")) if text is None else text
        if suffix_of(source) in (*MAPS, ".json"):
            from wellworn.routing.formats.maps import map_grid

            parse = map_grid
    return sheets.grid(sheets.form.role(role), source, TITLES, text, parse)


def _without_master_data(
    table: Table, tidied: Callable[[Table, str], tuple[Table, Table]], title: str | None
) -> Stops:
    if (axes := CoordinateColumns.of(table)) is None:
        raise NoPlacesError("it does not say where the stops are", remedy=GIVE_PLACES)
    lines = table
    if title := title or name_column(table, axes):
        lines, table = tidied(table, PLACE_FIELDS["name"].use(table, title))
    names = table.texts(title, unique=True) if title else list(map(str, range(len(table))))
    columns = {other: cells for other, cells in table.columns.items() if other != title}
    return Stops(
        replace(axes.sites(names, axes.points(table)), columns=columns), table, lines=lines
    )
