"""A flexible job shop's plan as a disjunctive graph, with the head and the tail of each operation.

The vertices are the operations, then a start for each line, and last one that stands for none.
An order of the operations that follows every arc is kept up through each move, so that only heads
behind the change and tails before it are worked out again.
"""

from typing import Any

import cython
import numpy as np

from wellworn.core.structs import struct
from wellworn.scheduling.engine.kernels.factory_data import FactoryData

# `tail` is the longest path from its start on. `ready` and `onward` are what its job alone makes of
# its start, and of the path from its end on. `lag` is the least wait after `previous`.
VERTEX = struct(
    ("f8", "length end tail ready onward release lag"),
    ("i4", "previous following before after line place turn setup"),
)


class ShopGraph:
    def __init__(self, data: FactoryData, shortest: float) -> None:
        """No operation is shorter than `shortest`, so that every cycle has a length."""
        self.data, self.count, self.none = data, data.count, data.count + data.line_count
        self.lengths = np.maximum(self.data.lengths, shortest)
        self.vertices = np.zeros(self.none + 1, VERTEX)
        self.order, self.spare = np.zeros((2, self.count), np.int32)
        self.is_marked, self.sizes = np.zeros((2, self.none + 1), np.int32)
        self.sequences = np.zeros((data.line_count, self.count + 2), np.int32)
        self.has_changeovers = np.asarray(self.data.shop.changeovers).any()
        self._set_vertices()

    def _set_vertices(self) -> None:
        for index in range(self.none):
            vertex = cython.address(self.vertices[index])
            node = cython.address(self.data.nodes[index])
            vertex.setup, vertex.release, vertex.end = node.setup, node.release, node.end
            if index < self.count:
                step = cython.address(self.data.steps[index])
                vertex.previous = step.previous if step.previous >= 0 else self.none
                vertex.following = step.following if step.following >= 0 else self.none
                vertex.lag = step.least

    def load(self, order: Any, lines: Any) -> None:
        for line in range(self.data.line_count):
            self.sequences[line, 0], self.sequences[line, 1] = self.count + line, self.none
            self.sizes[line] = 0
        for turn in range(self.count):
            self.order[turn] = operation = order[turn]
            self.vertices[operation].turn = turn
            self._insert(operation, lines[operation], self.sizes[lines[operation]] + 1)
        self._time(0, self.count - 1)

    def changeover(self, before: int, after: int) -> float:
        if not self.has_changeovers or after == self.none:
            return 0
        return self.data.shop.changeovers[self.vertices[before].setup, self.vertices[after].setup]

    def move(self, operation: int, line: int, place: int) -> None:
        """Give an operation that place on a line, counted from 1. It must make no cycle."""
        vertex = cython.address(self.vertices[operation])
        self._remove(operation)
        self._insert(operation, line, place)
        first = last = vertex.turn
        if vertex.before < self.count and self.vertices[vertex.before].turn > last:
            last = self.vertices[vertex.before].turn
            self._reorder(first, last, 1)
        elif vertex.after < self.count and self.vertices[vertex.after].turn < first:
            first = self.vertices[vertex.after].turn
            self._reorder(last, first, -1)
        self._time(first, last)

    def _remove(self, operation: int) -> None:
        vertex = cython.address(self.vertices[operation])
        sequence = cython.address(self.sequences[vertex.line, 0])
        for place in range(vertex.place, self.sizes[vertex.line] + 1):
            sequence[place] = sequence[place + 1]
            self.vertices[sequence[place]].place = place
        self.sizes[vertex.line] -= 1
        self.vertices[vertex.before].after = vertex.after
        self.vertices[vertex.after].before = vertex.before

    def _insert(self, operation: int, line: int, place: int) -> None:
        vertex = cython.address(self.vertices[operation])
        sequence = cython.address(self.sequences[line, 0])
        self.sizes[line] += 1
        for later in range(self.sizes[line] + 1, place, -1):
            sequence[later] = sequence[later - 1]
            self.vertices[sequence[later]].place = later
        sequence[place], vertex.line, vertex.place = operation, line, place
        vertex.before, vertex.after = sequence[place - 1], sequence[place + 1]
        self.vertices[vertex.before].after = self.vertices[vertex.after].before = operation
        vertex.length = self.lengths[operation, line]

    def _reorder(self, origin: int, goal: int, way: int) -> None:
        """Take the operation at turn `origin` past turn `goal`, with all that hangs on it."""
        carried, filled = 0, origin
        for step in range((goal - origin) * way + 1):
            operation = self.order[origin + step * way]
            vertex = cython.address(self.vertices[operation])
            if way > 0:
                is_carried = self.is_marked[vertex.previous] | self.is_marked[vertex.before]
            else:
                is_carried = self.is_marked[vertex.following] | self.is_marked[vertex.after]
            if is_carried or not step:
                self.spare[carried], self.is_marked[operation] = operation, True
                carried += 1
            else:
                self.order[filled], vertex.turn = operation, filled
                filled += way
        for step in range(carried):
            self.order[filled] = operation = self.spare[step]
            self.vertices[operation].turn, self.is_marked[operation] = filled, False
            filled += way

    def _time(self, first: int, last: int) -> None:
        vertices = cython.address(self.vertices[0])
        for turn in range(first, self.count):
            operation = self.order[turn]
            vertex = vertices + operation
            vertex.ready = max(vertex.release, vertices[vertex.previous].end + vertex.lag)
            free = vertices[vertex.before].end + self.changeover(vertex.before, operation)
            vertex.end = max(vertex.ready, free) + vertex.length
        for turn in range(last, -1, -1):
            operation = self.order[turn]
            vertex = vertices + operation
            vertex.onward = vertices[vertex.following].tail + vertices[vertex.following].lag
            behind = vertices[vertex.after].tail + self.changeover(operation, vertex.after)
            vertex.tail = max(vertex.onward, behind) + vertex.length
        self.makespan = 0
        for line in range(self.data.line_count):
            if self.sizes[line]:
                end = vertices[self.sequences[line, self.sizes[line]]].end
                self.makespan = max(self.makespan, end)
