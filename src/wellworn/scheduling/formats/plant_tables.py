"""A plant's standing tables: its rates, its downtime, and when its lines are due for cleaning."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from wellworn.core.display import some_of
from wellworn.core.errors import InputError, option
from wellworn.core.times.spans import Span
from wellworn.scheduling.fields import (
    CLEANING_FIELDS,
    CLEANINGS,
    DOWNTIME,
    DOWNTIME_FIELDS,
    RATE_FIELDS,
    RATES,
)
from wellworn.scheduling.formats.line_columns import ANY, line_in_row
from wellworn.scheduling.formats.times import TimeReader
from wellworn.scheduling.model.shop import Line
from wellworn.scheduling.model.times import listed_stops
from wellworn.tables.cells import answer
from wellworn.tables.field import Field
from wellworn.tables.form import Role
from wellworn.tables.names import Spellings
from wellworn.tables.questions import Judge, ask
from wellworn.tables.table import Table
from wellworn.tables.titles import mentions, words

REASONS = "reason cause grund type name holiday*"
IN_AN_HOUR = {"s": 3600, "sec": 3600, "second": 3600, "min": 60, "minute": 60}
AMOUNTS = {
    word: (kind, size)
    for kind, size, names in (
        ("mass", 0.001, "g gram grams"),
        ("mass", 0.45359237, "lb lbs"),
        ("mass", 1, "kg kgs kilo kilos"),
        ("mass", 1000, "t tonne tonnes tonnen"),
        ("volume", 0.001, "ml"),
        ("volume", 1, "l litre litres liter liters"),
        ("volume", 100, "hl"),
        ("number of tons, metric or not", 1, "ton tons"),
        ("count", 1, "pcs pieces stk"),
    )
    for word in names.split()
}


def rates_in(table: Table, title: str) -> list[float]:
    """By the hour, unless the title ends in a shorter unit. An empty cell is 0."""
    if (unit := "".join(words(title)[-1:])) in ("day", "shift", "week"):
        raise table.bad_cell(0, title, f"but a {unit} has no fixed hours", "give rates by the hour")
    rates: list[float] = (table.numbers(title, empty=0) * IN_AN_HOUR.get(unit, 1)).tolist()
    for row in (row for row, rate in enumerate(rates) if not 0 <= rate < math.inf):
        raise table.bad_cell(row, title, "which is no rate")
    return rates


def quantities_in(jobs: Table, title: str, rate: str, empty: float | None = None) -> list[float]:
    """In the unit of the rates, whose title is `rate`."""
    amounts: list[float] = (jobs.numbers(title, empty=empty) * _scale(jobs, title, rate)).tolist()
    for row in (row for row, amount in enumerate(amounts) if not 0 <= amount < math.inf):
        raise jobs.bad_cell(row, title, "which is no quantity")
    return amounts


def _scale(jobs: Table, quantity: str, rate: str) -> float:
    """One of the quantities' unit in that of the rates. It is 1 unless both titles name one."""
    ours, theirs = (
        next((AMOUNTS[word] for word in reversed(words(title)) if word in AMOUNTS), None)
        for title in (quantity, rate)
    )
    if not (ours and theirs):
        return 1
    if ours[0] != theirs[0]:
        cause = f"{quantity!r} is a {ours[0]}, but {rate!r} is of a {theirs[0]}"
        raise InputError(cause, remedy="give both in one unit", at=jobs.source)
    return ours[1] / theirs[1]


class RateTable:
    """A row for each product and line."""

    def __init__(self, table: Table) -> None:
        self.table, fields = table, RATE_FIELDS
        family, line, rate = (
            required_title(table, RATES, fields[k]) for k in ("family", "line", "rate")
        )
        self.families, self.lines = table.texts(family), table.texts(line)
        self.title, self._rates = rate, rates_in(table, rate)
        if title := fields["capable"].take(table):
            for row, cell in enumerate(table.columns[title]):
                if (is_capable := answer(cell)) is None and cell:
                    raise table.bad_cell(row, title, "which is neither yes nor no")
                if is_capable and not table.columns[rate][row]:
                    raise table.bad_cell(row, rate, f"but {title!r} is {cell!r}")
                self._rates[row] *= bool(is_capable)
        ask(table, Judge([fields["rate"]]).questions(table), RATES)

    def rates(self, families: Sequence[str], lines: Sequence[str]) -> dict[tuple[str, str], float]:
        """Under the names as the other tables spell them."""
        known, known_lines, rates = Spellings(families), Spellings(lines), dict[Any, float]()
        for row, rate in enumerate(self._rates):
            pair = known.spelt(self.families[row]), known_lines.spelt(self.lines[row])
            if rates.setdefault(pair, rate) != rate:
                raise self.table.error(row, f"{pair[0]!r} has another rate on {pair[1]} too")
        return rates


