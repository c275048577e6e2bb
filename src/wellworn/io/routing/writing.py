"""A handout in the format that a file's suffix names."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from wellworn.core.extras import require
from wellworn.io import naming, replacing, write_table, write_text
from wellworn.io.routing.handout import Handout, require_degrees
from wellworn.io.text import PathLike
from wellworn.io.writing import check_target, refuse_inputs
from wellworn.routing.model.sites import Sites

SUFFIXES = (".csv", ".xlsx", ".geojson", ".gpx", ".png", ".svg", ".html")

_COUNT = re.compile(r"|0|-?[1-9][0-9]{0,9}")


def check_output(path: PathLike, sites: Sites, suffixes: Collection[str] = SUFFIXES) -> None:
    """Raise now whatever would stop the write, so that no search is spent in vain."""
    suffix = Path(path).suffix.lower()
    refuse_inputs([path], sites.sources)
    check_target(path, suffixes)
    with naming(path):
        if suffix in (".geojson", ".gpx"):
            require_degrees(sites, "this format")
        elif suffix in (".png", ".svg", ".html"):
            require("matplotlib", extra="plot")


def write_handout(handout: Handout, path: PathLike) -> None:
    suffix = Path(path).suffix.lower()
    if suffix in (".csv", ".xlsx"):
        table = handout.table.items()
        write_table(path, {t: cells if t == "name" else _counts(cells) for t, cells in table})
    elif suffix in (".geojson", ".gpx"):
        from wellworn.io.routing.geodata import geojson_text, gpx_text

        write_text(path, gpx_text(handout) if suffix == ".gpx" else geojson_text(handout))
    elif suffix == ".html":
        from wellworn.io.routing.page import page_text

        write_text(path, page_text(handout))
    else:
        from wellworn.io.routing.pictures import render

        with replacing(path) as scratch:
            scratch.write_bytes(render(handout, suffix[1:]))


def _counts(cells: Sequence[Any]) -> Sequence[Any]:
    """A column of whole numbers goes into a workbook as numbers, which can be added up."""
    if all(isinstance(cell, str) and _COUNT.fullmatch(cell) for cell in cells):
        return [int(cell) if cell else None for cell in cells]
    return cells
