"""How much a search may spend: seconds if the user set them, and counted work otherwise."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(Exception):
    """The deadline passed during preparation, which cannot be left half done."""


class Budget:
    """A unit of work is about one step weighed by the local search."""

    def __init__(self, seconds: float = math.inf, work: float = math.inf) -> None:
        self._started = time.perf_counter()
        self._seconds, self._work = max(seconds, 1e-9), work
        self._stopped = self._is_overtime = False

    @property
    def time_pressure(self) -> float:
        """The share of the time that is gone. Where work is counted, 0 until all of it is."""
        return self.spent(0)

    @property
    def expired(self) -> bool:
        return self.time_pressure >= 1 and not self._is_overtime

    def spent(self, work: float) -> float:
        """The share that is used up after `work`: 1 or more means stop."""
        if self._stopped:
            return math.inf
        time_spent = (time.perf_counter() - self._started) / self._seconds
        # Counted work must give the same search on any machine, so the clock only ever ends it.
        return time_spent if self._work == math.inf or time_spent >= 1 else work / self._work

    def allow(self, work: float) -> None:
        """Set the work at which the search ends. The deadline stays."""
        self._work = work

    def stop(self) -> None:
        self._stopped = True

    @contextmanager
    def overtime(self) -> Iterator[None]:
        """For what even the poorest answer needs: the clock runs on, but ends nothing."""
        self._is_overtime = True
        try:
            yield
        finally:
            self._is_overtime = False

    def slices(self, count: int, each: int) -> Iterator[tuple[int, int]]:
        """Ranges of `each` out of `count` items, with a look at the clock between them."""
        for first in range(0, count, each):
            if first:
                self.check()
            yield first, min(first + each, count)

    def check(self) -> None:
        if self.expired:
            raise OutOfTime
