"""Finding the columns of names, coordinates and zones in a table of stops."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.core.times.moments import is_dated
from wellworn.plans.table import BROKEN, LEARNED, REASON
from wellworn.routing.fields.stops import PLACE_FIELDS, RULE_FIELDS, degrees_in
from wellworn.routing.formats.order_lines import BETWEEN, Differing, tells_places_apart
from wellworn.routing.model.sites import Sites, is_on_earth
from wellworn.tables.cells import only_clock_times, sample
from wellworn.tables.numbers import looks_numeric
from wellworn.tables.table import Table
from wellworn.tables.titles import mentions, plain

ORDER, PART = "order", "part"
"""The columns that the plan of a day with orders has as well."""
PLAN_TITLES = ("position", "name", "leg", "total", "role")
"""The columns that a written plan begins with."""
VEHICLE_TITLES = ("vehicle", "vehicle name")
DAY = "day"
"""The first column of a plan that has days."""
STATE, FACTS = "state of order", "facts"
"""The columns of a plan that was made during the day."""
PROMISE = "arrival by"
_FLEET_TITLES = re.compile(
    rf"vehicle( type| name)?|on board( \d+)?|arrival|waiting|late by|departure|break"
    f"|{DAY}|{STATE}|{FACTS}|{REASON}|{BROKEN}|{PROMISE}|{LEARNED}"
)


@dataclass(frozen=True)
class CoordinateColumns:
    """The columns that place a stop: two or three, or one that holds "latitude, longitude"."""

    titles: list[str]
    degrees: bool

    @classmethod
    def of(cls, table: Table) -> "CoordinateColumns | None":
        pairs = [("lat", "lon"), ("x", "y")]
        if table.named("x") or table.named("y"):
            pairs.reverse()
        for pair in pairs:
            titles = [_axis(table, role) for role in pair]
            if all(titles):
                degrees = pair[0] == "lat"
                height = None if degrees else PLACE_FIELDS["z"].find(table)
                return cls(list(filter(None, [*titles, height])), degrees)
        both = _axis(table, "latlon")
        return cls([both], degrees=True) if both else None

    @property
    def dimensions(self) -> int:
        return max(len(self.titles), 2)

    def sites(self, names: list[str], points: Floats) -> Sites:
        if self.degrees:
            return Sites.of(latlon=points, names=names)
        return Sites.of(xy=points, names=names)

    def points(self, table: Table) -> Floats:
        roles = ("latitude", "longitude") if self.degrees else "xyz"
        table.used.update(zip(self.titles, roles, strict=False))
        if not self.degrees:
            return table.matrix(self.titles)
        titles = self.titles
        if len(titles) == 1:
            table = _halved(table, table.use(titles[0], "latitude and longitude"))
            titles = list(table.columns)
        points = table.matrix(titles, thousands=False)
        if len(strays := np.argwhere(~is_on_earth(points))):
            row, axis = strays[0]
            raise table.bad_cell(row, titles[axis], f"which is no {roles[axis]}")
        return points


def is_plan_title(title: str) -> bool:
    """Whether a column of a written plan tells of that plan, and not of its stops."""
    return title in PLAN_TITLES or _FLEET_TITLES.fullmatch(title) is not None


def is_written_plan(table: Table) -> bool:
    return all(title in table.columns for title in PLAN_TITLES)


def name_columns(table: Table) -> list[str]:
    """The columns that could name the stops, the likeliest first."""
    if is_written_plan(table):
        return ["name"]
    if named := table.named("name"):
        return named
    known, claimed = PLACE_FIELDS["name"].spellings, table.claimed
    titles = [t for t in table.titles if plain(t) in known and t not in claimed]
    filled = [title for title in titles if any(table.columns[title])]
    return sorted(filled, key=lambda title: known.index(plain(title)))


def name_column(table: Table, axes: CoordinateColumns) -> str | None:
    """The column of names in a table that stands alone. With none, rows are numbered."""
    if titles := name_columns(table):
        if not all(table.columns[titles[0]]) or table.named("name"):
            return titles[0]
        if plain(titles[0]) == "city":  # Several stops may be in one town.
            titles += [title for title in table.titles if mentions(title, "name address* street")]
        telling = (title for title in titles if tells_places_apart(table, title, axes.titles))
        return next(telling, titles[0])
    others = [t for t in table.titles if t not in {*axes.titles, *table.claimed}]
    others = [title for title in others if any(table.columns[title])]
    worded = [title for title in others if _could_name(title, table.columns[title])]
    if len(worded) > 1:
        cause = f"each of the columns {', '.join(map(repr, worded))} could name the stops"
        raise InputError(cause, remedy=f"say which with {option('name')}", at=table.source)
    return next(iter(worded), others[0] if others == list(table.columns)[:1] else None)


def without_way_home(table: Table, title: str, demands: Sequence[str], *, planned: bool) -> Table:
    """A round is often written with its first stop again at the end.

    In a plan that row may differ, by its time of arrival, say. In a list it must add nothing.
    """
    telling = list(table.columns)
    if planned or is_written_plan(table):
        axes = CoordinateColumns.of(table)
        telling = [title, *(axes.titles if axes else ())]
    elif any(table.columns[demand][-1].strip("0.,") for demand in demands):
        return table
    ends = [(table.columns[other][0], table.columns[other][-1]) for other in telling]
    repeats = all(last in (first, "") for first, last in ends)
    if len(table) > 2 and table.columns[title][-1] and repeats:
        return table.take(range(len(table) - 1))
    return table


def count_known(table: Table, title: str, known: Container[str]) -> int:
    return sum(cell in known for cell in table.columns[title])


def _could_name(title: str, cells: Sequence[str]) -> bool:
    """Words, unless they are times or dates, or state a rule."""
    cells = sample(cells)
    if all(looks_numeric(cell) or is_dated(cell) for cell in cells) or only_clock_times(cells):
        return False
    return all(role.rank(title) is None for role in RULE_FIELDS.values())


def _halved(table: Table, title: str) -> Table:
    """A column of "52.5, 13.2", "(52.5, 13.2)" or "52,5; 13,2" as two."""
    cells = (cell.strip("()[] ") for cell in table.texts(title))
    pairs = [re.split(r"\s*;\s*|\s*,\s+|,|\s+", cell, maxsplit=1) for cell in cells]
    if mentions(title, "(lon|lng|long|longitude)_lat*"):
        pairs = [pair[::-1] for pair in pairs]
    latitudes, longitudes = [pair[0] for pair in pairs], ["".join(pair[1:]) for pair in pairs]
    return replace(table, columns={"latitude": latitudes, "longitude": longitudes})


def _axis(table: Table, key: str) -> str | None:
    if title := PLACE_FIELDS[key].find(table):
        return title
    titles = [t for t in table.titles if degrees_in(t) == key and t not in table.claimed]
    if len(titles) > 1:
        raise InputError(
            f"each of the columns {', '.join(map(repr, titles))} could be the "
            f"{PLACE_FIELDS[key].noun}",
            remedy=f"choose with {option('lat')} and {option('lon')}",
            at=table.source,
        )
    return titles[0] if titles else None


def read_zones(stops: Table) -> dict[str, list[str]]:
    """The argument `zones`, if there are any."""
    if not (title := PLACE_FIELDS["zone"].find(stops)):
        return {}
    cells = stops.columns[PLACE_FIELDS["zone"].use(stops, title)]
    return {"zones": [c.split(BETWEEN)[0] if isinstance(c, Differing) else c for c in cells]}


def refuse_degrees_as_plane(sites: Sites) -> None:
    """A speed gives x and y a unit. Degrees are fractions that lie together, far from 0."""
    points = sites.points if sites.matrix is None else None
    if points is None or sites.metric != "euclidean" or points.shape[1] != 2:
        return
    reach = np.abs(points).max(axis=0)
    on_earth = reach.min() <= 90 and reach.max() <= 180
    if on_earth and (points % 1).any() and np.ptp(points, axis=0).max() < reach.max() / 2:
        raise InputError(
            "x and y look like degrees",
            remedy=f"if they are, name their columns with {option('lon')} and {option('lat')}; if "
            f"they are in the unit of the speed, with {option('x')} and {option('y')}",
        )
