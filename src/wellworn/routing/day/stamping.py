"""A vehicle's facts as time stamps, each beside the figures that the user gave for it."""

import math
from collections.abc import Iterable, Sequence
from itertools import filterfalse, groupby

import numpy as np

from wellworn.learning.stamps import Report, Stamp, Stamps
from wellworn.plans.timed import report_of
from wellworn.routing.day.learning import lane_of, sites_of, usual_factor
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.progress import Fact
from wellworn.routing.model.vehicles import Break, VehicleType
from wellworn.routing.timetable import opening

LEAST_OF_BREAK = 0.6
"""A spell with this share of a break's length to spare may hold it."""


def reports_of(day: Instance, label: str) -> list[Report]:
    """Those of a day or a week as it was stated. Times that are only estimated are no stamps."""
    by_day: dict[int, dict[int, list[Fact]]] = {}
    for fact in day.facts:
        routes = by_day.setdefault(day.week.day_of[fact.vehicle] if day.week else 0, {})
        routes.setdefault(fact.vehicle, []).append(fact.as_recorded())
    sizes = (day.stops.demand + day.stops.pickup + np.abs(day.shipped))[:, :1].sum(axis=1)
    reports = []
    for number, routes in sorted(by_day.items()):
        stamper, rows = Stamper(day.on_day(number)), list[Stamp]()
        for vehicle, facts in routes.items():
            calls = [(fact, float(sizes[fact.row])) for fact in facts]
            rows += stamper.route(*lane_of(day, vehicle), day.vehicles[vehicle], calls)
        own = day.week.days[number] if day.week else None
        name = f"{own} of {label}" if day.has_days else label
        date = (own and own.date) or day.visited_on
        reports += [report_of("fleet", name, Stamps.of(rows), date)] * bool(rows)
    return reports


class Stamper:
    def __init__(self, day: Instance, names: Sequence[str] = (), is_placed: bool = True) -> None:
        """`names` take the place of the day's own. Unless it `is_placed`, its legs mean nothing."""
        self._day, self._is_placed = day, is_placed
        sites, self._near = sites_of(day)
        self._names = names or sites.names.tolist()
        self._points = (sites.points + (0 if is_placed else math.nan)).tolist()
        self._place_of = day.orders.place_of if day.orders else np.arange(len(day))

    def route(
        self, lane: str, team: str, kind: VehicleType, calls: Sequence[tuple[Fact, float]]
    ) -> list[Stamp]:
        """`calls` are in order, each with its load. One with no times leaves a gap in the route."""
        breaks = [fact for fact, _ in calls if fact.is_break]
        taken = [_span(fact, kind.breaks) for fact in breaks if fact.times]
        made = (own for own in calls if not (own[0].is_break or own[0].is_ahead))
        visits = [[*own] for _, own in groupby(made, lambda call: self._place_of[call[0].row])]
        rows = np.array([own[0][0].row for own in visits], np.int32)
        ways = np.append(math.nan, self._day.travel(rows[:-1], rows[1:]))
        ways[np.isinf(ways) | (not self._is_placed)] = math.nan
        stamps, free, slowdown = list[Stamp](), math.nan, usual_factor(kind.pace)
        for visit, way in zip(visits, ways.tolist(), strict=False):
            stamp = self._visit(Stamp(lane, team, "", slowdown=slowdown), visit)
            if not math.isnan(first := _earlier(stamp.arrived, stamp.left)):
                if not math.isnan(free + way):
                    rush = (kind.pace.arrival(free, way) - free) / way / slowdown if way else 1
                    stamp = stamp._replace(way=way, rush=round(rush, 9))
                on_way = _overlap(taken, _later(free, stamp.set_off), first)
                in_stay = _overlap(taken, stamp.arrived, stamp.left)
                stamps.append(stamp._replace(rest_on_way=on_way, rest_in_stay=in_stay))
            free = _later(stamp.arrived, stamp.left)
        for pause in kind.breaks[len(taken) :]:
            _take_out(pause, stamps)
        return stamps

    def _visit(self, blank: Stamp, calls: Sequence[tuple[Fact, float]]) -> Stamp:
        """One visit to a site, with all its orders."""
        day, facts = self._day, [fact for fact, _ in calls]
        first, rows = facts[0], [*{fact.row for fact in facts}]
        place = self._place_of[first.row]
        arrived, left, set_off = map(_known, (first.arrived, facts[-1].left, first.set_off))
        if math.isnan(left):  # The last orders of a visit are often not stamped by themselves.
            left = max((fact.left for fact in facts if fact.left is not None), default=math.nan)
        stay = opens = math.nan
        if day.is_stop[first.row] and not all(fact.failed for fact in facts):
            shared = day.orders.site_service[rows[1:]].sum() if day.orders else 0
            stay = max(float(day.stops.service[rows].sum() - shared), 0)
        if day.is_stop[first.row]:
            windows = day.stops.windows[first.row].tolist()
            if math.isnan(arrived):
                opens = max((own for own, _ in windows if 0 < own <= left), default=math.nan)
            elif (start := opening(windows, arrived)) > arrived:
                opens = start
            elif begun := [own for own, _ in windows if 0 < own <= arrived]:
                opens = max(begun)
        x, y, z = self._points[place]
        return blank._replace(
            site=self._names[place],
            arrived=_known(first.started) if math.isnan(arrived) else arrived,
            left=left,
            set_off=set_off,
            opens=opens if first.started is None else first.started,
            stay=stay,
            size=sum(size for _, size in calls) or math.nan,
            x=x,
            y=y,
            z=z,
            near=self._near,
        )


