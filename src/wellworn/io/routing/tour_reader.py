"""Tours from files and data frames."""

from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from wellworn.core.errors import InputError
from wellworn.io import Grid, Source, naming, read_text
from wellworn.io.grid import is_path, is_text_file
from wellworn.io.report import ColumnReport
from wellworn.io.routing.layout import Layout
from wellworn.io.routing.reading import SiteReader
from wellworn.io.routing.stops import PLAN_TITLES
from wellworn.io.routing.tsplib import Tsplib, is_tsplib
from wellworn.routing.model.sites import Sites
from wellworn.tour import Tour

AnyTour = TypeVar("AnyTour", bound=Tour)

SHAPE_OPTIONS = ("start", "end", "closed", "prefix", "label")
LAYOUT_OPTIONS = tuple(field.name for field in fields(Layout))


def read_tour(cls: type[AnyTour], path: Source, **options: Any) -> AnyTour:
    return TourReader(**options).read_as(cls, path)


class TourReader:
    """Reads many days with one set of options. An option that is None is not given."""

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - {*SHAPE_OPTIONS, *LAYOUT_OPTIONS}:
            known = ", ".join(SHAPE_OPTIONS + LAYOUT_OPTIONS)
            raise InputError(f"there is no option {min(unknown)!r}; there are {known}")
        self.shape = {key: options[key] for key in SHAPE_OPTIONS if options.get(key) is not None}
        if (prefix := self.shape.get("prefix")) is not None:
            if isinstance(prefix, str) or not isinstance(prefix, Iterable):
                raise InputError(f"prefix must be a list of names, not {prefix!r}")
            self.shape["prefix"] = list(prefix)
        self.sites = SiteReader(Layout(**{key: options.get(key) for key in LAYOUT_OPTIONS}))

    def open(self, source: Source) -> Tsplib | Grid:
        layout = self.sites.layout
        encoding = layout.dialect(layout.sheet).encoding
        text = read_text(source, encoding) if is_text_file(source) else None
        if text is not None and is_tsplib(text):
            return Tsplib.parse(str(source), text)
        return self.sites.grid(source, layout.sheet, text)

    def read(self, source: Source) -> Tour:
        return self.read_as(Tour, source)

    def read_as(self, cls: type[AnyTour], source: Source) -> AnyTour:
        opened = self.open(source)
        with naming(opened.source):
            if isinstance(opened, Grid):
                sites, reports = self.sites.read(opened, *self.ends(self.shape))
            elif self.sites.joins or self.sites.layout.forbidden is not None:
                raise InputError("a TSPLIB file takes no sites, matrix or forbidden value")
            else:
                sites, reports = opened.sites(), []
            return self.build(cls, sites, reports, source, self.shape)

    def build(
        self,
        cls: type[AnyTour],
        sites: Sites,
        reports: list[ColumnReport],
        source: Source,
        shape: dict[str, Any],
    ) -> AnyTour:
        columns = dict(sites.columns)
        if all(title in columns for title in PLAN_TITLES if title != "name"):
            # The order and the legs of an earlier plan are no facts about its stops.
            columns = {title: cells for title, cells in columns.items() if title not in PLAN_TITLES}
        sites = replace(sites, columns=columns, sources=self.sites.sources(source))
        label = Path(source).name if is_path(source) else ""
        tour = cls(sites, **{"label": label, "closed": sites.family is None, **shape})
        tour.column_reports = reports
        return tour

    @staticmethod
    def ends(shape: dict[str, Any]) -> tuple[list[str], list[str]]:
        """The names that a plan must begin and end with."""
        return _texts([shape.get("start"), *shape.get("prefix", ())]), _texts([shape.get("end")])


def _texts(names: Iterable[object]) -> list[str]:
    return [str(name) for name in names if name is not None]
