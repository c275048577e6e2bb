"""From a day's file, and the master files that all days share, to `Sites`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from wellworn.errors import InputError
from wellworn.files import Grid, Source, Table, naming, read_grid, read_text, suffix_of
from wellworn.files.grid import count_titles, is_path, is_text_file, text_grid
from wellworn.files.table import find_header
from wellworn.sites.layout import SPELLINGS, Layout
from wellworn.sites.matrices import NOT_A_PROBLEM, Matrix, read_matrix
from wellworn.sites.metrics import Floats
from wellworn.sites.sites import Sites
from wellworn.sites.stops import Axes, count_known, name_column, name_columns


class SiteReader:
    """Reads any number of days. The master files are read once."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.joins = layout.sites is not None or layout.matrix is not None

    def grid(self, source: Source, sheet: str | None, text: str | None = None) -> Grid:
        dialect = self.layout.dialect(sheet)
        if not is_text_file(source):
            return read_grid(source, dialect=dialect)
        text = read_text(source, dialect.encoding) if text is None else text
        if suffix_of(source) in (".geojson", ".json", ".gpx"):
            from wellworn.sites.geodata import geojson_grid, gpx_grid

            return (gpx_grid if suffix_of(source) == ".gpx" else geojson_grid)(str(source), text)
        return text_grid(str(source), text, self.layout.titles, dialect)

    def read(self, grid: Grid, first: Sequence[str] = (), last: Sequence[str] = ()) -> Sites:
        """A list of stops or a matrix. `first` and `last` are as for `sites`."""
        if self.joins or self._lists_positions(grid):
            return self.sites(self.table(grid), first, last)
        matrix = read_matrix(grid, self.layout)
        return Sites.of(matrix.among(matrix.names), names=matrix.names)

    def table(self, grid: Grid) -> Table:
        titles = self.layout.titles + ([] if self._master is None else list(self._master.columns))
        header = find_header(grid, titles)
        if header is not None and self.joins:
            # In a bare list of names, a stop that is called "Store" is no header.
            above = {cells[0] for _, cells in grid.head[: header + 1] if len(cells) == 1}
            if any(name in known for name in above for known in self._known.values()):
                header = None
        return Table.of(grid, header)

    def sites(self, table: Table, first: Sequence[str] = (), last: Sequence[str] = ()) -> Sites:
        """The table's stops. Those of `first` and `last` that it lacks come from the masters."""
        with naming(table.source):
            if self.joins:
                return self._joined(table, first, last)
            if (axes := Axes.of(table, self.layout)) is None:
                raise InputError(NOT_A_PROBLEM)
            title = name_column(table, self.layout, axes)
            table = _without_way_home(table, title, axes)
            names = table.texts(title, unique=True) if title else list(map(str, range(len(table))))
            columns = {other: cells for other, cells in table.columns.items() if other != title}
            return replace(_placed(names, axes.points(table), axes), columns=columns)

    def sources(self, source: Source) -> list[Path]:
        paths = [source] * is_path(source) + self.layout.shared_files
        return [Path(path).absolute() for path in paths]

    def family_column(self, table: Table) -> str | None:
        """The column that the matrix is between, unless it is between the stops themselves."""
        if self._matrix is None:
            if self.layout.family:
                raise InputError("families need the changeovers between them: give --matrix")
            return None
        if self.layout.family:
            return self.layout.column(table, "family")
        rows = self._matrix.rows
        if any(count_known(table, title, rows) > 1 for title in name_columns(table, self.layout)):
            return None
        titles = (table.find("family", [word]) for word in SPELLINGS["family"])
        found = [title for title in titles if title and count_known(table, title, rows)]
        return found[0] if found and len(table.columns) > 1 else None

    def _lists_positions(self, grid: Grid) -> bool:
        header = find_header(grid, self.layout.titles)
        if header is None:
            return False
        cells = grid.head[header][1]
        below = [row[0] for _, row in grid.head[header + 1 :]]
        if below and all(below) and set(below) <= set(cells):  # A matrix between x, y and z.
            return False
        found = {role for role, words in SPELLINGS.items() if count_titles(cells, words)}
        found.update(role for role in SPELLINGS if getattr(self.layout, role, None))
        return {"lat", "lon"} <= found or {"x", "y"} <= found or "latlon" in found

    @cached_property
    def _master(self) -> Table | None:
        if self.layout.sites is None:
            return None
        grid = self.grid(self.layout.sites, self.layout.sites_sheet)
        if (header := find_header(grid, self.layout.titles)) is None:
            raise InputError(f"{grid.source}: there is no header with a name and coordinates")
        return Table.of(grid, header)

    @cached_property
    def _matrix(self) -> Matrix | None:
        if self.layout.matrix is None:
            return None
        return read_matrix(self.grid(self.layout.matrix, self.layout.matrix_sheet), self.layout)

    @cached_property
    def _known(self) -> dict[str, Mapping[str, int]]:
        """For each column of the master that could name a site, the row of each name."""
        if (master := self._master) is None:
            assert self._matrix is not None
            return {"": self._matrix.rows}
        named = replace(self.layout, name=None)
        titles = [title for title in master.columns if title == self.layout.name]
        titles += name_columns(master, named) + list(master.columns)
        return {
            title: {cell: row for row, cell in enumerate(master.columns[title]) if cell}
            for title in titles
        }

    def _keys(self, table: Table) -> tuple[str, str]:
        """The column of the day and the column of the master that share the most names."""
        titles = name_columns(table, self.layout) or list(table.columns)
        if self._master is not None and not self.layout.name:
            titles += [title for title in table.columns if title in self._master.columns][:1]
        return max(
            product(titles, self._known),
            key=lambda pair: len(self._known[pair[1]].keys() & set(table.columns[pair[0]])),
        )

    def _joined(self, table: Table, first: Sequence[str], last: Sequence[str]) -> Sites:
        title, key = self._keys(table)
        table = _without_way_home(table, title, None)
        table = _with_stops(table, title, first, last)
        names = table.texts(title, unique=True)
        columns = {other: cells for other, cells in table.columns.items() if other != title}
        axes = Axes.of(table, self.layout)
        points = np.full((len(table), 2), np.nan)
        if axes:
            placed = [row for row, cell in enumerate(table.columns[axes.titles[0]]) if cell]
            points[placed] = axes.points(table.take(placed)) if placed else 0
        if self._master is not None:
            axes = self._look_up(table, title, key, axes, points, columns)
        drawn = _placed(names, points, axes) if axes and not np.isnan(points).any() else None
        if self._matrix is None:
            if drawn is None:
                raise InputError(f"neither it nor {self.layout.sites} has coordinates")
            return replace(drawn, columns=columns)

        family = self.family_column(replace(table, columns={title: names, **columns}))
        keys = names
        if family:  # A start or an end that is no job is a state of the machine.
            cells = zip(names, columns[family], table.lines, strict=True)
            keys = [cell if line else cell or name for name, cell, line in cells]
            columns[family] = keys
        _require_known(table, keys, self._matrix.rows, self._matrix.grid.source)
        costs = Sites.of(self._matrix.among(keys), names=names).matrix
        return replace(drawn or Sites(names), matrix=costs, columns=columns, family=family)

    def _look_up(
        self,
        table: Table,
        title: str,
        key: str,
        axes: Axes | None,
        points: Floats,
        columns: dict[str, Sequence[str]],
    ) -> Axes | None:
        """Fill what the day leaves empty in `points` and `columns` from the master."""
        master, known = self._master, self._known[key]
        assert master is not None
        names = table.columns[title]
        unplaced = np.flatnonzero(np.isnan(points[:, 0])).tolist()
        _require_known(table.take(unplaced), [names[row] for row in unplaced], known, master.source)
        wanted = set(names)
        used = [row for row, cell in enumerate(master.columns[key]) if cell in wanted]
        master.take(used).texts(key, unique=True)
        for other, cells in master.columns.items():
            if other != key:
                own = zip(names, columns.get(other, [""] * len(names)), strict=True)
                columns[other] = [
                    cell or (cells[known[n]] if n in known else "") for n, cell in own
                ]
        master_axes = Axes.of(master, self.layout)
        if master_axes is None or not unplaced:
            return axes
        if axes and axes.degrees != master_axes.degrees:
            raise InputError(f"one of it and {master.source} has degrees, and the other x and y")
        points[unplaced] = master_axes.points(master.take([known[names[row]] for row in unplaced]))
        return master_axes


