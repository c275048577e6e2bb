"""A day whose table has several lines for a customer, as orders.

Its rules are read with a row for each line, as those of stops are. Only at the end are they parted
into those of the sites and those of the orders.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wellworn.routing.fields.stops import ORDER_FIELDS
from wellworn.routing.formats.depots import rows_with_depots_once
from wellworn.routing.formats.master_data import Stops
from wellworn.routing.formats.order_names import has_orders, order_cells, order_names
from wellworn.routing.formats.stop_columns import ORDER, PART, is_plan_title, is_written_plan
from wellworn.routing.model.order_book import RULES, OrderBook
from wellworn.routing.model.sites import Sites
from wellworn.tables.cells import answer
from wellworn.tables.table import Table

NUMBER, SPLIT = ORDER_FIELDS["order"], ORDER_FIELDS["split"]


@dataclass(frozen=True)
class OrderLines:
    """The lines of a day, among which are its depots."""

    sites: Sites
    """The customers and the depots, each once."""
    rows: Sites
    """The same with a row for each line, under its own name."""
    table: Table
    site_names: Sequence[str]
    split: Sequence[bool]
    of_sites: Collection[str]
    """The titles that only the master has."""
    depots: Collection[str] = ()
    days: Sequence[str] = ()
    """Those on which each line may go."""
    ruled: Collection[str] = ()
    """The arguments that have a value for each line. Options have theirs for each site."""
    names: Mapping[int, str] = field(default_factory=dict)
    """By line of the file, its order, also if that is not planned."""

    @property
    def order_rows(self) -> list[int]:
        return [row for row, site in enumerate(self.site_names) if site not in self.depots]

    def first_order(self, name: str) -> str:
        """A line's name, which may also be given by its customer's."""
        is_site = self.rows.find(name) is None and name in self.site_names
        return self.rows.texts[self.site_names.index(name)] if is_site else name

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments of a `Fleet` at `sites`."""
        rules = {rule: given[rule] for rule in RULES if rule in self.ruled and rule in given}
        arguments = {key: value for key, value in given.items() if key not in rules}
        lines_at: dict[str, list[int]] = {site: [] for site in self.sites.texts}
        for row, site in enumerate(self.site_names):
            lines_at[site].append(row)
        for rule in rules.keys() & {"service", "late", "windows", "prize"}:
            own = rules[rule] = [*rules[rule]]
            arguments[rule] = []
            for site, rows in lines_at.items():
                is_shared = site in self.depots or self._is_of_site(rule, rows, given)
                arguments[rule].append(_stated(own, rows, rule) if is_shared else None)
                for row in rows if is_shared else ():
                    own[row] = None
        rows = self.order_rows
        rules |= {"days": self.days} if self.days else {}

        def of_orders(values: Sequence[Any]) -> list[Any]:
            return list(map(values.__getitem__, rows))

        if "shipments" in given and isinstance(given["shipments"], list):
            named = ((*map(self.first_order, own[:2]), *own[2:]) for own in given["shipments"])
            arguments["shipments"] = list(named)
        if isinstance(pins := given.get("pinned"), Mapping):  # A customer's pin is its orders'.
            of_sites = {name: pins[name] for name in pins if self.rows.find(name) is None}
            arguments["pinned"] = {
                **{
                    self.rows.texts[row]: of_sites[s]
                    for s in of_sites
                    for row in lines_at.get(s, ())
                },
                **{
                    name: pins[name]
                    for name in pins
                    if name not in of_sites or name not in lines_at
                },
            }
        arguments["orders"] = OrderBook(
            of_orders(self.rows.texts),
            of_orders(self.site_names),
            {
                k: own[rows] if isinstance(own, np.ndarray) else of_orders(own)
                for k, own in rules.items()
            },
            of_orders(self.split),
            {title: of_orders(cells) for title, cells in self.rows.columns.items()},
        )
        return arguments

    def _is_of_site(self, rule: str, rows: Sequence[int], given: Mapping[str, Any]) -> bool:
        """Whether a value is the customer's, and so counts once for all its lines."""
        if rule == "prize":
            return self.table.taken.get(rule) in self.of_sites and _agree(given[rule], rows)
        if rule == "service":
            return _agree(given[rule], [row for row in rows if given[rule][row]])
        timing = {"windows", "late"}.intersection(self.ruled, given)
        return all(_agree(given[key], rows) for key in timing)


def _agree(values: Sequence[Any], rows: Sequence[int]) -> bool:
    return len(rows) < 2 or len({repr(values[row]) for row in rows}) == 1


def _stated(values: Sequence[Any], rows: Sequence[int], rule: str) -> Any:
    return max(values[row] for row in rows) if rule == "service" else values[rows[0]]


def number_title(table: Table, names: str | None) -> str | None:
    """The column of order numbers, unless it is the one that `names` the stops."""
    if has_orders(table):
        return ORDER
    title = next(iter(table.named(NUMBER.key) or NUMBER.candidates(table)), None)
    return None if title == names or table.named(NUMBER.key) == [] else title


def order_lines(
    listed: Table, stops: Stops, depots: Collection[str], has_days: bool
) -> OrderLines | None:
    """A day's lines, unless each is a stop. `listed` also has those that are not to be made."""
    table, title = stops.lines, listed.title_of("name")
    if table is None or title is None:
        return None
    sites = table.texts(title)
    lines = dict(zip(listed.lines, listed.columns[title], strict=True))
    lines |= zip(table.lines, (stops.customers.get(own, own) for own in sites), strict=True)
    lines |= {line: own.customer for line, own in stops.aside.items()}
    lines = {line: site for line, site in lines.items() if site not in depots}
    numbered = number_title(listed, title)
    cells = dict(zip(listed.lines, order_cells(listed, numbered), strict=True)) if numbered else {}
    numbers = [cells.get(line, "") for line in lines]

    split = _may_split(table)
    is_asked = has_orders(listed) or bool(listed.named(NUMBER.key))
    differ = any(own not in ("", site) for own, site in zip(numbers, lines.values(), strict=True))
    if not (len({*lines.values()}) < len(lines) or any(split) or has_days or (is_asked and differ)):
        return None

    if numbered:
        NUMBER.use(table, numbered)
    table.notes["merged"] = "each line as an order of its customer"
    named = dict(zip(lines, order_names([*lines.values()], numbers, depots), strict=True))
    rows = rows_with_depots_once(sites, depots)
    table, sites = table.take(rows), [sites[row] for row in rows]
    names = [named.get(line, site) for line, site in zip(table.lines, sites, strict=True)]
    ours = {numbered, PART} if has_orders(listed) else {numbered}
    own = [t for t in stops.sites.columns if t not in ours and t in table.columns]
    if is_written_plan(listed):
        kept = {t: table.columns[t] for t in own if not is_plan_title(t)}
        table = replace(table, columns={"name": names, **kept})
    customers = replace(stops.sites, columns={t: stops.sites.columns[t] for t in own})
    # Costs are looked up by site, so the rows need no geometry.
    by_line = Sites(names, columns={t: table.columns[t] for t in own})
    split = [split[row] for row in rows]
    return OrderLines(customers, by_line, table, sites, split, stops.of_sites, names=named)


def _may_split(table: Table) -> list[bool]:
    if not (title := SPLIT.take(table, table.states)):
        return [False] * len(table)
    if None in (answers := [answer(cell or "no") for cell in table.columns[title]]):
        raise table.bad_cell(answers.index(None), title, remedy="write yes or no")
    return list(map(bool, answers))
