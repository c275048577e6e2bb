"""A grid with a header: columns that are found by their titles."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from wellworn.core.column_report import ColumnReport
from wellworn.core.display import some_of
from wellworn.core.errors import InputError, Place, option
from wellworn.tables.answers import IGNORE, Answers
from wellworn.tables.cells import clock_times, sample, stated
from wellworn.tables.delimited import Delimited, Row
from wellworn.tables.grid import Dialect, Grid, Source, read_grid
from wellworn.tables.header import known_or_first_header
from wellworn.tables.numbers import Notation, UnreadableError, looks_numeric
from wellworn.tables.titles import among, plain, words

MAX_ROWS = 1_000_000
TITLES_SHOWN = 40
TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt", "totaal", "totale")
"""What people call a last row that adds up the others."""


class NoRowsError(InputError):
    """A sheet that has only its header, as on a holiday."""


@dataclass(frozen=True)
class Table:
    grid: Grid
    columns: dict[str, Sequence[str]]
    """By title, in the file's order. Every cell is trimmed text."""
    lines: Sequence[int]
    """Where each row stands in the file."""
    used: dict[str, str] = field(default_factory=dict)
    """What each column was taken for, as a noun. A table's parts share this and the next three."""
    taken: dict[str, str] = field(default_factory=dict)
    """By the key of a field, the first column that it took."""
    ignored: set[str] = field(default_factory=set)
    """The columns that the user does not want taken for anything."""
    notes: dict[str, str] = field(default_factory=dict)
    """What else its report has to say, by topic."""
    answers: Answers = field(default_factory=dict)
    header: int | None = None
    """Which row of the grid's `head` the titles are."""
    locate: Callable[[int, str | None], Place] | None = None
    """Where the cell in a line and a column came from, if the table was joined from several."""
    grids: Mapping[str, Grid] = field(default_factory=dict)
    """By title, the file of each joined column that writes its numbers in a way of its own."""

    @classmethod
    def of(cls, grid: Grid, header: int | None) -> "Table":
        """The rows below `grid.head[header]`. With no header, titles are "column 1" and so on."""
        titles = [] if header is None else grid.head[header][1]
        first = 0 if header is None else header + 1
        _check_length(grid, first)
        rows = list(islice(grid.rows(), first, None))
        if not rows:
            raise NoRowsError("there are no rows below the header", at=grid.source)
        _check_width(grid, rows, len(titles or rows[0][1]))
        columns: dict[str, Sequence[str]] = {}
        padded = zip_longest(titles, *(cells for _, cells in rows), fillvalue="")
        for number, column in enumerate(padded, 1):
            if any(column):
                title = str(column[0]) or f"column {number}"
                columns[f"{title} ({number})" if title in columns else title] = column[1:]
        ignored = {title for title in columns if among(title, grid.answers.get(IGNORE, ()))}
        lines = [line for line, _ in rows]
        return cls(grid, columns, lines, ignored=ignored, answers=grid.answers, header=header)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def source(self) -> Place:
        return self.grid.source

    @property
    def repeated(self) -> set[str]:
        """The titles that stand twice in the header. Each later one has its column's number."""
        numbered = (re.fullmatch(r"(.+) \(\d+\)", title) for title in self.columns)
        return {match[1] for match in numbered if match and match[1] in self.columns}

    @property
    def titles(self) -> list[str]:
        """Those that a reader may take."""
        return [title for title in self.columns if title not in self.ignored]

    @property
    def unused(self) -> list[str]:
        return [title for title in self.titles if title not in self.used]

    @property
    def free(self) -> list[str]:
        """The unused columns that the user has not named for anything."""
        claimed = self.claimed
        return [title for title in self.unused if title not in claimed]

    @property
    def claimed(self) -> set[str]:
        """The columns that the user has named for some field."""
        return {title for key in self.answers if key != IGNORE for title in self.named(key) or ()}

    def titled(self, typed: str) -> str | None:
        """The title that the user means, in any case and punctuation, or without its unit."""
        if typed in self.columns:
            return typed
        alike = [title for title in self.columns if words(title) == words(typed) != []]
        alike = alike or [title for title in self.titles if plain(title) == plain(typed) != ""]
        if len(alike) > 1:
            raise self._ambiguous(alike, f"one called {typed!r}")
        return next(iter(alike), None)

    def named(self, key: str) -> list[str] | None:
        """The columns that the user named for a field. None leaves it to choose for itself."""
        if not (titles := self.answers.get(key)):
            return None if titles is None else []
        return list(dict.fromkeys(filter(None, map(self.titled, titles)))) or None

    def answer(self, key: str) -> str | None:
        """As `named`, for a field that takes one column. To take none is an empty title."""
        return None if (named := self.named(key)) is None else "".join(named[:1])

    def settled(self) -> dict[str, list[str]]:
        """The answers that concern this table's own columns, under their true titles."""
        found = {key: self.named(key) for key in self.answers if key != IGNORE}
        found[IGNORE] = [t for t in self.columns if among(t, self.answers.get(IGNORE, ()))]
        return {key: titles for key, titles in found.items() if titles is not None}

    def title_of(self, what: str | None) -> str | None:
        """The column that was taken for a field, given by its key or by its noun."""
        by_noun = (title for title, noun in self.used.items() if noun == what)
        return self.taken.get(what or "") or next(by_noun, None)

    def states(self, title: str) -> bool:
        """Whether a column has more than empty cells, zeros and "none"."""
        return bool(stated(self.columns[title]))

    def holds_amounts(self, title: str) -> bool:
        return any(map(looks_numeric, stated(self.columns[title])))

    def holds_times(self, title: str) -> bool:
        return clock_times(sample(self.columns[title]))

    def use(self, title: str, noun: str) -> str:
        self.used[title] = noun
        return title

    def report(self) -> ColumnReport:
        taken = self.used.keys() - (self.ignored - self.claimed)
        used = {title: self.used[title] for title in self.columns if title in taken}
        ignored = tuple(t for t in self.columns if t in self.ignored and t not in used)
        encoding = self.grid.encoding
        notes = tuple(self.notes.values())
        return ColumnReport(str(self.source), encoding, used, tuple(self.unused), ignored, notes)

    def grid_of(self, title: str) -> Grid:
        return self.grids.get(title, self.grid)

    def place(self, row: int, title: str | None = None) -> Place:
        return (self.locate or self.grid.place)(self.lines[row], title)

    def error(self, row: int, cause: str, remedy: str = "", title: str | None = None) -> InputError:
        return InputError(cause, remedy=remedy, at=self.place(row, title))

    def bad_cell(self, row: int, title: str, fault: str = "", remedy: str = "") -> InputError:
        """The error for one cell. `fault` follows its title and text, as "not a number" does."""
        cell = self.columns[title][row]
        cause = f"{title!r} is {repr(cell) if cell else 'empty'}"
        return self.error(row, f"{cause}, {fault}" if fault else cause, remedy, title)

    def find(self, what: str, spellings: Iterable[str], chosen: str | None = None) -> str | None:
        """The title that the user chose, or else the first of `spellings` that is there."""
        if chosen:
            if (title := self.titled(chosen)) is None:
                raise self.missing(repr(chosen))
            return title
        claimed, titles = self.claimed, dict[str, list[str]]()
        for title in self.titles:
            titles.setdefault(plain(title), []).extend([title] * (title not in claimed))
        found = next(filter(None, map(titles.get, map(plain, spellings))), [])
        if len(found) > 1:
            raise self._ambiguous(found, what)
        return next(iter(found), None)

    def _ambiguous(self, titles: Sequence[str], what: str) -> InputError:
        return InputError(
            f"each of the columns {', '.join(map(repr, titles))} could be the {what}",
            remedy=f"leave out the others with {option('ignore')}",
            at=self.source,
        )

    def require(self, what: str, spellings: Iterable[str], chosen: str | None = None) -> str:
        if (title := self.find(what, spellings, chosen)) is None:
            raise self.missing(f"for the {what}")
        return title

    def missing(self, which: str, remedy: str = "") -> InputError:
        titles = some_of(list(map(repr, self.columns)), TITLES_SHOWN)
        cause = f"there is no column {which} among {titles}"
        return InputError(cause, remedy=remedy, at=self.source)

    def texts(self, title: str, *, unique: bool = False) -> list[str]:
        """A column in which no cell may be empty."""
        cells = list(map(str, self.columns[title]))
        if not all(cells):
            raise self.bad_cell(cells.index(""), title)
        if unique and len(set(cells)) < len(cells):
            seen: dict[str, int] = {}
            for row, cell in enumerate(cells):
                if (first := seen.setdefault(cell, row)) != row:
                    cause = f"{cell!r} is in {self.grid.unit} {self.lines[first]} too"
                    raise self.error(row, cause, title=title)
        return cells

    def numbers(self, title: str, *, empty: float | None = None) -> NDArray[np.float64]:
        """A column of numbers. An empty cell is an error unless `empty` gives its value."""
        return self.matrix([title], empty=empty)[:, 0]

    def matrix(
        self, titles: Sequence[str], *, empty: float | None = None, thousands: bool = True
    ) -> NDArray[np.float64]:
        """Columns in one notation, side by side. Without `thousands`, any mark is a decimal one."""
        notation = self._notation(titles) if thousands else Notation(thousands=False)
        values = np.empty((len(self), len(titles)))
        for title, column in zip(titles, values.T, strict=True):
            cells = self.columns[title]
            column[:] = notation.parse(cells)
            for row in np.flatnonzero(np.isnan(column)).tolist():
                if cells[row] or empty is None:
                    raise self.bad_cell(row, title, cells[row] and "not a number")
                column[row] = empty
        return values

    def take(self, rows: Sequence[int]) -> "Table":
        columns: dict[str, Sequence[str]] = {
            title: [cells[row] for row in rows] for title, cells in self.columns.items()
        }
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def without(self, rows: Collection[int]) -> "Table":
        dropped = set(rows)
        return self.take([row for row in range(len(self)) if row not in dropped]) if rows else self

    def with_rows(self, rows: Sequence[Mapping[str, str]]) -> "Table":
        """With more rows at the end, each as cells by title. A new title makes a new column."""
        blank = [""] * len(self)
        columns: dict[str, Sequence[str]] = {
            title: [*self.columns.get(title, blank), *(row.get(title, "") for row in rows)]
            for title in dict.fromkeys(chain(self.columns, *rows))
        }
        last = max(self.lines, default=0)
        lines = [*self.lines, *range(last + 1, last + 1 + len(rows))]
        return replace(self, columns=columns, lines=lines)

    def followed_by(self, other: "Table") -> "Table":
        """With another file's rows at the end, as far as it has these columns."""
        blank, count = [""] * len(other), len(self)
        columns: dict[str, Sequence[str]] = {
            title: [*cells, *other.columns.get(title, blank)]
            for title, cells in self.columns.items()
        }

        def locate(row: int, title: str | None) -> Place:
            return self.place(row, title) if row < count else other.place(row - count, title)

        return replace(self, columns=columns, lines=range(count + len(other)), locate=locate)

    def groups(self, title: str) -> dict[str, "Table"]:
        """The rows for each value of a column."""
        rows: dict[str, list[int]] = {}
        for row, cell in enumerate(self.texts(title)):
            rows.setdefault(cell, []).append(row)
        return {cell: self.take(part) for cell, part in rows.items()}

    def apart(self) -> "Table":
        """The same cells, with a record of their own of what is taken."""
        used, taken, notes = {**self.used}, {**self.taken}, {**self.notes}
        return replace(self, used=used, taken=taken, ignored={*self.ignored}, notes=notes)

    def _notation(self, titles: Sequence[str]) -> Notation:
        columns = [self.columns[title] for title in titles]
        try:
            return self.grid_of(titles[0] if titles else "").notation(chain(*columns))
        except UnreadableError as error:
            title = next(title for title in titles if error.cell in self.columns[title])
            raise error.at(self.place(self.columns[title].index(error.cell), title)) from None


