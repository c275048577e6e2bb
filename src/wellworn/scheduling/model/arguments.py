"""From the arguments of a `Schedule` to a `Shop`, with every check on them."""

import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from wellworn.core.amounts import by_row, is_blank, label, numbers, per_row
from wellworn.core.arrays import Floats
from wellworn.core.display import some_of
from wellworn.core.errors import InputError, Place, naming, option
from wellworn.core.named import Name, Rows
from wellworn.core.times.arguments import Times
from wellworn.core.times.clock import DAY, time_of_day, with_colons
from wellworn.core.times.writing import clock_text
from wellworn.plans.timed import switch
from wellworn.scheduling.model.changeovers import Matrix, changeovers_of, matrix_of
from wellworn.scheduling.model.horizon import with_repeated_hours
from wellworn.scheduling.model.lines import LineReader
from wellworn.scheduling.model.operations import (
    Step,
    Steps,
    by_operation,
    making_operations,
    resources_of,
    steps_of,
    with_routings,
)
from wellworn.scheduling.model.precedence import precedences_of, topological_order
from wellworn.scheduling.model.run_times import Rates, lines_for, rates_of, with_run_times
from wellworn.scheduling.model.runs import listed_runs, moments_in, with_runs
from wellworn.scheduling.model.shop import (
    MAX_JOBS,
    Families,
    Jobs,
    Line,
    Objective,
    Operation,
    Shop,
)
from wellworn.scheduling.model.times import Calendar, clock_of, with_listed_hours

BY_JOB = ("families", "duration", "due", "weight", "release", "after", "quantity", "pausable")
NAMES_SHOWN = 10
EARLIEST_SHIFT = 300
"""In minutes. If a due date is an earlier time, such as 1:15, all count from the start."""


def shop_of(changeovers: Any, *, operations: Any, rates: Any, lines: Any, **given: Any) -> Shop:
    """From all the arguments of a `Schedule`. Jobs with operations first become a row for each."""
    matrix, rates = matrix_of(changeovers), rates_of(rates)
    if operations is None or isinstance(operations, Steps):
        steps = operations or Steps()
        return _shop_of_rows(matrix, steps, rates, lines=lines_for(lines, steps, rates), **given)
    names, columns = given["names"], [given[key] for key in ("families", "duration", "due")]
    if names is None and isinstance(operations, Mapping):
        plain = (own for key in ("duration", "quantity") if isinstance(own := given[key], Mapping))
        names = [*{str(job): job for own in (*plain, operations) for job in own}.values()]
    jobs = _jobs(names, matrix, *columns)
    check_size(len(steps := steps_of(operations, jobs)))
    if matrix and not matrix.labels and columns[0] is None and len(matrix.times) == len(jobs):
        matrix = matrix._replace(labels=jobs.names)
    cells = {key: _cells(given[key], key, jobs) for key in BY_JOB}
    given |= by_operation(steps, jobs, cells, needs_families=matrix is not None)
    lines = [making_operations(line, steps) for line in lines_for(lines, steps, rates)]
    return _shop_of_rows(matrix, steps, rates, lines=lines, **given)


