"""The names and the positions in a table of stops."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np

from wellworn.errors import InputError
from wellworn.files import Table
from wellworn.files.grid import plain
from wellworn.files.numbers import looks_numeric
from wellworn.files.table import TOTALS
from wellworn.sites.layout import SPELLINGS, Layout
from wellworn.sites.metrics import Floats
from wellworn.sites.sites import Sites, is_on_earth

PLAN_TITLES = ("position", "name", "leg", "total", "role")
"""The columns that a written plan begins with."""


@dataclass(frozen=True)
class Axes:
    """The columns that place a stop: two or three, or one that holds "latitude, longitude"."""

    titles: list[str]
    degrees: bool

    @classmethod
    def of(cls, table: Table, layout: Layout) -> "Axes | None":
        pairs = [("lat", "lon"), ("x", "y")]
        if layout.x or layout.y:
            pairs.reverse()
        for pair in pairs:
            titles = [
                table.find(role, SPELLINGS[role], _chosen(table, layout, role)) for role in pair
            ]
            if all(titles):
                degrees = pair[0] == "lat"
                height = None if degrees else layout.column(table, "z")
                return cls(list(filter(None, [*titles, height])), degrees)
        both = layout.column(table, "latlon")
        return cls([both], degrees=True) if both else None

    @property
    def dimensions(self) -> int:
        return max(len(self.titles), 2)

    def sites(self, names: list[str], points: Floats) -> Sites:
        if self.degrees:
            return Sites.of(latlon=points, names=names)
        return Sites.of(xy=points, names=names)

    def points(self, table: Table) -> Floats:
        if not self.degrees:
            return table.matrix(self.titles)
        titles = self.titles
        if len(titles) == 1:
            table = _halved(table, titles[0])
            titles = list(table.columns)
        points = table.matrix(titles, thousands=False)
        if len(strays := np.argwhere(~is_on_earth(points))):
            row, axis = strays[0]
            cell, what = table.columns[titles[axis]][row], ("latitude", "longitude")[axis]
            raise table.error(row, f"{titles[axis]!r} is {cell!r}, which is no {what}")
        return points


def is_written_plan(table: Table) -> bool:
    return all(title in table.columns for title in PLAN_TITLES)


def name_columns(table: Table, layout: Layout) -> list[str]:
    """The columns that could name the stops, the likeliest first."""
    if is_written_plan(table):
        return ["name"]
    if layout.name:
        return [table.require("name", (), layout.name)]
    words = SPELLINGS["name"]
    titles = [title for title in table.columns if plain(title) in words]
    return sorted(titles, key=lambda title: words.index(plain(title)))


def name_column(table: Table, layout: Layout, axes: Axes) -> str | None:
    """The column of names in a table that stands alone. With none, rows are numbered."""
    if titles := name_columns(table, layout):
        return titles[0]
    others = [title for title in table.columns if title not in axes.titles]
    worded = [title for title in others if not all(map(looks_numeric, table.columns[title]))]
    if len(others) == 1 and (worded or others[0] == next(iter(table.columns))):
        return others[0]
    if worded:
        raise InputError(f"{table.source}: say which of {others} names the stops, with --name")
    return None


def without_way_home(table: Table, title: str, layout: Layout, *, planned: bool) -> Table:
    """A round is often written with its first stop again at the end.

    In a plan that row may differ, by its time of arrival, say. In a list it must add nothing.
    """
    telling = list(table.columns)
    if planned or is_written_plan(table):
        axes = Axes.of(table, layout)
        telling = [title, *(axes.titles if axes else ())]
    ends = [(table.columns[other][0], table.columns[other][-1]) for other in telling]
    repeats = all(last in (first, "") for first, last in ends)
    if len(table) > 2 and table.columns[title][-1] and repeats:
        return table.take(range(len(table) - 1))
    return table


def refuse_total(table: Table, names: list[str], points: Floats) -> None:
    """A spreadsheet's row of sums can pass for a stop."""
    sums = np.isclose(points[-1], points[:-1].sum(axis=0))
    if plain(names[-1]) in TOTALS and sums.all():
        raise table.error(len(table) - 1, f"{names[-1]!r} adds up the rows above: take it out")


def count_known(table: Table, title: str, known: Container[str]) -> int:
    return sum(cell in known for cell in table.columns[title])


def _halved(table: Table, title: str) -> Table:
    """A column of "52.5, 13.2" or "52,5; 13,2" as two."""
    pairs = [re.split(r"\s*;\s*|,\s+|,|\s+", cell, maxsplit=1) for cell in table.texts(title)]
    latitudes, longitudes = [pair[0] for pair in pairs], ["".join(pair[1:]) for pair in pairs]
    return replace(table, columns={"latitude": latitudes, "longitude": longitudes})


def _chosen(table: Table, layout: Layout, role: str) -> str | None:
    """With a master file, a title that the user chose need not be in every table."""
    chosen = getattr(layout, role)
    absent = chosen and plain(chosen) not in map(plain, table.columns)
    return None if absent and layout.sites is not None else chosen
