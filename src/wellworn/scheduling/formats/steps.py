"""A list of jobs with a row for each step, and the order of those steps.

Rows of one operation on several lines become one, whose duration reads "M1=30; M2=45".
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from wellworn.plans.order import by_rows
from wellworn.scheduling.fields import JOB_FIELDS, NAME, STEP_FIELDS
from wellworn.tables.numbers import looks_numeric
from wellworn.tables.table import Table

STEP = STEP_FIELDS["step"]


def step_title(table: Table) -> str | None:
    """The column of steps. Unless it was named, it is one only if a job has several rows."""
    if table.named(STEP.key) is not None or STEP.key in table.taken:
        return table.taken.get(STEP.key) or STEP.take(table)
    has_names = any(len({*table.columns[own]}) == len(table) for own in NAME.candidates(table))
    if has_names and (table.title_of("after") or JOB_FIELDS["after"].candidates(table)):
        return None  # Each row is a job, which names those before it.
    for title in STEP.candidates(table):
        jobs = table.named("name") or [own for own in NAME.candidates(table) if own != title]
        cells = table.columns[jobs[0]] if jobs else ()
        if len({*cells}) < len(cells) and all(cells):
            return STEP.use(table, title)
    return None


def with_choices_joined(table: Table, keys: Sequence[Any], titles: Mapping[str, str]) -> Table:
    """One row for each key. Rows that share one may differ in their lines and durations alone."""
    groups = by_rows(keys)
    if len(groups) == len(table):
        return table
    line, duration = titles.get("pinned"), titles.get("duration")
    check_alike(
        table, keys, [own for own in table.titles if own in table.used.keys() - {line, duration}]
    )
    joined = table.take([rows[0] for rows in groups.values()])
    columns = {title: list(cells) for title, cells in joined.columns.items()}
    for place, (key, rows) in enumerate(groups.items()):
        if len(rows) == 1:
            continue
        lines = [table.columns[line][row] for row in rows] if line else []
        if not line or not all(lines) or len({*lines}) < len(rows):
            first = table.place(rows[0], titles["step"])._replace(file=None, column=None)
            cause = f"{key!r} is in {first._replace(sheet=None)} too"
            raise table.error(rows[-1], cause, "give each of its rows another line", titles["step"])
        for title in table.titles:
            cells = {table.columns[title][row] for row in rows} - {""}
            columns[title][place] = columns[title][place] or min(cells, default="")
        columns[line][place] = ", ".join(lines)
        if duration:
            times = zip(lines, (table.columns[duration][row] for row in rows), strict=True)
            columns[duration][place] = "; ".join(map("=".join, times))
    return replace(joined, columns={**columns})


def check_alike(table: Table, keys: Sequence[Any], titles: Sequence[str]) -> None:
    """Refuse rows of one operation that differ in one of these columns. A blank is the same."""
    for key, rows in by_rows(keys).items():
        for title in titles if len(rows) > 1 else ():
            if len({table.columns[title][row] for row in rows} - {""}) > 1:
                remedy = "only its time may differ by line, so give all its rows the strictest"
                raise table.bad_cell(rows[-1], title, f"but another row of {key!r} differs", remedy)


def times_by_line(table: Table) -> tuple[Table, list[tuple[int, str]]]:
    """A row for each time in durations such as "M1=30; M2=45", with its own row and its lines."""
    title = table.taken[JOB_FIELDS["duration"].key]
    parts = [
        (row, *part.rpartition("=")[::2])
        for row, cell in enumerate(table.columns[title])
        for part in (cell.split(";") if "=" in cell else [cell])
    ]
    rows = table.take([row for row, _, _ in parts])
    columns = {title: [time.strip() for _, _, time in parts]}
    return replace(rows, columns={**columns}), [(row, line.strip()) for row, line, _ in parts]


def previous_steps(jobs: Sequence[str], table: Table, title: str, turns: list[float]) -> list[int]:
    """The row before each. Steps go by their numbers, or else by `turns`."""
    cells = table.columns[title]
    if all(looks_numeric(cell) for cell in cells if cell):
        turns = table.numbers(title, empty=0).tolist()
    previous, last = [-1] * len(jobs), dict[str, int]()
    for row in sorted(range(len(jobs)), key=turns.__getitem__):
        previous[row], last[jobs[row]] = last.get(jobs[row], -1), row
    return previous
