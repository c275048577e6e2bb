"""Giving coordinates to the stops of a table that have only an address.

They are added to the table as columns, so that all else reads it as any other, and a written plan
can be read back with no map.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from wellworn.addresses.columns import address_columns, joined
from wellworn.addresses.finder import Addresses
from wellworn.addresses.placements import KeptPlaces, Placement
from wellworn.core.display import some_of
from wellworn.core.errors import InputError, Place
from wellworn.routing.fields.stops import PLACE_FIELDS
from wellworn.routing.formats.master_data import MasterData
from wellworn.routing.formats.order_lines import tells_places_apart
from wellworn.routing.formats.stop_columns import CoordinateColumns, is_written_plan, name_columns
from wellworn.tables.numbers import Exact
from wellworn.tables.table import Table
from wellworn.tables.titles import mentions

FOUND_AXES = ("latitude", "longitude")
FOUND = "address found"
WHOLE_ADDRESS = "whole address"
"""The column that names the stops of a table that has only the parts of their addresses."""
NAMES = "name customer client company firm* business recipient bedrijf klant societe cliente kund*"
NAMES_SHOWN = 10


class Locator:
    def __init__(self, addresses: Addresses, kept: KeptPlaces) -> None:
        self._addresses, self._kept = addresses, kept

    def located(
        self, day: Table, title: str, master: MasterData | None, ends: Collection[str]
    ) -> tuple[Table, MasterData | None, list[Placement]]:
        """The day and its master data with coordinates for today's stops, as far as they are found.

        Coordinates win over an address, and of two addresses the day's wins. Only today's are
        looked for. The `ends` of routes may be in the master data alone.
        """
        sites, key = (master.sites, master.keys(day)[1]) if master else (None, "")
        tables = [(master.respelt(day, title, key) if master else day, title)]
        tables += [(sites, key)] if sites else []
        every_axes = [axes for table, _ in tables if (axes := CoordinateColumns.of(table))]
        if not all(axes.degrees for axes in every_axes):
            return day, master, []
        wanted = {*tables[0][0].columns[title], *ends} - {""}
        for table, names in tables:
            wanted -= _with_coordinates(table, names)
        texts = []
        for table, names in tables:
            texts.append(own := _addresses_of(table, names, wanted))
            wanted -= {name for name, text in own.values() if text}
        addressed = {name for own in texts for name, text in own.values() if text}
        # A line with no address has its customer's. Only one with none at all is listed.
        texts = [
            {row: pair for row, pair in own.items() if pair[1] or pair[0] not in addressed}
            for own in texts
        ]
        if sites:
            texts[0] = {row: pair for row, pair in texts[0].items() if pair[1]}
        if not (found := self._found([pair for own in texts for pair in own.values()])):
            return day, master, []
        titles = every_axes[0].titles if every_axes else FOUND_AXES
        day, *others = (
            _with_places(table, {row: found[pair] for row, pair in own.items()}, titles, names)
            for (table, names), own in zip(tables, texts, strict=True)
        )
        day.notes["addresses"] = _note(list(found.values()), self._addresses.name)
        return day, replace(master, sites=others[0]) if master else None, list(found.values())

    def _found(self, wanted: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Placement]:
        """By name and address. What the planner has placed is not looked for."""
        chosen = {pair: self._kept.find(*pair) for pair in wanted}
        asked = [text for (_, text), own in chosen.items() if own is None]
        matches = dict(zip(asked, self._addresses.find(asked), strict=True))
        return {pair: own or Placement(*pair, matches[pair[1]]) for pair, own in chosen.items()}


def columns_of(table: Table) -> dict[str, str]:
    """The part of the address that each column holds."""
    if (named := table.named("address")) == []:
        return {}
    return address_columns([title for title in table.titles if title != WHOLE_ADDRESS], named or ())


def name_beside_address(table: Table) -> str | None:
    """The column of names in a table whose stops are told apart by their addresses, if they are."""
    axes = CoordinateColumns.of(table)
    if not (parts := columns_of(table)) or (axes and all(table.columns[axes.titles[0]])):
        return None
    if is_written_plan(table) or table.named("name"):
        return name_columns(table)[0]
    titles = [*name_columns(table), *(t for t in table.free if mentions(t, NAMES))]
    titles = [t for t in titles if t not in parts and any(table.columns[t])]
    telling = (title for title in titles if tells_places_apart(table, title, list(parts)))
    return next(telling, None) or next(iter(titles or [*parts] * (len(parts) == 1)), WHOLE_ADDRESS)


def with_name(table: Table) -> Table:
    if name_beside_address(table) != WHOLE_ADDRESS:
        return table
    texts = _texts(table, range(len(table)))
    return replace(table, columns={**table.columns, WHOLE_ADDRESS: texts})


def without_unplaced(
    day: Table,
    title: str,
    unplaced: Mapping[str, str],
    ends: Collection[str],
    needed: Callable[[int], bool],
) -> Table:
    """The day without the stops that have no place, unless it cannot do without one."""
    if not unplaced:
        return day
    names = day.columns[title]
    rows = [row for row, name in enumerate(names) if name in unplaced]
    is_all = {*names} <= {*unplaced, *ends}
    vital = [(names[r], day.place(r)) for r in rows if is_all or names[r] in ends or needed(r)]
    for name, place in [*vital, *((name, Place()) for name in ends if name in unplaced)]:
        raise InputError(f"the day needs {name!r}, but {unplaced[name]}", at=place)
    return day.without(rows)


def _with_coordinates(table: Table, names: str) -> set[str]:
    if (axes := CoordinateColumns.of(table)) is None:
        return set()
    rows = zip(table.columns[names], *(table.columns[own] for own in axes.titles), strict=True)
    return {name for name, *cells in rows if any(cells)}


def _addresses_of(table: Table, names: str, wanted: Collection[str]) -> dict[int, tuple[str, str]]:
    """By row, the name and the address of those that are wanted."""
    rows = [row for row, name in enumerate(table.columns[names]) if name in wanted]
    if not (rows and columns_of(table)):
        return {}
    pairs = zip(rows, _texts(table, rows), strict=True)
    return {row: (str(table.columns[names][row]), text) for row, text in pairs}


def _texts(table: Table, rows: Sequence[int]) -> list[str]:
    parts = columns_of(table)
    for title in parts.keys() - table.used.keys():
        table.use(title, PLACE_FIELDS["address"].noun)
    return [joined((part, table.columns[t][row]) for t, part in parts.items()) for row in rows]


def _with_places(
    table: Table, found: Mapping[int, Placement], titles: Sequence[str], names: str
) -> Table:
    if not found:
        return table
    titles = axes.titles if (axes := CoordinateColumns.of(table)) else titles
    added = {title: list(table.columns.get(title, [""] * len(table))) for title in (FOUND, *titles)}
    of_name = {own.name: own for own in found.values() if own.match.is_placed}
    for row, name in enumerate(table.columns[names]):
        if (own := found.get(row) or of_name.get(name)) and own.match.is_placed:
            point = [Exact(f"{axis:.6f}") for axis in (own.match.lat, own.match.lon)]
            cells = [_as_found(own), *(point if titles[1:] else [", ".join(point)])]
            for column, cell in zip(added.values(), cells, strict=True):
                column[row] = cell
    return replace(table, columns={**table.columns, **added})


def _as_found(placement: Placement) -> str:
    match = placement.match
    if placement.key:
        return f"{match.address} (placed by hand)"
    return (
        f"{match.address} (along the street: {match.reason})"
        if match.reason
        else f"{match.address}"
    )


def _note(placements: Sequence[Placement], source: str) -> str:
    chosen = sum(bool(own.key) for own in placements)
    houses = sum(own.match.quality == "house" for own in placements) - chosen
    guessed = [repr(own.name) for own in placements if own.match.quality == "street"]
    note = f"with {houses:,} of {len(placements):,} addresses at their house in {source}"
    note += f", {chosen:,} where you placed them" * bool(chosen)
    return note + f", and {some_of(guessed, NAMES_SHOWN)} along the street" * bool(guessed)
