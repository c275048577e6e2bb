"""The times of the lines' sequences where operations share resources, or may wait only so long.

Of the operations that are next on their lines, the one that can start first is timed, and the more
urgent in a tie. If it would wait too long, the step before it is put off, and all since then is
timed again. Starts never fall, so only each line's latest operation can hold a resource.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.scheduling.engine.kernels import factory_data
from wellworn.scheduling.engine.kernels.factory_data import FactoryData
from wellworn.scheduling.model import shop

NONE = -1
SLACK = shop.SLACK
MOST_POSTPONED, MOST_RETIMED = shop.MOST_POSTPONED, shop.MOST_RETIMED


class Retiming:
    """`slots` go by operation, and then come the lines' heads. `is_made` says that one is timed.

    The slot of a line's next operation has a start that is never too late, once it is offered.
    """

    def __init__(self, data: FactoryData) -> None:
        self.data, size = data, data.count + data.line_count
        self.slots, self.floors = np.zeros(size, factory_data.SLOT), np.zeros(size)
        self.before, self.after, self.postponed, self.timed = np.zeros((4, size), np.int32)
        self.last, self.offered = np.zeros((2, data.line_count), np.int32)

    def begin(self) -> None:
        self.size = 0
        for line in range(self.data.line_count):
            self.last[line] = head = self.data.count + line
            self.after[head] = NONE
            self.slots[head].end = self.data.nodes[head].end
            self.slots[head].spell = self.data.nodes[head].spell

    def add(self, slot: Any) -> None:
        """Make an operation the last of its line."""
        operation, before = slot.operation, self.last[slot.line]
        self.slots[operation] = slot[0]
        self.slots[operation].is_made = self.floors[operation] = self.postponed[operation] = 0
        self.before[operation], self.after[before], self.after[operation] = before, operation, NONE
        self.last[slot.line] = operation
        self.size += 1

    def run(self, most_faults: float) -> int:
        """Time all operations, unless there are more faults than that, and return the work."""
        self.turn = self.retimed = self.faults = self.work = 0
        for line in range(self.data.line_count):
            self.last[line], self.offered[line] = self.data.count + line, NONE
        while self.turn < self.size:
            slot = self._first()
            start = slot.start
            self._time(slot)
            if slot.start > start:
                continue
            if not self._waits_too_long(slot) or not self._postpone(slot):
                slot.is_made, self.timed[self.turn] = True, slot.operation
                self.last[slot.line], self.offered[slot.line] = slot.operation, NONE
                self.turn += 1
            elif self.postponed[slot.operation] > MOST_POSTPONED and most_faults < 1:
                self.faults = 1
                return self.work
        for turn in range(self.size):
            slot = cython.address(self.slots[self.timed[turn]])
            self.faults += (
                self._waits_too_long(slot)
                or slot.start > self.data.steps[slot.operation].latest
                or slot.end > self.data.shop.lines[slot.line].close
            )
        return self.work

    def _first(self) -> Any:
        """The slot of the next operation that seems to start first."""
        best, soonest, urgency = NONE, INFINITY, 0
        self.work += 1 + self.data.line_count // 3
        for line in range(self.data.line_count):
            operation = self.after[self.last[line]]
            if operation == NONE or (self.offered[line] == NONE and not self._offer(operation)):
                continue
            start, own = self.slots[operation].start, self.data.steps[operation].urgency
            if start < soonest or (start == soonest and own < urgency):
                best, soonest, urgency = operation, start, own
        return cython.address(self.slots[best])

    def _offer(self, operation: int) -> bool:
        node = cython.address(self.data.nodes[operation])
        for link in range(node.first_before, node.first_after):
            if not self.slots[self.data.shop.linked[link]].is_made:
                return False
        self._time(cython.address(self.slots[operation]))
        self.offered[self.slots[operation].line] = operation
        return True

    def _time(self, slot: Any) -> None:
        operation = slot.operation
        node = cython.address(self.data.nodes[operation])
        step = cython.address(self.data.steps[operation])
        time = max(self.floors[operation], node.release)
        if self.turn:
            time = max(time, self.slots[self.timed[self.turn - 1]].start)
        for link in range(node.first_before, node.first_after):
            time = max(time, self.slots[self.data.shop.linked[link]].end)
        if step.least > 0:
            time = max(time, self.slots[step.previous].end + step.least)
        for resource in range(self.data.capacity.shape[0]):
            if self.data.needs[operation, resource]:
                time = self._when_free(resource, self.data.needs[operation, resource], time)
        before = cython.address(self.slots[self.before[operation]])
        slot.spell, spell = before.spell, cython.address(slot.spell)
        slot.start = max(time, self.data.after_changeover(before.end, slot.changeover, spell))
        slot.end = self.data.run(operation, slot.line, cython.address(slot.start), spell)
        self.work += 1

    def _when_free(self, resource: int, need: float, time: float) -> float:
        while True:
            used, soonest = 0.0, INFINITY
            for line in range(self.data.line_count):
                holder = self.last[line]
                is_head = holder >= self.data.count
                end = self.data.upkeep[line].held if is_head else self.slots[holder].end
                if end > time and self.data.needs[holder, resource]:
                    used, soonest = used + self.data.needs[holder, resource], min(soonest, end)
            self.work += 1 + self.data.line_count // 6
            if used <= self.data.capacity[resource] - need + SLACK:
                return time
            time = soonest

    def _waits_too_long(self, slot: Any) -> bool:
        step = cython.address(self.data.steps[slot.operation])
        if step.most == INFINITY:
            return False
        return slot.start - self.slots[step.previous].end > step.most + SLACK * (1 + slot.start)

    def _postpone(self, slot: Any) -> bool:
        """Put off the step before this one, unless that has been tried too often."""
        operation, step = slot.operation, cython.address(self.data.steps[slot.operation])
        if self.postponed[operation] > MOST_POSTPONED or self.retimed > MOST_RETIMED * self.size:
            return False
        self.postponed[operation] += 1
        before = cython.address(self.slots[step.previous])
        floor = slot.start - step.most - self.data.lengths[step.previous, before.line]
        self.floors[step.previous] = 0 if self.postponed[operation] > MOST_POSTPONED else floor
        while before.is_made:
            self.turn -= 1
            self.retimed += 1
            undone = cython.address(self.slots[self.timed[self.turn]])
            undone.is_made, self.last[undone.line] = False, self.before[undone.operation]
        for line in range(self.data.line_count):
            self.offered[line] = NONE
        return True
