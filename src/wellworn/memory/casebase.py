"""The stored cases, with an index in RAM that follows the file as other processes write to it."""

import json
import time
import zlib
from collections import defaultdict
from functools import lru_cache
from hashlib import sha256
from itertools import compress, count, repeat
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from wellworn.inference.calibration import Calibration
from wellworn.memory.answer import Answer, Fingerprint
from wellworn.memory.index import OverlapIndex
from wellworn.memory.packing import pack, unpack
from wellworn.memory.series import SeriesRecords
from wellworn.memory.store import Store
from wellworn.options import Options
from wellworn.problem import Case, Description, Experience

CACHED_CASES = 2048
UNKNOWN = -1

Neighbours: TypeAlias = tuple[list[Case], list[float], NDArray[np.int32]]
"""The recalled cases, their overlaps, and `Experience.key_places`."""


class CaseBase:
    """Rows never change: a better answer replaces its case by a new row with a higher id.

    So the index catches up by reading the rows past the last that it saw, and loaded cases can
    be cached by id.
    """

    def __init__(self, path: Path | None) -> None:
        self.store = Store(path)
        self._series = SeriesRecords(self.store)
        self._last_recall: tuple[object, Neighbours] | None = None
        self._load = lru_cache(CACHED_CASES)(self._read_case)
        self._reset()

    def __len__(self) -> int:
        return self.store.value("SELECT count(*) FROM cases")

    def recall(self, problem: Fingerprint) -> Experience:
        description = problem.description
        with self.store.transaction(write=False):
            self._catch_up()
            asked = description.kind, description.recall, list(description.keys)
            if self._last_recall is None or self._last_recall[0] != asked:
                self._last_recall = asked, self._neighbours(description)
            cases, overlaps, places = self._last_recall[1]
            series = cases[0].series if cases and overlaps[0] >= description.kinship else None
            return Experience(
                cases,
                overlaps,
                self.case(problem.digest),
                series,
                self._series.lessons(series),
                digest=problem.digest,
                key_names=self._names,
                key_places=places,
            )

    def case(self, digest: bytes) -> Case | None:
        known = self._known.get(digest)
        return self._load(known[1]) if known else None

    def rosters(self, kind: str) -> list[NDArray[np.int32]]:
        query = "SELECT roster FROM cases WHERE kind = ? ORDER BY id"
        with self.store.transaction(write=False):
            self._catch_up()
            rosters = [self._roster(roster) for (roster,) in self.store.rows(query, kind)]
        return [roster for roster in rosters if roster is not None]

    def calibration(self, series: int | None, options: Options) -> Calibration | None:
        """What the series' evidence supports, if a confidence was asked for."""
        if options.confidence is None:
            return None
        return self._series.calibration(series, options.confidence, options.tolerance)

    def keep(self, problem: Fingerprint, answer: Answer, series: int | None) -> None:
        """Store an answer, and what was learned from it, in one atomic write."""
        try:
            with self.store.transaction(write=True):
                self._catch_up()
                is_new = problem.digest not in self._known  # Another writer may have been quicker.
                series = self._write_case(problem, answer, series)
                if answer.lessons is not None:
                    self._series.replace_lessons(series, answer.lessons)
                if answer.evidence is not None and is_new:
                    self._series.add_evidence(series, answer.evidence)
                self._index_new_cases()
        except BaseException:
            self._reset()  # The file rolled back, and the index may be ahead of it.
            raise

    def _reset(self) -> None:
        self._version = None
        self._last_case = 0
        self._last_recall = None
        self._names: list[str] = []
        self._name_ids: dict[str, int] = {}
        self._known: dict[bytes, tuple[int, int]] = {}
        self._indexes: defaultdict[str, OverlapIndex] = defaultdict(OverlapIndex)
        self._rosters: dict[int, NDArray[np.int32] | None] = {}
        self._series.clear_cache()
        self._load.cache_clear()

    def _catch_up(self) -> None:
        version = self.store.value("PRAGMA data_version")
        if version != self._version:
            query = "SELECT name FROM names WHERE id >= ? ORDER BY id"
            self._number([name for (name,) in self.store.rows(query, len(self._names))])
            self._index_new_cases()
            self._series.clear_cache()
            self._version = version

    def _index_new_cases(self) -> None:
        self._last_recall = None
        query = "SELECT id, digest, kind, roster FROM cases WHERE id > ? ORDER BY id"
        for id, digest, kind, roster in self.store.rows(query, self._last_case):
            self._last_case = id
            if (key_ids := self._roster(roster)) is None:
                self.store.report_damage(f"case {id}")
                continue
            index = self._indexes[kind]
            if roster not in index:
                index.add_roster(roster, key_ids)
            if digest in self._known:
                index.remove(*self._known[digest])
            index.add(roster, id)
            self._known[digest] = roster, id

    def _number(self, names: list[str]) -> None:
        self._name_ids.update(zip(names, count(len(self._names))))
        self._names += names

    def _key_ids(self, description: Description) -> list[int]:
        return list(map(self._name_ids.get, description.keys, repeat(UNKNOWN)))

    def _neighbours(self, description: Description) -> Neighbours:
        key_ids = self._key_ids(description)
        ids, overlaps = self._indexes[description.kind].nearest(key_ids, description.recall)
        loaded = list(map(self._load, ids))
        places = np.full(len(self._name_ids) + 1, UNKNOWN, np.int32)
        places[key_ids] = np.arange(len(key_ids))  # New names all land in the spare last place.
        return list(filter(None, loaded)), list(compress(overlaps, loaded)), places

    def _roster(self, roster: int) -> NDArray[np.int32] | None:
        if roster not in self._rosters:
            self._rosters[roster] = None
            for digest, data in self.store.rows(
                "SELECT digest, data FROM parts WHERE id = ?", roster
            ):
                if sha256(data).digest() == digest:
                    self._rosters[roster] = np.frombuffer(data, "<i4")
        return self._rosters[roster]

    def _read_case(self, id: int) -> Case | None:
        query = """SELECT checksum, answer, roster, series, label, created, origin, cost,
                   habit_given FROM cases WHERE id = ?"""
        if not (rows := self.store.rows(query, id)):
            return None  # Another process has replaced it.
        for checksum, packed, *row in rows:
            if checksum == _checksum(packed, row):
                roster, series, label, created, origin, cost, habit_given = row
                key_ids = self._rosters[roster]
                assert key_ids is not None, "only cases with a sound roster are indexed"
                features = unpack(packed)
                solution = features.pop("/solution")
                habit = features.pop("/habit", solution)
                facts = id, series, label, created, origin, cost
                return Case(*facts, key_ids, solution, habit, bool(habit_given), features)
        self.store.report_damage(f"case {id}")
        return None

    def _write_case(self, problem: Fingerprint, answer: Answer, series: int | None) -> int:
        description = problem.description
        id = self._last_case + 1
        habit_given = answer.origin == "given"
        if earlier := self.case(problem.digest):
            series = earlier.series
            habit_given |= earlier.habit_given
            answer = answer.merged(earlier, description.maximize)
        if known := self._known.get(problem.digest):
            self.store.rows("DELETE FROM cases WHERE id = ?", known[1])
        series = series or id

        key_ids = self._write_names(description).tobytes()
        roster = self._write_part(sha256(key_ids).digest(), key_ids)
        parts = {
            name: self._write_part(problem.digests[name], data)
            for name, data in problem.parts.items()
        }
        arrays = {**answer.features, "/solution": answer.solution}
        if answer.habit is not answer.solution:
            arrays["/habit"] = answer.habit
        packed = pack(arrays)
        label = description.label or (earlier.label if earlier else "")
        row = [roster, series, label, time.time(), answer.origin, answer.cost, int(habit_given)]
        self.store.rows(
            "INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(id, problem.digest, description.kind, *row),
            *(json.dumps(parts), _checksum(packed, row), packed),
        )
        return series

    def _write_names(self, description: Description) -> NDArray[np.int32]:
        new = [key for key in description.keys if key not in self._name_ids]
        numbered = list(enumerate(new, len(self._names)))
        self.store.run_many("INSERT INTO names VALUES (?, ?)", numbered)
        self._number(new)
        return np.array(self._key_ids(description), "<i4")

    def _write_part(self, digest: bytes, data: bytes) -> int:
        return self.store.value(
            "SELECT id FROM parts WHERE digest = ?", digest
        ) or self.store.value("INSERT INTO parts VALUES (NULL, ?, ?) RETURNING id", digest, data)


def _checksum(packed: bytes, row: list[object]) -> int:
    return zlib.crc32(packed, zlib.crc32(json.dumps(row).encode()))
