"""Workbooks and data frames, whose cells have types, as rows of text."""

import datetime
import io
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from numbers import Real
from typing import Any

from wellworn.errors import InputError
from wellworn.extras import require
from wellworn.files.numbers import Exact
from wellworn.files.text import PathLike, check_bytes, read_bytes

HEAD_ROWS = 50
"""How far down a header is looked for."""


def workbook_rows(
    path: PathLike, sheet: str | None, is_header: Callable[[list[str]], bool]
) -> list[list[str]]:
    """The sheet of that name, or else the only one that is filled, or that has a header."""
    from zipfile import ZipFile

    openpyxl = require("openpyxl", extra="excel")
    data = io.BytesIO(read_bytes(path))
    load = partial(openpyxl.load_workbook, data, read_only=True)
    try:
        check_bytes(path, sum(part.file_size for part in ZipFile(data).infolist()))
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = load(data_only=True)
            titles = _sheet_titles(book, sheet, is_header)
            if len(titles) != 1:
                raise InputError(f"{path}: choose one of the sheets {book.sheetnames} with --sheet")
            return _sheet_text(book[titles[0]], with_formulas=lambda: load()[titles[0]])
    except InputError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own checks through.
        raise InputError(f"{path}: this is not a readable xlsx workbook ({error})") from None


def frame_rows(frame: Any) -> Iterator[list[str]]:
    if not isinstance(frame, Mapping) and not hasattr(frame, "columns"):
        raise InputError(f"expected a path or a data frame, not a {type(frame).__name__}")
    titles = list(getattr(frame, "columns", frame))
    if len(set(titles)) < len(titles):
        raise InputError("two columns of the table have one title")
    if not all(isinstance(frame[title], Iterable) for title in titles):
        raise InputError("each column of the table must be a list")
    columns = [list(frame[title]) for title in titles]
    index = getattr(frame, "index", None)
    # pandas keeps row names apart. Plain row numbers count only where they also head the columns.
    if index is not None and (index.name or index.dtype.kind not in "iu" or {*index} == {*titles}):
        titles, columns = [index.name or "index", *titles], [list(index), *columns]
    if len(set(map(len, columns))) > 1:
        raise InputError("the columns of the table differ in length")
    for row in (titles, *zip(*columns, strict=True)):
        yield list(map(as_text, row))


def _sheet_titles(book: Any, name: str | None, is_header: Callable[[list[str]], bool]) -> list[str]:
    if name is not None:
        return [title for title in book.sheetnames if title.casefold() == name.casefold()]
    heads = {
        sheet.title: [list(map(_cell_text, row)) for row in islice(_rows(sheet), HEAD_ROWS)]
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    filled = [title for title, head in heads.items() if any(map(any, head))]
    headed = [title for title in filled if any(map(is_header, heads[title]))]
    return headed or filled or list(heads)[:1]


def _sheet_text(sheet: Any, with_formulas: Callable[[], Any]) -> list[list[str]]:
    """A formula that was never worked out is shown, so that it cannot pass for an empty cell."""
    cells = list(_rows(sheet))
    rows = [list(map(_cell_text, row)) for row in cells]
    if any(map(_lacks_value, chain.from_iterable(cells))):
        for cell in chain.from_iterable(_rows(with_formulas())):
            if cell.data_type == "f" and _lacks_value(cells[cell.row - 1][cell.column - 1]):
                rows[cell.row - 1][cell.column - 1] = str(cell.value)
    return rows


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would drop rows.
    return sheet.iter_rows()


def _lacks_value(cell: Any) -> bool:
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "row")


def _cell_text(cell: Any) -> str:
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return Exact(str(cell.value).zfill(len(cell.number_format)))  # 7 that is shown as 007.
    return as_text(cell.value)


def as_text(value: object) -> str:
    if isinstance(value, str):
        whole = value.encode(errors="replace").decode()  # Half an emoji could not be written.
        return unicodedata.normalize("NFC", whole.strip()).replace("\u00a0", " ")
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, Real) and not isinstance(value, bool):
        return Exact(str(value).removesuffix(".0"))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
