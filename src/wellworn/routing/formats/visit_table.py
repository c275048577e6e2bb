"""A table of what has happened, with a row for each visit: its vehicle, stop, state and times."""

import math
from collections import defaultdict
from dataclasses import replace

from wellworn.core.errors import InputError, option
from wellworn.core.times.clock import minutes
from wellworn.core.times.moments import is_dated
from wellworn.routing.formats.loaded_amounts import cancelled_goods, load_column
from wellworn.routing.formats.plan_days import on_their_days, with_days
from wellworn.routing.formats.plan_order import visits_by_vehicle
from wellworn.routing.formats.rule_columns import VehicleFinder
from wellworn.routing.formats.stop_columns import is_written_plan
from wellworn.routing.formats.windows import read_moments, read_times
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.progress import Cancelled, Fact, Goods
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.model.visits import Contradiction
from wellworn.routing.model.week import driver_and_day
from wellworn.tables.cells import answer
from wellworn.tables.names import unknown_names
from wellworn.tables.states import State, state_of
from wellworn.tables.table import Table
from wellworn.tables.titles import plain

DONE, FAILED, THERE, DRIVING, ON_BOARD = "done", "failed", "arrived", "on the way", "on board"
BREAK, BROKE_DOWN = "break", "broke down"
_WORDS = {
    DONE: "left departed reloaded returned back",
    FAILED: "failed notdelivered undelivered refused rejected missed nothome",
    THERE: "arrived onsite",
    DRIVING: "ontheway enroute driving",
    BREAK: "break lunch pause",
    BROKE_DOWN: "brokedown brokendown breakdown",
}
_STATES = {word: state for state, words in _WORDS.items() for word in words.split()}
_OF_ORDERS = {State.DONE: DONE, State.RUNNING: THERE, State.OPEN: ON_BOARD}
_TIME_MEANS = {THERE: "arrived", BREAK: "arrived", DRIVING: "set_off"}
"""Otherwise a row's one time is when it was done with."""
TITLES = {
    "state": ["done", "status", "state", "result", "outcome"],
    "arrived": [
        "arrived",
        "arrival",
        "actual arrival",
        "arrived at",
        "arrival time",
        "time in",
        "actual start",
    ],
    "left": [
        "left",
        "departure",
        "departed",
        "actual departure",
        "departure time",
        "time out",
        "actual end",
    ],
    "time": [
        "time",
        "timestamp",
        "done at",
        "delivered at",
        "completed at",
        "at",
        "when",
        "actual time",
    ],
}


def routes_in(table: Table, day: Instance) -> tuple[str, dict[int, Table]]:
    """The title of the names of the stops, and the rows of each vehicle in its order."""
    site_of = dict(zip(day.sites.texts, map(str, day.site_names), strict=True))
    table = with_days(table, day.week) if day.week else table
    title, routes = visits_by_vehicle(table, site_of, fits=on_their_days(day))
    find = VehicleFinder(day.vehicle_names)
    found = {}
    for label, route in routes.items():
        try:
            found[day.vehicle_number(find(label))] = route
        except InputError as error:
            if _is_ahead(route, label, day):  # Its driver has that day off since.
                continue
            advice = f"keep one that has broken down, and name it with {option('broken_down')}"
            remedy, at = f"{error.remedy}; {advice}", route.place(0) if len(route) else None
            raise InputError(error.cause_template, remedy=remedy, at=at) from None
    return title, found


def _is_ahead(route: Table, label: str, day: Instance) -> bool:
    """Whether it is a route of a week's written plan that has not begun."""
    week, on = day.week, driver_and_day(label)[1]
    if not (week and week.is_today_stated and on in week.labels and is_written_plan(route)):
        return False
    if (number := week.labels.index(on)) != week.today or "departure" not in route.columns:
        return number > week.today
    return bool(read_times(route, "departure", day.clock)[0] >= (day.now or 0))


