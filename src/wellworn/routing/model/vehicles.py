"""Vehicles as users state them, and as the checker and the engines see them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from wellworn.core.times.pace import STEADY, Pace
from wellworn.routing.model.sites import Name
from wellworn.routing.model.slowdowns import Slowdown

NOWHERE = -1
"""As a start or an end: the route begins with its first stop, or ends with its last."""
FIRST_STOP = -2
"""As an end: the route is a round trip from whichever stop comes first."""


@dataclass(frozen=True, kw_only=True)
class Vehicle:
    """A type of vehicle. What it leaves out is taken from the fleet's own arguments."""

    count: int | None = 1
    """The number of such vehicles. None means as many as it takes."""
    capacity: float | Sequence[float] | None = None
    fixed_cost: float | None = None
    """The cost of each one that goes out, in the unit of the costs."""
    shift: float | str | None = None
    """The longest time from the start of loading to the end of the route."""
    name: str = ""
    start: Name | None = None
    """The site where it is loaded, by default the depot. False starts it at its first stop."""
    end: Name | None = None
    """The site where it ends: by default its start, in a closed fleet. False is its last stop."""
    hours: tuple[Any, Any] | None = None
    """The earliest that it sets out and the latest that it ends."""
    days: Any = None
    """The days on which it works, such as "Mon-Fri" or "Mon-Fri except 2027-03-03"."""
    breaks: Sequence[Any] = ()
    """The breaks, each a window to begin in and a length: (("12:00", "13:00"), 30)."""
    skills: Iterable[str] = ()
    cost_per_distance: float = 1
    cost_per_hour: float = 0
    max_stops: int | None = None
    max_distance: float | None = None
    reload: Name | None = None
    """The site where it may unload and load again on the way. True means its start."""
    overtime: float | None = None
    """The price of an hour past `hours` or `shift`. Without it they are rules."""
    slowdown: Slowdown | None = None
    """How many times as long it takes to drive: 1.2, or {"7:00-9:00": 1.5}. Times the fleet's."""
    required: bool = False
    """Whether each of them must go out, with a stop at least."""


class Overtime(NamedTuple):
    """The price of an hour, and the end of the day and the shift past which it is paid."""

    price: float
    end: float
    shift: float

    def worked(self, start: float, end: float) -> float:
        return max(end - self.end, end - start - self.shift, 0.0)


class Break(NamedTuple):
    earliest: float
    latest: float
    length: float


@dataclass(frozen=True, eq=False, kw_only=True)
class VehicleType:
    """A `Vehicle` that is complete and checked. Sites are rows, and no limit is `inf`."""

    start: int
    end: int
    reload: int = NOWHERE
    name: str = ""
    is_unlimited: bool = False
    """Whether there are as many as it takes, so that only those that go out are shown."""
    capacity: tuple[float, ...] = ()
    skills: frozenset[str] = frozenset()
    fixed_cost: float = 0.0
    cost_per_distance: float = 1.0
    cost_per_hour: float = 0.0
    earliest: float = 0.0
    latest_end: float = math.inf
    shift: float = math.inf
    breaks: tuple[Break, ...] = ()
    """The breaks, in the order in which they are taken."""
    max_stops: float = math.inf
    max_distance: float = math.inf
    overtime: Overtime | None = None
    """With it, `latest_end` and `shift` are no limits."""
    pace: Pace = STEADY
    """The fleet's slowdown and its own, combined."""
    service_factor: float = 1.0
    """How many times its service time a stop takes. A depot takes just its own."""
    required: bool = False

    @property
    def regular_end(self) -> float:
        return self.overtime.end if self.overtime else self.latest_end

    @property
    def minds_duration(self) -> bool:
        return bool(self.shift < math.inf or self.cost_per_hour or self.overtime)

    def time_cost(self, start: float, end: float) -> float:
        """The pay and the overtime for a day from then to then."""
        extra = self.overtime.price / 60 * self.overtime.worked(start, end) if self.overtime else 0
        return self.cost_per_hour / 60 * (end - start) + extra

    @property
    def ready_times(self) -> list[float]:
        """The earliest departure with none of the breaks behind it, with the first, and so on."""
        times = [self.earliest]
        for earliest, _, length in self.breaks:
            times.append(max(times[-1], earliest) + length)
        return times

    def deadline(self, taken: int) -> float:
        """When it must be back, with so many breaks behind it, to take the others in its hours."""
        deadline = self.latest_end
        for _, latest, length in reversed(self.breaks[taken:]):
            deadline = min(deadline - length, latest)
        return deadline

    def unhurried(self) -> Self:
        """The vehicle, were there no limit and no price on the length of its day."""
        return replace(self, shift=math.inf, cost_per_hour=0, overtime=None)

    def after(self, time: float) -> Self:
        """The vehicle with that much of its shift used up."""
        overtime = self.overtime and self.overtime._replace(shift=self.overtime.shift - time)
        return replace(self, shift=self.shift - time, overtime=overtime)


def vehicle_names(vehicles: Sequence[VehicleType]) -> list[str]:
    """A distinct name for each vehicle: "van 1" and "van 2", or "vehicle 3" if it has none."""
    counts, seen = Counter(vehicle.name for vehicle in vehicles), Counter[str]()
    names = []
    for number, vehicle in enumerate(vehicles, 1):
        name = vehicle.name
        seen[name] += 1
        if not name:
            name = f"vehicle {number}"
        elif counts[name] > 1 or vehicle.is_unlimited:
            name = f"{name} {seen[name]}"
        while name != vehicle.name and name in counts:  # Another vehicle is called just that.
            name += "'"
        names.append(name)
    return names
