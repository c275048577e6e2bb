"""What the desk needs of a kind of day, such as deliveries: its sheets, and how a plan looks."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, TypeAlias

from wellworn.core.corrections import Correction, Layout
from wellworn.core.errors import InputError, option
from wellworn.core.result import Result
from wellworn.learning.lessons import Lessons
from wellworn.plans.problem import Judgement
from wellworn.plans.timed import NO_PROMISE
from wellworn.plans.violation import Violation
from wellworn.tables.cells import answer
from wellworn.tables.field import Field, Setting, Type
from wellworn.tables.form import Form
from wellworn.tables.grid import Grid
from wellworn.tables.reader import Reader
from wellworn.tables.sheets import SheetFile, Sheets
from wellworn.tables.table import Table
from wellworn.web.order_lines import OrderLine
from wellworn.web.record import Record
from wellworn.web.work import TAKEN_OUT, Facts, Plan, Routes

Json: TypeAlias = dict[str, Any]

ORDERS = "orders"
"""The role of the sheet that is new each day. All others are kept."""
DONE = "done"
"""The role of the written plan by which version 0.2 knew a day to be under way."""
COUNT = "count"
"""The setting for the number of vehicles or lines, which is no file's name as their option is."""
CONFIDENCE = "confidence"
"""The setting for how often a promised arrival is to hold."""
SECONDS = Setting("Time to search", choices={"": "A moment", "10": "10 seconds", "60": "1 minute"})


