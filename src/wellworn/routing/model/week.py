"""The days of a fleet that is planned for several at once, or for one that has a name.

Each driver is one vehicle for each day that they work, called as "Ann on Tue" is. All times stay
times of day, so a route is checked as on any single day, with that day's windows.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.display import some_of
from wellworn.core.errors import InputError
from wellworn.core.times.days import SHORT_NAMES, Day, DayRule, is_days

ON = " on "
DAYS_NAMED = 7


class Hours(NamedTuple):
    """The times that differ from day to day, by day and row."""

    windows: Floats
    cutoff: Floats
    """As `Orders.cutoff`."""


@dataclass(frozen=True, eq=False)
class Week:
    days: Sequence[Day]
    day_of: Sequence[int]
    """For each vehicle, its place among `days`."""
    drivers: Sequence[str]
    """For each vehicle, the name that it has on every day."""
    is_wanted: NDArray[np.bool_] | None = None
    """By row and day, whether its order may go then. An engine's instance has skills instead."""
    is_open: NDArray[np.bool_] | None = None
    hours: Hours | None = None
    pinned: Mapping[int, str] = field(default_factory=dict)
    """The driver that a stop must have, on whichever day."""
    today: int = 0
    """The day of `Instance.now`. Those before it are over."""
    is_today_stated: bool = False
    """Otherwise it is the latest day on which anything has happened."""

    @cached_property
    def labels(self) -> list[str]:
        return day_labels(self.days)

    @cached_property
    def names(self) -> list[str]:
        """The names of the vehicles."""
        if len(self.days) == 1:
            return [*self.drivers]
        pairs = zip(self.drivers, self.day_of, strict=True)
        return [f"{driver}{ON}{self.labels[day]}" for driver, day in pairs]

    @cached_property
    def vehicles_of(self) -> dict[str, dict[int, int]]:
        """By driver and day, the number of that vehicle."""
        vehicles: dict[str, dict[int, int]] = {}
        for vehicle, (driver, day) in enumerate(zip(self.drivers, self.day_of, strict=True)):
            vehicles.setdefault(driver, {})[day] = vehicle
        return vehicles

    @cached_property
    def driver_numbers(self) -> dict[str, int]:
        return {driver: number for number, driver in enumerate(self.vehicles_of)}

    @cached_property
    def allowed(self) -> NDArray[np.bool_]:
        """By row and day."""
        assert self.is_wanted is not None
        assert self.is_open is not None
        return self.is_wanted & self.is_open

    def without_rules(self) -> "Week":
        return Week(self.days, self.day_of, self.drivers, today=self.today)

    def on(self, today: Any) -> "Week":
        return replace(self, today=self.day_number(today), is_today_stated=True)

    def from_on(self, day: Day) -> Day:
        """That day if it is planned, or else the next that is. After the last, itself."""
        first = self.days[0]

        def since_first(own: Day) -> int:
            if own.date and first.date and day.date:
                return (own.date - first.date).days
            return (own.weekday - first.weekday) % 7

        later = (own for own in self.days if since_first(own) >= since_first(day))
        return min(later, key=since_first, default=day)

    def allows(self, row: int, vehicle: int) -> bool:
        """Whether the stop may have that vehicle's day and driver."""
        if self.is_wanted is None:
            return True
        driver = self.drivers[vehicle]
        is_allowed = self.allowed[row, self.day_of[vehicle]]
        return bool(is_allowed) and self.pinned.get(row, driver) == driver

    def obstacle(self, row: int, vehicle: int) -> str:
        """What the stop is or does, if that keeps it from the vehicle: "is closed on Tue"."""
        if self.allows(row, vehicle):
            return ""
        return self.day_obstacle(row, self.day_of[vehicle]) or f"is pinned to {self.pinned[row]}"

    def day_obstacle(self, row: int, day: int) -> str:
        assert self.is_wanted is not None
        if self.allowed[row, day]:
            return ""
        if self.is_wanted[row, day]:
            return f"is closed on {self.days[day]}"
        if not (wanted := np.flatnonzero(self.is_wanted[row]).tolist()):
            return "may go on none of the days that are planned"
        return f"may go only on {self.named(wanted)}"

    def named(self, days: Sequence[int]) -> str:
        return some_of([str(self.days[day]) for day in days], DAYS_NAMED)

    def day_number(self, given: Any) -> int:
        """The place of a day among `days`. A weekday stands for its first date."""
        only = DayRule.of(given).only
        for number, day in enumerate(self.days if len(only) == 1 else ()):
            if only[0].covers(day) if day.date else only[0].weekday == day.weekday:
                return number
        planned = self.named(range(len(self.days)))
        raise InputError(
            f"{DayRule(only)} is not among the days to plan", remedy=f"they are {planned}"
        )

    def name_of(self, driver: object, day: Any) -> str:
        """The name of a driver's vehicle on a day. One that names a day already stays as it is."""
        if (vehicles := self.vehicles_of.get(str(driver))) is None:
            return str(driver)
        if (number := self.day_number(day)) not in vehicles:
            raise InputError(f"{driver} does not work on {self.days[number]}")
        return self.names[vehicles[number]]

    def spelt(self, name: str) -> str:
        """A vehicle's own name, where its day is written otherwise or is its driver's only one."""
        if vehicles := self.vehicles_of.get(name):
            if len(vehicles) > 1:
                example = self.names[min(vehicles.values())]
                raise InputError(f"{name} works on several days", remedy=f"say which: {example!r}")
            return self.names[min(vehicles.values())]
        driver, day = driver_and_day(name)
        return self.name_of(driver, day) if day and driver in self.vehicles_of else name

    def by_vehicle(self, routes: Mapping[Any, Any]) -> dict[Any, Any]:
        """Routes by vehicle, which may also be given by day and then by driver."""
        flat: dict[Any, Any] = {}
        for key, own in routes.items():
            if isinstance(own, Mapping):
                flat |= {self.name_of(driver, key): route for driver, route in own.items()}
            else:
                flat[key] = own
        return flat

    def by_day(self, routes: Mapping[str, list[Any]]) -> dict[Any, dict[str, list[Any]]]:
        """Routes by day and then by driver, from those by vehicle."""
        days: list[dict[str, list[Any]]] = [{} for _ in self.days]
        for name, driver, day in zip(self.names, self.drivers, self.day_of, strict=True):
            if name in routes:
                days[day][driver] = routes[name]
        return {day.key: own for day, own in zip(self.days, days, strict=True)}


def day_labels(days: Sequence[Day]) -> list[str]:
    """What vehicles call each day: its weekday, as next week's will, or its date if that recurs."""
    firsts = {day.weekday: day for day in reversed(days)}
    return [SHORT_NAMES[day.weekday] if firsts[day.weekday] == day else str(day) for day in days]


def drivers_and_weekdays(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """For `Layout.days`."""
    parts = {name: driver_and_day(name) for name in names}
    days = {day: DayRule.of(day).only[0].weekday for _, day in parts.values() if day}
    return {name: (own, SHORT_NAMES[days[day]]) for name, (own, day) in parts.items() if day}


def driver_and_day(name: str) -> tuple[str, str]:
    """The two parts of "Ann on Tue". A name with no day is the driver's."""
    driver, _, day = name.rpartition(ON)
    return (driver, day) if driver and is_days(day) else (name, "")
