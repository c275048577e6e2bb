"""Stored cases, turned back into the problems that they solved."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

from wellworn.errors import InputError
from wellworn.memory.answer import Fingerprint
from wellworn.memory.casebase import CaseBase
from wellworn.memory.packing import MALFORMED
from wellworn.memory.records import Record, find_record
from wellworn.problem import RESTORERS, Problem


class Restored(NamedTuple):
    record: Record
    problem: Problem[Any]
    fingerprint: Fingerprint


def restore(cases: CaseBase, id: int) -> Restored | None:
    """The case's problem, if its family can rebuild exactly that."""
    record = find_record(cases.store, id)
    if record is None or record.kind not in RESTORERS:
        return None
    if (description := cases.stored_problem(record)) is None:
        return None
    try:
        problem = RESTORERS[record.kind](description)
    except MALFORMED:
        return None
    fingerprint = Fingerprint(problem.describe())
    return Restored(record, problem, fingerprint) if fingerprint.digest == record.digest else None


def stored_problems(cases: CaseBase, last: int | None) -> Iterator[Problem[Any]]:
    if last is not None and not (isinstance(last, Integral) and int(last) >= 0):
        raise InputError(f"last must be a number of cases, not {last!r}")
    with cases.opened():
        query = "SELECT id FROM cases ORDER BY id DESC LIMIT ?"
        ids = cases.store.rows(query, -1 if last is None else int(last))
    for (id,) in reversed(ids):
        with cases.opened():
            restored = restore(cases, id)
        if restored:
            yield restored.problem
