"""A line's working hours: when work that starts at some time ends."""

import math
from bisect import bisect_left, bisect_right

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.scheduling.model.shop import ROUNDING


class Hours:
    """One line's working spells. Past the last it works on, which breaks a rule."""

    def __init__(self, spells: Floats) -> None:
        self.close = float(spells[-1, 1]) if len(spells) else -ROUNDING
        self.opens = spells[:, 0].tolist() or [0.0]
        self.closes = [*(spells[:-1, 1] * (1 + ROUNDING)).tolist(), math.inf]
        self._spells = spells

    def after_work(self, time: float, work: float) -> tuple[float, float]:
        """The start and the end of work that may pause between spells."""
        spell = bisect_left(self.closes, time * (1 + 2 * ROUNDING))
        start = time = max(time, self.opens[spell])
        while time + work > self.closes[spell]:
            work -= self.closes[spell] / (1 + ROUNDING) - time
            spell += 1
            time = self.opens[spell]
        return start, time + work

    def unbroken(self, time: float, length: float) -> float:
        """The first start from `time` on."""
        spell = bisect_left(self.closes, time)
        while max(time, self.opens[spell]) + length > self.closes[spell]:
            spell += 1
        return max(time, self.opens[spell])

    def span(self, time: float, length: float, may_pause: bool) -> tuple[float, float]:
        """The first start of a job from `time` on, and its end."""
        if may_pause and length:
            return self.after_work(time, length)
        start = self.unbroken(time, length)
        return start, start + length

    def works_at(self, time: float) -> bool:
        spell = bisect_right(self.opens, time) - 1
        return spell >= 0 and time < min(self.closes[spell] / (1 + ROUNDING), self.close)

    def worked(self, start: float, end: float) -> float:
        """The working time between two moments."""
        return float(np.diff(self._spells.clip(start, max(start, end))).sum())

    def pauses(self, start: float, end: float) -> list[tuple[float, float]]:
        """The gaps between spells that lie within a job."""
        first, last = bisect_right(self.closes, start), bisect_left(self.opens, end) - 1
        return [(float(self._spells[n, 1]), self.opens[n + 1]) for n in range(first, last)]


def without(spells: Floats, stops: Floats) -> Floats:
    """The spells, less the times at which the line is down."""
    for start, end in stops.tolist():
        parts = np.concatenate((np.minimum(spells, start), np.maximum(spells, end)))
        spells = parts[parts[:, 1] > parts[:, 0]]
    return spells[np.argsort(spells[:, 0])]
