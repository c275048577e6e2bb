"""Forgetting in the desks' folder: the steps that are old or mention a name, with their sheets."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from wellworn.core.errors import InputError
from wellworn.core.names import normalised
from wellworn.memory import Memory
from wellworn.memory.forgetting import cutoff
from wellworn.tables.grid import is_text_file
from wellworn.tables.text import read_text
from wellworn.tables.workbooks.texts import workbook_texts
from wellworn.web.folder import Folder, as_json
from wellworn.web.kind import DONE, ORDERS
from wellworn.web.ownership import OwnedError, Owner, owning
from wellworn.web.work import Inputs, Work

DESKS = ("deliveries", "production", "example-deliveries", "example-production")
EXAMPLE_MEMORY = "memory.db"
DEED = "Erased what was to be forgotten"
SERVER_SECONDS = 300

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Conditions:
    """What to forget, as `Memory.forget` takes it."""

    older_than: float | None
    before: date | None
    stop: str | None


def forget(root: Path, conditions: Conditions, *, dry_run: bool, token: str = "") -> int:
    """Erase the steps that meet every condition, and count them. A server that is up is asked."""
    paths = desk_paths(root)
    if dry_run or not paths:
        return sum(len(Erasure(Folder(path), conditions).chosen) for path in paths)
    try:
        with owning(root):
            return sum(Erasure(Folder(path), conditions).run() for path in paths)
    except OwnedError as error:
        if error.owner is None:
            raise
        return _ask(error.owner, conditions, token)


def desk_paths(root: Path) -> list[Path]:
    return [root / name for name in DESKS if (root / name).is_dir()]


class Erasure:
    """Forgetting at one desk. What cannot be read cannot be cleared of a name, so it goes too."""

    def __init__(self, folder: Folder, conditions: Conditions) -> None:
        self._folder, self._conditions = folder, conditions
        self._cutoff = cutoff(conditions.older_than, conditions.before)
        self._sheet_mentions = cache(self._file_mentions)
        self.chosen = {name for name, *_ in folder.head.steps if self._is_chosen(name)}

    def run(self) -> int:
        folder, head = self._folder, self._folder.head
        if self.chosen:
            latest = head.steps[head.at - 1][0] if head.at else None
            work = folder.step(latest) if latest in self.chosen else None
            if work:
                folder.push(self._remainder(work))
            folder.save(folder.head.without(self.chosen))
        folder.scrub()
        if (path := folder.path / EXAMPLE_MEMORY).exists():
            with Memory(path) as memory:
                memory.forget(**vars(self._conditions))
        return len(self.chosen)

    def _is_chosen(self, name: str) -> bool:
        if (work := self._folder.step(name)) is None:
            return True
        if (self._folder.path / name).stat().st_mtime >= self._cutoff:
            return False
        return self._mentions(work) or self._clear_sheets(work) != work.inputs.sheets

    def _remainder(self, work: Work) -> Work:
        """As much of the work as may stay: the day if it is clear, or else only its settings."""
        sheets, inputs = self._clear_sheets(work), work.inputs
        settings = {key: text for key, text in inputs.settings.items() if not self._holds([text])}
        inputs = replace(inputs, sheets=sheets, settings=settings)
        day = replace(work, inputs=inputs, deed=DEED, placing=None)
        if {ORDERS, DONE}.isdisjoint(work.inputs.sheets.keys() - sheets) and not self._mentions(
            day
        ):
            return day
        sheets = {role: sheet for role, sheet in sheets.items() if role != DONE}
        setup = replace(day, inputs=Inputs(sheets, inputs.columns, settings), plan=None)
        return Work(deed=DEED) if self._holds(_strings_of(setup)) else setup

    def _mentions(self, work: Work) -> bool:
        """Whether the work itself holds the name. With no name to look for, all of it goes."""
        return self._conditions.stop is None or self._holds(_strings_of(work))

    def _clear_sheets(self, work: Work) -> dict[str, dict[str, str]]:
        if self._conditions.stop is None:
            return {}
        encoding = work.inputs.settings.get("encoding")
        return {
            role: sheet
            for role, sheet in work.inputs.sheets.items()
            if not (self._holds([sheet["name"]]) or self._sheet_mentions(sheet["file"], encoding))
        }

    def _file_mentions(self, name: str, encoding: str | None) -> bool:
        try:
            return self._holds(_texts_in(self._folder.path / name, encoding))
        except Exception:  # The libraries for workbooks have errors of every kind.
            return True

    def _holds(self, texts: Iterable[str]) -> bool:
        """Whether the name's words stand in one of the texts, whatever their case and marks."""
        if not (name := normalised(self._conditions.stop or "")):
            return False
        if not any(map(str.isalpha, name)):  # Customer 7 is not in 52.7 or in 7:30.
            number = re.compile(rf"(?<![\w.:]){re.escape(name)}(?!\w|[.:]\d)")
            return any(map(number.search, texts))
        words = _words(name)
        return any(words in _words(text) for text in texts)


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(normalised(text).casefold()))} "


def _texts_in(path: Path, encoding: str | None) -> Iterable[str]:
    if not is_text_file(path):
        return workbook_texts(path)
    text = read_text(path, encoding)
    if path.suffix == ".geojson":
        return [text, *_strings(json.loads(text))]
    return {text, html.unescape(text)}  # GPX and KML write "&" as "&amp;".


def _strings_of(work: Work) -> Iterator[str]:
    return _strings(json.loads(as_json(work)))


def _strings(value: Any) -> Iterator[str]:
    """The keys and texts of a value from JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from _strings(part)


def _ask(owner: Owner, conditions: Conditions, token: str) -> int:
    """Have the server forget. Only it can stop its search, which would save the name again."""
    body = json.dumps({"key": owner.key, **vars(conditions)}, default=str)
    try:
        with closing(HTTPConnection(owner.host, owner.port, SERVER_SECONDS)) as connection:
            connection.request("POST", "/forget", body, {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            if response.status == HTTPStatus.UNAUTHORIZED:
                cause = "WELLWORN_TOKEN is not set to its token"
            elif "steps" in (answer := json.loads(response.read())):
                return int(answer["steps"])
            else:
                cause = answer["error"]
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        cause = str(error)
    raise InputError(
        f"the page that is open at {owner.link} did not forget ({cause}). "
        "The memory is as it was: mend that or stop the page, and try again"
    )
