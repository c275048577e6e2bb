"""The cells of a CSV file, a workbook or a data frame, as text, before any row has a meaning."""

import codecs
import csv
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeAlias, TypeGuard

from wellworn.errors import InputError
from wellworn.files.numbers import Notation, looks_numeric
from wellworn.files.sheets import frame_rows, workbook_rows
from wellworn.files.text import PathLike, read_text, suffix_of

Source: TypeAlias = Any
"""A path, a pandas or Polars frame, or a mapping from title to column."""
Row: TypeAlias = tuple[int, list[str]]
"""A line number and its cells, trimmed."""

HEAD_ROWS = 50
MAX_LINES = 1_000_100
DELIMITERS = "\t;|,"  # A comma comes last, because it also stands inside numbers and names.
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_ESCAPED = tuple(f"'{start}" for start in (*FORMULA_STARTS, "'"))
_BLANK = " \t\r\n\u00a0\u200b\ufeff\x1a"


@dataclass(frozen=True, slots=True)
class Dialect:
    """How a file was saved. Whatever is left out is told from the file."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"there is no encoding named {self.encoding!r}") from None
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}")
        if self.delimiter in ("\\t", "tab"):  # A shell makes the character itself hard to type.
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"delimiter must be one character, not {self.delimiter!r}")


@dataclass(frozen=True)
class Grid:
    source: str
    rows: Callable[[], Iterable[Row]]
    """The rows that are not empty, read afresh at each call so that a matrix is never all text."""
    delimiter: str | None = None
    decimal: str | None = None
    unit: str = "row"
    """What the numbers in messages count."""

    @cached_property
    def head(self) -> list[Row]:
        return list(islice(self.rows(), HEAD_ROWS))

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.source}, {self.unit} {line}: {cause}")

    def notation(self, cells: Iterable[str]) -> Notation:
        if self.decimal:
            return Notation(self.decimal)
        # Spreadsheets separate by semicolons where the decimal mark is a comma.
        return Notation.of(cells, point_expected=self.delimiter != ";")


def is_text_file(source: Source) -> bool:
    return is_path(source) and suffix_of(source) not in WORKBOOKS + OTHER_WORKBOOKS


def is_path(source: Source) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def read_grid(source: Source, titles: Iterable[str] = (), dialect: Dialect | None = None) -> Grid:
    """`titles` are those that the header may hold. They tell the delimiter or the sheet."""
    dialect = dialect or Dialect()
    if is_text_file(source):
        return text_grid(str(source), read_text(source, dialect.encoding), titles, dialect)
    if not is_path(source):
        name, rows = "the table", _filled(frame_rows(source))
    elif suffix_of(source) in WORKBOOKS:
        known = set(map(plain, titles))
        sheet = workbook_rows(source, dialect.sheet, lambda cells: count_titles(cells, known) > 0)
        name, rows = str(source), _filled(sheet)
    else:
        raise InputError(f"{source}: this kind of workbook cannot be read; save it as xlsx or CSV")
    return _not_empty(Grid(name, rows.__iter__, decimal=dialect.decimal))


def text_grid(name: str, text: str, titles: Iterable[str], dialect: Dialect) -> Grid:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"{name}: there are more than the limit of {MAX_LINES:,} lines")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)  # One name, however its accents were typed.
    delimiter = dialect.delimiter
    if declared := _SEPARATOR_LINE.match(text):
        delimiter, text = delimiter or declared[1], text[declared.end() - 1 :]
    delimiter = delimiter or _delimiter(text, set(map(plain, titles)))
    rows = partial(_csv_rows, name, text, delimiter)
    return _not_empty(Grid(name, rows, delimiter, dialect.decimal, "line"))


def plain(title: str) -> str:
    """A title without its case, accents, punctuation and unit: "Latitude (°)" is "latitude"."""
    bare = re.sub(r"(?<=\w)\s*[(\[].*[)\]]\s*$", "", title)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare.casefold())))


def count_titles(cells: Iterable[str], titles: Collection[str]) -> int:
    return len({plain(cell) for cell in cells if not cell[:1].isdigit()}.intersection(titles))


def _not_empty(grid: Grid) -> Grid:
    if not grid.head:
        raise InputError(f"{grid.source}: there is nothing in it")
    return grid


def _filled(rows: Iterable[list[str]]) -> list[Row]:
    return [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]


def _csv_rows(name: str, text: str, delimiter: str) -> Iterator[Row]:
    lines = map(re.Match.group, _LINE.finditer(text))
    if delimiter == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    escapes = "'" in text and any(mark in text for mark in _ESCAPED)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip(_BLANK) for cell in row]
            if escapes:  # The apostrophe that keeps a spreadsheet from running a name.
                cells = [cell[1:] if cell.startswith(_ESCAPED) else cell for cell in cells]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: a quote is out of place ({error})") from None


def _delimiter(text: str, titles: Collection[str]) -> str:
    """The one that shows the most known titles, and then splits the most rows."""

    def head(delimiter: str) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(InputError):
            for _, cells in islice(_csv_rows("", text, delimiter), HEAD_ROWS):
                rows.append(cells[:HEAD_ROWS])
        return rows

    def merit(delimiter: str) -> tuple[int, int, int]:
        rows = head(delimiter)
        known = max((count_titles(cells, titles) for cells in rows), default=0)
        return known, sum(len(cells) > 1 for cells in rows), len(rows)

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    if not merits[best][1]:  # Spaces separate only numbers, since names hold them too.
        last = head(" ")[-1:]
        if last and len(last[0]) > 1 and all(map(looks_numeric, last[0][1:])):
            return " " if len(last[0]) > 2 or looks_numeric(last[0][0]) else best
    return best
