"""A shop as arrays of C structs. The .pxd declares the same fields in the same order.

The nodes are the jobs, and then a head for each line, which ends when that line becomes free. A
head starts when the jobs begun on its line end, and has a row of its own in `changeovers`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.structs import struct
from wellworn.scheduling.model import shop

# What is given:
#   `linked[first_before:first_after]` are a job's predecessors, and its successors follow up to
#   `last_after`.
# What the current plan makes of it:
#   `ready` is its release, or the latest end of a predecessor on another line.
#   `changeover` leads to it at a price of `arc_cost`, and would end at `arrival` if the line never
#   paused. `spell` is the working spell that it ends in.
#   `waited`, `tardiness`, `changeovers`, `habit_penalty` and `forbidden` are running sums
#   along its line.
# What a short delay would cost for each unit of time:
#   `pull` through its successors on other lines, `slope` if it arrives later, counting the jobs of
#   its line and their pulls, and `push` if it starts later, counting the end of its line too.
NODE = struct(
    ("f8", "duration due weight release ready"),
    ("f8", "changeover arc_cost arrival start end slope pull push"),
    ("f8", "waited tardiness changeovers habit_penalty"),
    ("i4", "setup family line place spell forbidden first_before first_after last_after"),
    ("i4", "may_pause"),
)
# `pace` multiplies durations, and `close` is the end of the last spell. `size` counts the head.
# Times are out of date from the place `dirty` on, and slopes are if the line `is_stale`.
LINE = struct(("f8", "pace close"), ("i4", "size dirty is_stale"))
ROUNDING = shop.ROUNDING


class ShopData:
    """A shop's arrays. A forbidden changeover takes `forbidden_time`, longer than any other."""

    def __init__(self, encoding: Any) -> None:
        self.nodes, self.lines, self.linked = encoding.nodes, encoding.lines, encoding.linked
        self.line_count = len(encoding.lines)
        self.jobs = len(encoding.nodes) - self.line_count
        self.changeovers = encoding.changeovers
        self.lengths = encoding.lengths_by_line
        self.forbidden_time = encoding.forbidden_time
        self.opens, self.closes = encoding.opens, encoding.closes
        self.can_make = encoding.can_make.view(np.uint8)
        self.has_precedences = len(encoding.linked) > 0
        self.has_cross_links = self.has_precedences and self.line_count > 1
        self.has_habit = False

    def set_habit(
        self, line_penalties: NDArray[np.float32], order_penalties: NDArray[np.float32]
    ) -> None:
        """Set the habit penalties: by job and line, and by a node's family and the next one's."""
        self.line_penalties, self.order_penalties, self.has_habit = (
            line_penalties,
            order_penalties,
            True,
        )

    def earliest_end(
        self, job: int, line: int, changeover: float, ready: float, start: Any, spell: Any
    ) -> float:
        """A job's earliest end on a line that is free from `start`, which moves on to its own.

        `spell` is that of `start`, and moves on to that of the end.

        A changeover may pause between spells, and most jobs may not. The last spell never ends.
        """
        time = self._after_work(start[0], changeover, spell)
        time, length = max(time, ready), self.lengths[line, job]
        is_split = self.nodes[job].may_pause and length > 0
        while time + (3 * ROUNDING * time if is_split else length) > self.closes[spell[0]]:
            spell[0] += 1
            time = max(time, self.opens[spell[0]])
        start[0] = time
        return self._after_work(time, length, spell)

    def _after_work(self, time: float, work: float, spell: Any) -> float:
        while time + work > self.closes[spell[0]]:
            work -= max(self.closes[spell[0]] - time, 0.0)
            spell[0] += 1
            time = self.opens[spell[0]]
        return time + work
