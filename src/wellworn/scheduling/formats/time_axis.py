"""The time axis of a Gantt chart: round steps, and labels in the form of the user's times."""

import math
from typing import Any

from wellworn.core.display import figure
from wellworn.core.extras import require
from wellworn.core.times.clock import DAY
from wellworn.core.times.writing import clock_text
from wellworn.scheduling.model.clock import Clock

MOST_TICKS = 14
CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720, DAY, 2 * DAY, 7 * DAY)


def round_step(clock: Clock, least: float) -> float:
    """The shortest round length of time from `least` up."""
    if clock.is_minutes and least <= CLOCK_STEPS[-1]:
        return next(step for step in CLOCK_STEPS if step >= least)
    unit = CLOCK_STEPS[-1] if clock.is_minutes else 1
    decade: float = unit * 10.0 ** math.floor(math.log10(least / unit))
    return next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= least)


def set_time_axis(axes: Any, clock: Clock, first: float, last: float) -> None:
    step = round_step(clock, (last - first) / MOST_TICKS)

    def label(time: float, _: object) -> str:
        if clock.origin is None:
            return clock_text(time) if clock.is_minutes else figure(time)
        at = clock.moment(time)
        day = f"{at:%a} {at.day} {at:%b}"
        if step >= DAY:
            return day.replace(" ", "\n", 1)
        return f"{at:%H:%M}\n{day}" if time % DAY == 0 or time < first + step else f"{at:%H:%M}"

    axes.xaxis.set_major_locator(require("matplotlib.ticker", extra="plot").MultipleLocator(step))
    axes.xaxis.set_major_formatter(label)
    axes.grid(axis="x", color="#dfe4e9")
    axes.set_axisbelow(True)
