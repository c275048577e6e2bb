"""Stored cases, turned back into the problems that they solved."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

from wellworn.core.errors import InputError
from wellworn.core.families import FAMILIES, RESTORERS, restorer
from wellworn.core.problem import Problem
from wellworn.memory.casebase import CaseBase
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.packing import MALFORMED
from wellworn.memory.store.records import Record
from wellworn.memory.working import warn_of_version


class Restored(NamedTuple):
    record: Record
    problem: Problem[Any]
    fingerprint: Fingerprint


def restore(cases: CaseBase, id: int) -> Restored | None:
    """The case's problem, if its family can rebuild exactly that."""
    record = cases.tables.cases.find(id)
    if record is None or record.kind not in {*FAMILIES, *RESTORERS}:
        return None
    if not ((stored := cases.tables.problem(record)) and (rebuild := restorer(stored.description))):
        return None
    try:
        problem = rebuild(stored.description)
    except MALFORMED:
        return None
    fingerprint = Fingerprint(problem.describe())
    if fingerprint.description.version != record.version:
        warn_of_version(cases.tables, record, fingerprint.description)
    return Restored(record, problem, fingerprint) if fingerprint.digest == record.digest else None


def stored_problems(cases: CaseBase, last: int | None) -> Iterator[Problem[Any]]:
    if last is not None and not (isinstance(last, Integral) and int(last) >= 0):
        raise InputError(f"last must be a number of cases, not {last!r}")
    with cases.opened():
        newest = cases.tables.cases.newest(None if last is None else int(last))
    for id, *_ in reversed(newest):
        with cases.opened():
            restored = restore(cases, id)
        if restored:
            yield restored.problem
