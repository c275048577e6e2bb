"""The record of a day that is under way: what happened, and how a planner adds to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

from wellworn.core.errors import InputError
from wellworn.web.work import Facts, Routes


class Event(NamedTuple):
    """Something that a planner can report, as the page offers it."""

    of: str
    """Whether it happens to a "stop" or to a "lane"."""
    label: str
    detail: str = ""
    """The label of what else it needs, beside its time."""


class Report(NamedTuple):
    event: str
    subject: str
    """The stop or the lane."""
    time: float
    typed: str
    """The time as the planner wrote it."""
    detail: str
    as_planned: bool
    """Whether all else went as planned until then."""


class Entry(NamedTuple):
    """One fact, as the page lists it."""

    time: float | None
    lane: str
    stop: str | None
    text: str


class Record(ABC):
    events: ClassVar[Mapping[str, Event]]
    now: float | None
    facts: Facts

    @abstractmethod
    def moment(self, text: str) -> float:
        """The time that the planner typed."""

    @abstractmethod
    def as_planned(self, routes: Routes, until: float) -> Facts:
        """The facts, with what the routes do from now until then."""

    @abstractmethod
    def with_report(self, routes: Routes, report: Report) -> Facts:
        """The facts with one more. An `InputError` names any that it contradicts."""

    @abstractmethod
    def continued(self, routes: Routes) -> Routes:
        """The routes, each beginning with what is done."""

    @abstractmethod
    def entries(self) -> Iterable[Entry]: ...

    @abstractmethod
    def states(self) -> dict[str, tuple[str, str | None]]:
        """Each stop's state, and the lane that the state ties it to."""

    def stranded(self) -> list[tuple[str, str]]:
        """Each order whose goods are on a vehicle that broke down, with that vehicle."""
        return []

    def outline(self) -> dict[str, Any]:
        """What the page shows of it. The latest fact comes first."""
        entries = sorted(self.entries(), key=self._turn)
        return {
            "now": self.now,
            "events": [{"key": key, **event._asdict()} for key, event in self.events.items()],
            "happened": [entry._asdict() for entry in reversed(entries)],
            "states": self.states(),
            "stranded": self.stranded(),
        }

    def _turn(self, entry: Entry) -> Any:
        return entry.time or 0

    def told(self, report: Report) -> str:
        return f"{report.subject}: {self.events[report.event].label.lower()} at {report.typed}"

    def contradiction(self, fact: str, report: Report) -> InputError:
        return InputError(
            f"“{self.told(report)}” contradicts what is on record: {fact}. "
            "If the record is wrong, take it back with Undo."
        )
