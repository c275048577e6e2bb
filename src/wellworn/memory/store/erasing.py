"""Erasing cases, with everything that only they needed and everything learned from them."""

from collections import defaultdict
from contextlib import suppress
from functools import cache

import numpy as np

from wellworn.core.names import normalised
from wellworn.core.problem import NAME_IN_KEY, Array
from wellworn.memory.store.database import AMONG, Database
from wellworn.memory.store.packing import MALFORMED, pack, unpack
from wellworn.memory.store.records import key_ids
from wellworn.memory.store.tables import Tables


def choose(
    database: Database, tables: Tables, before: float, series: int | None, name: str | None
) -> dict[int, int]:
    """The series of each case that meets the conditions, by its id."""
    query = """SELECT id, series, kind, roster, problem, answer FROM cases
               WHERE created < ? AND series = ifnull(?, series)"""
    mentions = None if name is None else _Mentions(tables, name)
    return {
        id: its_series
        for id, its_series, *content in database.stream(query, before, series)
        if mentions is None or mentions.found_in(*content)
    }


class _Mentions:
    """Finds a name, however it was spelt, among a case's keys and in its arrays of text."""

    def __init__(self, tables: Tables, name: str) -> None:
        self._name = normalised(name)
        self._keys: defaultdict[str, list[int]] = defaultdict(list)
        """The keys that stand for the name, by kind. All ordinary kinds are under the empty one."""
        for kind, name_in in [("", str), *NAME_IN_KEY.items()]:
            for id, key in enumerate(tables.names.texts):
                if key is not None and self._name in (normalised(key), normalised(name_in(key))):
                    self._keys[kind].append(id)
        self._in_part = cache(lambda id: self._in_array(tables.parts.read_part(id)))

    def found_in(self, kind: str, roster: bytes, problem: bytes, answer: bytes) -> bool:
        ids = np.frombuffer(roster, "<i4", len(roster) // 4)
        if any(key in ids for key in self._keys[kind if kind in NAME_IN_KEY else ""]):
            return True
        with suppress(*MALFORMED):
            return any(map(self._in_array, unpack(answer).values())) or any(
                self._in_part(int(array)) if entry.startswith("part:") else self._in_array(array)
                for entry, array in unpack(problem).items()
            )
        return False

    def _in_array(self, array: Array) -> bool:
        return array.dtype.kind == "U" and self._name in map(normalised, array.ravel().tolist())


def erase(database: Database, tables: Tables, doomed: dict[int, int]) -> None:
    database.rows("PRAGMA secure_delete = ON")  # Even if a kill prevents the scrub.
    try:
        database.rows(f"DELETE FROM cases WHERE id {AMONG}", str(list(doomed)))
        series = str(list({*doomed.values()}))
        for table in "lessons", "evidence":
            database.rows(f"DELETE FROM {table} WHERE series {AMONG}", series)
        _drop_unused(database, tables)
        tables.archive.rewrite()
        tables.announce(removal=True)
    finally:
        database.rows("PRAGMA secure_delete = FAST")


def _drop_unused(database: Database, tables: Tables) -> None:
    parts, patched = [], []
    is_named = np.zeros(len(tables.names), bool)
    for id, roster, problem in database.stream("SELECT id, roster, problem FROM cases"):
        with suppress(*MALFORMED):
            is_named[key_ids(roster, len(is_named))] = True
            listing = unpack(problem)
            parts += [int(part) for entry, part in listing.items() if entry.startswith("part:")]
            if patches := [int(p) for entry, p in listing.items() if entry.startswith("patch:")]:
                patched.append((min(patches), id))
    unnamed = np.flatnonzero(~is_named).tolist()
    database.rows(f"UPDATE names SET name = NULL WHERE id {AMONG}", str(unnamed))
    database.rows(f"DELETE FROM parts WHERE id NOT {AMONG}", str(parts))
    _redraw_atlases(database, tables, [id for _, id in sorted(patched)])


def _redraw_atlases(database: Database, tables: Tables, patched: list[int]) -> None:
    """Later patches build on erased ones, so the matrices that stay are written afresh."""
    fresh, last_old = tables.fresh_parts()
    for id in patched:
        record = tables.cases.find(id)
        if not (record and (problem := tables.problem(record))):
            continue
        listing = unpack(record.problem)
        ids = key_ids(record.roster, len(tables.names)).tolist()
        listing.update(
            fresh.write_array(problem, name, ids)
            for name in problem.parts
            if f"patch:{name}" in listing
        )
        tables.cases.write(record._replace(problem=pack(listing)))
    database.rows("DELETE FROM patches WHERE id <= ?", last_old)
