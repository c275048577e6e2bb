"""The outputs of a schedule."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from wellworn.core.display import counted
from wellworn.core.result import Result
from wellworn.plans.line_order import starts_in
from wellworn.plans.reports.report import Report
from wellworn.plans.table import PlanTable
from wellworn.plans.violation import broken_rules, verdict
from wellworn.plans.writer import Picture, PlanWriter, fullest_plan
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.formats import plan_report
from wellworn.scheduling.formats.gantt import Gantt
from wellworn.scheduling.formats.plan_table import plan_table, row_noun
from wellworn.scheduling.model.shop import Shop
from wellworn.scheduling.model.solutions import plan_of, solution_of

CHART_HINT = "Point at a job to see it, or click to go to its row. Hold Ctrl and scroll to zoom."


class ScheduleWriter(PlanWriter):
    text_suffixes = (".json",)

    def __init__(self, shop: Shop, label: str) -> None:
        self._shop, self._title, self.sources = shop, label or "Schedule", shop.jobs.sources

    def summary(self, result: Result[Any]) -> str:
        shop, timetable = self._shop, self._timetable(result)
        rows = np.concatenate(timetable.plan)
        jobs, *rest = plan_report.summary(shop, timetable, rows).split(", ", 1)
        left_out = len(result.unassigned)
        rest += [f"{counted(left_out, row_noun(shop))} left out"] * bool(left_out)
        if shop.routings:
            jobs = f"{counted(len({shop.routings.job[row] for row in rows}), 'job')} in {jobs}"
        rest += verdict(timetable.violations, "unknown" if left_out else result.status)
        return ", ".join([f"{jobs} on {counted(len(shop.lines), 'line')}", *rest])

    def table(self, result: Result[Any]) -> PlanTable:
        return plan_table(self._shop, self._timetable(result), result.unassigned)

    def costs(self, result: Result[Any]) -> dict[str, float]:
        return self._timetable(result).costs

    def report(self, result: Result[Any]) -> Report:
        timetable, summary = self._timetable(result), self.summary(result)
        return plan_report.report_of(self._shop, timetable, result, self._title, summary)

    def plot(self, result: Result[Any], axes: Any) -> Any:
        return Gantt(self._shop, self._timetable(result)).plot(self._heading(result), axes)

    def render(self, result: Result[Any], form: str) -> bytes:
        return Gantt(self._shop, self._timetable(result)).render(form, self._heading(result))

    def page_picture(self, result: Result[Any]) -> Picture:
        svg = Gantt(self._shop, self._timetable(result), linked=True).render("svg")
        return Picture(svg.decode(), "timeline", CHART_HINT)

    def text(self, result: Result[Any], path: Path) -> str:
        shop, timetable = self._shop, self._timetable(result)
        table = plan_table(shop, timetable, {}).columns
        rows = zip(*table.values(), strict=True)
        fields = {
            "status": result.status,
            "objective": shop.objective,
            "cost": timetable.cost,
            "costs": timetable.costs,
            "lines": list(shop.lines.names),
            "solution": (solution := solution_of(shop, timetable.plan)),
            **({"not_before": times} if (times := starts_in(solution)) else {}),
            "unassigned": dict(result.unassigned),
            "broken": [
                {"rule": fault.rule, "line": fault.line, "job": fault.job, "message": fault.message}
                for fault in broken_rules(timetable.violations)
            ],
            "jobs": [dict(zip(table, row, strict=True)) for row in rows],
        }
        return json.dumps(fields, default=str) + "\n"

    def _timetable(self, result: Result[Any]) -> Timetable:
        return check(self._shop, plan_of(self._shop, fullest_plan(result)))

    def _heading(self, result: Result[Any]) -> str:
        return f"{self._title}: {self.summary(result)}"
