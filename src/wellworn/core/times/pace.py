"""Travel whose speed changes with the time of day (Ichoua, Gendreau and Potvin 2003).

A drive that crosses into a slower hour slows down on the way, so leaving later never means arriving
sooner. A leg's *plain* time is what it takes at a factor of 1.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from wellworn.core.arrays import Floats
from wellworn.core.times.clock import DAY


@dataclass(frozen=True)
class Pace:
    """How many times its plain time a drive takes, by the time of day. Every day is the same."""

    edges: tuple[float, ...] = ()
    """The minutes, between one midnight and the next, at which the factor changes."""
    factors: tuple[float, ...] = (1.0,)
    """One from midnight, and one from each edge."""

    @classmethod
    def of(cls, spells: Iterable[tuple[float, float]]) -> "Pace":
        """From the start and the factor of each spell of a day, in order from midnight."""
        starts, factors = zip(
            *(next(run) for _, run in groupby(spells, itemgetter(1))), strict=True
        )
        return cls(tuple(map(float, starts[1:])), tuple(map(float, factors)))

    @classmethod
    def daily(cls, spans: Iterable[tuple[float, float, float]]) -> "Pace":
        """From spans that do not overlap, each a start, an end and a factor. Elsewhere it is 1."""
        spans = list(spans)
        bounds = sorted({0, DAY, *(time % DAY for span in spans for time in span[:2])})

        def factor(time: float) -> float:
            return next((own for a, b, own in spans if (time - a) % DAY < b - a), 1)

        return cls.of((start, factor((start + end) / 2)) for start, end in pairwise(bounds))

    @property
    def spells(self) -> list[tuple[float, float]]:
        """What `of` takes."""
        return list(zip((0.0, *self.edges), self.factors, strict=True))

    def combined(self, other: "Pace") -> "Pace":
        """Both slowdowns at once."""
        starts = sorted({0, *self.edges, *other.edges})
        return Pace.of((time, self.at(time) * other.at(time)) for time in starts)

    def scaled(self, factor: float) -> "Pace":
        return Pace(self.edges, tuple(own * factor for own in self.factors))

    def at(self, time: float) -> float:
        return self.factors[bisect_right(self.edges, time % DAY)]

    def arrival(self, departure: float, plain: float) -> float:
        """The end of a leg. With a negative `plain`, it is the start of one that ends then."""
        if not (self.edges and plain and math.isfinite(departure + plain)):
            return departure + plain * self.factors[0]
        starts, readings = self.odometer
        time = departure % DAY
        spell = bisect_right(self.edges, time)
        if starts[spell] <= time + plain * self.factors[spell] <= starts[spell + 1]:
            return departure + plain * self.factors[spell]
        reading = readings[spell] + (time - starts[spell]) / self.factors[spell] + plain
        days, reading = divmod(reading, readings[-1])
        spell = bisect_right(readings, reading, hi=len(self.factors)) - 1
        midnight = departure - time + days * DAY
        return midnight + starts[spell] + (reading - readings[spell]) * self.factors[spell]

    def departure(self, arrival: float, plain: float) -> float:
        """The inverse of `arrival`."""
        return self.arrival(arrival, -plain)

    def paused(self, arrival: float, start: float, length: float) -> float:
        """The end of a leg that would end at `arrival`, and of a break that begins on the way."""
        if not self.edges or not start < arrival < math.inf:
            return max(arrival, start) + length
        return self.arrival(start + length, float(self.covered(start, arrival)))

    def covered(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        """The plain time that is driven between two moments."""
        (first, start), (last, end) = np.divmod(starts, DAY), np.divmod(ends, DAY)
        within = np.interp(end, *self.odometer) - np.interp(start, *self.odometer)
        return np.asarray(within + (last - first) * self.odometer[1][-1])

    @cached_property
    def least(self) -> float:
        """The factor of the fastest hour."""
        return min(self.factors)

    @cached_property
    def odometer(self) -> tuple[list[float], list[float]]:
        """The edges with both midnights, and the plain time that is driven up to each."""
        starts = [0.0, *self.edges, DAY]
        spells = zip(pairwise(starts), self.factors, strict=True)
        return starts, [0.0, *accumulate((b - a) / factor for (a, b), factor in spells)]


STEADY = Pace()
