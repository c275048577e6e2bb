"""A first plan by the rule of apparent tardiness cost with setups (Lee, Bhaskaran, Pinedo 1997).

The line that is free first takes the job with the best score: much weight for its length, little
slack, and a short changeover. Scores are the logarithms of the paper's.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray

from wellworn.scheduling.engine.kernels.shop_data import ShopData


class Dispatcher:
    def __init__(
        self, data: ShopData, priority: NDArray[np.float64], slack_price: float, delay_price: float
    ) -> None:
        self.data, self.priority = data, priority
        self.slack_price, self.delay_price = slack_price, delay_price
        nodes = np.asarray(data.nodes)
        jobs, heads = nodes[: data.jobs], nodes[data.jobs :]
        self.ready, self.blockers = (
            jobs["release"].copy(),
            jobs["first_after"] - jobs["first_before"],
        )
        self.free, self.spell = heads["end"].copy(), heads["spell"].copy()
        self.setup = heads["setup"].copy()
        self.waiting = np.argsort(np.asarray(self.blockers) > 0, kind="stable").astype(np.int32)
        self.count = data.jobs - np.count_nonzero(self.blockers)

    def dispatch(self, jobs: NDArray[np.int32], lines: NDArray[np.int32]) -> None:
        """Fill in the jobs in the order that they are dispatched, and the line by job."""
        for turn in range(self.data.jobs):
            line = index = -1
            for other in range(self.data.line_count):
                if line < 0 or self.free[other] < self.free[line]:
                    line = other
            index = self._most_urgent(line)
            job, end = self.waiting[index], INFINITY
            for other in range(self.data.line_count):  # It goes where it ends first.
                other_end = self._end_on(job, other, False)
                if other_end < end:
                    line, end = other, other_end
            end = self._end_on(job, line, True)
            jobs[turn], lines[job] = job, line
            self.count -= 1
            self.waiting[index] = self.waiting[self.count]
            for link in range(self.data.nodes[job].first_after, self.data.nodes[job].last_after):
                other = self.data.linked[link]
                self.ready[other] = max(self.ready[other], end)
                self.blockers[other] -= 1
                if not self.blockers[other]:
                    self.waiting[self.count] = other
                    self.count += 1

    def _most_urgent(self, line: int) -> int:
        """A job that the line cannot make is chosen only if it can make none."""
        best, highest, time = 0, -INFINITY, self.free[line]
        for index in range(self.count):
            job = self.waiting[index]
            node = cython.address(self.data.nodes[job])
            delay = max(self.data.changeovers[self.setup[line], node.setup], self.ready[job] - time)
            slack = min(max(node.due - node.duration - time, 0.0), 1e30)
            score = self.priority[job] - self.slack_price * slack - self.delay_price * delay
            if score > highest and self.data.can_make[line, job]:
                best, highest = index, score
        return best

    def _end_on(self, job: int, line: int, is_placed: bool) -> float:
        if not self.data.can_make[line, job]:
            return INFINITY
        start, spell = self.free[line], self.spell[line]
        setup = self.data.nodes[job].setup
        changeover = self.data.changeovers[self.setup[line], setup]
        end = self.data.earliest_end(
            job, line, changeover, self.ready[job], cython.address(start), cython.address(spell)
        )
        if is_placed:
            self.free[line], self.spell[line], self.setup[line] = end, spell, setup
            return end
        return end + 2 * changeover  # A changeover takes time from all the jobs to come.
