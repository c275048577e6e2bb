"""A list of jobs as a row for each operation: from order and step numbers, or from routings.

Rows of one operation on several lines become one, whose duration reads "M1=30; M2=45".
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.scheduling.fields import FAMILY, JOB_FIELDS, NAME, ROUTING_FIELDS, STEP_FIELDS
from wellworn.scheduling.formats.plant_tables import quantity_scale, rates_in
from wellworn.tables.names import Spellings, spelt_alike, unknown_names
from wellworn.tables.numbers import looks_numeric
from wellworn.tables.table import Table

STEP, RATED = STEP_FIELDS["step"], "run time (min)"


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


def with_routings(jobs: Table, routings: Table) -> Table:
    """Each job's row once for each row of its product's routing, whose columns it gains."""
    product = routings.require("product", (), FAMILY.take(routings))
    step = routings.require("step", (), STEP.take(routings))
    keys = {field.take(routings): key for key, field in ROUTING_FIELDS.items() if key != "family"}
    named = filter(None, (product, step, routings.taken.get("pinned")))
    alike = {title: spelt_alike(routings.columns[title]) for title in named}
    routings = replace(routings, columns={**routings.columns, **alike})
    routings = _without_unable(routings, product, step)
    known, by_product = Spellings(routings.texts(product)), dict[str, list[int]]()
    for row, name in enumerate(routings.texts(product)):
        by_product.setdefault(name, []).append(row)
    titles = [*(jobs.named("family") or ()), *FAMILY.candidates(jobs)]
    if not titles:
        raise jobs.missing("for the products", f"name it with {option('family')}")
    title = max(titles, key=lambda own: sum(bool(known.find(c)) for c in jobs.columns[own]))
    products = list(map(known.spelt, jobs.texts(title)))
    if rows := [row for row, name in enumerate(products) if name not in by_product]:
        cause = unknown_names([products[row] for row in rows], routings.source, by_product)
        raise jobs.error(rows[0], cause, title=title)
    if names := jobs.named("name") or NAME.candidates(jobs)[:1]:
        jobs.texts(names[0], unique=True)
    pairs = [(job, row) for job, name in enumerate(products) for row in by_product[name]]
    ours, theirs = jobs.take([job for job, _ in pairs]), routings.take([row for _, row in pairs])
    added = {own: theirs.columns[own] for own in routings.titles if own != product}
    if shared := added.keys() & {*jobs.titles}:
        raise InputError(
            f"{min(shared)!r} is a column of {routings.source} too",
            remedy=f"leave one out, as with {option('ignore', f'jobs:{min(shared)}')}",
        )
    answers = {key: [own] for own, key in keys.items() if own and key != "rate"}
    if rate := routings.taken.get("rate"):
        duration = routings.taken.get("duration", RATED)
        added[duration] = _rated(ours, theirs, rate, added.get(duration))
        answers["duration"] = [duration]
        del added[rate]
    routings.used.update(dict.fromkeys(routings.unused, "column of each job"))
    columns, answers[STEP.key] = {**ours.columns, **added}, [step]
    ours.ignored.difference_update(added)
    return replace(ours, columns=columns, answers={**ours.answers, **answers})


def _without_unable(routings: Table, product: str, step: str) -> Table:
    """A rate of 0, with no duration beside it, says that the line cannot make that step."""
    if not (rate := routings.taken.get("rate")):
        return routings
    fixed = routings.columns.get(routings.taken.get("duration", ""), [""] * len(routings))
    rows = zip(rates_in(routings, rate), routings.columns[rate], fixed, strict=True)
    unable = {row for row, (own, cell, time) in enumerate(rows) if cell and not (own or time)}
    steps = list(zip(routings.columns[product], routings.columns[step], strict=True))
    made = {own for row, own in enumerate(steps) if row not in unable}
    for row in (row for row in sorted(unable) if steps[row] not in made):
        raise routings.error(row, f"no line has a rate above 0 for {'/'.join(steps[row])!r}")
    return routings.without(unable)


def _rated(jobs: Table, routings: Table, rate: str, fixed: Sequence[str] | None) -> list[str]:
    """The duration of each row: its quantity at its rate, or else the time that it states."""
    if not (title := STEP_FIELDS["quantity"].take(jobs)):
        raise jobs.missing("for the quantities", f"name it with {option('quantity')}")
    rates, fixed = rates_in(routings, rate), fixed or [""] * len(jobs)
    for row in (row for row, own in enumerate(rates) if bool(own) == bool(fixed[row])):
        raise routings.error(row, "a step needs either a duration or a rate")
    rows = zip(jobs.numbers(title) * quantity_scale(jobs, title, rate), rates, fixed, strict=True)
    return [
        f"{round(60 * amount / own, 4):.15g} min" if own else time for amount, own, time in rows
    ]


def with_choices_joined(table: Table, keys: Sequence[Any], titles: Mapping[str, str]) -> Table:
    """One row for each key. Rows that share one may differ in their lines and durations alone."""
    groups: dict[Any, list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    if len(groups) == len(table):
        return table
    line, duration = titles.get("pinned"), titles.get("duration")
    joined = table.take([rows[0] for rows in groups.values()])
    columns = {title: list(cells) for title, cells in joined.columns.items()}
    for place, (key, rows) in enumerate(groups.items()):
        if len(rows) == 1:
            continue
        lines = [table.columns[line][row] for row in rows] if line else []
        if not line or not all(lines) or len({*lines}) < len(rows):
            cause = f"{key!r} is in {table.grid.unit} {table.lines[rows[0]]} too"
            raise table.error(rows[-1], cause, "give each of its rows another line")
        for title in table.titles:
            cells = {table.columns[title][row] for row in rows} - {""}
            if title in table.used and title not in (line, duration) and len(cells) > 1:
                raise table.bad_cell(rows[-1], title, f"but another row of {key!r} differs")
            columns[title][place] = columns[title][place] or min(cells, default="")
        columns[line][place] = ", ".join(lines)
        if duration:
            times = zip(lines, (table.columns[duration][row] for row in rows), strict=True)
            columns[duration][place] = "; ".join(map("=".join, times))
    return replace(joined, columns={**columns})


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


def previous_steps(jobs: Sequence[str], table: Table, title: str, turns: Any = None) -> list[int]:
    """The row before each. Steps go by their numbers, or else by `turns` or by their rows."""
    cells = table.columns[title]
    if all(looks_numeric(cell) for cell in cells if cell):
        turns = table.numbers(title, empty=0).tolist()
    previous, last = [-1] * len(jobs), dict[str, int]()
    for row in sorted(range(len(jobs)), key=turns and turns.__getitem__):
        previous[row], last[jobs[row]] = last.get(jobs[row], -1), row
    return previous
