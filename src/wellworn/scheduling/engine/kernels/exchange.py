"""The one move: two blocks of consecutive jobs change places, on one line or between two.

With an empty block it is a relocation, on one line it is Or-opt or the 3-exchange of Gambardella
and Dorigo (2000), and between lines it is the cross-exchange. No block is ever reversed.

Most moves are turned down in constant time. Shifting a block costs at least its slope times the
delay, as tardiness is convex. Only a move that passes this bound is walked through job by job,
and only one that passes that too is made, after which `Solution` has its true cost.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY

from wellworn.scheduling.engine.kernels.solution import Solution


class Exchange:
    x: Any
    y: Any
    """The two blocks, which must not overlap."""
    cursor: Any
    """The last job of the line that is being put together, its end, and the cost so far."""

    def __init__(self, solution: Solution) -> None:
        self.solution, self.data = solution, solution.data
        self.nodes, self.lines, self.order = solution.nodes, solution.lines, solution.order

    def may_cost_less(self, limit: float) -> bool:
        """Whether the move is allowed, and seems to add less than `limit` to the energy."""
        if self.x.line == self.y.line and self.y.stop <= self.x.first:
            self.x, self.y = self.y, self.x
        if self._change(True) > limit or not self.keeps_precedence():
            return False
        return not self.solution.is_timed or self._change(False) <= limit

    def apply(self) -> None:
        x, y = cython.address(self.x), cython.address(self.y)
        self.solution.exchange(x.line, x.first, x.stop, y.line, y.first, y.stop)

    def undo(self) -> None:
        """The same move, on the blocks where they now are."""
        x, y = cython.address(self.x), cython.address(self.y)
        growth = (y.stop - y.first) - (x.stop - x.first)
        x.stop += growth
        if x.line == y.line:
            y.first += growth
        else:
            y.stop -= growth
        self.apply()

    def _change(self, is_bound: bool) -> float:
        """The change of the energy, if the lines that the move does not touch kept their times."""
        x, y = cython.address(self.x), cython.address(self.y)
        at = cython.address(self.cursor)
        at.cost = 0
        if x.line != y.line and not (self._is_allowed(x, y.line) and self._is_allowed(y, x.line)):
            return INFINITY
        self._begin(at, x)
        self._append(at, y.line, y.first, y.stop, is_bound, True)
        if x.line == y.line:
            self._append(at, x.line, x.stop, y.first, is_bound, False)
        else:
            self._finish(at, x.stop, is_bound)
            self._begin(at, y)
        self._append(at, x.line, x.first, x.stop, is_bound, True)
        self._finish(at, y.stop, is_bound)
        return at.cost

    def _begin(self, cursor: Any, block: Any) -> None:
        cursor.node = cython.address(self.nodes[self.order[block.line, block.first - 1]])
        cursor.line, cursor.time, cursor.spell = block.line, cursor.node.end, cursor.node.spell

    def _finish(self, cursor: Any, first: int, is_bound: bool) -> None:
        self._append(cursor, cursor.line, first, self.lines[cursor.line].size, is_bound, False)
        if self.solution.has_end_costs:
            cursor.cost += self.solution.end_cost(cursor.line, cursor.time)
            cursor.cost -= self.solution.end_cost(cursor.line, self.solution.last(cursor.line).end)

    def _append(
        self, cursor: Any, line: int, first: int, stop: int, is_bound: bool, is_moved: bool
    ) -> None:
        """Run a block of the current plan next."""
        if first == stop:
            return
        node = cython.address(self.nodes[self.order[line, first]])
        changeover = self.data.changeovers[cursor.node.setup, node.setup]
        cursor.cost += self.solution.prices.changeovers * changeover - node.arc_cost
        if self.solution.has_surcharges:
            cursor.cost += self.solution.surcharge(cursor.node, node, changeover)
        if line != cursor.line or not is_bound:
            self._walk(cursor, line, first, stop, changeover, is_moved and not is_bound)
        elif self.solution.is_timed:
            self._shift(cursor, line, first, stop, changeover, is_moved)
        cursor.node = cython.address(self.nodes[self.order[line, stop - 1]])

    def _shift(
        self, cursor: Any, line: int, first: int, stop: int, changeover: float, is_moved: bool
    ) -> None:
        """The least that the block's delay costs. Waiting within it absorbs some."""
        head = cython.address(self.nodes[self.order[line, first]])
        tail = cython.address(self.nodes[self.order[line, stop - 1]])
        delay, slope = cursor.time + changeover - head.arrival, head.slope
        if is_moved:  # It leaves behind any pause in the hours that held it up.
            delay -= head.start - max(head.arrival, head.ready)
        waited = tail.waited - head.waited + max(head.ready - head.arrival, 0.0)
        cursor.spell = tail.spell
        if waited > 0:
            cursor.time = tail.end + max(delay - waited, 0.0)
        else:
            cursor.time = tail.end + delay
            if stop < self.lines[line].size:
                slope -= self.nodes[self.order[line, stop]].slope
        cursor.cost += slope * delay
        if delay > 0 and tail.end <= tail.due:  # The last job may become late.
            cursor.cost += (
                self.solution.prices.tardiness * tail.weight * max(cursor.time - tail.due, 0.0)
            )

    def _walk(
        self, cursor: Any, line: int, first: int, stop: int, changeover: float, is_moved: bool
    ) -> None:
        time, spell, cost = cursor.time, cursor.spell, 0.0
        lengths = cython.address(self.data.lengths[cursor.line, 0])
        price = self.solution.prices.tardiness
        is_moved &= self.data.has_cross_links
        for place in range(first, stop):
            job = self.order[line, place]
            node = cython.address(self.nodes[job])
            changeover = node.changeover if place > first else changeover
            ready = self._ready_on(job, cursor.line) if is_moved else node.ready
            end = max(time + changeover, ready) + lengths[job]
            if end > self.data.closes[spell]:
                cursor.time, cursor.spell = time, spell
                start, later = cython.address(cursor.time), cython.address(cursor.spell)
                end = self.data.earliest_end(job, cursor.line, changeover, ready, start, later)
                spell = cursor.spell
            time = end
            if time == node.end and line == cursor.line:  # The rest of the block keeps its times.
                node = cython.address(self.nodes[self.order[line, stop - 1]])
                time, spell, stop = node.end, node.spell, place
                break
            cost += (
                price * node.weight * (max(time - node.due, 0.0) - max(node.end - node.due, 0.0))
            )
            cost += node.pull * (time - node.end)
            if is_moved:
                cost += self._held_up(job, cursor.line, time)
            if self.data.has_habit:
                cost += self.solution.prices.habit_penalty * (
                    self.data.line_penalties[job, cursor.line] - self.data.line_penalties[job, line]
                )
        cursor.time, cursor.spell, cursor.cost = time, spell, cursor.cost + cost
        self.solution.work += stop - first

    def _ready_on(self, job: int, line: int) -> float:
        node = cython.address(self.nodes[job])
        ready = node.release
        for link in range(node.first_before, node.first_after):
            earlier = cython.address(self.nodes[self.data.linked[link]])
            if earlier.line != line:
                ready = max(ready, earlier.end)
        return ready

    def _held_up(self, job: int, line: int, end: float) -> float:
        """What it costs that successors on other lines now wait, apart from those of its pull."""
        node, cost = cython.address(self.nodes[job]), 0.0
        for link in range(node.first_after, node.last_after):
            later = cython.address(self.nodes[self.data.linked[link]])
            if (
                later.line != line
                and later.start < end
                and not later.arrival < later.ready == node.end
            ):
                cost += later.push * (end - later.start)
        return cost

    def _is_allowed(self, block: Any, line: int) -> bool:
        for place in range(block.first, block.stop):
            if not self.data.can_make[line, self.order[block.line, place]]:
                return False
        return True

    def keeps_precedence(self) -> bool:
        """Whether no job would come before a predecessor on its own line."""
        x, y = cython.address(self.x), cython.address(self.y)
        if not self.data.has_precedences:
            return True
        if x.line == y.line:
            return not (
                self._has_link(y.line, y.first, y.stop, False, x.line, x.first, y.first)
                or self._has_link(x.line, x.first, x.stop, True, x.line, x.stop, y.first)
            )
        return not (
            self._has_link(x.line, x.first, x.stop, False, y.line, y.stop, self.data.jobs + 1)
            or self._has_link(x.line, x.first, x.stop, True, y.line, 0, y.first)
            or self._has_link(y.line, y.first, y.stop, False, x.line, x.stop, self.data.jobs + 1)
            or self._has_link(y.line, y.first, y.stop, True, x.line, 0, x.first)
        )

    def _has_link(
        self, line: int, first: int, stop: int, is_forward: bool, other: int, low: int, high: int
    ) -> bool:
        """Whether a block has a successor, or a predecessor, in a range of a line's places."""
        if low == high:
            return False
        for place in range(first, stop):
            node = cython.address(self.nodes[self.order[line, place]])
            self.solution.work += 1
            for link in range(
                node.first_after if is_forward else node.first_before,
                node.last_after if is_forward else node.first_after,
            ):
                linked = cython.address(self.nodes[self.data.linked[link]])
                if linked.line == other and low <= linked.place < high:
                    return True
        return False
