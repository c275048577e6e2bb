"""How a plan differs from the habitual one."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wellworn.routing.model.sites import Name, Rows


@dataclass(frozen=True, eq=False)
class Changes:
    dropped: list[str]
    kept: float
    """The share of the habit's legs taken in the same direction, among the stops that both have."""
    extra: float
    """What steadiness cost, as a share of the best plan found."""
    _names: Sequence[Name] = field(repr=False)
    _rows: Rows = field(repr=False)
    """The plan's stops in order, but for those that change vehicle."""
    _usual_places: Rows = field(repr=False)
    """Where each of them stood in the habit, or -1."""
    _reassigned: Rows | None = field(repr=False)

    @cached_property
    def added(self) -> list[Name]:
        return self._named(self._rows[self._usual_places < 0])

    @cached_property
    def moved(self) -> list[Name]:
        """The fewest stops without which the rest come in their usual order."""
        shared = np.flatnonzero(self._usual_places >= 0)
        in_order = _longest_rise(self._usual_places[shared].tolist())
        return self._named(self._rows[np.delete(shared, in_order)])

    @property
    def reassigned(self) -> list[Name]:
        """The stops that another vehicle serves."""
        return [] if self._reassigned is None else self._named(self._reassigned)

    def lists(self) -> dict[str, Sequence[Name]]:
        lists: dict[str, Sequence[Name]] = {
            "added": self.added,
            "dropped": self.dropped,
            "moved": self.moved,
        }
        return lists if self._reassigned is None else {**lists, "reassigned": self.reassigned}

    def as_dict(self) -> dict[str, Any]:
        return {**self.lists(), "kept": self.kept, "extra": self.extra}

    def lines(self) -> list[str]:
        lists = {what.title(): names for what, names in self.lists().items() if names}
        lines = [f"{what}: {', '.join(map(str, names))}" for what, names in lists.items()]
        price = f", for {self.extra:.2%} more than the best plan found" if self.extra else ""
        return [*lines, f"Kept: {self.kept:.0%} of the shared legs{price}"]

    def _named(self, rows: Rows) -> list[Name]:
        return [self._names[row] for row in rows.tolist()]


def _longest_rise(values: list[int]) -> list[int]:
    """The indices of a longest rising subsequence, by patience sorting."""
    tops: list[int] = []
    piles = []
    for value in values:
        pile = bisect_left(tops, value)
        tops[pile : pile + 1] = [value]
        piles.append(pile)
    chosen: list[int] = []
    for index in reversed(range(len(values))):
        if piles[index] == len(tops) - 1 - len(chosen):
            chosen.append(index)
    return chosen
