"""The SQLite file: its schema, its transactions and its rows. docs/memory.md has the format."""

import sqlite3
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wellworn.errors import StoreError

APPLICATION_ID = int.from_bytes(b"WELW")
VERSION = 1
BUSY_SECONDS = 60

SCHEMA = (
    "CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT",
    """CREATE TABLE parts (
        id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, data BLOB NOT NULL) STRICT""",
    """CREATE TABLE cases (
        id INTEGER PRIMARY KEY, digest BLOB NOT NULL, kind TEXT NOT NULL,
        roster INTEGER NOT NULL, series INTEGER NOT NULL, label TEXT NOT NULL,
        created REAL NOT NULL, origin TEXT NOT NULL, cost REAL NOT NULL,
        habit_given INTEGER NOT NULL, parts TEXT NOT NULL, checksum INTEGER NOT NULL,
        answer BLOB NOT NULL) STRICT""",
    """CREATE TABLE lessons (
        series INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL) STRICT""",
    """CREATE TABLE evidence (
        id INTEGER PRIMARY KEY, series INTEGER NOT NULL, checksum INTEGER NOT NULL,
        data BLOB NOT NULL) STRICT""",
    "CREATE INDEX evidence_by_series ON evidence (series)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


class Store:
    """One connection. Every SQLite failure leaves it as a `StoreError` that names the file."""

    def __init__(self, path: Path | None) -> None:
        self.name = "the memory" if path is None else str(path)
        with self._translated():
            self._connection = sqlite3.connect(
                ":memory:" if path is None else path.absolute(),
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        try:  # Every solve passes here, and a context manager costs more than the query.
            return self._connection.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"{self.name}: {error}") from error

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def run_many(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        with self._translated():
            self._connection.executemany(query, rows)

    def report_damage(self, what: str) -> None:
        warnings.warn(f"{self.name}: {what} is damaged and was skipped", stacklevel=2)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        # A read that turns into a write ignores the busy timeout, so writers say so at once.
        self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._translated(), self._connection:
            yield

    def _prepare(self) -> None:
        self.rows("PRAGMA trusted_schema = OFF")
        if self._is_blank():
            with self.transaction(write=True):
                if self._is_blank():  # Another process may have been quicker.
                    for statement in SCHEMA:
                        self.rows(statement)
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise StoreError(f"{self.name} is a database, but not a wellworn memory")
        if (version := self.value("PRAGMA user_version")) != VERSION:
            raise StoreError(
                f"{self.name} has format {version} and this wellworn reads format {VERSION}: "
                "upgrade wellworn"
            )

    def _is_blank(self) -> bool:
        return not self.value("SELECT count(*) FROM sqlite_schema")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"{self.name}: {error}") from error
