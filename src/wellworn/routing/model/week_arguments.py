"""From the arguments of a `Fleet` with days to an `Instance` with a `Week`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.amounts import by_row
from wellworn.core.errors import InputError, concerning, option
from wellworn.core.named import Named
from wellworn.core.times.dates import day_of
from wellworn.core.times.days import Day, DayRule, in_turn
from wellworn.core.times.opening_hours import hours_by_day, on_day
from wellworn.routing.model.fleets import MOST_VEHICLES, assigned, fleet_instance
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.order_book import OrderBook
from wellworn.routing.model.sites import Sites
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.vehicles import NOWHERE, Vehicle, VehicleType, vehicle_names
from wellworn.routing.model.visits import at_time, with_facts
from wellworn.routing.model.week import Hours, Week

MOST_DAYS = 62
BY_DAY = "windows by day"
"""What an error concerns if the days of some windows are at fault, and not their times."""
FACTS = ("pinned", "done", "visits", "broken_down", "now")
"""The arguments that name vehicles or moments, and so need the days."""


def instance_of(sites: Sites, *, days: Any, label: str, **arguments: Any) -> Instance:
    """The instance of any fleet. It has a `Week` only if some argument speaks of days."""
    for key in ("vehicles", "shipments"):  # They are read once for each day.
        if isinstance(arguments[key], Iterable):
            arguments[key] = list(arguments[key])
    book = None if arguments["orders"] is None else OrderBook.of(arguments["orders"])
    arguments["orders"], rules = book, book.rules if book else {}
    listed = arguments["vehicles"] if isinstance(arguments["vehicles"], list) else None
    vehicles = listed or [arguments["vehicles"]]
    working = _rules(
        [own.days if isinstance(own, Vehicle) else None for own in vehicles], "vehicle"
    )
    wanted = _rules(rules.get("days", ()), OrderBook.noun)
    of_sites = _Windows(arguments["windows"], sites)
    of_orders = _Windows(rules.get("windows"), book or sites)
    has_rules = of_sites.by_day or of_orders.by_day or any(map(any, working + wanted))
    if days is None and not has_rules:
        return fleet_instance(sites, **arguments)

    planned = _days(days, wanted, label)
    facts = {key: arguments[key] for key in FACTS}
    built: dict[str, Instance] = {}

    def on(day: Day) -> Instance:
        own: dict[str, Any] = dict.fromkeys(FACTS) | {"windows": of_sites.on(day)}
        if book and of_orders.by_day:
            own["orders"] = replace(book, rules={**rules, "windows": of_orders.on(day)})
        key = repr([of_sites.entries(day), of_orders.entries(day)])
        if key not in built:
            built[key] = fleet_instance(sites, **arguments | own)
        return built[key]

    each = list(map(on, planned))
    first = each[0]
    is_open = of_sites.is_open(planned)[sites.rows(first.site_names)]
    is_wanted = np.ones_like(is_open)
    if book and first.orders:
        rows, parts = np.flatnonzero(first.is_stop), first.orders.parts
        orders = book.rows([parts.get(row, [first.sites.names[row]])[0] for row in rows.tolist()])
        is_open[rows] &= of_orders.is_open(planned)[orders]
        is_wanted[rows] = _allowed(wanted, planned, book.noun)[orders] if wanted else True
    works = _allowed(working, planned, "vehicle")
    instance = _with_vehicles(each, planned, works, is_wanted, is_open)
    return with_stated_facts(_with_hours(instance, each), **facts)


class _Windows:
    """The windows of sites or of orders, of which some may differ by day."""

    def __init__(self, given: Any, named: Named) -> None:
        self._given, self._named = by_row(given, named), named
        has_texts = np.ndim(self._given) == 1 if hasattr(self._given, "dtype") else False
        is_list = has_texts or isinstance(self._given, list | tuple)
        cells = enumerate(self._given if is_list else ())
        found = ((row, hours_by_day(own) if isinstance(own, str) else own) for row, own in cells)
        self.by_day = {row: own for row, own in found if isinstance(own, Mapping)}
        self._entries: dict[Day, dict[int, Any]] = {}

    def entries(self, day: Day) -> dict[int, Any]:
        """The windows that day of each row that has them by day, or False if it is closed."""
        if day not in self._entries:
            known, entries = dict[str, Any](), {}
            for row, hours in self.by_day.items():
                if (key := repr(hours)) not in known:
                    with concerning(self._named.noun, row, BY_DAY):
                        known[key] = on_day(hours, day)
                entries[row] = known[key]
            self._entries[day] = entries
        return self._entries[day]

    def on(self, day: Day) -> Any:
        if not self.by_day:
            return self._given
        entries = {row: None if own is False else own for row, own in self.entries(day).items()}
        return [entries.get(row, own) for row, own in enumerate(self._given)]

    def is_open(self, days: Sequence[Day]) -> NDArray[np.bool_]:
        """By row and day."""
        is_open = np.ones((len(self._named), len(days)), bool)
        for number, day in enumerate(days):
            is_open[[row for row, own in self.entries(day).items() if own is False], number] = False
        return is_open


def _rules(given: Iterable[Any], noun: str) -> list[DayRule]:
    known, rules = dict[str, DayRule](), []
    for row, days in enumerate(given):
        if (key := repr(days)) not in known:
            with concerning(noun, row, "days"):
                known[key] = DayRule.of(days)
        rules.append(known[key])
    return rules


def _allowed(rules: Sequence[DayRule], days: Sequence[Day], noun: str) -> NDArray[np.bool_]:
    """By rule and day."""
    known: dict[DayRule, list[bool]] = {}
    for row, rule in enumerate(rules):
        if rule not in known:
            with concerning(noun, row, "days"):
                known[rule] = list(map(rule.allows, days))
    return np.array([known[rule] for rule in rules])


def days_named(wanted: Iterable[DayRule]) -> Sequence[Day]:
    """The dates that orders name, or else their weekdays."""
    named = [day for rule in dict.fromkeys(wanted) for day in rule.only]
    return in_turn([day for day in named if day.date] or named)


def _days(given: Any, wanted: Sequence[DayRule], label: str) -> Sequence[Day]:
    """The days to plan: as given, or else those that the orders name, or the label's date."""
    if given is None:
        days = days_named(wanted)
        if not days and (dated := day_of(label, ahead=True)):
            days = [Day.on(dated.date())]
    else:
        rule = DayRule.of(given)
        days = [day for day in rule.only if DayRule(but=rule.but).allows(day)]
        if len({day.date is None for day in days}) > 1:
            raise InputError(f"{option('days')} must be all dates, or all weekdays")
        days = in_turn(days) if days and days[0].date else days
    if not days:
        remedy = f"say {option('days', 'Tue')}, or {option('days', 'Mon-Fri')}, or give dates"
        raise InputError("some rules go by the day, but no day to plan is named", remedy=remedy)
    if len(days) > MOST_DAYS:
        raise InputError(f"{len(days):,} days are more than the {MOST_DAYS} that one plan may have")
    return days


