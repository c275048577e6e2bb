"""Which day a plan belongs to. One plan counts for each day, and a correction may be for one.

A day is named by a time: that of its date if its label has one, or else that of its first plan.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.problem import DATES, ORDERED, Case, Description, Experience, Use

OPEN_SECONDS = 20 * 3600
"""From its first plan. That spans an evening and the next morning, and not two mornings."""
LEAST_UNCHANGED = 0.8
"""The share of a day's orders that stay as they were, when late ones come and others go."""


class Stored(NamedTuple):
    case: Case
    use: Use


class Now(NamedTuple):
    """When a plan is stored. One that waits in the inbox keeps that of its call."""

    time: float
    new_day: float

    @classmethod
    def read(cls) -> Self:
        return cls(time.time(), new_day())

    def is_open(self, day: float) -> bool:
        return -1 < self.time - day < OPEN_SECONDS


def stated_day(description: Description) -> float | None:
    if description.day is not None or not description.label:
        return description.day
    from wellworn.core.times.dates import day_of

    return date.timestamp() if (date := day_of(description.label, ahead=True)) else None


def new_day() -> float:
    """The time, with a fraction from a finer clock, as that of Windows ticks every 16 ms."""
    return int(time.time()) + time.perf_counter() % 1


def day_of_solve(description: Description, experience: Experience, now: Now) -> float:
    """The day of a recent plan for these orders under this label, or else a new one."""
    if (stated := stated_day(description)) is not None:
        return stated
    may_change = bool(description.label or description.continues)
    alike = _alike(description, experience) if may_change else filter(None, [experience.same])
    days = [case.uses[-1].day for case in alike if case.label == description.label]
    return max(filter(now.is_open, days), default=None) or now.new_day


def day_handed_in(description: Description, experience: Experience, now: Now) -> float:
    """The day of our plan that a person's plan answers, or else a new one."""
    uses = [use for case in _alike(description, experience) for use in case.uses]
    if (stated := stated_day(description)) is not None:
        if description.day is not None or plans_of(stated, experience):
            return stated
        # The plan's file may have a date in its name, where that of its orders had none.
        ours = [use.day for use in uses if not use.given]
        return max((own for own in ours if -OPEN_SECONDS < own - stated < 86_400), default=stated)
    if latest := max(uses, key=lambda use: use.serial, default=None):
        is_proposed = any(not use.given and use.day == latest.day for use in uses)
        if not latest.given or (is_proposed and now.is_open(latest.day)):
            return latest.day
    return now.new_day


def plans_of(day: float, experience: Experience) -> list[Stored]:
    """That day's plans of much the same stops, the oldest first."""
    pairs = zip(experience.cases, experience.overlaps, strict=True)
    found = [
        Stored(c, use) for c, share in pairs if share >= 0.5 for use in c.uses if use.day == day
    ]
    return sorted(found, key=lambda own: own.use.serial)


def _alike(description: Description, experience: Experience) -> Iterator[Case]:
    """The cases that have nearly the same orders, and not for other dates."""
    today, dates = map(description.features.get, (ORDERED, DATES))
    for case, overlap in zip(experience.cases, experience.overlaps, strict=True):
        if overlap < LEAST_UNCHANGED:
            return
        if dates is not None and not np.isin(dates, case.features.get(DATES, dates)).any():
            continue
        ordered, places = case.features.get(ORDERED), experience.places(case)
        if today is not None and ordered is not None and ordered.ndim == 1:
            places = places[: len(ordered)]
            is_shared = (places >= 0) & (places < len(today))
            overlap *= np.mean(ordered[: len(places)][is_shared] == today[places[is_shared]])
        if overlap >= LEAST_UNCHANGED:
            yield case
