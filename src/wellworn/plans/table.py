"""The plan's table: a row for each visit or job, and then one for each that is left out.

A *lane* is a vehicle or a line. A name is *set aside* if it is left out because a reader could
not use it, so that the problem does not have it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

from wellworn.core.display import Columns
from wellworn.core.named import Name, Named
from wellworn.plans.violation import Violation
from wellworn.tables.table import Table

POSITION, ROLE, LATE_BY, REASON = "position", "role", "late by", "reason left out"
BROKEN, LEARNED = "broken rule", "learned times"
LEFT_OUT = "left out"
"""The role of a row that is in no lane."""


class Aside(NamedTuple):
    """An order that is set aside, as its sheet has it."""

    customer: str
    reason: str
    cells: Mapping[str, str]
    address: str | None = None
    """The text that was not found, if that is the reason."""


@dataclass(frozen=True)
class PlanTable:
    ours: Columns
    """The columns that tell of the plan, with the rows of each lane in turn."""
    name_title: str
    rows: Sequence[int]
    """Which of `named` stands in each of those rows."""
    named: Named
    own: Columns
    """The user's columns, with a cell for each of `named`."""
    left_out: Mapping[Name, str]
    """The reason for each name that is in no lane."""
    labels: Columns = field(default_factory=dict)
    """Those of our columns that say what is left out, with a cell for each of `named`."""
    broken: Sequence[Violation] = ()
    lanes: Sequence[str] = ()
    """The lane of each of `rows`, by which a broken rule finds its row."""
    aside: Mapping[Any, Aside] = field(default_factory=dict)
    """By name. In `labels`, the names are their customers, and the next column has their own."""

    @cached_property
    def marks(self) -> dict[int, str]:
        """By row of the table, the rules that it breaks. One of a whole lane is on its first."""
        if not self.broken:
            return {}
        names = [*(self.named.texts[row] for row in self.rows), *map(str, self.left_out)]
        places: dict[tuple[str | None, str | None], int] = {}
        for row, (lane, name) in enumerate(zip_longest(self.lanes, names)):
            places[lane, name] = row  # A depot stands twice, and rules break on the way back.
            places.setdefault((None, name), row)
            places.setdefault((lane, None), row)
        marks: dict[int, list[str]] = {}
        for fault in self.broken:
            lane, name = fault.vehicle, None if fault.stop is None else str(fault.stop)
            keys = [(lane, name), *[(None, name)] * (name is not None), (lane, None)]
            row = next((places[key] for key in keys if key in places), 0)
            marks.setdefault(row, []).append(fault.message)
        return {row: "; ".join(messages) for row, messages in marks.items()}

    @cached_property
    def left_out_rows(self) -> list[int | None]:
        """The row in `named` of each name that is left out. One that is set aside has none."""
        return [None if name in self.aside else self.named.find(name) for name in self.left_out]

    @property
    def left_out_lines(self) -> list[str]:
        """Each name that is left out with its reason, and an order with its customer as well."""
        shown = self._with_left_out[self.name_title][len(self.rows) :]
        return [
            f"{name}: {why}" if str(name).startswith(str(own)) else f"{name} for {own}: {why}"
            for (name, why), own in zip(self.left_out.items(), shown, strict=True)
        ]

    @cached_property
    def carried(self) -> dict[str, str]:
        """The user's title for each of their columns, by its title in this table."""
        titles: dict[str, str] = {}
        for own in self.own:
            title = own
            while title.casefold() in self._with_left_out or title in titles:
                title = f"your {title}"
            titles[title] = own
        return titles

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        """Our columns, and then the user's."""
        aside = [self.aside[name].cells if name in self.aside else {} for name in self.left_out]
        rest = list(zip(self.left_out_rows, aside, strict=True))
        return self._with_left_out | {
            title: [self.own[own][row] for row in self.rows]
            + [cells.get(own) if row is None else self.own[own][row] for row, cells in rest]
            for title, own in self.carried.items()
        }

    @cached_property
    def _with_left_out(self) -> dict[str, list[Any]]:
        columns = {title: list(cells) for title, cells in self.ours.items()}
        marks = [self.marks.get(row, "") for row in range(len(self.rows) + len(self.left_out))]
        if self.marks:
            columns[BROKEN] = marks[: len(self.rows)]
        if count := len(self.left_out):
            for title in (ROLE, REASON):
                columns.setdefault(title, [""] * len(self.rows))
            filled: dict[str, Sequence[Any]] = {
                self.name_title: [*self.left_out],
                ROLE: [LEFT_OUT] * count,
                BROKEN: marks[len(self.rows) :],
                REASON: [*self.left_out.values()],
            }
            if self.labels:
                aside = [self.aside.get(name) for name in self.left_out]
                named = list(zip(self.left_out, aside, strict=True))
                filled[self.name_title] = [own.customer if own else name for name, own in named]
                filled[[*self.labels][1]] = [name if own else None for name, own in named]
            for title, labels in self.labels.items():
                unknown = filled.get(title, [None] * count)
                pairs = zip(self.left_out_rows, unknown, strict=True)
                filled[title] = [name if row is None else labels[row] for row, name in pairs]
            for title, cells in columns.items():
                cells += filled.get(title, [None] * count)
        return columns


def without_left_out(columns: Columns) -> Columns:
    """A plan's table as far as it is in lanes."""
    count = sum(role != LEFT_OUT for role in columns[ROLE])
    return {title: cells[:count] for title, cells in columns.items() if title != REASON}


def left_out_rows(table: Table, lane_titles: Sequence[str]) -> set[int]:
    """The rows of a written plan that were left out, and have not been given a lane since."""
    lanes = [table.columns[title] for title in lane_titles if title in table.columns]
    roles = enumerate(table.columns.get(ROLE, ()))
    return {row for row, role in roles if role == LEFT_OUT and not any(c[row] for c in lanes)}


def without_set_aside(table: Table, lane_titles: Sequence[str], *, planned: bool) -> Table:
    """A written plan without the left-out rows that have nothing in the user's columns.

    Unless it is read as `planned`, it is a list of work to do. Then they go only if they lack a
    cell that all other rows have.
    """
    if REASON not in (titles := list(table.columns)):
        return table
    own = [table.columns[title] for title in titles[titles.index(REASON) + 1 :]]
    bare = {row for row in left_out_rows(table, lane_titles) if not any(c[row] for c in own)}
    is_lacking = any(cells.count("") == len(bare) for cells in own)
    return table.without(bare) if planned or is_lacking else table
