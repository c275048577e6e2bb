"""A `slowdown` as users write it: one factor, or a factor for each of some spans of the day."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, TypeAlias

from wellworn.core.amounts import is_blank
from wellworn.core.errors import InputError
from wellworn.core.times.clock import DAY
from wellworn.core.times.pace import STEADY, Pace
from wellworn.core.times.spans import clock_span
from wellworn.routing.model.times import DayTimes

Slowdown: TypeAlias = float | str | Mapping[Any, float] | Pace

LEAST_FACTOR, GREATEST_FACTOR = 0.1, 10
MOST_SPANS = 288
"""One for every five minutes."""
EXAMPLE = "write a factor such as 1.2, or hours such as 7:00-9:00=1.5, 16:00-18:00=1.4"
_SPAN_AND_FACTOR = r"([^=]+)=\s*(\d+(?:[.,]\d+)?)(?:\s*[,;\s]\s*|$)"


def pace_of(slowdown: Slowdown | None, times: DayTimes) -> Pace:
    if isinstance(slowdown, Pace):
        return slowdown
    if isinstance(slowdown, Mapping):
        return _by_time_of_day(list(slowdown.items()), times)
    if isinstance(slowdown, str) and "=" in slowdown:
        return _by_time_of_day(_spans_in(slowdown.strip()), times)
    return STEADY if is_blank(slowdown) else STEADY.scaled(_factor(slowdown))


def _spans_in(text: str) -> list[tuple[Any, Any]]:
    spans, end = list[tuple[Any, Any]](), 0
    while end < len(text):
        if not (found := re.compile(_SPAN_AND_FACTOR).match(text, end)):
            raise InputError(f"the slowdown has {text[end:]!r}", remedy=EXAMPLE)
        spans.append((found[1].strip(), found[2]))
        end = found.end()
    return spans


def _by_time_of_day(given: list[tuple[Any, Any]], times: DayTimes) -> Pace:
    if len(given) > MOST_SPANS:
        cause = f"the slowdown has {len(given):,} spans of time, and the limit is {MOST_SPANS}"
        raise InputError(cause)
    spans = sorted((*_span(hours, times), _factor(factor), str(hours)) for hours, factor in given)
    next_day = [(span[0] + DAY, *span[1:]) for span in spans[:1]]
    for (_, end, _, one), (start, _, _, other) in pairwise([*spans, *next_day]):
        if start < end:
            raise InputError(f"the slowdown has {one} and {other}, which overlap")
    return Pace.daily(span[:3] for span in spans)


def _span(hours: Any, times: DayTimes) -> tuple[float, float]:
    """A start within the first day, and an end after it. "22:00-6:00" is the night."""
    if isinstance(hours, str) and (span := clock_span(hours)):
        times.on_clock = True
        start, end = span
    elif isinstance(hours, tuple) and len(hours) == 2:
        start, end = (times.moment(time, "slowdown") for time in hours)
    else:
        cause = f"the slowdown has {hours!r}, which is no span of the day"
        raise InputError(cause, remedy=EXAMPLE)
    length = end - start + DAY * (end < start)
    if not (0 < length <= DAY and start < 2 * DAY):
        cause = f"the slowdown has {hours!r}, but a span must last more than 0 and at most 24 hours"
        raise InputError(cause)
    return start % DAY, start % DAY + length


def _factor(given: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        factor = float(given.replace(",", ".") if isinstance(given, str) else given)
        if LEAST_FACTOR <= factor <= GREATEST_FACTOR:
            return factor
    cause = f"a slowdown must be a factor from {LEAST_FACTOR} to {GREATEST_FACTOR}, not {given!r}"
    raise InputError(cause, remedy=EXAMPLE)
