"""A table of routings, and a list of orders with a row for each row of its product's routing."""

from collections.abc import Sequence
from dataclasses import replace

from wellworn.core.column_report import ColumnReport
from wellworn.core.errors import InputError, Place, option
from wellworn.plans.order import by_rows
from wellworn.scheduling.fields import FAMILY, NAME, ROUTING_FIELDS, ROUTINGS, STEP_FIELDS
from wellworn.scheduling.formats.plan_table import minutes_cell
from wellworn.scheduling.formats.plant_tables import quantities_in, rates_in, required_title
from wellworn.tables.names import Spellings, unknown_names, with_one_spelling
from wellworn.tables.table import Table

RATED = "run time (min)"
"""The title of the durations that come from rates, unless the table has a column of them."""


class RoutingTable:
    """A row for each product, step and line."""

    def __init__(self, table: Table) -> None:
        self.product = required_title(table, ROUTINGS, ROUTING_FIELDS["family"])
        self.step = required_title(table, ROUTINGS, ROUTING_FIELDS["step"])
        for key in ("least_wait", "most_wait", "rate", "duration", "pinned"):
            ROUTING_FIELDS[key].take(table)
        names = [self.product, self.step, *filter(None, [table.taken.get("pinned")])]
        self.table = with_one_spelling(table, names)
        self.rate = table.taken.get("rate")
        if self.rate:
            self.table = self._without_unable(self.rate)
        self.lines = [*dict.fromkeys(self.table.columns.get(table.taken.get("pinned", ""), ()))]
        """The cells that name lines."""
        self.rows = by_rows(self.table.texts(self.product))
        """By product."""

    def _without_unable(self, rate: str) -> Table:
        """A rate of 0, with no duration beside it, says that the line cannot make that step."""
        table = self.table
        rows = zip(rates_in(table, rate), table.columns[rate], _fixed(table), strict=True)
        unable = {row for row, (own, cell, time) in enumerate(rows) if cell and not (own or time)}
        steps = list(zip(table.columns[self.product], table.columns[self.step], strict=True))
        made = {own for row, own in enumerate(steps) if row not in unable}
        for row in (row for row in sorted(unable) if steps[row] not in made):
            cause = f"no line has a rate above 0 for {'/'.join(steps[row])!r}"
            raise table.error(row, cause, title=rate)
        return table.without(unable)


class RoutedOrders:
    """Its `table` has the columns of both, and knows which file each cell is from."""

    def __init__(self, orders: Table, routings: RoutingTable) -> None:
        self._orders, self._routings = orders, routings
        self._product, products = self._products()
        if names := orders.named("name") or NAME.candidates(orders)[:1]:
            orders.texts(names[0], unique=True)
        pairs = [(job, row) for job, name in enumerate(products) for row in routings.rows[name]]
        self._ours = orders.take([job for job, _ in pairs])
        self._theirs = theirs = routings.table.take([row for _, row in pairs])
        added = {own: theirs.columns[own] for own in theirs.titles if own != routings.product}
        if shared := added.keys() & {*orders.titles}:
            raise InputError(
                f"{min(shared)!r} is a column of {theirs.source} too",
                remedy=f"leave one out, as with {option('ignore', f'jobs:{min(shared)}')}",
                at=orders.source,
            )
        answers = {key: [own] for key, own in theirs.taken.items() if key not in ("family", "rate")}
        if routings.rate:
            answers["duration"] = [duration := theirs.taken.get("duration", RATED)]
            added[duration] = self._durations(routings.rate)
            del added[routings.rate]
        self._added = added.keys()
        orders.ignored.difference_update(added)
        self.table = replace(
            orders,
            columns={**self._ours.columns, **added},
            lines=range(len(pairs)),
            answers={**orders.answers, **answers},
            locate=self._place,
            grids=dict.fromkeys(added, theirs.grid),
        )

    def reports(self) -> tuple[ColumnReport, ColumnReport]:
        """That of the orders and that of the routings, once the day has taken its columns."""
        orders, routings = self._orders, self._routings.table
        orders.used.setdefault(self._product, "product")
        for title in self._added & orders.used.keys() & routings.columns.keys():
            routings.used.setdefault(title, orders.used[title])
        return orders.report(), routings.report()

    def _products(self) -> tuple[str, list[str]]:
        """The column that has most of the routings' products, and its cells as they spell them."""
        orders, routings, known = self._orders, self._routings, Spellings(self._routings.rows)
        titles = [*(orders.named("family") or ()), *FAMILY.candidates(orders)]
        if not titles:
            raise orders.missing("for the products", f"name it with {option('family')}")
        title = max(titles, key=lambda own: sum(bool(known.find(c)) for c in orders.columns[own]))
        products = list(map(known.spelt, orders.texts(title)))
        if rows := [row for row, name in enumerate(products) if name not in routings.rows]:
            unknown = [products[row] for row in rows]
            cause = unknown_names(unknown, routings.table.source, routings.rows)
            raise orders.error(rows[0], cause, title=title)
        return title, products

    def _durations(self, rate: str) -> list[str]:
        """Each row's quantity at its rate, or else the time that it states."""
        ours, theirs = self._ours, self._theirs
        if not (title := STEP_FIELDS["quantity"].take(ours)):
            raise ours.missing("for the quantities", f"name it with {option('quantity')}")
        rates, fixed = rates_in(theirs, rate), _fixed(theirs)
        for row in (row for row, own in enumerate(rates) if bool(own) == bool(fixed[row])):
            raise theirs.error(row, "a step needs either a duration or a rate", title=rate)
        rows = zip(quantities_in(ours, title, rate), rates, fixed, strict=True)
        return [minutes_cell(60 * amount / own) if own else time for amount, own, time in rows]

    def _place(self, row: int, title: str | None) -> Place:
        if title not in self._added:
            return self._ours.place(row, title)
        return self._theirs.place(
            row, title if title in self._theirs.columns else self._routings.rate
        )


def _fixed(routings: Table) -> Sequence[str]:
    return routings.columns.get(routings.taken.get("duration", ""), [""] * len(routings))
