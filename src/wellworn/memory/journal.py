"""When a write reaches the disk.

SQLite's default journal syncs every write. Its write-ahead log need not, but breaks on network
drives and in read-only folders. So only a busy writer on a local disk turns the log on, and the
last to close turns it off. With `synchronous = NORMAL` a power cut can undo the log's latest
writes, and cannot corrupt the file (https://sqlite.org/pragma.html#pragma_synchronous).
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from wellworn.errors import StoreError

BUSY_SECONDS = 60
WRITES_BEFORE_LOG = 16
LOG_BYTES = 2_000_000
LOCAL_DISKS = {"ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay"}


class Journal:
    """`run` executes a statement on the file's connection and returns its first value."""

    def __init__(self, path: Path, run: Callable[[str], Any]) -> None:
        self._path, self._run = path, run
        self._log = path.with_name(f"{path.name}-wal")
        self._writes = 0
        self._is_logging = False

    def after_write(self) -> None:
        self._writes += 1
        with suppress(StoreError, OSError):  # The write stands, whatever becomes of the log.
            if not self._is_logging:
                self._consider_logging()
            elif self._log.stat().st_size > LOG_BYTES:
                self._run("PRAGMA wal_checkpoint(RESTART)")

    def close(self) -> None:
        """Put every write on the disk, and leave one plain file if nobody else has it open."""
        try:
            if self._is_logging:
                # A checkpoint would do this only if no other connection were in its way.
                with suppress(FileNotFoundError):
                    _sync(self._log)
            elif self._writes:
                # A commit deletes the default journal, and SQLite does not sync that deletion.
                with suppress(OSError):  # Not every system can sync a folder.
                    _sync(self._path.parent)
        except OSError as error:
            raise StoreError(f"{self._path}: its latest writes may be lost: {error}") from error
        with suppress(StoreError):
            if self._run("PRAGMA journal_mode") == "wal":
                self._run("PRAGMA synchronous = FULL")
                self._switch("DELETE")

    def _consider_logging(self) -> None:
        mode = self._run("PRAGMA journal_mode")
        if mode != "wal" and self._writes % WRITES_BEFORE_LOG == 0 and _is_local(self._path):
            mode = self._switch("WAL")
        if mode == "wal":
            self._is_logging = True
            self._run("PRAGMA synchronous = NORMAL")
            # SQLite's own checkpoints run beside other writers. Ours keep them out.
            self._run("PRAGMA wal_autocheckpoint = 0")
            self._run(f"PRAGMA journal_size_limit = {LOG_BYTES}")

    def _switch(self, mode: str) -> str:
        """Only if nobody is in the way. Returns the mode that then holds."""
        self._run("PRAGMA busy_timeout = 0")
        try:
            return self._run(f"PRAGMA journal_mode = {mode}")
        finally:
            self._run(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def _sync(path: Path) -> None:
    """Never the database itself: closing it here would drop SQLite's locks on it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _is_local(path: Path) -> bool:
    """Only Linux tells. Elsewhere this raises OSError."""
    mounts = Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()
    device = path.stat().st_dev
    return any(
        line.split()[2] == f"{os.major(device)}:{os.minor(device)}"
        and line.partition(" - ")[2].split()[0] in LOCAL_DISKS
        for line in mounts
    )
