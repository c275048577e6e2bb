"""What is left to plan of a shop, as the arrays that the kernels read."""

import math
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.arrays import Floats, median
from wellworn.core.named import Rows
from wellworn.scheduling.check import check
from wellworn.scheduling.engine.kernels.shop_data import LINE, NODE
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.precedence import topological_order
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop


class Sizes(NamedTuple):
    """Typical amounts, in which temperatures and prices are measured."""

    duration: float
    weight: float
    changeover: float
    short_changeover: float
    """The median of the few shortest from each setup."""
    job: float
    """A duration and a short changeover. It is never 0."""


class Encoding:
    """A shop as arrays. Jobs that have begun only set their line's state, and others' releases."""

    def __init__(self, shop: Shop) -> None:
        self.shop, lines = shop, shop.lines
        self.rows = shop.jobs.by_name[~shop.is_done[shop.jobs.by_name]]
        """The shop's row of each job. They go by name, so that the user's order has no effect."""
        self.job_of = np.full(len(shop), -1, np.int32)
        self.job_of[self.rows] = np.arange(len(self.rows))
        self.begun = shop.begun
        self.nodes = np.zeros(len(self.rows) + len(lines), NODE)
        self.jobs, self.heads = self.nodes[: len(self.rows)], self.nodes[len(self.rows) :]
        self.jobs["duration"], self.jobs["release"] = shop.work[self.rows], shop.earliest[self.rows]
        for field in ("due", "weight", "setup", "family"):
            self.jobs[field] = getattr(shop, field)[self.rows]
        self.heads["line"], self.heads["due"] = np.arange(len(lines)), math.inf
        self.heads["end"], self.heads["family"] = shop.now, len(shop.family_names)
        self.lines = np.zeros(len(lines), LINE)
        self.lines["pace"] = 1 / lines.speed
        self.jobs["may_pause"] = shop.may_pause[self.rows]
        self.lengths_by_line = self.lines["pace"][:, None] * self.jobs["duration"]
        if lines.times is not None:
            self.lengths_by_line = np.ascontiguousarray(shop.lengths[:, self.rows])
            self.jobs["duration"] = (self.lengths_by_line * lines.speed[:, None]).min(axis=0)
        first = lines.first.copy()
        if shop.runs:
            self._resume(first)
        self._set_changeovers(first[:, self.rows])
        self._set_spells(lines.spells)
        self._set_links()
        self.can_make, self.sizes = self._eligibility(), self._sizes()

    def copy(self) -> Self:
        """A copy for another search, which shares all that searches only read."""
        other, count = copy(self), len(self.jobs)
        other.nodes, other.lines = self.nodes.copy(), self.lines.copy()
        other.jobs, other.heads = other.nodes[:count], other.nodes[count:]
        return other

    def encode(self, plan: Plan) -> tuple[Rows, Rows]:
        """A plan's jobs in one array, and each line's count of them."""
        jobs = [
            self.job_of[rows[len(begun) :]] for rows, begun in zip(plan, self.begun, strict=True)
        ]
        return np.concatenate(jobs), np.array(list(map(len, jobs)), np.int32)

    def decode(self, jobs: Rows, counts: Rows) -> Plan:
        parts = np.split(self.rows[jobs], np.cumsum(counts)[:-1])
        return [np.concatenate(pair) for pair in zip(self.begun, parts, strict=True)]

    def _resume(self, first: Floats) -> None:
        shop, so_far = self.shop, check(self.shop, self.begun)
        # So that the costs are those of the whole plan.
        self.heads["tardiness"][0] = so_far.costs["tardiness"]
        self.heads["changeovers"][0] = so_far.costs["changeovers"]
        for line, rows in enumerate(self.begun):
            self.heads["start"][line] = free = so_far.end[rows].max(initial=0)
            if part := shop.parts_before.get(line, {}).get(len(rows)):
                free = max(free, part.ended)
            first[line] = shop.next_changeovers(line)
            if (job := shop.preparing.get(line)) is not None:
                since = max(free, shop.run_of[job].changeover)
                free = Hours(shop.lines.spells[line]).after_work(since, first[line, job])[1]
                self.heads["changeovers"][0] += first[line, job]
                first[line], first[line, job] = math.inf, 0
            self.heads["end"][line] = max(shop.now, free)
        before, after = shop.precedences.T
        waits = shop.is_done[before] & ~shop.is_done[after]
        np.maximum.at(self.jobs["release"], self.job_of[after[waits]], so_far.end[before[waits]])

    def _set_changeovers(self, first: Floats) -> None:
        """Group jobs into setups, whose changeovers are the same even when they come first."""
        kinds = np.vstack((self.jobs["setup"], first[first.any(axis=1)])).T
        _, sample, self.jobs["setup"] = np.unique(
            kinds, axis=0, return_index=True, return_inverse=True
        )
        rows, self.setups = self.shop.setup[self.rows[sample]], len(sample)
        self.heads["setup"] = self.setups + np.arange(len(first))
        self.changeovers = times = np.empty((self.setups + len(first), self.setups))
        times[self.setups :] = first[:, sample]
        for setup, row in enumerate(rows.tolist()):
            self.shop.changeovers[row].take(rows, out=times[setup], mode="clip")
        self.forbidden_time = math.inf
        if times.max() == math.inf:
            self.forbidden_time = 1.01 * times.max(where=times < math.inf, initial=0) or 1e-9
            np.minimum(times, self.forbidden_time, out=times)

    def _set_spells(self, spells: Sequence[Floats]) -> None:
        opens: list[float] = []
        closes: list[float] = []
        for head, line, own in zip(self.heads, self.lines, spells, strict=True):
            own = own if len(own) else np.array([(0, -1.0)])
            left = own[min(np.searchsorted(own[:, 1], head["end"]), len(own) - 1) :]
            head["spell"], head["end"] = len(opens), max(head["end"], left[0, 0])
            line["close"] = max(close := left[-1, 1] * (1 + ROUNDING), head["end"])
            if close < head["end"]:  # Its hours are over, so even a job of no length ends too late.
                left = np.array([(head["end"], -1), (head["end"] * (1 + 1e-9) or 1e-9, math.inf)])
            opens += left[:, 0].tolist()
            closes += [*(left[:-1, 1] * (1 + ROUNDING)).tolist(), math.inf]
        self.opens, self.closes = np.array(opens), np.array(closes)

    def _set_links(self) -> None:
        pairs = self.job_of[_transitive_reduction(self.shop)]
        self.precedences = pairs[(pairs >= 0).all(axis=1)]
        before, after = self.precedences.T
        slots, linked = np.append(2 * after, 2 * before + 1), np.append(before, after)
        self.linked = linked[np.lexsort((linked, slots))]
        bounds = np.append(0, np.cumsum(np.bincount(slots, minlength=2 * len(self.jobs))))
        self.jobs["first_before"], self.jobs["first_after"] = bounds[:-1:2], bounds[1::2]
        self.jobs["last_after"] = bounds[2::2]

    def _sizes(self) -> Sizes:
        duration = float(self.jobs["duration"].mean() * self.lines["pace"].mean())
        weights = self.jobs["weight"][np.isfinite(self.jobs["due"])]
        weight = float(weights.sum() / max(len(weights), 1)) or 1.0
        times = self.changeovers[:: self.setups // 200 + 1]
        times = np.where((times > 0) & (times < self.forbidden_time), times, math.inf)
        if times.min() == math.inf:
            return Sizes(duration, weight, 0, 0, duration or 1.0)
        shortest = np.sort(times, axis=1)[:, : min(5, self.setups // 3 + 1)]
        short = median(shortest[shortest < math.inf])
        return Sizes(
            duration, weight, float(times[times < math.inf].mean()), short, duration + short
        )

    def _eligibility(self) -> Rows:
        """Which line may get which job: one with no spell long enough does not, if another has."""
        shop = self.shop
        allowed = shop.lines.can_make.copy()
        for job, line in [*shop.pinned.items(), *((j, n) for n, j in shop.preparing.items())]:
            allowed[:, job] = np.arange(len(allowed)) == line
        fitting = allowed & shop.fits
        return np.ascontiguousarray(np.where(fitting.any(axis=0), fitting, allowed)[:, self.rows])


def _transitive_reduction(shop: Shop) -> Rows:
    """The precedences that no others imply. Sets of jobs are the bits of an integer."""
    if len(shop.precedences) <= len(shop):
        return shop.precedences
    ancestors, pairs = [0] * len(shop), []
    for job in topological_order(shop.predecessors, shop.jobs):
        implied = 0
        for earlier in shop.predecessors[job]:
            implied |= ancestors[earlier]
        direct = [earlier for earlier in shop.predecessors[job] if not implied >> earlier & 1]
        ancestors[job] = implied | sum(1 << earlier for earlier in direct)
        pairs += [(earlier, job) for earlier in direct]
    return np.array(pairs, np.int32)
