"""A written plan that was being followed: the facts that it carries, and what it did since."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from wellworn.core.errors import InputError, option
from wellworn.routing.day.advancing import facts_until, on_other_days, timed
from wellworn.routing.day.resuming import resumed
from wellworn.routing.formats.fact_columns import written_facts
from wellworn.routing.formats.loaded_amounts import cancelled_goods, check_amounts
from wellworn.routing.formats.order_names import has_orders, order_cells
from wellworn.routing.formats.plan_order import left_out
from wellworn.routing.formats.stop_columns import ORDER, STATE
from wellworn.routing.formats.visit_table import FAILED, missing_stop, routes_in
from wellworn.routing.formats.windows import parse_span, read_times
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan, Route, TakenBreak, Timetable
from wellworn.routing.model.progress import Cancelled, Fact, Goods
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.model.visits import (
    Contradiction,
    Visit,
    at_time,
    with_facts,
    without_cancelled,
)
from wellworn.tables.table import Table
from wellworn.tables.titles import folded

ENDS = ("start", "end")
ROUNDING = 0.501
"""A plan's times are whole minutes. One that is no further from the exact time stands for it."""


class FollowedPlan:
    def __init__(self, table: Table, day: Instance) -> None:
        self._table, self._day = table, day
        self._title, self._routes = routes_in(table, day)
        self._lines: list[int | None] = []
        """The table's line for each fact that it carries."""
        self.plan: Plan = [IDLE] * (max(self._routes, default=-1) + 1)
        for vehicle, route in self._routes.items():
            kind, rows = day.vehicles[vehicle], self._rows(route)
            roles = route.columns["role"]
            between = (row for row, role in zip(rows, roles, strict=True) if role not in ENDS)
            known = np.array([row for row in between if row is not None], np.int32)
            self.plan[vehicle] = known[day.is_stop[known] | (known == kind.reload)]

    def day(self) -> Instance:
        day, table = self._day, self._table
        until = max(day.broken_down.values(), default=None) if day.now is None else day.now
        if until is None or not {"arrival", "departure"} <= table.columns.keys():
            raise InputError(
                f"to tell what is done in a written plan, it needs times, and {option('now')}"
            )
        stated = self._as_written()
        instance = resumed(stated)
        schedule = timed(instance, self.plan, day, until)
        halted = on_other_days(day)
        routes = [
            self._as_timed(r, instance, halted.get(r.vehicle, until)) for r in schedule.routes
        ]
        halted |= {v: min(time, halted.get(v, until)) for v, time in day.broken_down.items()}
        facts = facts_until(stated, instance, schedule._replace(routes=routes), until, halted)
        facts = list(map(self._as_marked, filter(self._is_wanted, facts)))
        for vehicle in self._routes:
            if vehicle not in stated.broken_down:
                self._add_cancelled(facts, stated, vehicle, halted.get(vehicle, until))
        if not (day.stops.units or day.orders or any(k.reload != NOWHERE for k in day.types)):
            facts = [fact._replace(loaded=None) for fact in facts]  # These are service calls.
        broken_down = {**stated.broken_down, **day.broken_down}
        day = replace(day, facts=facts, now=until, broken_down=broken_down)
        check_amounts(day, self.plan, self._named_parts())
        return day

    def _named_parts(self) -> Iterator[tuple[Table, Sequence[str]]]:
        """Each route, and what is left out, with the names of today's stops or orders."""
        for route in self._routes.values():
            # Version 0.2 wrote one row for all of a customer's lines, with the sum of their loads.
            counts = Counter(places := [route.place(row) for row in range(len(route))])
            route = route.take([row for row, place in enumerate(places) if counts[place] == 1])
            yield route, route.columns[self._title]
        rest = self._table.take(sorted(left_out(self._table)))
        yield rest, order_cells(rest, ORDER if has_orders(rest) else "name")

    def lines_of(self, error: Contradiction) -> list[int | None]:
        return [self._lines[visit] for visit in error.visits if visit < len(self._lines)]

    def _rows(self, route: Table) -> list[int | None]:
        return list(map(self._day.sites.find, route.columns[self._title]))

    def _as_written(self) -> Instance:
        """Today's stops, with the facts and the time of the day on which the plan was made."""
        day, table, visits = self._day, self._table, list[Visit]()
        head, written = written_facts(table)
        for row, said in written:
            for visit in without_cancelled([self._with_amounts(said)], day.sites.texts):
                if visit.stop is not None and day.sites.find(visit.stop) is None:
                    raise missing_stop(table, row, str(visit.stop))
                visits.append(visit)
                self._lines.append(table.lines[row])
        times = DayTimes()
        week = day.week and replace(day.week, is_today_stated=False)
        week = week.on(head["day"]) if week and "day" in head else week
        earlier = replace(day, now=None, pinned={}, broken_down={}, week=week)
        earlier = at_time(earlier, head.get("now"), times)
        return with_facts(earlier, visits, head.get("broken_down"), times)

    @cached_property
    def _cancelled(self) -> dict[str, Cancelled]:
        """The goods of the plan's orders that the day no longer has."""
        parts = (cancelled_goods(self._day, *own) for own in self._named_parts())
        return {own.name: own for part in parts for own in part}

    def _with_amounts(self, visit: Visit) -> Visit:
        if visit.loaded is None or not isinstance(visit.amounts or {}, Mapping):
            return visit
        amounts = {name: own.amounts for name, own in self._cancelled.items()}
        return replace(visit, amounts=amounts | {**(visit.amounts or {})})

    def _add_cancelled(
        self, facts: list[Fact], stated: Instance, vehicle: int, until: float
    ) -> None:
        """Give a trip that has left since the plan was made the goods of its cancelled orders.

        Only the trip of the first of those can have left, as that order was not reached.
        """
        day, route = self._day, self._routes[vehicle]
        if None not in (rows := self._rows(route)):
            return
        depots = [n for n, row in enumerate(rows) if row is not None and not day.is_stop[row]]
        if not (trip := bisect(depots, rows.index(None))):
            return
        first, last = [*depots, len(rows)][trip - 1 : trip + 1]
        arrivals, departures = (read_times(route, t, day.clock) for t in ("arrival", "departure"))
        known = [stated.facts[n] for n in _depot_calls(day, stated.facts, vehicle)[trip - 1 :]]
        if known and known[0].loaded is not None:
            return
        calls = _depot_calls(day, facts, vehicle)[trip - 1 :]
        if not calls or facts[calls[0]].loaded is None:  # It may have had no other order.
            if not departures[first] < until or (first and not calls):
                return
            if arrivals[row := rows.index(None)] <= until:
                raise missing_stop(route, row, route.columns[self._title][row])
            if not calls:
                calls.append(len(facts))
                facts.append(Fact(vehicle, day.vehicles[vehicle].start))
            left = max([float(departures[first]), *facts[calls[0]].times])
            facts[calls[0]] = facts[calls[0]].estimating(left=left)
        call, names = facts[calls[0]], route.columns[self._title]
        planned: list[Goods | None] = [
            self._cancelled.get(names[n], rows[n]) for n in range(first, last)
        ]
        goods = [own for own in planned if isinstance(own, Cancelled) or own in call.goods]
        facts[calls[0]] = call.having([*dict.fromkeys(goods + call.goods)])

    def _as_timed(self, route: Route, instance: Instance, until: float) -> Route:
        """The route with the plan's own times, where today's orders would give others."""
        exact, table = route.timetable, self._routes.get(route.vehicle)
        if table is None or exact is None:
            return route
        clock, nothing = instance.clock, [""] * len(table)
        columns = replace(table, columns={"waiting": nothing, **table.columns})
        arrivals, waits, departures = (
            read_times(columns, table.use(title, title), clock)
            for title in ("arrival", "waiting", "departure")
        )
        written = np.column_stack((arrivals, arrivals + np.nan_to_num(waits), departures))
        rows = self._rows(table)
        known = rows.index(None) if None in rows else len(rows)
        if known < len(rows) and arrivals[known] <= until:
            raise missing_stop(table, known, table.columns[self._title][known])
        if rows[:known] != route.visits[:known].tolist() or not (np.diff(departures) >= 0).all():
            return route  # Rows were moved, so their times are no longer the plan's.
        times, slack = (
            np.column_stack(exact[:3]),
            np.multiply([1, 2, 1], ROUNDING) if clock else 1e-6,
        )
        is_other = np.abs(written[:known] - times[:known]) > slack
        if known == len(rows) and not is_other.any():
            return route
        before = times[known - 1, 2]
        times[:known] = np.where(is_other, written[:known], times[:known])
        # What follows a cancelled stop has not been reached.
        times[known:] += times[known - 1, 2] - before if known == len(rows) else math.inf
        times = np.maximum.accumulate(times.ravel()).reshape(-1, 3)
        breaks = _written_breaks(table, exact) if clock else exact.breaks
        reached, started, left = times.T.tolist()
        return route._replace(timetable=Timetable(reached, started, left, breaks, 0))

    def _is_wanted(self, fact: Fact) -> bool:
        """Whether a fact is no drive that was in truth to a stop that is cancelled."""
        if not fact.is_ahead or fact.vehicle not in self._routes:
            return True
        rows = self._rows(route := self._routes[fact.vehicle])
        if None not in rows:
            return True
        first = rows.index(None)
        left = read_times(route, "departure", self._day.clock)[first - 1]
        return bool(fact.times[0] < left - ROUNDING)

    def _as_marked(self, fact: Fact) -> Fact:
        """A visit has failed if the planner wrote that as its state."""
        route = self._routes.get(fact.vehicle)
        if route is None or STATE not in route.columns or fact.is_ahead or fact.is_break:
            return fact
        states = dict(zip(route.columns[self._title], route.columns[STATE], strict=True))
        state = folded(states.get(self._day.sites.texts[fact.row], ""))
        return fact._replace(failed=bool(self._day.is_stop[fact.row]) and state == FAILED)


def _depot_calls(day: Instance, facts: Sequence[Fact], vehicle: int) -> list[int]:
    """The places among the facts of a vehicle's calls at depots."""
    return [
        number
        for number, own in enumerate(facts)
        if own.vehicle == vehicle and not (own.is_break or own.is_ahead or day.is_stop[own.row])
    ]


def _written_breaks(table: Table, exact: Timetable) -> list[TakenBreak]:
    breaks = []
    for after, cell in enumerate(table.columns.get("break", ())):
        for text in filter(None, cell.split("; ")):
            start, end = parse_span(text, clock=True)
            same = (own for own in exact.breaks if abs(own.start - start) <= ROUNDING)
            breaks.append(next(same, TakenBreak(after, start, end - start)))
    return breaks
