"""Parting a long table into its days."""

import re
from contextlib import suppress
from datetime import datetime

from wellworn.files.table import Table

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
_TIME_OF_DAY = re.compile(r"[T ]\s*\d{1,2}:\d\d.*")


def rows_by_day(table: Table, title: str) -> dict[str, list[int]]:
    """The rows of each day, the oldest first. Labels that are no dates keep the file's order."""
    days: dict[str, list[int]] = {}
    for row, cell in enumerate(table.texts(title)):
        days.setdefault(_TIME_OF_DAY.sub("", cell), []).append(row)
    orders = set()
    for form in FORMATS:
        with suppress(ValueError):
            orders.add(tuple(sorted(days, key=lambda day: datetime.strptime(day, form))))
    if not orders or tuple(days) in orders:
        return days
    if len(orders) > 1:
        day = next(pair[0] for pair in zip(*orders, strict=True) if len(set(pair)) > 1)
        cause = f"{day!r} could be day or month first; write dates as 2025-03-31, or sort by date"
        raise table.error(days[day][0], cause)
    return {day: days[day] for day in orders.pop()}
