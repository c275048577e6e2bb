"""Nearest-neighbour retrieval by feature vector, among the cases of one series.

The candidates are the prototypes that the series' model names and its latest full solves, so a
retrieval takes no longer as the series grows.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wellworn.core.problem import Case, Description, Examples, Experience
from wellworn.memory.key_retrieval import WorkingSet
from wellworn.memory.store.packing import MALFORMED
from wellworn.memory.store.records import Record

LATEST = 96
MAX_CACHED = 4096
DIGEST = np.dtype("V32")


class Candidate(NamedTuple):
    case: Case
    rows: int
    """One for each of its solutions, in each of the fields below."""
    digests: bytes
    vectors: bytes
    solutions: bytes


class FeatureIndex:
    """A cache of the working set's cases as rows, which join into matrices quickly."""

    def __init__(self, working: WorkingSet) -> None:
        self._working = working
        self._candidates: dict[bytes, Candidate | None] = {}
        self._latest: dict[int, list[bytes]] = {}

    def note(self, record: Record) -> None:
        """Take in a case that was just written."""
        self._candidates.pop(record.digest, None)
        if record.audited and (latest := self._latest.get(record.series)) is not None:
            others = [digest for digest in latest if digest != record.digest]
            self._latest[record.series] = [*others[1 - LATEST :], record.digest]

    def invalidate(self, digests: list[bytes]) -> None:
        """Another process wrote these cases."""
        self._latest.clear()
        for digest in digests:
            self._candidates.pop(digest, None)

    def retrieve(self, description: Description, found: Experience) -> Experience:
        """The experience with its examples, and with the most similar of them as its cases."""
        by, series, state = description.by_features, found.series, found.model_state
        assert by
        if series is None or not state:
            return replace(found, cases=(), overlaps=())
        if series not in self._latest:
            cases = self._working.tables.cases
            self._latest[series] = cases.latest_audited(description, series, LATEST)[::-1]
        prototypes = np.frombuffer(by.prototypes(state).tobytes(), DIGEST).tolist()
        if not (candidates := self._load([*prototypes, *self._latest[series]], description)):
            return replace(found, cases=(), overlaps=())
        held, counts, digests, vectors, solutions = zip(*candidates, strict=True)
        rows = sum(counts)
        vector_rows = np.frombuffer(b"".join(vectors)).reshape(rows, -1)
        examples = Examples(
            np.frombuffer(b"".join(digests), np.uint8).reshape(rows, -1),
            vector_rows,
            np.frombuffer(b"".join(solutions), np.int64).reshape(rows, -1),
            by.similarity(state, vector_rows),
        )
        similarity = examples.similarity[np.cumsum(counts) - 1]
        nearest = (-similarity).argsort(kind="stable")[: by.neighbours]
        similar = [held[index] for index in nearest.tolist()]
        return replace(
            found, cases=similar, overlaps=similarity[nearest].tolist(), examples=examples
        )

    def _load(self, digests: list[bytes], description: Description) -> list[Candidate]:
        cache, wanted = self._candidates, dict.fromkeys(digests)
        if len(cache) > MAX_CACHED:
            cache.clear()
        for digest in wanted.keys() - cache.keys():
            cache[digest] = self._read(digest, description)
        return list(filter(None, map(cache.__getitem__, wanted)))

    def _read(self, digest: bytes, description: Description) -> Candidate | None:
        assert description.by_features
        if not (found := self._working.same(digest, description)):
            return None
        (record, case), name = found, description.by_features.vector
        try:
            vector = self._working.tables.parts.read_vector(record.problem, name).astype(float)
            if vector.shape != description.arrays[name].shape or not np.isfinite(vector).all():
                raise ValueError("its feature vector does not fit")
        except MALFORMED:
            self._working.tables.report_damage(f"case {record.id}")
            return None
        solutions = np.array([case.solution, *case.features.get("ties", ())], np.int64)
        count = len(solutions)
        return Candidate(case, count, digest * count, vector.tobytes() * count, solutions.tobytes())
