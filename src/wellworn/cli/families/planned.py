"""What the command does alike for tours, fleets and schedules, whose plans people also edit."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from wellworn.cli.families.family import EditedFamily
from wellworn.core.errors import naming
from wellworn.core.result import Result
from wellworn.plans.problem import PlanProblem

NAMES_SHOWN = 10


class Planned(EditedFamily):
    problem_type: ClassVar[Any]
    reader_type: ClassVar[Any]

    def __init__(self, **options: Any) -> None:
        self.reader = self.reader_type(**options)

    @abstractmethod
    def _days(self, file: str) -> Iterator[Any]:
        """The reader's data for each day of a table."""

    @abstractmethod
    def _plans(self, file: str, dated: bool) -> Iterator[tuple[Any, Any]]:
        """The reader's data for each plan of a table, with the names in each of its lanes."""

    @abstractmethod
    def _plan(self, file: str, problem: Any) -> Any:
        """The plan of a known problem, not yet checked."""

    def _solution(self, lanes: Any, problem: Any) -> Any:
        """The solution that the lanes from `_plans` stand for."""
        return lanes

    def read(self, file: str) -> list[Any]:
        return [self.problem_type.from_data(self.reader.read(file))]

    def keep_answers(self, file: str | None) -> None:
        self.reader.keep_answers(file)

    def read_days(self, file: str) -> list[Any]:
        return list(map(self.problem_type.from_data, self._days(file)))

    def read_plans(self, file: str, *, dated: bool) -> Iterator[tuple[Any, Any]]:
        for data, lanes in self._plans(file, dated):
            problem = self.problem_type.from_data(data)
            with naming(data.source):
                problem.review(plan := self._solution(lanes, problem))
            yield problem, plan

    def read_plan(self, file: str, problem: PlanProblem) -> Any:
        with naming(file):
            problem.review(plan := self._plan(file, problem))
        return plan

    def check_output(self, path: str, problem: PlanProblem) -> None:
        problem.writer().check(path)

    def summary(self, result: Result[Any]) -> str:
        assert isinstance(result.problem, PlanProblem)
        summary = result.problem.writer().summary(result)
        return f"{summary}, kept {result.changes.in_brief()}" if result.changes else summary

    def fields(self, result: Result[Any]) -> dict[str, Any]:
        lanes = {"routes": result.routes, "unassigned": result.unassigned}
        learned = [own._asdict() for own in result.learned_times]
        return lanes | self._table_and_costs(result) | {"learned_times": learned}

    def _table_and_costs(self, result: Result[Any]) -> dict[str, Any]:
        assert isinstance(result.problem, PlanProblem)
        has_plan = result.solution is not None or result.routes is not None
        writer = result.problem.writer()
        return {
            "table": _as_json(writer.table(result).columns) if has_plan else None,
            "costs": _as_json(writer.costs(result)) if has_plan else None,
        }

    def left_out(self, result: Result[Any]) -> list[str]:
        assert isinstance(result.problem, PlanProblem)
        return result.problem.writer().table(result).left_out_lines if result.unassigned else []

    def changes(self, result: Result[Any]) -> list[str]:
        return result.changes.lines(NAMES_SHOWN) if result.changes else []


def _as_json(value: Any) -> Any:
    """JSON has no dates, and no infinity for a leg that cannot be driven."""
    if isinstance(value, dict):
        return {key: _as_json(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(_as_json, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)
