"""Deliveries: the days of a fleet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wellworn.addresses.finder import Addresses
from wellworn.core.errors import InputError, option
from wellworn.routing.fields.forms import FLEET
from wellworn.routing.fleet import Fleet
from wellworn.routing.formats.day_columns import OrderDays
from wellworn.routing.formats.fleet_reader import FleetReader
from wellworn.routing.formats.load_columns import load_titles
from wellworn.routing.formats.order_names import order_names
from wellworn.routing.formats.order_tables import NUMBER, SPLIT, number_title
from wellworn.routing.formats.site_reader import open_stops
from wellworn.routing.travel.roads.network import Roads
from wellworn.tables.cells import answer
from wellworn.tables.field import Setting
from wellworn.tables.grid import Grid
from wellworn.tables.reader import Reader
from wellworn.tables.sheets import SheetFile, Sheets
from wellworn.tables.table import Table
from wellworn.tables.titles import folded
from wellworn.web.fleet_day import FleetDay
from wellworn.web.kind import CONFIDENCE, Json, Kind
from wellworn.web.order_lines import NAME, OrderLine
from wellworn.web.week_day import WeekDay

PROMISES = Setting(
    "Promise an “arrival by”",
    choices={"": "No", "0.8": "8 times in 10", "0.9": "9 times in 10", "0.95": "19 times in 20"},
)


class Deliveries(Kind):
    name, form, remembered_as = "deliveries", FLEET, "fleet"
    renames_lines = True

    def __init__(self, roads: Roads | None = None, addresses: Addresses | None = None) -> None:
        super().__init__()
        self._roads, self._addresses = roads, addresses
        self.has_map = bool(addresses)
        self.settings[CONFIDENCE] = PROMISES
        if roads:
            del self.settings["speed"]

    def grid(self, sheets: Sheets, role: str, file: SheetFile) -> Grid:
        return open_stops(sheets, role, file)

    def reader(self, options: Json) -> FleetReader:
        if self._roads and "matrix" in options and "durations" not in options:
            cause = f"{option('matrix')} need {option('durations')}"
            raise InputError(cause, remedy="to drive on the roads, remove them")
        roads = None if "matrix" in options else self._roads
        return FleetReader(**options, roads=roads, addresses=self._addresses)

    def lines(self, reader: Reader[Any], table: Table) -> list[OrderLine]:
        assert isinstance(reader, FleetReader)
        table = reader.sites.named(table)
        blank, title = [""] * len(table), reader.sites_for(table.grid).name_title(table)
        spellings: dict[str, str] = {}
        customers = [
            spellings.setdefault(folded(own), own) for own in table.columns.get(title or "", blank)
        ]
        numbered = number_title(table, title)
        numbers = table.columns[numbered] if numbered else blank
        splits = SPLIT.take(table, table.states)
        may_split = splits and any(map(answer, table.columns[splits]))
        has_orders = len(spellings) < len(table) or table.named(NUMBER.key) or may_split
        has_orders = has_orders or OrderDays(table, (), reader.given.get("days")).has_choice
        names = order_names(customers, numbers if has_orders else blank, ()) if title else blank
        loads = zip(blank, *(table.columns[own] for own in load_titles(table)), strict=True)
        texts = (" ".join(filter(None, own)) for own in loads)
        return list(map(OrderLine, names, customers, numbers, texts))

    def named(self, table: Table, lines: Sequence[OrderLine]) -> Table:
        """A line with no name of its own gets its customer's, as the sites spell that."""
        if not all(line.customer for line in lines):
            return table
        names = ["" if folded(own.name) == folded(own.customer) else own.name for own in lines]
        if any(names) and any(own.number for own in lines) and (title := number_title(table, None)):
            table.use(title, NUMBER.noun)  # The names come from it, so a late order needs it too.
        answers = {**table.answers, NUMBER.key: [NAME] if any(names) else []}
        return replace(
            table, columns=table.columns | ({NAME: names} if any(names) else {}), answers=answers
        )

    def day(self, reader: Reader[Any], orders: SheetFile) -> FleetDay:
        fleet = Fleet.from_data(reader.read(orders))
        by_durations = "durations" in reader.options and "matrix" not in reader.options
        day = WeekDay if fleet.instance.has_days else FleetDay
        return day(fleet, in_minutes=by_durations and fleet.sites.points is None)
