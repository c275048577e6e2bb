"""The table of cases, and a row of it."""

import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wellworn.core.problem import Case, Description, Origin
from wellworn.memory.store.database import AMONG, Database
from wellworn.memory.store.packing import MALFORMED, unpack
from wellworn.memory.store.templates import Templates

_NUMBERS = struct.Struct("<qqdddqqqqqq")
LATEST_TIME = 2**35


class Record(NamedTuple):
    """The columns in the table's order: eleven numbers, three texts, four blobs, the version."""

    id: int
    series: int
    created: float
    cost: float
    seconds: float
    helped: int
    """How many earlier cases its search used."""
    refined: int
    """How often `refine` has tried to improve it."""
    maximize: bool
    habit_given: bool
    proved: bool
    audited: bool
    """Its series has learned from a full solve of it."""
    kind: str
    label: str
    origin: Origin
    digest: bytes
    key_ids: bytes
    """As 32-bit numbers. The column is named `roster`."""
    problem: bytes
    """Where its arrays are, as `Parts` lists them."""
    answer: bytes
    version: int
    """Of its family's description."""

    @classmethod
    def of(cls, row: tuple[Any, ...], templates: Templates) -> Self:
        *facts, key_ids, problem, answer, checksum, version = row
        blobs = templates.whole(key_ids), problem, templates.whole(answer)
        record = cls._make((*facts, *blobs, version))
        if record.checksum() != checksum or not 0 <= record.created < LATEST_TIME:
            raise ValueError("the checksum differs")
        return record

    def checksum(self) -> int:
        numbers, texts, blobs = self[:11], self[11:14], self[14:18]
        data = b"".join([_NUMBERS.pack(*numbers), "\n".join(texts).encode(), *blobs])
        return zlib.crc32(data, self.version - 1)

    def case(self, names: int) -> Case:
        features = unpack(self.answer)
        solution = features.pop("/solution")
        habit = features.pop("/habit", solution)
        facts = self.id, self.series, self.label, self.created, self.origin, self.cost
        keys = unpack_key_ids(self.key_ids, names)
        return Case(*facts, keys, solution, habit, bool(self.habit_given), features)


def unpack_key_ids(key_ids: bytes, names: int) -> NDArray[np.int32]:
    """The numbers of a case's keys, which must be among so many names."""
    numbers = np.frombuffer(key_ids, "<u4")
    if key_ids and numbers[numbers.argmax()] >= names:
        raise ValueError("a key has no name")
    return numbers.view("<i4")


class Cases:
    """Whatever gives a `Record` leaves out the damaged ones, and reports them."""

    _REPLACE = f"REPLACE INTO cases VALUES ({'?, ' * len(Record._fields)}?)"

    def __init__(self, database: Database, templates: Templates) -> None:
        self._database, self._templates = database, templates

    def __len__(self) -> int:
        return self._database.value("SELECT count(*) FROM cases")

    def __iter__(self) -> Iterator[Record]:
        return self._records("ORDER BY id")

    def find(self, id: int) -> Record | None:
        return next(iter(self.among([id])), None)

    def among(self, ids: list[int]) -> list[Record]:
        return list(self._records(f"WHERE id {AMONG}", str(ids)))

    def of_kind(self, kind: str) -> Iterator[Record]:
        return self._records("WHERE kind = ? ORDER BY id", kind)

    def ids_of_version(self, kind: str, version: int) -> list[int]:
        query = "SELECT id FROM cases WHERE kind = ? AND version = ?"
        return [id for (id,) in self._database.rows(query, kind, version)]

    def latest_audited(self, like: Description, series: int, count: int) -> list[bytes]:
        """The digests of a series' full solves, the newest first."""
        query = """SELECT digest FROM cases WHERE kind = ? AND version = ? AND series = ?
                   AND audited ORDER BY id DESC LIMIT ?"""
        return [
            row[0] for row in self._database.rows(query, like.kind, like.version, series, count)
        ]

    def latest_in(self, series: int) -> int | None:
        id: int | None = self._database.value("SELECT max(id) FROM cases WHERE series = ?", series)
        return id

    def newest(self, count: int | None) -> list[tuple[int, bool, bool, int]]:
        """Each one's `id`, `proved`, `audited` and `refined`, the newest first."""
        query = "SELECT id, proved, audited, refined FROM cases ORDER BY id DESC LIMIT ?"
        return self._database.rows(query, -1 if count is None else count)

    def after(self, id: int) -> list[tuple[int, bytes, str, bytes, bool]]:
        """Each later one's `id`, `digest`, `kind`, `key_ids` and `habit_given`."""
        query = "SELECT id, digest, kind, roster, habit_given FROM cases WHERE id > ? ORDER BY id"
        whole = self._templates.whole_if_sound
        rows = self._database.rows(query, id)
        return [(own, digest, kind, whole(keys), given) for own, digest, kind, keys, given in rows]

    def digests_after(self, id: int) -> list[bytes]:
        return [row[0] for row in self._database.rows("SELECT digest FROM cases WHERE id > ?", id)]

    def write(self, record: Record) -> None:
        key_ids = self._templates.stored(record.kind, "/keys", record.key_ids)
        answer = self._templates.stored(record.kind, "/answer", record.answer)
        row = *record[:-4], key_ids, record.problem, answer, record.checksum(), record.version
        self._database.rows(self._REPLACE, *row)

    def delete(self, id: int, digest: bytes) -> None:
        self._database.rows("DELETE FROM cases WHERE id = ? AND digest = ?", id, digest)

    def _records(self, clause: str, *values: object) -> Iterator[Record]:
        for row in self._database.stream(f"SELECT * FROM cases {clause}", *values):
            try:
                yield Record.of(row, self._templates)
            except (*MALFORMED, struct.error):
                self._database.report_damage(f"case {row[0]}")
