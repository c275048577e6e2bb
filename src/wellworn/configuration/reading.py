"""Catalogues and orders from tables."""

import math
from typing import TypeVar

import numpy as np

from wellworn.configuration.catalogue import Catalogue
from wellworn.errors import InputError
from wellworn.files import Dialect, Source, Table, naming, read_table
from wellworn.files.grid import plain
from wellworn.files.numbers import looks_numeric
from wellworn.files.table import TOTALS
from wellworn.problem import Array

COMPONENT = ["component", "part", "item", "name", "sku", "product", "id"]
PRICE = ["price", "unit price", "cost", "unit cost"]
LIMIT = ["limit", "max", "maximum", "stock"]
REMARKS = {"description", "note", "notes", "comment", "comments", "customer", "date"}
ORDER = ["order", "order id", "order number", "order no", "label", "id", "name"]
RESOURCE = ["resource"]
AMOUNT = ["demand", "amount", "quantity", "qty"]

Read = TypeVar("Read", bound=Catalogue)


def read_catalogue(make: type[Read], source: Source, dialect: Dialect) -> Read:
    """A row for each component: its name, its price, perhaps a limit, and a column a resource."""
    table = read_table(source, [*COMPONENT, *PRICE], dialect)
    name, price = table.require("component", COMPONENT), table.require("price", PRICE)
    table = _without_total(table, name)
    limit = table.find("limit", LIMIT)
    described = {*REMARKS, *COMPONENT}
    resources = [
        title
        for title in table.columns
        if title not in (name, price, limit)
        and plain(title) not in described
        and _has_numbers(table, title)
    ]
    if not resources:
        raise table.missing("for any resource")
    with naming(table.source):
        return make(
            table.matrix(resources, empty=0).T,
            table.numbers(price),
            components=table.texts(name, unique=True),
            resources=resources,
            limits=table.numbers(limit, empty=math.inf) if limit else None,
        )


def read_demands(source: Source, catalogue: Catalogue, dialect: Dialect) -> list[tuple[str, Array]]:
    """Each order's label and demand, from a row for each order or for each of its resources."""
    resources = _Resources(catalogue)
    table = read_table(source, [*ORDER, *RESOURCE, *AMOUNT, *resources.exact], dialect)
    taken = {plain(title) for title in resources.exact}
    order = table.find("order", [title for title in ORDER if plain(title) not in taken])
    if order:
        table = _without_total(table, order)
    if "resource" not in taken and (resource := table.find("resource", RESOURCE)):
        return _long_orders(table, resources, order, resource)
    titles = [
        title
        for title in table.columns
        if title != order
        and (plain(title) in taken or (plain(title) not in REMARKS and _has_numbers(table, title)))
    ]
    if not titles:
        raise table.missing("for any resource")
    with naming(table.source):
        columns = list(map(resources.place, titles))
    if len(set(columns)) < len(columns):
        raise InputError(f"{table.source}: two of the columns {titles} name the same resource")
    demands = np.zeros((len(table), len(resources.exact)))
    demands[:, columns] = table.matrix(titles, empty=0)
    labels = table.texts(order) if order else [f"order {row + 1}" for row in range(len(table))]
    return list(zip(labels, demands, strict=True))


def _without_total(table: Table, names: str) -> Table:
    """A spreadsheet's last row often adds up the others."""
    is_total = len(table) > 1 and plain(table.columns[names][-1]) in TOTALS
    return table.take(range(len(table) - 1)) if is_total else table


def _has_numbers(table: Table, title: str) -> bool:
    """A column of words is a remark. An empty one may be a resource that nothing offers."""
    cells = list(filter(None, table.columns[title]))
    return not cells or any(map(looks_numeric, cells))


class _Resources:
    """Finds a resource by its name, in any case and spacing as long as that is clear."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.exact = {str(name): place for place, name in enumerate(catalogue.listed_resources)}

    def place(self, name: str) -> int:
        if name in self.exact:
            return self.exact[name]
        folded = name.casefold().split()
        alike = [place for known, place in self.exact.items() if known.casefold().split() == folded]
        if len(alike) != 1:
            raise InputError(f"the catalogue has no resource {name!r}, only {list(self.exact)}")
        return alike[0]


def _long_orders(
    table: Table, resources: _Resources, order: str | None, resource: str
) -> list[tuple[str, Array]]:
    labels = table.texts(order) if order else ["order 1"] * len(table)
    amounts = table.numbers(table.require("amount", AMOUNT))
    demands = {label: np.zeros(len(resources.exact)) for label in dict.fromkeys(labels)}
    for row, (label, name) in enumerate(zip(labels, table.texts(resource), strict=True)):
        try:
            demands[label][resources.place(name)] += amounts[row]
        except InputError as error:
            raise table.error(row, error) from None
    return list(demands.items())
