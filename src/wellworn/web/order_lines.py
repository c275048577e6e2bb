"""The lines of the day's sheet, with those that were added and cancelled on the page.

Plans and facts know an order by its name, so each line must keep its name while others come and
go. A line of a later sheet is a known order of its customer if it has that order's number, or else
its load. Failing both, it is one whose goods are still at the depot, or else a new order.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from wellworn.core.errors import InputError
from wellworn.tables.numbers import Notation
from wellworn.tables.table import Table
from wellworn.tables.titles import folded
from wellworn.web.work import Inputs

NAME = "Name of the order"
"""The title under which the page's name for a line stands among its cells."""


class OrderLine(NamedTuple):
    name: str
    customer: str
    number: str = ""
    load: str = ""
    is_loaded: bool = False


class Amended(NamedTuple):
    """A day's table as the planner has it."""

    table: Table
    listed: list[OrderLine]
    """A line for each of its first rows, which are the sheet's."""
    added: list[OrderLine]
    sheet: list[OrderLine]
    """All the lines of the sheet in their order, also the cancelled ones."""

    @property
    def lines(self) -> list[OrderLine]:
        return self.listed + self.added


def amended(
    table: Table, inputs: Inputs, lines_of: Callable[[Table], list[OrderLine]], *, renames: bool
) -> Amended:
    """It `renames` orders to tell them apart. Jobs have names of their own."""
    lines, known = lines_of(table), [OrderLine(*own) for own in inputs.known]
    names = {folded(own) for own in inputs.cancelled if isinstance(own, str)}
    customers = {folded(own[1]) for own in inputs.cancelled if not isinstance(own, str)}
    taken = names | _folded(known)
    if renames and known:
        lines = _recognised(lines, known, taken)
    gone = {
        row
        for row, line in enumerate(lines)
        if folded(line.name) in names or folded(line.customer) in customers
    }
    listed = [line for row, line in enumerate(lines) if row not in gone]
    if renames:
        _check_loads(listed, known)
    held, added = _folded(listed), list[OrderLine]()
    table = table.without(gone)
    if rows := [cells for cells in inputs.added if folded(cells.get(NAME, "")) not in held - {""}]:
        table = table.with_rows([{t: own for t, own in row.items() if t != NAME} for row in rows])
        taken |= _folded(lines)
        for line, cells in zip(lines_of(table)[len(listed) :], rows, strict=False):
            name = cells.get(NAME) or (_new_name(line, taken) if renames else line.name)
            added.append(line._replace(name=name))
    return Amended(table, listed, added, lines)


def settled(inputs: Inputs, day: Amended, orders: Iterable[str], loaded: Iterable[str]) -> Inputs:
    """The inputs with each line's name on record, spelt as among the day's `orders`."""
    spelt, loaded = {folded(name): name for name in orders}, {*map(folded, loaded)}
    known = [
        line._replace(name=spelt.get(key := folded(line.name), line.name), is_loaded=key in loaded)
        for line in day.sheet + day.added
    ]
    # The name of an order that left the sheet with its goods on board must not be given again.
    present = _folded(known)
    lost = [own[0] for own in inputs.known if own[-1] and folded(own[0]) not in present]
    cancelled = [own for own in inputs.cancelled if isinstance(own, str)]
    listed = _folded(day.listed)
    unlisted = (line.name for line in day.sheet if folded(line.name) not in listed)
    cancelled = [*dict.fromkeys([*cancelled, *unlisted, *lost])]
    rows = enumerate(known[len(day.sheet) :], len(day.listed))
    added = [_cells(day, row) | {NAME: line.name} for row, line in rows]
    return replace(inputs, known=[*map(list, known)], added=added, cancelled=cancelled)


def keeping(inputs: Inputs, day: Amended, orders: Collection[str]) -> Inputs:
    """Settled inputs with copies in place of these lines, so that no later sheet changes them."""
    spelt = {folded(name): name for name in orders}
    rows = enumerate(spelt.get(folded(line.name)) for line in day.listed)
    copies = [_cells(day, row) | {NAME: name} for row, name in rows if name]
    names = [cells[NAME] for cells in copies]
    return replace(inputs, added=copies + inputs.added, cancelled=inputs.cancelled + names)


def unlisted(inputs: Inputs, day: Amended) -> set[str]:
    """The orders that are kept only as they have begun, since the sheet no longer has them."""
    copies, listed = {own for own in inputs.cancelled if isinstance(own, str)}, _folded(day.sheet)
    return {own.name for own in day.added if own.name in copies and folded(own.name) not in listed}


def without_order(inputs: Inputs, day: Amended, name: str) -> Inputs:
    """Settled inputs with an order cancelled. No later line is taken for one that was added."""
    is_added = folded(name) not in _folded(day.sheet)
    return replace(
        inputs,
        added=[cells for cells in inputs.added if cells[NAME] != name],
        known=[own for own in inputs.known if not (is_added and own[0] == name)],
        cancelled=[*inputs.cancelled, name],
    )


def _recognised(
    lines: Sequence[OrderLine], known: Sequence[OrderLine], taken: set[str]
) -> list[OrderLine]:
    tests: list[Callable[[OrderLine, OrderLine], bool]] = [
        lambda new, old: (new.number, new.load) == (old.number, old.load),
        lambda new, old: new.number == old.number != "",
        lambda new, old: not (new.number and old.number) and new.load == old.load,
        lambda new, old: not (new.number and old.number) and not old.is_loaded,
    ]
    names, free = dict[int, str](), defaultdict[str, list[OrderLine]](list)
    for old in {own.name: own for own in known}.values():
        free[folded(old.customer)].append(old)
    for is_same in tests:
        for row, line in enumerate(lines):
            others = [] if row in names else free[folded(line.customer)]
            if same := next((old for old in others if is_same(line, old)), None):
                names[row] = same.name
                others.remove(same)
    return [
        line._replace(name=names[row] if row in names else _new_name(line, taken))
        for row, line in enumerate(lines)
    ]


def _check_loads(lines: Sequence[OrderLine], known: Sequence[OrderLine]) -> None:
    """Refuse another amount for goods that a vehicle has loaded."""
    loaded = {own.name: own.load for own in known if own.is_loaded}
    for line in lines:
        was = loaded.get(line.name, line.load)
        old, new = was.split(), line.load.split()
        if old == new or len(old) != len(new):  # Other columns cannot be compared.
            continue
        if not any((own.parse(old) == own.parse(new)).all() for own in map(Notation, ".,")):
            raise InputError(
                f"{line.name} was loaded as {was}, but the sheet now says {line.load}",
                remedy=f"keep {was}, and add a new line for the difference",
            )


def _new_name(line: OrderLine, taken: set[str]) -> str:
    """The first name that is free, which is then taken."""
    wanted = line.number or line.customer
    choices = chain([wanted], (f"{wanted} #{number}" for number in count(2)))
    name = next(own for own in choices if folded(own) not in taken)
    taken.add(folded(name))
    return name


def _cells(day: Amended, row: int) -> dict[str, str]:
    return {title: str(own[row]) for title, own in day.table.columns.items() if own[row]}


def _folded(lines: Iterable[OrderLine]) -> set[str]:
    return {folded(line.name) for line in lines}
