"""The stored cases, with an index in RAM that follows the file as other processes write to it."""

import json
import time
import warnings
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wellworn.memory.index import OverlapIndex
from wellworn.memory.packing import pack, unpack
from wellworn.memory.store import Store
from wellworn.problem import Array, Arrays, Case, Description, Experience, Origin

CACHED_CASES = 2048
UNKNOWN = -1


class Fingerprint:
    """A description in the bytes that get stored, and the digest that identifies the problem."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.parts = {name: pack({"": array}) for name, array in description.arrays.items()}
        self.digests = {name: sha256(data).digest() for name, data in self.parts.items()}

    @cached_property
    def digest(self) -> bytes:
        names = json.dumps([self.description.kind, list(self.description.keys), list(self.parts)])
        return sha256(b"".join([names.encode(), *self.digests.values()])).digest()


@dataclass(frozen=True, slots=True)
class Answer:
    """What one solve, or one plan handed in, adds to a case."""

    solution: Array
    cost: float
    origin: Origin
    habit: Array
    features: Arrays


class CaseBase:
    """Rows never change: a better answer replaces its case by a new row with a higher id.

    So the index catches up by reading the rows past the last that it saw, and loaded cases can
    be cached by id.
    """

    def __init__(self, path: Path | None) -> None:
        self.store = Store(path)
        self._load = lru_cache(CACHED_CASES)(self._read_case)
        self._reset()

    def __len__(self) -> int:
        return self.store.value("SELECT count(*) FROM cases")

    def recall(self, problem: Fingerprint) -> Experience:
        description = problem.description
        with self.store.transaction(write=False):
            self._catch_up()
            key_ids = self._key_ids(description)
            ids, overlaps = self._indexes[description.kind].nearest(key_ids, description.recall)
            cases = [case for case in map(self._load, ids) if case]
            if len(cases) < len(ids):
                overlaps = [
                    share for id, share in zip(ids, overlaps, strict=True) if self._load(id)
                ]
            series = cases[0].series if cases and overlaps[0] >= description.kinship else None
            same = self._same(problem)
            lessons = self._read_lessons(series)
        places = np.full(len(self._name_ids) + 1, UNKNOWN, np.int32)
        places[key_ids] = np.arange(len(key_ids))  # New names all land in the spare last place.
        return Experience(cases, overlaps, same, series, lessons, key_places=places)

    def keep(
        self, problem: Fingerprint, answer: Answer, series: int | None, lessons: Arrays | None
    ) -> None:
        """Store an answer, and what was learned from it, in one atomic write."""
        try:
            with self.store.transaction(write=True):
                self._catch_up()
                series = self._write_case(problem, answer, series)
                if lessons is not None:
                    data = pack(lessons)
                    query = "REPLACE INTO lessons VALUES (?, ?, ?)"
                    self.store.rows(query, series, zlib.crc32(data), data)
                    self._lessons.pop(series, None)
                self._index_new_cases()
        except BaseException:
            self._reset()  # The file rolled back, and the index may be ahead of it.
            raise

    def _reset(self) -> None:
        self._version = None
        self._last_case = 0
        self._name_ids: dict[str, int] = {}
        self._known: dict[bytes, tuple[int, int]] = {}
        self._indexes: defaultdict[str, OverlapIndex] = defaultdict(OverlapIndex)
        self._rosters: dict[int, NDArray[np.int32] | None] = {}
        self._lessons: dict[int, Arrays] = {}
        self._load.cache_clear()

    def _catch_up(self) -> None:
        version = self.store.value("PRAGMA data_version")
        if version != self._version:
            query = "SELECT name, id FROM names WHERE id >= ?"
            self._name_ids.update(self.store.rows(query, len(self._name_ids)))
            self._index_new_cases()
            self._lessons.clear()
            self._version = version

    def _index_new_cases(self) -> None:
        query = "SELECT id, digest, kind, roster FROM cases WHERE id > ? ORDER BY id"
        for id, digest, kind, roster in self.store.rows(query, self._last_case):
            self._last_case = id
            if (key_ids := self._roster(roster)) is None:
                self._report_damage(f"case {id}")
                continue
            index = self._indexes[kind]
            if roster not in index:
                index.add_roster(roster, key_ids)
            if digest in self._known:
                index.remove(*self._known[digest])
            index.add(roster, id)
            self._known[digest] = roster, id

    def _key_ids(self, description: Description) -> list[int]:
        return list(map(self._name_ids.get, description.keys, repeat(UNKNOWN)))

    def _same(self, problem: Fingerprint) -> Case | None:
        known = self._known.get(problem.digest)
        return self._load(known[1]) if known else None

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
        query = """SELECT checksum, answer, roster, series, label, created, origin, cost, habit_given
                   FROM cases WHERE id = ?"""
        for checksum, packed, *row in self.store.rows(query, id):
            if checksum == _checksum(packed, row):
                roster, series, label, created, origin, cost, habit_given = row
                key_ids = self._rosters[roster]
                assert key_ids is not None, "only cases with a sound roster are indexed"
                features = unpack(packed)
                solution = features.pop("/solution")
                habit = features.pop("/habit", solution)
                facts = id, series, label, created, origin, cost
                return Case(*facts, key_ids, solution, habit, bool(habit_given), features)
        self._report_damage(f"case {id}")
        return None

    def _read_lessons(self, series: int | None) -> Arrays:
        if series is None:
            return {}
        if series not in self._lessons:
            self._lessons[series] = {}
            query = "SELECT checksum, data FROM lessons WHERE series = ?"
            for checksum, data in self.store.rows(query, series):
                if checksum == zlib.crc32(data):
                    self._lessons[series] = unpack(data)
                else:
                    self._report_damage(f"what was learned of series {series}")
        return self._lessons[series]

    def _write_case(self, problem: Fingerprint, answer: Answer, series: int | None) -> int:
        description = problem.description
        id = self._last_case + 1
        habit_given = answer.origin == "given"
        if earlier := self._same(problem):
            series = earlier.series
            if earlier.habit_given and not habit_given:
                answer, habit_given = replace(answer, habit=earlier.habit), True
            answer = _with_better_solution(answer, earlier, description.maximize)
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
        numbered = list(enumerate(new, len(self._name_ids)))
        self.store.run_many("INSERT INTO names VALUES (?, ?)", numbered)
        self._name_ids.update((name, id) for id, name in numbered)
        return np.array(self._key_ids(description), "<i4")

    def _write_part(self, digest: bytes, data: bytes) -> int:
        return self.store.value(
            "SELECT id FROM parts WHERE digest = ?", digest
        ) or self.store.value("INSERT INTO parts VALUES (NULL, ?, ?) RETURNING id", digest, data)

    def _report_damage(self, what: str) -> None:
        warnings.warn(f"{self.store.name}: {what} is damaged and was skipped", stacklevel=2)


def _with_better_solution(answer: Answer, earlier: Case, maximize: bool) -> Answer:
    if answer.cost > earlier.cost if maximize else answer.cost < earlier.cost:
        return answer
    origin = "full" if answer.cost == earlier.cost and answer.origin == "full" else earlier.origin
    return Answer(earlier.solution, earlier.cost, origin, answer.habit, earlier.features)


def _checksum(packed: bytes, row: list[object]) -> int:
    return zlib.crc32(packed, zlib.crc32(json.dumps(row).encode()))
