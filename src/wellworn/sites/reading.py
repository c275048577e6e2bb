"""From a day's file to `Sites`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from wellworn.errors import InputError
from wellworn.files import Grid, Source, Table, naming, read_grid, read_text, suffix_of
from wellworn.files.grid import count_titles, is_path, is_text_file, text_grid
from wellworn.files.table import find_header
from wellworn.files.text import Text
from wellworn.sites.layout import SPELLINGS, Layout
from wellworn.sites.masters import Masters
from wellworn.sites.matrices import read_matrix
from wellworn.sites.shapes import NOT_A_PROBLEM
from wellworn.sites.sites import Sites
from wellworn.sites.stops import Axes, name_column, refuse_total, without_way_home


class SiteReader:
    """Reads any number of days. The files that they share are read once."""

    def __init__(self, layout: Layout) -> None:
        if layout.family and layout.matrix is None:
            raise InputError("families need the changeovers between them: give --matrix")
        self.layout = layout
        self.joins = layout.sites is not None or layout.matrix is not None

    def grid(self, source: Source, sheet: str | None, text: Text | None = None) -> Grid:
        dialect = self.layout.dialect(sheet)
        if not is_text_file(source):
            return read_grid(source, self.layout.titles, dialect)
        text = read_text(source, dialect.encoding) if text is None else text
        if suffix_of(source) in (".geojson", ".json", ".gpx"):
            from wellworn.sites.mapfiles import geojson_grid, gpx_grid

            return (gpx_grid if suffix_of(source) == ".gpx" else geojson_grid)(str(source), text)
        return text_grid(str(source), text, self.layout.titles, dialect)

    def read(self, grid: Grid, first: Sequence[str] = (), last: Sequence[str] = ()) -> Sites:
        """A list of stops or a matrix. `first` and `last` are as for `sites`."""
        if self.lists_stops(grid):
            return self.sites(self.table(grid), first, last)
        matrix = read_matrix(grid, self.layout)
        return Sites.of(matrix.among(matrix.names), names=matrix.names)

    def lists_stops(self, grid: Grid) -> bool:
        return self.joins or self._lists_positions(grid)

    def known(self, names: Sequence[str]) -> str | None:
        """The first of these names that the shared files have."""
        return next(filter(self._masters.knows, names), None) if self.joins else None

    def table(self, grid: Grid) -> Table:
        if not self.joins:
            return Table.of(grid, find_header(grid, self.layout.titles))
        shared = self._masters.sites.columns if self._masters.sites else ()
        header = find_header(grid, [*self.layout.titles, *shared])
        if header is not None:
            # In a bare list, a stop that is called "Store" makes no header, nor does its trade.
            cells = [row[0] for _, row in grid.head[:header]] + grid.head[header][1]
            header = None if any(map(self._masters.knows, cells)) else header
        return Table.of(grid, header)

    def sites(
        self, table: Table, first: Sequence[str], last: Sequence[str], *, planned: bool = False
    ) -> Sites:
        """The table's stops. Those of `first` and `last` that it lacks come from the masters."""
        with naming(table.source):
            if self.joins:
                return self._masters.join(table, first, last, planned)
            return _standing_alone(table, self.layout, planned)

    def sources(self, source: Source) -> list[Path]:
        given = source, self.layout.sites, self.layout.matrix
        return [Path(path).absolute() for path in given if is_path(path)]

    def _lists_positions(self, grid: Grid) -> bool:
        header = find_header(grid, self.layout.titles)
        if header is None:
            return False
        cells = grid.head[header][1]
        below = [row[0] for _, row in grid.head[header + 1 :]]
        if len(below) > 1 and all(below) and set(below) <= set(cells):
            return False  # A matrix between stops that are called x and y.
        found = {role for role, words in SPELLINGS.items() if count_titles(cells, words)}
        found.update(role for role in SPELLINGS if getattr(self.layout, role, None))
        return {"lat", "lon"} <= found or {"x", "y"} <= found or "latlon" in found

    @cached_property
    def _masters(self) -> Masters:
        layout, sites, matrix = self.layout, None, None
        if layout.sites is not None:
            grid = self.grid(layout.sites, layout.sites_sheet)
            if (header := find_header(grid, layout.titles)) is None:
                raise InputError(f"{grid.source}: there is no header with a name and coordinates")
            sites = Table.of(grid, header)
        if layout.matrix is not None:
            matrix = read_matrix(self.grid(layout.matrix, layout.matrix_sheet), layout)
        return Masters(layout, sites, matrix)


def _standing_alone(table: Table, layout: Layout, planned: bool) -> Sites:
    if (axes := Axes.of(table, layout)) is None:
        raise InputError(NOT_A_PROBLEM)
    if title := name_column(table, layout, axes):
        table = without_way_home(table, title, layout, planned=planned)
    names = table.texts(title, unique=True) if title else list(map(str, range(len(table))))
    points = axes.points(table)
    refuse_total(table, names, points)
    columns = {other: cells for other, cells in table.columns.items() if other != title}
    return replace(axes.sites(names, points), columns=columns)
