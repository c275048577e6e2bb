"""The days in a plan's table, by which its drivers are the vehicles of a week."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from wellworn.core.errors import InputError
from wellworn.core.times.dates import ORDERS
from wellworn.core.times.days import Day, DayRule, in_turn
from wellworn.plans.table import POSITION
from wellworn.routing.formats.day_columns import ORDER_DAYS, read_days
from wellworn.routing.formats.order_names import Fits
from wellworn.routing.formats.plan_order import ROUTES, left_out
from wellworn.routing.formats.stop_columns import DAY, VEHICLE_TITLES, is_written_plan
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.week import ON, Week, day_labels, driver_and_day
from wellworn.tables.table import Table


def has_days(table: Table) -> bool:
    """Whether it is the written plan of a fleet with days. A user's own "day" would come later."""
    titles = list(table.columns)
    return is_written_plan(table) and DAY in titles[: titles.index(POSITION)]


def written_days(table: Table) -> Sequence[Day]:
    """Those of a written plan. Weekdays keep its order, as a week may begin on any."""
    rules = read_days(table, DAY) if has_days(table) else ()
    days = list(dict.fromkeys(day for rule in rules for day in rule.only))
    return in_turn(days) if all(day.date for day in days) else days


def with_days(table: Table, week: Week | None = None) -> Table:
    """The table with "Ann on Tue" for each driver. Without a `week`, it has its own days."""
    week = week or Week(written_days(table), [], [])
    if len(week.days) < 2:
        return table
    if is_written_plan(table):
        titles = [title for title in VEHICLE_TITLES if title in table.columns]
    else:
        titles = [*filter(None, [table.find("vehicle", ROUTES, table.answer("route"))])]
    title = DAY if has_days(table) else ORDER_DAYS.take(table)
    labels, missed = day_labels(week.days), left_out(table)
    found = {"": labels[week.today]} if title is None and week.is_today_stated else {}

    def vehicle(row: int, driver: str) -> str:
        if not driver or row in missed or driver_and_day(driver)[1]:
            return driver
        if (cell := table.columns[title][row] if title else "") not in found:
            if not cell:
                raise table.error(row, "this row has no day", f"fill in {title or DAY!r}", title)
            try:
                found[cell] = labels[_day_number(week, cell, table.grid.dates)]
            except InputError as error:
                raise error.at(table.place(row, title)) from None
        return f"{driver}{ON}{found[cell]}"

    columns = {own: [vehicle(*pair) for pair in enumerate(table.columns[own])] for own in titles}
    return replace(table, columns=table.columns | columns)


def on_their_days(instance: Instance) -> Fits | None:
    """In a week, which of a customer's orders a row may stand for."""
    if not (instance.has_days and (week := instance.week)):
        return None
    days = {label: number for number, label in enumerate(week.labels)}

    def fits(label: str, order: str) -> bool:
        day = days.get(driver_and_day(label)[1])
        return day is None or bool(week.allowed[instance.sites.row(order), day])

    return fits


def _day_number(week: Week, cell: str, order: str | None) -> int:
    """A spreadsheet saves a date in its own order of day and month, and one of the two fits."""
    for own in () if order else ORDERS:
        with suppress(InputError):
            return week.day_number(DayRule.of(cell, own).only)
    return week.day_number(DayRule.of(cell, order).only if order else cell)
