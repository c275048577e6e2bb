"""What an order's status and times, which a routing copies to each step, say of those steps."""

from collections.abc import Sequence
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.scheduling.formats.job_columns import JobTable
from wellworn.scheduling.formats.progress import EarlierPlan
from wellworn.scheduling.model.operations import Steps
from wellworn.scheduling.model.shop import Run, RunState
from wellworn.tables.names import Spellings


class UnknownProgressError(InputError):
    """An order of several steps has begun, and nothing says how far it is."""


def unplaced_done(jobs: JobTable, placed: Sequence[str]) -> list[int]:
    """The rows of the finished orders of which nobody says on which lines they were made."""
    known, open_choice = Spellings(placed), set[str]()
    rows = zip(jobs.owners, jobs.names, jobs.cells("pinned"), jobs.progress(), strict=True)
    for order, name, lines, state in rows:
        if state == "done" and not known.find(name) and len(known.listed(lines)) != 1:
            open_choice.add(order)
    return [row for row, order in enumerate(jobs.owners) if order in open_choice]


def progress_by_step(
    jobs: JobTable, steps: Steps, reports: dict[str, list[Any]], done: list[Run] | EarlierPlan
) -> tuple[list[RunState | None], dict[str, list[Any]]]:
    """Each row's state and reports. An order starts with its first step, and ends with its last.

    Only `done` can say how far an unfinished order is.
    """
    states, earlier = jobs.progress(), {step.previous for step in steps}
    own = {key: [*reports.get(key, [None] * len(steps))] for key in ("started", "ended")}
    for row, step in enumerate(steps):
        is_first, is_last = step.previous < 0, row not in earlier
        if is_first and is_last:
            continue
        if "remaining" in reports and reports["remaining"][row]:
            title, remedy = jobs.titles["remaining"], f"give it for a step, in {option('done')}"
            raise jobs.table.error(row, f"{step.job!r} has several steps", remedy, title)
        if states[row] == "done" or own["ended"][row] is not None:
            states[row] = "done"
        elif states[row] is not None or own["started"][row] is not None:
            if not done:
                raise UnknownProgressError(
                    f"{step.job!r} has begun, but has several steps",
                    remedy=f"say how far it is with {option('done')}, as the last plan or a row "
                    "for each step that has begun",
                    at=jobs.table.place(row),
                )
            states[row] = "" if is_first and isinstance(done, EarlierPlan) else None
        if not is_first or states[row] is None:
            own["started"][row] = None
        if not is_last:
            own["ended"][row] = None
    return states, reports | own


def unstarted_steps(jobs: JobTable, steps: Steps) -> list[str]:
    """An order of several steps stays open while they are made, so that says nothing of them."""
    alone = {jobs.names[rows[0]] for rows in steps.rows_by_job().values() if len(rows) == 1}
    return [name for name in jobs.unstarted() if name in alone]
