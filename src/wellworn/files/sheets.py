"""Workbooks and data frames, whose cells have types, as rows of text."""

import datetime
import io
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

from wellworn.errors import InputError
from wellworn.extras import require
from wellworn.files.numbers import Exact
from wellworn.files.text import MAX_BYTES, PathLike, read_bytes


def workbook_rows(path: PathLike, sheet: str | None) -> list[list[str]]:
    openpyxl = require("openpyxl", extra="excel")
    data = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_BYTES:
            raise InputError(f"{path}: it unpacks to more than the limit of {MAX_BYTES:,} bytes")
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            chosen = _chosen_sheet(book, sheet, path)
            return [list(map(_cell_text, row)) for row in chosen.iter_rows()]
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
    columns = [list(frame[title]) for title in titles]
    index = getattr(frame, "index", None)
    # pandas keeps row names apart. Plain row numbers count only where they also head the columns.
    if index is not None and (index.name or index.dtype.kind not in "iu" or {*index} == {*titles}):
        titles, columns = [index.name, *titles], [list(index), *columns]
    if len(set(map(len, columns))) > 1:
        raise InputError("the columns of the table differ in length")
    for row in (titles, *zip(*columns, strict=True)):
        yield list(map(as_text, row))


def _chosen_sheet(book: Any, name: str | None, path: PathLike) -> Any:
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would drop rows.
    if name is not None:
        found = [sheet for sheet in book.worksheets if sheet.title.casefold() == name.casefold()]
    else:
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        found = [sheet for sheet in shown if any(map(any, sheet.values))] or shown[:1]
    if len(found) != 1:
        raise InputError(f"{path}: choose one of the sheets {book.sheetnames} with --sheet")
    return found[0]


def _cell_text(cell: Any) -> str:
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return Exact(str(cell.value).zfill(len(cell.number_format)))  # 7 that is shown as 007.
    return as_text(cell.value)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, Real) and not isinstance(value, bool):
        return Exact(str(value).removesuffix(".0"))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
