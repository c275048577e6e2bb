"""The lines of a schedule, from a table of them or from the names in a list of jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.core.display import some_of
from wellworn.core.errors import InputError, option
from wellworn.core.names import in_natural_order
from wellworn.core.times.clock import minutes
from wellworn.core.times.spans import Span, spans_with_colons
from wellworn.scheduling.fields import LINE_FIELDS, LINE_HINTS, LINES
from wellworn.scheduling.formats.times import TimeReader
from wellworn.scheduling.model.lines import listed_lines
from wellworn.scheduling.model.precedence import listed_names
from wellworn.scheduling.model.shop import Line
from wellworn.scheduling.model.times import listed_spells, listed_stops
from wellworn.tables.names import Spellings, names_in
from wellworn.tables.questions import Judge, ask
from wellworn.tables.states import at_work
from wellworn.tables.table import Table
from wellworn.tables.times import BLANKS
from wellworn.tables.titles import folded

ANY = {"", "all", "any", "*", "alle"}
CLEAN = {"clean", "cleaned", "empty"}
"""The states of a line that needs no changeover to its first job."""
FASTEST = 10
"""A higher speed is more likely a rate or a percentage than a factor."""


def hours_of(spells: Sequence[Span], times: TimeReader) -> list[Span] | None:
    """As `Line.hours`. The model itself reads times of day, and the weekdays before them."""
    return [
        spell
        if spell.weekdays or None not in map(minutes, spell[:2])
        else Span(times.moment(spell.opens), times.moment(spell.closes))
        for spell in spans_with_colons([spells])[0]
    ] or None


def stops_of(text: str, times: TimeReader) -> list[Span]:
    """As `Line.down`."""
    [stops] = spans_with_colons([listed_stops(text)])
    return [
        stop._replace(opens=times.moment(stop.opens), closes=times.moment(stop.closes or None))
        for stop in stops
    ]


def with_down(lines: list[Line], given: Any, times: TimeReader) -> list[Line]:
    """The lines with the stops of an option: texts such as "L1=7:00-12:00", or a mapping."""
    names, stops = [one.name for one in lines], [listed_stops(one.down) for one in lines]
    texts = () if isinstance(given, Mapping) else listed_names(given)
    pairs = (
        given.items()
        if isinstance(given, Mapping)
        else (str(t).rpartition("=")[::2] for t in texts)
    )
    for name, own in pairs:
        line = _line_named(name.strip(), names) if name or len(names) > 1 else names[0]
        if not line:
            example = option("down", f"{names[0]}=7:00-12:00")
            cause = f"there is no line {name!r}" if name else f"{own!r} names no line"
            raise InputError(cause, remedy=f"say which line stands still, as in {example}")
        stops[names.index(line)] += (
            stops_of(own, times) if isinstance(own, str) else listed_stops(own)
        )
    return [replace(one, down=own) for one, own in zip(lines, stops, strict=True)]


class LineTable:
    """A table with a row for each line. All days share it."""

    def __init__(self, table: Table, families: Sequence[str]) -> None:
        self._titles = {key: field.take(table) for key, field in LINE_FIELDS.items()}
        if not (name := self._titles["name"]):
            raise table.missing("for the names of the lines")
        self.name_title = name
        if title := self._titles["available"]:
            table = at_work(table, title, table.columns[name])
        self.table, self.names = table, names_in(table, name, "line")
        self.spells = spans_with_colons(list(map(self._spells, range(len(table)))))
        self._speeds = self._read_speeds()
        judge = Judge(
            [*LINE_FIELDS.values(), *LINE_HINTS], {LINE_FIELDS["jobs"]: families}, of_resources=True
        )
        ask(
            table,
            judge.questions(table),
            LINES,
            "a line has a name, first, hours, down, speed and jobs",
        )

    def lines(self, known: Spellings, times: TimeReader) -> list[Line]:
        """`known` are the jobs and the families."""
        lines = []
        for row, name in enumerate(self.names):
            first, jobs = self._cell("first", row), self._cell("jobs", row)
            try:
                hours = hours_of(self.spells[row], times)
            except InputError as error:
                raise error.at(self.table.place(row, self._titles["hours"])) from None
            try:
                down = self._cell("down", row)
                stops = [] if down.lower() in BLANKS else stops_of(down, times)
            except InputError as error:
                raise error.at(self.table.place(row, self._titles["down"])) from None
            lines.append(
                Line(
                    name=name,
                    first=known.find(first)
                    or (None if first.lower() in {*BLANKS, *CLEAN} else first),
                    hours=hours,
                    down=stops,
                    speed=self._speeds[row],
                    jobs=None if jobs.lower() in ANY else known.listed(jobs),
                )
            )
        return lines

    def _cell(self, key: str, row: int) -> str:
        return self.table.columns[title][row] if (title := self._titles[key]) else ""

    def _spells(self, row: int) -> list[Span]:
        hours, opens, closes = (self._cell(key, row) for key in ("hours", "opens", "closes"))
        if bool(opens) != bool(closes) or (opens and hours):
            raise self.table.error(row, "give a line's hours once, with a start and an end")
        try:
            return listed_spells((opens, closes) if opens else hours or None)
        except InputError as error:
            raise error.at(self.table.place(row, self._titles["hours"])) from None

    def _read_speeds(self) -> list[float]:
        if not (title := self._titles["speed"]):
            return [1.0] * len(self.table)
        cells = self.table.columns[title]
        bare = [cell.rstrip("%x× ") if cell.endswith(("%", "x", "×")) else cell for cell in cells]
        speeds = replace(self.table, columns={title: bare}).numbers(title, empty=np.nan)
        speeds /= [100 if "%" in title + cell else 1 for cell in cells]
        if len(rows := np.flatnonzero(speeds > FASTEST)):
            cause = "but a speed is a factor on the jobs' durations, such as 1.5 or 150%"
            raise self.table.bad_cell(rows[0], title, cause)
        return list(np.nan_to_num(speeds, nan=1).tolist())


def named_lines(given: Any, mentioned: Sequence[str]) -> list[Line]:
    """Lines that were only counted, or not even that, take the names that the jobs have."""
    names = list({folded(name): name for name in reversed(mentioned)}.values())
    lines = listed_lines(max(len(names), 1) if given is None else given)
    numbered = [replace(one, name=one.name or f"line {n}") for n, one in enumerate(lines, 1)]
    if any(line.name for line in lines) or len(names) > len(lines):
        return numbered
    if given is not None and all(_line_named(name, [n.name for n in numbered]) for name in names):
        return numbered
    names = in_natural_order(names)
    names += [line.name for line in numbered if not Spellings(names).find(line.name)]
    return [replace(line, name=name) for line, name in zip(lines, names, strict=False)]


def _line_named(name: str, lines: Sequence[str]) -> str | None:
    """A bare 2 may mean "line 2"."""
    known = Spellings(lines)
    return known.find(name) or known.find(f"line {name}")


def line_in_row(table: Table, row: int, name: str, lines: Sequence[str]) -> str:
    """The line that a cell names. With one line, it may be empty."""
    if not name and len(lines) > 1:
        raise table.error(row, "say which line has this job, in a column called line")
    if not (found := _line_named(name, lines) if name else lines[0]):
        known = some_of(list(map(repr, lines)), 10)
        raise table.error(
            row, f"there is no line {name!r} among {known}", title=table.title_of("pinned")
        )
    return found


def restricted(
    line: Line, choices: Sequence[Sequence[str]], jobs: Sequence[str], families: Sequence[str]
) -> Line:
    """The line, making only those of its jobs that have it among their choice of lines."""
    allowed = [len(own) < 2 or line.name in own for own in choices]  # One choice is a pin.
    if all(allowed):
        return line
    own = listed_names(line.jobs)
    if line.jobs is None:
        own = [True] * len(jobs)
    elif len(own) != len(jobs) or np.asarray(own).dtype != bool:
        names = set(map(str, own))
        own = [not names.isdisjoint(both) for both in zip(jobs, families, strict=True)]
    return replace(line, jobs=np.logical_and(own, allowed))
