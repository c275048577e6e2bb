"""The page and the workbook of a schedule: a summary by line, and each line's sheet."""

from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.core.display import counted
from wellworn.core.named import Rows
from wellworn.core.result import Result
from wellworn.core.times.writing import clock_text
from wellworn.plans.reports.report import Lane, Report, by_lane, name_heading, plain_report
from wellworn.plans.table import LATE_BY, POSITION, REASON
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.formats.plan_table import (
    CLEANING,
    TIME_LEFT,
    length_text,
    moment,
    moment_text,
    plan_table,
    row_noun,
)
from wellworn.scheduling.model.shop import Shop
from wellworn.scheduling.progress import progress_notes

MOST_LISTED = 10


def summary(shop: Shop, timetable: Timetable, rows: Rows) -> str:
    """How these jobs fare, such as "12 jobs, 2 late, changeovers 45 min, ends 15:30"."""
    parts = [counted(len(rows), row_noun(shop))]
    if len(rows) and shop.has_due_dates:
        late = int(np.count_nonzero(timetable.tardiness[rows]))
        total = length_text(shop.clock, timetable.tardiness[rows].sum())
        parts.append(f"{late:,} late by {total}{' in all' * (late > 1)}" if late else "none late")
    if changeovers := timetable.changeover[rows].sum():
        parts.append(f"changeovers {length_text(shop.clock, changeovers)}")
    if shop.duration[rows].any():
        parts.append(f"ends {moment_text(shop.clock, timetable.end[rows].max())}")
    return ", ".join(parts)


def report_of(
    shop: Shop, timetable: Timetable, result: Result[Any], title: str, subtitle: str
) -> Report:
    table, unit = plan_table(shop, timetable, result.unassigned), " (min)" * shop.clock.is_minutes
    ours = {t: t for t in table.columns if t not in ("line", REASON, *table.carried)}
    ours |= {
        title: title + unit
        for title in ("changeover", CLEANING, LATE_BY, TIME_LEFT)
        if title in ours
    }
    ours |= {POSITION: "#", "job": name_heading(result, "job")}
    if LATE_BY in ours:  # A blank makes the late jobs stand out.
        lateness = [late or None for late in table.ours[LATE_BY]]
        table = replace(table, ours={**table.ours, LATE_BY: lateness})
    report = plain_report(
        result,
        table,
        title=title,
        summary=subtitle,
        headings=ours | table.carried,
        names=["job", "line"],
        notes={"Under way": progress_notes(shop, timetable), "Late": _latest(shop, timetable)},
        most_listed=MOST_LISTED,
    )

    def lane(name: str, rows: Rows) -> Lane:
        caption, figures = summary(shop, timetable, rows), _figures(shop, timetable, rows)
        return Lane(name, len(rows), caption, figures, shared={"line": name})

    lanes = list(map(lane, shop.lines.names, timetable.plan))
    totals = _figures(shop, timetable, np.concatenate(timetable.plan))
    return by_lane(report, lanes, totals, ("line", row_noun(shop)))


def _figures(shop: Shop, timetable: Timetable, rows: Rows) -> dict[str, Any]:
    """A row of the summary."""
    figures: dict[str, Any] = {f"{row_noun(shop)}s": len(rows)}
    if not len(rows):
        return figures
    length, unit = (clock_text, " (h)") if shop.clock.is_minutes else (float, "")
    changeovers, tardiness = timetable.changeover[rows], timetable.tardiness[rows]
    if shop.duration.any():
        starts = np.where(changeovers, timetable.changeover_start[rows], timetable.start[rows])
        pauses = (own for job in rows.tolist() for own in timetable.pauses.get(job, ()))
        paused = sum(resumes - stop for stop, resumes in pauses)
        figures["start"] = moment(shop.clock, float(starts.min()))
        figures["end"] = moment(shop.clock, float(timetable.end[rows].max()))
        figures[f"running{unit}"] = length((timetable.end - timetable.start)[rows].sum() - paused)
    figures["changeovers"] = int(np.count_nonzero(changeovers))
    figures[f"changing over{unit}"] = length(changeovers.sum())
    if shop.has_due_dates:
        figures["late jobs"] = int(np.count_nonzero(tardiness))
        figures[f"late by{unit}"] = length(tardiness.sum())
    return figures


def _latest(shop: Shop, timetable: Timetable) -> list[str]:
    late = np.argsort(-timetable.tardiness, kind="stable")[: np.count_nonzero(timetable.tardiness)]
    lines = [
        f"{shop.jobs.texts[job]} on {shop.lines.names[timetable.line[job]]}: "
        f"due {moment_text(shop.clock, shop.due[job])}, "
        f"late by {length_text(shop.clock, timetable.tardiness[job])}"
        for job in late[:MOST_LISTED].tolist()
    ]
    more = len(late) - len(lines)
    return lines + [f"and {more:,} more, in red on the sheets of their lines"] * (more > 0)
