"""A fleet's time windows and lengths of time, from a table's columns. They lie within one day."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any, TypeAlias

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.core.times.clock import DAY, HOUR, SHORT_UNITS, is_hhmm, minutes
from wellworn.core.times.dates import ORDERS, date_in
from wellworn.core.times.moments import end_of, minutes_between, start_of
from wellworn.core.times.spans import Span, clock_span, in_half_of_day, span_in, spans_in
from wellworn.routing.formats.order_lines import Differing
from wellworn.routing.model.times import BACKWARDS, NIGHT, ONE_ZONE
from wellworn.tables.table import Table
from wellworn.tables.times import Entry, Lengths, Moments

FRACTION_OF_DAY = 0.1
"""Bare lengths that all lie below this are a spreadsheet's, which lost their format."""
FIRST_YEAR = 1905
"""A workbook dates the hours past 24 from its own first day, in 1900 or 1904."""
STATE_THE_UNIT = "write times as 8:30, or put (s), (min) or (h) after the column's title"

Spans: TypeAlias = list[list[list[float]]]
"""For each row, the two ends of each of its windows. An open end is NaN."""


def read_times(table: Table, title: str, clock: bool, *, may_be_hours: bool = False) -> Floats:
    """Lengths, with NaN where empty. On a `clock`, bare numbers are minutes by default."""
    _refuse_differing(table, [title])
    column = Lengths.of(table, title, SHORT_UNITS if clock else {})
    _require_clock(column, clock)
    if clock and may_be_hours and column.bare.min(initial=math.inf) <= 24:
        entry = column.unitless[column.bare.argmin()]
        raise column.error(entry, "which could be hours or minutes", STATE_THE_UNIT)
    are_fractions = clock and column.bare.max(initial=0) < FRACTION_OF_DAY
    return np.array(column.values(DAY if are_fractions else 1), float)


def read_spans(table: Table, titles: Sequence[tuple[str, str]], clock: bool) -> Spans:
    """A pair of titles has those of openings and closings, or one twice for cells with both."""
    ends = [end for pair in titles for end in _ends(table, *pair)]
    column = Moments(table, ends, SHORT_UNITS if clock else {})
    _require_clock(column, clock)
    unit = unit_of_moments(column) if clock else 1
    times = _on_one_day(column, column.moments(unit, _order(column)))
    times = times.round(2) if unit == DAY else times
    spans: Spans = [[] for _ in range(len(table))]
    for end, (opens, closes) in zip(ends[1::2], times.tolist(), strict=True):
        if closes == 0 and (end.text in column.written or unit == DAY):
            closes = DAY
        if closes < opens:
            remedy = f"write the afternoon as 13:00 or 1 pm; {NIGHT}"
            raise column.error(end, f"which {BACKWARDS}", remedy)
        spans[end.row].append([opens, closes])
    return spans


def read_moments(table: Table, title: str, clock: bool) -> list[float]:
    """Times of day, with NaN where empty."""
    filled = [row for row, cell in enumerate(table.columns[title]) if cell]
    moments, own = [math.nan] * len(table), table.take(filled)
    own = replace(own, columns={title: own.columns[title]})
    for row, spans in zip(
        filled, read_spans(own, [(title, "")], clock) if filled else (), strict=True
    ):
        moments[row] = spans[0][0] if spans else math.nan
    return moments


def parse_span(text: str, clock: bool) -> tuple[float, float]:
    """An option's value, such as 8:00-17:00."""
    if ends := clock_span(text):
        return ends
    if not clock and (span := span_in(text)) and all(map(str.isdecimal, span[:2])):
        return float(span.opens), float(span.closes)
    raise InputError(f"{text!r} needs two times, as in 8:00-17:00")


def _ends(table: Table, first: str, last: str) -> Iterator[Entry]:
    """The opening and then the closing of each window."""
    _refuse_differing(table, [first, last])
    openings, closings = (table.columns.get(title, [""] * len(table)) for title in (first, last))
    known: dict[tuple[str, str], list[Span]] = {("", ""): []}
    for row, cells in enumerate(zip(openings, closings, strict=True)):
        if cells not in known:
            known[cells] = _spans(table, row, first, last, *cells)
        for span in known[cells]:
            yield Entry(row, first, span.opens)
            yield Entry(row, last, span.closes)


