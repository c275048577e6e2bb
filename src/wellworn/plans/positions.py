"""Which positions of a written plan a planner has changed.

A workbook holds the plan twice, so one copy is still as it was written. Any other table has only
its old figures: a row begins where the one that was written before it ends.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse, pairwise
from typing import NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.plans.table import POSITION
from wellworn.tables.delimited import EditedRows
from wellworn.tables.table import Table


class Spans(NamedTuple):
    """The stretch of distance or time that each row took as written. A typed-in row has NaN."""

    begins: Sequence[float]
    ends: Sequence[float]
    slack: float
    """How far rounding may have parted two figures that were equal."""
    first: int
    """The position that a lane was written to begin with."""
    is_gapless: bool
    """Whether lanes begin at 0 and never pause, as is so for distances."""

    def gap(self, earlier: int, later: int) -> float:
        """What lies between two rows. It is 0 if they adjoin, and negative if they overlap."""
        gap = self.begins[later] - self.ends[earlier]
        return 0 if -self.slack <= gap < self.slack else gap

    def is_known(self, row: int) -> bool:
        return math.isfinite(self.ends[row] - self.begins[row])

    def are_unbroken(self, rows: Sequence[int]) -> bool:
        """Whether these rows may have been written as one lane, in any order."""
        # By their ends, as a beginning is worked out, and its rounding may pass a row of no length.
        known = sorted(filter(self.is_known, rows), key=lambda r: (self.ends[r], self.begins[r]))
        gaps = [self.gap(a, b) for a, b in pairwise(known)]
        return not any(gaps) if self.is_gapless else min(gaps, default=0) >= 0


class Changed(NamedTuple):
    """The rows whose position was changed. The two accounts differ where that is in doubt."""

    if_moved: set[int]
    """By the account that explains as much as it can by moved rows."""
    if_unmoved: set[int]
    """By the account that leaves as many rows as it can where they were written."""


def rounding_in(*columns: Floats) -> float:
    """The slack for columns that a spreadsheet may have saved with the few decimals it shows."""
    slack = 1e-9
    for column in (own[np.isfinite(own)] for own in columns):
        decimals = next((d for d in range(3) if (column == column.round(d)).all()), 0)
        last_digit = 1.01 * 10.0**-decimals if decimals else 0
        slack = max(slack, last_digit, 1e-8 * np.abs(column).max(initial=0))
    return slack


def changed_positions(
    table: Table, name_title: str, lanes: Sequence[str], positions: Sequence[float], spans: Spans
) -> Changed:
    """The rows whose position is not the written one, as that of a typed-in row never is."""
    numbered = [row for row, position in enumerate(positions) if not math.isnan(position)]
    typed = {row for row in numbered if not spans.is_known(row)}
    if isinstance(content := table.grid.content, EditedRows):
        written = {(cells.get(name_title), cells.get(POSITION)) for cells in content.before}
        known, names = {name for name, _ in written}, table.columns[name_title]
        # A row that was copied to type a new name into has a position that means nothing.
        changed = typed | {
            row
            for row in numbered
            if names[row] in known and (names[row], table.columns[POSITION][row]) not in written
        }
        return Changed(changed, changed)
    chains = _Chains([row for row in numbered if row not in typed], lanes, positions, spans)
    return Changed(*(typed | rows for rows in chains.changed()))


Links = dict[int, int]
"""For a row, the one that was written before it."""


class _Chains:
    """Links rows into the lanes that they were written as, and so finds their old positions."""

    def __init__(
        self, rows: list[int], lanes: Sequence[str], positions: Sequence[float], spans: Spans
    ) -> None:
        self._rows, self._lanes, self._positions, self._spans = rows, lanes, positions, spans
        self._above = {row: above for above, row in pairwise(rows)}
        self._holders: dict[float, list[int]] = {}
        for row in sorted(rows, key=spans.ends.__getitem__):
            self._holders.setdefault(positions[row], []).append(row)
        firsts = self._holders.get(spans.first, [])
        self._opening = min((spans.begins[row] for row in firsts), default=-math.inf)

    def changed(self) -> Changed:
        """Both accounts. If only one kind of edit explains the whole table, they are the same."""
        positions, spans = self._positions, self._spans
        by_number = self._linked(self._in_lane, self._by_number, self._after_pause, self._adjoining)
        by_row = self._linked(
            self._just_above, self._in_lane, self._by_number, self._adjoining, self._paused_above
        )
        lanes, firsts = len({*self._lanes}), {*self._holders.get(spans.first, ())}
        rows_fit = sum(spans.gap(above, row) < 0 for row, above in self._above.items()) < lanes
        numbers_fit = (len(firsts) <= lanes or not rows_fit) and all(
            row in by_number and positions[by_number[row]] == positions[row] - 1
            for row in {*self._rows} - firsts
        )
        if not spans.is_gapless:  # A line may open just when another's job ends.
            by_number = {row: before for row, before in by_number.items() if row not in firsts}
        if_moved = set() if numbers_fit else self._misnumbered(by_number, whole=False)
        if_unmoved = self._misnumbered(by_row, whole=not spans.is_gapless)
        if numbers_fit != rows_fit:
            if_moved = if_unmoved = if_moved if numbers_fit else if_unmoved
        return Changed(if_moved, if_unmoved)

    def _linked(self, *finders: Callable[[int, Iterable[int]], Iterable[int]]) -> Links:
        """The links that the finders offer, each finder taking from what those before it left."""
        links, free = Links(), dict.fromkeys(self._rows)
        rows = sorted(filterfalse(self._is_start, self._rows), key=self._spans.begins.__getitem__)
        for find in finders:
            for row in rows:
                offered = () if row in links else find(row, free)
                if (
                    found := next((r for r in offered if r in free and r != row), None)
                ) is not None:
                    links[row] = found
                    del free[found]
        return links

    def _by_number(self, row: int, _: Iterable[int]) -> Iterable[int]:
        return self._adjoining(row, self._holders.get(self._positions[row] - 1, ()))

    def _in_lane(self, row: int, free: Iterable[int]) -> Iterable[int]:
        return (r for r in self._by_number(row, free) if self._lanes[r] == self._lanes[row])

    def _after_pause(self, row: int, _: Iterable[int]) -> Iterable[int]:
        return self._pausing(row, self._holders.get(self._positions[row] - 1, ()))

    def _just_above(self, row: int, _: Iterable[int]) -> Iterable[int]:
        return self._adjoining(row, [self._above.get(row, row)])

    def _paused_above(self, row: int, _: Iterable[int]) -> Iterable[int]:
        above = self._above.get(row, row)
        opens = self._positions[row] == self._spans.first and self._lanes[above] != self._lanes[row]
        return () if opens else self._pausing(row, [above])

    def _adjoining(self, row: int, others: Iterable[int]) -> Iterable[int]:
        return (other for other in others if self._spans.gap(other, row) == 0)

    def _pausing(self, row: int, others: Iterable[int]) -> Iterable[int]:
        spans = self._spans
        return () if spans.is_gapless else (own for own in others if spans.gap(own, row) > 0)

    def _is_start(self, row: int) -> bool:
        spans = self._spans
        return spans.is_gapless and self._positions[row] == spans.first and not spans.ends[row]

    def _opens(self, row: int) -> bool:
        """Whether nothing can have been written before a row."""
        spans = self._spans
        return not spans.ends[row] if spans.is_gapless else spans.begins[row] <= self._opening

    def _misnumbered(self, links: Links, *, whole: bool) -> set[int]:
        """The rows whose position is not their place in their chain.

        Unless chains are taken to be `whole`, one that begins late may have lost its first rows.
        """
        after, kept = {before: row for row, before in links.items()}, set()
        first = self._spans.first
        for head in (row for row in self._rows if row not in links):
            place = first if whole or self._opens(head) else max(self._positions[head] // 1, first)
            row: int | None = head
            while row is not None:
                if self._positions[row] == place:
                    kept.add(row)
                row, place = after.get(row), place + 1
        return {*self._rows} - kept
