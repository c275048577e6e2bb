"""A shop with the run times and changeovers that a memory has learned."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.named import Rows
from wellworn.core.times.differences import Difference, TimeNote
from wellworn.learning.lessons import Lessons
from wellworn.learning.model import Located, TimeModel
from wellworn.learning.places import UNKNOWN, Sites
from wellworn.learning.stamps import keys_of
from wellworn.scheduling.model.shop import Learned, Plan, Shop
from wellworn.scheduling.stamping import subject

MOST_SETUPS = 3000
"""With more, changeovers stay as given."""


def with_learned(shop: Shop, lessons: Lessons) -> Shop:
    """It stays as it is if the stamps know none of its families or lines, as another plant's."""
    model, lines = lessons.model, shop.lines
    subjects, own = np.unique([subject(shop, job) for job in range(len(shop))], return_inverse=True)
    at = model.locate(Sites.without_positions(keys_of(subjects.tolist())))
    lanes = model.lanes(keys_of(lines.names), keys_of([""] * len(lines)))
    if (at.place == UNKNOWN).all() and (lanes.lane == UNKNOWN).all():
        return shop
    at = at.take(own)
    # Stamps are of runs on a line, so the figure is that on a line of the usual speed.
    speed = float(lines.speed.mean())
    times, runs = model.stay_times(at, shop.duration / speed, np.full(len(shop), math.nan))
    is_given = (times == shop.duration / speed) | (shop.duration == 0)
    changeovers, first, changes = _changeovers(shop, model, at, own)
    duration = np.where(is_given, shop.duration, times * speed)
    if lines.times is not None:  # A job's times on all lines change alike.
        factors = np.divide(duration, shop.duration, np.ones(len(shop)), where=shop.duration > 0)
        lines = replace(lines, times=lines.times * factors)
    return replace(
        shop,
        duration=duration,
        changeovers=changeovers,
        lines=replace(lines, speed=lines.speed / model.stay_factors(lanes), first=first),
        learned=Learned(shop, runs, changes, [TimeNote(lessons)]),
    )


def differences(shop: Shop, plan: Plan) -> Iterator[tuple[int, Difference]]:
    """The changeover to each job that has not begun and its run, with the job's row."""
    if not shop.learned:
        return
    (given, runs, changes, _), minutes = shop.learned, shop.clock.is_minutes
    for line, rows in enumerate(plan):
        old, new = (own.changeovers_along(line, rows).tolist() for own in (given, shop))
        for place, job in enumerate(rows.tolist()):
            if shop.is_done[job]:
                continue
            name, change = shop.jobs.texts[job], (shop.setup[rows[place - 1]], shop.setup[job])
            figures = old[place], new[place], changes.get(change, 0) * bool(place), minutes
            yield job, Difference("changeover", name, f"the changeover to {name}", *figures)
            theirs, ours = (float(own.running[line, job]) for own in (given, shop))
            figures = theirs, ours, int(runs[job]), minutes
            yield job, Difference("run", name, f"the run of {name}", *figures)


def _changeovers(
    shop: Shop, model: TimeModel, at: Located, subjects: Rows
) -> tuple[Floats, Floats, dict[tuple[int, int], int]]:
    """The matrix, each line's first changeovers, and the stamps of each pair of setups.

    Stamps are of `subjects`, so a matrix between anything else stays as it is.
    """
    setups, jobs = np.unique(shop.setup, return_index=True)
    is_by_family = len(setups) == len({*subjects[jobs].tolist()}) == subjects.max() + 1
    if (
        not (is_by_family and model.ways.levels and shop.changeovers.any())
        or len(setups) > MOST_SETUPS
    ):
        return shop.changeovers, shop.lines.first, {}
    changeovers, among = shop.changeovers.copy(), np.ix_(setups, setups)
    changeovers[among], counts = model.way_matrix(at.take(jobs), changeovers[among])
    first = shop.lines.first.copy()
    for own in first:  # A line that is set up for one of today's families changes as from that.
        for setup in setups[(shop.changeovers[among] == own[jobs]).all(axis=1)][:1]:
            own[:] = changeovers[setup, shop.setup]
    return changeovers, first, {(setups[a], setups[b]): n for (a, b), n in counts.items()}
