"""The options that say what has happened: a plan or a table of visits, and breakdowns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wellworn.core.column_report import ColumnReport
from wellworn.core.display import some_of
from wellworn.core.errors import InputError, naming, option
from wellworn.core.times.arguments import typed_time
from wellworn.routing.day.journeys import journeys_of
from wellworn.routing.formats.followed_plan import FollowedPlan
from wellworn.routing.formats.rule_columns import VehicleFinder
from wellworn.routing.formats.stop_columns import is_written_plan
from wellworn.routing.formats.visit_table import VisitTable
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Plan
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.visits import Contradiction, with_facts, without_cancelled
from wellworn.tables.table import Table
from wellworn.tables.titles import listed


@dataclass(frozen=True)
class Happened:
    """What a reader was told of the day so far. It becomes facts once the day is built."""

    table: Table | None
    visits: Any
    broken_down: Any

    def applied(self, day: Instance) -> tuple[Instance, Plan | None]:
        """The day with its facts, and the plan that was being followed if there is one."""
        times, table = DayTimes(), self.table
        day = with_facts(day, None, _breakdowns(self.broken_down, day), times)
        if table is None:
            visits = without_cancelled(self.visits or (), day.sites.texts)
            return with_facts(day, visits, None, times), None
        if self.visits is not None:
            raise InputError(f"give {option('done')} or {option('visits')}, not both")
        with naming(table.source):
            source = (FollowedPlan if is_written_plan(table) else VisitTable)(table, day)
            try:
                day = source.day()
                journeys_of(day)
            except Contradiction as error:
                raise _in_lines(error, table, source.lines_of(error)) from None
        return day, source.plan

    def reports(self, day: Instance) -> list[ColumnReport]:
        """What was made of the table, for the day that it led to."""
        if self.table is None:
            return []
        done = sum(int(day.is_stop[rows].sum()) for rows in day.done.values())
        rest = f"deliveries on board: {len(day.on_board):,}"
        rest = rest if day.on_board or day.unloaded else "any vehicle may take the rest"
        if gone := [own.name for fact in day.facts for own in fact.cancelled]:
            rest += f"; loaded, but no longer among the orders: {some_of(gone, 5)}"
        self.table.notes["done"] = f"visits done or under way: {done:,}; {rest}"
        return [replace(self.table.report(), carried=())]


def _breakdowns(given: Any, day: Instance) -> Mapping[str, Any] | None:
    """From a mapping, or from texts such as "Ann=10:30"."""
    if given is None or isinstance(given, Mapping):
        return given
    find, found = VehicleFinder([*day.vehicle_names, *(day.week.drivers if day.week else ())]), {}
    for text in listed(given):
        vehicle, _, time = str(text).rpartition("=")
        if not (vehicle.strip() and time.strip()):
            cause = f"{option('broken_down')} takes a vehicle and a time, not {text!r}"
            raise InputError(cause, remedy="write it as Ann=10:30")
        found[find(vehicle.strip())] = typed_time(time.strip(), is_minutes=day.clock)
    return found


def _in_lines(error: Contradiction, table: Table, lines: Sequence[int | None]) -> InputError:
    """The error with the table's lines in place of the numbers of the visits."""
    places = [table.place(table.lines.index(line)) for line in sorted(filter(None, {*lines}))]
    others = "".join(f" (see also {own.unit or 'line'} {own.row})" for own in places[:-1])
    at = places[-1] if places else None
    return InputError(error.fault + others, remedy=error.remedy_template, at=at)
