"""Which columns of a list of jobs state what, and the values in those that are no times."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wellworn.core.errors import option
from wellworn.core.times.moments import is_dated
from wellworn.scheduling.fields import (
    FAMILY,
    JOB_FIELDS,
    NAME,
)
from wellworn.scheduling.formats.line_columns import ANY, line_in_row
from wellworn.scheduling.formats.steps import check_alike, step_title, with_choices_joined
from wellworn.scheduling.model.shop import RunState, operation_name
from wellworn.tables.cells import bare_date, only_clock_times, sample
from wellworn.tables.field import Type
from wellworn.tables.matrices import Matrix
from wellworn.tables.names import Spellings, names_in, unknown_names, with_one_spelling
from wellworn.tables.states import State, passed_over, read_states, state_of
from wellworn.tables.table import NoRowsError, Table
from wellworn.tables.titles import mentions, words

MASSES = "kg kgs g t lb lbs tons tonnes"


class JobTable:
    """A table with a row for each job. It notes each column that it takes as used."""

    def __init__(
        self, table: Table, matrix: Matrix | None, products: Sequence[str], routings: Table | None
    ) -> None:
        """`products` are those that have rates. The table may have the columns of `routings`."""
        self.routings, self._known = routings, Spellings(matrix.names if matrix else products)
        self.table, self.titles = table, dict[str, str]()
        for key in JOB_FIELDS:
            if title := self._take(key):
                self.titles[key] = title
        self.columns = table.columns
        """The user's own, in which a date and a time of day may still stand apart."""
        withdrawn = [row for row, state in enumerate(self._states()) if state is State.WITHDRAWN]
        self._drop(withdrawn, self.columns[next(iter(NAME.candidates(table) or table.columns))])
        self.step_title = step_title(self.table)
        self.name_title = name_title(self.table)
        self.stated = self.table
        """The table in which each line of a step may still have a row of its own."""
        if self.step_title:
            self._join_choices(self.step_title)
        self._family_title = self._take_family(is_listed=bool(matrix or products))
        self._name_rows()

    def extend(self, rows: Table) -> None:
        """Add the rows of another table, as far as it has these columns."""
        self.columns = replace(self.table, columns=self.columns).followed_by(rows).columns
        self.table, self.stated = self.table.followed_by(rows), self.stated.followed_by(rows)
        self._name_rows()

    def pass_over(self, rows: Sequence[int]) -> None:
        """Drop rows that their status rules out."""
        self._drop(rows, self.owners)
        self._name_rows()

    def _name_rows(self) -> None:
        self.families = self._families(self._family_title) if self._family_title else None
        self.owners = self._names()
        """The job of each row."""
        self.steps = list(self.table.columns.get(self.step_title or "", [""] * len(self.table)))
        self.names = list(map(str, map(operation_name, self.owners, self.steps)))

    def cells(self, key: str) -> list[str]:
        title = self.titles.get(key)
        return list(self.table.columns[title]) if title else [""] * len(self.table)

    def after(self) -> list[list[str]]:
        """To wait for a job is to wait for all its steps."""
        jobs, steps = Spellings([*self.names, *self.owners]), dict[str, list[str]]()
        for owner, name in zip(self.owners, self.names, strict=True):
            steps.setdefault(owner, []).append(name)
        earlier = [
            [own for name in jobs.listed(cell) for own in steps.get(name, [name])]
            for cell in self.cells("after")
        ]
        unknown = [(row, n) for row, names in enumerate(earlier) for n in names if not jobs.find(n)]
        if unknown:
            title, names = self.titles["after"], [name for _, name in unknown]
            cause = f"under {title!r}, {unknown_names(names, 'the list of jobs', self.names)}"
            remedy = f"if it holds earliest starts, say {option('release', title)}"
            is_time = only_clock_times(names[:1]) or is_dated(names[0])
            raise self.table.error(unknown[0][0], cause, remedy * is_time, title)
        return earlier

    def choices_of_line(self, lines: Sequence[str]) -> list[list[str]]:
        """For each job, the lines that its cell names."""
        known, choices = Spellings(lines), dict[str, list[str]]()
        for table in self.stated, self.table:  # In the first, a wrong name has its own row.
            for row, cell in enumerate(table.columns.get(self.titles.get("pinned", ""), ())):
                if cell not in choices and (known.find(cell) or cell.lower() not in ANY):
                    choices[cell] = [line_in_row(table, row, n, lines) for n in known.listed(cell)]
        return [choices.get(cell, []) for cell in self.cells("pinned")]

    def progress(self) -> list[RunState | None]:
        """How far each job's status says that it is, or None if it has not begun."""
        title = self.titles.get("status", "")
        return [
            run_state(state, cell, title)
            for state, cell in zip(self._states(), self.cells("status"), strict=True)
        ]

    def unstarted(self) -> list[str]:
        """The jobs whose status says in so many words that they have not begun."""
        cells = zip(self.names, self.cells("status"), self._states(), strict=True)
        return [name for name, cell, state in cells if cell and state is State.OPEN]

    def _states(self) -> list[State]:
        """Each job's state. Unless the title says otherwise, a yes or a time says that it began."""
        if not (title := self.titles.get("status")):
            return [State.OPEN] * len(self.table)
        return read_states(self.table, title, yes=State.RUNNING)

    def _drop(self, rows: Sequence[int], names: Sequence[str]) -> None:
        if not rows:
            return
        table, title = self.table, self.titles["status"]
        if len(rows) == len(table):
            cause = f"there is no job to plan, as {title!r} is {table.columns[title][0]!r}"
            raise NoRowsError(cause, at=table.source)
        self.table = passed_over(table, rows, title, names)
        self.columns = replace(table, columns=self.columns).without(rows).columns

    def check_alike(self, titles: Sequence[str]) -> None:
        """Refuse an operation whose rows, one for each of its lines, differ in these columns."""
        if self.step_title:
            check_alike(*self._choices, titles)

    def _join_choices(self, step: str) -> None:
        if not self.name_title:
            raise self.table.missing("for the orders", f"name it with {option('name')}")
        self.table = with_one_spelling(self.table, [step])
        pairs = self.table.texts(self.name_title), self.table.columns[step]
        keys = list(map(operation_name, *pairs))
        whole = replace(self.table, columns=self.columns | {step: pairs[1]})
        titles = self.titles | {"step": step}
        self._choices = self.table, keys
        self.columns = with_choices_joined(whole, keys, titles).columns
        self.table = with_choices_joined(self.table, keys, titles)

    def _take(self, key: str) -> str | None:
        field = JOB_FIELDS[key]
        if field.type is Type.MOMENT and self.table.named(key) is None:
            self._join_date_and_time(field.candidates(self.table), field.noun)
        return field.take(self.table, self._is_plain)

    def _is_plain(self, title: str) -> bool:
        """A weight in kg is no price, and 8:00 under a bare "Time" may be a time of day."""
        is_clock = words(title) == ["time"] and self.table.holds_times(title)
        return not (is_clock or mentions(title, MASSES))

    def _join_date_and_time(self, titles: list[str], role: str) -> None:
        """As of "Due date" and "Due time", which become one column under the first title."""
        columns = self.table.columns
        dates = [title for title in titles if any(map(is_dated, sample(columns[title])))]
        clocks = [title for title in titles if only_clock_times(sample(columns[title]))]
        if len(dates) == len(clocks) == 1 and dates != clocks:
            both = zip(columns[dates[0]], columns[self.table.use(clocks[0], role)], strict=True)
            joined: dict[str, Any] = {
                dates[0]: [f"{bare_date(a)} {b}".strip() if b else a for a, b in both]
            }
            self.table = replace(self.table, columns=columns | joined)

    def _take_family(self, *, is_listed: bool) -> str | None:
        """If changeovers or rates list families, the column that has most of their names."""
        table, known = self.table, self._known

        def count_known(title: str) -> int:
            return sum(known.find(cell) is not None for cell in sample(table.columns[title]))

        titles = [title for title in FAMILY.candidates(table) if any(table.columns[title])]
        by_job = self.name_title and all(map(known.find, table.columns[self.name_title]))
        if table.named("family") is not None:
            title = FAMILY.take(table)
        elif is_listed and not by_job:
            others = [t for t in table.free if all(map(known.find, table.columns[t]))]
            title = max(titles + others, key=count_known, default=None)
        else:
            title = next((title for title in titles if all(table.columns[title])), None)
        return title and FAMILY.use(table, title)

    def _families(self, title: str) -> list[str]:
        cells, known = self.table.texts(title), self._known
        own = Spellings(reversed(dict.fromkeys(cells)), exact=False)
        spelt = {cell: known.find(cell) or own.spelt(cell) for cell in set(cells)}
        return list(map(spelt.__getitem__, cells))

    def _names(self) -> list[str]:
        """With no title that says so, a first column of distinct cells, or else the rows."""
        table, first = self.table, next(iter(self.table.columns))
        if self.step_title and self.name_title:
            return table.texts(self.name_title)
        is_free = table.used.get(first, "family") == "family" and first not in table.ignored
        if not self.name_title and is_free and _are_names(table, first):
            self.name_title = first
            table.used.setdefault(first, "name")
        if not self.name_title:
            return [str(row + 1) for row in range(len(table))]
        return names_in(table, self.name_title, "job")


