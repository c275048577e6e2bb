"""Annealing on several threads, each with a part of the plan's routes.

In each round the routes are split into compact parts, which are annealed at the same temperature
and prices, and merged again. A step is local, so few are lost at the borders between parts, and
those move with each round.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

from wellworn.core.threads import Threads
from wellworn.routing.vrp.annealer import Annealer
from wellworn.routing.vrp.kernels.partition import Partition


class Cooling(NamedTuple):
    work: float
    """About how much is done from start to end, by all threads together."""
    progress: Callable[[float], float]
    """From 0 to 1, given the work so far."""
    temperature: Callable[[float], float]
    """Given the progress."""


class Effort(NamedTuple):
    work: int
    steps: int
    overloaded: float
    """How many routes had an excess, on average."""


class Decomposition:
    def __init__(self, whole: Annealer, threads: int, cooling: Cooling) -> None:
        self.whole, self.cooling, self.tuning = whole, cooling, whole.tuning
        tuning, stops = self.tuning, whole.encoding.stops
        repaid = cooling.work // (tuning.least_work + tuning.least_work_per_stop * stops)
        self._threads = Threads(
            min(threads, tuning.most_parts, stops // tuning.least_stops, int(repaid))
        )
        self._parts: list[Annealer] = []
        self._is_closed = False

    @property
    def parts(self) -> int:
        """How many the plan's routes are enough for. With fewer than two, make no round."""
        return min(self._threads.count, self.whole.accepted.routes // self.tuning.least_routes)

    def run_round(self, progress: float) -> float:
        """Anneal all parts once. Returns how many routes had an excess, on average."""
        whole, count = self.whole, self.parts
        self._parts += map(whole.twin, range(len(self._parts), count))
        self._partition.split(count)
        until = min(progress + self._round_length(count), 1)
        job = partial(self._anneal, count=count, work=whole.kernel.work(), until=until)
        efforts = self._threads.each(job, count)
        self._merge(self._parts[:count])
        for effort in efforts:
            whole.kernel.credit(effort.work, effort.steps)
        return sum(effort.overloaded for effort in efforts)

    def close(self) -> None:
        self._is_closed = True
        self._threads.close()

    @cached_property
    def _partition(self) -> Partition:
        return Partition(self.whole.accepted, self.whole.encoding.travel.neighbours, self.whole.rng)

    def _round_length(self, count: int) -> float:
        """The loss to fixed borders rises with it and that to pauses falls, so this evens them."""
        tuning = self.tuning
        pause = count * (tuning.pause_work + tuning.pause_work_per_stop * self.whole.encoding.stops)
        length = math.sqrt(pause / tuning.border_loss / self.cooling.work)
        return min(length, count * tuning.longest_round / self.cooling.work)

    def _anneal(self, number: int, count: int, work: int, until: float) -> Effort:
        """Anneal one part, and take the others to work as fast as it does."""
        whole, part, cooling, tuning = self.whole, self._parts[number], self.cooling, self.tuning
        kernel, first_work, first_step = part.kernel, part.kernel.work(), part.kernel.steps
        part.insertion.load_price = whole.insertion.load_price
        part.insertion.forbidden_price = whole.insertion.forbidden_price
        part.insertion.habit_price = whole.insertion.habit_price
        part.insertion.balance_price = whole.insertion.balance_price
        kernel.route_bonus = whole.kernel.route_bonus
        self._partition.deal(number, part.accepted)
        left, overloaded = math.inf, list[float]()
        while left > tuning.slice_work and not self._is_closed:
            progress = min(cooling.progress(work + count * (kernel.work() - first_work)), 1)
            # The other threads end a little early, so that the first need not sleep and wake.
            left = (until - progress) * cooling.work / count - tuning.waking_work * (number > 0)
            each = int(min(max(left, 0), tuning.slice_work))
            overloaded.append(kernel.run(each, cooling.temperature(progress)))
        mean = sum(overloaded) / max(len(overloaded), 1)
        return Effort(kernel.work() - first_work, kernel.steps - first_step, mean)

    def _merge(self, parts: list[Annealer]) -> None:
        """Merge the parts' current routes, and first their best if those may beat the best plan."""
        whole, accepted = self.whole.accepted, [part.accepted for part in parts]
        is_ranked_by_cost = not (whole.best_missing or whole.best_idle or whole.best_habit_penalty)
        to_beat = whole.best_cost if is_ranked_by_cost else math.inf
        if sum(plans.best_cost for plans in accepted) < to_beat:
            self._partition.merge(accepted, best=True)
        self._partition.merge(accepted, best=False)
