"""Keeping time stamps, and what they teach. That is learned on writing, so a solve only reads."""

from collections.abc import Iterable
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from wellworn.learning import tuning
from wellworn.learning.stamps import Report, Stamps
from wellworn.memory.days import Now
from wellworn.memory.store.tables import Tables

if TYPE_CHECKING:
    from wellworn.learning.lessons import Lessons

DAYS_CONTINUED = 5
"""A report with no date may go on from one of so many latest ones."""


class Timekeeper:
    """All of it must be called inside a transaction."""

    def __init__(self) -> None:
        self.unsaved: set[str] = set()
        """The kinds whose stored lessons lag behind their stamps."""
        self.is_wanted = True
        """Whether to learn with the next write. Of many writes in a row, only the first does."""
        self._known: dict[str, tuple[str, Lessons | None]] = {}

    def with_times(self, tables: Tables, problem: Any, confidence: float | None = None) -> Any:
        """A problem that learns times, with those of its kind. Any other stays as it is."""
        if not getattr(problem, "learn_times", False):
            return problem
        return problem.with_times(self.lessons(tables, problem.kind), confidence)

    def lessons(self, tables: Tables, kind: str) -> "Lessons | None":
        self.is_wanted = True
        if not (digest := tables.stamps.digest(kind)):
            self._known.pop(kind, None)
            return None
        basis = f"{tuning.VERSION} {digest}"
        if kind not in self._known or self._known[kind][0] != basis:
            from wellworn.learning.lessons import Lessons

            if stored := tables.stamps.lessons(kind, basis):
                self._known[kind] = basis, Lessons.from_arrays(stored)
            else:
                stamps = recent_stamps(tables, kind)
                self._known[kind] = basis, Lessons.of(kind, stamps) if len(stamps) else None
                self.unsaved.add(kind)
        return self._known[kind][1]

    def save(self, tables: Tables) -> None:
        if self.unsaved and self.is_wanted:
            for kind in list(self.unsaved):
                if lessons := self.lessons(tables, kind):
                    tables.stamps.learn(kind, self._known[kind][0], lessons.arrays())
            self.unsaved, self.is_wanted = set(), False

    def keep(self, tables: Tables, reports: Iterable[Report], now: Now) -> None:
        """Add each report to its day. One that is handed in again changes nothing."""
        records = tables.stamps
        for (kind, midnight), of_day in groupby(reports, lambda own: own[:2]):
            day = None if midnight is None else records.same_day(kind, midnight)
            stored = known = None if day is None else records.find(kind, day)
            for news in of_day:
                news = news._replace(label=news.label.encode(errors="replace").decode())
                if day is None:
                    if len(news.stamps) and not records.holds(news):
                        self._write(tables, news._replace(day=_day_continued(tables, news, now)))
                elif known and not news.is_whole:
                    known = known._replace(stamps=known.stamps.updated(news.stamps))
                else:
                    known = news
            if known and (stored or len(known.stamps)):
                self._write(tables, known._replace(day=day))

    def _write(self, tables: Tables, report: Report) -> None:
        tables.stamps.write(report)
        self.unsaved.add(report.kind)


def _day_continued(tables: Tables, news: Report, now: Now) -> float:
    """The day of a recent report that this one goes on from, or else a new one."""
    recent = list(filter(now.is_open, tables.stamps.days(news.kind)))
    for day in islice(recent, DAYS_CONTINUED):
        known = tables.stamps.find(news.kind, day)
        if known and known.label == news.label and known.stamps.is_start_of(news.stamps):
            return day
    return max([now.new_day, *(day + 1e-6 for day in recent)])


def recent_stamps(tables: Tables, kind: str) -> Stamps:
    """Those that times are learned from, the oldest first."""
    days, count = list[Stamps](), 0
    for own in tables.stamps.reports(kind):
        days.append(own.stamps)
        if (count := count + len(own.stamps)) >= tuning.MOST_STAMPS:
            break
    return Stamps.joined(reversed(days))
