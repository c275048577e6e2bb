"""A person's correction of a plan, as the fact that the memory stores."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from wellworn.core.display import figure

About: TypeAlias = Literal["lane", "family", "position", "day"]
FIRST = ""
"""The choice of a position with nothing before it."""


class Place(NamedTuple):
    x: float
    y: float
    reach: float
    """How far off a customer of the same name may be, and still be the same customer."""

    def is_near(self, other: "Place") -> bool:
        return math.dist(self[:2], other[:2]) <= max(self.reach, other.reach)

    def __str__(self) -> str:
        return f"{figure(self.x)}, {figure(self.y)}"


@dataclass(frozen=True)
class Correction:
    """A move that a person made in one of our plans. Later plans keep to it."""

    subject: str
    """A customer, a job or a family of jobs. It is an order if that left its site's others."""
    choice: str
    """Its vehicle, line or weekday. For a position, the one that it comes straight after."""
    previous: str = ""
    """What we had proposed."""
    about: About = "lane"
    lasting: bool = True
    made: datetime = field(default_factory=datetime.now)
    id: int = 0
    kind: str = "fleet"
    key: str = field(default="", repr=False)
    """The site or the job that was moved, as the memory knows it."""
    is_order: bool = field(default=False, repr=False)
    """Whether it is about one order. The name cannot tell, as a site's first order has its name."""
    family: str = field(default="", repr=False)
    place: Place | None = field(default=None, repr=False)
    day: float = field(default=0.0, repr=False)
    """The day whose plan was corrected, as `Use.day` names it."""

    def is_at(self, place: Place | None) -> bool:
        return not (place and self.place) or self.place.is_near(place)

    @property
    def topic(self) -> tuple[str, str, bool, str, About]:
        """What it decides. Of two with one topic at one place, the later holds."""
        return self.kind, self.subject, self.is_order, self.family, self.about

    def __str__(self) -> str:
        once = "" if self.lasting else ", for one day only"
        if self.about == "position":
            where = f"after {self.choice}" if self.choice else "first"
            return f"{self.subject} comes {where}{once}"
        if self.about == "day":
            return f"{self.subject} is served on {self.choice}{once.replace('day', 'week')}"
        if self.about == "family":
            return f"All {self.subject} jobs run on {self.choice}{once}"
        verb = "runs on" if self.kind == "schedule" else "goes with"
        return f"{self.subject} {verb} {self.choice}{once}"


def told_apart(corrections: Sequence[Correction]) -> list[str]:
    """Each correction in words, with its place if another is about a namesake elsewhere."""
    namesakes: dict[tuple[str, str], list[Correction]] = {}
    for own in corrections:
        namesakes.setdefault((own.kind, own.key), []).append(own)
    return [
        str(own)
        if all(own.is_at(other.place) for other in namesakes[own.kind, own.key])
        else str(replace(own, subject=f"{own.subject} (at {own.place})"))
        for own in corrections
    ]


class Layout(NamedTuple):
    """A stored plan by name, as the memory compares two of them."""

    lanes: Mapping[str, Sequence[str]]
    """Each vehicle's stops or orders, or each line's jobs, in turn."""
    sites: Mapping[str, str] = {}
    """The site of each order."""
    families: Mapping[str, str] = {}
    """The family of each job."""
    is_named: bool = True
    """Whether the lanes have names of their own, and not just places in a list."""
    is_round: bool = False
    """Whether its one lane may be listed from any stop on."""
    reloads: frozenset[str] = frozenset()
    """The depots that its lanes leave out. A stored case does not know them, and lists them."""
    days: Mapping[str, tuple[str, str]] = {}
    """In a week, each lane's driver and weekday."""

    def by(self, about: About) -> "Layout":
        """A week with a lane for each weekday, or else for each driver."""
        lanes: dict[str, list[str]] = {}
        for lane, names in self.lanes.items():
            lanes.setdefault(self.days.get(lane, (lane, ""))[about == "day"], []).extend(names)
        return self._replace(lanes=lanes, days={})

    def without(self, names: Container[str]) -> "Layout":
        lanes = {lane: [n for n in own if n not in names] for lane, own in self.lanes.items()}
        return self._replace(lanes=lanes)

    @property
    def lane_of(self) -> dict[str, str]:
        return {name: lane for lane, names in self.lanes.items() for name in names}
