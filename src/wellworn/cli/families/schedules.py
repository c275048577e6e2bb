"""The jobs of one or more production lines in each file."""

from collections.abc import Iterator, Sequence
from typing import Any

from wellworn.cli.families.planned import Planned
from wellworn.core.column_report import ColumnReport
from wellworn.core.display import Columns
from wellworn.core.result import Result
from wellworn.learning.stamps import Report
from wellworn.plans.line_order import starts_in
from wellworn.plans.table import LATE_BY
from wellworn.scheduling.formats import history
from wellworn.scheduling.formats.plan_order import OWN_TITLES, is_written_plan
from wellworn.scheduling.formats.plan_table import INTERRUPTED, OPERATION, STANDS
from wellworn.scheduling.formats.reader import ScheduleReader
from wellworn.scheduling.progress import progress_notes
from wellworn.scheduling.schedule import Schedule

ROLES_SHOWN = ("family", "due date")


class Schedules(Planned):
    problem_type, reader_type = Schedule, ScheduleReader

    def _days(self, file: str) -> Iterator[Any]:
        return history.read_days(file, self.reader)

    def _plans(self, file: str, dated: bool) -> Iterator[tuple[Any, Any]]:
        return history.read_plans(file, self.reader, dated=dated)

    def _plan(self, file: str, problem: Schedule) -> Any:
        return history.read_plan(file, problem.shop, self.reader)

    def read_times(self, file: str) -> tuple[list[Report], Sequence[ColumnReport]]:
        return history.read_times(file, self.reader, lambda own: Schedule.from_data(own).shop), []

    def is_written(self, file: str) -> bool:
        return is_written_plan(history.open_plan(file, self.reader).columns)

    def table(self, result: Result[Any]) -> Columns:
        assert isinstance(result.problem, Schedule)
        table, reports = result.table(), result.column_reports
        roles = reports[0].used if reports else {"due": "due date"}
        shown = {*OWN_TITLES, STANDS, INTERRUPTED}
        shown |= {OPERATION} if result.problem.shop.routings else set()
        shown |= {title for title, role in roles.items() if role in ROLES_SHOWN}
        if LATE_BY in table and result.problem.shop.clock.is_minutes:  # Whole, as the ends are.
            table[LATE_BY] = [late and float(round(late) or 1) for late in table[LATE_BY]]
        return {title: cells for title, cells in table.items() if title in shown}

    def remarks(self, result: Result[Any]) -> list[str]:
        day = result.problem
        assert isinstance(day, Schedule)
        return progress_notes(day.shop, day.timetable(result.routes)) if day.shop.runs else []

    def fields(self, result: Result[Any]) -> dict[str, Any]:
        assert isinstance(result.problem, Schedule)
        fields = {"objective": result.problem.shop.objective, **super().fields(result)}
        times = starts_in((result.routes or {}).values())
        return fields | {"not_before": times} if times else fields


FAMILY = Schedules
