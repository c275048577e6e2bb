"""Visits as users state them, and the checks that they tell one story."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from wellworn.core.amounts import amount, is_blank, is_sequence
from wellworn.core.display import counted
from wellworn.core.errors import InputError, Subject, concerning, option
from wellworn.core.times.days import day_and_time
from wellworn.plans.timed import estimated_keys
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.progress import TIMES, Cancelled, Fact, Goods
from wellworn.routing.model.sites import Name
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.vehicles import NOWHERE


@dataclass(frozen=True)
class Visit:
    """Something that a vehicle has done. With no times it is done, and they are estimated.

    A visit to a depot is a departure, a reload or a return. With None as its stop it is a break.
    """

    vehicle: str
    stop: Name | None
    _: KW_ONLY
    arrived: Any = None
    """When it came, or the break began. With no `left`, it is still there."""
    left: Any = None
    failed: bool = False
    """Whether nothing could be delivered or collected."""
    loaded: Sequence[Name] | None = None
    """At a depot, all the deliveries that are on board when it leaves."""
    set_off: Any = None
    """When the drive there began. With no other time, it is still on its way."""
    started: Any = None
    """When the service or the loading began, if it had to wait."""
    amounts: Mapping[str, Any] | None = field(default=None, compare=False)
    """How much was `loaded` for each order. It counts only for those that are cancelled since."""
    estimated: bool | Sequence[str] | None = field(default=None, compare=False)
    """Which of its times nobody recorded, such as `["arrived"]`, or True. They teach nothing."""


class Contradiction(InputError):
    """Visits that cannot both be true. A reader of a table numbers them by its lines instead."""

    def __init__(
        self,
        cause: str,
        visits: Iterable[int] = (),
        remedy: str = "",
        *,
        on_board: int | None = None,
        broken_down: int | None = None,
    ) -> None:
        """The other fact may be that a stop's goods are `on_board`, or a vehicle `broken_down`."""
        self.fault, self.visits = cause, sorted({*visits})
        self.on_board, self.broken_down = on_board, broken_down
        numbers = " and ".join(str(visit + 1) for visit in self.visits)
        about = Subject("visit", self.visits[-1]) if self.visits else None
        where = f" (visit{'s' * (len(self.visits) > 1)} {numbers})" if numbers else ""
        super().__init__(cause + where, remedy=remedy, about=about)


def as_visits(given: Any) -> list[Visit]:
    """Visits, each of which may be given as a mapping of its fields."""
    keys = {own.name for own in fields(Visit)}
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    listed: list[Any] = list(given) if is_list else [None]
    for own in listed:
        has_fields = isinstance(own, Mapping) and {"vehicle", "stop"} <= own.keys() <= keys
        if not (has_fields or isinstance(own, Visit)):
            raise InputError(f"visits must be a list of Visit, not {own if is_list else given!r}")
    return [own if isinstance(own, Visit) else Visit(**own) for own in listed]


def without_cancelled(visits: Iterable[Any], names: Collection[str]) -> list[Visit]:
    """The visits, less any drive to an order that is gone, and its goods if they have no amount."""
    known, kept = set(names), []
    for visit in as_visits(visits):
        is_ahead = visit.set_off is not None and visit.arrived is visit.left is None
        if isinstance(visit.loaded, list | tuple):
            weighed = _amounts(visit)
            loaded = [own for own in visit.loaded if str(own) in known or str(own) in weighed]
            visit = replace(visit, loaded=loaded)
        if not is_ahead or str(visit.stop) in known:
            kept.append(visit)
    return kept


def at_time(instance: Instance, now: Any, times: DayTimes) -> Instance:
    """The instance at that moment, if there is one. In a week it may be "Tue 11:00", or "Tue"."""
    if now is None:
        return instance
    if week := instance.week:
        day, now = day_and_time(now)
        if day:
            week = week.on(planned := week.from_on(day))
            is_that_day = planned.weekday == day.weekday and day.date in (
                None,
                planned.date or day.date,
            )
            now = now if is_that_day and now is not None else 0.0
        elif len(week.days) > 1 and not week.is_today_stated:
            remedy = f"say which, as in {option('now', f'{week.labels[1]} 11:00')}"
            raise InputError(
                f"{option('now')} names no day, and several are planned", remedy=remedy
            )
    return replace(instance, now=times.moment(now, "now"), week=week)


