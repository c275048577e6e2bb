"""`Memory.forget`: its conditions are checked, and what meets them is erased."""

import math
import time
from datetime import date, datetime, timedelta
from numbers import Integral, Real

from wellworn.core.errors import InputError
from wellworn.memory.casebase import CaseBase
from wellworn.memory.corrections import in_force, replaced_by
from wellworn.memory.store.erasing import (
    answers_meant,
    choose,
    erase,
    erase_answers,
    erase_corrections,
    erase_stamps,
)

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


def forget(
    cases: CaseBase, before: float, series: int | None, stop: object, times: bool, dry_run: bool
) -> int:
    """The number of cases or, with `times`, of time stamps, which are then all that goes."""
    if before == math.inf and series is None and stop is None and not times:
        raise InputError("say what to forget: an age, a series, a stop, a correction or the times")
    if not isinstance(series, Integral | None):
        raise InputError(f"a series is a number that `series()` lists, not {series!r}")
    with cases.opened(write=not dry_run):
        name = None if stop is None else str(stop)
        chosen = choose(cases.tables, before, series and int(series), name)
        stamps = erase_stamps(
            cases.tables, before, name, None if series is None else chosen, dry_run
        )
        if stamps and not dry_run:
            cases.timekeeper.unsaved.update(cases.tables.stamps.kinds())
        if not (dry_run or times):
            if chosen:
                erase(cases.tables, chosen)
            erase_corrections(cases.tables, before, name, by_series=series is not None)
            if series is None:  # An answer belongs to no series.
                erase_answers(cases.tables, before, name)
    if not dry_run:  # Even if nothing was found: an earlier call may have got only this far.
        with cases.lock:
            cases.store.scrub()
    return stamps if times else len(chosen)


def places_meant(cases: CaseBase, before: float, series: int | None, stop: object) -> list[str]:
    """The customer of each place, chosen by hand, that `forget` would erase."""
    if series is not None:
        return []
    with cases.opened(write=False):
        name = None if stop is None else str(stop)
        going = choose(cases.tables, before, None, None) if name is None else {}
        answers = answers_meant(cases.tables, before, name, going)
    return [str(own.value["subject"]) for own in answers if "subject" in own.value]


def drop_correction(cases: CaseBase, id: object, dry_run: bool) -> int:
    """Those that it had replaced go too, or they would hold again."""
    with cases.opened(write=not dry_run):
        stored = cases.tables.corrections.all()
        if not (found := [own for own in in_force(stored) if own.id == id]):
            raise InputError(f"there is no correction {id!r}")
        if not dry_run:
            replaced = replaced_by(found[0], stored) if found[0].lasting else []
            cases.tables.corrections.delete(found + replaced)
    return 1
