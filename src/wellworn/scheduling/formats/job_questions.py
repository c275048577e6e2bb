"""Asking about the columns of a list of jobs that nothing took, and that may state a rule."""

from collections.abc import Sequence

from wellworn.core.errors import option
from wellworn.scheduling.fields import (
    JOB_FIELDS,
    JOB_HINTS,
    JOBS,
    ROUTINGS,
    STEP,
    STEP_FIELDS,
)
from wellworn.scheduling.formats.job_columns import MASSES, JobTable
from wellworn.tables.cells import sample, times
from wellworn.tables.field import Field
from wellworn.tables.questions import (
    LABELS,
    PRICES,
    RECORDS,
    REMARKS,
    SEVERAL_DAYS,
    Judge,
    Question,
    ask,
)
from wellworn.tables.table import Table
from wellworn.tables.titles import mentions

QUANTITY = Field("amount", "quantity")
"""A column of quantities where there are no rates, which no option alone can read."""


def ask_about_unused(jobs: JobTable, lines: Sequence[str], *, is_timed: bool) -> None:
    """In a list that `is_timed`, jobs need their durations."""
    table, titles = jobs.table, [t for t in jobs.table.unused if not mentions(t, MASSES)]
    # A second column of the jobs' own names lists no earlier jobs.
    titles = [title for title in titles if list(table.columns[title]) != jobs.owners]
    names = {JOB_FIELDS["pinned"]: lines, JOB_FIELDS["after"]: jobs.names}
    judge = Judge([*JOB_HINTS, *JOB_FIELDS.values()], names)
    seeming = dict(judge.questions(table, titles))
    seeming |= {t: JOB_FIELDS["due"] for t, seems in seeming.items() if seems is SEVERAL_DAYS}
    seeming |= {t: STEP for t in titles if t not in seeming and _counts_steps(table, t)}
    if is_timed and "duration" not in jobs.titles and table.named("duration") is None:
        lengths = [t for t in titles if t not in seeming and _could_be_durations(table, t)]
        seeming |= {t: QUANTITY if _is_quantity(t) else JOB_FIELDS["duration"] for t in lengths}
    questions = [Question(*pair) for pair in seeming.items()]
    if jobs.routings:
        theirs = [own for own in questions if own.title in jobs.routings.titles]
        ask(jobs.routings, theirs, ROUTINGS, _advice(theirs))
    ask(table, questions, JOBS, _advice(questions))


def _advice(questions: Sequence[Question]) -> str:
    """What to do about columns that no option reads as what they seem."""
    kinds = {own.seems.key: own.title for own in reversed(questions)}
    if STEP.key in kinds:
        return (
            f"name the column of orders with {option('name')} and that of their steps with "
            f"{option('step')}, or list each step's earlier steps for {option('after')}"
        )
    advice = []
    if title := kinds.pop("resource", None):
        advice.append(f"say how many there are, as in {option('resources', f'{title}=2')}")
    if kinds.pop(QUANTITY.key, None):
        advice.append(f"say how fast it is made, with {option('rates')} or {option('routings')}")
    if kinds:
        advice.append(
            f"name such a column with {option('duration')}, {option('due')}, {option('release')}, "
            f"{option('after')} or {option('pinned')}, or with {option('weight')} if a higher "
            "number makes it worse to be late"
        )
    return "; ".join(advice)


def _is_quantity(title: str) -> bool:
    return STEP_FIELDS["quantity"].rank(title) is not None


def _could_be_durations(table: Table, title: str) -> bool:
    cells = table.columns[title]
    is_other = mentions(title, f"{LABELS} {PRICES} {RECORDS} {REMARKS}")
    return not is_other and all(cells) and all(times([cell]) for cell in sample(cells))


def _counts_steps(table: Table, title: str) -> bool:
    """Whether it counts 10, 20, 30 among the rows that share a cell of another column."""
    cells = table.columns[title]
    if not {"10", "20"} <= {cell.lstrip("0") for cell in sample(cells)}:
        return False
    for other in table.columns.keys() - {title}:
        steps: dict[str, list[str]] = {}
        for order, cell in zip(table.columns[other], cells, strict=True):
            steps.setdefault(order, []).append(cell.lstrip("0"))
        counted = ({*own} == {f"{n}0" for n in range(1, len(own) + 1)} for own in steps.values())
        if len(steps) > 1 and all(counted):
            return True
    return False