class Day(ABC):
    """A problem that was read, as the page shows and edits it."""

    problem: Any
    record: Record
    stops: Set[str]
    """What a planner can move."""
    names: Collection[str]
    """What a route may hold: the stops, and any depots."""
    lanes: Sequence[str]
    done: Set[str] = frozenset()
    bound: Mapping[str, str]
    """The lane of each stop that no other can take: it is done, on board or pinned by a sheet."""
    out_of_service: Set[str] = frozenset()
    """The lanes that have broken down or stand still."""
    is_linked = False
    """Whether the order in one lane can make that in another impossible."""
    _dated: "tuple[object, Day] | None" = None

    @abstractmethod
    def under_way(self, facts: Facts, now: str) -> "Day":
        """This day with what has happened until the time that the planner typed."""

    @abstractmethod
    def restated(self, problem: Any) -> "Day":
        """This day, before it has begun, with its problem in another form."""

    def without_rest(self, orders: Collection[str]) -> "Day":
        """This day without what has not begun of these orders."""
        return self

    def with_learned(self, lessons: Lessons | None, confidence: float | None) -> "Day":
        if not (lessons and self.problem.learn_times):
            return self
        return self.restated(self.problem.with_times(lessons, confidence))

    def on_times(self, routes: Routes, confidence: float | None) -> Json | None:
        """Where the learned times differ from the sheets', and what they rest on."""
        if not (learned := self.problem.learned_times):
            return {"notes": [NO_PROMISE], "differences": []} if confidence else None
        differences = self.problem.differences(routes)
        return {
            "notes": [*learned.notes, *self._on_promises(routes)],
            "differences": [
                {"stop": own.name, "what": own.what, "figures": own.figures, "text": str(own)}
                for own in differences
            ],
        }

    def on_balance(self, plan: Plan) -> Json | None:
        """How equal the days are, and the price of that. None if the kind cannot even them out."""
        return None

    def has_other_measure(self, plan: Plan) -> bool:
        """Whether the plan's days were made equal by another measure than is now asked for."""
        return bool(plan.balance and plan.balance["by"] != self.problem.balance_by)

    def _on_promises(self, routes: Routes) -> list[str]:
        return []

    @abstractmethod
    def outline(self) -> Json:
        """What does not change with the plan."""

    @abstractmethod
    def board(self, routes: Routes) -> Json:
        """A plan's cost, its lanes with their times, and the rules that it breaks."""

    @abstractmethod
    def best_place(self, stop: str, lane: str, routes: Routes) -> int:
        """Where the stop is best put among the others of that lane."""

    def after_move(self, routes: Routes, stop: str, lane: str, place: int) -> Routes:
        """The routes with a stop at that place, if other stops may have to move along with it."""
        return {}

    @abstractmethod
    def _revised(self, plan: Plan, pins: Mapping[str, str], **revision: Any) -> Any:
        """The problem with those pins, in which what was taken out is not needed."""

    @abstractmethod
    def unkept(self, corrections: Sequence[Correction], routes: Routes) -> dict[Correction, str]:
        """Each correction that a plan does not keep, with the reason."""

    @abstractmethod
    def judged(self, routes: Routes, lane: str | None = None) -> Judgement:
        """The checker's word on a plan, or on as much of it as a change to one lane concerns."""

    def dated(self, day: float | None, usual_times: Mapping[str, float]) -> "Day":
        """This day as the memory knows it, with the times that its plan waits for."""
        if not (self._dated and self._dated[0] == (day, usual_times)):
            own = self._with_times(usual_times)
            own.problem.day = day
            self._dated = (day, usual_times), own
        return self._dated[1]

    def _with_times(self, usual_times: Mapping[str, float]) -> "Day":
        own = copy(self)
        own.problem, own._dated = copy(self.problem), None
        return own

    def to_solve(self, plan: Plan, *, afresh: bool = False) -> Any:
        """The problem that keeps the planner's hand. As pins, moves would swap whole rounds."""
        pins = plan.pins
        moved = {s: pins.pop(s) for s in plan.moved_from if s in pins and s not in self.bound}
        start = None if afresh else plan.routes or None
        return self._revised(plan, pins, locked=plan.locked_routes, moved=moved, start=start)

    def is_forced(self, plan: Plan, stop: str, lane: str) -> bool:
        """Whether it is the day that moves a stop there: by a breakdown, or as its goods are."""
        proposed = plan.moved_from.get(stop)
        if (plan.lanes.get(stop) or proposed) in self.out_of_service:
            return True
        is_stranded = any(stop == own for own, _ in self.record.stranded())
        return is_stranded or (self.bound.get(stop) == lane and lane != proposed)

    def is_alternative(self, other: Routes, routes: Routes) -> bool:
        """Whether another plan serves the same stops, and could still be carried out."""
        own, theirs = Plan(routes), Plan(other)
        if not all(name in self.names for name in theirs.lanes):
            return False
        if self.served((own.lanes.keys() ^ theirs.lanes.keys()) & self.stops):
            return False
        fitted = _driven(self.fitted(theirs).routes)
        return fitted == _driven(routes) or (fitted == _driven(other) and not self.is_broken(other))

    def layout(self, routes: Routes) -> Layout:
        lanes = {lane: [s for s in own if s in self.stops] for lane, own in routes.items()}
        return Layout(lanes, {stop: self.site_of(stop) for own in lanes.values() for stop in own})

    def lane_for(self, correction: Correction, lane: str = "") -> str | None:
        """A lane that keeps a correction, and is most like this one. None if the day has none."""
        return correction.choice if correction.choice in self.lanes else None

    def lane_on(self, day: int, stop: str, routes: Routes, locked: Collection[str]) -> str | None:
        """In a week, the lane of that day which suits a stop best."""
        return None

    def check_open(self, lane: str) -> None:  # noqa: B027
        """Refuse a lane whose day is over."""

    def changeovers(self, routes: Routes) -> float:
        """Their time, unless they are all that a plan costs."""
        return 0.0

    def served(self, stops: Collection[str]) -> list[float]:
        """The priorities of those stops that are required, highest first. More is better."""
        return [0.0] * len(stops)

    def lanes_of(self, routes: Routes) -> Sequence[str]:
        """The lanes that the page shows."""
        return self.lanes

    def tidied(self, lane: str, route: list[str]) -> list[str]:
        """A route that has lost stops, without what only they needed."""
        return route

    def cost(self, routes: Routes) -> float:
        return self.judged(routes).cost

    def is_broken(self, routes: Routes) -> bool:
        return bool(broken_rules(self.judged(routes).violations))

    def best_fit(self, stop: str, routes: Routes, lanes: Iterable[str]) -> Routes:
        """The route in which a stop adds least and breaks no rule. It is empty if there is none."""
        fits = []
        for lane in lanes:
            route = [*routes.get(lane, ())]
            route.insert(self.best_place(stop, lane, routes), stop)
            before, after = self.judged(routes, lane), self.judged(routes | {lane: route}, lane)
            if _excess(after) <= _excess(before) and not _is_blamed(stop, after):
                fits.append((after.cost - before.cost, lane, route))
        return {lane: route for _, lane, route in sorted(fits)[:1]}

    def reasons(self, plan: Plan) -> dict[str, str]:
        """Why each stop that is in no route is left out."""
        if len(self.stops & plan.lanes.keys()) == len(self.stops):
            return {}
        reasons = self._reasons(plan)
        return {str(s): TAKEN_OUT if s in plan.taken_out else why for s, why in reasons.items()}

    def _reasons(self, plan: Plan) -> Mapping[Any, str]:
        return self.problem.reasons(plan.routes, locked=plan.locked)

    def fitted(self, plan: Plan) -> Plan:
        """A plan with only this day's stops and lanes, in which each route begins as it did."""
        routes = plan.within(self.names, self.lanes).routes
        routes = {
            lane: route if self.stops >= {*route} else self.tidied(lane, route)
            for lane, route in self.record.continued(routes).items()
        }
        taken_out = [stop for stop in plan.taken_out if stop not in self.done]
        return replace(plan, routes=routes, taken_out=taken_out).within(self.names, self.lanes)

    def order_of(self, stop: str) -> str:
        """The order that a stop is, or is a part of."""
        return stop

    def site_of(self, stop: str) -> str:
        return stop

    @abstractmethod
    def to_remember(self, routes: Routes) -> Any:
        """The problem that these routes are a plan of. It teaches no times: a day's end does."""

    def result(self, plan: Plan) -> Result[Any]:
        return self.problem.result_of(plan.routes, self.reasons(plan))

    def streets(self, path: list[str]) -> list[list[float]]:
        """The longitudes and latitudes of the way through these places, if it has a map."""
        return []


