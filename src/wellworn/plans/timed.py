"""What fleets and schedules share as problems that learn their times."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.times.differences import Difference
from wellworn.core.times.moments import start_of
from wellworn.learning.stamps import Report, Stamps

if TYPE_CHECKING:
    from wellworn.learning.lessons import Lessons

NO_PROMISE = "No arrival is promised, as this day has no times that were learned from time stamps."


class LearnsTimes(ABC):
    kind: ClassVar[str]
    """That of its `Description`."""
    label: str
    day: float | None
    learn_times: bool = True
    """Whether a memory plans it with the times that it has learned."""
    learned_times: Any = None
    """Those that it has in place of the user's. It is described and stored without them."""

    @abstractmethod
    def with_times(self, lessons: "Lessons | None", confidence: float | None = None) -> Self:
        """The problem with these in place of any that it had."""

    @abstractmethod
    def differences(self, plan: Any) -> Sequence[Difference]:
        """Where a plan's learned times differ much from the user's, the largest first."""

    @abstractmethod
    def reports(self) -> list[Report]:
        """The time stamps of what has happened, by day."""

    @abstractmethod
    def unbegun(self) -> Self:
        """The problem as it was before anything had happened."""


def report_of(kind: str, label: str, stamps: Stamps, on: date | None = None) -> Report:
    """The stamps of a day that has this date, or else any that its label begins with."""
    from wellworn.core.times.dates import day_of

    day = start_of(on) if on and on.year > 1971 else day_of(label, ahead=True)
    return Report(kind, day.timestamp() if day else None, label, stamps)


def switch(given: object, name: str) -> bool:
    if not isinstance(given, bool | np.bool_):
        raise InputError(f"{name} is True or False, not {given!r}")
    return bool(given)


def estimated_keys(given: Any, keys: Sequence[str]) -> tuple[str, ...]:
    """Those of a visit's or a run's times that are only estimated. True means all."""
    if given is None or isinstance(given, bool):
        return tuple(keys) if given else ()
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    if not all(key in keys for key in listed):
        raise InputError(f"estimated is True or some of {', '.join(keys)}, not {given!r}")
    return tuple(key for key in keys if key in listed)
