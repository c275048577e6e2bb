"""Surveying a table of addresses with coordinates, such as those of OpenAddresses."""

import csv
import gzip
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from wellworn.addresses.columns import TITLES, address_columns
from wellworn.addresses.numbers import POSTCODE
from wellworn.addresses.survey import Stated, Survey
from wellworn.core.errors import InputError
from wellworn.tables.frames import frame_rows
from wellworn.tables.grid import DELIMITERS, Source, is_path, read_grid
from wellworn.tables.limits import HEAD_ROWS
from wellworn.tables.text import suffix_of
from wellworn.tables.titles import plain

LATITUDES, LONGITUDES = ("lat", "latitude", "y"), ("lon", "lng", "long", "longitude", "x")
NUMBERS, LETTERS = ("number", "numero", "nummer", "nr", "no"), ("rep",)
DISTRICTS, REGIONS = ("district",), ("region", "state", "province")
STREAMED_BYTES = 20_000_000
"""A larger CSV file is read line by line, so it may have any length but must be UTF-8."""
FRAME_ROWS = 20_000
PACKING = 5
"""About how much smaller gzip makes it."""
GEOJSON_TITLES = ("number", "street", "postcode", "city", "district", "region")

_NUMBER_LAST = re.compile(r"(?P<street>\D.*?) (?P<number>\d+(?: ?[a-zA-Z]|[-/]\d+)?)")
_NUMBER_FIRST = re.compile(r"(?P<number>\d+(?:[a-zA-Z]| bis|[-/]\d+)?) (?P<street>.+)")


def survey_table(source: Source) -> Survey:
    rows, survey = _rows(source), Survey()
    header = next((row for row in islice(rows, HEAD_ROWS) if _columns(row)), None)
    if header is None:
        raise InputError("a table of addresses needs a header with street, lat and lon")
    cells_of, padding = itemgetter(*_columns(header)), [""] * (len(header) + 1)
    is_in_one_cell = _columns(header)[3] == -1

    @cache
    def stated(postcode: str, town: str, district: str, region: str) -> Stated:
        survey.regions.update(filter(None, (district, region)))
        return Stated(postcode.strip(), town.strip() or district.strip())

    for row in rows:
        lat, lon, street, number, letter, *where = cells_of(row + padding)
        if street and (point := _point(lat, lon)):
            if is_in_one_cell:
                street, number, where[:2] = _split(street, *where[:2])
            survey.add(street, f"{number} {letter}".strip(), *point, stated(*where))
    return survey


def _columns(header: Sequence[str]) -> list[int]:
    """Where each fact stands in a row, or -1. It is empty unless this is a header."""
    bare, parts = list(map(plain, header)), address_columns(header)

    def column(titles: Iterable[str] = (), part: str = "") -> int:
        found = [header.index(title) for title in parts if parts[title] == part]
        return next(iter(found + [bare.index(title) for title in titles if title in bare]), -1)

    columns = [column(LATITUDES), column(LONGITUDES), column(part="street")]
    if -1 in columns:
        return []
    columns += [column(NUMBERS, "number"), column(LETTERS, "letter")]
    return [
        *columns,
        column(part="postcode"),
        column(part="town"),
        *map(column, (DISTRICTS, REGIONS)),
    ]


def _point(lat: str, lon: str) -> tuple[float, float] | None:
    """A register has gaps. A row with no place on Earth, or at 0 and 0, is one."""
    try:
        point = float(lat.replace(",", ".")), float(lon.replace(",", "."))
    except ValueError:
        return None
    return point if abs(point[0]) <= 90 and abs(point[1]) <= 180 and any(point) else None


def _split(address: str, postcode: str, town: str) -> tuple[str, str, list[str]]:
    """The street, the number and the rest of an address that stands in one cell."""
    first, _, rest = address.partition(",")
    found = _NUMBER_LAST.fullmatch(first.strip()) or _NUMBER_FIRST.fullmatch(first.strip())
    if code := POSTCODE.search(rest.lower()):
        postcode, rest = postcode or code[0].upper(), rest[: code.start()] + rest[code.end() :]
    town = town or next(filter(None, map(str.strip, rest.split(","))), "")
    street, number = (found["street"], found["number"]) if found else (first, "")
    return street, number, [postcode, town]


def _rows(source: Source) -> Iterator[list[str]]:
    if hasattr(source, "columns"):  # As text, a whole data frame would take several times its size.
        for start in range(0, len(source), FRAME_ROWS):
            yield from islice(frame_rows(source[start : start + FRAME_ROWS]), bool(start), None)
        return
    suffix = suffix_of(source) if is_path(source) else ""
    is_packed = is_path(source) and str(source).lower().endswith(".gz")
    size = Path(source).stat().st_size * (PACKING if is_packed else 1) if suffix else 0
    is_large = suffix in (".csv", ".tsv", ".txt") and size > STREAMED_BYTES
    if suffix != ".geojson" and not is_large:
        yield from (cells for _, cells in read_grid(source, [*TITLES, *LATITUDES]).rows())
        return
    opener = gzip.open if is_packed else open
    try:
        with opener(source, "rt", encoding="utf-8-sig", newline="") as file:
            if is_large:
                first = file.readline()
                yield from csv.reader(
                    chain([first], file), delimiter=max(DELIMITERS, key=first.count)
                )
            else:
                yield ["lon", "lat", *GEOJSON_TITLES]
                yield from map(_feature, filter(str.strip, file))
    except (ValueError, LookupError, TypeError, EOFError, csv.Error):
        form = "CSV in UTF-8" if is_large else "GeoJSON with one address a line"
        raise InputError(f"it cannot be read as {form}") from None


def _feature(line: str) -> list[str]:
    feature = json.loads(line)
    point = (feature["geometry"] or {"coordinates": ["", ""]})["coordinates"][:2]
    return [str(own or "") for own in (*point, *map(feature["properties"].get, GEOJSON_TITLES))]
