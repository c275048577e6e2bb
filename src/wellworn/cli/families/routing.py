"""How the command reads the plans of tours and fleets."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from wellworn.cli.families.planned import Planned
from wellworn.core.column_report import ColumnReport
from wellworn.learning.stamps import Report
from wellworn.routing.fields.forms import FLEET
from wellworn.routing.problem import RoutingProblem


class Routing(Planned):
    def _days(self, file: str) -> Iterator[Any]:
        from wellworn.routing.formats.history import read_days

        return read_days(file, self.reader)

    def _plans(self, file: str, dated: bool) -> Iterator[tuple[Any, Any]]:
        from wellworn.routing.formats.history import read_plans

        return read_plans(file, self.reader, dated=dated)

    def _plan(self, file: str, problem: RoutingProblem) -> Any:
        from wellworn.routing.formats.history import read_plan

        return read_plan(file, problem.instance, self.reader)

    def read_times(self, file: str) -> tuple[list[Report], Sequence[ColumnReport]]:
        if not self.reader.options.keys() <= FLEET.options.keys():
            return [], []  # Its tours are those of a machine.
        return self._stamps.read(file) or ([], [])

    @cached_property
    def _stamps(self) -> Any:
        from wellworn.routing.fleet import Fleet

        return Fleet.stamp_reader(**self.reader.options)

    def is_written(self, file: str) -> bool:
        from wellworn.routing.formats.history import is_written

        return is_written(file, self.reader)

    def _solution(self, lanes: Any, problem: RoutingProblem) -> Any:
        from wellworn.routing.formats.drivers import as_solution

        return as_solution(lanes, problem.instance)
