"""How far ahead hours that repeat are written out: until the jobs could all be made twice over."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.times.clock import DAY
from wellworn.scheduling.model.hours import without
from wellworn.scheduling.model.precedence import topological_order
from wellworn.scheduling.model.shop import ROUNDING, Line, Shop
from wellworn.scheduling.model.times import Calendar

WEEK, SUMMER_TIME = 7 * DAY, 60
SAMPLE_DAYS = 28
"""Hours are first read for so long, which shows the spells that come again each week."""


def with_repeated_hours(shop: Shop, stated: Sequence[Line], calendar: Calendar) -> Shop:
    """The shop, whose hours were read for `SAMPLE_DAYS`, with as many days as it could need."""
    if calendar.clock.origin is None:
        return shop
    stops = np.concatenate(shop.lines.down)
    latest = max(shop.now, shop.release.max(), stops.max(where=stops < math.inf, initial=0))
    changeover = max(
        own.max(where=own < math.inf, initial=0) for own in (shop.changeovers, shop.lines.first)
    )
    times = np.array([_calendar_times(shop, line, changeover) for line in range(len(stated))])
    needed = 2 * times.sum(axis=1)
    if (len(shop.precedences) or shop.resources) and len(stated) > 1:
        # A job may wait for one on any line, and then up to a week for its own line to work.
        openings = np.concatenate([spells[:, 0] for spells in shop.lines.spells])
        latest = openings.max(where=openings > (SAMPLE_DAYS + 1) * DAY, initial=latest)
        needed[:] = 2 * times.max(axis=0).sum() + WEEK * _longest_chain(shop)
    needed += shop.least_wait.sum()
    keys = [(repr(line.hours), own) for line, own in zip(stated, needed.tolist(), strict=True)]
    hours = {  # Most lines have the same.
        key: calendar.spells(line.hours, (latest + key[1]) / DAY + SAMPLE_DAYS)
        for key, line in dict(zip(keys, stated, strict=True)).items()
    }
    spells = [without(hours[key], down) for key, down in zip(keys, shop.lines.down, strict=True)]
    return replace(shop, lines=replace(shop.lines, spells=spells))


def _calendar_times(shop: Shop, line: int, changeover: float) -> Floats:
    """The time that passes for each job on a line, with its changeover and the line's pauses.

    Of a job that runs unbroken, a week holds only as many as fit into each spell whole.
    """
    lengths = shop.lengths[line]
    if shop.lines.cleaning is not None:
        changeover += shop.lines.cleaning[line, 1]
    if not len(week := _weekly_spells(shop.lines.spells[line])):
        return lengths + changeover
    with np.errstate(divide="ignore"):
        in_a_week = np.floor(week[:, None] * (1 + ROUNDING) / lengths).sum(axis=0)
    weeks = 1 / np.maximum(in_a_week, 1) + changeover / week.sum()
    weeks = np.where(shop.may_pause, (lengths + changeover) / week.sum(), weeks * (in_a_week > 0))
    return np.where(shop.lines.can_make[line], WEEK * weeks, 0)


def _weekly_spells(spells: Floats) -> Floats:
    """The lengths of the second week's spells that come again in the third."""
    second = spells[spells[:, 0] // WEEK == 1]
    recurs = np.abs(second[:, :1] + WEEK - spells[:, 0]) <= SUMMER_TIME
    return np.diff(second[recurs.any(axis=1)]).ravel()


def _longest_chain(shop: Shop) -> int:
    """The most precedences that follow one another."""
    depth = [0] * len(shop)
    for job in topological_order(shop.predecessors, shop.jobs):
        depth[job] = max((depth[earlier] + 1 for earlier in shop.predecessors[job]), default=0)
    return max(depth)
