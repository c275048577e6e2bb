"""Where a learned time differs from the user's."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wellworn.core.display import counted, figure

HEADING = "Learned times"
MOST_LISTED = 10
LEAST_SHARE, LEAST_MINUTES = 0.15, 2
"""A smaller difference is planned with, but not worth a planner's attention."""


class TimeNote(str):
    """A result's note on learned times or promises, which no account of it should leave out."""

    __slots__ = ()


class Difference(NamedTuple):
    what: str
    """One of "service", "drive", "run" and "changeover"."""
    name: str
    """The stop or the job that it belongs to, or leads to."""
    subject: str
    """It in words, such as "the drive from Mill to Inn"."""
    given: float
    learned: float
    stamps: int
    """How often that very place, leg or family was timed. With 0, it takes after others."""
    in_minutes: bool

    @property
    def is_notable(self) -> bool:
        least = max(LEAST_SHARE * self.given, LEAST_MINUTES if self.in_minutes else 1e-9)
        return abs(self.learned - self.given) >= least

    @property
    def figures(self) -> str:
        """Such as "45 min, not 5 (3 visits)"."""
        learned, given = (
            f"{own:.0f}" if self.in_minutes else figure(float(f"{own:.3g}"))
            for own in (self.learned, self.given)
        )
        noun = "visit" if self.what == "service" else self.what
        basis = counted(self.stamps, noun) if self.stamps else "like others"
        return f"{learned}{' min' * self.in_minutes}, not {given} ({basis})"

    def __str__(self) -> str:
        return f"{self.subject}: {self.figures}"


def largest_first(differences: Sequence[Difference]) -> list[Difference]:
    """The notable ones."""
    notable = (own for own in differences if own.is_notable)
    return sorted(notable, key=lambda own: -abs(own.learned - own.given))


def in_cells(differences: Iterable[tuple[int, Difference]], rows: int) -> list[str]:
    """A column with the notable ones, each in its row."""
    cells: list[list[str]] = [[] for _ in range(rows)]
    for row, own in differences:
        cells[row] += [f"{own.what} {own.figures}"] * own.is_notable
    return list(map("; ".join, cells))


def listed(differences: Sequence[Difference], most: int = MOST_LISTED) -> list[str]:
    more = len(differences) - most
    return [*map(str, differences[:most]), *[f"and {more:,} more"] * (more > 0)]
