"""The frozen horizon: what an earlier plan starts before it keeps its line, turn and start."""

from dataclasses import replace

import numpy as np

from wellworn.core.problem import Experience
from wellworn.scheduling.model.shop import Run, Shop
from wellworn.scheduling.progress import still_feasible
from wellworn.scheduling.reuse.cases import recalled_plan
from wellworn.scheduling.reuse.habit import Habit


def with_frozen(shop: Shop, experience: Experience) -> Shop:
    """The earlier plan is the one that is being replaced, or else the memory's usual one.

    It is timed under today's facts, and what no longer keeps the rules is not frozen.
    """
    if shop.frozen_until <= shop.now:
        return shop
    habit = None if shop.start else Habit.of(shop, experience)
    if not (plan := recalled_plan(shop, habit.usual_plan) if habit else shop.start):
        return shop
    timetable = still_feasible(shop, plan)
    rows = np.concatenate(timetable.plan)
    rows = rows[~shop.is_done[rows] & (timetable.start[rows] < shop.frozen_until)]
    frozen = {
        row: (int(timetable.line[row]), float(timetable.start[row]))
        for row in rows[np.argsort(timetable.start[rows], kind="stable")].tolist()
    }
    return replace(shop, frozen=frozen)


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
    return replace(shop, runs=[*runs, *frozen.values()], frozen={}, start=None)
