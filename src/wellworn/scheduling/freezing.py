"""The frozen horizon: what an earlier plan starts before it keeps its line, turn and start."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wellworn.core.named import Rows
from wellworn.core.problem import Experience
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.left_out import with_successors
from wellworn.scheduling.model.shop import Plan, Run, Shop
from wellworn.scheduling.model.timed_plans import not_before, timed, without_rows
from wellworn.scheduling.progress import begun_first, still_feasible
from wellworn.scheduling.reuse.cases import recalled_plan
from wellworn.scheduling.reuse.habit import Habit
from wellworn.scheduling.timing import Timing


def promises(shop: Shop, plan: Plan) -> dict[int, float]:
    """When a plan starts each of its jobs."""
    timing = Timing(shop, begun_first(shop, plan))
    return {job: float(timing.times[job][2]) for job in np.concatenate(timing.plan).tolist()}


def as_promised(shop: Shop, plan: Plan, promised: Mapping[int, float]) -> Timetable:
    """An earlier plan under today's facts, in which no job starts sooner than it was to."""
    soonest = still_feasible(shop, plan).start.tolist()
    floors = {
        job: start if start - soonest[job] > shop.clock.rounding else min(start, soonest[job])
        for job, start in promised.items()
    }
    return still_feasible(shop, timed(plan, {**not_before(plan), **floors}))


def with_frozen(shop: Shop, experience: Experience) -> Shop:
    """The shop with the frozen jobs of the plan that is being replaced, or else of the usual one.

    A delay moves them. What a stop has overtaken, or no longer keeps the rules, is not frozen, nor
    is what could keep such a job from starting within its most wait.
    """
    if shop.frozen_until <= shop.now:
        return shop
    plan, promised = shop.start, shop.promised
    if not plan and (habit := Habit.of(shop, experience)):
        plan, promised = recalled_plan(shop, habit.usual_plan), habit.promised
    if not plan:
        return shop
    freed = _with_dependants(shop, _overtaken(shop, plan, promised))
    while True:
        timetable = as_promised(shop, without_rows(plan, freed), promised)
        out = np.union1d(freed, np.flatnonzero(timetable.line < 0))
        more = _with_dependants(shop, np.append(out, _in_the_way(shop, timetable, out)))
        if np.isin(more[timetable.line[more] >= 0], freed).all():
            break
        freed = more
    rows = np.concatenate(without_rows(timetable.plan, freed))
    rows = rows[~shop.is_done[rows] & (timetable.start[rows] < shop.frozen_until)]
    frozen = {
        row: (int(timetable.line[row]), float(timetable.start[row]))
        for row in rows[np.argsort(timetable.start[rows], kind="stable")].tolist()
    }
    return replace(shop, frozen=frozen, frozen_in=timetable.plan if frozen else None)


def _overtaken(shop: Shop, plan: Plan, promised: Mapping[int, float]) -> Rows:
    """The jobs that were to run while their line is now known to stand still."""
    found = []
    for line, rows in enumerate(plan):
        starts = np.array([promised.get(job, np.inf) for job in rows.tolist()])[:, None]
        ends = starts + (shop.lengths[line, rows] * ~shop.may_pause[rows])[:, None]
        since, until = shop.lines.down[line].T
        is_hit = (ends - shop.clock.rounding > since) | (starts >= since)
        found.append(rows[(is_hit & (starts + shop.clock.rounding < until)).any(axis=1)])
    return np.concatenate(found)


def _in_the_way(shop: Shop, timetable: Timetable, free: Rows) -> Rows:
    """The jobs that could hold up free ones which must come next on a line, or else spoil."""
    rows = with_successors(shop, timetable.start_limits.keys() & free.tolist())
    rows = rows[np.isfinite(shop.most_wait[rows])]
    lines = np.flatnonzero(shop.lines.can_make[:, rows].any(axis=1)).tolist()
    lines += [line for line, job in shop.preparing.items() if job in free]
    is_in_the_way = np.isin(timetable.line, lines)
    if shop.resources:
        is_in_the_way |= shop.resources.needs @ shop.resources.needs[rows].sum(axis=0) > 0
    return np.flatnonzero(is_in_the_way)


def _with_dependants(shop: Shop, jobs: Rows) -> Rows:
    """These open jobs, the steps before them that may not wait, and all that wait for either."""
    found = {*jobs.tolist()}
    for job in reversed(shop.in_order):
        if job in found and shop.most_wait[job] < np.inf:
            found.add(int(shop.previous[job]))
    return with_successors(shop, (job for job in found if not shop.is_done[job]))


def frozen_as_begun(shop: Shop) -> Shop:
    """The shop in which the frozen jobs are facts, for an engine that knows no frozen horizon."""
    if not shop.frozen:
        return shop
    frozen = {
        job: Run(shop.jobs.names[job], shop.lines.names[line], started=start)
        for job, (line, start) in shop.frozen.items()
    }
    runs = [
        run
        for run in shop.runs
        if run.state != "changeover" or shop.jobs.row(run.job) not in frozen
    ]
    return replace(shop, runs=[*runs, *frozen.values()], frozen={}, frozen_in=None, start=None)
