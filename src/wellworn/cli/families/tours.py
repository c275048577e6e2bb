"""One route or one sequence of jobs in each file."""

from collections.abc import Iterator
from typing import Any

from wellworn.cli.families.family import Routing
from wellworn.core.display import Columns
from wellworn.core.result import Result
from wellworn.io.routing import plan_writing as writing
from wellworn.io.routing import tour_history as history
from wellworn.io.routing.stops import PLAN_TITLES
from wellworn.io.routing.tour_reader import LAYOUT_OPTIONS, SHAPE_OPTIONS, TourReader
from wellworn.io.routing.writing import check_output
from wellworn.tour import Tour


class Tours(Routing):
    noun = "a tour"
    options = SHAPE_OPTIONS + LAYOUT_OPTIONS

    def __init__(self, **options: Any) -> None:
        self._reader = TourReader(**options)

    def read(self, file: str) -> list[Tour]:
        return [self._reader.read(file)]

    def check_output(self, path: str, problem: Tour) -> None:
        check_output(path, problem.sites, writing.TOUR_SUFFIXES)

    def table(self, result: Result[Any]) -> Columns:
        table, family = result.table(), _tour(result).sites.family
        return {title: table[title] for title in (*PLAN_TITLES[:-1], family) if title in table}

    def summary(self, result: Result[Any]) -> str:
        return writing.summary(_tour(result).instance, result)

    def read_plans(self, file: str, *, dated: bool) -> Iterator[tuple[Tour, Any]]:
        return ((tour, tour.names) for tour in history.read_plans(file, self._reader, dated=dated))

    def read_days(self, file: str) -> list[Tour]:
        return list(history.read_plans(file, self._reader, checked=False))

    def read_plan(self, file: str, problem: Tour) -> Any:
        return history.read_plan(file, problem, self._reader)


def _tour(result: Result[Any]) -> Tour:
    assert isinstance(result.problem, Tour)
    return result.problem


FAMILY = Tours