def _shop_of_rows(
    matrix: Matrix | None,
    steps: Steps,
    rates: Rates,
    *,
    names: Any,
    families: Any,
    duration: Any,
    due: Any,
    weight: Any,
    release: Any,
    after: Any,
    quantity: Any,
    pausable: Any,
    resources: Any,
    frozen_until: Any,
    lines: list[Line],
    objective: Any,
    pinned: Any,
    done: Any,
    runs: Any,
    now: Any,
) -> Shop:
    is_under_way, runs = runs is not None, listed_runs(done, runs)
    reading = Times()
    jobs = _jobs(names, matrix, families, duration, due, quantity)
    has_run_times = bool(steps or rates) or quantity is not None
    given_families = None if families is None else _cells(families, "families", jobs)
    family_names, family = _families(given_families, jobs)
    table = changeovers_of(matrix, jobs, given_families, reading)
    used, setup = np.unique(table.rows, return_inverse=True)
    times = table.times if len(used) == len(table.times) else table.times[np.ix_(used, used)]

    due, release = _cells(due, "due", jobs), _cells(release, "release", jobs)
    stated_lines = with_listed_hours(lines)
    calendar = Calendar(clock_of(now, stated_lines, moments_in(runs), release, due), reading)
    lengths = calendar.lengths(_cells(duration, "duration", jobs), "duration")
    is_missing = np.isnan(lengths)
    if duration is not None and not has_run_times and lengths.ndim == 1 and is_missing.any():
        raise InputError(f"the duration of {jobs.names[int(is_missing.argmax())]!r} is missing")
    lengths = per_row(lengths, "duration", jobs, missing=0)
    deadlines = _deadlines(calendar.moments(due, "due", is_deadline=True), jobs)
    if (
        now is None
        and all(line.hours is None for line in stated_lines)
        and any(map(is_blank, release))
    ):
        _refuse_clock_times(due)
    releases = np.maximum(calendar.moments(release, "release"), 0)
    releases = per_row(releases, "release", jobs, missing=0)
    weights = per_row(numbers(_cells(weight, "weight", jobs), "weight"), "weight", jobs, missing=1)
    moment = calendar.moment(now, "now")

    reader = LineReader(jobs, family_names, family, table, calendar)
    shop = Shop(
        jobs=jobs,
        lines=reader.read(stated_lines),
        families=family_names,
        family=family,
        changeovers=times,
        setup=setup.astype(np.int32),
        duration=lengths,
        due=deadlines,
        weight=weights,
        release=releases,
        precedences=precedences_of(after, jobs),
        objective=_objective(objective, deadlines),
        now=moment or 0.0,
        resources=resources_of(resources, steps, jobs),
        pausable=_pausable(_cells(pausable, "pausable", jobs)),
        frozen_until=calendar.moment(frozen_until, "frozen_until") or 0.0,
    )
    if has_run_times:
        steps = steps or Steps(Step(name, Operation("")) for name in jobs.names)
        amounts = [None if is_blank(own) else own for own in _cells(quantity, "quantity", jobs)]
        shop = with_run_times(shop, steps, amounts, rates, (~is_missing).tolist(), calendar)
        shop = with_routings(shop, steps, calendar)
        if shop.routings and objective is None and matrix is None and not shop.has_due_dates:
            shop = replace(shop, objective="makespan")
    _refuse_small_hours(shop, due)
    topological_order(shop.predecessors, jobs)
    shop = with_repeated_hours(shop, stated_lines, calendar)
    shop = replace(shop, pinned=_pins(shop, pinned), clock=calendar.clock)
    shop = with_runs(shop, runs, moment, calendar)
    check_makeable(shop, is_under_way=is_under_way)
    return shop


def _pausable(cells: list[Any]) -> NDArray[np.bool_] | None:
    flags = np.array([not is_blank(cell) and switch(cell, "pausable") for cell in cells])
    return flags if flags.any() else None


def check_size(jobs: int) -> None:
    if jobs > MAX_JOBS:
        raise InputError(f"{jobs:,} jobs are more than the limit of {MAX_JOBS:,}")


def _jobs(names: Any, matrix: Matrix | None, *columns: Any) -> Jobs:
    """Without names, jobs are known as in the first column that has them all, or by number."""
    if names is None:
        sized = [c for c in columns if isinstance(c, Sized) and not isinstance(c, str)]
        if matrix is not None and columns[0] is None and matrix.labels is None:
            names = range(len(matrix.times))
            names = keys if sized and not isinstance(keys := _keys(sized[0]), range) else names
        elif sized:
            names = _keys(sized[0])
            if matrix and matrix.labels and columns[0] is None and isinstance(names, range):
                names = matrix.labels
        else:
            names = (matrix and matrix.labels) or ()
    if isinstance(names, str) or not isinstance(names, Iterable | Jobs):
        raise InputError(f"names must be a list, one name a job, not {names!r}")
    if not isinstance(names, Jobs):
        names = Jobs(names.tolist() if isinstance(names, np.ndarray) else list(names))
    if not len(names):
        raise InputError("there are no jobs")
    check_size(len(names))
    names.check_distinct()
    return names


def _keys(column: Any) -> Any:
    """A series names its jobs if its index is of distinct texts, and not of row numbers."""
    if isinstance(column, Mapping):
        return column
    index = list(column.index) if hasattr(column, "to_dict") else []
    is_named = index and len({key for key in index if isinstance(key, str)}) == len(index)
    return index if is_named else range(len(column))


def _cells(given: Any, what: str, jobs: Jobs) -> list[Any]:
    """One for each job, from one for all, a list, or a mapping by name."""
    with naming(Place(part=what)):
        given = by_row(given, jobs)
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given] * len(jobs)
    if len(cells := list(given)) != len(jobs):
        raise InputError(f"{what} has {len(cells)} values for {len(jobs)} jobs")
    return cells


