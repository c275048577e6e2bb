"""What a factory adds to a Gantt chart: links between steps, downtime, and the use of resources."""

from typing import Any

import numpy as np

from wellworn.core.extras import require
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.model.shop import Shop
from wellworn.scheduling.timing import NO_LINE
from wellworn.scheduling.usage import usage

LINK, WAIT, DOWN, USE = "#5f6b78", "#e0a800", "#f3c9c4", "#8fa9a0"
MOST_LINKS = 600
"""More would hide the operations."""


def draw_links(axes: Any, shop: Shop, times: Timetable) -> None:
    """A thin line from each step's end to the next one's start, and a bar for a least wait."""
    later = np.flatnonzero(shop.previous >= 0)
    later = later[(times.line[later] != NO_LINE) & (times.line[shop.previous[later]] != NO_LINE)]
    if not 0 < len(later) <= MOST_LINKS:
        return
    earlier, least = shop.previous[later], shop.least_wait[later]
    ends, way = times.end[earlier], np.sign(times.line[later] - times.line[earlier])
    lanes = times.line[earlier] + 0.42 * np.where(way, way, 1)
    points = (
        (ends, lanes),
        (ends + least, lanes),
        (times.start[later], times.line[later] - 0.37 * way),
    )
    paths = np.array(points).transpose(2, 0, 1)
    lines = require("matplotlib.collections", extra="plot").LineCollection
    axes.add_collection(lines(paths, color=LINK, lw=0.4, zorder=2.5, label="links"), autolim=False)
    waits = lines(paths[least > 0, :2], color=WAIT, lw=1.5, zorder=4, label="waits")
    axes.add_collection(waits, autolim=False)


def draw_downtime(axes: Any, shop: Shop, first: float, last: float) -> None:
    for line, stops in enumerate(shop.lines.down):
        spans = [(a, b - a) for a, b in stops.clip(first, last).tolist() if a < b]
        if spans:
            axes.broken_barh(spans, (line - 0.5, 1), color=DOWN, alpha=0.7, lw=0, zorder=4.5)


def draw_usage(axes: Any, shop: Shop, times: Timetable) -> None:
    """A lane below the lines for each resource, which is full when all of it is in use."""
    for lane, own in enumerate(usage(shop, times), len(shop.lines)):
        level = lane + 0.4 - 0.8 * own.amounts / own.capacity
        axes.fill_between(own.times, level, lane + 0.4, step="post", color=USE, lw=0)
        axes.axhline(lane - 0.4, color=LINK, lw=0.4, ls=":")


def legend(shop: Shop) -> list[tuple[Any, str]]:
    line = require("matplotlib.lines", extra="plot").Line2D
    entries = (
        (0 < np.count_nonzero(shop.previous >= 0) <= MOST_LINKS, LINK, 0.6, "next step"),
        (shop.least_wait.any(), WAIT, 1.5, "least wait"),
        (any(map(len, shop.lines.down)), DOWN, 7, "down"),
        (shop.resources, USE, 7, "in use"),
    )
    return [
        (line([], [], color=own, lw=lw), text) for is_shown, own, lw, text in entries if is_shown
    ]
