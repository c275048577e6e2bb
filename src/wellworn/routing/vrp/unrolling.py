"""A week as one day with ordinary rules, so that the kernels need not know of days.

A stop's days become a skill that the vehicles of those days have. Mostly that is all. Only where
its times differ between its days are the days laid end to end, far apart, with a window in each.
That is slower, as the kernels must then choose among windows.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wellworn.core.times.clock import DAY
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.vehicles import NOWHERE, Break, VehicleType
from wellworn.routing.model.week import Hours, Week
from wellworn.routing.model.windows import Windows, listed, padded
from wellworn.routing.vrp.infeasibility import hopeless_stops
from wellworn.routing.vrp.tuning import Tuning

FOR_WEEKS = Tuning(neighbours=120, mean_removed=30, longest_string=20, hottest=8)
"""Most neighbours are on other days, and a change of day pays only for a whole district."""
LEAST_GAP = 100 * DAY
"""Between two days. No route is that long, and none would be that late rather than wait."""
SKILL = "\x1f"
"""No skill of a user's begins so."""


def unrolled(whole: Instance, rest: Instance) -> Instance:
    """`rest`, which is what is left of the week `whole`, with its days as skills and times."""
    if not (week := whole.week):
        return rest
    allowed = _allowed_days(whole, rest)
    hours = _hours(whole, rest)
    rest = _with_skills(rest, week, allowed)
    first, rows = allowed.argmax(axis=1), np.arange(len(rest))
    is_other = (hours.windows != hours.windows[first, rows]).any(axis=(2, 3))
    is_other |= hours.cutoff != hours.cutoff[first, rows]
    is_staggered = rest.is_timed and (rest.stops.release[allowed.sum(axis=1) > 1].any())
    if (is_other.T & allowed).any() or is_staggered or _has_stale_releases(whole, first):
        rest = _end_to_end(whole, rest, allowed, hours)
    else:
        rest = replace(
            rest,
            stops=replace(rest.stops, windows=hours.windows[first, rows]),
            orders=rest.orders and replace(rest.orders, cutoff=hours.cutoff[first, rows]),
        )
    return replace(rest, week=week.without_rules())


def hopeless_on_every_day(instance: Instance) -> dict[int, str]:
    """For each stop that has days left and can be served on none of them, the reason."""
    week = instance.week
    assert week
    found: dict[int, dict[int, str]] = {}
    is_ahead = week.allowed & np.isin(range(len(week.days)), week.day_of)
    is_ahead[:, : week.today] = False
    for day in np.flatnonzero(is_ahead.any(axis=0)).tolist():
        own = instance.on_day(day)
        vehicles = [kind for kind, at in zip(own.vehicles, week.day_of, strict=True) if at == day]
        alone = replace(own, vehicles=vehicles, week=None, pinned={}, done={})
        for row, why in hopeless_stops(replace(alone, progress={}, rested={}, finished={})).items():
            if is_ahead[row, day]:
                found.setdefault(row, {})[day] = why
    return {
        row: "; ".join(f"on {week.days[day]}, {why}" for day, why in own.items())
        if len({*own.values()}) > 1
        else f"{next(iter(own.values()))} (on {week.named([*own])})"
        for row, own in found.items()
        if len(own) == is_ahead[row].sum()
    }


def _allowed_days(whole: Instance, rest: Instance) -> NDArray[np.bool_]:
    """By row of `rest` and day. What is pinned has one day, and a depot those of the vehicles."""
    week = whole.week
    assert week
    allowed = np.ones((len(rest), len(week.days)), bool)
    allowed[: len(whole)] = week.allowed
    allowed[list(rest.done_rows)] = True
    for row, vehicle in rest.pinned.items():
        allowed[row] &= np.arange(len(week.days)) == week.day_of[vehicle]
    allowed[:, : week.today] = False
    allowed[list({*rest.depots} - {*whole.depots})] = False
    return allowed


def _hours(whole: Instance, rest: Instance) -> Hours:
    """Each day's times by row of `rest`, which ends with the places where vehicles are."""
    week = whole.week
    assert week
    cutoff = rest.orders.cutoff if rest.orders else np.full(len(rest), math.inf)
    hours = Hours(*(np.stack([own] * len(week.days)) for own in (rest.stops.windows, cutoff)))
    if week.hours:
        hours.windows[:, : len(whole)], hours.cutoff[:, : len(whole)] = week.hours
    return hours


