"""What a page or a workbook shows, whatever the family."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple

from wellworn.core.display import Columns, counted
from wellworn.core.result import Result
from wellworn.core.times.differences import HEADING, listed
from wellworn.plans.table import BROKEN, LATE_BY, LEFT_OUT, POSITION, REASON, ROLE, PlanTable


class Share(float):
    """A number that is shown as a percentage."""

    __slots__ = ()


@dataclass(frozen=True)
class Sheet:
    """The rows of the plan's table that one vehicle or line gets."""

    name: str
    rows: range
    headings: Mapping[str, str]
    """What it calls each column that it shows. The position comes first, and then the name."""
    shared: Mapping[str, Any] = field(default_factory=dict)
    """The cells that it does not show, which are the same in all its rows."""
    caption: str = ""
    colour: str = ""


class Lane(NamedTuple):
    """What a report says of one vehicle or line."""

    name: str
    length: int
    """The number of its rows in the plan's table."""
    caption: str
    figures: Mapping[str, Any]
    """Its row of the overview."""
    colour: str = ""
    shared: Mapping[str, Any] = {}
    """The cells that tell the lane of a row that is typed into its sheet."""


class Listing(NamedTuple):
    """A table that is only printed, and never read back, such as a loading list."""

    name: str
    caption: str
    shared: Mapping[str, Any]
    """The cells that tell it from the others, where all stand on one sheet."""
    columns: Columns

    @property
    def flagged(self) -> set[int]:
        """The rows that break a rule."""
        return {row for row, mark in enumerate(self.columns.get(BROKEN, ())) if mark}


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    table: Columns
    """The whole plan, under the titles by which it is read back."""
    sheets: Sequence[Sheet]
    """With an overview, they together hold each row of the table."""
    names: Sequence[str]
    """The columns that are text, even where they look like numbers. The first names the rows."""
    carried: Collection[str] = ()
    """The user's own columns."""
    overview: Columns = field(default_factory=dict)
    """A row for each of the first sheets, and then one of totals. A lone tour has none."""
    notes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Lists by their headings, such as what was left out."""
    flagged: Collection[int] = ()
    """The rows that need a second look, such as those that are late."""
    continued: Collection[int] = ()
    """The rows that belong to the same visit as the one above."""
    lists: Sequence[Listing] = ()
    """The loading lists. All have the same columns."""
    hidden: Collection[str] = ()
    """The columns that nobody needs to see, but that every sheet of a workbook must hand back."""
    unprinted: Mapping[str, Collection[int]] = field(default_factory=dict)
    """By column, the rows whose cells a page leaves empty."""
    warning: str = ""
    """What every sheet says of a plan that breaks a rule."""


def plain_report(
    result: Result[Any],
    table: PlanTable,
    *,
    title: str,
    summary: str,
    headings: Mapping[str, str],
    names: Sequence[str],
    notes: Mapping[str, Sequence[str]] | None = None,
    most_listed: int | None = None,
) -> Report:
    """A report with all that is planned on one sheet. `headings` are by the table's titles."""
    shown: dict[str, str] = {}
    in_order = [pair for pair in headings.items() if pair[0] != BROKEN]
    in_order.insert(2, (BROKEN, BROKEN))  # Beside the name, where no page can cut it off.
    for column, heading in in_order:
        if column in table.columns:
            while heading.casefold() in map(str.casefold, shown.values()):
                heading = f"your {heading}"
            shown[column] = heading
    return Report(
        title=title,
        summary=summary,
        table=table.columns,
        sheets=[Sheet("In order", range(len(table.rows)), shown)],
        names=names,
        carried=table.carried,
        warning=f"The plan breaks {counted(len(table.broken), 'rule')}" * bool(table.broken),
        notes={
            "Broken rules": [fault.message for fault in table.broken],
            "Left out": table.left_out_lines,
            "Corrections that could not be kept": [
                f"{own}: {why}" for own, why in result.unkept.items()
            ],
            **(notes or {}),
            HEADING: _on_times(result),
            "Changes from the usual plan": result.changes.lines(most_listed)
            if result.changes
            else [],
        },
        flagged={row for row, late in enumerate(table.ours.get(LATE_BY, ())) if late}
        | table.marks.keys(),
    )


def _on_times(result: Result[Any]) -> list[str]:
    learned = getattr(result.problem, "learned_times", None)
    return [*listed(result.learned_times), *learned.notes] if learned else []


def by_lane(
    report: Report, lanes: Sequence[Lane], totals: Mapping[str, Any], nouns: tuple[str, str]
) -> Report:
    """A plain report with an overview, a sheet for each lane, and one for what is left out.

    `nouns` are the family's words for a lane and for a row.
    """
    [whole], table = report.sheets, report.table
    starts = accumulate((lane.length for lane in lanes), initial=0)
    sheets = [
        Sheet(
            lane.name,
            range(n, n + lane.length),
            whole.headings,
            lane.shared,
            lane.caption,
            lane.colour,
        )
        for n, lane in zip(starts, lanes, strict=False)
    ]
    if rows := range(whole.rows.stop, len(table[POSITION])):
        # The reason stands where the role does, so that a row fits into any lane's sheet.
        shown = dict((REASON, REASON) if t == ROLE else (t, h) for t, h in whole.headings.items())
        sheets.append(
            Sheet("Left out", rows, shown, {ROLE: LEFT_OUT}, counted(len(rows), nouns[1]))
        )
    figures = {
        title: [*(lane.figures.get(title) for lane in lanes), total]
        for title, total in totals.items()
    }
    overview: dict[str, list[Any]] = {nouns[0]: [*(lane.name for lane in lanes), "Total"]}
    overview |= {title: cells for title, cells in figures.items() if not is_blank(cells)}
    return replace(report, sheets=sheets, overview=overview)


def name_heading(result: Result[Any], default: str, role: str = "name") -> str:
    """The user's title for the names of the stops, the orders or the jobs."""
    used = result.column_reports[0].used if result.column_reports else {}
    return next((title for title, own in used.items() if own in (role, default)), default)


def is_blank(cells: Iterable[Any]) -> bool:
    return all(cell is None or cell == "" for cell in cells)
