"""What is kept for a series as a whole: its family's lessons and the evidence to calibrate on."""

import zlib
from collections import deque
from functools import lru_cache

import numpy as np

from wellworn.inference.calibration import Calibration, calibrate
from wellworn.memory.packing import pack, unpack
from wellworn.memory.store import Store
from wellworn.problem import Arrays, Evidence

# The latest full solves that are kept. They support a confidence of up to 0.999.
EVIDENCE_KEPT = 1000


class SeriesRecords:
    """Cached reads and writes, each made inside the caller's transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lessons: dict[int, Arrays] = {}
        self._evidence: dict[int, deque[Evidence]] = {}
        self.calibration = lru_cache(64)(self._calibrate)

    def clear_cache(self) -> None:
        self._lessons.clear()
        self._evidence.clear()
        self.calibration.cache_clear()

    def lessons(self, series: int | None) -> Arrays:
        if series is None:
            return {}
        if series not in self._lessons:
            self._lessons[series] = next(iter(self._read("lessons", series)), {})
        return self._lessons[series]

    def replace_lessons(self, series: int, lessons: Arrays) -> None:
        self._lessons[series] = unpack(self._write("lessons", series, lessons))

    def add_evidence(self, series: int, evidence: Evidence) -> None:
        regions = np.array([evidence.radii, evidence.gaps], float)
        regions = regions[:, ~np.isnan(regions).any(axis=0)]
        self._write("evidence", series, {"regions": regions})
        self._store.rows(
            """DELETE FROM evidence WHERE series = ?1 AND id <= (
               SELECT id FROM evidence WHERE series = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)""",
            *(series, EVIDENCE_KEPT),
        )
        if series in self._evidence:
            self._evidence[series].append(Evidence(*regions.tolist()))
        self.calibration.cache_clear()

    def _calibrate(self, series: int | None, confidence: float, tolerance: float) -> Calibration:
        if series is None:
            return calibrate((), confidence, tolerance)
        if series not in self._evidence:
            solves = (Evidence(*row["regions"].tolist()) for row in self._read("evidence", series))
            self._evidence[series] = deque(solves, EVIDENCE_KEPT)
        return calibrate(self._evidence[series], confidence, tolerance)

    def _read(self, table: str, series: int) -> list[Arrays]:
        query = f"SELECT checksum, data FROM {table} WHERE series = ? ORDER BY rowid"
        rows = self._store.rows(query, series)
        sound: list[Arrays] = [unpack(data) for check, data in rows if check == zlib.crc32(data)]
        if len(sound) < len(rows):
            self._store.report_damage(f"what was learned of series {series}")
        return sound

    def _write(self, table: str, series: int, arrays: Arrays) -> bytes:
        data = pack(arrays)
        query = f"REPLACE INTO {table} (series, checksum, data) VALUES (?, ?, ?)"
        self._store.rows(query, series, zlib.crc32(data), data)
        return data
