"""Run times that differ by line: an operation's own, or a quantity at the line's rate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import count
from typing import Any

import numpy as np

from wellworn.core.amounts import LARGEST_AMOUNT, amount, is_blank, label
from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, Place, Subject, naming
from wellworn.core.names import in_natural_order
from wellworn.scheduling.model.lines import listed_lines
from wellworn.scheduling.model.operations import Steps
from wellworn.scheduling.model.shop import Line, Lines, Shop, unnamed_line
from wellworn.scheduling.model.times import Calendar

Rates = dict[str, dict[str, float]]
"""By family and line, the quantity that is made in an hour."""


def rates_of(given: Any) -> Rates:
    """From a mapping of pairs, or of mappings. A rate of 0 says that the line cannot make it."""
    given = given.to_dict() if hasattr(given, "to_dict") else given or {}
    if isinstance(given, Mapping) and all(isinstance(own, Mapping) for own in given.values()):
        given = {(key, line): rate for key, own in given.items() for line, rate in own.items()}
    if not isinstance(given, Mapping) or not all(
        isinstance(pair, tuple) and len(pair) == 2 for pair in given
    ):
        raise InputError("rates has the quantity per hour for each pair (family, line)")
    rates: Rates = {}
    for (family, line), rate in given.items():
        own = rates.setdefault(label(family), {})
        if not is_blank(rate) and (rate := amount(rate, f"the rate of {family} on {line}")):
            own[label(line)] = rate
    return rates


def lines_for(given: Any, steps: Steps, rates: Rates) -> list[Line]:
    """Lines that were only counted, or not even that, take the names that times are given for."""
    by_line = [step.operation.duration for step in steps] + [*rates.values()]
    names = {label(line) for own in by_line if isinstance(own, Mapping) for line in own}
    lines = listed_lines(max(len(names), 1) if given is None else given)
    numbered = list(map(unnamed_line, range(len(lines))))
    if any(line.name for line in lines) or len(names) > len(lines) or names <= {*numbered}:
        return lines
    spare = (name for name in map(unnamed_line, count(len(names))) if name not in names)
    listed = iter(in_natural_order(sorted(names)))
    return [replace(line, name=next(listed, None) or next(spare)) for line in lines]


def with_run_times(
    shop: Shop,
    steps: Steps,
    quantity: Sequence[Any],
    rates: Rates,
    has_duration: Sequence[bool],
    calendar: Calendar,
) -> Shop:
    """The shop with each row's time on each line. A row's `duration` becomes its shortest."""
    rows, lines, cells = list[int](), list[str](), list[Any]()
    for row, step in enumerate(steps):
        family = shop.family_names.texts[shop.family[row]]
        own = _by_line(step.operation.duration, shop.lines, quantity[row], rates.get(family))
        if own is None and has_duration[row]:
            continue
        if not own or None in own.values():
            lack = f"no rate is given for {family!r}" if quantity[row] is not None else ""
            lack = lack or "it has no duration, and no quantity with a rate"
            cause = f"the run time of {shop.jobs.names[row]!r} is unknown: {lack}"
            raise InputError(cause, about=Subject("job", row, "duration"))
        rows += [row] * len(own)
        lines += own
        cells += own.values()
    if not rows:
        return shop
    times = _times(shop, rows, lines, calendar.lengths(cells, "duration"))
    can_make = shop.lines.can_make & np.isfinite(times)
    duration = times.min(axis=0)
    times = np.where(np.isfinite(times), times, duration)
    own_times = times if (times != duration).any() else None
    return replace(
        shop, duration=duration, lines=replace(shop.lines, can_make=can_make, times=own_times)
    )


def _by_line(
    duration: Any, lines: Lines, quantity: Any, rates: Mapping[str, float] | None
) -> dict[str, Any] | None:
    """A time for each line that can make it, or None. Rates may know of lines that are not here."""
    rated = None
    if rates is not None and quantity is not None:
        hours = {line: amount(quantity, "a quantity") / rate for line, rate in rates.items()}
        rated = {
            line: timedelta(hours=min(own, 1e9))
            for line, own in hours.items()
            if lines.find(line) is not None
        }
    if not isinstance(duration, Mapping):
        return rated if is_blank(duration) else dict.fromkeys(lines.names, duration)
    return {
        line: (rated or {}).get(label(line)) if is_blank(time) else time
        for line, time in duration.items()
        if time != np.inf and (not is_blank(time) or rated is None or label(line) in rated)
    }


def _times(shop: Shop, rows: list[int], lines: list[str], lengths: Floats) -> Floats:
    """By line and row, with `inf` where a row has times for other lines only."""
    if len(wrong := np.flatnonzero(~((lengths >= 0) & (lengths <= LARGEST_AMOUNT)))):
        row, line = rows[wrong[0]], lines[wrong[0]]
        cause = f"{shop.jobs.names[row]!r} cannot take {lengths[wrong[0]]:g} on {line}"
        raise InputError(cause, about=Subject("job", row, "duration"))
    times = np.tile(shop.duration, (len(shop.lines), 1))
    times[:, rows] = np.inf
    with naming(Place(part="operations")):
        times[shop.lines.rows(lines), rows] = lengths
    return times
