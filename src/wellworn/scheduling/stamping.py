"""Reported runs as time stamps, each beside the figures that the user gave for it."""

import math
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import groupby

import numpy as np

from wellworn.core.times.arguments import Times
from wellworn.core.times.clock import DAY
from wellworn.learning.stamps import Report, Stamp, Stamps
from wellworn.plans.timed import report_of
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.runs import STAMPED, read_runs, recorded
from wellworn.scheduling.model.shop import Run, Shop, operation_name
from wellworn.scheduling.model.times import Calendar

LONGEST_IDLE = 6 * 60
"""A line that stands for longer between two jobs is taken to have been closed."""
MOMENTS = ("arrived", "left", "set_off", "opens")


def reports_of(shop: Shop, runs: Iterable[Run], label: str) -> list[Report]:
    """`runs` are line by line and in order. Times with dates give a report for each date."""
    read = read_runs(shop, runs, Calendar(shop.clock, Times(), is_own=True))
    lines = groupby(read, lambda run: run.line)
    stamps = [stamp for line, own in lines for stamp in _stamps(shop, line, own)]
    if (origin := shop.clock.origin) is None:
        return [report_of("schedule", label, Stamps.of(stamps))] * bool(stamps)
    days: dict[int, list[Stamp]] = {}
    for before, stamp in zip([None, *stamps], stamps, strict=False):
        rows = days.setdefault(day := _day_of(stamp), [])
        if before and not math.isnan(stamp.way) and _day_of(before) != day:
            # The changeover needs the family that it came from, whose run teaches on its own day.
            rows.append(_since(Stamp(*before[:3], left=before.left), day))
        rows.append(_since(stamp, day))
    return [
        report_of("schedule", label, Stamps.of(rows), origin + timedelta(day))
        for day, rows in days.items()
    ]


def subject(shop: Shop, job: int) -> str:
    """What a job's run teaches about: its family and, if it is an operation, that operation."""
    family = shop.family_names.texts[shop.family[job]]
    if not (shop.routings and shop.families):
        return family
    return str(operation_name(family, shop.routings.operation[job]))


def _stamps(shop: Shop, name: str, runs: Iterable[Run]) -> Iterator[Stamp]:
    line = shop.lines.row(name)
    hours, last, free = Hours(shop.lines.spells[line]), 0, math.nan
    # Stamps do not tell a cleaning from the changeover or the run that it was part of.
    is_cleaned = shop.lines.cleaning is not None and shop.lines.cleaning[line, 0] < math.inf

    def closed(start: float, end: float) -> float:
        """A line that was at work in closed hours was not closed that day."""
        if not start < end or not (hours.works_at(start) or hours.works_at(start - 1e-6)):
            return 0.0
        return end - start - hours.worked(start, end) if hours.works_at(end - 1e-6) else 0.0

    for run in runs:
        job, times = shop.jobs.row(run.job), {} if run.state == "interrupted" else recorded(run)
        change, start, end = (times.get(key, math.nan) for key in STAMPED)
        way = float(shop.changeovers[shop.setup[last], shop.setup[job]])
        first = float(np.fmin(start, end))
        rest = closed(since := free if math.isnan(change) else change, first)
        has_waited = shop.release[job] > free or bool(shop.predecessors[job]) or shop.is_contended
        has_waited |= shop.clock.is_minutes and start - free - rest > LONGEST_IDLE + way
        is_unclear = is_cleaned or (has_waited and math.isnan(change))
        if math.isnan(free + first) or way == math.inf or is_unclear:
            way = math.nan
        if start == since and way > 0 and end > start:  # Its run was stamped with its changeover.
            start, rest = math.nan, closed(start, end)
        if not math.isnan(first):
            is_partial = job in shop.rests or (is_cleaned and shop.cleanings_within[line, job])
            # A run's time says nothing of the next one's, unless a duration tells its size.
            stay = shop.times[line, job] * (not is_partial) / shop.lines.speed[line] or math.nan
            figures = way, float(stay), rest, closed(start, end)
            yield Stamp(name, "", subject(shop, job), start, end, change, math.nan, *figures)
        last, free = job, end


def _day_of(stamp: Stamp) -> int:
    return int(np.fmin(stamp.arrived, stamp.left) // DAY)


def _since(stamp: Stamp, day: int) -> Stamp:
    return stamp._replace(**{key: getattr(stamp, key) - day * DAY for key in MOMENTS})
