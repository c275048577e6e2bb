"""The current plan: each line's order, its timetable, and what a delay of each job would cost.

After a change, times are mended by label correcting in the order of time: a line is timed from its
first changed place on, and a job that moves marks its successors on other lines. Lines that wait
for each other never settle, which is how a deadlock shows.

The slopes are a subgradient of the cost, which is convex in every delay. They let `Exchange`
bound the cost of shifting a whole block in constant time.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, nextafter
from cython.cimports.libc.string import memmove
from numpy.typing import NDArray

from wellworn.scheduling.engine.kernels.shop_data import ShopData

CLEAN = 1 << 30


class Solution:
    """The current plan, whose `energy` is the sum of its `costs` at their `prices`.

    The makespan is priced as the time by which each line passes `horizon`, so that all the lines
    near the longest feel it. A fault is a forbidden changeover, a job that ends past its line's
    hours, or each `overtime_unit` by which a line passes them.
    """

    costs: Any
    work: int

    def __init__(self, data: ShopData, overtime_unit: float) -> None:
        self.data, self.nodes, self.lines = data, data.nodes, data.lines
        self.order = np.zeros((data.line_count, data.jobs + 2), np.int32)
        self.spare = np.zeros(data.jobs + 1, np.int32)
        self.overtime_unit, self.is_timed = overtime_unit, True
        self.has_surcharges = data.forbidden_time < INFINITY
        for line in range(data.line_count):
            self.order[line, 0], self.lines[line].size = data.jobs + line, 1
            self.lines[line].dirty = CLEAN

    def load(self, jobs: NDArray[np.int32], counts: NDArray[np.int32]) -> None:
        """Take a plan with no deadlock: so many of the jobs for each line in turn."""
        at = 0
        for line in range(self.data.line_count):
            self.lines[line].size = counts[line] + 1
            for place in range(1, counts[line] + 1):
                self.order[line, place], self.nodes[jobs[at]].line = jobs[at], line
                self.nodes[jobs[at]].start = self.nodes[jobs[at]].end = 0
                at += 1
            self.lines[line].dirty = CLEAN
        for line in range(self.data.line_count):
            self._relink(line, 1, 0)
        for at in range(self.data.jobs):
            self._update_ready(at)
        self.settle(False)
        self.update_slopes()

    def set_prices(self, prices: Any, horizon: float) -> None:
        self.prices, self.horizon = prices, horizon
        self.has_surcharges |= self.data.has_habit
        self.has_end_costs = prices.makespan > 0
        for line in range(self.data.line_count):
            self.has_end_costs |= self.lines[line].close < INFINITY
            self._relink(line, 1, 0)
        self.is_timed = self.has_end_costs or prices.tardiness > 0
        self.settle(False)
        self.update_slopes()

    def surcharge(self, before: Any, node: Any, changeover: float) -> float:
        """What a change costs beside its time."""
        cost = self.prices.faults if changeover >= self.data.forbidden_time else 0.0
        if self.data.has_habit:
            cost += (
                self.prices.habit_penalty * self.data.order_penalties[before.family, node.family]
            )
        return cost

    def end_cost(self, line: int, end: float) -> float:
        cost = self.prices.makespan * max(end - self.horizon, 0.0)
        if end > self.lines[line].close:
            cost += self.prices.faults * (end - self.lines[line].close) / self.overtime_unit
        return cost

    def last(self, line: int) -> Any:
        return cython.address(self.nodes[self.order[line, self.lines[line].size - 1]])

    def exchange(
        self, line: int, first: int, stop: int, other: int, other_first: int, other_stop: int
    ) -> None:
        """Exchange two blocks. Either may be empty, and on one line the first is earlier."""
        length, other_length = stop - first, other_stop - other_first
        own, others = cython.address(self.order[line, 0]), cython.address(self.order[other, 0])
        spare = cython.address(self.spare[0])
        if line == other:
            between = other_first - stop
            self._copy(spare, own + first, length + between)
            self._copy(own + first, own + other_first, other_length)
            self._copy(own + first + other_length, spare + length, between)
            self._copy(own + other_stop - length, spare, length)
            self._relink(line, first, 0)
            return
        self._copy(spare, own + first, length)
        self._copy(own + first + other_length, own + stop, self.lines[line].size - stop)
        self._copy(own + first, others + other_first, other_length)
        self._copy(
            others + other_first + length, others + other_stop, self.lines[other].size - other_stop
        )
        self._copy(others + other_first, spare, length)
        self.lines[line].size += other_length - length
        self.lines[other].size += length - other_length
        self._relink(line, first, 0)
        self._relink(other, other_first, length)
        if self.data.has_cross_links:
            self._relink(line, first, other_length)

    def _copy(self, target: Any, source: Any, count: int) -> None:
        memmove(target, source, count * cython.sizeof(cython.int))

    def _relink(self, line: int, first: int, moved: int) -> None:
        """Mend all but the times from this place on. So many jobs there came from another line."""
        previous = cython.address(self.nodes[self.order[line, first - 1]])
        for place in range(first, self.lines[line].size):
            job = self.order[line, place]
            node = cython.address(self.nodes[job])
            node.line, node.place = line, place
            node.changeover = self.data.changeovers[previous.setup, node.setup]
            node.arc_cost = self.prices.changeovers * node.changeover
            node.changeovers = previous.changeovers + node.changeover
            if self.has_surcharges:
                node.arc_cost += self.surcharge(previous, node, node.changeover)
                node.forbidden = previous.forbidden + (node.changeover >= self.data.forbidden_time)
            if self.data.has_habit:
                node.habit_penalty = previous.habit_penalty + self.data.line_penalties[job, line]
                node.habit_penalty += self.data.order_penalties[previous.family, node.family]
            previous = node
        self.lines[line].dirty = min(self.lines[line].dirty, first)
        self.work += self.lines[line].size - first
        if self.data.has_cross_links:
            for place in range(first, first + moved):
                node = cython.address(self.nodes[self.order[line, place]])
                self._update_ready(self.order[line, place])
                for link in range(node.first_after, node.last_after):
                    self._update_ready(self.data.linked[link])

    def _update_ready(self, job: int) -> None:
        node = cython.address(self.nodes[job])
        ready = node.release
        for link in range(node.first_before, node.first_after):
            earlier = cython.address(self.nodes[self.data.linked[link]])
            if earlier.line != node.line:
                ready = max(ready, earlier.end)
        if ready != node.ready and max(ready, node.ready) > node.arrival:
            self.lines[node.line].dirty = min(self.lines[node.line].dirty, node.place)
        node.ready = ready
        self.work += 1 + node.first_after - node.first_before

    def settle(self, may_deadlock: bool) -> bool:
        """Mend the times and the costs. False if that takes so long that it may never end."""
        visits = 0
        while True:
            earliest, soonest, then = -1, INFINITY, INFINITY
            for line in range(self.data.line_count):
                if self.lines[line].dirty != CLEAN:
                    time = self.nodes[self.order[line, self.lines[line].dirty - 1]].end
                    if time < soonest:
                        earliest, soonest, then = line, time, soonest
                    else:
                        then = min(then, time)
            if earliest < 0:
                self._add_up()
                return True
            visits += self._retime(earliest, then if self.data.has_cross_links else INFINITY)
            self.work += self.data.line_count
            if may_deadlock and visits > 3 * self.data.jobs + 20:
                return False

    def _retime(self, line: int, until: float) -> int:
        """Time the line's jobs until another line is due, and count them."""
        state = cython.address(self.lines[line])
        first = place = state.dirty
        previous = cython.address(self.nodes[self.order[line, place - 1]])
        spell, state.dirty, state.is_stale = previous.spell, CLEAN, True
        while place < state.size:
            if previous.end > until and place > first + 8:
                state.dirty = place
                break
            job = self.order[line, place]
            node = cython.address(self.nodes[job])
            node.arrival = previous.end + node.changeover
            node.start = max(node.arrival, node.ready)
            end = node.start + self.data.lengths[line, job]
            if end > self.data.closes[spell]:
                node.start, start = previous.end, cython.address(node.start)
                end = self.data.earliest_end(
                    job, line, node.changeover, node.ready, start, cython.address(spell)
                )
            node.spell = spell
            if self.data.has_cross_links and end == node.start:  # So that no cycle takes no time.
                end = nextafter(end, INFINITY)
            has_moved, node.end = end != node.end, end
            node.waited = previous.waited + max(node.ready - node.arrival, 0.0)
            node.tardiness = previous.tardiness + node.weight * max(end - node.due, 0.0)
            if self.data.has_cross_links and has_moved:
                for link in range(node.first_after, node.last_after):
                    if self.nodes[self.data.linked[link]].line != line:
                        self._update_ready(self.data.linked[link])
            previous, place = node, place + 1
        self.work += place - first
        return place - first + 1

    def _add_up(self) -> None:
        costs = cython.address(self.costs)
        costs.tardiness = costs.changeovers = costs.makespan = costs.habit_penalty = (
            costs.faults
        ) = 0
        self.energy = 0
        for line in range(self.data.line_count):
            last = self.last(line)
            costs.tardiness += last.tardiness
            costs.changeovers += last.changeovers
            costs.habit_penalty += last.habit_penalty
            costs.makespan = max(costs.makespan, last.end if last.place else last.start)
            # Counting the jobs past the hours makes the plan that is left the fullest.
            faults, place = last.forbidden, last.place
            while self.nodes[self.order[line, place]].end > self.lines[line].close:
                faults, place = faults + 1, place - 1
            costs.faults += faults
            costs.faults += max(last.end - self.lines[line].close, 0.0) / self.overtime_unit
            self.energy += self.end_cost(line, last.end) + self.prices.faults * faults
        self.energy += (
            self.prices.tardiness * costs.tardiness
            + self.prices.habit_penalty * costs.habit_penalty
        )
        self.energy += self.prices.changeovers * costs.changeovers

    def update_slopes(self) -> None:
        for line in range(self.data.line_count):
            if self.lines[line].is_stale and self.is_timed:
                self._update_slopes(line)

    def _update_slopes(self, line: int) -> None:
        """Set the slopes, backwards along the line. A job that waits to be ready absorbs a delay.

        A pause in the hours does not: on average, what is pushed past its start comes out behind.
        """
        slope = 0.0
        end_slope = self.prices.makespan * (self.last(line).end > self.horizon)
        if self.last(line).end > self.lines[line].close:
            end_slope += self.prices.faults / self.overtime_unit
        for place in range(self.lines[line].size - 1, 0, -1):
            node = cython.address(self.nodes[self.order[line, place]])
            if self.data.has_cross_links:
                node.pull = 0
                for link in range(node.first_after, node.last_after):
                    later = cython.address(self.nodes[self.data.linked[link]])
                    if later.line != line and later.arrival < later.ready == node.end:
                        node.pull += later.push
            slope += node.pull + (self.prices.tardiness * node.weight if node.end > node.due else 0)
            node.push = slope + end_slope
            if node.ready > node.arrival:
                slope = end_slope = 0
            node.slope = slope
        self.lines[line].is_stale = False
        self.work += self.lines[line].size
