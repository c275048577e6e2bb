"""Erasing cases, with everything that only they needed and everything learned from them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import filterfalse

import numpy as np

from wellworn.core.corrections import Correction
from wellworn.core.families import CompoundKeys, class_of
from wellworn.core.names import normalised
from wellworn.core.problem import Array
from wellworn.learning.stamps import Report, Stamps, keys_of
from wellworn.memory.store.database import AMONG
from wellworn.memory.store.packing import MALFORMED, pack, unpack
from wellworn.memory.store.records import unpack_key_ids
from wellworn.memory.store.tables import Tables
from wellworn.memory.store.user_answers import UserAnswer


def choose(tables: Tables, before: float, series: int | None, name: str | None) -> dict[int, int]:
    """The series of each case that meets the conditions, by its id."""
    query = """SELECT id, series, kind, roster, problem, answer FROM cases
               WHERE created < ? AND series = ifnull(?, series)"""
    mentions = None if name is None else _Mentions(tables, name)
    return {
        id: its_series
        for id, its_series, *content in tables.database.stream(query, before, series)
        if mentions is None or mentions.found_in(*content)
    }


class _Mentions:
    """Finds a name, however it was spelt, among a case's keys and in its arrays of text."""

    def __init__(self, tables: Tables, name: str) -> None:
        self._name, self._texts = normalised(name), tables.names.texts
        self._keys, self._whole = cache(self._matching_keys), tables.templates.whole_if_sound
        self._in_part = cache(lambda id: self._in_array(tables.parts.read_part(id)))

    def found_in(self, kind: str, key_ids: bytes, problem: bytes, answer: bytes) -> bool:
        key_ids, answer = self._whole(key_ids), self._whole(answer)
        ids = np.frombuffer(key_ids, "<i4", len(key_ids) // 4)
        if any(key in ids for key in self._keys(kind)):
            return True
        with suppress(*MALFORMED):
            return any(map(self._in_array, unpack(answer).values())) or any(
                self._in_part(int(array)) if entry.startswith("part:") else self._in_array(array)
                for entry, array in unpack(problem).items()
            )
        return False

    def _matching_keys(self, kind: str) -> list[int]:
        name_in = _name_in(kind)
        return [
            id
            for id, key in enumerate(self._texts)
            if key is not None and self._name in (normalised(key), normalised(name_in(key)))
        ]

    def _in_array(self, array: Array) -> bool:
        return array.dtype.kind == "U" and self._name in map(normalised, array.ravel().tolist())


def erase(tables: Tables, chosen: dict[int, int]) -> None:
    with _overwriting(tables):
        tables.database.rows(f"DELETE FROM cases WHERE id {AMONG}", str(list(chosen)))
        series = str(list({*chosen.values()}))
        for table in "lessons", "evidence":
            tables.database.rows(f"DELETE FROM {table} WHERE series {AMONG}", series)
        _drop_unused(tables)
        tables.templates.rebuild()
        tables.archive.rewrite()
        tables.announce(removal=True)


def erase_answers(tables: Tables, before: float, name: str | None) -> None:
    erased = {own.key for own in answers_meant(tables, before, name, ())}
    with _overwriting(tables):
        tables.answers.keep_only([own for own in tables.answers.all() if own.key not in erased])


def answers_meant(
    tables: Tables, before: float, name: str | None, going: Collection[int]
) -> list[UserAnswer]:
    """The user's older answers that hold the name or, with none, that no case needs.

    One with a "subject" is needed while a case has that name, and any other while a case is left.
    The cases that are `going` do not count.
    """
    older = [own for own in tables.answers.all() if own.created <= before]
    if name is not None or not older:
        return [own for own in older if _holds([own.key, own.value], str(name))]
    left = [id for (id,) in tables.database.stream("SELECT id FROM cases") if id not in going]
    known = {own for names, _ in _names_in(tables, left).values() for own in names}
    subjects = ((own, own.value.get("subject")) for own in older)
    return [own for own, of in subjects if not left or (isinstance(of, str) and of not in known)]


def erase_corrections(tables: Tables, before: float, name: str | None, by_series: bool) -> None:
    """Erase the older corrections that hold the name or, with none, whose subject no case has."""
    known = {name for (name,) in tables.database.stream("SELECT name FROM names")}

    def is_erased(own: Correction) -> bool:
        texts = own.subject, own.choice, own.previous, own.key, own.family
        is_named = name is None or normalised(name) in map(normalised, texts)
        is_orphan = own.key not in known and own.about != "family"
        is_orphan |= not len(tables.cases)
        is_meant = is_named and (is_orphan or (name is not None and not by_series))
        return is_meant and own.made.timestamp() < before

    with _overwriting(tables):
        tables.corrections.keep_only(filterfalse(is_erased, tables.corrections.all()))


def erase_stamps(
    tables: Tables, before: float, name: str | None, cases: Iterable[int] | None, dry_run: bool
) -> int:
    """Erase and count the older stamps with that name, at the sites of these cases."""
    of_cases, count = None if cases is None else _names_in(tables, cases), 0
    for kind in tables.stamps.kinds():
        sites, labels = (of_cases or {}).get(kind, ((), ()))
        keys = keys_of(sites)
        for day in (own for own in tables.stamps.days(kind) if own < before):
            # The bytes of a damaged day may hold anything, so it goes as well.
            report = tables.stamps.find(kind, day) or Report(kind, day, "", Stamps.of([]))
            stamps = report.stamps
            is_meant = np.ones(len(stamps), bool)
            if name is not None:
                is_meant = (keys_of([name]) == [stamps.site, stamps.lane, stamps.team]).any(axis=0)
            if of_cases is not None:
                is_nameless = (stamps.site == "") & (report.label in labels)
                is_meant &= np.isin(stamps.site, keys) | is_nameless
            count += int(is_meant.sum())
            if not dry_run and (is_meant.any() or not len(stamps)):
                with _overwriting(tables):
                    tables.stamps.write(report._replace(stamps=stamps.where(~is_meant)))
    return count


def _names_in(tables: Tables, cases: Iterable[int]) -> dict[str, tuple[set[str], set[str]]]:
    """By kind, the names of these cases' sites, jobs and families, and their labels."""
    found: dict[str, tuple[set[str], set[str]]] = {}
    query = f"SELECT kind, roster, label FROM cases WHERE id {AMONG}"
    for kind, key_ids, label in tables.database.stream(query, str(list(cases))):
        names, labels = found.setdefault(kind, (set(), set()))
        labels.add(label)
        with suppress(*MALFORMED):
            ids = unpack_key_ids(tables.templates.whole(key_ids), len(tables.names))
            texts = (tables.names.texts[id] for id in ids)
            names.update(map(_name_in(kind), filter(None, texts)))
    return found


def _name_in(kind: str) -> Callable[[str], str]:
    return cls.name_in_key if isinstance(cls := class_of(kind), CompoundKeys) else str


def _holds(value: object, name: str) -> bool:
    """Whether the name stands, as whole words, in any text of a JSON value."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(_holds(item, name) for item in value)
    words = rf"(?<!\w){re.escape(normalised(name).casefold())}(?!\w)"
    return isinstance(value, str) and bool(re.search(words, normalised(value).casefold()))


@contextmanager
def _overwriting(tables: Tables) -> Iterator[None]:
    """Zero what is deleted, in case a kill prevents the scrub."""
    tables.database.rows("PRAGMA secure_delete = ON")
    try:
        yield
    finally:
        tables.database.rows("PRAGMA secure_delete = FAST")


def _drop_unused(tables: Tables) -> None:
    parts, patched = [], []
    is_named = np.zeros(len(tables.names), bool)
    for id, key_ids, problem in tables.database.stream("SELECT id, roster, problem FROM cases"):
        with suppress(*MALFORMED):
            is_named[unpack_key_ids(tables.templates.whole(key_ids), len(is_named))] = True
            listing = unpack(problem)
            parts += [int(part) for entry, part in listing.items() if entry.startswith("part:")]
            if patches := [p for entry, p in listing.items() if entry.startswith("patch:")]:
                patched.append((min(int(patch.flat[0]) for patch in patches), id))
    unnamed = np.flatnonzero(~is_named).tolist()
    tables.database.rows(f"UPDATE names SET name = NULL WHERE id {AMONG}", str(unnamed))
    tables.database.rows(f"DELETE FROM parts WHERE id NOT {AMONG}", str(parts))
    _rewrite_matrices(tables, [id for _, id in sorted(patched)])


def _rewrite_matrices(tables: Tables, patched: list[int]) -> None:
    """Later patches build on erased ones, so the matrices that stay are written afresh."""
    fresh, last_old = tables.fresh_parts()
    for id in patched:
        record = tables.cases.find(id)
        if not (record and (problem := tables.problem(record))):
            continue
        listing = unpack(record.problem)
        ids = unpack_key_ids(record.key_ids, len(tables.names)).tolist()
        listing.update(
            fresh.write_array(problem, name, ids)
            for name in problem.parts
            if f"patch:{name}" in listing
        )
        tables.cases.write(record._replace(problem=pack(listing)))
    tables.database.rows("DELETE FROM patches WHERE id <= ?", last_old)