def with_downtime(
    lines: list[Line], table: Table, times: TimeReader, others: Sequence[str]
) -> list[Line]:
    """A row for each stop. One that names no line is of all, as a holiday is.

    It may also name the plant's `others`, which today does not have.
    """
    names, stops = [one.name for one in lines], [listed_stops(one.down) for one in lines]
    line, until = (DOWNTIME_FIELDS[key].take(table) for key in ("line", "until"))
    since = required_title(table, DOWNTIME, DOWNTIME_FIELDS["since"])
    ask(table, Judge(()).questions(table, [t for t in table.unused if not mentions(t, REASONS)]))
    table.texts(since)
    known = names + [own for own in dict.fromkeys(others) if not Spellings(names).find(own)]
    starts = times.moments_in(table, since)
    ends = times.moments_in(table, until) if until else [None] * len(table)
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        end = start if end is None and _is_day(start) else end
        end = end + timedelta(days=1) if end and _is_day(end) else end  # That day is included.
        cell = table.columns[line][row] if line else ""
        for name in names if cell.lower() in ANY else Spellings(known).listed(cell):
            if (name := line_in_row(table, row, name, known)) in names:
                stops[names.index(name)].append(Span(start, end))
    return [replace(one, down=own) for one, own in zip(lines, stops, strict=True)]


def with_cleaning(lines: list[Line], table: Table, title: str, times: TimeReader) -> list[Line]:
    """The lines with what a table says of their cleaning. `title` is that of their names."""
    lines, rows = list(lines), {name: row for row, name in enumerate(table.columns[title])}
    known = Spellings(rows)
    for key in CLEANING_FIELDS.keys() & table.taken:
        lengths = times.lengths_in(table, table.taken[key])
        for place, line in enumerate(lines):
            if (name := known.find(line.name)) and lengths[rows[name]] is not None:
                lines[place] = replace(line, **{key: lengths[rows[name]]})
    return lines


def with_cleanings(lines: list[Line], table: Table, times: TimeReader) -> list[Line]:
    """The lines with what a table of cleanings adds to all else that is known of theirs."""
    title = required_title(table, CLEANINGS, CLEANINGS.fields["line"])
    required_title(table, CLEANINGS, CLEANING_FIELDS["clean_after"])
    takes, _ = (CLEANING_FIELDS[key].take(table) for key in ("cleaning", "since_cleaning"))
    ask(table, Judge(CLEANING_FIELDS.values(), of_resources=True).questions(table), CLEANINGS)
    names, lines = table.texts(title, unique=True), with_cleaning(lines, table, title, times)
    known, unknown = Spellings(line.name for line in lines), []
    untimed = {own.name for own in lines if own.clean_after is not None and own.cleaning is None}
    for row, name in enumerate(names):
        if known.find(name) in untimed:
            remedy = f"say how long that takes, as in {option('cleaning', '2 h')}"
            raise table.error(row, f"{name} is due for cleaning", remedy, takes)
        unknown += [name] * (not known.find(name))
    table.notes.pop("lines", None)
    if unknown:
        table.notes["lines"] = f"passed over {some_of(unknown, 10)}, not among today's lines"
    return lines


def required_title(table: Table, role: Role, field: Field) -> str:
    if not (title := field.take(table)):
        example = option(role.column_option, f"{field.key}=TITLE")
        raise table.missing(f"for the {field.noun}", f"name it with {example}")
    return title


def _is_day(moment: Any) -> bool:
    return isinstance(moment, date) and not isinstance(moment, datetime)
