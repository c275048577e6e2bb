"""Room for corrections with no search: each is made in turn, and others leave its lane."""

from collections.abc import Iterator, Sequence

import numpy as np

from wellworn.plans.corrections import Plan, Rules, lanes_in, lanes_of
from wellworn.plans.violation import broken_rules

CHECKED_ROWS, LEAST_CHECKS = 200_000, 60
"""In all the plans that are tried, so that a large day stays quick."""
MOST_HOSTS = 8
TOLERANCE = 1e-9


def as_many_as_fit(rules: Rules, plan: Plan) -> Plan:
    """The plan with one correction after another, the latest first, each if it breaks no rule."""
    maker, broken = _RoomMaker(rules), sorted(rules.broken(plan))
    for row in sorted(broken, key=lambda row: rules.of_row[row].made, reverse=True):
        if maker.checks_left <= 0:
            break
        lanes, lane = lanes_of(plan, rules.size), rules.lanes[row]
        if lanes[row] not in lanes_in(lane):
            if len(lanes_in(lane)) > 1:
                lane = int(lanes_of(rules.with_row(plan, row, lane), rules.size)[row])
            rows = [own for own in rules.companions(row) if lanes[own] == lanes[row]]
            moved = maker.with_room(plan, rows, int(lanes[row]), lane)
            plan = plan if rules.new_faults(plan, moved) else moved
    return plan


class _RoomMaker:
    def __init__(self, rules: Rules) -> None:
        self._rules, self.checks_left = rules, max(CHECKED_ROWS // rules.size, LEAST_CHECKS)

    def with_room(self, plan: Plan, rows: Sequence[int], origin: int, lane: int) -> Plan:
        """The plan with those rows in that lane, and as few others sent away as it takes."""
        allowed = self._excess(plan) + TOLERANCE
        plan = self._moved(plan, rows, lane)
        if self._excess(plan) <= allowed:
            return plan
        free = [own for own in self._free(plan, lane) if rows[0] not in own]
        if self._excess(_without(plan, lane, [row for own in free for row in own])) > allowed:
            return plan
        while free and self.checks_left > 0 and self._excess(plan) > allowed:
            excesses = []
            for own in free:
                excesses.append(self._excess(_without(plan, lane, own)))
                if excesses[-1] <= allowed or self.checks_left <= 0:
                    break
            leaving, most = free.pop(int(np.argmin(excesses))), min(excesses) + TOLERANCE
            tries = (self._moved(plan, leaving, own) for own in self._hosts(plan, leaving, origin))
            plan = next((own for own in tries if self._excess(own) <= most), plan)
        return plan

    def _free(self, plan: Plan, lane: int) -> Iterator[list[int]]:
        """The groups of rows of a lane that no correction holds there."""
        rules, route = self._rules, plan[lane][self._rules.fixed(lane) :].tolist()
        for group in dict.fromkeys(tuple(rules.companions(row)) for row in reversed(route)):
            rows = [row for row in route if row in group]
            if rows and all(lane not in lanes_in(rules.lanes.get(row, -1)) for row in rows):
                yield rows

    def _hosts(self, plan: Plan, rows: Sequence[int], origin: int) -> list[int]:
        """The other lanes that may take these rows: the one that was left, then the emptiest."""
        rules = self._rules
        lanes = range(min(len(plan) + 1, rules.lane_count))
        sizes = [*map(len, plan), 0]
        hosts = [
            lane
            for lane in sorted(lanes, key=lambda lane: (lane != origin, sizes[lane]))
            if not (sizes[lane] and rows[0] in plan[lane]) and not rules.obstacle(rows[0], lane)
        ]
        return hosts[:MOST_HOSTS]

    def _moved(self, plan: Plan, rows: Sequence[int], lane: int) -> Plan:
        for row in rows:
            plan = self._rules.with_row(plan, row, lane)
        return plan

    def _excess(self, plan: Plan) -> float:
        self.checks_left -= 1
        return sum(fault.amount or 1 for fault in broken_rules(self._rules.faults(plan)))


def _without(plan: Plan, lane: int, rows: Sequence[int]) -> Plan:
    return [*plan[:lane], plan[lane][~np.isin(plan[lane], rows)], *plan[lane + 1 :]]
