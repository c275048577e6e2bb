"""A plan as a list of operations, each after those that it waits for, and a line for each.

It is timed by serial schedule generation (Kolisch, 1996): each operation in turn comes next on its
line, at the first time at which those before it leave it enough of each resource. If it would wait
too long, the step before it is put off, and the list is timed again from there. One that would
break a rule takes the line on which it ends first, or else is left out as a fault. So every list is
a plan, and one with no faults has all operations.

A trial is timed from its first changed place on, into slots of its own, so that turning it down
costs nothing.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs

from wellworn.scheduling.engine.kernels import factory_data
from wellworn.scheduling.engine.kernels.factory_data import FactoryData
from wellworn.scheduling.engine.kernels.resource_profile import ResourceProfile
from wellworn.scheduling.model import shop

ANY_LINE = NONE = -1
LEAST_RETIMED = 30
SLACK = shop.SLACK


class ListSchedule:
    """`slots` has those of the plan, then those of the trial, and then each line's head."""

    totals: Any
    trial: Any
    prices: Any
    begun: Any
    is_greedy: bool
    """Whether each operation takes its best line."""
    is_patient: bool
    """Whether each waits for its usual start."""
    work: int

    def __init__(self, data: FactoryData, tuning: Any, same_time: float) -> None:
        self.data, self.count, self.profile = data, data.count, ResourceProfile(data)
        self.moved_penalty, self.same_time = tuning.moved_penalty, same_time
        self.most_put_off, self.most_retimed = tuning.most_put_off, tuning.most_retimed
        self.order, self.place, self.lines, self.put_off = np.zeros((4, data.count), np.int32)
        self.last, self.unseen = np.zeros((2, data.line_count), np.int32)
        self.floors = np.zeros(data.count)
        self.slots = np.zeros(2 * data.count + data.line_count, factory_data.SLOT)
        self._set_heads()

    def _set_heads(self) -> None:
        for line in range(self.data.line_count):
            head = cython.address(self.data.nodes[self.count + line])
            slot = cython.address(self.slots[2 * self.count + line])
            slot.operation, slot.end, slot.spell = self.count + line, head.end, head.spell
            slot.since_cleaning, slot.before = self.data.upkeep[line].since, NONE
            self.begun.tardiness += head.tardiness
            self.begun.changeovers += head.changeovers
            self.begun.makespan = max(self.begun.makespan, head.start)

    def load(self, order: Any, lines: Any, floors: Any) -> None:
        """Take this order, these lines and no earlier starts. A line may be `ANY_LINE`."""
        for at in range(self.count):
            self.order[at], self.place[order[at]], self.lines[at] = order[at], at, lines[at]
            self.floors[at] = floors[at]
        self.totals.faults = INFINITY
        self._time(0, self.count, INFINITY, True)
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
        return self._time(first, verdict, limit, False)

    def _time(self, first: int, verdict: int, limit: float, keeps_floors: bool) -> float:
        """`patience` counts the places that may be timed again. It grows with those `reached`."""
        at = self.first = self.reached = first
        self.patience = LEAST_RETIMED * self.most_retimed
        self._go_back(first)
        while at < self.count:
            self.work += 1
            if at == self.reached:
                self.floors[self.order[at]] *= keeps_floors
                self.put_off[self.order[at]], self.reached = 0, at + 1
                self.patience += self.most_retimed
            if not self._append(at):
                return INFINITY
            if self.data.has_most_waits and self._puts_off(self._slot(at)):
                at = self.place[self.data.steps[self.order[at]].previous]
                self._go_back(at)
                continue
            self._record(at)
            if self.trial.faults > self.totals.faults:
                return INFINITY
            if at == verdict and self.totals.faults == 0:
                added = self.energy(cython.address(self.trial))
                added -= self.energy(cython.address(self.slots[at].totals))
                if added > limit:
                    return added
            at += 1
        if self.trial.faults != self.totals.faults:
            return INFINITY if self.trial.faults > self.totals.faults else -INFINITY
        return self.energy(cython.address(self.trial)) - self.energy(cython.address(self.totals))

    def accept(self) -> None:
        for at in range(self.first, self.count):
            self.slots[at] = self.slots[self.count + at]
            self.lines[self.order[at]] = self.slots[at].line
        self.totals = self.trial

    def _slot(self, at: int) -> Any:
        """The trial's slot at a place. The lines' heads have the places after the last."""
        return cython.address(self.slots[at + self.count * (at >= self.first)])

    def _go_back(self, at: int) -> None:
        """Let the trial go on from that place. What it times again starts no sooner than it did."""
        for earlier in range(at, self.first):
            operation = self.order[earlier]
            self.floors[operation], self.put_off[operation] = self.slots[earlier].start, 0
        self.first = min(self.first, at)
        self.trial = self._slot(at - 1).totals if at else self.begun
        missing = self.data.line_count
        for line in range(missing):
            self.last[line] = self.count + line
        while at and missing:
            at -= 1
            slot = self._slot(at)
            if slot.is_made and self.last[slot.line] >= self.count:
                self.last[slot.line], missing = at, missing - 1
        if self.data.has_resources:
            self.profile.clear()
            self.seen_from = INFINITY
            for line in range(self.data.line_count):
                self.unseen[line] = self.last[line]

    def _see_from(self, time: float) -> None:
        """Complete the profile from that time on. A trial seldom needs much of the past."""
        self.seen_from = time
        for line in range(self.data.line_count):
            while self.unseen[line] != NONE and self._slot(self.unseen[line]).end > time:
                slot = self._slot(self.unseen[line])
                end = self.data.upkeep[line].held if slot.before == NONE else slot.end
                self.profile.hold(slot.operation, slot.start, end)
                self.unseen[line] = slot.before
                self.work += 1

    def _append(self, at: int) -> bool:
        """Time one more operation. False if one that it waits for is still to come."""
        operation, slot = self.order[at], cython.address(self.slots[self.count + at])
        node = cython.address(self.data.nodes[operation])
        step = cython.address(self.data.steps[operation])
        ready = max(node.release, self.floors[operation], step.usual if self.is_patient else 0.0)
        for link in range(node.first_before, node.first_after):
            if self.place[self.data.shop.linked[link]] > at:
                return False
            ready = max(ready, self._slot(self.place[self.data.shop.linked[link]]).end)
        if step.least > 0:
            ready = max(ready, self._slot(self.place[step.previous]).end + step.least)
        self.latest = step.latest
        if step.most < INFINITY and (
            self.put_off[operation] > self.most_put_off or self.patience < 0
        ):
            self.latest = min(self.latest, self._end_of_wait(step))
        slot.operation, line = operation, self.lines[operation]
        is_free = line == ANY_LINE or (self.is_greedy and at >= self.data.frozen)
        slot.is_made = not is_free and self._fits(slot, line, ready)
        if not slot.is_made and at >= self.data.frozen:
            slot.is_made = self._fits_best(slot, ready)
        return True

    def _end_of_wait(self, step: Any) -> float:
        return (self._slot(self.place[step.previous]).end + step.most) * (1 + SLACK / 2)

    def _puts_off(self, slot: Any) -> bool:
        """Put off the step before one that waits too long. If that is in vain, it is undone."""
        operation, step = slot.operation, cython.address(self.data.steps[slot.operation])
        if step.most == INFINITY or not slot.is_made or slot.start <= self._end_of_wait(step):
            return False
        before = self._slot(self.place[step.previous])
        floor = before.start + (slot.start - step.most - before.end)
        if self.place[step.previous] < self.first:
            self._go_back(self.place[step.previous])
        self.put_off[operation] += 1
        self.patience -= self.place[operation] - self.place[step.previous]
        if floor > self.data.steps[step.previous].latest:
            self.put_off[operation] += self.most_put_off
        self.floors[step.previous] = 0 if self.put_off[operation] > self.most_put_off else floor
        return True

    def _record(self, at: int) -> None:
        slot = self._slot(at)
        if slot.is_made:
            node = cython.address(self.data.nodes[slot.operation])
            self.trial.tardiness += node.weight * max(slot.end - node.due, 0.0)
            self.trial.changeovers += slot.changeover
            self.trial.makespan = max(self.trial.makespan, slot.end)
            self.trial.flow += slot.end
            slot.before, self.last[slot.line] = self.last[slot.line], at
            if self.data.shop.has_habit:
                self.trial.habit_penalty += self._habit_penalty(slot)
            if self.data.has_resources:
                self.profile.hold(slot.operation, slot.start, slot.end)
        else:
            slot.line = self.data.options[self.data.steps[slot.operation].first_option]
            slot.start, slot.end = self._slot(at - 1).start if at else 0, INFINITY
            self.trial.faults += 1
        slot.totals = self.trial

    def _fits(self, slot: Any, line: int, ready: float) -> bool:
        """Time an operation as the next on a line, and say if that keeps the rules."""
        before, operation = self._slot(self.last[line]), slot.operation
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
        spell = slot.spell
        self._run(slot, max(start, ready))
        if self.data.has_resources:
            self._wait_for_resources(slot, spell)
        return slot.start <= self.latest and slot.end <= self.data.shop.lines[line].close

    def _run(self, slot: Any, start: float) -> None:
        slot.start, slot.end = start, start + self.data.lengths[slot.operation, slot.line]
        if slot.end > self.data.closes[slot.spell]:
            slot.end = self.data.run(
                slot.operation, slot.line, cython.address(slot.start), cython.address(slot.spell)
            )

    def _wait_for_resources(self, slot: Any, spell: int) -> None:
        if slot.start < self.seen_from:
            self._see_from(slot.start)
        while True:
            self.work += 1
            free = self.profile.free_from(slot.operation, slot.start, slot.end)
            if free == slot.start:
                return
            slot.spell = spell  # That of a paused operation is the spell of its end.
            self._run(slot, free)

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

    def _habit_penalty(self, slot: Any) -> float:
        before = self.data.nodes[self._slot(slot.before).operation].family
        penalty = self.data.shop.line_penalties[slot.operation, slot.line]
        penalty += self.data.shop.order_penalties[before, self.data.nodes[slot.operation].family]
        usual = self.data.steps[slot.operation].usual
        is_moved = usual >= 0 and fabs(slot.start - usual) > self.same_time
        return penalty + self.moved_penalty * is_moved
