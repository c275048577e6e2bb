"""Orders as users state them, and the sites that the rows of a day with orders belong to.

On such a day the rows are the depots and then the orders, each with its site's rules folded in. So
rules and facts are stated by row, with or without orders. A *visit* is a run of rows at one site.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.routing.model.sites import Name, Rows, Sites


@dataclass(frozen=True)
class Order:
    """Goods for one site. Its rules mean what a fleet's arguments of the same names do."""

    name: Name
    site: Name
    _: KW_ONLY
    demand: float | Sequence[float] | None = None
    """An amount below 0 is a pickup."""
    pickup: float | Sequence[float] | None = None
    service: Any = None
    """The time that it adds to a visit."""
    windows: Any = None
    late: float | None = None
    release: Any = None
    skills: Iterable[str] | None = None
    priority: float | None = None
    prize: float | None = None
    days: Any = None
    """The days on which it may go, such as "Tue", ["Mon", "Tue"] or a date."""
    split: bool = False
    """Whether it goes in parts if no vehicle holds it."""


@dataclass(frozen=True, eq=False)
class Orders:
    """The site of each row, and those of the site's rules that no row can hold by itself."""

    places: Sites
    """The depots, and the sites that have an order."""
    place_of: Rows
    site_service: Floats
    """The part of a row's service that is its site's, which only a visit's last row takes."""
    cutoff: Floats
    """When the site closes, for an order that may be late at a site that may not. Else `inf`."""
    parts: Mapping[int, tuple[Name, str]] = field(default_factory=dict)
    """For each row that is a part of an order, that order and which part, as in "1 of 3"."""

    @cached_property
    def first_rows(self) -> Rows:
        """A row for each of `places`."""
        return np.unique(self.place_of, return_index=True)[1]

    @cached_property
    def rows_at(self) -> list[list[int]]:
        """The rows of each of `places`."""
        rows: list[list[int]] = [[] for _ in range(len(self.places))]
        for row, place in enumerate(self.place_of.tolist()):
            rows[place].append(row)
        return rows

    def continues(self, rows: Rows) -> NDArray[np.bool_]:
        """Whether each row of a route is at the same site as the one before."""
        places = self.place_of[rows]
        return np.concatenate(([False], places[1:] == places[:-1]))[: len(rows)]

    def saved_service(self, rows: Rows) -> Floats:
        """What each row of a route saves, because its visit goes on."""
        places, saved = self.place_of[rows], self.site_service[rows]
        saved[:-1] *= places[1:] == places[:-1]
        saved[-1:] = 0
        return saved

    def by_part(self, values: Mapping[Name, Any]) -> dict[Name, Any]:
        """Values by order, with that of a split order given to each of its parts."""
        given = {str(name): value for name, value in values.items()}
        split = [(str(order), part) for order, part in self.parts.values()]
        shared: dict[Name, Any] = {
            part_name(order, part): given[order] for order, part in split if order in given
        }
        whole = {order for order, _ in split}
        return {**shared, **{name: own for name, own in values.items() if str(name) not in whole}}

    def take(self, rows: Rows) -> "Orders":
        """For some of the rows, which must include one at each site."""
        arrays = self.place_of[rows], self.site_service[rows], self.cutoff[rows]
        return Orders(self.places, *arrays)

    def sites(self, names: Sequence[Name]) -> Sites:
        """The rows under these names, each with its site's position and columns."""
        return replace(replace(self.places, minutes=None).subset(self.place_of), names=names)


def part_name(order: Name, part: str) -> str:
    return f"{order} ({part})"
