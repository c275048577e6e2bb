"""The frozen horizon: what an earlier plan starts before it keeps its line, turn and start."""

from dataclasses import replace

import numpy as np

from wellworn.core.problem import Experience
from wellworn.scheduling.model.shop import Shop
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
