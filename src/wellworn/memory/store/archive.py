"""Approximate retrieval of old cases, by b-bit MinHash signatures of their keys.

Each of a signature's first bytes is a min-hash, on which two sets agree with a chance of their
overlap (Broder 1997; Li and König 2010). The last four tell equal sets from nearly equal ones.
"""

import zlib
from collections.abc import Iterable
from hashlib import shake_128

import numpy as np

from wellworn.core.problem import Array
from wellworn.memory.store.database import Database
from wellworn.memory.store.packing import MALFORMED, checked

HASHES, WIDTH = 60, 64
ENTRY = np.dtype([("id", "<i8"), ("digest", "<i8"), ("signature", "u1", WIDTH)])
KEYS_AT_ONCE = 4096
_FACTORS = np.frombuffer(shake_128(b"wellworn").digest(4 * HASHES), "<u4")[:, None] | np.uint32(1)


def signature(kind: str, key_ids: bytes) -> Array:
    salt = zlib.crc32(kind.encode())
    mixed = (np.frombuffer(key_ids, "<u4") ^ np.uint32(salt)) * np.uint32(0x9E3779B1)
    mixed ^= mixed >> 15
    least = np.full(HASHES, 2**32 - 1, np.uint32)
    for start in range(0, len(mixed), KEYS_AT_ONCE):
        np.minimum(least, (mixed[start : start + KEYS_AT_ONCE] * _FACTORS).min(axis=1), out=least)
    whole = zlib.crc32(key_ids, salt).to_bytes(4, "little")
    return np.concatenate((least.astype(np.uint8), np.frombuffer(whole, np.uint8)))


class Archive:
    """Entries are written in blocks, the rows of `shelves`. One whose case is gone is skipped."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.last = 0
        """Every case up to this id is archived."""
        self._size = 0
        self._ids = self._digests = np.empty(0, np.int64)
        self._signatures = np.empty((WIDTH, 0), np.uint8)

    def __len__(self) -> int:
        return self._size

    def catch_up(self) -> None:
        blocks = []
        for last, checksum, data in self._database.stream(
            "SELECT * FROM shelves WHERE last > ? ORDER BY last", self.last
        ):
            self.last = last
            try:
                blocks.append(checked(checksum, data)[: len(data) - len(data) % ENTRY.itemsize])
            except MALFORMED:
                self._database.report_damage(f"the shelf of cases up to {last}")
        if blocks:
            self._append(np.frombuffer(b"".join(blocks), ENTRY))

    def add(self, cases: Iterable[tuple[int, bytes, str, bytes]]) -> None:
        """Archive cases, each given as its id, digest, kind and key ids, the oldest first."""
        listed = [(id, _tag(digest), signature(kind, keys)) for id, digest, kind, keys in cases]
        entries = np.array(listed, ENTRY)
        self.last = listed[-1][0]
        self._write(self.last, entries)
        self._append(entries)

    def rewrite(self) -> None:
        """Put all in one block, with each case's present digest, less those that are gone."""
        self.catch_up()
        query = "SELECT id, digest FROM cases WHERE id <= ?"
        tags = {id: _tag(digest) for id, digest in self._database.stream(query, self.last)}
        kept = np.flatnonzero(np.isin(self._ids[: self._size], list(tags)))
        entries = np.empty(len(kept), ENTRY)
        entries["id"], entries["signature"] = self._ids[kept], self._signatures[:, kept].T
        entries["digest"] = [tags[id] for id in entries["id"].tolist()]
        self._database.rows("DELETE FROM shelves")
        if self.last:
            self._write(self.last, entries)

    def find(self, digest: bytes) -> int | None:
        """The newest case that may have this digest."""
        if not self._size:
            return None
        places = np.flatnonzero(self._digests[: self._size] == _tag(digest))
        return int(self._ids[places[-1]]) if len(places) else None

    def nearest(self, kind: str, key_ids: bytes, count: int) -> tuple[list[int], float]:
        """The likeliest cases, the newest first among equals, and a guess at the best overlap."""
        agreed = np.zeros(self._size, np.uint8)
        for row, value in zip(self._signatures, signature(kind, key_ids), strict=True):
            agreed += (row[: self._size] == value).view(np.uint8)
        best = least = int(agreed.max())
        while least > 2 and np.count_nonzero(agreed >= least) < count:
            least -= 1
        places = np.flatnonzero(agreed >= max(least, 2))  # One byte agrees by chance.
        ranked = places[np.argsort(agreed[places], kind="stable")[::-1][:count]]
        return self._ids[ranked].tolist(), min(best / HASHES, 1)

    def _write(self, last: int, entries: Array) -> None:
        data = entries.tobytes()
        self._database.rows("INSERT INTO shelves VALUES (?, ?, ?)", last, zlib.crc32(data), data)

    def _append(self, entries: Array) -> None:
        start, self._size = self._size, self._size + len(entries)
        if self._size > len(self._ids):
            spare = 0, self._size + self._size // 4 - len(self._ids)
            self._ids, self._digests = np.pad(self._ids, spare), np.pad(self._digests, spare)
            self._signatures = np.pad(self._signatures, ((0, 0), spare))
        self._ids[start : self._size] = entries["id"]
        self._digests[start : self._size] = entries["digest"]
        self._signatures[:, start : self._size] = entries["signature"].T


def _tag(digest: bytes) -> int:
    return int.from_bytes(digest[:8], "little", signed=True)
