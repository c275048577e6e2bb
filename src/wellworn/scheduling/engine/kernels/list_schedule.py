"""A plan as a list of operations, each after those that it waits for, and a line for each.

It is timed by serial schedule generation: each operation in turn comes next on its line. One that
would break a rule there takes the line on which it ends first, or else is left out as a fault.
So every list is a plan, and one with no faults has all operations.

A trial is timed from its first changed place on, into slots of its own, so that turning it down
costs nothing.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs

from wellworn.scheduling.engine.kernels import factory_data
from wellworn.scheduling.engine.kernels.factory_data import FactoryData
from wellworn.scheduling.engine.kernels.retiming import Retiming
from wellworn.scheduling.model import shop

ANY_LINE = -1
SLACK = shop.SLACK


class ListSchedule:
    """`slots` has those of the plan, then those of the trial, and then each line's head."""

    totals: Any
    trial: Any
    prices: Any
    begun: Any
    is_greedy: bool
    work: int

    def __init__(self, data: FactoryData, moved_penalty: float, same_time: float) -> None:
        self.data, self.count, self.retiming = data, data.count, Retiming(data)
        self.moved_penalty, self.same_time = moved_penalty, same_time
        self.order, self.place, self.lines = np.zeros((3, data.count), np.int32)
        self.last = np.zeros(data.line_count, np.int32)
        self.slots = np.zeros(2 * data.count + data.line_count, factory_data.SLOT)
        self._set_heads()

    def _set_heads(self) -> None:
        for line in range(self.data.line_count):
            head = cython.address(self.data.nodes[self.count + line])
            slot = cython.address(self.slots[2 * self.count + line])
            slot.operation, slot.end, slot.spell = self.count + line, head.end, head.spell
            slot.since_cleaning = self.data.upkeep[line].since
            self.begun.tardiness += head.tardiness
            self.begun.changeovers += head.changeovers
            self.begun.makespan = max(self.begun.makespan, head.start)

    def load(self, order: Any, lines: Any) -> None:
        """Take the operations in this order, on these lines. A line may be `ANY_LINE`."""
        for at in range(self.count):
            self.order[at], self.place[order[at]], self.lines[at] = order[at], at, lines[at]
        self.totals.faults = INFINITY
        self.time(0, self.count, INFINITY)
        self.accept()

    def energy(self, totals: Any) -> float:
        prices = cython.address(self.prices)
        return (
            prices.tardiness * totals.tardiness
            + prices.changeovers * totals.changeovers
            + prices.makespan * totals.makespan
            + prices.habit_penalty * totals.habit_penalty
            + prices.flow * totals.flow
        )

    def time(self, first: int, verdict: int, limit: float) -> float:
        """Time the list as a trial, and return the energy that it adds.

        That is infinite for more faults or a wrong order. If the list up to the place `verdict`
        already adds more than `limit`, the rest is not timed.
        """
        self.first = first
        self._find_last()
        self.trial = self.slots[first - 1].totals if first else self.begun
        for at in range(first, self.count):
            self.work += 1
            if not self._append(at) or self.trial.faults > self.totals.faults:
                return INFINITY
            if at == verdict and self.totals.faults == 0:
                added = self.energy(cython.address(self.trial))
                added -= self.energy(cython.address(self.slots[at].totals))
                if added > limit:
                    return added
        if self.data.is_contended:
            self._retime()
        if self.trial.faults != self.totals.faults:
            return INFINITY if self.trial.faults > self.totals.faults else -INFINITY
        return self.energy(cython.address(self.trial)) - self.energy(cython.address(self.totals))

    def accept(self) -> None:
        for at in range(self.first, self.count):
            self.slots[at] = self.slots[self.count + at]
            self.lines[self.order[at]] = self.slots[at].line
        self.totals = self.trial

    def _slot(self, at: int) -> Any:
        return cython.address(self.slots[at + self.count * (at >= self.first)])

    def _find_last(self) -> None:
        """Each line's last slot before the trial's first."""
        missing, at = self.data.line_count, self.first
        for line in range(missing):
            self.last[line] = 2 * self.count + line
        while at and missing:
            at -= 1
            slot = cython.address(self.slots[at])
            if slot.is_made and self.last[slot.line] >= self.count:
                self.last[slot.line], missing = at, missing - 1

    def _append(self, at: int) -> bool:
        """Time one more operation. False if one that it waits for is still to come."""
        operation, slot = self.order[at], cython.address(self.slots[self.count + at])
        node = cython.address(self.data.nodes[operation])
        step, ready = cython.address(self.data.steps[operation]), node.release
        for link in range(node.first_before, node.first_after):
            if self.place[self.data.shop.linked[link]] > at:
                return False
            ready = max(ready, self._slot(self.place[self.data.shop.linked[link]]).end)
        if step.least > 0:
            ready = max(ready, self._slot(self.place[step.previous]).end + step.least)
        slot.operation, line = operation, self.lines[operation]
        is_free = line == ANY_LINE or (self.is_greedy and at >= self.data.frozen)
        slot.is_made = not is_free and self._fits(slot, line, ready)
        if not slot.is_made and at >= self.data.frozen:
            slot.is_made = self._fits_best(slot, ready)
        if slot.is_made:
            self._count(slot, cython.address(self.trial))
            if self.data.shop.has_habit:
                self.trial.habit_penalty += self._habit_penalty(slot)
            self.last[slot.line] = self.count + at
        else:
            slot.line, slot.end = self.data.options[step.first_option], INFINITY
            slot.start = self._slot(at - 1).start if at else 0
            self.trial.faults += 1
        slot.totals = self.trial
        return True

    def _fits(self, slot: Any, line: int, ready: float) -> bool:
        """Time an operation as the next on a line, and say if that keeps the rules."""
        before, operation = cython.address(self.slots[self.last[line]]), slot.operation
        setup = self.data.nodes[before.operation].setup
        changeover = self.data.shop.changeovers[setup, self.data.nodes[operation].setup]
        if changeover >= self.data.shop.forbidden_time or ready == INFINITY:
            return False
        if self.data.is_cleaned:
            since, upkeep = before.since_cleaning, cython.address(self.data.upkeep[line])
            if since and since + self.data.running[operation, line] > upkeep.after * (1 + SLACK):
                changeover, since = changeover + upkeep.takes, 0
            slot.since_cleaning = since + self.data.soiling[operation, line]
        slot.line, slot.changeover, slot.spell = line, changeover, before.spell
        start = before.end + changeover
        if start > self.data.closes[slot.spell]:
            start = self.data.after_changeover(before.end, changeover, cython.address(slot.spell))
        slot.start = max(start, ready)
        slot.end = slot.start + self.data.lengths[operation, line]
        if slot.end > self.data.closes[slot.spell]:
            slot.end = self.data.run(
                operation, line, cython.address(slot.start), cython.address(slot.spell)
            )
        is_in_time = slot.start <= self.data.steps[operation].latest
        return is_in_time and slot.end <= self.data.shop.lines[line].close

    def _fits_best(self, slot: Any, ready: float) -> bool:
        """Choose the line by the end there, and by the time that it takes from all to come."""
        step, best, lowest = cython.address(self.data.steps[slot.operation]), ANY_LINE, INFINITY
        self.work += step.last_option - step.first_option
        for option in range(step.first_option, step.last_option):
            line = self.data.options[option]
            if self._fits(slot, line, ready):
                score = slot.end + slot.changeover + self.data.lengths[slot.operation, line]
                if score < lowest:
                    best, lowest = line, score
        return best != ANY_LINE and self._fits(slot, best, ready)

    def _count(self, slot: Any, totals: Any) -> None:
        node = cython.address(self.data.nodes[slot.operation])
        totals.tardiness += node.weight * max(slot.end - node.due, 0.0)
        totals.changeovers += slot.changeover
        totals.makespan = max(totals.makespan, slot.end)
        totals.flow += slot.end

    def _habit_penalty(self, slot: Any) -> float:
        before = self.data.nodes[self.slots[self.last[slot.line]].operation].family
        penalty = self.data.shop.line_penalties[slot.operation, slot.line]
        penalty += self.data.shop.order_penalties[before, self.data.nodes[slot.operation].family]
        return penalty + self._shift_penalty(slot)

    def _shift_penalty(self, slot: Any) -> float:
        usual = self.data.steps[slot.operation].usual
        return self.moved_penalty * (usual >= 0 and fabs(slot.start - usual) > self.same_time)

    def _retime(self) -> None:
        """Count the trial's costs anew, with the resources and the most waits."""
        self.retiming.begin()
        for at in range(self.count):
            if self._slot(at).is_made:
                self.retiming.add(self._slot(at))
        self.work += self.retiming.run(self.totals.faults - self.trial.faults)
        faults, penalty = self.trial.faults + self.retiming.faults, self.trial.habit_penalty
        self.trial = self.begun
        for at in range(self.count):
            if self._slot(at).is_made:
                slot = cython.address(self.retiming.slots[self.order[at]])
                self._count(slot, cython.address(self.trial))
                if self.data.shop.has_habit:
                    penalty += self._shift_penalty(slot) - self._shift_penalty(self._slot(at))
        self.trial.faults, self.trial.habit_penalty = faults, max(penalty, 0.0)
