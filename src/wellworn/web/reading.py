"""A day from the planner's sheets, with what was made of each of them."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from wellworn.addresses.placements import Placement
from wellworn.core.errors import InputError, StoreError
from wellworn.learning.lessons import Lessons
from wellworn.tables.answers import IGNORE, KEPT_SETTINGS, Answers, AnswerStore
from wellworn.tables.delimited import Heads
from wellworn.tables.field import titles_of
from wellworn.tables.header import known_or_first_header
from wellworn.tables.names import without_total
from wellworn.tables.reader import Reader
from wellworn.tables.sheets import Opened, SheetFile, Sheets
from wellworn.tables.table import Table
from wellworn.tables.tabs import SeveralTabsError
from wellworn.web.folder import as_json, digest
from wellworn.web.kind import CONFIDENCE, DONE, ORDERS, Day, Json, Kind, setting_key
from wellworn.web.order_lines import Amended, OrderLine, amended, keeping, settled, unlisted
from wellworn.web.places import Places, shown
from wellworn.web.preview import preview
from wellworn.web.wording import PageWording
from wellworn.web.work import Inputs

MOST_STOPS = 5000
SITES_SUGGESTED = 5000
PRODUCTS = ("family", "product")
"""What the column by which a job finds its routing may be used as."""
SAVED_AS = {"encoding", "hidden_rows", *KEPT_SETTINGS}
"""The settings that concern a sheet by itself."""


def label_of(inputs: Inputs) -> str:
    return inputs.sheets[ORDERS]["name"].rpartition(".")[0]


class Reading:
    """`day` is None until there are orders that can be read, and `error` then says why not."""

    def __init__(
        self, kind: Kind, inputs: Inputs, folder: Path, places: Places, times: Lessons | None
    ) -> None:
        self.kind, self.inputs, self._places = kind, inputs, places
        self._files = {role: self._file(role, folder) for role in inputs.sheets}
        self._offered = {
            k: own for k, own in kind.settings.items() if own.unless not in self._files
        }
        texts = {key: inputs.settings.get(key, own.default) for key, own in self._offered.items()}
        self._typed = {key: text for key, text in texts.items() if text}
        self.settings = self._typed | ({"now": inputs.now} if DONE in inputs.sheets else {})
        self.confidence = float(self._typed.get(CONFIDENCE, 0)) or None
        self._opened = Opened()
        self._sheet_table: tuple[Reader[Any], Table] | None = None
        self.day: Day | None = None
        self.fault: InputError | None = None
        if ORDERS in self._files:
            try:
                self.day = self._read().with_learned(times, self.confidence)
            except InputError as error:
                self.fault = error
        self.error = self.worded(self.fault) if self.fault else ""
        self._met = set(self._opened.tables)
        """The roles of the tables that the reader got as far as."""
        self.tabs: dict[str, Heads] = {}
        """By role, the tabs of a workbook that has several."""
        for role in self._files.keys() & kind.roles.keys():
            self._open_for_preview(role)
        self.key = digest(as_json([inputs, self.error, places.mark]))

    def under_way(self, inputs: Inputs) -> Self:
        """This reading of the sheets, with the facts of those inputs."""
        later = copy(self)
        later.inputs = inputs
        try:
            later.day = self.day and self.day.under_way(inputs.facts, inputs.now)
            if later.day and inputs.added and self._sheet_table:
                later.day = later.day.without_rest(unlisted(inputs, self.lines))
        except InputError as error:
            later.day, later.fault, later.error = None, error, self.worded(error)
        later.key = digest(as_json([inputs, later.error, self._places.mark]))
        return later

    def worded(self, error: InputError, *, placed: bool = True) -> str:
        return PageWording(self.kind, placed=placed).message(error)

    @property
    def placements(self) -> list[Placement]:
        return self._opened.placements

    def table(self, role: str) -> Table | None:
        return self._opened.tables.get(self.kind.roles[role].key) if role in self._files else None

    @cached_property
    def lines(self) -> Amended:
        """The lines of the orders, once the reader has got as far as their table."""
        if self._sheet_table is None:
            raise InputError("Orders can be added or cancelled only in a list of orders.")
        reader, table = self._sheet_table

        def lines_of(table: Table) -> list[OrderLine]:
            return self.kind.lines(reader, replace(table, used={}, taken={}, notes={}))

        return amended(table, self.inputs, lines_of, renames=self.kind.renames_lines)

    def settled(self, *, keeps_done: bool = False) -> Inputs:
        """The inputs, ready for their lines to change. What is done can outlast its sheet."""
        if not (day := self.day) or self._sheet_table is None:
            return self.inputs
        states = day.record.states().items()
        loaded = [day.order_of(stop) for stop, (_, lane) in states if lane]
        inputs = settled(self.inputs, self.lines, map(day.order_of, day.stops), loaded)
        return keeping(inputs, self.lines, [*map(day.order_of, day.done)]) if keeps_done else inputs

    def tab(self, role: str) -> str | None:
        grid = self._opened.grids.get(self.kind.roles[role].key)
        return grid.source.sheet if grid else None

    def recalled(self, role: str, store: AnswerStore) -> Inputs:
        """The inputs, with what the memory has kept for that sheet's header."""
        inputs, sheets = self.inputs, self._sheets(store, Opened())
        if not sheets.kept.by_header:
            return inputs
        try:
            grid = self.kind.grid(sheets, role, replace(self._files[role], answers={}))
        except InputError:
            return inputs
        if grid.header is None:
            return inputs
        titles = set(grid.head[grid.header][1])
        others = {t: use for t, use in inputs.columns.get(role, {}).items() if t not in titles}
        columns = others | {title: key for key, own in grid.answers.items() for title in own}
        sheet = inputs.sheets[role] | {"header_row": str(grid.head[grid.header][0])}
        return replace(
            inputs,
            sheets=inputs.sheets | {role: sheet},
            columns=inputs.columns | {role: columns},
            settings=inputs.settings | sheets.kept.settings(grid),
        )

    def keep_answers(self, role: str, store: AnswerStore) -> None:
        """Have the memory keep what the planner has said of one sheet."""
        if table := self.table(role):
            tables = {self.kind.roles[role].key: table}
            with suppress(StoreError):  # The work holds them too, and planning reports the cause.
                self._sheets(store, Opened()).kept.keep(tables, is_trial=lambda *_: False)

    def outline(self) -> Json:
        form = self.kind.form.options
        named = [own.name for own in self.fault.options] if self.fault else []
        asked = {setting_key(form[name]) for name in named if name in form}
        return {
            "key": self.key,
            "kind": self.kind.name,
            "error": self.error,
            "now": self.inputs.now,
            "sheets": list(map(self._sheet, self.kind.roles)),
            "settings": [
                {
                    **own._asdict(),
                    "choices": [*own.choices.items()],
                    "key": key,
                    "value": self._typed.get(key, ""),
                    "asked": key in asked,
                }
                for key, own in self._offered.items()
            ],
            "downloads": self.kind.downloads,
            "set_aside": self.set_aside(),
            "addresses": list(map(shown, self.placements)),
            "day": self.day
            and {**self.day.outline(), **self.day.record.outline(), "form": self._form()},
        }

    def _file(self, role: str, folder: Path) -> SheetFile:
        sheet = self.inputs.sheets[role]
        row = int(sheet["header_row"]) if "header_row" in sheet else None
        path, answers = folder / sheet["file"], self._answers(role)
        return SheetFile(path, sheet["name"], sheet.get("tab"), row, answers)

    def _answers(self, role: str) -> Answers:
        """Each field's columns, the latest choice first. A field that takes one takes that."""
        answers: dict[str, list[str]] = {}
        for title, use in self.inputs.columns.get(role, {}).items():
            field = self.kind.roles[role].fields.get(use)
            titles = answers.setdefault(use, [])
            titles.insert(
                len(titles) if use == IGNORE or (field and field.repeatable) else 0, title
            )
        return answers

    def _read(self) -> Day:
        shared = {role: file for role, file in self._files.items() if role != ORDERS}
        options = self.kind.options(self.settings) | {"answers": self._places}
        reader = self.kind.reader(options | shared | {"label": label_of(self.inputs)})
        reader.sheets.opened = self._opened
        reader.amended = partial(self._amended, reader)
        day = self.kind.day(reader, self._files[ORDERS])
        if len(day.stops) > MOST_STOPS:
            raise InputError(
                f"This page takes {MOST_STOPS:,} in a day, and there are {len(day.stops):,}."
            )
        return day

    def _amended(self, reader: Reader[Any], table: Table) -> Table:
        kind, inputs = self.kind, self.inputs
        self._sheet_table = reader, table = reader, without_total(table)
        if not (inputs.added or inputs.cancelled or inputs.known):
            return table
        return kind.named(self.lines.table, self.lines.lines)

    def _sheets(self, store: AnswerStore | None, opened: Opened) -> Sheets:
        settings = {key: text for key, text in self.settings.items() if key in SAVED_AS}
        return Sheets(self.kind.form, settings | ({"answers": store} if store else {}), opened)

    def _open_for_preview(self, role: str) -> None:
        """Open a sheet that the reader did not get to. It reports any fault in its turn."""
        own, sheets = self.kind.roles[role], self._sheets(None, self._opened)
        try:
            grid = self._opened.grids.get(own.key) or self.kind.grid(
                sheets, role, self._files[role]
            )
            self.tabs[role] = grid.tabs
            if own.fields and own.key not in self._opened.tables:
                sheets.table(grid, known_or_first_header(grid, titles_of(own.fields.values())))
        except SeveralTabsError as error:
            self.tabs[role] = error.heads
        except InputError:
            pass

    def _sheet(self, role: str) -> Json:
        own, sheet = self.kind.roles[role], self.inputs.sheets.get(role, {})
        grid = self._opened.grids.get(own.key) if sheet else None
        card = preview(own, grid, self.table(role), own.key in self._met, self.fault)
        if grid and not own.fields and self.day:
            reports = self.day.problem.column_reports
            card["notes"] = [n for r in reports if r.source == str(grid.source) for n in r.notes]
        return card | {
            "role": role,
            "label": own.label,
            "hint": own.hint,
            "is_rare": own.is_rare,
            "name": sheet.get("name"),
            "tabs": list(self.tabs.get(role, ())),
            "tab": self.tab(role) if sheet else None,
        }

    def set_aside(self) -> list[Json]:
        """An order also has its customer, and the text of an address that is yet to be placed."""
        reasons: Mapping[str, str] = self.day.problem.set_aside if self.day else {}
        listed = {name: {"name": name, "reason": reason} for name, reason in reasons.items()}
        for name, own in getattr(self.day and self.day.problem, "aside", {}).items():
            listed[name] |= {} if own.customer == name else {"customer": own.customer}
            listed[name] |= {} if own.address is None else {"text": own.address}
        return [*listed.values()]

    def _form(self) -> list[Json]:
        """The fields of a late order: the columns of the orders, and a new site's place."""
        fields: dict[str, Json] = {}
        for role in ORDERS, "sites":
            if not (table := self.table(role)):
                continue
            for title, use in table.report().used.items():
                if not (cells := table.columns.get(title)):  # It is only among the added lines.
                    continue
                if role != ORDERS and use == "name":
                    for own in fields.values():
                        own["suggested"] = cells[:SITES_SUGGESTED] if own["use"] == use else ()
                elif title not in fields:
                    example = next(filter(None, reversed(cells)), "")
                    is_known = role != ORDERS
                    fields[title] = {"title": title, "use": use, "like": example, "known": is_known}
        if routings := self.table("routings"):
            products = [*dict.fromkeys(routings.columns[routings.taken["family"]])]
            for own in fields.values():
                own |= (
                    {"suggested": products[:SITES_SUGGESTED]}
                    if own["use"] in PRODUCTS and own["like"] in products
                    else {}
                )
        return sorted(fields.values(), key=lambda own: own["use"] != "name")
