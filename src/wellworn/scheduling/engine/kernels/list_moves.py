"""Changes to a list of operations: of whole jobs, of runs on a line, and of single operations.

Each sends some operations to other places in the list, and maybe to other lines. Those that are
sent to one place keep their order.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.core.kernels.rng import Rng
from wellworn.scheduling.engine.kernels.list_schedule import ListSchedule

ANY_LINE = NONE = -1
QUANTILES, LONGEST_RUN, ANCHORS = 1024, 8, 4


class ListMoves:
    """A move changes the places from `first` up to `stop`."""

    def __init__(self, plan: ListSchedule, rng: Rng, tuning: Any) -> None:
        self.plan, self.data, self.rng, self.count = plan, plan.data, rng, plan.count
        self.order, self.place, self.lines = plan.order, plan.place, plan.lines
        self.sent, self.target, self.is_sent, self.wanted = np.zeros((4, plan.count), np.int32)
        shares = (np.arange(QUANTILES) + 0.5) / QUANTILES
        reach = max(plan.count, 3) ** np.abs(2 * shares - 1) ** tuning.reach_skew
        self.offsets = (np.sign(shares - 0.5) * reach).astype(np.int32)
        self.swap_rate, self.run_rate = tuning.list_swap_rate, tuning.run_rate

    def propose(self, job_rate: float) -> bool:
        """Make a move, which is of whole jobs at that rate. False if it would change nothing."""
        self.size, self.first, self.stop = 0, self.count, 0
        at = self.data.frozen + self.rng.below(self.count - self.data.frozen)
        operation, is_swap = self.order[at], self.rng.uniform() < self.swap_rate
        step = cython.address(self.data.steps[operation])
        line = self.lines[operation]
        if self.rng.below(2):
            options = step.last_option - step.first_option
            line = self.data.options[step.first_option + self.rng.below(options)]
        anchor, is_whole = self._anchor(operation, line), self.rng.uniform() < job_rate
        if anchor < 0 or anchor == operation:
            if line != self.lines[operation]:
                self._send_step(operation, at, line)
        elif is_swap:
            self._swap(operation, anchor, is_whole)
        else:
            self._move_run(operation, anchor, is_whole)
        if self.size:
            self._apply()
        return self.size > 0

    def undo(self) -> None:
        for at in range(self.first, self.stop):
            self.order[at] = operation = self.plan.slots[at].operation
            self.place[operation], self.lines[operation] = at, self.plan.slots[at].line

    def _anchor(self, operation: int, line: int) -> int:
        """An operation on that line, mostly near in the list. It may be the likest of a few."""
        best, shortest, setup = NONE, INFINITY, self.data.nodes[operation].setup
        for _ in range(ANCHORS if self.rng.below(3) == 0 else 1):
            offset = self.offsets[self.rng.below(QUANTILES)]
            at, way = self.place[operation] + offset, 1 if offset > 0 else -1
            if not self.data.frozen <= at < self.count:
                at = self.data.frozen + self.rng.below(self.count - self.data.frozen)
            at = self._on_line(at, way, line)
            if at != NONE:
                changeover = self.data.shop.changeovers[
                    self.data.nodes[self.order[at]].setup, setup
                ]
                if changeover < shortest:
                    best, shortest = self.order[at], changeover
        return best

    def _on_line(self, at: int, way: int, line: int) -> int:
        """The first place from there on, in that direction, whose operation is on the line."""
        while self.data.frozen <= at < self.count:
            if self.lines[self.order[at]] == line:
                return at
            at += way
        return NONE

    def _swap(self, operation: int, other: int, is_whole: bool) -> None:
        if is_whole:
            takes_lines = self.rng.below(2)
            self._send_job(operation, other, False, takes_lines)
            self._send_job(other, operation, False, takes_lines)
        else:
            line, other_line = self.lines[operation], self.lines[other]
            self._send_step(operation, self.place[other], other_line)
            self._send_step(other, self.place[operation], line)

    def _move_run(self, operation: int, anchor: int, is_whole: bool) -> None:
        """Put an operation beside the anchor, maybe with those that follow it on its line."""
        own, line, at = self.lines[operation], self.lines[anchor], self.place[operation]
        is_behind = self.place[anchor] > at if own == line else self.rng.below(2)
        length = 1 + (self.rng.uniform() < self.run_rate) * self.rng.below(LONGEST_RUN)
        is_campaign, takes_lines = self.rng.below(2), self.rng.below(2)
        for _ in range(length):
            if is_whole:
                self._send_job(self.order[at], anchor, is_behind, takes_lines)
            else:
                self._send_step(self.order[at], self.place[anchor] + is_behind, line)
            at = self._on_line(at + 1, 1, own) if length > 1 else NONE
            if at == NONE or self.order[at] == anchor:
                break
            setup = self.data.nodes[self.order[at]].setup
            if is_campaign and setup != self.data.nodes[operation].setup:
                break

    def _send_job(self, operation: int, anchor: int, is_behind: int, takes_lines: int) -> None:
        """Put each step of a job beside the same step of another, on its line or the best."""
        step, other = self.data.steps[operation].first, self.data.steps[anchor].first
        ahead = self.data.steps[other].steps - self.data.steps[step].steps
        while step != NONE:
            line = self.lines[other] if takes_lines else ANY_LINE
            self._send(step, self.place[other] + is_behind, line)
            step = self.data.steps[step].following
            if ahead < 0:  # Jobs that are under way lack their first steps.
                ahead += 1
            elif self.data.steps[other].following != NONE:
                other = self.data.steps[other].following

    def _send_step(self, operation: int, target: int, line: int) -> None:
        """Send an operation, with those steps of its job that it would pass."""
        self._send(operation, target, line)
        step = self.data.steps[operation].previous
        while step != NONE and self.place[step] >= target:
            self._send(step, target, self.lines[step])
            step = self.data.steps[step].previous
        step = self.data.steps[operation].following
        while step != NONE and self.place[step] < target:
            self._send(step, target, self.lines[step])
            step = self.data.steps[step].following

    def _send(self, operation: int, target: int, line: int) -> None:
        """Note that it goes before the place `target`. `sent` is kept in the order to come."""
        at, index, target = self.place[operation], self.size, max(target, self.data.frozen)
        if self.is_sent[operation] or at < self.data.frozen:
            return
        while index and (
            self.target[index - 1] > target
            or (self.target[index - 1] == target and self.place[self.sent[index - 1]] > at)
        ):
            self.sent[index], self.target[index] = self.sent[index - 1], self.target[index - 1]
            index -= 1
        self.sent[index], self.target[index], self.is_sent[operation] = operation, target, True
        is_able = line != ANY_LINE and self.data.shop.can_make[line, operation]
        self.wanted[operation] = line if is_able else ANY_LINE
        self.size += 1
        self.first, self.stop = min(self.first, at, target), max(self.stop, at + 1, target)

    def _apply(self) -> None:
        filled, index = self.first, 0
        for at in range(self.first, self.stop + 1):
            while index < self.size and self.target[index] == at:
                self.order[filled], filled, index = self.sent[index], filled + 1, index + 1
            if at < self.stop and not self.is_sent[self.plan.slots[at].operation]:
                self.order[filled], filled = self.plan.slots[at].operation, filled + 1
        for at in range(self.first, self.stop):
            self.place[self.order[at]] = at
        for index in range(self.size):
            operation = self.sent[index]
            self.is_sent[operation], self.lines[operation] = False, self.wanted[operation]