def _with_vehicles(
    each: Sequence[Instance],
    days: Sequence[Day],
    works: NDArray[np.bool_],
    is_wanted: NDArray[np.bool_],
    is_open: NDArray[np.bool_],
) -> Instance:
    """The first day with a vehicle for each driver and day. None leaves a depot that is closed."""
    vehicles, day_of, drivers = list[VehicleType](), list[int](), list[str]()
    for day, instance in enumerate(each):
        stops = int((is_wanted & is_open)[instance.is_stop, day].sum())
        kinds, unnamed, first = list[VehicleType](), list[str](), 0
        for listed, (kind, group) in enumerate(groupby(instance.vehicles)):
            first += (count := len(list(group)))
            depots = [row for row in (kind.start, kind.end) if row != NOWHERE]
            if works[listed, day] and is_open[depots, day].all():
                can_reload = kind.reload != NOWHERE and is_open[kind.reload, day]
                own = replace(kind, reload=kind.reload if can_reload else NOWHERE)
                needed = min(max(stops, 1), count) if kind.is_unlimited else count
                kinds += [own] * needed
                unnamed += instance.vehicle_names[first - count :][:needed]
        # A driver may be listed once for each set of hours, and keeps one name for all.
        names = zip(kinds, vehicle_names(kinds), unnamed, strict=True)
        drivers += [name if kind.name else number for kind, name, number in names]
        vehicles += kinds
        day_of += [day] * len(kinds)
        if len(vehicles) > MOST_VEHICLES * 10:
            raise InputError(f"the days have more than {MOST_VEHICLES * 10:,} vehicles in all")
    week = Week(days, day_of, drivers, is_wanted, is_open)
    if not vehicles:
        raise InputError(f"no vehicle works on {week.named(range(len(days)))}")
    return replace(each[0], vehicles=vehicles, week=week)


def _with_hours(instance: Instance, each: Sequence[Instance]) -> Instance:
    """The instance with each row's windows of its first day, and all days' if any row's differ."""
    week, rows = instance.week, np.arange(len(instance))
    assert week
    if all(own is each[0] for own in each):
        return instance
    most = range(max(own.stops.windows.shape[1] for own in each))
    windows = np.stack([own.stops.windows.take(most, axis=1, mode="clip") for own in each])
    cutoff = np.stack([own.orders.cutoff if own.orders else rows + np.inf for own in each])
    first = week.allowed.argmax(axis=1)
    for times in (windows, cutoff):
        days, barred = np.nonzero(~week.allowed.T)
        times[days, barred] = times[first[barred], barred]
    differ = (windows != windows[0]).any() or (cutoff != cutoff[0]).any()
    late = np.max([own.stops.late for own in each], axis=0)
    return replace(
        instance,
        stops=replace(instance.stops, windows=windows[first, rows], late=late),
        orders=instance.orders and replace(instance.orders, cutoff=cutoff[first, rows]),
        clock=any(own.clock for own in each),
        week=replace(week, hours=Hours(windows, cutoff) if differ else None),
    )


def with_stated_facts(
    instance: Instance, pinned: Any, done: Any, visits: Any, broken_down: Any, now: Any
) -> Instance:
    assert instance.week
    times = DayTimes()
    if pinned is not None or done is not None:
        done = instance.week.by_vehicle(done) if isinstance(done, Mapping) else done
        instance = assigned(instance, *({} if own is None else own for own in (pinned, done)))
    instance = with_facts(at_time(instance, now, times), visits, broken_down, times)
    if times.on_clock and not instance.clock:
        raise InputError("times of day need a day with a speed, durations or roads")
    return instance
