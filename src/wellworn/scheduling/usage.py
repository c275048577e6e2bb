"""How much of each resource a plan uses over time. A job that pauses uses none meanwhile."""

from typing import NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.model.shop import Shop
from wellworn.scheduling.timing import NO_LINE


class Usage(NamedTuple):
    name: str
    capacity: float
    times: Floats
    amounts: Floats
    """What is in use from each of the times until the next."""


def usage(shop: Shop, timetable: Timetable) -> list[Usage]:
    if not (resources := shop.resources):
        return []
    found = []
    for name, capacity, needs in zip(
        resources.names, resources.capacity, resources.needs.T, strict=True
    ):
        rows = np.flatnonzero((needs > 0) & (timetable.line != NO_LINE)).tolist()
        pauses = [(*own, -needs[row]) for row in rows for own in timetable.pauses.get(row, ())]
        runs = np.column_stack((timetable.start, timetable.end, needs))[rows]
        starts, ends, amounts = np.vstack((runs, *pauses)).T
        times, places = np.unique(np.append(starts, ends), return_inverse=True)
        changes = np.bincount(places, np.append(amounts, -amounts))
        found.append(Usage(name, float(capacity), times, changes.cumsum().round(9)))
    return found
