"""Erasing cases, with everything that only they needed and everything learned from them."""

import math
import time
from contextlib import suppress
from datetime import date, datetime, timedelta
from numbers import Integral, Real

import numpy as np

from wellworn.errors import InputError
from wellworn.memory.casebase import CaseBase
from wellworn.memory.packing import MALFORMED, pack, unpack
from wellworn.memory.parts import Parts
from wellworn.memory.records import find_record, key_ids
from wellworn.memory.store import AMONG

DAY = 86_400


def cutoff(older_than: object, before: object) -> float:
    """The time from which cases stay."""
    limit = math.inf
    if older_than is not None:
        days = older_than / timedelta(1) if isinstance(older_than, timedelta) else older_than
        if not (isinstance(days, Real) and 0 <= float(days) < math.inf):
            raise InputError(f"older_than must be a number of days, 0 or more, not {older_than!r}")
        limit = time.time() - DAY * float(days)
    if before is not None:
        if not isinstance(before, date) or before.year < 1971:
            raise InputError(f"before must be a date after 1970, not {before!r}")
        moment = before if isinstance(before, datetime) else datetime(*before.timetuple()[:3])
        limit = min(limit, moment.timestamp())
    return limit


def forget(cases: CaseBase, before: float, series: int | None, stop: object, dry_run: bool) -> int:
    if before == math.inf and series is None and stop is None:
        raise InputError("say what to forget: an age, a series or a stop")
    if not isinstance(series, Integral | None):
        raise InputError(f"a series is a number that `series()` lists, not {series!r}")
    with cases.opened(write=not dry_run):
        doomed = _chosen(cases, before, series, stop)
        if dry_run or not doomed:
            return len(doomed)
        cases.store.rows("PRAGMA secure_delete = ON")  # Even if a kill prevents the scrub.
        try:
            _erase(cases, doomed)
        finally:
            cases.store.rows("PRAGMA secure_delete = FAST")
    with cases.lock:
        cases.store.scrub()
    return len(doomed)


def _chosen(cases: CaseBase, before: float, series: int | None, stop: object) -> dict[int, int]:
    """The series of each case that meets the conditions, by its id."""
    query = "SELECT id, series, roster FROM cases WHERE created < ? AND series = ifnull(?, series)"
    [key] = cases.names.find([str(stop)])
    return {
        id: its_series
        for id, its_series, roster in cases.store.stream(query, before, series and int(series))
        if stop is None or key in np.frombuffer(roster, "<i4", len(roster) // 4)
    }


def _erase(cases: CaseBase, doomed: dict[int, int]) -> None:
    store = cases.store
    store.rows(f"DELETE FROM cases WHERE id {AMONG}", str(list(doomed)))
    for table in "lessons", "evidence":
        store.rows(f"DELETE FROM {table} WHERE series {AMONG}", str(list({*doomed.values()})))

    survivors, parts, patched = [], [], []
    is_named = np.zeros(len(cases.names), bool)
    for id, roster, problem in store.stream("SELECT id, roster, problem FROM cases"):
        survivors.append(id)
        with suppress(*MALFORMED):
            is_named[key_ids(roster, len(is_named))] = True
            listing = unpack(problem)
            parts += [int(part) for entry, part in listing.items() if entry.startswith("part:")]
            if patches := [int(p) for entry, p in listing.items() if entry.startswith("patch:")]:
                patched.append((min(patches), id))
    unnamed = np.flatnonzero(~is_named).tolist()
    store.rows(f"UPDATE names SET name = NULL WHERE id {AMONG}", str(unnamed))
    store.rows(f"DELETE FROM parts WHERE id NOT {AMONG}", str(parts))
    _redraw_atlases(cases, [id for _, id in sorted(patched)])
    cases.working.archive.keep_only(survivors)
    cases.announce(removal=True)


def _redraw_atlases(cases: CaseBase, patched: list[int]) -> None:
    """Later patches build on erased ones, so the matrices that stay are written afresh."""
    store = cases.store
    last_old = store.value("SELECT ifnull(max(id), 0) FROM patches")
    fresh = Parts(store, after=last_old)
    for id in patched:
        record = find_record(store, id)
        if not (record and (description := cases.stored_problem(record))):
            continue
        listing = unpack(record.problem)
        ids = key_ids(record.roster, len(cases.names)).tolist()
        for name, matrix in description.arrays.items():
            if f"patch:{name}" in listing:
                patch = fresh.atlases(record.kind, name).write(ids, matrix)
                listing[f"patch:{name}"] = np.array(patch)
        record._replace(problem=pack(listing)).write(store)
    store.rows("DELETE FROM patches WHERE id <= ?", last_old)
