"""Giving coordinates to the stops of a table that have only an address.

They are added to the table as columns, so that all else reads it as any other, and a written plan
can be read back with no map.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from wellworn.addresses.finder import Addresses
from wellworn.addresses.placements import KeptPlaces, Placement
from wellworn.core.display import some_of
from wellworn.core.errors import InputError, Place
from wellworn.routing.formats.master_data import MasterData
from wellworn.routing.formats.order_addresses import (
    WHOLE_ADDRESS,
    OrderAddresses,
    address_texts,
    columns_of,
    overruled,
)
from wellworn.routing.formats.order_lines import tells_places_apart
from wellworn.routing.formats.stop_columns import CoordinateColumns, is_written_plan, name_columns
from wellworn.tables.numbers import Exact
from wellworn.tables.table import Table
from wellworn.tables.titles import mentions

FOUND_AXES = ("latitude", "longitude")
FOUND = "address found"
NAMES = "name customer client company firm* business recipient bedrijf klant societe cliente kund*"
NAMES_SHOWN = 10


class Located(NamedTuple):
    """A day and its master data, with coordinates as far as they were found."""

    day: Table
    master: MasterData | None
    placements: Sequence[Placement] = ()
    unplaced: Mapping[int, Placement] = {}
    """By row of the day."""
    customers: Mapping[str, str] = {}
    """The customer of each site that was added for a further address."""


class Locator:
    def __init__(self, addresses: Addresses, kept: KeptPlaces) -> None:
        self._addresses, self._kept = addresses, kept

    def located(
        self, day: Table, title: str, master: MasterData | None, ends: Collection[str]
    ) -> Located:
        """Only today's addresses are looked for. The `ends` of routes may be in the master alone.

        Where a customer's orders go to several places, each further one becomes a site.
        """
        sites, key = (master.sites, master.keys(day)[1]) if master else (None, "")
        every_axes = [axes for own in (day, sites) if own and (axes := CoordinateColumns.of(own))]
        if not all(axes.degrees for axes in every_axes):
            return Located(day, master)
        spelt = master.respelt(day, title, key) if master else day
        asked = OrderAddresses(spelt, title, sites, key, ends)
        if sites and (doubted := overruled(spelt, title, sites, key)):
            shown = some_of([*map(repr, doubted)], NAMES_SHOWN)
            day.notes["overruled"] = f"{shown} at the site's coordinates, not the order's address"
        if not (found := self._found([*asked.of_lines.values(), *asked.of_sites.values()])):
            return Located(day, master)
        names = spelt.columns[title]
        of_lines = {row: found[pair] for row, pair in asked.of_lines.items()}
        of_sites = {row: found[pair] for row, pair in asked.of_sites.items()}
        usual = {own.name: own for own in of_sites.values()}
        by_row = {r: own for r, n in enumerate(names) if (own := of_lines.get(r) or usual.get(n))}
        further = _further_sites(of_lines, usual, asked.with_coordinates)
        customers = {site: names[row] for row, site in further.items()}
        titles = every_axes[0].titles if every_axes else FOUND_AXES
        renamed = [further.get(row, name) for row, name in enumerate(names)]
        day = _with_places(replace(day, columns=day.columns | {title: renamed}), of_lines, titles)
        if master and sites:
            moved = {renamed[row]: names[row] for row in of_lines if renamed[row] not in usual}
            sites = _with_moved(_with_places(sites, of_sites, titles), key, moved)
            master = replace(master, sites=sites)
        for row, site in further.items():
            found[asked.of_lines[row]] = of_lines[row]._replace(site=site)
        day.notes["addresses"] = _note(list(found.values()), self._addresses.name)
        unplaced = {row: own for row, own in by_row.items() if not own.match.is_placed}
        return Located(day, master, list(found.values()), unplaced, customers)

    def _found(self, wanted: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Placement]:
        """By name and address. What the planner has placed is not looked for."""
        chosen = {pair: self._kept.find(*pair) for pair in wanted}
        asked = [text for (_, text), own in chosen.items() if own is None]
        matches = dict(zip(asked, self._addresses.find(asked), strict=True))
        return {pair: own or Placement(*pair, matches[pair[1]]) for pair, own in chosen.items()}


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
    texts = address_texts(table, range(len(table)))
    return replace(table, columns={**table.columns, WHOLE_ADDRESS: texts})


def require_places(
    located: Located, title: str, ends: Collection[str], needed: Callable[[int], bool]
) -> None:
    """Refuse a day that cannot do without one of the stops that have no place."""
    day, unplaced = located.day, located.unplaced
    is_all = all(row in unplaced or name in ends for row, name in enumerate(day.columns[title]))
    vital = [
        (own, day.place(row))
        for row, own in unplaced.items()
        if is_all or own.name in ends or needed(row)
    ]
    vital += [(o, Place()) for o in located.placements if o.name in ends and not o.match.is_placed]
    for own, place in vital:
        raise InputError(f"the day needs {own.name!r}, but {own.why_left_out}", at=place)


def _further_sites(
    of_lines: Mapping[int, Placement], usual: Mapping[str, Placement], fixed: Collection[str]
) -> dict[int, str]:
    """By row, a name for each place but the one that keeps the customer's.

    That is the one with `fixed` coordinates, or else the `usual` one, or else the first.
    """
    sites: dict[str, dict[object, str]] = {name: {None: name} for name in fixed}
    sites |= {name: {(own.match.lat, own.match.lon): name} for name, own in usual.items()}
    further: dict[int, str] = {}
    for row, (name, text, match, *_) in of_lines.items():
        if match.is_placed:
            own = sites.setdefault(name, {})
            site = own.setdefault((match.lat, match.lon), f"{name} ({text})" if own else name)
            further |= {row: site} if site != name else {}
    return further


def _with_moved(sites: Table, key: str, moved: Mapping[str, str]) -> Table:
    """The sites with a row for each that is at an order's address: its customer's, less that."""
    rows = {name: row for row, name in enumerate(sites.columns[key])}
    added = [site for site, name in moved.items() if site not in rows and name in rows]
    sites = sites.take([*range(len(sites)), *(rows[moved[site]] for site in added)])
    names = [*sites.columns[key][: len(sites) - len(added)], *added]
    columns: dict[str, Sequence[str]] = {
        title: ["" if n in moved else c for n, c in zip(names, sites.columns[title], strict=True)]
        for title in columns_of(sites)
    }
    return replace(sites, columns=sites.columns | columns | {key: names})


def _with_places(table: Table, found: Mapping[int, Placement], titles: Sequence[str]) -> Table:
    if not found:
        return table
    titles = axes.titles if (axes := CoordinateColumns.of(table)) else titles
    added = {title: list(table.columns.get(title, [""] * len(table))) for title in (FOUND, *titles)}
    for row, own in found.items():
        if own.match.is_placed:
            point = [Exact(f"{axis:.6f}") for axis in (own.match.lat, own.match.lon)]
            cells = [_as_found(own), *(point if titles[1:] else [", ".join(point)])]
            for column, cell in zip(added.values(), cells, strict=True):
                column[row] = cell
    return replace(table, columns={**table.columns, **added})


def is_at_house(found: str) -> bool:
    """Whether a cell under `FOUND` says no more than the address does."""
    return bool(found) and not found.endswith(")")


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
