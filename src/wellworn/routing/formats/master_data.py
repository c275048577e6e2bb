"""Master data: the table of sites and the cost matrix that a day's list of names is joined to."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from wellworn.addresses.columns import address_columns
from wellworn.core.errors import InputError, Place, option
from wellworn.core.names import nearest
from wellworn.plans.table import Aside
from wellworn.routing.fields.stops import PLACE_FIELDS, STOP_FIELDS
from wellworn.routing.formats.stop_columns import CoordinateColumns, count_known, name_columns
from wellworn.routing.model.sites import Sites
from wellworn.tables.matrices import Matrix
from wellworn.tables.names import is_total, unknown_names
from wellworn.tables.states import State, read_states
from wellworn.tables.table import Table
from wellworn.tables.titles import folded, words

Columns: TypeAlias = dict[str, Sequence[str]]
ADDED = 0
"""The line of a stop that an option named and the day's file does not list."""
MOST_SUGGESTED = 50
FAMILY = PLACE_FIELDS["family"]


class NoPlacesError(InputError):
    """A list of stops that does not say where they are."""


class Stops(NamedTuple):
    """A day's stops, once its order lines are merged and joined to the master data."""

    sites: Sites
    table: Table
    """A row for each of `sites`, with the columns of the day and of the master."""
    unknown: Mapping[str, str] = {}
    """The customers that the master rules out or lacks, with the reasons."""
    of_sites: Collection[str] = ()
    """The titles that only the master has."""
    lines: Table | None = None
    """As `table`, before the lines of one stop were merged."""
    aside: Mapping[int, Aside] = {}
    """By line, the rows that are set aside."""
    customers: Mapping[str, str] = {}
    """The customer of each site that stands for a further address."""


