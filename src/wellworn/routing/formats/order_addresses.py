"""Which address each line of a day goes to: its own, its order's or its customer's."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

from wellworn.addresses.columns import address_columns, joined
from wellworn.addresses.placements import plain_address
from wellworn.routing.fields.stops import PLACE_FIELDS
from wellworn.routing.formats.order_tables import number_title
from wellworn.routing.formats.stop_columns import CoordinateColumns
from wellworn.tables.table import Table

WHOLE_ADDRESS = "whole address"
"""The column that names the stops of a table that has only the parts of their addresses."""

ByRow: TypeAlias = dict[int, tuple[str, str]]
"""A customer and an address."""


class OrderAddresses:
    """The addresses to look for. Coordinates win over an address, and the day's over the site's."""

    def __init__(
        self, day: Table, title: str, sites: Table | None, key: str, ends: Collection[str]
    ) -> None:
        names, given = day.columns[title], _rows_with_coordinates(day)
        settled = {sites.columns[key][r] for r in _rows_with_coordinates(sites)} if sites else set()
        self.with_coordinates = {names[row] for row in given}
        rows = [
            r for r, name in enumerate(names) if name and name not in settled and r not in given
        ]
        wanted = {*(names[row] for row in rows), *ends} - settled
        typed = _addresses(day, title, rows)
        at_site = _addresses(sites, key, _rows_of(sites, key, wanted)) if sites else {}
        usual = {name for name, text in at_site.values() if text} - self.with_coordinates

        own = _with_street(day, typed)
        beside = {*_addresses(day, title, [r for r in given if names[r] in wanted]).values()}
        own = {row: pair for row, pair in own.items() if pair not in beside}
        numbered = number_title(day, title) if own else None
        numbers = day.columns[numbered] if numbered else [""] * len(day)
        of_order = {(names[r], numbers[r]): own[r] for r in reversed(own) if numbers[r]}
        of_customer = defaultdict[str, list[tuple[str, str]]](list)
        for pair in dict.fromkeys(own.values()):
            of_customer[pair[0]].append(pair)

        self.of_lines: ByRow = {}
        for row in rows:
            name = names[row]
            if stated := own.get(row) or of_order.get((name, numbers[row])):
                self.of_lines[row] = stated
            elif name in usual or name in self.with_coordinates:
                continue
            elif others := of_customer.get(name):  # Of several, nothing says which is meant.
                self.of_lines[row] = (name, "") if others[1:] else others[0]
            elif row in typed and (typed[row][1] or not sites):
                self.of_lines[row] = typed[row]
        needed = {names[row] for row in rows if row not in self.of_lines} | {*ends} - {*names}
        needed -= self.with_coordinates
        self.of_sites: ByRow = {row: pair for row, pair in at_site.items() if pair[0] in needed}


def overruled(day: Table, title: str, sites: Table, key: str) -> list[str]:
    """Customers that go to their site's coordinates, though an order has another address."""
    if not (columns_of(day) and columns_of(sites)):
        return []
    at_site = _with_street(sites, _addresses(sites, key, [*_rows_with_coordinates(sites)]))
    usual = {name: {*plain_address(text).split()} for name, text in at_site.values()}
    rows = {*_rows_of(day, title, usual)} - _rows_with_coordinates(day)
    stated = dict.fromkeys(_with_street(day, _addresses(day, title, sorted(rows))).values())
    words = ((name, {*plain_address(text).split()}) for name, text in stated)
    others = (name for name, own in words if not (own <= usual[name] or usual[name] <= own))
    return [*dict.fromkeys(others)]


def columns_of(table: Table) -> dict[str, str]:
    """The part of the address that each column holds."""
    if (named := table.named("address")) == []:
        return {}
    return address_columns([title for title in table.titles if title != WHOLE_ADDRESS], named or ())


def address_texts(table: Table, rows: Iterable[int]) -> list[str]:
    parts = columns_of(table)
    for title in parts.keys() - table.used.keys():
        table.use(title, PLACE_FIELDS["address"].noun)
    return [joined((part, table.columns[t][row]) for t, part in parts.items()) for row in rows]


def _addresses(table: Table, names: str, rows: Sequence[int]) -> ByRow:
    if not (rows and columns_of(table)):
        return {}
    pairs = zip(rows, address_texts(table, rows), strict=True)
    return {row: (str(table.columns[names][row]), text) for row, text in pairs}


def _with_street(table: Table, addresses: ByRow) -> ByRow:
    """A town or a postcode alone is no address."""
    parts = columns_of(table).items()
    streets = [table.columns[title] for title, part in parts if part in ("street", "more")]
    return {row: pair for row, pair in addresses.items() if any(own[row] for own in streets)}


def _rows_of(table: Table, names: str, wanted: Collection[str]) -> list[int]:
    return [row for row, name in enumerate(table.columns[names]) if name in wanted]


def _rows_with_coordinates(table: Table) -> set[int]:
    if (axes := CoordinateColumns.of(table)) is None:
        return set()
    points = zip(*(table.columns[title] for title in axes.titles), strict=True)
    return {row for row, cells in enumerate(points) if any(cells)}