def name_title(table: Table) -> str | None:
    """The likeliest column of names that has no name twice, if any has none."""
    if table.named("name"):
        return NAME.take(table)
    titles = NAME.candidates(table)
    if titles and "step" in table.taken:
        return NAME.use(table, titles[0])
    distinct = (title for title in titles if _are_names(table, title))
    title = next(distinct, titles[0]) if titles and all(table.columns[titles[0]]) else None
    return NAME.use(table, title or titles[0]) if titles else None


def names_in_plan(table: Table, title: str, step: str | None) -> list[str]:
    """The name of each row, of which no two may be the same."""
    steps = table.columns.get(step or "", [""] * len(table))
    names = list(map(str, map(operation_name, table.texts(title), steps)))
    return replace(table, columns={title: names}).texts(title, unique=True)


def run_state(state: State | None, cell: str, title: str) -> RunState | None:
    """How far a job with that status is, or None if the status does not say that it has begun."""
    if state is State.RUNNING:
        return "" if _is_vague(cell, title) else "running"
    return "done" if state is State.DONE else None


def _is_vague(status: str, title: str) -> bool:
    """Whether it says that a job has begun or is frozen, and not that it is still running."""
    said = status if state_of(status) else title
    return is_dated(status) or mentions(said, "started begun locked frozen")


def _are_names(table: Table, title: str) -> bool:
    return len(set(table.columns[title]) - {""}) == len(table)