def _placed(names: list[str], points: Floats, axes: Axes) -> Sites:
    return (
        Sites.of(latlon=points, names=names) if axes.degrees else Sites.of(xy=points, names=names)
    )


def _without_way_home(table: Table, title: str | None, axes: Axes | None) -> Table:
    """A round is often written with its first stop again at the end."""
    telling = [title, *(axes.titles if axes else ())] if title else []
    if (
        len(table) > 2
        and telling
        and all(table.columns[t][0] == table.columns[t][-1] for t in telling)
    ):
        return table.take(range(len(table) - 1))
    return table


def _with_stops(table: Table, title: str, first: Sequence[str], last: Sequence[str]) -> Table:
    """The table with rows added, at line 0, for the names that it lacks."""
    listed = set(table.columns[title])
    before = [name for name in dict.fromkeys(first) if name not in listed]
    after = [name for name in last if name not in listed and name not in before]
    columns: dict[str, Sequence[str]] = {
        other: [""] * len(before) + list(cells) + [""] * len(after)
        for other, cells in table.columns.items()
    }
    columns[title] = [*before, *table.columns[title], *after]
    lines = [0] * len(before) + list(table.lines) + [0] * len(after)
    return replace(table, columns=columns, lines=lines)


def _require_known(table: Table, names: Sequence[str], known: Collection[str], where: str) -> None:
    for row, name in enumerate(names):
        if name not in known:
            cause = f"{name!r} is not in {where}"
            if not table.lines[row]:
                raise InputError(f"{cause}, nor among the stops")
            headless = table.lines[row] == table.grid.head[0][0]
            raise table.error(row, cause + "; if it is a title, give it to --name" * headless)