def missing_stop(route: Table, row: int, name: str) -> InputError:
    if not name:
        return route.error(row, "the stop is empty", "only a break or a breakdown has none")
    cause = unknown_names([name], "the day's stops")
    return route.error(row, cause, "the stops that are done must stay in the list")


class VisitTable:
    plan = None

    def __init__(self, table: Table, day: Instance) -> None:
        self._table, self._day = table, day
        found = {key: table.find(key, titles) for key, titles in TITLES.items()}
        found["state"] = found["state"] or _column_of_mishaps(table)
        roles = {"state": "status", "arrived": "arrival", "left": "departure", "time": "time"}
        self._titles = {key: table.use(title, roles[key]) for key, title in found.items() if title}
        self._facts: list[Fact] = []
        self._lines: list[int | None] = []
        """The table's line for each fact."""
        self._on_board_lines = defaultdict[int | None, list[int]](list)
        self._breakdown_lines = dict[int | None, int]()
        self._pinned, self._broken_down = {**day.pinned}, {**day.broken_down}

    def day(self) -> Instance:
        title, routes = routes_in(self._table, self._day)
        for vehicle, route in routes.items():
            self._read(vehicle, route, title)
        facts, broken_down = self._facts, self._broken_down
        return replace(self._day, facts=facts, pinned=self._pinned, broken_down=broken_down)

    def lines_of(self, error: Contradiction) -> list[int | None]:
        return [
            *(self._lines[visit] for visit in error.visits),
            *self._on_board_lines[error.on_board],
            self._breakdown_lines.get(error.broken_down),
        ]

    def _read(self, vehicle: int, route: Table, title: str) -> None:
        calls, ahead = list[tuple[Fact, int | None]](), list[Goods]()
        times = self._times(route)
        for row, state in enumerate(self._states(route, title, times)):
            own, name = times[row], route.columns[title][row]
            if "time" in own:
                key = "arrived" if "left" in own else _TIME_MEANS.get(state, "left")
                own.setdefault(key, own["time"])
                del own["time"]
            site = NOWHERE if state in (BREAK, BROKE_DOWN) else self._day.sites.find(name)
            if state in (BREAK, BROKE_DOWN, THERE) and not own:
                raise route.error(row, f"{state!r} needs a time", "add a column 'time'")
            if state == BROKE_DOWN:
                self._broken_down[vehicle] = max(own.values())
                self._breakdown_lines[vehicle] = route.lines[row]
            elif state == ON_BOARD:
                if site is not None:
                    ahead.append(site)
                    self._on_board_lines[site].append(route.lines[row])
                elif name and all(map(self._is_order, ahead[1:])):
                    ahead += self._cancelled(route.take([row]), name)
            elif site is None:
                if name.casefold() in map(str.casefold, self._day.vehicle_names):
                    raise self._table.missing("that names any of the day's stops")
                raise missing_stop(route, row, name)
            elif state == FAILED and not self._day.is_stop[site]:
                raise route.error(row, f"{name!r} is a depot, where no delivery can fail")
            else:
                if state == DRIVING:
                    own = {"set_off": own.get("set_off", self._day.now or 0)}
                fact = Fact(vehicle, site, failed=state == FAILED, **own)  # type: ignore[arg-type]
                calls.append((fact, route.lines[row]))
        if ahead or "state" in self._titles:
            calls = self._loaded(vehicle, calls, ahead)
        self._facts += [fact for fact, _ in calls]
        self._lines += [line for _, line in calls]

    def _is_order(self, goods: Goods) -> bool:
        return isinstance(goods, Cancelled) or bool(self._day.is_stop[goods])

    def _cancelled(self, line: Table, name: str) -> list[Cancelled]:
        """The goods of a row that is on board, but is no longer among the day's orders."""
        day, titles = self._day, self._day.sites.load_titles
        if titles and all(load_column(line, title) for title in titles):
            return cancelled_goods(day, line, [name])
        if day.stops.pickup.any() or day.shipments:  # Only then can its amount change a plan.
            columns = " and ".join(map(repr, titles)) or "of loads"
            remedy = f"if it is cancelled but on board, give its amount in a column {columns}"
            raise line.error(0, unknown_names([name], "the day's stops"), remedy)
        return [Cancelled(0, name, (0.0,) * day.stops.units)]

    def _times(self, route: Table) -> list[dict[str, float]]:
        """Each row's times. A state that is a time says that it was done then."""
        titles, columns = {**self._titles}, {**route.columns}
        if (state := titles.pop("state", None)) and "time" not in titles:
            columns[state] = [cell * _is_time(cell) for cell in columns[state]]
            titles["time"] = state
        route = replace(route, columns=columns)
        read = {key: read_moments(route, title, self._day.clock) for key, title in titles.items()}
        return [
            {key: own[row] for key, own in read.items() if not math.isnan(own[row])}
            for row in range(len(route))
        ]

    def _states(self, route: Table, names: str, times: list[dict[str, float]]) -> list[str]:
        """With no state, a row is done, unless it comes after the last of those with times."""
        title, states = self._titles.get("state"), []
        timed = max((row for row, own in enumerate(times) if own), default=len(route))
        for row, name in enumerate(route.columns[names]):
            cell = route.columns[title][row] if title else ""
            if self._day.sites.find(name) is None and _STATES.get(plain(name)) == BREAK:
                state: str | None = BREAK
            elif not cell or _is_time(cell):
                state = DONE if times[row] or (not title and row < timed) else ON_BOARD
            else:
                state = visit_state(cell)
            if state is None:
                remedy = "write done, failed, arrived, on the way, on board, break or broke down"
                raise route.bad_cell(row, title or names, remedy=remedy)
            states.append(state)
        return states

    def _loaded(
        self, vehicle: int, calls: list[tuple[Fact, int | None]], ahead: list[Goods]
    ) -> list[tuple[Fact, int | None]]:
        """Each trip loaded what it served, and the last one also what is on board."""
        day, start = self._day, self._day.vehicles[vehicle].start
        depots = [index for index, row in enumerate(ahead) if not self._is_order(row)]
        ahead = ahead[: next(filter(None, depots), None)]  # A later trip has loaded nothing yet.
        trip: list[Goods] = [
            own for own in ahead if isinstance(own, Cancelled) or day.deliveries([own])
        ]
        rows = [fact.row for fact, _ in calls if not fact.is_break]
        if start != NOWHERE and (rows or trip) and rows[:1] != [start]:
            calls = [(Fact(vehicle, start), None), *calls]
        if start == NOWHERE:
            self._pinned |= {own: vehicle for own in trip if not isinstance(own, Cancelled)}
        for index, (fact, line) in reversed(list(enumerate(calls))):
            if fact.is_break or day.is_stop[fact.row]:
                trip = [*day.deliveries([] if fact.is_break else [fact.row]), *trip]
            elif (trip or index + 1 < len(calls)) and not fact.is_ahead:
                is_start = all(earlier.is_break for earlier, _ in calls[:index])
                if is_start or fact.row == day.vehicles[vehicle].reload:
                    calls[index], trip = (fact.having(trip), line), []
        return calls


def _column_of_mishaps(table: Table) -> str | None:
    """A column of states under any title, if passing over it would hide what went wrong."""
    for title in table.unused:
        states = {visit_state(cell) for cell in table.columns[title] if cell}
        if None not in states and states & {FAILED, BROKE_DOWN}:
            return title
    return None


def _is_time(cell: str) -> bool:
    return bool(minutes(cell)) or (":" in cell and is_dated(cell))


def visit_state(cell: str) -> str | None:
    if (is_done := answer(cell)) is not None:
        return DONE if is_done else ON_BOARD
    return _STATES.get(plain(cell)) or _OF_ORDERS.get(state_of(cell) or State.WITHDRAWN)
