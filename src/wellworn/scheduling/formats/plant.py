"""The tables that all of a plant's days share, and the lines that they and the options state."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from wellworn.core.column_report import ColumnReport
from wellworn.core.errors import InputError, naming, option
from wellworn.core.times.spans import Span
from wellworn.scheduling.fields import (
    CHANGEOVERS,
    CLEANING_FIELDS,
    CLEANINGS,
    DOWNTIME,
    LINES,
    RATES,
    ROUTINGS,
)
from wellworn.scheduling.formats.changeover_table import ChangeoverTable
from wellworn.scheduling.formats.job_columns import JobTable
from wellworn.scheduling.formats.line_columns import ANY, LineTable, hours_of, named_lines
from wellworn.scheduling.formats.plant_tables import (
    RateTable,
    with_cleaning,
    with_cleanings,
    with_downtime,
)
from wellworn.scheduling.formats.routings import RoutingTable
from wellworn.scheduling.formats.times import TimeReader
from wellworn.scheduling.model.shop import Line
from wellworn.scheduling.model.times import listed_spells
from wellworn.tables.field import titles_of
from wellworn.tables.form import Role
from wellworn.tables.grid import is_path
from wellworn.tables.matrices import ENDS, Matrix
from wellworn.tables.names import Spellings
from wellworn.tables.sheets import Sheets
from wellworn.tables.table import Table


class Plant:
    """Each table is read once, when it is first needed. One that is not given is None."""

    def __init__(self, sheets: Sheets, options: Mapping[str, Any]) -> None:
        self._sheets, self._options, self._tables = sheets, options, dict[str, Table]()

    @cached_property
    def changeovers(self) -> ChangeoverTable | None:
        if (source := self._options.get("matrix")) is None:
            return None
        grid = self._sheets.grid(CHANGEOVERS, source, titles_of(ENDS))
        return ChangeoverTable(grid, self._options)

    @property
    def matrix(self) -> Matrix | None:
        return self.changeovers.matrix if self.changeovers else None

    @cached_property
    def line_table(self) -> LineTable | None:
        if not is_table(self._options.get("lines")) or (table := self._table(LINES)) is None:
            return None
        with naming(table.source):
            return LineTable(table, self.matrix.names if self.matrix else ())

    @cached_property
    def routings(self) -> RoutingTable | None:
        return None if (table := self._table(ROUTINGS)) is None else RoutingTable(table)

    @cached_property
    def rates(self) -> RateTable | None:
        return None if (table := self._table(RATES)) is None else RateTable(table)

    @property
    def line_names(self) -> list[str]:
        """As far as they are known without a day's jobs."""
        if self.line_table:
            return self.line_table.names
        return [line.name for line in named_lines(self._options.get("lines"), ())]

    @property
    def spells(self) -> list[Span]:
        """All working hours that are given as text."""
        spells = [one for own in getattr(self.line_table, "spells", ()) for one in own]
        hours = self._options.get("hours")
        return spells + (listed_spells(hours or None) if isinstance(hours, str) else [])

    def reports(self) -> list[ColumnReport]:
        """But for that of the routings, whose columns each day takes."""
        tables = [self.line_table.table] if self.line_table else []
        tables += filter(None, map(self._table, (RATES, DOWNTIME, CLEANINGS)))
        return [*([self.matrix.report] if self.matrix else []), *(own.report() for own in tables)]

    def lines(self, jobs: JobTable, mentioned: Sequence[str], times: TimeReader) -> list[Line]:
        """With no table of them, they take the names that are `mentioned`, or that jobs have."""
        options, setups = self._options, self.matrix.names if self.matrix else ()
        known = Spellings([*jobs.names, *dict.fromkeys(jobs.families or ()), *setups])
        if self.line_table:
            lines = self.line_table.lines(known, times)
        else:
            cells = (own for own in dict.fromkeys(jobs.cells("pinned")) if own.lower() not in ANY)
            names = [name for cell in cells for name in Spellings(()).listed(cell)]
            names += self.rates.lines if self.rates else ()
            lines = named_lines(options.get("lines"), [*filter(None, mentioned), *names])
        if (hours := options.get("hours")) is not None:
            if isinstance(hours, str):
                hours = hours_of(listed_spells(hours or None), times)
            lines = [replace(line, hours=line.hours or hours) for line in lines]
        for key in options.keys() & {"start", "prefix"} if len(lines) > 1 else ():
            raise InputError(
                f"{option(key)} is for one line. With several, give each one's state in the table "
                f"of {option('lines')}, and the jobs that have begun as {option('done')}"
            )
        if (start := options.get("start")) is not None:
            lines = [replace(lines[0], first=known.spelt(str(start)))]
        return self._with_upkeep(lines, times)

    def _with_upkeep(self, lines: list[Line], times: TimeReader) -> list[Line]:
        """The lines with their cleaning, and with the stops in the table of downtime."""
        for key in CLEANING_FIELDS.keys() & self._options:
            lines = [replace(line, **{key: times.moment(self._options[key])}) for line in lines]
        if own := self.line_table:
            lines = with_cleaning(lines, own.table, own.name_title, times)
        if (table := self._table(CLEANINGS)) is not None:
            table.used.clear()
            lines = with_cleanings(lines, table, times)
        if (table := self._table(DOWNTIME)) is not None:
            table.used.clear()
            lines = with_downtime(lines, table, times, self._all_line_names)
        return lines

    @property
    def _all_line_names(self) -> list[str]:
        """Also of those that do not work today, or that none of today's products needs."""
        if self.line_table and (table := self._table(LINES)):
            return list(table.columns[self.line_table.name_title])
        cells = self.routings.lines if self.routings else ()
        return [name for cell in cells for name in Spellings(()).listed(cell)]

    def _table(self, role: Role) -> Table | None:
        if role.key in self._options and role.key not in self._tables:
            titles = titles_of(role.fields.values())
            table = self._sheets.read(role, self._options[role.key], titles)
            self._sheets.require_named(role, [table], role.fields)
            self._tables[role.key] = table
        return self._tables.get(role.key)


def is_table(given: object) -> bool:
    return is_path(given) or isinstance(given, Mapping) or hasattr(given, "columns")
