"""What a factory adds to a shop's arrays: routings, times by line, cleaning and resources."""

from typing import Any

import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.core.structs import struct
from wellworn.scheduling.engine.kernels.shop_data import ShopData
from wellworn.scheduling.model import shop

# `previous` and `following` are the steps of its job beside it, or -1. It is one of `steps`, from
# `first` on, and waits from `least` to `most` after the previous one. It must start by `latest`,
# and a steady plan starts it at `usual`, if that is 0 or more.
# `options[first_option:last_option]` are the lines that can make it.
STEP = struct(
    ("f8", "least most latest usual"),
    ("i4", "previous following first steps first_option last_option"),
)
# A line is cleaned `after` so much running, which `takes` so long, and has run so long `since`.
# Its begun jobs hold resources until `held`.
UPKEEP = struct(("f8", "after takes since held"))
# The costs of a list up to a place, and then the operation there. `flow` is the sum of the ends,
# and `before` the place of the operation before it on its line.
COSTS = ("tardiness", "changeovers", "makespan", "habit_penalty", "faults", "flow")
SLOT = np.dtype(
    [
        ("totals", struct(("f8", " ".join(COSTS)))),
        *((name, "f8") for name in ("start", "end", "changeover", "since_cleaning")),
        *((name, "i4") for name in ("operation", "line", "spell", "is_made", "before")),
    ],
    align=True,
)
ROUNDING = shop.ROUNDING


class FactoryData:
    """`lengths`, `running` and `soiling` go by operation and line.

    `soiling` is the running time after its last cleaning within. `needs` has a row for each
    operation, and then for each line's begun jobs. The first `frozen` of every list stay there.
    """

    def __init__(self, data: ShopData, encoding: Any) -> None:
        self.shop, self.count, self.line_count = data, data.jobs, data.line_count
        self.nodes, self.opens, self.closes = data.nodes, encoding.opens, encoding.closes
        self.steps, self.upkeep, self.options = encoding.steps, encoding.upkeep, encoding.options
        self.lengths, self.running = encoding.lengths, encoding.running
        self.soiling, self.frozen = encoding.soiling, len(encoding.frozen)
        self.needs, self.capacity = encoding.needs, encoding.capacity + shop.SLACK
        self.has_resources = len(encoding.capacity) > 0
        self.has_most_waits = np.isfinite(encoding.steps["most"]).any()
        self.is_cleaned = encoding.shop.lines.cleaning is not None

    def after_changeover(self, time: float, changeover: float, spell: Any) -> float:
        """When work that may pause ends. `spell` is that of `time` or earlier, and moves on."""
        if changeover == 0:
            return time
        time = self._at_work(time, spell)
        while time + changeover > self.closes[spell[0]]:
            changeover -= self.closes[spell[0]] / (1 + ROUNDING) - time
            spell[0] += 1
            time = self.opens[spell[0]]
        return time + changeover

    def run(self, operation: int, line: int, start: Any, spell: Any) -> float:
        """An operation's end. `start` moves on to the first time at which it can start."""
        length = self.lengths[operation, line]
        if self.closes[spell[0]] == INFINITY:
            return start[0] + length
        if self.nodes[operation].may_pause and length > 0:
            start[0] = self._at_work(start[0], spell)
            return self.after_changeover(start[0], length, spell)
        while start[0] + length > self.closes[spell[0]]:
            spell[0] += 1
            start[0] = max(start[0], self.opens[spell[0]])
        return start[0] + length

    def _at_work(self, time: float, spell: Any) -> float:
        while self.closes[spell[0]] < time * (1 + 2 * ROUNDING):
            spell[0] += 1
        return max(time, self.opens[spell[0]])
