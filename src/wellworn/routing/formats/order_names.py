"""The names of a day's order lines, and the orders that the rows of a plan stand for."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeAlias

from wellworn.routing.fields.stops import ORDER_FIELDS
from wellworn.routing.formats.order_lines import BETWEEN
from wellworn.routing.formats.stop_columns import ORDER, PART, is_written_plan
from wellworn.routing.model.orders import part_name
from wellworn.tables.table import Table

Fits: TypeAlias = Callable[[str, str], bool]
"""Whether the route with that label is on one of that order's days."""


def order_names(
    customers: Sequence[str], numbers: Sequence[str], depots: Iterable[str]
) -> list[str]:
    """Each line's number, or else its customer. A name that is taken gets "#2", "#3" and so on.

    So a line's name does not depend on the lines below it.
    """
    taken, tries, names = {*depots}, dict[str, Iterator[int]](), []
    for customer, number in zip(customers, numbers, strict=True):
        name = wanted = number or customer
        while name in taken:
            name = f"{wanted} #{next(tries.setdefault(wanted, count(2)))}"
        taken.add(name)
        names.append(name)
    return names


def has_orders(plan: Table) -> bool:
    """Whether a table is the written plan of a day with orders."""
    return is_written_plan(plan) and {"vehicle", ORDER} <= plan.columns.keys()


def order_cells(table: Table, title: str) -> list[str]:
    """A column of order numbers. In a written plan, each part of an order has its own."""
    cells = table.columns[title]
    if title != ORDER or not (has_orders(table) and PART in table.columns):
        return list(cells)
    parts = zip(cells, table.columns[PART], strict=True)
    return [part_name(order, part) if order and part else order for order, part in parts]


def by_order(
    routes: Mapping[str, Table],
    title: str,
    site_of: Mapping[str, str],
    *,
    whole: bool,
    fits: Fits | None = None,
) -> dict[str, Table]:
    """The routes with a row for each order, and its name in the column `title`.

    A row that gives only a customer stands for all the orders there that no row names. But unless
    the routes are the `whole` day, it stands for one if a line has that name or if the row is from
    a written plan, since the others may have come later. In a week, it stands only for those
    that `fits` allows on its day, and for one if the customer has other rows too.
    """
    orders_at: dict[str, list[str]] = {}
    for order, site in site_of.items():
        orders_at.setdefault(site, []).append(order)
    has_lines = any(order != site for order, site in site_of.items())
    if not (has_lines or any(map(has_orders, routes.values()))):
        return {**routes}
    stated = _stated(routes, title, site_of) if has_lines else {}
    visits = Counter(name for route in routes.values() for name in route.columns[title])
    seen = {order for own in stated.values() for orders in own for order in orders}

    def orders(label: str, route: Table, row: int, named: list[str]) -> list[str]:
        name = route.columns[title][row]
        if named or name not in orders_at or _is_depot(route, row):
            return named or [name]
        if orders_at[name] == [name] and not has_orders(route):
            return [name]
        rest = [order for order in orders_at[name] if order not in seen]
        if fits:
            due = [order for order in rest if fits(label, order)] or rest[:1]
            seen.update(due := due[:1] if whole and visits[name] > 1 else due)
            return due
        if not whole and name in orders_at[name] and not has_orders(route):
            rest = [name]
        seen.update(rest := rest if whole or not is_written_plan(route) else rest[:1])
        return rest

    found = {}
    for label, route in routes.items():
        named = stated.get(label) or [[]] * len(route)
        pairs = [
            (row, name) for row, own in enumerate(named) for name in orders(label, route, row, own)
        ]
        taken = route.take([row for row, _ in pairs])
        found[label] = replace(taken, columns=taken.columns | {title: [name for _, name in pairs]})
    return found


def _stated(
    routes: Mapping[str, Table], title: str, site_of: Mapping[str, str]
) -> dict[str, list[list[str]]]:
    """The orders that each row names, if the table has a column of today's order numbers."""
    stated, is_known = {}, False
    for label, route in routes.items():
        if not (column := ORDER if has_orders(route) else ORDER_FIELDS["order"].find(route)):
            return {}
        cells = order_cells(route, column)
        stated[label] = [[c] if c in site_of else c.split(BETWEEN) * bool(c) for c in cells]
        pairs = zip(stated[label], route.columns[title], strict=True)
        is_known |= any(site_of.get(o) == name or o == name for own, name in pairs for o in own)
    return stated if is_known or any(map(has_orders, routes.values())) else {}


def _is_depot(route: Table, row: int) -> bool:
    return has_orders(route) and route.columns["role"][row] in ("start", "end", "return", "reload")
