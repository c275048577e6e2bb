"""Writing a plan in the format that a file's suffix names."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from wellworn.core.errors import naming
from wellworn.core.extras import require
from wellworn.core.result import Result
from wellworn.plans.table import PlanTable
from wellworn.tables.text import PathLike
from wellworn.tables.writing import check_target, refuse_inputs, replacing, write_table, write_text

if TYPE_CHECKING:
    from wellworn.plans.reports.report import Report

DRAWN = (".png", ".svg", ".html")


class Picture(NamedTuple):
    svg: str
    kind: str
    """How the page treats it: as a "map", a "chart" or a "timeline"."""
    hint: str = ""
    """What stands below it on a screen."""


class PlanWriter(ABC):
    """The outputs of one problem's results. A family gives their content."""

    text_suffixes: Sequence[str]
    """The family's own formats, which `text` makes."""
    sources: Sequence[PathLike]
    """The files that the problem was read from, which no output may replace."""

    def check(self, path: PathLike) -> None:
        """Raise now whatever would stop the write, so that no search is spent in vain."""
        refuse_inputs([path], self.sources)
        check_target(path, (".csv", ".xlsx", *DRAWN, *self.text_suffixes))
        if Path(path).suffix.lower() in DRAWN:
            with naming(path):
                require("matplotlib", extra="plot")

    def write(self, result: Result[Any], path: PathLike) -> None:
        self.check(path)
        match suffix := Path(path).suffix.lower():
            case ".csv":
                write_table(path, self.table(result).columns)
            case ".xlsx":
                from wellworn.plans.reports.workbook import write_workbook

                write_workbook(path, self.report(result))
            case ".html":
                from wellworn.plans.reports.page import write_page

                write_page(path, self.report(result), *self.page_picture(result))
            case ".png" | ".svg":
                picture = self.render(result, suffix[1:])
                with replacing(path) as scratch:
                    scratch.write_bytes(picture)
            case _:
                write_text(path, self.text(result, Path(path)))

    @abstractmethod
    def summary(self, result: Result[Any]) -> str:
        """The plan in one line, with how much it leaves out."""

    @abstractmethod
    def table(self, result: Result[Any]) -> PlanTable: ...

    @abstractmethod
    def costs(self, result: Result[Any]) -> dict[str, float]:
        """What the plan costs, by kind."""

    @abstractmethod
    def report(self, result: Result[Any]) -> "Report": ...

    @abstractmethod
    def plot(self, result: Result[Any], axes: Any) -> Any:
        """The axes, with the plan drawn on them."""

    @abstractmethod
    def render(self, result: Result[Any], form: str) -> bytes:
        """The plan's picture with its title, as "png" or "svg"."""

    @abstractmethod
    def page_picture(self, result: Result[Any]) -> Picture: ...

    @abstractmethod
    def text(self, result: Result[Any], path: Path) -> str:
        """The content of a file with one of the `text_suffixes`."""


def fullest_plan(result: Result[Any]) -> Any:
    """The solution or, where there is none, the fullest plan that was found."""
    return result.routes if result.solution is None else result.solution
