"""Tabu search on the critical path, for the makespan of a flexible job shop.

Each step takes one longest path, and makes the move of one of its operations that seems best.
On its own line, an operation goes to an end of its block, or from there into it (N7 of Zhang, Li,
Guan and Rao, 2007), judged as by Balas and Vazacopoulos (1998). On another line, it may take any
place that surely makes no cycle (Mastrolilli and Gambardella, 2000).

It is tabu for a while to put two operations back in their order, or one back on its line.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.core.kernels.rng import Rng
from wellworn.scheduling.engine.kernels.shop_graph import ShopGraph

PAIRS = 1 << 16
"""Pairs of operations share so many entries of the tabu list."""
TABU = 1e30


class CriticalPath:
    """The best plan since `start_from` has the `best` makespan, and these `starts` and `lines`."""

    work: int

    def __init__(self, graph: ShopGraph, rng: Rng, tuning: Any) -> None:
        self.graph, self.data, self.rng, self.vertices = graph, graph.data, rng, graph.vertices
        self.path, self.lines = np.zeros((2, graph.count), np.int32)
        self.starts = np.zeros(graph.count)
        self.pair_tabu = np.zeros(PAIRS, np.int64)
        self.line_tabu = np.zeros((graph.count, self.data.line_count), np.int64)
        self.tenure, self.line_tenure = tuning.tenure, tuning.line_tenure
        self.path_tenure, self.load_price, self.steps = tuning.path_tenure, 0.0, 0

    def start_from(self, order: Any, lines: Any) -> None:
        self.graph.load(order, lines)
        self.steps += 1_000_000  # So that nothing is tabu.
        self._keep()

    def run(self, work: int) -> None:
        with cython.nogil:
            work += self.work
            while self.work < work:
                self.steps += 1
                self.work += self.graph.count // 3 + 10
                self._find_path()
                self._choose()
                if self.lowest < INFINITY:
                    self._make_move()
                if self.graph.makespan < self.best:
                    self._keep()

    def _changeover(self, before: int, after: int) -> float:
        """The graph's. A call into another module is never inlined, so most shops skip it."""
        return self.graph.changeover(before, after) if self.graph.has_changeovers else 0

    def _keep(self) -> None:
        self.best = self.graph.makespan
        for operation in range(self.graph.count):
            vertex = cython.address(self.vertices[operation])
            self.starts[operation], self.lines[operation] = vertex.end - vertex.length, vertex.line

    def _find_path(self) -> None:
        """A longest path, from its end back. Where paths meet, either is taken at random."""
        operation, found = 0, 0
        for line in range(self.data.line_count):
            last = self.graph.sequences[line, self.graph.sizes[line]]
            if last < self.graph.count and self.vertices[last].end == self.graph.makespan:
                found += 1
                operation = operation if self.rng.below(found) else last
        self.size = 0
        while operation < self.graph.count:
            self.path[self.size], self.size = operation, self.size + 1
            vertex = cython.address(self.vertices[operation])
            free = self.vertices[vertex.before].end + self._changeover(vertex.before, operation)
            if free > vertex.ready or (free == vertex.ready and self.rng.below(2)):
                operation = vertex.before
            elif vertex.ready > vertex.release:
                operation = vertex.previous
            else:
                break

    def _choose(self) -> None:
        self.lowest, self.ties, last = INFINITY, 0, 0
        for index in range(self.size):
            vertex = cython.address(self.vertices[self.path[index]])
            step = cython.address(self.data.steps[self.path[index]])
            for option in range(step.first_option, step.last_option):
                if self.data.options[option] != vertex.line:
                    self._weigh_line(self.path[index], self.data.options[option])
            last = max(last, vertex.place)
            if index + 1 == self.size or self.path[index + 1] != vertex.before:
                self._weigh_block(vertex.line, vertex.place, last)
                last = 0

    def _weigh_line(self, operation: int, line: int) -> None:
        """The places after all that end before it is ready, and before all with shorter tails."""
        vertex = cython.address(self.vertices[operation])
        sequence = cython.address(self.graph.sequences[line, 0])
        length = self.graph.lengths[operation, line]
        load = self.load_price * (length - vertex.length)
        self.work += 1
        if vertex.ready + length + vertex.onward + load > self.lowest:
            return
        place, high = 1, self.graph.sizes[line] + 1
        while place < high:
            middle = (place + high) // 2
            if self.vertices[sequence[middle]].end <= vertex.ready:
                place = middle + 1
            else:
                high = middle
        is_tabu = self.line_tabu[operation, line] > self.steps
        while True:
            before, after = sequence[place - 1], sequence[place]
            free = self.vertices[before].end + self._changeover(before, operation)
            behind = self.vertices[after].tail + self._changeover(operation, after)
            longest = max(vertex.ready, free) + length + max(vertex.onward, behind)
            self._weigh(operation, line, place, longest, load, is_tabu)
            self.work += 1
            if self.vertices[after].tail <= vertex.onward:
                return
            place += 1

    def _weigh_block(self, line: int, first: int, last: int) -> None:
        for place in range(first, last):
            self._weigh_shift(line, place, last, 1)
            if place + 1 < last:
                self._weigh_shift(line, last, place, -1)
            if place > first:
                self._weigh_shift(line, first, place, 1)
            if place > first + 1:
                self._weigh_shift(line, place, first, -1)

    def _weigh_shift(self, line: int, origin: int, goal: int, way: int) -> None:
        """A move along a line, by the longest path through the operations that it reorders."""
        sequence = cython.address(self.graph.sequences[line, 0])
        operation, first, last = sequence[origin], min(origin, goal), max(origin, goal)
        if self._may_cycle(operation, sequence[goal], way):
            return
        self.work += last - first + 1
        before, is_tabu = sequence[first - 1], False
        time = self.vertices[before].end
        longest = 0.0
        for place in range(first, last + 1):
            other = operation if place == goal else sequence[place + way]
            vertex = cython.address(self.vertices[other])
            time = max(time + self._changeover(before, other), vertex.ready) + vertex.length
            longest, before = max(longest, time + vertex.onward), other
            is_tabu |= self.pair_tabu[self._pair(other, operation, way)] > self.steps
        after = sequence[last + 1]
        time += self._changeover(before, after) + self.vertices[after].tail
        self._weigh(operation, line, goal, max(longest, time), 0, is_tabu)

    def _may_cycle(self, operation: int, passed: int, way: int) -> bool:
        """Whether a path could lead from its next step to the last that it passes, or back."""
        vertex = cython.address(self.vertices[operation])
        neighbour = vertex.following if way > 0 else vertex.previous
        if neighbour == self.graph.none:
            return False
        source = cython.address(self.vertices[neighbour if way > 0 else passed])
        sink = cython.address(self.vertices[passed if way > 0 else neighbour])
        return source == sink or (
            source.turn < sink.turn
            and source.end + sink.length <= sink.end
            and sink.tail + source.length <= source.tail
        )

    def _pair(self, first: int, second: int, way: int) -> int:
        """The entry for two operations in this order or, if `way` is -1, in the other."""
        return (first * 263 + second if way > 0 else second * 263 + first) & (PAIRS - 1)

    def _weigh(
        self, operation: int, line: int, place: int, longest: float, load: float, is_tabu: bool
    ) -> None:
        """Tabu moves come last and count alike, unless they promise the best plan yet."""
        score = TABU if is_tabu and longest >= self.best else longest + load
        if score > self.lowest:
            return
        self.ties, self.lowest = self.ties + 1 if score == self.lowest else 1, score
        if not self.rng.below(self.ties):
            self.operation, self.line, self.place = operation, line, place

    def _make_move(self) -> None:
        operation, vertex = self.operation, cython.address(self.vertices[self.operation])
        stretch = 1 + self.rng.uniform()
        if self.line != vertex.line:
            tenure = stretch * (self.line_tenure + self.path_tenure * self.size)
            self.line_tabu[operation, vertex.line] = self.steps + cython.cast(cython.int, tenure)
        else:
            way, tenure = 1 if self.place > vertex.place else -1, stretch * self.tenure
            for step in range(1, (self.place - vertex.place) * way + 1):
                passed = self.graph.sequences[self.line, vertex.place + step * way]
                until = self.steps + cython.cast(cython.int, tenure)
                self.pair_tabu[self._pair(operation, passed, way)] = until
        self.graph.move(operation, self.line, self.place)
