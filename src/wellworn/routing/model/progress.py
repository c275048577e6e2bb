"""What has happened today, and how far each vehicle has come by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from wellworn.routing.model.plans import Timetable
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import NOWHERE

TIMES = ("set_off", "arrived", "started", "left")
"""The times of a visit, in the order in which they come."""


class Cancelled(NamedTuple):
    """Goods that were loaded for an order which the day no longer has."""

    place: int
    """Its place among all that the trip loaded."""
    name: str
    amounts: tuple[float, ...]


Goods: TypeAlias = int | Cancelled
"""What is loaded for one order: its row, if it still has one."""


class Fact(NamedTuple):
    """A `Visit` that is checked. Sites are rows, and a break's row is `NOWHERE`."""

    vehicle: int
    row: int
    set_off: float | None = None
    arrived: float | None = None
    started: float | None = None
    left: float | None = None
    failed: bool = False
    loaded: tuple[int, ...] | None = None
    cancelled: tuple[Cancelled, ...] = ()
    """What else it loaded. That stays on board until its next call at a depot."""
    estimated: tuple[str, ...] = ()
    """Those of its `TIMES` that nobody recorded, as they come from a plan."""

    def as_recorded(self) -> "Fact":
        return self._replace(**dict.fromkeys(self.estimated)) if self.estimated else self  # type: ignore[arg-type]

    def estimating(self, **times: float | None) -> "Fact":
        """The fact with these times from a plan."""
        known = {key: time for key, time in times.items() if time is not None}
        estimated = tuple(key for key in TIMES if key in known or key in self.estimated)
        return self._replace(**known, estimated=estimated)  # type: ignore[arg-type]

    @property
    def goods(self) -> list[Goods]:
        """All that it loaded, in its order."""
        goods: list[Goods] = [*(self.loaded or ())]
        for own in self.cancelled:
            goods.insert(own.place, own)
        return goods

    def having(self, goods: Sequence[Goods]) -> "Fact":
        """This call at a depot, with these goods as all that it loaded."""
        gone = (own._replace(place=n) for n, own in enumerate(goods) if isinstance(own, Cancelled))
        rows = (own for own in goods if not isinstance(own, Cancelled))
        return self._replace(loaded=tuple(rows), cancelled=tuple(gone))

    @property
    def times(self) -> list[float]:
        return [time for time in self[2:6] if time is not None]

    @property
    def is_break(self) -> bool:
        return self.row == NOWHERE

    @property
    def is_ahead(self) -> bool:
        """Whether the vehicle is only on its way there."""
        return self.set_off is not None and len(self.times) == 1 and not self.failed


@dataclass(frozen=True, eq=False)
class Progress:
    """The state of a vehicle that has begun its day."""

    calls: Sequence[Fact]
    """What is known of its visits, and of any that it is bound for."""
    visits: Rows
    """Those that it has made or is making, from its start on."""
    timetable: Timetable
    """Their times: as recorded, or else estimated."""
    free: float
    """When the drive on from the last of them begins, or would have if no break interrupted it."""
    trip: int
    """The visit with which its current trip began."""
    bound_for: int | None
    """The row that it must visit next: one that it drives to, or a depot where it stands."""
    arrived: float | None
    """Since when it has stood at that depot, where it has loaded nothing yet."""
    failed: frozenset[int]
    waiting: frozenset[int]
    """The stops among its visits that it has reached, and cannot serve until a window opens."""
    undelivered: Mapping[int, Sequence[int]]
    """By the first visit of a trip, the goods that it took along and has not tried to deliver."""

    @property
    def cargo(self) -> Sequence[int]:
        """The undelivered goods of its current trip."""
        return self.undelivered.get(self.trip, ())
