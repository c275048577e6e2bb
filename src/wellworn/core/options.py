"""What the caller asked of one solve, and the clock that it runs against."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral, Real
from threading import Event

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError

MAX_THREADS = 256
# The built-in types come first, as a test against an abstract class is slow.
_REAL, _INTEGER = (int, float, Real), (int, Integral)


@dataclass(frozen=True, slots=True)
class Options:
    """The keywords of `solve`, checked. The clock starts when they are made."""

    seconds: float | None = None
    seed: int = 0
    method: str = "auto"
    confidence: float | None = None
    tolerance: float = 1e-4
    gap: float | None = None
    """The relative gap to which an integer program is proved."""
    steady: float | None = None
    balance: float | None = None
    threads: int = 1
    progress: Callable[[float], None] | None = None
    """A function that is called now and then with the best cost so far."""
    stop: Event | None = None
    """A token that any thread may set to end the search. Without one, the solve makes its own."""
    started: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        if self.seconds is not None and not _between(self.seconds, 0, math.inf):
            raise InputError(f"seconds must be a finite number, 0 or more, not {self.seconds!r}")
        if self.confidence is not None and not (
            _between(self.confidence, 0, 1) and self.confidence
        ):
            raise InputError(f"confidence must lie between 0 and 1, not {self.confidence!r}")
        if not _between(self.tolerance, 0, math.inf):
            raise InputError(f"tolerance must be a share, such as 0.001, not {self.tolerance!r}")
        if self.gap is not None and not _between(self.gap, 0, math.inf):
            raise InputError(f"gap must be a share, such as 0.01, not {self.gap!r}")
        if self.steady is not None and not _between(self.steady, 0, 1):
            raise InputError(
                f"steady must be a share below 1, such as 0.02 for 2%, not {self.steady!r}"
            )
        if self.balance is not None and not _between(self.balance, 0, 1):
            raise InputError(
                f"balance must be a share below 1, such as 0.03 for 3%, not {self.balance!r}"
            )
        if self.progress is not None and not callable(self.progress):
            raise InputError(f"progress must be a function of the cost, not {self.progress!r}")
        if self.stop is None:
            object.__setattr__(self, "stop", Event())
        elif not isinstance(self.stop, Event):
            raise InputError(f"stop must be a threading.Event, not {self.stop!r}")
        if not (isinstance(self.seed, _INTEGER) and _between(self.seed, 0, 2**63)):
            raise InputError(f"seed must be a whole number from 0 to 2**63 - 1, not {self.seed!r}")
        if not (isinstance(self.threads, _INTEGER) and _between(self.threads, 1, MAX_THREADS + 1)):
            raise InputError(f"threads must be from 1 to {MAX_THREADS}, not {self.threads!r}")

    def budget(self) -> Budget:
        """The time that is left, for one search."""
        return Budget(self.remaining, stop=self.stop)

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    @property
    def remaining(self) -> float:
        """Seconds left for the search: infinite with no limit, negative once it has passed."""
        return math.inf if self.seconds is None else self.seconds - self.elapsed


def _between(value: float, lowest: float, limit: float) -> bool:
    return isinstance(value, _REAL) and lowest <= value < limit
