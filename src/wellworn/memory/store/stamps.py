"""The table of time stamps, with a row for each day, and that of the times learned from them."""

import zlib
from collections.abc import Iterator
from contextlib import suppress

from wellworn.core.problem import Arrays
from wellworn.learning.stamps import Report, Stamps
from wellworn.memory.store.database import Database
from wellworn.memory.store.packing import MALFORMED, checked, pack, unpack

HALF_A_DAY, ZONE_STEP = 43_200, 900
"""In seconds. Time zones differ by quarters of an hour."""


class StampRecords:
    """Reads and writes, each made inside the caller's transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def kinds(self) -> list[str]:
        return [kind for (kind,) in self._database.rows("SELECT DISTINCT kind FROM stamps")]

    def digest(self, kind: str) -> str:
        """A text that changes with a kind's stamps. It is empty if there are none."""
        query = "SELECT count(*), total(checksum), total(day) FROM stamps WHERE kind = ?"
        [figures] = self._database.rows(query, kind)
        return str(figures) if figures[0] else ""

    def days(self, kind: str) -> list[float]:
        """The latest comes first."""
        query = "SELECT day FROM stamps WHERE kind = ? ORDER BY day DESC"
        return [day for (day,) in self._database.rows(query, kind)]

    def same_day(self, kind: str, midnight: float) -> float:
        """That date as it is stored, which a machine in another time zone may have done."""
        query = "SELECT day FROM stamps WHERE kind = ? AND day > ? AND day < ?"
        near = self._database.rows(query, kind, midnight - HALF_A_DAY, midnight + HALF_A_DAY)
        return next((day for (day,) in near if (day - midnight) % ZONE_STEP == 0), midnight)

    def reports(self, kind: str) -> Iterator[Report]:
        return filter(None, (self.find(kind, day) for day in self.days(kind)))

    def find(self, kind: str, day: float) -> Report | None:
        query = "SELECT label, checksum, data FROM stamps WHERE kind = ? AND day = ?"
        for label, checksum, data in self._database.rows(query, kind, day):
            try:
                arrays = unpack(zlib.decompress(checked(checksum, data)))
                return Report(kind, day, label, Stamps.from_arrays(arrays).on(day))
            except (*MALFORMED, zlib.error):
                self._database.report_damage("a day of time stamps")
        return None

    def holds(self, report: Report) -> bool:
        """Whether some day of that label has just these stamps."""
        query = "SELECT 1 FROM stamps WHERE kind = ? AND label = ? AND checksum = ?"
        checksum = zlib.crc32(_packed(report.stamps))
        return bool(self._database.rows(query, report.kind, report.label, checksum))

    def write(self, report: Report) -> None:
        """In place of that day's. With no stamps, the day goes."""
        self._database.rows("DELETE FROM lessons_of_time WHERE kind = ?", report.kind)
        self._database.rows("DELETE FROM stamps WHERE kind = ? AND day = ?", *report[:2])
        if len(report.stamps):
            data = _packed(report.stamps)
            row = *report[:3], zlib.crc32(data), data
            self._database.rows("INSERT INTO stamps VALUES (?, ?, ?, ?, ?)", *row)

    def lessons(self, kind: str, basis: str) -> Arrays | None:
        """What was learned, if it was from this basis. Damage only means learning it again."""
        query = "SELECT checksum, data FROM lessons_of_time WHERE kind = ? AND basis = ?"
        for row in self._database.rows(query, kind, basis):
            with suppress(*MALFORMED):
                return unpack(checked(*row))
        return None

    def learn(self, kind: str, basis: str, lessons: Arrays) -> None:
        data, query = pack(lessons), "REPLACE INTO lessons_of_time VALUES (?, ?, ?, ?)"
        self._database.rows(query, kind, basis, zlib.crc32(data), data)


def _packed(stamps: Stamps) -> bytes:
    return zlib.compress(pack(stamps.on(0).arrays()), 1)
