"""Each series' model state and calibration evidence."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar
from zlib import crc32

import numpy as np

from wellworn.core.problem import Arrays, Evidence
from wellworn.inference.calibration import Calibration, calibrate
from wellworn.inference.choice import Choice, choose
from wellworn.memory.store.database import Database
from wellworn.memory.store.packing import MALFORMED, checked, pack, unpack

# The latest full solves that count. They support a confidence of up to 0.999.
EVIDENCE_USED = 1000

T = TypeVar("T")


class SeriesRecords:
    """Cached reads and writes, each made inside the caller's transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._model_state: dict[int, Arrays] = {}
        self._evidence: dict[int, deque[Evidence]] = {}
        self.calibration = lru_cache(64)(self._calibrate)
        self.choice = lru_cache(64)(self._choose)

    def clear_cache(self) -> None:
        self._model_state.clear()
        self._evidence.clear()
        self._clear_inferences()

    def model_state(
        self, series: int | None, accepts: Callable[[Arrays], bool] | None = None
    ) -> Arrays:
        def decode(data: bytes) -> Arrays:
            model_state = unpack(data)
            if accepts and not accepts(model_state):
                raise ValueError("its family does not accept it")
            return model_state

        if series is None:
            return {}
        if series not in self._model_state:
            query = "SELECT checksum, data FROM lessons WHERE series = ?"
            self._model_state[series] = next(iter(self._read(query, decode, series)), {})
        return self._model_state[series]

    def learn(self, series: int, model_state: Arrays, basis: Arrays) -> None:
        """Compare and swap: replace the model state, unless it is no longer `basis`."""
        current = self.model_state(series)
        if current is basis or pack(current) == pack(basis):
            data = pack(model_state)
            self._database.rows("REPLACE INTO lessons VALUES (?, ?, ?)", series, crc32(data), data)
            self._model_state[series] = unpack(data)

    def evidence(self, series: int) -> deque[Evidence]:
        if series not in self._evidence:
            query = """SELECT checksum, data, predictors FROM evidence WHERE series = ?
                       ORDER BY id DESC LIMIT ?"""
            latest = self._read(query, _evidence, series, EVIDENCE_USED)
            self._evidence[series] = deque(reversed(latest), EVIDENCE_USED)
        return self._evidence[series]

    def add_evidence(self, series: int, evidence: Evidence) -> None:
        pairs = np.array([evidence.radii, evidence.gaps], "<f8").T
        known = ~np.isnan(pairs).any(axis=1)
        data, predictors = pairs[known].tobytes(), b""
        if len(evidence.predictors):
            # All solves of a batch are asked to choose if one is, and the rest calibrate instead.
            chooses = evidence.chooses and self.choice(series, min(evidence.gaps)).is_open
            predictors = bytes([chooses, *np.array(evidence.predictors)[known].tolist()])
        query = """INSERT INTO evidence VALUES (
                   ?, (SELECT ifnull(max(id), 0) + 1 FROM evidence WHERE series = ?), ?, ?, ?)"""
        self._database.rows(query, series, series, crc32(data + predictors), data, predictors)
        if series in self._evidence:
            self._evidence[series].append(_evidence(data, predictors))
            self._clear_inferences()

    def _clear_inferences(self) -> None:
        self.calibration.cache_clear()
        self.choice.cache_clear()

    def _calibrate(
        self, series: int | None, confidence: float, tolerance: float, predictor: int | None
    ) -> Calibration:
        evidence = () if series is None else self.evidence(series)
        return calibrate(evidence, confidence, tolerance, predictor)

    def _choose(self, series: int, tolerance: float) -> Choice:
        return choose(self.evidence(series), tolerance)

    def _read(self, query: str, decode: Callable[..., T], series: int, *more: int) -> list[T]:
        sound = []
        for checksum, *blobs in self._database.rows(query, series, *more):
            try:
                checked(checksum, b"".join(blobs))
                sound.append(decode(*blobs))
            except MALFORMED:
                self._database.report_damage(f"what was learned of series {series}")
        return sound


def _evidence(data: bytes, predictors: bytes) -> Evidence:
    """The first byte of `predictors` says whether the solve chooses."""
    radii, gaps = np.frombuffer(data, "<f8").reshape(-1, 2).T.tolist()
    if len(predictors) not in (0, 1 + len(radii)):
        raise ValueError("a region has no predictor")
    return Evidence(radii, gaps, tuple(predictors[1:]), any(predictors[:1]))
