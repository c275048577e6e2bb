"""Jobs that an earlier plan has begun and today's list lacks, and the state that they leave.

Their rows are read from the plan, so that the day can be played through to now. Once the model
has dropped them, each line's state goes from plan to plan in a column of its own.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from wellworn.core.display import some_of
from wellworn.scheduling.formats.job_columns import JobTable
from wellworn.scheduling.formats.plan_order import jobs_of_written_plan, written_step
from wellworn.scheduling.formats.plan_table import LINE_STATE
from wellworn.scheduling.formats.times import TimeReader
from wellworn.scheduling.model.shop import Line
from wellworn.tables.table import Table

NAMES_SHOWN = 10
KEPT = ("name", "step", "family", "duration", "quantity", "pinned")
"""What still counts of a finished job. Its due date, waits and crews no longer do."""
_STATE = re.compile(r"(?:^|;) *(\S.*?) after ([^;]+?)(?:, (\d[^;,]*) since cleaning)? *(?=;|$)")


class LineState(NamedTuple):
    """What the finished jobs that a plan no longer has left on a line."""

    setup: str
    since_cleaning: str


def restore(jobs: JobTable, plan: Table, rows: Sequence[int]) -> None:
    """Add these rows of a written plan to the jobs, if it has the columns that state them."""
    table, step = jobs.table, written_step(plan)
    if not rows or not jobs.name_title or bool(step) != bool(jobs.step_title):
        return
    written = jobs_of_written_plan(plan.take(rows))
    columns = {**written.columns, jobs.name_title: written.columns["job"]}
    columns |= {jobs.step_title: written.columns[step]} if step and jobs.step_title else {}
    kept = {jobs.name_title, *filter(None, map(table.taken.get, KEPT))}
    if kept - {table.taken.get("pinned")} <= columns.keys():
        columns = {t: cells for t, cells in columns.items() if t in kept or t not in table.used}
        jobs.extend(replace(written, columns=columns))
        names = some_of([*dict.fromkeys(written.columns["job"])], NAMES_SHOWN)
        table.notes["finished"] = f"took as finished {names}, which only {plan.source} has"


def line_states(plan: Table) -> dict[str, LineState]:
    """By line, from a written plan's column of them."""
    states, cells = dict[str, LineState](), plan.columns.get(LINE_STATE, ())
    for cell in filter(None, dict.fromkeys(cells)):
        if _STATE.sub("", cell).strip("; "):
            remedy = "write it as 'L1 after red', or 'L1 after red, 90 min since cleaning'"
            raise plan.bad_cell(cells.index(cell), LINE_STATE, remedy=remedy)
        states |= {line: LineState(*state) for line, *state in _STATE.findall(cell)}
    return states


def in_state(
    lines: list[Line], states: Mapping[str, LineState], times: TimeReader, has_changeovers: bool
) -> list[Line]:
    """A plan's states are later than those in the plant's tables, so they win."""

    def restated(line: Line, state: LineState) -> Line:
        since = times.moment(state.since_cleaning) if state.since_cleaning else line.since_cleaning
        return replace(line, first=state.setup if has_changeovers else None, since_cleaning=since)

    return [restated(line, states[line.name]) if line.name in states else line for line in lines]
