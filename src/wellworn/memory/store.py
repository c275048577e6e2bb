"""The SQLite file: its schema, transactions and rows. docs/memory-format.md describes it."""

import os
import sqlite3
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

from wellworn.errors import StoreError
from wellworn.memory.journal import BUSY_SECONDS, Journal

APPLICATION_ID = int.from_bytes(b"WELW")
VERSION = 1
FAILURES = sqlite3.Error, OverflowError, UnicodeError
AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes `str` of a list of ids, however long."""

SCHEMA = (
    "CREATE TABLE edits (removals INTEGER NOT NULL, revisions INTEGER NOT NULL) STRICT",
    "CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT) STRICT",
    (
        "CREATE TABLE cases (id INTEGER PRIMARY KEY, series INTEGER NOT NULL, "
        "created REAL NOT NULL, cost REAL NOT NULL, seconds REAL NOT NULL, "
        "helped INTEGER NOT NULL, refined INTEGER NOT NULL, maximize INTEGER NOT NULL, "
        "habit_given INTEGER NOT NULL, proved INTEGER NOT NULL, audited INTEGER NOT NULL, "
        "kind TEXT NOT NULL, label TEXT NOT NULL, origin TEXT NOT NULL, digest BLOB NOT NULL, "
        "roster BLOB NOT NULL, problem BLOB NOT NULL, answer BLOB NOT NULL, "
        "checksum INTEGER NOT NULL) STRICT"
    ),
    "CREATE TABLE parts (id INTEGER PRIMARY KEY, digest BLOB NOT NULL, data BLOB NOT NULL) STRICT",
    "CREATE UNIQUE INDEX parts_by_digest ON parts (digest)",
    (
        "CREATE TABLE patches (id INTEGER PRIMARY KEY, topic TEXT NOT NULL, "
        "atlas INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL) STRICT"
    ),
    "CREATE INDEX patches_by_topic ON patches (topic, atlas)",
    (
        "CREATE TABLE shelves (last INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, "
        "data BLOB NOT NULL) STRICT"
    ),
    (
        "CREATE TABLE lessons (series INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, "
        "data BLOB NOT NULL) STRICT"
    ),
    (
        "CREATE TABLE evidence (series INTEGER, id INTEGER, checksum INTEGER NOT NULL, "
        "data BLOB NOT NULL, PRIMARY KEY (series, id)) STRICT, WITHOUT ROWID"
    ),
)


class Store:
    """One connection. Every SQLite failure leaves it as a `StoreError` that names the file."""

    def __init__(self, path: Path | None, *, address: str = ":memory:") -> None:
        self.name = "the memory" if path is None else str(path)
        self.path = None if path is None else path.resolve()
        self._unwritable: StoreError | None = None
        self._journal = self.path and Journal(self.path, self.value)
        try:
            self._open(self.path or address)
        except StoreError as error:
            if not self._has_no_room():
                raise
            self._journal = None
            self._open(":memory:")  # Answers matter more than storing them.
            self._unwritable = error

    def close(self) -> None:
        journal, self._journal = self._journal, None
        with closing(self._connection):
            if journal:
                journal.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        try:  # Every solve passes here, and a context manager costs more than the query.
            return self._connection.execute(query, values).fetchall()
        except FAILURES as error:
            raise StoreError(f"{self.name}: {error}") from error

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def insert(self, query: str, *values: object) -> int:
        """The id of the new row. RETURNING would build a temporary table for it."""
        with self._translated():
            return self._connection.execute(query, values).lastrowid or 0

    def stream(self, query: str, *values: object) -> Iterator[Any]:
        with self._translated():
            yield from self._connection.execute(query, values)

    def run_many(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        with self._translated():
            self._connection.executemany(query, rows)

    def report_damage(self, what: str) -> None:
        warnings.warn(f"{self.name}: {what} is damaged and was skipped", stacklevel=2)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        if write and self._unwritable:
            raise StoreError(self._unwritable)
        # A read that turns into a write ignores the busy timeout, so writers say so at once.
        self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            with self._connection:
                yield
        except sqlite3.Error as error:
            raise StoreError(f"{self.name}: {error}") from error
        if write and self._journal:
            self._journal.after_write()

    def snapshot(self) -> Self:
        """A private copy that vanishes when closed, for long reads that must block no writer."""
        copy = type(self)(None, address="")
        with self._translated():
            self._connection.backup(copy._connection)
        copy.name = self.name
        return copy

    def scrub(self) -> None:
        """Leave no trace of deleted rows, in the file or in its log."""
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StoreError(f"{self.name} is being read, so its log still holds what was deleted")

    def _open(self, address: Path | str) -> None:
        with self._translated():
            self._connection = sqlite3.connect(
                address, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        self._connection.text_factory = partial(str, encoding="utf-8", errors="replace")
        try:
            self.rows("PRAGMA trusted_schema = OFF")
            self.rows("PRAGMA secure_delete = FAST")
            self._create()
            with self.transaction(write=False):
                self._check(address)
        except BaseException:
            self._connection.close()
            raise

    def _create(self) -> None:
        blank = (
            "SELECT NOT count(*) AND NOT (SELECT * FROM pragma_application_id) FROM sqlite_schema"
        )
        if not self.value(blank):
            return
        # Another program may have made it, or another of our processes just now.
        if self.path and self.value("PRAGMA page_count") and self.value(blank):
            raise StoreError(f"{self.name} is a database, but not a wellworn memory")
        with self.transaction(write=True):
            if self.value(blank):  # Another process may have been quicker.
                for statement in SCHEMA:
                    self.rows(statement)
                self.rows("INSERT INTO edits VALUES (0, 0)")
                self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
                self.rows(f"PRAGMA user_version = {VERSION}")

    def _check(self, address: Path | str) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise StoreError(f"{self.name} is a database, but not a wellworn memory")
        if (version := self.value("PRAGMA user_version")) != VERSION:
            raise StoreError(
                f"{self.name} has format {version} and this wellworn reads format {VERSION}: "
                "upgrade wellworn"
            )
        # A view or a trigger would be someone else's program. ANALYZE may add its own tables.
        query = "SELECT sql FROM sqlite_schema WHERE sql NOT LIKE 'CREATE TABLE sqlite_stat%'"
        if {sql for (sql,) in self.rows(query)} != set(SCHEMA):
            raise StoreError(f"{self.name} has other tables than a wellworn memory")
        # SQLite notices whole pages that are missing, but fills up a part of one with zeros.
        if isinstance(address, Path) and address.stat().st_size % self.value("PRAGMA page_size"):
            raise StoreError(f"{self.name} is cut short")

    def _has_no_room(self) -> bool:
        """Whether the file could not be made, in a folder that exists."""
        if self.path is None or not os.path.isdir(self.path.parent):  # noqa: PTH112
            return False
        try:
            return (self.path.is_file() and not self.path.stat().st_size) or not self.path.exists()
        except OSError:
            return False

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            raise StoreError(f"{self.name}: {error}") from error
