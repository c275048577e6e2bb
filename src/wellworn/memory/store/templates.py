"""Delta encoding of blobs that change little from one case to the next.

A topic's first blob of each length is its template. Every blob is stored as its exclusive or with
that, deflated, so that what is the same takes next to no room.
"""

import zlib
from contextlib import suppress
from functools import lru_cache

import numpy as np

from wellworn.core.families import FAMILIES
from wellworn.memory.store.database import Database
from wellworn.memory.store.packing import MALFORMED

MARK = b"\xff" * 4
"""What a difference begins with, as neither packed arrays nor the numbers of keys do."""
HEADER_BYTES, LEAST_BYTES = len(MARK) + 8, 512
COLUMNS = ("parts", "data"), ("cases", "roster"), ("cases", "answer")
"""Those that may hold differences, with their tables."""


class Templates:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._template = lru_cache(16)(self._read)

    def stored(self, kind: str, name: str, data: bytes) -> bytes:
        """The blob as it is stored: as a difference, if its family's cases are much alike."""
        if len(data) < LEAST_BYTES or not (kind in FAMILIES and FAMILIES[kind].is_alike):
            return data
        return self._difference(f"{kind}/{name}/{len(data)}", data, 0)

    def whole(self, stored: bytes) -> bytes:
        """The inverse of `stored`. Raises one of `MALFORMED` if the blob is damaged."""
        if not stored.startswith(MARK):
            return stored
        template = self._template(_template_id(stored))
        changes = zlib.decompressobj().decompress(stored[HEADER_BYTES:], len(template) + 1)
        return _exclusive_or(changes, template)

    def whole_if_sound(self, stored: bytes) -> bytes:
        """A damaged blob stays as it is, and its mark makes each reader refuse it."""
        try:
            return self.whole(stored)
        except MALFORMED:
            return stored

    def rebuild(self) -> None:
        """Make all templates anew from the blobs that are left, as an erased case may be one."""
        database = self._database
        topics = dict(database.rows("SELECT id, topic FROM templates"))
        last = max(topics, default=0)
        for table, column in COLUMNS if topics else ():
            query = f"SELECT id FROM {table} WHERE substr({column}, 1, {len(MARK)}) = ?"
            for (id,) in database.rows(query, MARK):
                old = database.value(f"SELECT {column} FROM {table} WHERE id = ?", id)
                with suppress(*MALFORMED):
                    new = self._difference(topics[_template_id(old)], self.whole(old), last)
                    database.rows(f"UPDATE {table} SET {column} = ? WHERE id = ?", new, id)
        database.rows("DELETE FROM templates WHERE id <= ?", last)
        self._template.cache_clear()

    def _difference(self, topic: str, data: bytes, after: int) -> bytes:
        """From the topic's template, which is made now unless a sound one has an id `after`."""
        query = "SELECT max(id) FROM templates WHERE topic = ? AND id > ?"
        id = self._database.value(query, topic, after)
        try:
            changes = _exclusive_or(data, self._template(id))
        except MALFORMED:
            query = "INSERT INTO templates VALUES (NULL, ?, ?)"
            id = self._database.insert(query, topic, zlib.compress(data, 1))
            changes = bytes(len(data))
        deflater = zlib.compressobj(1, strategy=zlib.Z_RLE)
        return MARK + int(id).to_bytes(8, "little") + deflater.compress(changes) + deflater.flush()

    def _read(self, id: int | None) -> bytes:
        query = "SELECT data FROM templates WHERE id = ?"
        return zlib.decompress(self._database.rows(query, id)[0][0])


def _template_id(stored: bytes) -> int:
    return int.from_bytes(stored[len(MARK) : HEADER_BYTES], "little", signed=True)


def _exclusive_or(one: bytes, other: bytes) -> bytes:
    if len(one) != len(other):
        raise ValueError("a difference is not as long as its template")
    return (np.frombuffer(one, np.uint8) ^ np.frombuffer(other, np.uint8)).tobytes()
