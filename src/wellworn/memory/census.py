"""What a memory holds, series by series."""

from dataclasses import dataclass
from datetime import date

from wellworn.memory.casebase import CaseBase
from wellworn.memory.records import LATEST_TIME


@dataclass(frozen=True, slots=True)
class Series:
    """Related cases. All but the first five fields count some of them."""

    id: int
    kind: str
    label: str
    """That of its newest case."""
    first: date
    last: date
    cases: int
    given: int
    """Plans that the user handed in."""
    proved: int
    helped: int
    """Solves that used earlier cases."""
    audits: int
    """Full solves on which a confidence can be calibrated."""
    cold_seconds: float | None
    """The mean time of its solves that used no earlier case."""
    warm_seconds: float | None


def census(cases: CaseBase) -> list[Series]:
    query = """
        SELECT series, kind, (SELECT label FROM cases WHERE id = newest), *,
            (SELECT count(*) FROM evidence WHERE series = totals.series)
        FROM (SELECT series, kind, max(id) AS newest, min(created), max(created), count(*),
                sum(habit_given > 0), sum(proved > 0), sum(helped > 0),
                avg(seconds) FILTER (WHERE seconds AND NOT helped),
                avg(seconds) FILTER (WHERE helped)
            FROM cases GROUP BY series) AS totals"""
    with cases.opened():
        rows = cases.store.rows(query)
    found = []
    for id, kind, label, _, _, _, first, last, count, given, proved, helped, *rest in rows:
        cold, warm, audits = rest
        days = _day(first), _day(last)
        found.append(
            Series(id, kind, label, *days, count, given, proved, helped, audits, cold, warm)
        )
    return found


def _day(created: float) -> date:
    return date.fromtimestamp(min(max(created, 0), LATEST_TIME))
