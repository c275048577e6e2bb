"""Parsing dates as people write them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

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
DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d?-\d\d?-\d\d(?:\d\d)?"
    r"|\d\d?\.\d\d?\.\d\d(?:\d\d)?|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}|\d\d?-[A-Za-z]{3}-\d\d"
    r"|[A-Za-z]{3,9} \d\d?, \d{4}"
)
"""The shapes of `FORMATS`, but for a bare number."""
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