def _has_stale_releases(whole: Instance, first: NDArray[np.intp]) -> bool:
    """Whether a time of release is for another day than the first that a stop has left."""
    week, first = whole.week, first[: len(whole)]
    assert week
    is_earlier = (whole.stops.release > 0) & (week.allowed.argmax(axis=1) != first)
    return bool(is_earlier.any() or (first[list(whole.unloaded)] != week.today).any())


def _with_skills(rest: Instance, week: Week, allowed: NDArray[np.bool_]) -> Instance:
    sets, set_of = np.unique(allowed, axis=0, return_inverse=True)
    skills = {**rest.stops.skills}
    for row in np.flatnonzero(rest.is_stop & ~allowed.all(axis=1)).tolist():
        skills[row] = skills.get(row, frozenset()) | {f"{SKILL}{set_of.flat[row]}"}
    for row, driver in week.pinned.items():
        skills[row] = skills.get(row, frozenset()) | {f"{SKILL}driver {driver}"}
    needed = {*week.pinned.values()}

    @cache
    def skilled(kind: VehicleType, day: int, driver: str | None) -> VehicleType:
        own = {f"{SKILL}{number}" for number in np.flatnonzero(sets[:, day]).tolist()}
        return replace(kind, skills=kind.skills | own | {f"{SKILL}driver {driver}"})

    vehicles = [
        skilled(kind, day, driver if driver in needed else None)
        for kind, day, driver in zip(rest.vehicles, week.day_of, week.drivers, strict=True)
    ]
    return replace(rest, stops=replace(rest.stops, skills=skills), vehicles=vehicles)


def _end_to_end(
    whole: Instance, rest: Instance, allowed: NDArray[np.bool_], hours: Hours
) -> Instance:
    """The instance in which today begins at 0, and each later day a whole number of days on."""
    week, stops = whole.week, rest.stops
    assert week
    ends = [(own.earliest, own.regular_end) for own in rest.types]
    times = np.concatenate([stops.release, hours.windows, hours.cutoff, ends], axis=None)
    gap = max(LEAST_GAP, DAY * math.ceil(4 * times[np.isfinite(times)].max() / DAY))
    shifts = gap * (np.arange(len(week.days)) - week.today).clip(min=0)

    windows, late, cutoff = hours.windows.copy(), stops.late.copy(), hours.cutoff
    # The kernels have one cut-off for a stop. And lateness that is free would span the days.
    is_plain = (allowed.sum(axis=1) > 1) & (np.isfinite(cutoff).any(axis=0) | (late == 0))
    windows[..., 1][:, is_plain], late[is_plain] = cutoff[:, is_plain, None], math.inf
    is_free = (windows == (0, math.inf)).all(axis=(0, 2, 3)) | ~allowed.any(axis=1)
    by_day = [
        listed(own + shift) for own, shift in zip(windows.clip(0, gap / 2), shifts, strict=True)
    ]
    spans: list[Windows] = [
        [(0, math.inf)]
        if is_free[row]
        else [w for day in own.nonzero()[0] for w in by_day[day][row]]
        for row, own in enumerate(allowed)
    ]
    first, rows = allowed.argmax(axis=1), np.arange(len(rest))
    cutoff = np.where(is_plain, math.inf, cutoff[first, rows] + shifts[first])

    release, ready = stops.release.copy(), week.allowed.argmax(axis=1)
    stated = whole.stops.release * (release[: len(whole)] > 0) * (ready >= week.today)
    release[: len(whole)] = np.where(stated > 0, stated + shifts[ready], 0)
    if unloaded := list(whole.unloaded):
        loading = np.minimum(stops.release[unloaded], max(whole.now or 0, 1e-9))
        release[unloaded] = np.maximum(release[unloaded], loading)

    @cache
    def shifted(kind: VehicleType, day: int) -> VehicleType:
        shift, own = float(shifts[day]), hours.windows[day, :, 0]
        opens = 0 if kind.start == NOWHERE else own[kind.start, 0]
        closes = math.inf if kind.end == NOWHERE else own[kind.end, 1]
        return replace(
            kind,
            earliest=max(kind.earliest, opens) + shift,
            latest_end=min(kind.latest_end, closes, gap / 2) + shift,
            breaks=tuple(Break(a + shift, b + shift, length) for a, b, length in kind.breaks),
            overtime=kind.overtime and kind.overtime._replace(end=kind.overtime.end + shift),
        )

    return replace(
        rest,
        stops=replace(stops, windows=padded(spans), late=late, release=release),
        orders=rest.orders and replace(rest.orders, cutoff=cutoff),
        vehicles=list(map(shifted, rest.vehicles, week.day_of)),
    )
