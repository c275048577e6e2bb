"""Parsing a driver's breaks, such as "12:00-12:30" or "30 min between 11:30 and 13:00"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from wellworn.core.errors import InputError
from wellworn.core.times.clock import HOUR, minutes, time_of_day
from wellworn.core.times.spans import clock_span

Break: TypeAlias = tuple[tuple[float, float], float]
"""The earliest and the latest start, and the length."""

_FILLER = r"\b(?:between|within|from|for|at|of|in|break|lunch)\b|[()@/=x]|,(?!\d)|(?<=:\d\d),|^\s*,"
_SHORTEST = 5
"""A bare length below this could be hours."""
_LONGEST = 5 * HOUR
"""A length above this that is written as 13:00 is more likely the break's end."""


def parse_breaks(text: str, unit: float = 1) -> list[Break]:
    """`unit` is the minutes in a bare length."""
    return [_parse_break(part.strip(), unit) for part in re.split("[;&\n]", text) if part.strip()]


@lru_cache  # A history reads its vehicles for each day.
def _parse_break(text: str, unit: float) -> Break:
    words = re.sub(_FILLER, " ", text.lower()).replace(" and ", "-").split()
    if (fixed := _window(" ".join(words))) and fixed[1] > fixed[0]:
        return (fixed[0], fixed[0]), fixed[1] - fixed[0]
    # In "0:30 at 2:00", either could be the start. It is the later one.
    if found := max(_readings(words, unit), default=None):
        return found
    raise InputError(
        f"{text!r} is no break",
        remedy="write 12:00-12:30 for a fixed one, or '11:30-13:00 30 min' for one that may begin "
        "between those times, and put ; between several",
    )


def _readings(words: list[str], unit: float) -> Iterator[Break]:
    """Each way to part the words into a window and a length, in either order."""
    for cut in range(1, min(len(words), 12)):
        parts = " ".join(words[:cut]), " ".join(words[cut:])
        for when, how_long in parts, parts[::-1]:
            is_bare = re.fullmatch(r"\d+(\.\d+)?", how_long)
            length = float(how_long) * unit if is_bare else minutes(how_long) or 0
            is_unclear = length < _SHORTEST if is_bare else (time_of_day(how_long) or 0) > _LONGEST
            if (window := _window(when)) and length and not is_unclear:
                yield window, length


def _window(text: str) -> tuple[float, float] | None:
    return clock_span(text) if (start := time_of_day(text)) is None else (start, start)