@dataclass(frozen=True)
class MasterData:
    """A table of all sites, a matrix between sites or families, or both."""

    sites: Table | None
    matrix: Matrix | None

    @property
    def names(self) -> Mapping[str, int]:
        """The row of each site, by the likeliest column of names."""
        return next(iter(self._rows.values()))

    def rows_by(self, key: str) -> Mapping[str, int]:
        return self._rows[key]

    def join(
        self,
        day: Table,
        first: Sequence[str],
        last: Sequence[str],
        tidied: Callable[[Table, str], tuple[Table, Table]],
        needed: Callable[[int], bool],
    ) -> Stops:
        """`tidied` gives the lines and the stops. A row that is not `needed` may be set aside."""
        title, key = self.keys(day)
        if self.sites is not None:
            PLACE_FIELDS["name"].use(self.sites, key)
        day = self.respelt(day, PLACE_FIELDS["name"].use(day, title), key)
        day, set_aside = self._without_unknown(day, title, key, needed, {*first, *last})
        lines, day = (_with_stops(own, title, first, last) for own in tidied(day, title))
        names = day.texts(title, unique=True)
        placed, table = self._placed(day, title, key), self._joined(day, title, key)
        lines = table if len(lines) == len(day) else self._joined(lines, title, key)
        of_sites = table.columns.keys() - day.titles - {title}
        carried = {**day.columns, **table.columns}
        del carried[title]
        if self.matrix is None:
            if placed is None:
                cause = "neither it nor the sites have coordinates for every stop"
                remedy = f"for street addresses, give {option('addresses')} a map"
                if not address_columns(table.titles):
                    remedy = (
                        f"add lat and lon, or name a column of streets with {option('address')}"
                    )
                raise NoPlacesError(cause, remedy=remedy)
            return Stops(replace(placed, columns=carried), table, set_aside, of_sites, lines)

        keys = names
        if family := self._family(table, title):
            # A start or an end that is no job is a state of the machine.
            cells = zip(names, carried[family], day.lines, strict=True)
            keys = [name if line == ADDED and not cell else cell for name, cell, line in cells]
            carried[FAMILY.use(day, family)] = keys
        _require_known(day, family or title, keys, self.matrix.rows, self.matrix.grid.source)
        costs = Sites.of(self.matrix.among(keys), names=names).matrix
        sites = replace(placed or Sites(names), matrix=costs, columns=carried, family=family)
        return Stops(sites, table, set_aside, of_sites, lines)

    def with_sites(self, day: Table, title: str) -> Table:
        """A day's lines with their sites' cells, whether or not they can be planned."""
        key = self.keys(day)[1]
        return self._joined(self.respelt(day, title, key), title, key)

    @cached_property
    def _rows(self) -> dict[str, Mapping[str, int]]:
        """For each column that could name a site, the likeliest first, the row of each name."""
        if self.sites is None:
            assert self.matrix is not None
            return {"": self.matrix.rows}
        columns, unasked = self.sites.columns, replace(self.sites, answers={})
        titles = name_columns(self.sites) + name_columns(unasked) + self.sites.titles
        return {
            title: {cell: row for row, cell in enumerate(columns[title]) if cell}
            for title in dict.fromkeys(titles)
        }

    def keys(self, day: Table) -> tuple[str, str]:
        """The column of the day and the column of the master that share the most names."""
        titles = name_columns(day)
        if not titles:
            titles = self._ungrouped(day)
        elif self.sites is not None and not day.named("name"):
            titles += [title for title in day.titles if title in self.sites.columns][:1]
        return max(
            product(titles, self._rows),
            key=lambda pair: len(self._rows[pair[1]].keys() & day.columns[pair[0]]),
        )

    def _ungrouped(self, day: Table) -> list[str]:
        """Where no title says so, any column may hold the names but one that groups the jobs."""
        family = FAMILY.find(day) if self.sites is None else None
        if family and (day.named("family") or len(set(day.columns[family])) < len(day)):
            return [title for title in day.titles if title != family] or [family]
        return day.titles or list(day.columns)

    def respelt(self, day: Table, title: str, key: str) -> Table:
        """The day with the master's spelling for names that differ only in case or spacing."""
        known, cells = self._rows[key], day.columns[title]
        if not (strays := set(cells) - known.keys() - {""}):
            return day
        spellings: dict[str, list[str]] = {}
        for name in known:
            spellings.setdefault(" ".join(folded(name).split()), []).append(name)
        own = self._has_own_place(day)
        strays -= {cell for cell, has_place in zip(cells, own, strict=True) if has_place}
        found = {cell: spellings.get(" ".join(folded(cell).split()), []) for cell in strays}
        spelt = {cell: names[0] for cell, names in found.items() if len(names) == 1}
        return replace(day, columns=day.columns | {title: [spelt.get(c, c) for c in cells]})

    def _without_unknown(
        self, day: Table, title: str, key: str, needed: Callable[[int], bool], ends: Collection[str]
    ) -> tuple[Table, dict[str, str]]:
        """The day without a few customers who are unknown or inactive, and the reason for each."""
        known, cells = self._rows[key], day.columns[title]
        where = self.sites.source if self.sites else self.matrix and self.matrix.grid.source
        strays = [row for row, cell in enumerate(cells) if cell and cell not in known]
        if strays and self.sites is None and self._family(day, title):
            strays = []
        own = self._has_own_place(day) if strays and self.sites else [False] * len(day)
        unknown = dict.fromkeys(cells[row] for row in strays if not own[row])
        if sums := [name for name in unknown if _is_sum(name)]:
            day.notes["total"] = f"{', '.join(map(repr, sums))} as sums of other rows"
            day = day.without([row for row, cell in enumerate(cells) if cell in sums])
            return self._without_unknown(day, title, key, needed, ends)
        # With more, it is likely to be the wrong file or the wrong column.
        is_few = 2 * len(unknown) <= len(set(cells))
        reasons = self._inactive(cells, key)
        for count, name in enumerate(unknown if is_few else ()):
            like = nearest(name, known) if count < MOST_SUGGESTED else None
            reasons[name] = f"it is not in {where}" + (f"; did you mean {like!r}?" if like else "")
        for row, cell in enumerate(cells) if reasons else ():
            if cell in reasons and (cell in ends or needed(row)):
                del reasons[cell]
        if not reasons:
            return day, {}
        if len(reasons) == len(set(cells)):
            raise day.error(0, f"{cells[0]!r} cannot be planned: {reasons[cells[0]]}", title=title)
        return day.take([row for row, cell in enumerate(cells) if cell not in reasons]), reasons

    def _inactive(self, names: Sequence[str], key: str) -> dict[str, str]:
        """The customers whom the master's column of states rules out, with the reason."""
        if self.sites is None or not (title := PLACE_FIELDS["status"].take(self.sites)):
            return {}
        rows = {name: self._rows[key][name] for name in names if name in self._rows[key]}
        own = self.sites.take(list(rows.values()))
        found = zip(rows, own.columns[title], read_states(own, title), strict=True)
        return {
            name: f"its {title!r} in {own.source} is {cell!r}"
            for name, cell, state in found
            if state in (State.DONE, State.WITHDRAWN)
        }

    def _has_own_place(self, day: Table) -> list[bool]:
        if (axes := CoordinateColumns.of(day)) is None:
            return [False] * len(day)
        return list(map(any, zip(*(day.columns[title] for title in axes.titles), strict=True)))

    def _joined(self, day: Table, title: str, key: str) -> Table:
        """The day with the master's cells where it has none. Each sheet keeps its own answers."""
        if (sites := self.sites) is None:
            return day
        names, known = day.columns[title], self._rows[key]
        wanted = set(names)
        used = [row for row, cell in enumerate(sites.columns[key]) if cell in wanted]
        sites.take(used).texts(key, unique=True)  # Refuses a site that is listed twice.
        rows, blank = list(map(known.get, names)), [""] * len(day)
        columns, ignored = dict(day.columns), set(day.ignored)
        for other, cells in sites.columns.items():
            if other in (key, title) or (other in sites.ignored and other in day.titles):
                continue
            overrules = other in day.ignored and other not in sites.ignored
            own = zip(blank if overrules else columns.get(other, blank), rows, strict=True)
            columns[other] = [cell or ("" if row is None else cells[row]) for cell, row in own]
            if other in sites.ignored:
                ignored.add(other)
            else:
                ignored.discard(other)
        day.used.update({t: noun for t, noun in sites.used.items() if t not in day.columns})
        answers = {**sites.answers, **day.answers}
        for both in sites.answers.keys() & day.answers.keys():
            if both in STOP_FIELDS and STOP_FIELDS[both].repeatable:
                answers[both] = [*day.answers[both], *sites.answers[both]]
        # The rows that were added get lines of their own, so that each can be told from the others.
        lines = [-1 - row if line == ADDED else line for row, line in enumerate(day.lines)]

        def locate(line: int, column: str | None) -> Place:
            """The master's cell, unless it has none or the day has its own."""
            row, is_listed = lines.index(line), line > 0
            is_filled = column in day.titles and bool(day.columns[column or ""][row])
            is_own = is_listed and (is_filled or column not in sites.titles)
            if not is_own and (there := rows[row]) is not None:
                return sites.place(there, column)
            return day.grid.place(line, column) if is_listed else day.source

        return replace(
            day, columns=columns, lines=lines, ignored=ignored, answers=answers, locate=locate
        )

    def _placed(self, day: Table, title: str, key: str) -> Sites | None:
        """The stops at the day's own coordinates, or else at the master's, if all have some."""
        axes, names = CoordinateColumns.of(day), list(map(str, day.columns[title]))
        shared = None if self.sites is None else CoordinateColumns.of(self.sites)
        kind = axes or shared
        points = np.full((len(day), kind.dimensions if kind else 1), np.nan)
        if axes and (own := np.flatnonzero(self._has_own_place(day)).tolist()):
            points[own] = axes.points(day.take(own))
        unplaced = np.flatnonzero(np.isnan(points[:, 0])).tolist()
        if unplaced and self.sites is not None:
            rows, wanted = self._rows[key], [names[row] for row in unplaced]
            _require_known(day.take(unplaced), title, wanted, rows, self.sites.source)
            if shared is None:
                return None
            if axes and (axes.degrees, axes.dimensions) != (shared.degrees, shared.dimensions):
                raise InputError(f"its coordinates are not of the kind in {self.sites.source}")
            points[unplaced] = shared.points(self.sites.take([rows[name] for name in wanted]))
            return shared.sites(names, points)
        return axes.sites(names, points) if axes and not unplaced else None

    def _family(self, day: Table, name_title: str) -> str | None:
        """The column that the matrix is between, unless it is between the stops themselves."""
        assert self.matrix is not None
        rows = self.matrix.rows
        if named := day.named("family"):
            return None if named[0] == name_title else named[0]
        if count_known(day, name_title, rows) == len(day):
            return None
        titles = (day.find("family", [word]) for word in FAMILY.spellings)
        found = (title for title in titles if title and title != name_title)
        return next((title for title in found if count_known(day, title, rows)), None)