def with_facts(instance: Instance, visits: Any, broken_down: Any, times: DayTimes) -> Instance:
    """The instance with these visits and breakdowns. For None, it keeps those that it has."""
    if visits is not None:
        facts: list[Fact] = []
        for index, visit in enumerate(as_visits(visits)):
            with concerning("visit", index):
                visit = _on_its_day(instance, visit, facts) if instance.week else visit
                facts.append(_fact(instance, visit, times))
        instance = replace(instance, facts=facts, visited_on=times.date if facts else None)
    if broken_down is not None:
        if not isinstance(broken_down, Mapping):
            raise InputError(f"broken_down is {{vehicle: time}}, not {broken_down!r}")
        events = [Visit(vehicle, None, arrived=time) for vehicle, time in broken_down.items()]
        events = [_on_its_day(instance, own, ()) for own in events] if instance.week else events
        when = {
            instance.vehicle_number(own.vehicle): times.moment(
                own.arrived, "the time of a breakdown"
            )
            for own in events
        }
        instance = replace(instance, broken_down=when)
    if (week := instance.week) and not week.is_today_stated:
        out = [*(fact.vehicle for fact in instance.facts), *instance.done, *instance.broken_down]
        today = max((week.day_of[vehicle] for vehicle in out), default=0)
        instance = replace(instance, week=replace(week, today=today))
    return instance


def _on_its_day(instance: Instance, visit: Visit, earlier: Sequence[Fact]) -> Visit:
    """A visit of a week with times of day, and with the vehicle that its driver has that day.

    If no time names the day, it is the stop's only one, or that of the driver's last visit.
    """
    week = instance.week
    assert week
    parts = {key: day_and_time(getattr(visit, key)) for key in TIMES}
    days = [day for day, _ in parts.values() if day]
    if visit.stop is not None:
        allowed = np.flatnonzero(week.allowed[instance.sites.rows([visit.stop])[0]]).tolist()
        days += [week.days[day] for day in allowed if len(allowed) == 1]
    own = (
        fact.vehicle for fact in reversed(earlier) if week.drivers[fact.vehicle] == visit.vehicle
    )
    if not days and visit.vehicle in week.vehicles_of and (last := next(own, None)) is not None:
        days.append(week.days[week.day_of[last]])
    days += [week.days[week.today]] * (instance.now is not None)
    vehicle = week.name_of(visit.vehicle, days[0]) if days else visit.vehicle
    return replace(visit, vehicle=vehicle, **{key: time for key, (_, time) in parts.items()})


def visit_of(instance: Instance, fact: Fact) -> Visit:
    names, demand = instance.sites.names, instance.stops.demand
    goods = [
        (own.name, [*own.amounts])
        if isinstance(own, Cancelled)
        else (names[own], demand[own].tolist())
        for own in fact.goods
    ]
    return Visit(
        instance.vehicle_names[fact.vehicle],
        None if fact.is_break else names[fact.row],
        failed=fact.failed,
        loaded=None if fact.loaded is None else tuple(name for name, _ in goods),
        amounts=None if fact.loaded is None else {str(name): own for name, own in goods},
        estimated=[*fact.estimated] or None,
        **{key: getattr(fact, key) for key in TIMES},
    )


def _fact(instance: Instance, visit: Visit, times: DayTimes) -> Fact:
    sites, who, loaded = instance.sites, visit.vehicle, visit.loaded
    row = NOWHERE if visit.stop is None else int(sites.rows([visit.stop])[0])
    is_stop = row != NOWHERE and instance.is_stop[row]
    if not isinstance(visit.failed, bool | np.bool_):
        raise InputError(f"failed is True or False, not {visit.failed!r}")
    if visit.failed and not is_stop:
        raise InputError("only a visit to a stop can fail, and no break or call at a depot")
    if loaded is not None:
        if is_stop or row == NOWHERE:
            raise InputError(f"{who} can load deliveries only at a depot")
        if isinstance(loaded, str) or not isinstance(loaded, Iterable):
            raise InputError(f"loaded needs a list of stops, not {loaded!r}")
    given = {key: getattr(visit, key) for key in TIMES}
    moments = {key: times.moment(own, key) for key, own in given.items() if not is_blank(own)}
    if row == NOWHERE and not moments.keys() & {"arrived", "left"}:
        raise InputError(f"a break of {who} needs the time when it began or ended")
    vehicle = instance.vehicle_number(who)
    fact = Fact(vehicle, row, **moments, failed=bool(visit.failed))  # type: ignore[arg-type]
    if visit.estimated is not None:
        keys = estimated_keys(visit.estimated, TIMES)
        fact = fact._replace(estimated=tuple(key for key in keys if key in moments))
    return fact if loaded is None else fact.having(_goods(instance, visit))