def _families(given: Sequence[Name] | None, jobs: Jobs) -> tuple[Families | None, Rows]:
    if given is None:
        return None, np.arange(len(jobs), dtype=np.int32)
    texts = list(map(label, given))
    if "" in texts:
        raise InputError(f"the job {jobs.names[texts.index('')]!r} has no family")
    families = Families(sorted({*texts}))
    return families, families.rows(texts)


def _refuse_clock_times(due: list[Any]) -> None:
    """With no start, the plan would begin at midnight, and meet them all."""
    if min(filter(None, _times_of_day(due)), default=0) >= EARLIEST_SHIFT:
        example = option("now", "6:00")
        raise InputError(
            f"due dates are times of day, so say when the plan starts, as in {example}"
        )


def _refuse_small_hours(shop: Shop, due: list[Any]) -> None:
    """On a night shift, 5:00 would be long past, but is likely to mean the next morning."""
    spells = np.concatenate(shop.lines.spells)
    opens, closes = spells[:, 0].min(initial=math.inf), spells[:, 1].max(initial=0)
    if not DAY < closes <= opens + DAY:
        return
    for name, time in zip(shop.jobs.names, _times_of_day(due), strict=True):
        if time is not None and time < opens and time + DAY <= closes:
            raise InputError(
                f"{name!r} is due at {clock_text(time)}, before work starts. For the next morning "
                f"write {clock_text(time + DAY)}, or give all times a date"
            )


def _times_of_day(cells: list[Any]) -> list[float | None]:
    """None for a cell that is not written as on a clock."""
    colons = with_colons(cells)
    return [time_of_day(colons.get(str(cell), cell)) for cell in cells]


def _deadlines(due: Floats, jobs: Jobs) -> Floats:
    """They may lie before the start, for a job that is overdue already."""
    per_row(np.abs(due), "due date", jobs, missing=math.inf)
    if (due == -math.inf).any():
        raise InputError(f"the due date of {jobs.names[int(due.argmin())]!r} is -inf")
    return np.where(np.isnan(due), math.inf, due)


def _objective(given: Any, due: Floats) -> Objective:
    has_due_dates = np.isfinite(due).any()
    if given is None:
        return "tardiness" if has_due_dates else "changeovers"
    if given not in get_args(Objective):
        raise InputError(f"objective must be one of {get_args(Objective)}, not {given!r}")
    return given


def _pins(shop: Shop, pinned: Any) -> dict[int, int]:
    if hasattr(pinned, "to_dict"):
        pinned = {job: line for job, line in pinned.to_dict().items() if not is_blank(line)}
    if pinned is not None and not isinstance(pinned, Mapping):
        raise InputError(f"pinned must map jobs to lines, not {pinned!r}")
    return pins_of(shop, pinned or {})


def pins_of(shop: Shop, pinned: Mapping[Any, str]) -> dict[int, int]:
    """By row, its line. A job's pin is for those of its operations that the line can make."""
    lines = zip(pinned, shop.lines.rows(pinned.values()).tolist(), strict=True)
    return {row: line for name, line in lines for row in shop.rows_on(name, line)}


def check_makeable(shop: Shop, *, is_under_way: bool = False) -> None:
    """Refuse a job that no line could make. One that the day's events shut out is left out."""
    lines, is_open = shop.lines, ~shop.is_done
    is_eventful = is_under_way or bool(shop.runs) or any(map(len, lines.down))
    for job, line in shop.pinned.items():
        if not lines.can_make[line, job]:
            name = shop.jobs.names[job]
            raise InputError(f"{name!r} is pinned to {lines.names[line]}, which cannot make it")
    for allowed, cause in (
        (lines.can_make, "no line can make"),
        (
            lines.can_make & (shop.fits | is_eventful),
            "a job runs unbroken, but no line works for long enough to make",
        ),
    ):
        if len(stuck := np.flatnonzero(is_open & ~allowed.any(axis=0))):
            names = some_of([*map(repr, shop.jobs.named(stuck))], NAMES_SHOWN)
            may_help = allowed is not lines.can_make and not shop.may_pause[stuck].all()
            remedy = f"if jobs may pause, say {option('pausable', True)}"
            raise InputError(f"{cause} {names}", remedy=remedy * may_help)
