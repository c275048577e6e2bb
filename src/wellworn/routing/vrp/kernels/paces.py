"""Travel whose speed changes with the time of day: the kernels' twin of `core.times.pace`.

A pace here has a factor of 1 in its fastest hour, so a leg's `travel` is the least that it takes.
"""

import cython
import numpy as np
from cython.cimports.libc.math import fabs, floor
from numpy.typing import NDArray

from wellworn.core.structs import struct

# A spell lasts from `start` to `end` of each day. By its start, `driven` has been since midnight.
SPELL = struct(("f8", "start end factor speed driven"))
SLOTS = 96
"""Spells are found from an index with so many entries for a day."""


class Paces:
    """Some paces, each a row of spells and then a row for the same day backwards.

    A row ends with an empty spell, at the next midnight.
    """

    def __init__(self, spells: NDArray[np.void], day: float) -> None:
        self.spells, self.day, self.slots_per_time = spells, day, SLOTS / day
        times = np.minimum(np.arange(SLOTS + 1), SLOTS - 1) * day / SLOTS  # Midnight may round up.
        index = np.array([row["end"].searchsorted(times, "right") for row in spells], np.int32)
        self.index, self.slots = index, np.take_along_axis(spells, index, axis=1)
        self.far = 1e12
        """From here on, times are too coarse to have a time of day."""

    def duration(self, pace: int, departure: float, travel: float) -> float:
        """How long a leg takes. One of less than no time is a refund of service, and stays one."""
        if not (0 < travel < self.far and fabs(departure) < self.far):
            return travel
        time = departure - self._midnight(departure)
        slot = cython.address(self.slots[pace, cython.cast(cython.int, time * self.slots_per_time)])
        if slot.start <= time <= slot.end - travel * slot.factor:
            return travel * slot.factor
        return self._across(pace, time, travel)

    def _across(self, pace: int, time: float, travel: float) -> float:
        """`duration` from a time of the first day, for a leg that may cross into other spells."""
        at, spent = self._spell(pace, time), 0.0
        spell = self.spells[pace, at]
        while time + travel * spell.factor > spell.end:
            spent += spell.end - time
            travel -= (spell.end - time) * spell.speed
            time, at = spell.end, at + 1
            if time == self.day:
                days = floor(travel / self._daily(pace))
                spent, travel = spent + days * self.day, travel - days * self._daily(pace)
                time, at = 0.0, 0
            spell = self.spells[pace, at]
        return spent + travel * spell.factor

    def duration_until(self, pace: int, arrival: float, travel: float) -> float:
        """How long a leg takes that ends then."""
        return self.duration(pace + 1, self.day - arrival, travel)

    def covered(self, pace: int, start: float, end: float) -> float:
        """The travel that is driven between two moments."""
        if not end < self.far:
            return end - start
        first, last = self._midnight(start), self._midnight(end)
        days = (last - first) / self.day * self._daily(pace)
        return days + self._driven(pace, end - last) - self._driven(pace, start - first)

    def quickest(self, pace: int, first: float, last: float, length: float) -> float:
        """The departure between two from which a drive of this length gets furthest."""
        best, most, time, last = first, 0.0, first, min(last, first + self.day)
        while first < last < self.far:
            if (covered := self.covered(pace, time, time + length)) > most * (1 + 1e-9):
                best, most = time, covered
            if time == last:
                break
            ahead = min(self.time_left(pace, time), self.time_left(pace, time + length))
            time = min(time + ahead + 1e-3, last)  # Past the edge, whatever rounding does.
        return best

    def factor(self, pace: int, time: float) -> float:
        if not time < self.far:
            return 1
        return self.spells[pace, self._spell(pace, time - self._midnight(time))].factor

    def time_left(self, pace: int, time: float) -> float:
        """Until the spell ends."""
        if not time < self.far:
            return self.far
        time -= self._midnight(time)
        return self.spells[pace, self._spell(pace, time)].end - time

    def _midnight(self, time: float) -> float:
        return 0.0 if 0 <= time < self.day else floor(time / self.day) * self.day

    def _daily(self, pace: int) -> float:
        return self.spells[pace, self.spells.shape[1] - 1].driven

    def _driven(self, pace: int, time: float) -> float:
        spell = cython.address(self.spells[pace, self._spell(pace, time)])
        return spell.driven + (time - spell.start) * spell.speed

    def _spell(self, pace: int, time: float) -> int:
        at = self.index[pace, cython.cast(cython.int, time * self.slots_per_time)]
        while self.spells[pace, at].end <= time and self.spells[pace, at].end < self.day:
            at += 1
        return at
