"""The checker's waits for customers' usual times of day.

Each stop in turn gets its usual time, if a short wait or another departure gives it that. No wait
may break a rule, add to the cost, or take the time of an earlier stop away.
"""

import math
from collections.abc import Callable, Sequence

from wellworn.routing.calls import TOLERANCE, Call
from wellworn.routing.model.plans import Timetable


def with_usual_times(
    calls: Sequence[Call],
    spans: Sequence[Sequence[float]],
    longest_wait: float,
    timetable_of: Callable[[list[Call]], Timetable],
    is_no_worse: Callable[[Timetable, Timetable], bool],
) -> Timetable:
    """The calls are the last of the timetable's visits, and each has a span of usual times."""
    calls, kept = list(calls), list[int]()
    timetable = plain = timetable_of(calls)
    done = len(plain.starts) - len(calls)

    def is_in_time(own: Timetable, index: int) -> bool:
        return (
            spans[index][0]
            <= own.starts[done + index] * TOLERANCE
            <= spans[index][1] * TOLERANCE**2
        )

    def wait(own: Timetable, index: int) -> float:
        return own.starts[done + index] - own.arrivals[done + index]

    for index, (first, last) in enumerate(spans):
        if last == math.inf:
            continue
        tried = [*calls[:index], _within(calls[index], first, last), *calls[index + 1 :]]
        own = timetable
        if not is_in_time(own, index):
            own = timetable_of(tried)
            is_short = wait(own, index) <= max(longest_wait, wait(timetable, index))
            is_kept = all(is_in_time(own, earlier) for earlier in [*kept, index])
            if not (is_short and is_kept and is_no_worse(own, plain)):
                continue
        calls, timetable = tried, own
        kept.append(index)
    # A driver who came early would not wait at the door, so the sheet has the later arrival.
    arrivals = list(timetable.arrivals)
    for index in kept:
        usual = min(
            spans[index][0], timetable.starts[done + index]
        )  # It may be a rounding error early.
        arrivals[done + index] = max(arrivals[done + index], usual)
    return timetable._replace(arrivals=arrivals)


def _within(call: Call, first: float, last: float) -> Call:
    """The call with its windows cut down to a span. A soft window keeps the time it is due."""
    travel, windows, late, service, cutoff = call
    if late < math.inf:
        windows = [(max(opens, first), closes) for opens, closes in windows]
    elif inside := [(max(a, first), min(b, last)) for a, b in windows if a <= last and first <= b]:
        windows = [*inside, *inside[-1:] * (len(windows) - len(inside))]
    return travel, windows, late, service, min(cutoff, last)
