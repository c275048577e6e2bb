"""What a source says, as it is collected: houses, streets, places and boundaries."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from wellworn.addresses.numbers import HouseNumber, numbers_in
from wellworn.addresses.spelling import fold
from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError

T = TypeVar("T", bound=Hashable)

MAX_POINTS = 30_000_000
NO_NUMBER = -1
"""The number of a point that only says where its street runs."""


class Numbering(dict[T, int], Generic[T]):
    """Gives each new key the next number."""

    def __missing__(self, key: T) -> int:
        self[key] = len(self)
        return self[key]


class Stated(NamedTuple):
    """Where a source says that a house lies."""

    postcode: str = ""
    town: str = ""
    districts: tuple[str, ...] = ()


class Place(NamedTuple):
    name: str
    kind: str
    """As OpenStreetMap has it, such as "village" or "suburb"."""
    lat: float
    lon: float


class Boundary(NamedTuple):
    name: str
    level: int
    rings: Sequence[Floats]


class Survey:
    """Points are kept as columns of numbers, since there may be millions."""

    def __init__(self) -> None:
        self.streets, self.labels = Numbering[str](), Numbering[str]()
        self.suffixes, self.stated = Numbering[str](), Numbering[Stated]()
        self.points = array("d")
        """Latitude and longitude in turn."""
        self.facts = array("i")
        """For each point: its street, what is stated, its label, its number and its suffix."""
        self.places: list[Place] = []
        self.boundaries: list[Boundary] = []
        self.regions: set[str] = set()
        self.street_aliases: dict[str, set[str]] = defaultdict(set)
        self.town_aliases: dict[str, set[str]] = defaultdict(set)
        self.line_points, self.lines = array("f"), array("i")
        """For drawing: the points of all streets, and for each line its street and its end."""
        self._numbers = cache(self._numbered)

    def add(self, street: str, label: str, lat: float, lon: float, stated: Stated) -> None:
        """A house or, with no `label`, a point of the street."""
        if len(self.points) > 2 * MAX_POINTS:
            cause = f"it has more than the limit of {MAX_POINTS:,} addresses"
            raise InputError(cause, remedy="choose a smaller region")
        where = self.streets[street], self.stated[stated]
        for numbered in self._numbers(label):
            self.points.extend((lat, lon))
            self.facts.extend(where + numbered)

    def add_line(self, street: str, points: Sequence[tuple[float, float]]) -> None:
        (lat, lon), (next_lat, next_lon) = points[(len(points) - 1) // 2], points[len(points) // 2]
        middle = (lat + next_lat) / 2, (lon + next_lon) / 2
        for point in dict.fromkeys([middle, points[0], points[-1]]):
            self.add(street, "", *point, Stated())
        self.line_points.extend(value for point in points for value in point)
        self.lines.extend((self.streets[street], len(self.line_points) // 2))

    def _numbered(self, label: str) -> list[tuple[int, int, int]]:
        numbers = numbers_in(fold(label)) or [HouseNumber(NO_NUMBER)]
        return [(self.labels[label], number, self.suffixes[suffix]) for number, suffix in numbers]