def _spans(table: Table, row: int, first: str, last: str, opens: str, closes: str) -> list[Span]:
    if first == last:
        if (spans := spans_in(opens)) is None or any(span.weekdays for span in spans):
            raise table.bad_cell(row, first, "but it needs two times, as in 8:00-12:00")
    elif minutes(opens) in (None, minutes(in_half_of_day(opens, closes))) or opens[0] == "0":
        spans = [Span(opens, closes)]
    else:
        raise table.bad_cell(row, first, "which could be am or pm", "say which")
    return [span for span in spans if span.opens or span.closes]


def _refuse_differing(table: Table, titles: Sequence[str]) -> None:
    for title in titles:
        for row, cell in enumerate(table.columns.get(title, ())):
            if isinstance(cell, Differing):
                cause = f"{title!r} gives one stop several times, {cell!r}"
                raise table.error(row, cause, "keep one", title)


def _require_clock(column: Lengths, clock: bool) -> None:
    if column.written and not clock:
        row, title, text = column.first(next(iter(column.written)))
        raise column.table.error(
            row,
            f"times such as {text!r} under {title!r} need {option('speed')}, or a matrix of "
            f"minutes as {option('durations')}",
            f"or else say {option('ignore', title)}",
            title,
        )


def unit_of_moments(column: Moments) -> float | None:
    """The minutes in a bare 1, or None if bare numbers are a spreadsheet's dates."""
    bare, doubt = column.bare, "which could be minutes or an hour of the day"
    texts = [text for text, number in column.numbers.items() if number]
    are_hhmm = all(map(is_hhmm, texts))
    # Under "Opening hours", 830 and 8.30 are no counts of hours.
    for text in texts if HOUR in column.units.values() else ():
        if are_hhmm or re.fullmatch(r"\d\d?[.,](15|30|45)", text):
            raise column.error(column.first(text), doubt, "write it as 8:30")
    if not len(bare):
        return 1
    if abs(bare).max() <= 1:  # A spreadsheet that lost its format shows 12:00 as 0.5.
        return DAY
    if column.could_be_serial and np.ptp(bare) <= 1 and (bare % 1).any():
        return None
    if bare.min() > 2 * DAY:
        doubt = "which is too large for minutes of a day"
    elif not (bare.max() <= 24 or are_hhmm or column.written):
        return 1
    raise column.error(column.unitless[0], doubt, STATE_THE_UNIT)


def _order(column: Moments) -> str:
    """Unless the user has said, the order that brings the dates closest together."""
    texts = {dated.day for dated in column.dated}

    def spread(order: str) -> float:
        days = [day.toordinal() for text in texts if (day := date_in(text, order))]
        return np.ptp(days) if 0 < len(days) == len(texts) else math.inf

    return column.table.grid.dates or min(ORDERS, key=spread)


def _on_one_day(column: Moments, times: list[Any]) -> Floats:
    """Each window in minutes from the first midnight. A closing may share its opening's date."""
    dated = {index: time for index, time in enumerate(times) if isinstance(time, date)}
    days = {index: start_of(time).date() for index, time in dated.items()}
    offsets = (time.utcoffset() for time in dated.values() if isinstance(time, datetime))
    first, offset = min(days.values(), default=date.min), next(offsets, None)
    for index, time in dated.items():
        if isinstance(time, datetime) and time.utcoffset() != offset:
            raise column.error(column.entries[index], "in another zone than the first", ONE_ZONE)
        times[index] = minutes_between(first, end_of(time) if index % 2 else time)
        if index % 2 == 0 and isinstance(closes := times[index + 1], float):
            times[index + 1] = (closes or DAY) + minutes_between(first, days[index])
    windows = np.array(times, float).reshape(-1, 2)
    is_long = len({*days.values()}) > 1 and np.nanmax(windows) - np.nanmin(windows) > DAY
    if is_long or (days and first.year < FIRST_YEAR):
        entry = column.entries[max(days, key=days.__getitem__)]
        raise column.error(entry, "but times must lie within one day", NIGHT)
    return windows
