"""Columns of times. What bare numbers mean, and the order of dates, is settled once for each."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple, Self

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.times.clock import DAY, minutes, with_colons
from wellworn.core.times.dates import DateOrderError, settle_order
from wellworn.core.times.moments import Dated
from wellworn.tables.numbers import UnreadableError
from wellworn.tables.table import Table
from wellworn.tables.titles import unit_of

BLANKS = {"", "-", "–", "none", "n/a"}
SERIAL_ORIGIN = datetime(1899, 12, 30)
SERIAL_DAYS = 36_526, 73_050
"""The years 2000 to 2099, as spreadsheets count days."""


class Entry(NamedTuple):
    """One time in a table. Its text is a cell, or one end of a span in a cell."""

    row: int
    title: str
    text: str


class Lengths:
    """Lengths of time that are written alike. Each distinct text is parsed once."""

    EXPECTED = "length of time, such as 90, 1:30 or 1.5 h"

    def __init__(self, table: Table, entries: Sequence[Entry], units: Mapping[str, float]) -> None:
        """`units` are those that a title may end in."""
        self.table, self.entries = table, entries
        self.units = {title: unit_of(title, units) for title in {own.title for own in entries}}
        texts = [text for text in {own.text: 0 for own in entries} if text.lower() not in BLANKS]
        self.written = self._written(texts)
        """What each text means that is no bare number."""
        self.numbers = self._numbers([text for text in texts if text not in self.written])
        scalable = {text for text, number in self.numbers.items() if 0 < abs(number) < math.inf}
        self.unitless = [e for e in entries if e.text in scalable and not self.units[e.title]]
        """The entries whose meaning hangs on a unit that nothing states."""
        self.bare = np.array([self.numbers[own.text] for own in self.unitless])

    @classmethod
    def of(cls, table: Table, title: str, units: Mapping[str, float]) -> Self:
        cells = enumerate(table.columns[title])
        return cls(table, [Entry(row, title, cell) for row, cell in cells], units)

    def values(self, unit: float) -> list[Any]:
        """The minutes in each entry, or None for a blank. `unit` is that of the `bare` ones."""
        return [
            self.numbers[text] * (self.units[title] or unit)
            if text in self.numbers
            else self.written.get(text)
            for _, title, text in self.entries
        ]

    def error(self, entry: Entry, fault: str, remedy: str = "") -> InputError:
        return self.table.bad_cell(entry.row, entry.title, fault, remedy)

    def first(self, text: str) -> Entry:
        return next(own for own in self.entries if own.text == text)

    def _written(self, texts: list[str]) -> dict[str, Any]:
        return {text: time for text in texts if (time := minutes(text)) is not None}

    def _numbers(self, texts: list[str]) -> dict[str, float]:
        grid = self.table.grid_of(self.entries[0].title if self.entries else "")
        try:
            values = grid.notation(texts).parse(texts).tolist() if texts else []
        except UnreadableError as error:
            raise error.at(self.table.place(*self.first(error.cell)[:2])) from None
        for text, value in zip(texts, values, strict=True):
            if math.isnan(value):
                raise self.error(self.first(text), f"which is no {self.EXPECTED}")
        return dict(zip(texts, values, strict=True))


class Moments(Lengths):
    """Times of day or moments that are written alike, such as both ends of a day's windows."""

    EXPECTED = "time, such as 14:30 or 2027-03-01 14:30"

    @property
    def dated(self) -> list[Dated]:
        return [own for own in self.written.values() if isinstance(own, Dated)]

    @property
    def could_be_serial(self) -> bool:
        """A spreadsheet that lost its format shows a date as a count of days."""
        first, last = SERIAL_DAYS
        return bool(len(self.bare) and first <= self.bare.min() and self.bare.max() < last)

    def moments(self, unit: float | None, order: str | None) -> list[Any]:
        """As `values`, with a `date` or a `datetime` where there is one. No `unit` is serial."""
        known = {}
        for dated in self.dated:
            try:
                known[dated.text] = dated.moment(order)
            except InputError as error:
                raise error.at(self.table.place(*self.first(dated.text)[:2])) from None
        if unit is None:
            known |= {own.text: from_serial(self.numbers[own.text]) for own in self.unitless}
        self._share_zone(known)
        values = zip(self.entries, self.values(unit or 1), strict=True)
        return [known.get(own.text, value) for own, value in values]

    def _written(self, texts: list[str]) -> dict[str, Any]:
        colons = with_colons(texts)
        parsed = ((text, Dated.of(text) or minutes(colons.get(text, text))) for text in texts)
        written = {text: time for text, time in parsed if time is not None}
        if any(text.isdecimal() and int(text[:9]) and text not in written for text in texts):
            # Among other numbers, 20270301 is one too.
            return {text: time for text, time in written.items() if not text.isdecimal()}
        return written

    def _share_zone(self, known: dict[str, date]) -> None:
        """A time with no zone takes that of the others, so that all can be put in order."""
        timed = {text: own for text, own in known.items() if isinstance(own, datetime)}
        zones = {own.tzinfo for own in timed.values()} - {None}
        for text, own in timed.items():
            if own.tzinfo is None and len(zones) > 1:
                raise self.error(
                    self.first(text), "but needs a zone, as the others differ in theirs"
                )
            if own.tzinfo is None and zones:
                known[text] = own.replace(tzinfo=next(iter(zones)))


def order_of_dates(table: Table, titles: Iterable[str], others: Iterable[str] = ()) -> str | None:
    """The order that the user gave, or the one that these columns and other texts all fit."""
    if table.grid.dates:
        return table.grid.dates
    columns = {title: table.columns[title] for title in titles}
    texts = dict.fromkeys(text for cells in (*columns.values(), others) for text in cells)
    try:
        return settle_order(dated.day for dated in map(Dated.of, texts) if dated)
    except DateOrderError as error:
        cells = ((row, t, cell) for t, own in columns.items() for row, cell in enumerate(own))
        place = next((table.place(row, t) for row, t, cell in cells if error.text in cell), None)
        raise (error.at(place) if place else error) from None


def rows_by_day(table: Table, title: str, order: str | None = None) -> dict[str, list[int]]:
    """The rows of each day, the oldest first. Labels that are no dates keep the file's order.

    A date is labelled as 2027-03-01, so that whoever reads the label later need not guess.
    """
    cells = [re.sub(r"[T ]\s*\d\d?:\d\d.*", "", cell) for cell in table.texts(title)]
    distinct, order = dict.fromkeys(cells), order or order_of_dates(table, [title])
    dates = {}
    for cell in distinct:
        with suppress(InputError):
            if (dated := Dated.of(cell)) and not dated.clock:
                dates[cell] = str(dated.moment(order))
    if all(re.fullmatch(r"\d{5}", cell) and int(cell) in range(*SERIAL_DAYS) for cell in distinct):
        dates = {cell: str(from_serial(int(cell))) for cell in distinct}
    days: dict[str, list[int]] = {}
    for row, cell in enumerate(cells):
        days.setdefault(dates.get(cell, cell), []).append(row)
    if len(dates) == len(distinct):
        return dict(sorted(days.items()))
    is_counted = all(day.isdecimal() and len(day) < 9 for day in days)
    return dict(sorted(days.items(), key=lambda day: int(day[0]))) if is_counted else days


def from_serial(days: float) -> date:
    moment = SERIAL_ORIGIN + timedelta(minutes=round(days * DAY))
    return moment if days % 1 else moment.date()
