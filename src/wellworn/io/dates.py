"""Parsing dates, and grouping a table's rows by day."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any

from wellworn.io.table import Table

FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y"),
    *(
        f"{a}{mark}{b}{mark}{year}"
        for a, b in (("%d", "%m"), ("%m", "%d"))
        for mark in "/-"
        for year in ("%Y", "%y")
    ),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)
SERIAL, SERIAL_DIGITS = "", 5
"""Days may be counted too, as spreadsheets do from 1900."""
DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d?-\d\d?-\d\d(?:\d\d)?"
    r"|\d\d?\.\d\d?\.\d\d(?:\d\d)?|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}|\d\d?-[A-Za-z]{3}-\d\d"
    r"|[A-Za-z]{3,9} \d\d?, \d{4}"
)
"""The shapes of `FORMATS`, but for a bare number."""
_TIME_OF_DAY = re.compile(r"[T ]\s*\d{1,2}:\d\d.*")
_DATE = re.compile(rf"{DATE.pattern}|(19|20)\d{{6}}")


def day_of(label: str) -> datetime | None:
    """The past day that a label begins with. If day and month could swap, the later one."""
    if not (found := _DATE.match(label)):
        return None
    days = []
    for form in FORMATS:
        with suppress(ValueError):
            days.append(datetime.strptime(found[0], form))
        if days and form.startswith("%Y"):
            break
    return max((day for day in days if datetime(1971, 1, 1) < day < datetime.now()), default=None)


def days_apart(dates: Collection[str]) -> dict[str, int] | None:
    """0 or 1 for each date, if they are of one day or of two in a row."""
    if not dates:
        return {}
    for form in FORMATS:
        with suppress(ValueError):
            days = {date: datetime.strptime(date, form) for date in dates}
            first = min(days.values())
            # A workbook dates the hours past 24 from its own first day.
            if (max(days.values()) - first).days <= 1 and first.year >= 1905:
                return {date: (day - first).days for date, day in days.items()}
    return None


def rows_by_day(table: Table, title: str) -> dict[str, list[int]]:
    """The rows of each day, the oldest first. Labels that are no dates keep the file's order."""
    days: dict[str, list[int]] = {}
    for row, cell in enumerate(table.texts(title)):
        days.setdefault(_TIME_OF_DAY.sub("", cell), []).append(row)
    counted = all(day.isdecimal() and len(day) <= SERIAL_DIGITS for day in days)
    orders = {_in_order(days, form) for form in ([SERIAL] if counted else FORMATS)} - {()}
    if not orders:
        return days
    as_listed = {order for order in orders if [*chain(*order)] == list(days)}
    if len(orders := as_listed or orders) > 1:
        day = next(pair[0][0] for pair in zip(*orders, strict=False) if len(set(pair)) > 1)
        cause = f"{day!r} could be day or month first; write dates as 2025-03-31, or sort by date"
        raise table.error(days[day][0], cause)
    return {same[0]: sorted(row for day in same for row in days[day]) for same in orders.pop()}


def _in_order(days: Iterable[str], form: str) -> tuple[tuple[str, ...], ...]:
    """The spellings of each date, the oldest first, or nothing if a day is not of that form."""
    dates: dict[Any, list[str]] = {}
    try:
        for day in days:
            date = int(day) if form == SERIAL else datetime.strptime(day, form)
            dates.setdefault(date, []).append(day)
    except ValueError:
        return ()
    return tuple(tuple(dates[date]) for date in sorted(dates))
