"""Find how soon each of several solvers reaches a mean gap on the same instances.

A pass solves every instance once. Each solver climbs through its efforts, one pass at each, and
then repeats with new seeds those on either side of a mark, since only they decide its time.
Solvers take turns, so that a drift in the machine's speed falls on all alike.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from benchmarks.workloads import Instance

Curve = list[tuple[float, float]]
"""Mean seconds and mean gap, at rising efforts."""
ALL, UNSEEN = slice(None), slice(1, None, 2)
"""Tuning uses every other instance, from the first."""
OUTPACED = 1.5
"""A peer is stopped once it takes this many times as long as another needed."""
PEER_SECONDS = 1
"""A peer repeats an effort no more once it has spent this long on it."""
RESAMPLES = 200


class Solver:
    efforts: Sequence[float]
    is_peer = False

    def begin_pass(self) -> None:
        """Prepare for a pass, off the clock."""

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        """The seconds taken, and the cost."""
        raise NotImplementedError


class Mark(NamedTuple):
    """A mean gap to reach on some of the instances, and how many seeds should measure that."""

    gap: float
    seeds: int
    which: slice = ALL


class Time(NamedTuple):
    seconds: float
    reached: bool
    """If not, `seconds` is when the solver was stopped."""


def time_limit(effort: float, stops: int) -> float:
    """The effort is microseconds a stop. A few stops more cover what any call costs."""
    return effort * 1e-6 * (stops + 100)


def crossing(curve: Curve, gap: float) -> int:
    """The first point that reaches the gap, or else one past the last."""
    return next((i for i, (_, reached) in enumerate(curve) if reached <= gap), len(curve))


def time_to(curve: Curve, gap: float) -> Time:
    """Where a curve first reaches the gap, interpolated on log scales."""
    step = crossing(curve, gap)
    if step == len(curve):
        return Time(curve[-1][0], False)
    if step == 0:
        return Time(curve[0][0], True)
    (before, missed), (after, reached) = curve[step - 1 : step + 1]
    share = math.log(missed / gap) / math.log(missed / max(reached, 1e-5))
    return Time(before * (after / before) ** share, True)


@dataclass(eq=False)
class Entrant:
    solver: Solver
    marks: Sequence[Mark]
    best: np.ndarray
    """Each instance's lowest known cost. The entrants of a race share it, and lower it."""
    passes: list[np.ndarray] = field(default_factory=list)
    """For each effort so far, by seed and instance, the seconds and the cost."""

    @property
    def spent(self) -> float:
        return sum(passes[..., 0].sum() for passes in self.passes)

    def curve(self, which: slice = ALL) -> Curve:
        return [self._point(passes, which) for passes in self.passes]

    def time_to(self, gap: float, which: slice = ALL) -> Time:
        return time_to(self.curve(which), gap)

    def error(self, gap: float, which: slice = ALL) -> float:
        """The relative standard error of that time, by resampling the seeds."""
        rng, times = np.random.default_rng(0), []
        for _ in range(RESAMPLES):
            curve = [self._point(rng.choice(passes, len(passes)), which) for passes in self.passes]
            times.append(time_to(curve, gap).seconds)
        return np.log(times).std()

    def finishing_time(self) -> float:
        """When it had reached all its marks."""
        times = [self.time_to(mark.gap, mark.which) for mark in self.marks if self.passes]
        return max((t.seconds if t.reached else math.inf for t in times), default=math.inf)

    def next_step(self, patience: float) -> int | None:
        """Which effort needs a pass, if any. It climbs no further past `patience` a solve."""
        tried, wanted = len(self.passes), []
        may_climb = not tried or (
            tried < len(self.solver.efforts) and self.curve()[-1][0] < patience
        )
        for mark in self.marks:
            step = crossing(self.curve(mark.which), mark.gap)
            if step == tried and may_climb:
                return step
            wanted += [s for s in (step - 1, step) if 0 <= s < tried and self._lacks(s, mark.seeds)]
        return min(wanted, key=lambda step: len(self.passes[step]), default=None)

    def run_pass(self, instances: Sequence[Instance], step: int) -> None:
        if step == len(self.passes):
            self.passes.append(np.empty((0, len(instances), 2)))
        effort, seed = self.solver.efforts[step], len(self.passes[step])
        self.solver.begin_pass()
        runs = np.array([self.solver.run(instance, effort, seed) for instance in instances])
        self.passes[step] = np.concatenate((self.passes[step], [runs]))
        np.minimum(self.best, runs[:, 1], out=self.best)

    def _lacks(self, step: int, seeds: int) -> bool:
        too_slow = self.solver.is_peer and self.passes[step][..., 0].sum() > PEER_SECONDS
        return len(self.passes[step]) < seeds and not too_slow

    def _point(self, passes: np.ndarray, which: slice) -> tuple[float, float]:
        seconds, costs = passes[:, which, 0], passes[:, which, 1]
        return seconds.mean(), (costs / self.best[which] - 1).mean()


def race(entrants: Sequence[Entrant], instances: Sequence[Instance], patience: float) -> None:
    """Give a pass to the entrant that has had the least time, until none needs one."""
    peers = [entrant for entrant in entrants if entrant.solver.is_peer]
    while True:
        fastest = min((peer.finishing_time() for peer in peers), default=math.inf)
        for entrant in sorted(entrants, key=lambda entrant: entrant.spent):
            limit = min(patience, OUTPACED * fastest) if entrant in peers else patience
            if (step := entrant.next_step(limit)) is not None:
                entrant.run_pass(instances, step)
                break
        else:
            return