class Kind(ABC):
    name: ClassVar[str]
    form: ClassVar[Form]
    remembered_as: ClassVar[str]
    """The memory's name for its problems."""
    renames_lines: ClassVar[bool] = False
    """Whether several lines may have one name in the sheet, as a customer's orders do."""
    downloads: ClassVar[Mapping[str, str]] = {
        "xlsx": "Workbook",
        "html": "Pages to print",
        "csv": "Plain table (CSV)",
    }

    has_map = False
    """Whether it can find addresses."""

    def __init__(self) -> None:
        day, *shared = self.form.roles
        self.roles = {ORDERS: day} | {role.key: role for role in shared}
        fields = self.form.options.values()
        self.settings = {setting_key(one): one.setting for one in fields if one.setting}
        self.settings["seconds"] = SECONDS

    @abstractmethod
    def grid(self, sheets: Sheets, role: str, file: SheetFile) -> Grid:
        """One sheet by itself."""

    @abstractmethod
    def reader(self, options: Json) -> Reader[Any]: ...

    @abstractmethod
    def day(self, reader: Reader[Any], orders: SheetFile) -> Day:
        """The day in those orders. An `InputError` says what the planner must mend."""

    @abstractmethod
    def lines(self, reader: Reader[Any], table: Table) -> list[OrderLine]:
        """Each row of the orders, under the name that the reader would give it."""

    def named(self, table: Table, lines: Sequence[OrderLine]) -> Table:
        """The table from which the reader takes these names for its rows."""
        return table

    def options(self, settings: Mapping[str, str]) -> Json:
        """The reader's options for what the planner has typed or chosen."""
        fields = {setting_key(one): one for one in self.form.options.values()}
        options: Json = {fields[key].key: text for key, text in settings.items() if key in fields}
        for key in options.keys() & {one.key for one in fields.values() if one.type is Type.SWITCH}:
            options[key] = answer(options[key])
        if count := settings.get(COUNT):
            if not count.isdecimal():
                raise InputError(f"{option(fields[COUNT].key)} takes a whole number, not {count!r}")
            options[fields[COUNT].key] = int(count)
        return options


def setting_key(field: Field) -> str:
    return COUNT if field.type is Type.COUNT_OR_FILE else field.key


def broken_rules(violations: Sequence[Violation]) -> list[Json]:
    """The rules that a plan breaks. What it leaves out is shown elsewhere."""
    faults = (fault for fault in violations if fault.rule != "unassigned")
    return [{"message": own.message, "lane": own.vehicle, "stop": own.stop} for own in faults]


def _driven(routes: Routes) -> Routes:
    return {lane: route for lane, route in routes.items() if route}


def _is_blamed(stop: str, judgement: Judgement) -> bool:
    """Whether it is on a line that may not make it, which no fault that it mends makes up for."""
    faults = (own for own in judgement.violations if own.rule in ("line", "pinned"))
    return any(str(own.stop) == stop for own in faults)


def _excess(judgement: Judgement) -> float:
    faults = (own for own in judgement.violations if own.rule not in ("unassigned", "required"))
    return round(sum(1 + (fault.amount or 0) for fault in faults), 6)


def facts_of(row: int, columns: Mapping[str, Sequence[Any]]) -> list[list[str]]:
    """The title and the text of each filled cell in a row of the user's columns."""
    return [[title, str(cells[row])] for title, cells in columns.items() if cells[row]]


def rounded(value: float) -> float | None:
    """As JSON can hold it, which has no infinity."""
    return round(float(value), 3) if math.isfinite(value) else None
