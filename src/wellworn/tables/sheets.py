"""Opening the sheets of a day, each with what the user has said about it."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.tables.answers import (
    IGNORE,
    Answers,
    named_titles,
    overruled,
)
from wellworn.tables.form import Form, Role
from wellworn.tables.grid import Dialect, Grid, Source, is_path, read_grid, text_grid
from wellworn.tables.header import known_or_first_header
from wellworn.tables.kept import KeptAnswers
from wellworn.tables.table import Table
from wellworn.tables.tabs import choose_tab
from wellworn.tables.text import PathLike, Text
from wellworn.tables.titles import among, listed, words


@dataclass(frozen=True)
class SheetFile(os.PathLike[str]):
    """A file, with what holds for that sheet alone."""

    path: PathLike
    name: str = ""
    """What messages call it, if not by its path."""
    tab: str | None = None
    header_row: int | None = None
    answers: Answers = field(default_factory=dict)

    @classmethod
    def of(cls, path: PathLike) -> "SheetFile":
        return path if isinstance(path, SheetFile) else cls(path)

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return self.name or str(self.path)


@dataclass
class Opened:
    """What has been read so far, by role. It outlasts an error, so the page can show it."""

    grids: dict[str, Grid] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    placements: list[Any] = field(default_factory=list)
    """What was found for each address in the last day's tables."""


class Sheets:
    """Options overrule the answers that come with a file, and those overrule a memory's."""

    def __init__(self, form: Form, options: Mapping[str, Any], opened: Opened) -> None:
        self.form, self.options, self.opened = form, options, opened
        self.kept = KeptAnswers(form, options)

    def grid(
        self,
        role: Role,
        source: Source,
        titles: Iterable[str] = (),
        text: Text | None = None,
        parse: Callable[[str, Text], Grid] | None = None,
    ) -> Grid:
        """`titles` may mark the header. `parse` reads a `text` that is no table, such as a map."""
        own = SheetFile.of(source) if is_path(source) else SheetFile("")
        is_day, stated = role is self.form.day, self.stated(role)
        answers = overruled(own.answers, stated)
        titles = [*titles, *named_titles(answers)]
        tab = self.options.get(self.form.tab_key(role)) or own.tab
        dialect = self.dialect(tab)
        if text is None:
            choose = partial(choose_tab, form=self.form, role=role, titles=titles)
            grid = read_grid(source, titles, dialect, choose)
        else:
            grid = parse(str(source), text) if parse else text_grid(source, text, titles, dialect)
        grid.role, grid.answers, grid.skip = role.key, answers, self.options.get("skip")
        self.opened.grids[role.key] = grid
        if (row := (is_day and self.options.get("header_row")) or own.header_row) is not None:
            grid.header = _index_of_row(grid, row)
        self.kept.recall(grid)
        return grid

    def table(self, grid: Grid, header: int | None) -> Table:
        table, role = Table.of(grid, header), self.form.role(grid.role)
        firsts = {
            key: named[:1]
            for key, one in role.fields.items()
            if not one.repeatable and (named := table.named(key))
        }
        table = replace(table, answers={**table.answers, **firsts})
        self._refuse_shared_title(table, role)
        self.opened.tables[role.key] = table
        if self.options.get("ask_again"):
            self.kept.drop(table)
        stated = [*chain(*self.stated(role).values())]
        if held := [title for title in self.kept.held(table) if not among(title, stated)]:
            table.notes["answers"] = f"as you answered before for {', '.join(map(repr, held))}"
        return table

    def read(self, role: Role, source: Source, titles: Collection[str]) -> Table:
        """A table that has a header, whether or not any of its titles is known."""
        grid = self.grid(role, source, titles)
        return self.table(grid, known_or_first_header(grid, titles))

    def dialect(self, tab: str | None = None) -> Dialect:
        saving = ("encoding", "delimiter", "decimal", "hidden_rows", "dates")
        return Dialect(tab, **{key: self.options.get(key) for key in saving})

    def stated(self, role: Role) -> Answers:
        """What the options say about the columns of one role."""
        if role.column_option:
            answers = _pairs(self.options.get(role.column_option), role)
        else:
            answers = {
                key: [*filter(None, listed(self.options[key]))]
                for key, one in role.fields.items()
                if one.is_title(self.options.get(key))
            }
        keys = {one.key for one in self.form.roles}
        for given in listed(self.options.get(IGNORE)):
            key, _, title = given.partition(":")
            if key == role.key or key not in keys:
                answers.setdefault(IGNORE, []).append(title if key in keys else given)
        return answers

    def require_named(self, role: Role, tables: Collection[Table], keys: Collection[str]) -> None:
        """Refuse an option among `keys` that names a column which none of these tables has."""
        for key, titles in self.stated(role).items():
            for title in titles if key in keys else ():
                if not any(table.titled(title) for table in tables):
                    raise next(iter(tables)).missing(repr(title))

    def _refuse_shared_title(self, table: Table, role: Role) -> None:
        """Ignoring the customers' hours must not lose the drivers'."""
        bare = listed(self.options.get(IGNORE))
        for title in (title for title in table.ignored if among(title, bare)):
            for key, other in self.opened.tables.items():
                twin, theirs = other.titled(title), self.form.role(key)
                if twin and role.field_of(title) != theirs.field_of(twin):
                    choices = (option(IGNORE, f"{own}:{title}") for own in (key, role.key))
                    raise InputError(
                        f"{title!r} is a column of {other.source} too, and means another thing",
                        remedy=f"say which to plan without: {' or '.join(choices)}, or both",
                        at=table.source._replace(column=title),
                    )


def in_tab(source: PathLike, tab: str) -> SheetFile:
    return replace(SheetFile.of(source), tab=tab, header_row=None, answers={})


def _index_of_row(grid: Grid, row: object) -> int:
    lines = [str(line) for line, _ in grid.head]
    if str(row) not in lines:
        raise InputError(
            f"{grid.unit} {row} is empty, or too far down to be the header",
            remedy=f"choose one from {lines[0]} to {lines[-1]} with {option('header_row')}",
            at=grid.source,
        )
    return lines.index(str(row))


def _pairs(given: Any, role: Role) -> dict[str, list[str]]:
    """Titles by key, from a mapping or from texts such as "hours=Rota"."""
    texts = () if isinstance(given, Mapping) else listed(given)
    pairs = given.items() if isinstance(given, Mapping) else (t.partition("=")[::2] for t in texts)
    answers: dict[str, list[str]] = {}
    keys = [key for key, one in role.fields.items() if one.label]
    for typed, title in pairs:
        if (key := "_".join(words(str(typed)))) not in keys or (texts and not title):
            raise InputError(
                f"{option(role.column_option)} names a column as in hours=Rota",
                remedy=f"there are {', '.join(keys)}",
            )
        answers.setdefault(key, []).extend(filter(None, listed(title)))
    return answers
