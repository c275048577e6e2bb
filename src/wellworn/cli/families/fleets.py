"""The routes of several vehicles in each file."""

from collections.abc import Iterator
from typing import Any

from wellworn.cli.families.family import Routing
from wellworn.core.display import Columns
from wellworn.core.result import Result
from wellworn.fleet import Fleet
from wellworn.io.routing import fleet_history as history
from wellworn.io.routing import plan_writing as writing
from wellworn.io.routing.fleet_reader import OPTIONS, FleetReader
from wellworn.io.routing.stops import is_plan_title
from wellworn.io.routing.writing import check_output


class Fleets(Routing):
    noun = "a fleet"
    options = OPTIONS

    def __init__(self, **options: Any) -> None:
        self._reader = FleetReader(**options)

    def read(self, file: str) -> list[Fleet]:
        return [self._reader.read(file)]

    def check_output(self, path: str, problem: Fleet) -> None:
        check_output(path, problem.sites, writing.FLEET_SUFFIXES)

    def table(self, result: Result[Any]) -> Columns:
        table = result.table()
        return {title: table[title] for title in table if is_plan_title(title) and title != "role"}

    def summary(self, result: Result[Any]) -> str:
        assert isinstance(result.problem, Fleet)
        return writing.summary(result.problem.instance, result)

    def read_plans(self, file: str, *, dated: bool) -> Iterator[tuple[Fleet, Any]]:
        return history.read_plans(file, self._reader, dated=dated)

    def read_plan(self, file: str, problem: Fleet) -> Any:
        return history.read_plan(file, problem, self._reader)


FAMILY = Fleets