def read_table(
    source: Source,
    titles: Iterable[str] = (),
    dialect: Dialect | None = None,
    ignore: Sequence[str] = (),
) -> Table:
    """Read CSV, xlsx or a data frame. `titles` are those that may mark the header, in any case."""
    titles = list(titles)
    grid = read_grid(source, titles, dialect)
    grid.answers = {IGNORE: ignore}
    return Table.of(grid, known_or_first_header(grid, titles))


def _check_length(grid: Grid, first: int) -> None:
    """Counting lines takes a moment, where splitting them would take seconds."""
    text = grid.content
    if isinstance(text, Delimited) and len(text.lines) > MAX_ROWS:
        above = grid.head[first - 1][0] if first else 0
        if (count := text.count_filled(above + 1)) > MAX_ROWS:
            cause = f"{count:,} rows are more than the limit of {MAX_ROWS:,}"
            raise InputError(cause, at=grid.source)


def _check_width(grid: Grid, rows: list[Row], width: int) -> None:
    """In text, a cell too many means that a delimiter inside a cell has shifted the rest."""
    if grid.delimiter is None:
        return
    for line, cells in rows:
        if len(cells) > width and any(cells[width:]):
            raise grid.error(
                line,
                f"there are {len(cells)} cells for {width} columns",
                f"put quotes around any that holds {grid.delimiter!r}",
            )
