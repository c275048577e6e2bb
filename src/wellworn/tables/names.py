"""Cells that name stops, jobs, families, vehicles or lines, however they were typed."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from wellworn.core.display import some_of
from wellworn.core.names import nearest
from wellworn.tables.cells import NOTHING
from wellworn.tables.numbers import Notation, looks_numeric
from wellworn.tables.table import TOTALS, Table
from wellworn.tables.titles import folded, mentions, plain, words

UNKNOWN_SHOWN = 50

_BETWEEN_NAMES = r"[,;|\n]", r"[/+&]|\band\b", r"\s+"


def names_in(table: Table, title: str, noun: str) -> list[str]:
    """Each row's own name. A row of dashes could pass for one more."""
    names = table.texts(title, unique=True)
    if plain(names[-1]) in TOTALS or (names[-1].isascii() and not plain(names[-1])):
        raise table.error(len(table) - 1, f"{names[-1]!r} is no {noun}", "take that row out", title)
    return names


def is_total(label: str) -> bool:
    return mentions(
        " ".join(words(label)[:2]), "(sub|grand|sous)?_total(s|e)? sum *summe gesamt* totaal"
    )


def without_total(table: Table) -> Table:
    """The table without a last row that is called a total, and adds up the rows above."""
    last = {title: cells[-1] for title, cells in table.columns.items() if cells[-1]}
    figures = [title for title, cell in last.items() if looks_numeric(cell)]
    labels = [cell for title, cell in last.items() if title not in figures]
    if len(table) < 2 or len(labels) != 1 or not is_total(labels[0]):
        return table
    for title in figures:
        *above, total = Notation(thousands=False).parse(table.columns[title]).tolist()
        added = sum(value for value in above if value == value)
        if abs(added - total) > 1e-3 * abs(total) and total != len(above):
            return table
    table.notes["total"] = f"{labels[0]!r} as a sum of the rows above"
    return table.take(range(len(table) - 1))


def parts_of(cell: str) -> list[str]:
    """A cell as a whole, and each name that it may list, ready to be compared."""
    return [folded(part) for part in (cell, *re.split(r"[,;|/&\n]| (?:or|and|oder|und|ou) ", cell))]


def unknown_names(names: Sequence[str], where: object, known: Collection[str] = ()) -> str:
    """One cause for them all, so that they can be mended in one go."""
    first, *others = dict.fromkeys(names)
    cause = f"{first!r} is not in {where}"
    if others:
        listed = some_of(list(map(repr, others)), UNKNOWN_SHOWN)
        cause += f", nor {'are' if others[1:] else 'is'} {listed}"
    like = nearest(first, known)
    return f"{cause} ({like!r} is)" if like else cause


def with_one_spelling(table: Table, titles: Iterable[str]) -> Table:
    """The table with each name in these columns spelt as where it first stands, and 10.0 as 10."""
    columns = dict(table.columns)
    for title in titles:
        cells = [re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in columns[title]]
        columns[title] = [*map(Spellings(reversed(dict.fromkeys(cells)), exact=False).spelt, cells)]
    return replace(table, columns=columns)


class Spellings:
    """Finds the known name that a cell means, in any case."""

    def __init__(self, names: Iterable[object], *, exact: bool = True) -> None:
        """Unless `exact`, names that differ only in case are one, which is spelt as the last."""
        texts = list(map(str, names))
        self._known = {folded(text.removesuffix(".0")): text for text in texts}
        if exact:
            self._known.update(zip(texts, texts, strict=True))

    def find(self, cell: str) -> str | None:
        """The name, if it is known. A data frame writes 103.0 in a column with empty cells."""
        return self._known.get(cell) or self._known.get(folded(cell.removesuffix(".0")))

    def spelt(self, cell: str) -> str:
        return self.find(cell) or str(cell)

    def listed(self, cell: str) -> list[str]:
        """The names in a cell such as "J1, J2". Unknown ones stay as they were typed."""
        if name := self.find(cell):
            return [name]
        if not cell or cell.lower() in NOTHING:
            return []
        commas, *others = _BETWEEN_NAMES
        names: list[str] = []
        for part in filter(None, map(str.strip, re.split(commas, cell))):
            splits = ([part], *([p.strip() for p in re.split(marks, part)] for marks in others))
            names += map(self.spelt, next((s for s in splits if all(map(self.find, s))), [part]))
        return names
