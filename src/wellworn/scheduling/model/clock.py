"""The clock of a shop, which turns its numbers into moments and back."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from wellworn.core.times.moments import minutes_between, start_of
from wellworn.core.times.writing import clock_text


class Clock(NamedTuple):
    """What the numbers of a shop mean as times."""

    is_minutes: bool = False
    """Some time was written as on a clock or with a unit. Otherwise the unit is the user's own."""
    origin: datetime.date | None = None
    """If times have dates, they count from the start of this day."""

    zone: datetime.tzinfo | None = None
    """The zone of the plan, if its times need one to count true minutes."""

    @property
    def rounding(self) -> float:
        """By how much a written time may be off, as it is given to the minute."""
        return 0.5 * self.is_minutes

    def minutes(self, moment: datetime.date) -> float:
        """The number for a moment. One with no zone is in that of the plan."""
        moment = start_of(moment)
        return minutes_between(self._midnight, moment.replace(tzinfo=moment.tzinfo or self.zone))

    def moment(self, time: float) -> datetime.datetime:
        return self.exactly(round(time))

    def exactly(self, time: float) -> datetime.datetime:
        """The moment to the microsecond, and never later, so that what fitted still does."""
        elapsed = datetime.timedelta(microseconds=int(time * 60e6))
        if self.zone is None:
            return self._midnight + elapsed
        return (self._midnight.astimezone(datetime.UTC) + elapsed).astimezone(self.zone)

    def texts(self, times: Iterable[float]) -> list[str]:
        """Times with dates. All get their offsets, if any could be misread without."""
        moments = list(map(self.moment, times))
        if not (isinstance(self.zone, datetime.timezone) or any(own.fold for own in moments)):
            moments = [own.replace(tzinfo=None) for own in moments]
        return [own.isoformat(" ", "minutes") for own in moments]

    def text(self, time: float) -> str:
        if self.origin is None:
            return clock_text(time) if self.is_minutes else f"{time:.10g}"
        return self.texts([time])[0]

    @property
    def _midnight(self) -> datetime.datetime:
        assert self.origin
        return datetime.datetime.combine(self.origin, datetime.time(), self.zone)
