"""How a plan differs from the habitual one, as data and in words."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wellworn.core.display import counted, some_of
from wellworn.core.named import Name, Rows


class Handover(NamedTuple):
    usual: str
    today: str


class Words(NamedTuple):
    """What a family of problems calls its parts."""

    stop: str
    vehicle: str
    customers: str
    with_vehicle: str
    legs: str
    in_brief: str


@dataclass(frozen=True, eq=False)
class Changes:
    """A plan's order against the most similar earlier plan's, and its lanes against them all."""

    words: ClassVar = Words(
        "stop", "vehicle", "customers", "with their vehicle", "legs", "customers"
    )

    dropped: list[str]
    kept: float
    """The share of the usual legs taken in the same direction, among the stops that both have."""
    extra: float
    """What steadiness cost, as a share of the best plan found."""
    _names: Sequence[Name] = field(repr=False)
    _rows: Rows = field(repr=False)
    """The plan's stops in order, but for those that change vehicle."""
    _usual_places: Rows = field(repr=False)
    """Where each of them stood in the usual plan, or -1."""
    customers_kept: float | None = None
    """In a fleet, the share of the stops that have their usual vehicle, of those that have one."""
    handovers: Mapping[Name, Handover] = field(default_factory=dict)
    """For each stop that changes vehicle, from whom to whom."""
    cheapest: Mapping[str, list[Name]] | None = field(default=None, repr=False)
    """The best plan found that keeps the corrections, which `extra` is measured from."""
    times_kept: float | None = None
    """With `same_time`, the share of the regular customers that keep their time of day."""
    waiting: float = 0.0
    """The working time that is spent waiting for those times, in minutes."""

    @cached_property
    def added(self) -> list[Name]:
        return self._named(self._rows[self._usual_places < 0])

    @cached_property
    def moved(self) -> list[Name]:
        """The fewest stops without which the rest come in their usual order."""
        shared = np.flatnonzero(self._usual_places >= 0)
        in_order = longest_rise(self._usual_places[shared].tolist())
        return self._named(self._rows[np.delete(shared, in_order)])

    @property
    def reassigned(self) -> list[Name]:
        return list(self.handovers)

    def as_dict(self) -> dict[str, Any]:
        lists = {"added": self.added, "dropped": self.dropped, "moved": self.moved}
        fields = {**lists, "kept": self.kept, "extra": self.extra}
        if self.customers_kept is None:
            return fields
        handovers = [
            {self.words.stop: stop, "from": a, "to": b} for stop, (a, b) in self.handovers.items()
        ]
        if self.times_kept is not None:
            fields |= {"times_kept": self.times_kept, "waiting": self.waiting}
        return fields | {
            "reassigned": self.reassigned,
            "handovers": handovers,
            f"{self.words.customers}_kept": self.customers_kept,
        }

    def lines(self, most: int | None = None) -> list[str]:
        """The changes in words, with at `most` so many names a line, and lines of handovers."""
        lists = ("Added", self.added), ("Usual, but not today", self.dropped), ("Moved", self.moved)
        lines = [f"{what}: {some_of(names, most)}" for what, names in lists if names]
        groups: dict[Handover, list[Name]] = {}
        for stop, handover in self.handovers.items():
            groups.setdefault(handover, []).append(stop)
        largest = sorted(groups.items(), key=lambda group: -len(group[1]))
        lines += [f"From {a} to {b}: {some_of(stops, most)}" for (a, b), stops in largest[:most]]
        if rest := sum(len(stops) for _, stops in largest[most or len(largest) :]):
            lines.append(f"Between other {self.words.vehicle}s: {rest:,} more")
        price = f", for {self.price()} than the best plan found" if self.price() else ""
        return [*lines, f"Kept: {self.shares('shared')}{price}", *self.on_times()]

    def price(self) -> str:
        """What steadiness cost, such as "1.20% more". It is empty if that is nothing."""
        return f"{self.extra:.2%} more" if self.extra else ""

    def on_times(self) -> list[str]:
        """A sentence on the times of day that are kept, if that was asked for."""
        if self.times_kept is None:
            return []
        kept = f"{self.times_kept:.0%} of the regular customers keep their time of day"
        if hours := round(self.waiting / 60, 1):
            return [f"{kept}. Waiting for it adds {hours:,.1f} working hours."]
        minutes = round(self.waiting)
        added = counted(minutes, "working minute") if minutes else "no working time"
        return [f"{kept}. Waiting for it adds {added}."]

    def shares(self, legs: str) -> str:
        kept = f"{self.kept:.0%} of the {legs} {self.words.legs}"
        if self.customers_kept is None:
            return kept
        customers = f"{self.words.customers} {self.words.with_vehicle}"
        return f"{self.customers_kept:.0%} of the {customers} and {kept}"

    def in_brief(self) -> str:
        """The shares kept, for the end of a summary."""
        kept = f"{self.kept:.0%} of {self.words.legs}"
        if self.customers_kept is None:
            return kept
        return f"{self.customers_kept:.0%} of {self.words.in_brief} and {kept}"

    def _named(self, rows: Rows) -> list[Name]:
        return list(dict.fromkeys(self._names[row] for row in rows.tolist()))


def longest_rise(values: list[int]) -> list[int]:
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
