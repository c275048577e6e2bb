"""A row of the table of cases."""

import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wellworn.memory.packing import MALFORMED, unpack
from wellworn.memory.store import Store
from wellworn.problem import Case, Origin

_NUMBERS = struct.Struct("<qqdddqqqqqq")
LATEST_TIME = 2**35


class Record(NamedTuple):
    """The columns in the table's order: eleven numbers, three texts and four blobs."""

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
    roster: bytes
    """The numbers of its keys."""
    problem: bytes
    """Where its arrays are, as `Parts` lists them."""
    answer: bytes

    @classmethod
    def of(cls, row: tuple[Any, ...]) -> Self:
        record = cls._make(row[:-1])
        if record.checksum() != row[-1] or not 0 <= record.created < LATEST_TIME:
            raise ValueError("the checksum differs")
        return record

    def checksum(self) -> int:
        numbers, texts, blobs = self[:11], self[11:14], self[14:]
        return zlib.crc32(b"".join([_NUMBERS.pack(*numbers), "\n".join(texts).encode(), *blobs]))

    def case(self, names: int) -> Case:
        features = unpack(self.answer)
        solution = features.pop("/solution")
        habit = features.pop("/habit", solution)
        facts = self.id, self.series, self.label, self.created, self.origin, self.cost
        keys = key_ids(self.roster, names)
        return Case(*facts, keys, solution, habit, bool(self.habit_given), features)

    def write(self, store: Store) -> None:
        store.rows(_REPLACE, *self, self.checksum())


_REPLACE = f"REPLACE INTO cases VALUES ({'?, ' * len(Record._fields)}?)"


def key_ids(roster: bytes, names: int) -> NDArray[np.int32]:
    """The numbers of a case's keys, which must be among so many names."""
    numbers = np.frombuffer(roster, "<u4")
    if roster and numbers[numbers.argmax()] >= names:
        raise ValueError("a key has no name")
    return numbers.view("<i4")


def find_record(store: Store, id: int) -> Record | None:
    found = list(records(store, "WHERE id = ?", id))
    return found[0] if found else None


def records(store: Store, clause: str = "ORDER BY id", *values: object) -> Iterator[Record]:
    """The sound rows that a clause selects. The others are reported."""
    for row in store.stream(f"SELECT * FROM cases {clause}", *values):
        try:
            yield Record.of(row)
        except (*MALFORMED, struct.error):
            store.report_damage(f"case {row[0]}")
