"""The tables, as the migrations that make them. A new file goes through all of these too."""

import os
from contextlib import closing
from functools import cache
from pathlib import Path

from wellworn.core.errors import StoreError
from wellworn.memory.store.database import BusyError, Database

APPLICATION_ID = int.from_bytes(b"WELW")

FORMAT_1 = (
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
    "INSERT INTO edits VALUES (0, 0)",
    f"PRAGMA application_id = {APPLICATION_ID}",
)
FORMAT_2 = (
    "ALTER TABLE cases ADD COLUMN version INTEGER NOT NULL DEFAULT 1",
    "CREATE INDEX cases_by_version ON cases (kind, version)",
)
FORMAT_3 = (
    (
        "CREATE TABLE answers (key TEXT PRIMARY KEY, json TEXT NOT NULL, created REAL NOT NULL, "
        "checksum INTEGER NOT NULL) STRICT, WITHOUT ROWID"
    ),
    (
        "CREATE TABLE corrections (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, "
        "key TEXT NOT NULL, family TEXT, json TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT"
    ),
)
FORMAT_4 = (
    (
        "CREATE TABLE stamps (kind TEXT NOT NULL, day REAL NOT NULL, label TEXT NOT NULL, "
        "checksum INTEGER NOT NULL, data BLOB NOT NULL) STRICT"
    ),
    "CREATE INDEX stamps_by_day ON stamps (kind, day, checksum)",
    (
        "CREATE TABLE lessons_of_time (kind TEXT PRIMARY KEY, basis TEXT NOT NULL, "
        "checksum INTEGER NOT NULL, data BLOB NOT NULL) STRICT"
    ),
)
FORMAT_5 = (
    (
        "CREATE TABLE templates (id INTEGER PRIMARY KEY, topic TEXT NOT NULL, "
        "data BLOB NOT NULL) STRICT"
    ),
    "CREATE INDEX templates_by_topic ON templates (topic)",
    "ALTER TABLE evidence ADD COLUMN predictors BLOB NOT NULL DEFAULT x''",
)
MIGRATIONS = FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5
"""A released step never changes: add another."""
FORMAT = len(MIGRATIONS)


def open_memory(path: Path, read_only: bool) -> Database:
    """A memory of any format so far, or a blank file. Anything else is refused untouched."""
    database = _connect(path, _reading_mode(path) if read_only else "rwc")
    try:
        with database.transaction(write=False):
            _check(database, path)
    except BaseException:
        database.close()
        raise
    if read_only:
        database.rows("PRAGMA query_only = ON")
    else:
        database.leave_write_ahead_log()
    return database


def format_of(database: Database) -> int:
    if (found := database.value("PRAGMA user_version")) > FORMAT:
        raise StoreError(
            f"{database.name} has format {found} and this wellworn reads up to format {FORMAT}: "
            "upgrade wellworn"
        )
    return found


def migrate(database: Database, target: int = FORMAT) -> None:
    """Inside the caller's transaction, which covers the format's number too."""
    for done in range(format_of(database), target):
        for statement in MIGRATIONS[done]:
            database.rows(statement)
        database.rows(f"PRAGMA user_version = {done + 1}")


def _reading_mode(path: Path) -> str:
    """SQLite's mode for a reader. "rw" would move a write-ahead log into the file as it closes.

    With no log, "ro" could not read past a killed writer's journal, and might leave a new log.
    """
    return "ro" if Path(f"{path.resolve()}-wal").exists() else "rw"


def _connect(path: Path, mode: str) -> Database:
    try:
        return Database.at(path, f"mode={mode}")
    except BusyError:
        raise
    except StoreError:
        if os.access(path.parent, os.W_OK) or any(map(os.path.exists, side_files(path))):
            raise
        # In a read-only folder, only so does SQLite open a file left in write-ahead mode.
        return Database.at(path, "immutable=1")


def side_files(path: Path) -> list[str]:
    return [f"{path.resolve()}{end}" for end in ("-journal", "-wal", "-shm")]


def _check(database: Database, path: Path) -> None:
    if not database.value("PRAGMA page_count"):
        return
    if database.value("PRAGMA application_id") != APPLICATION_ID:
        raise StoreError(f"{path} is a database, but not a wellworn memory")
    # A view or a trigger would be someone else's program.
    if (found := format_of(database)) < 1 or _definitions(database) != _definitions_of(found):
        raise StoreError(f"{path} has other tables than a wellworn memory")
    # SQLite notices whole pages that are missing, but fills up a part of one with zeros.
    if path.stat().st_size % database.value("PRAGMA page_size"):
        raise StoreError(f"{path} is cut short")


def _definitions(database: Database) -> set[tuple[str]]:
    """ANALYZE may add tables of its own."""
    query = "SELECT sql FROM sqlite_schema WHERE sql NOT LIKE 'CREATE TABLE sqlite_stat%'"
    return set(database.rows(query))


@cache
def _definitions_of(format: int) -> set[tuple[str]]:
    with closing(Database("the schema")) as blank:
        migrate(blank, format)
        return _definitions(blank)
