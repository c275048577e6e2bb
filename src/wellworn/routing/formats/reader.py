"""What the readers of tours and fleets share: from a file to the arguments of a problem."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from wellworn.addresses.finder import Addresses
from wellworn.core.errors import Place, naming
from wellworn.plans.table import Aside
from wellworn.plans.violation import Violation
from wellworn.routing.fields.forms import READING
from wellworn.routing.formats.plan_order import without_unplanned
from wellworn.routing.formats.site_reader import SiteReader
from wellworn.routing.formats.stop_columns import is_written_plan
from wellworn.routing.model.sites import Sites
from wellworn.tables.grid import Grid, Source, is_text_file
from wellworn.tables.reader import Found, Reader
from wellworn.tables.table import Table
from wellworn.tables.text import read_text
from wellworn.tables.titles import mentions

if TYPE_CHECKING:
    from wellworn.routing.formats.order_tables import OrderLines
    from wellworn.routing.formats.progress import Happened
    from wellworn.routing.formats.vroom_day import VroomDay


@dataclass(frozen=True)
class ProblemData(Found):
    """What a `Tour` or a `Fleet` is built from."""

    sites: Sites
    arguments: dict[str, Any]
    is_benchmark: bool = False
    vroom: "VroomDay | None" = None
    faults: Sequence[Violation] = ()
    """Where a history's day had other vehicles than the options say."""
    happened: "Happened | None" = None
    lines: "OrderLines | None" = None
    """For a day with orders. Then `sites` only names its lines, and the rules are by line."""
    aside: Mapping[str, Aside] = field(default_factory=dict)
    """The lines of those that are `set_aside`."""

    @property
    def customers(self) -> Sites:
        """The sites, each once."""
        if not self.lines:
            return self.sites
        own = self.sites
        return replace(self.lines.sites, sources=own.sources, load_titles=own.load_titles)

    @property
    def site_of(self) -> dict[str, str]:
        """The site of each name that a plan may have."""
        names = self.sites.texts
        return dict(zip(names, self.lines.site_names if self.lines else names, strict=True))


class ProblemReader(Reader[ProblemData]):
    is_fleet: ClassVar[bool] = False

    def __init__(self, **options: Any) -> None:
        if options.get("roads") is not None:
            from wellworn.routing.travel.roads.network import Roads

            options["roads"] = Roads.of(options["roads"])
            if options.get("addresses") is None:
                options["addresses"] = options["roads"].file
        if options.get("addresses") is not None:
            options["addresses"] = Addresses.of(options["addresses"])
        super().__init__(**options)
        self.given = {key: value for key, value in self.options.items() if key not in READING}
        """The options that say something of the problem, and not of where to find it."""
        self.sites = SiteReader(self.sheets)

    def read(self, source: Source) -> ProblemData:
        text = read_text(source, self.options.get("encoding")) if is_text_file(source) else None
        if text is not None:
            with naming(source):
                if data := self._from_benchmark(str(source), text):
                    return self._completed(data, source, Place.of(source))
        grid = self.sites.grid(source, text=text)
        reader = self.for_day(grid, source)
        if data := reader._from_matrix(grid):
            return reader._completed(data, source, grid.source)
        return reader.from_table(reader.day_table(reader.table(grid)), source)

    def files(self, source: Source) -> list[Path]:
        addresses = self.options.get("addresses")
        return super().files(source) + ([addresses.file] if addresses and addresses.file else [])

    def shared_tabs(self, grid: Grid) -> dict[str, list[str]]:
        tabs = super().shared_tabs(grid)
        if "sites" in tabs and self.sites.lists_positions(grid):
            # Beside a day with its own places, another tab with places may be another day.
            tabs["sites"] = [tab for tab in tabs["sites"] if mentions(tab, self.form.roles[1].tabs)]
        return {key: names for key, names in tabs.items() if names}

    def table(self, grid: Grid) -> Table:
        return self.sites.table(grid)

    def from_table(self, table: Table, source: Source, *, planned: bool = False) -> ProblemData:
        """A `planned` table lists visits in their order, and not orders."""
        if is_written_plan(table):
            table = without_unplanned(table, planned=planned)
        return self._completed(
            self._from_stops(self.sites.named(table), planned), source, table.source
        )

    @abstractmethod
    def _from_benchmark(self, source: str, text: str) -> ProblemData | None:
        """None unless the text is in a format such as TSPLIB."""

    @abstractmethod
    def _from_stops(self, table: Table, planned: bool) -> ProblemData: ...

    def _from_matrix(self, grid: Grid) -> ProblemData | None:
        if self.sites.lists_stops(grid):
            return None
        sites, report = self.sites.matrix(grid)
        return ProblemData(sites, {}, reports=[report])

    def _with_options(self, data: ProblemData) -> ProblemData:
        """Options overrule the file."""
        return replace(data, arguments=data.arguments | self.given)

    def _completed(self, data: ProblemData, source: Source, place: Place) -> ProblemData:
        sites = replace(data.sites, sources=self.files(source))
        arguments = {"label": self.label(source), **data.arguments}
        with naming(place):
            return self._with_options(replace(data, sites=sites, arguments=arguments, source=place))
