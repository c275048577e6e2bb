"""What is kept for a series as a whole: its family's lessons and the evidence to calibrate on."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache
from math import isnan
from typing import TypeVar
from zlib import crc32

import numpy as np

from wellworn.core.problem import Arrays, Evidence
from wellworn.inference.calibration import Calibration, calibrate
from wellworn.memory.store.database import Database
from wellworn.memory.store.packing import MALFORMED, checked, pack, unpack

# The latest full solves that count. They support a confidence of up to 0.999.
EVIDENCE_USED = 1000

T = TypeVar("T")


class SeriesRecords:
    """Cached reads and writes, each made inside the caller's transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lessons: dict[int, Arrays] = {}
        self._evidence: dict[int, deque[Evidence]] = {}
        self.calibration = lru_cache(64)(self._calibrate)

    def clear_cache(self) -> None:
        self._lessons.clear()
        self._evidence.clear()
        self.calibration.cache_clear()

    def lessons(
        self, series: int | None, accepts: Callable[[Arrays], bool] | None = None
    ) -> Arrays:
        def decode(data: bytes) -> Arrays:
            lessons = unpack(data)
            if accepts and not accepts(lessons):
                raise ValueError("its family does not accept them")
            return lessons

        if series is None:
            return {}
        if series not in self._lessons:
            query = "SELECT checksum, data FROM lessons WHERE series = ?"
            self._lessons[series] = next(iter(self._read(query, decode, series)), {})
        return self._lessons[series]

    def learn(self, series: int, lessons: Arrays, basis: Arrays) -> None:
        """Replace the lessons, unless they have changed since `basis` was recalled."""
        current = self.lessons(series)
        if current is basis or pack(current) == pack(basis):
            data = pack(lessons)
            self._database.rows("REPLACE INTO lessons VALUES (?, ?, ?)", series, crc32(data), data)
            self._lessons[series] = unpack(data)

    def evidence(self, series: int) -> deque[Evidence]:
        if series not in self._evidence:
            query = "SELECT checksum, data FROM evidence WHERE series = ? ORDER BY id DESC LIMIT ?"
            latest = self._read(query, _evidence, series, EVIDENCE_USED)
            self._evidence[series] = deque(reversed(latest), EVIDENCE_USED)
        return self._evidence[series]

    def add_evidence(self, series: int, evidence: Evidence) -> None:
        regions = zip(evidence.radii, evidence.gaps, strict=True)
        data = np.array([pair for pair in regions if not any(map(isnan, pair))], "<f8").tobytes()
        query = """INSERT INTO evidence VALUES (
                   ?1, (SELECT ifnull(max(id), 0) + 1 FROM evidence WHERE series = ?1), ?2, ?3)"""
        self._database.rows(query, series, crc32(data), data)
        if series in self._evidence:
            self._evidence[series].append(_evidence(data))
            self.calibration.cache_clear()

    def _calibrate(self, series: int | None, confidence: float, tolerance: float) -> Calibration:
        return calibrate(() if series is None else self.evidence(series), confidence, tolerance)

    def _read(self, query: str, decode: Callable[[bytes], T], series: int, *more: int) -> list[T]:
        sound = []
        for row in self._database.rows(query, series, *more):
            try:
                sound.append(decode(checked(*row)))
            except MALFORMED:
                self._database.report_damage(f"what was learned of series {series}")
        return sound


def _evidence(data: bytes) -> Evidence:
    return Evidence(*np.frombuffer(data, "<f8").reshape(-1, 2).T.tolist())