def _goods(instance: Instance, visit: Visit) -> list[Goods]:
    sites, amounts, goods = instance.sites, _amounts(visit), list[Goods]()
    for name in visit.loaded if visit.loaded is not None else ():
        if (row := sites.find(name)) is None and str(name) in amounts:
            goods.append(_cancelled(instance, str(name), amounts[str(name)]))
        elif instance.is_stop[row := sites.row(name) if row is None else row]:
            goods.append(row)
        else:
            raise InputError(f"{visit.vehicle} cannot load {sites.names[row]!r}, which is a depot")
    return [*dict.fromkeys(goods)]


def _amounts(visit: Visit) -> dict[str, Any]:
    if visit.amounts is not None and not isinstance(visit.amounts, Mapping):
        raise InputError(f"amounts is {{order: amount}}, not {visit.amounts!r}")
    return {str(name): own for name, own in (visit.amounts or {}).items()}


def _cancelled(instance: Instance, name: str, given: Any) -> Cancelled:
    units, what = instance.stops.units, f"the amount that was loaded for {name!r}"
    amounts = [amount(own, what) for own in (given if is_sequence(given) else [given])]
    if units and amounts and len(amounts) != units:
        raise InputError(f"{what} needs {counted(units, 'number')}, as the day's loads have")
    return Cancelled(0, name, tuple((amounts or [0.0] * units)[:units]))


def check_times(instance: Instance) -> None:
    """Each vehicle's times run forward, and end by now and by its breakdown."""
    text, now, names = instance.time_text, instance.now, instance.sites.names
    latest: dict[tuple[int, bool], tuple[float, int]] = {}

    def place(index: int, time: float) -> str:
        fact = instance.facts[index]
        if fact.is_break:
            return "on a break"
        is_driving = time == fact.set_off and time not in (fact.arrived, fact.left)
        return f"{'on its way to' if is_driving else 'at'} {names[fact.row]!r}"

    for index, fact in enumerate(instance.facts):
        if not (times := fact.times):
            continue
        who = instance.vehicle_names[fact.vehicle]
        stated = [key.replace("_", " ") for key in TIMES if getattr(fact, key) is not None]
        for (early, first), (late, second) in pairwise(zip(stated, times, strict=True)):
            if second < first:
                cause = f"{who} {late} at {text(second)}, before it {early} at {text(first)}"
                raise Contradiction(cause, [index])
        time, other = latest.get((fact.vehicle, fact.is_break), (0, index))
        if times[0] < time:
            cause = f"{who} is {place(other, time)} until {text(time)}, "
            cause += f"but {place(index, times[0])} "
            raise Contradiction(f"{cause}already at {text(times[0])}", [other, index])
        latest[fact.vehicle, fact.is_break] = times[-1], index
        if now is not None and times[-1] > now and not instance.is_over(fact.vehicle):
            cause = f"{who} is {place(index, times[-1])} at {text(times[-1])}"
            raise Contradiction(f"{cause}, but it is only {text(now)}", [index])
        end = instance.broken_down.get(fact.vehicle)
        begun = times[0] if fact.started is None else fact.started
        if end is not None and begun > end and not fact.is_break:
            cause = (
                f"{who} broke down at {text(end)}, but is {place(index, begun)} at {text(begun)}"
            )
            raise Contradiction(cause, [index], broken_down=fact.vehicle)
    for vehicle, time in instance.broken_down.items():
        if now is not None and time > now and not instance.is_over(vehicle):
            who = instance.vehicle_names[vehicle]
            cause = f"{who} broke down at {text(time)}, but it is only {text(now)}"
            raise Contradiction(cause, broken_down=vehicle)