def _is_sum(name: str) -> bool:
    """A customer may be called "Total Fitness", so only the bare word counts."""
    others = [word for word in words(name) if word not in ("grand", "sub", "sous")]
    return is_total(name) and all(map(is_total, others))


def _with_stops(day: Table, title: str, first: Sequence[str], last: Sequence[str]) -> Table:
    listed = set(day.columns[title])
    before = [name for name in dict.fromkeys(first) if name not in listed]
    after = [name for name in last if name not in listed and name not in before]
    columns: Columns = {
        other: [""] * len(before) + list(cells) + [""] * len(after)
        for other, cells in day.columns.items()
    }
    columns[title] = [*before, *day.columns[title], *after]
    lines = [ADDED] * len(before) + list(day.lines) + [ADDED] * len(after)
    return replace(day, columns=columns, lines=lines)


def _require_known(
    day: Table, title: str, names: Sequence[str], known: Collection[str], where: object
) -> None:
    if not (rows := [row for row, name in enumerate(names) if name not in known]):
        return
    row, cause = rows[0], unknown_names([names[row] for row in rows], where, known)
    if day.lines[row] == ADDED:
        raise InputError(cause, remedy=f"{names[row]!r} is not among the stops either")
    remedy = ""
    if day.lines[row] == day.grid.head[0][0]:
        remedy = f"if {names[row]!r} is the title of the names, say so with {option('name')}"
    raise day.error(row, cause, remedy, title)
