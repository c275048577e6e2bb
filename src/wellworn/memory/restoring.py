"""Stored cases, turned back into the problems that they solved."""

from collections.abc import Iterator, Sequence
from copy import copy
from datetime import date
from numbers import Integral
from typing import Any, NamedTuple

from wellworn.core.errors import InputError
from wellworn.core.families import FAMILIES, RESTORERS, restorer
from wellworn.core.problem import Experience, Habitual, Problem
from wellworn.memory.casebase import CaseBase
from wellworn.memory.key_retrieval import warn_of_version
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.packing import MALFORMED
from wellworn.memory.store.records import Record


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


def stored_problems(
    cases: CaseBase, last: int | None, latest_first: bool
) -> Iterator[Problem[Any]]:
    if last is not None and not (isinstance(last, Integral) and int(last) >= 0):
        raise InputError(f"last must be a number of cases, not {last!r}")
    with cases.opened():
        newest = cases.tables.cases.newest(None if last is None else int(last))
    for id, *_ in newest if latest_first else reversed(newest):
        with cases.opened():
            restored = restore(cases, id)
        if restored:
            yield restored.problem


def stored_plans(cases: CaseBase) -> list[tuple[Problem[Any], Any]]:
    """A problem that was handed in on several days comes once for each."""
    from wellworn.core.times.dates import day_of

    with cases.opened():
        ids = [id for id, *_, given in cases.tables.cases.after(0) if given]
    found = []
    for problem, experience in filter(None, (_habitual(cases, id) for id in ids)):
        assert experience.same
        uses = [use for use in experience.same.uses if use.given]
        for use in uses:
            day = copy(problem)
            if len(uses) > 1 and day_of(problem.label):  # The label is that of the last day.
                day.label = str(date.fromtimestamp(use.created))
            found.append((use.created, use.serial, day, problem.decode(experience, use.solution)))
    return [plan[2:] for plan in sorted(found, key=lambda plan: plan[:2])]


def stored_habits(cases: CaseBase, series: int) -> Sequence[str]:
    with cases.opened():
        id = cases.tables.cases.latest_in(series)
    found = None if id is None else _habitual(cases, id)
    return found[0].habits(found[1]) if found else []


def _habitual(cases: CaseBase, id: int) -> tuple[Any, Experience] | None:
    with cases.opened():
        if not ((restored := restore(cases, id)) and isinstance(restored.problem, Habitual)):
            return None
        experience = cases.retrieve(restored.fingerprint)
    return (restored.problem, experience) if experience.same else None
