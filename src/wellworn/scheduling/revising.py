"""A person's revision of a schedule: what is to stay as it is, and where a moved job fits best."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.named import Name, Rows
from wellworn.scheduling.check import check
from wellworn.scheduling.model.arguments import check_makeable, pins_of
from wellworn.scheduling.model.hours import without
from wellworn.scheduling.model.precedence import topological_order
from wellworn.scheduling.model.shop import Families, Plan, Shop
from wellworn.scheduling.model.timed_plans import not_before, timed, with_row, without_rows
from wellworn.scheduling.model.times import Calendar

JOBS_CHECKED = 5000
"""For one move. It keeps a move in a large schedule as quick as one in a small schedule."""


def restated(
    shop: Shop,
    pinned: Mapping[Any, str],
    locked: Mapping[str, Iterable[Name]],
    after: Mapping[Name, Iterable[Name]],
) -> Shop:
    """A locked line makes only its own jobs, each after the one before."""
    if not (pinned or locked or after):
        return shop
    jobs, lines = shop.jobs, shop.lines
    pins = pins_of(shop, pinned)
    can_make, pairs = lines.can_make.copy(), [shop.precedences]
    for line, names in zip(lines.rows(locked).tolist(), locked.values(), strict=True):
        rows = jobs.rows(names)
        can_make[line] &= np.isin(np.arange(len(shop)), rows)
        pins |= dict.fromkeys(rows.tolist(), line)
        pairs.append(np.column_stack((rows[:-1], rows[1:])))
    for job, earlier in after.items():
        rows = shop.rows_of(earlier)
        pairs += [np.column_stack((rows, np.full_like(rows, row))) for row in shop.rows_of([job])]
    shop = replace(
        shop,
        lines=replace(lines, can_make=can_make),
        precedences=np.unique(np.concatenate(pairs), axis=0),
        pinned={
            job: line for job, line in {**shop.pinned, **pins}.items() if not shop.is_done[job]
        },
    )
    topological_order(shop.predecessors, jobs)
    check_makeable(shop)
    return shop


def with_stops(shop: Shop, down: Mapping[str, Any], calendar: Calendar) -> Shop:
    """The shop with more times at which its lines stand still."""
    spells, stops = list(shop.lines.spells), list(shop.lines.down)
    for line, given in zip(shop.lines.rows(down).tolist(), down.values(), strict=True):
        more = calendar.stops(given, spells[line])
        spells[line], stops[line] = without(spells[line], more), np.concatenate((stops[line], more))
    return replace(shop, lines=replace(shop.lines, spells=spells, down=stops))


def without_jobs(shop: Shop, dropped: Rows) -> Shop:
    if not len(kept := np.setdiff1d(np.arange(len(shop)), dropped)):
        raise InputError("a schedule needs at least one job")
    row_of = np.full(len(shop), -1, np.int32)
    row_of[kept] = np.arange(len(kept))
    pairs = row_of[shop.precedences]
    families, family = np.unique(shop.family[kept], return_inverse=True)
    setups, setup = np.unique(shop.setup[kept], return_inverse=True)
    columns = {title: [cells[row] for row in kept] for title, cells in shop.jobs.columns.items()}
    lines, routings = shop.lines, shop.routings and shop.routings.of_rows(kept)
    pairs = pairs[(pairs >= 0).all(axis=1)]
    if routings:
        later = np.flatnonzero(routings.previous >= 0).astype(np.int32)
        pairs = np.unique(np.vstack((pairs, np.array([routings.previous[later], later]).T)), axis=0)
    if lines.times is not None:
        lines = replace(lines, times=lines.times[:, kept])

    def by_row(values: Mapping[int, Any]) -> dict[int, Any]:
        return {int(row_of[job]): value for job, value in values.items() if row_of[job] >= 0}

    runs = [run for run in shop.runs if row_of[shop.jobs.row(run.job)] >= 0]
    if start := shop.start:
        lists = [row_of[rows[row_of[rows] >= 0]] for rows in start]
        start = timed(lists, by_row(not_before(start)))
    return replace(
        shop,
        jobs=replace(shop.jobs, names=shop.jobs.named(kept), columns=columns),
        lines=replace(lines, first=lines.first[:, kept], can_make=lines.can_make[:, kept]),
        families=shop.families and Families(shop.families.named(families)),
        family=family.astype(np.int32),
        changeovers=shop.changeovers[np.ix_(setups, setups)],
        setup=setup.astype(np.int32),
        precedences=pairs,
        routings=routings,
        resources=shop.resources and shop.resources.of_rows(kept),
        pausable=None if shop.pausable is None else shop.pausable[kept],
        frozen=by_row(shop.frozen),
        pinned=by_row(shop.pinned),
        runs=runs,
        held=frozenset(by_row(dict.fromkeys(shop.held))),
        start=start,
        promised=by_row(shop.promised),
        **{rule: getattr(shop, rule)[kept] for rule in ("duration", "due", "weight", "release")},
    )


def best_place(shop: Shop, plan: Plan, line: int, job: int) -> int:
    """Where not all places can be tried, they are spread over the line.

    Where waits are limited, they lie around the job's time, as any other would break some.
    """
    before, plan, count = plan, without_rows(plan, [job]), max(JOBS_CHECKED // len(shop), 3)
    first, last = min(len(shop.fixed[line]), len(plan[line])), len(plan[line])
    if last - first >= count and np.isfinite(shop.most_wait).any():
        timetable = check(shop, before)
        if timetable.line[job] >= 0:
            turn = int((timetable.start[plan[line]] < timetable.start[job]).sum())
            first = min(max(turn - count // 2, first), last - count + 1)
            last = first + count - 1
    places = np.unique(np.linspace(first, last, count).round())

    def rank(place: int) -> tuple[float, ...]:
        timetable = check(shop, with_row(plan, job, line, place))
        return len(timetable.violations), timetable.cost, timetable.costs["changeovers"]

    return min(map(int, places), key=rank)


def with_steps_in_order(shop: Shop, plan: Plan, job: int, line: int, place: int) -> Plan:
    """The plan with an operation at that place, and with any that it would pass taken along.

    Those that it waits for come just before it in time, and those that wait for it just after.
    """
    timetable, plan = check(shop, plan), [rows[rows != job] for rows in plan]
    turns = np.argsort(np.argsort(timetable.start, kind="stable")).astype(float)
    for rows in plan:  # Jobs of no length may start together.
        turns[rows] = np.sort(turns[rows])
    before, after = turns[plan[line][:place]], turns[plan[line][place:]]
    limits = before.max(initial=-1) + 0.5, after.min(initial=np.inf) - 0.5
    turns[job], step = np.clip(turns[job], *limits), 0.4 / len(shop)
    earlier, later = {job}, {job}
    for row in reversed(shop.in_order):
        for other in shop.predecessors[row] if row in earlier else ():
            earlier.add(other)
            turns[other] = min(turns[other], turns[row] - step)
    for row in shop.in_order:
        for other in later.intersection(shop.predecessors[row]):
            later.add(row)
            turns[row] = max(turns[row], turns[other] + step)
    plan[line] = np.insert(plan[line], place, job)
    for rows in shop.fixed:
        turns[rows] = -np.inf
    return [rows[np.argsort(turns[rows], kind="stable")] for rows in plan]