def _known(time: float | None) -> float:
    return math.nan if time is None else time


def _earlier(one: float, other: float) -> float:
    """Of those that are known. NumPy's `fmin` takes ten times as long for two numbers."""
    return other if math.isnan(one) or other < one else one


def _later(one: float, other: float) -> float:
    return other if math.isnan(one) or other > one else one


def _span(pause: Fact, owed: Sequence[Break]) -> tuple[float, float]:
    """A break's start and end. With only one of them, it is as long as the driver's first."""
    length = owed[0].length if owed else 0
    start = pause.times[-1] - length if pause.arrived is None else pause.arrived
    return start, start + length if pause.left is None else pause.left


def _overlap(spans: Iterable[tuple[float, float]], start: float, end: float) -> float:
    if math.isnan(start + end):
        return 0.0
    return float(sum(max(min(end, last) - max(start, first), 0) for first, last in spans))


def _take_out(pause: Break, stamps: list[Stamp]) -> None:
    """Put a break that has no stamp into the spell whose time to spare is most like it."""
    spells = []
    for index, own in enumerate(stamps):
        before = stamps[index - 1]
        end, way = _earlier(own.arrived, own.left), own.way * own.slowdown * own.rush
        start = _later(before.arrived, before.left)
        # With one stamp for each visit, the spell between two has a stay as well.
        stays = before.stay * math.isnan(before.left), own.stay * math.isnan(own.arrived)
        spells.append((index, "rest_on_way", start, end, way + sum(filterfalse(math.isnan, stays))))
        began = _later(own.arrived, own.opens) if own.arrived < own.left else math.nan
        spells.append((index, "rest_in_stay", began, own.left, own.stay))
    fits = []
    for index, key, start, end, figure in spells:
        spare = end - start - figure - (rest := getattr(stamps[index], key))
        is_in_time = start <= pause.latest and pause.earliest + pause.length <= end
        if is_in_time and spare >= LEAST_OF_BREAK * pause.length:
            fits.append((abs(spare - pause.length), index, key, rest + min(spare, pause.length)))
    for _, index, key, rest in sorted(fits)[:1]:
        stamps[index] = stamps[index]._replace(**{key: float(rest)})  # type: ignore[arg-type]
