"""What a memory holds, series by series."""

from dataclasses import dataclass
from datetime import date

from wellworn.core.errors import StoreError
from wellworn.memory.store.records import LATEST_TIME
from wellworn.memory.store.tables import Tables


@dataclass(frozen=True, slots=True)
class Series:
    """Related cases, and how many of them are of each sort."""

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


def summarise(tables: Tables) -> list[Series]:
    database = tables.database
    query = """
        SELECT series, kind, (SELECT label FROM cases WHERE id = newest), first, last,
            size, given, proved, helped,
            (SELECT count(*) FROM evidence WHERE series = totals.series), cold, warm
        FROM (SELECT series, kind, max(id) AS newest, min(created) AS first, max(created) AS last,
                count(*) AS size, sum(habit_given > 0) AS given, sum(proved > 0) AS proved,
                sum(helped > 0) AS helped,
                avg(seconds) FILTER (WHERE seconds AND NOT helped) AS cold,
                avg(seconds) FILTER (WHERE helped) AS warm
            FROM cases GROUP BY series) AS totals"""
    # The totals rest on no checksum, so SQLite checks the pages and each value's type.
    if database.value("PRAGMA quick_check(1)") != "ok":
        raise StoreError(f"{database.name} is damaged")
    rows = database.rows(query)
    return [
        Series(id, kind, label, _day(first), _day(last), *figures)
        for id, kind, label, first, last, *figures in rows
    ]


def _day(created: float) -> date:
    return date.fromtimestamp(min(max(created, 0), LATEST_TIME))
