"""What is left to plan of a factory, as the arrays that the kernels for lists read."""

import math

import numpy as np

from wellworn.core.named import Rows
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.contention import holding
from wellworn.scheduling.engine.encoding import Encoding
from wellworn.scheduling.engine.kernels.factory_data import STEP, UPKEEP
from wellworn.scheduling.model.precedence import are_links
from wellworn.scheduling.model.shop import SLACK, Shop


class FactoryEncoding(Encoding):
    """Its `jobs` are operations. A chain of jobs that wait for each other counts as one job too."""

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self.frozen = self.job_of[list(shop.frozen)]
        for job, (line, _) in zip(self.frozen, shop.frozen.values(), strict=True):
            self.can_make[:, job] = np.arange(len(shop.lines)) == line
        self.lengths, self.running = (
            np.ascontiguousarray(own[:, self.rows].T) for own in (shop.lengths, shop.running)
        )
        self.soiling = self.running
        self.steps, self.upkeep = np.zeros(len(self.jobs), STEP), np.zeros(len(self.lines), UPKEEP)
        so_far = check(shop, self.begun) if shop.runs else None
        self._set_chains(self._previous())
        self._set_options()
        self._set_limits(so_far)
        self._set_cleaning(so_far)
        self._set_needs(so_far)

    @property
    def has_chains(self) -> bool:
        return bool((self.steps["previous"] >= 0).any())

    @property
    def is_job_shop(self) -> bool:
        """Whether each start follows from the longest path to it, along lines and jobs alone."""
        shop, links = self.shop, np.count_nonzero(self.steps["previous"] >= 0)
        has_hours = np.isfinite(self.closes).any() or np.isfinite(self.lines["close"]).any()
        has_rules = shop.is_contended or shop.frozen or shop.lines.cleaning is not None
        is_free = self.forbidden_time == math.inf and not (has_hours or has_rules)
        return is_free and links == len(self.precedences)

    def _previous(self) -> Rows:
        """Each one's step before: by its routing, or else the only job that it alone waits for."""
        if self.shop.routings:
            return np.append(self.job_of, [-1])[self.shop.previous[self.rows]]
        previous, (before, after) = np.full(len(self.jobs), -1), self.precedences.T
        is_link = are_links(self.precedences)
        previous[after[is_link]] = before[is_link]
        return previous

    def _set_chains(self, previous: Rows) -> None:
        steps, later = self.steps, np.flatnonzero(previous >= 0)
        steps["previous"], steps["following"] = previous, -1
        steps["following"][previous[later]] = later
        first = np.where(previous >= 0, previous, np.arange(len(steps)))
        while (first != first[first]).any():
            first = first[first]
        steps["first"], steps["steps"] = first, np.bincount(first)[first]

    def _set_options(self) -> None:
        operations, lines = np.nonzero(self.can_make.T)
        bounds = np.searchsorted(operations, np.arange(len(self.jobs) + 1))
        self.options = np.append(lines, [0]).astype(np.int32)
        self.steps["first_option"], self.steps["last_option"] = bounds[:-1], bounds[1:]

    def _set_limits(self, so_far: Timetable | None) -> None:
        shop, steps, rows = self.shop, self.steps, self.rows
        follows = steps["previous"] >= 0
        steps["least"] = np.where(follows, shop.least_wait[rows], 0)
        steps["most"] = np.where(follows, shop.most_wait[rows], math.inf)
        steps["latest"], steps["usual"] = math.inf, -1
        limits = [(job, start) for job, (_, start) in shop.frozen.items()]
        self.jobs["release"][self.frozen] = [start for _, start in limits]
        for job, limit in [*limits, *(so_far.start_limits.items() if so_far else ())]:
            step = steps[self.job_of[job]]
            step["latest"] = min(step["latest"], limit + SLACK * (1 + limit))
        if so_far:
            resumed = np.flatnonzero(~follows & (shop.previous[rows] >= 0))
            ready = so_far.end[shop.previous[rows[resumed]]] + shop.least_wait[rows[resumed]]
            np.maximum.at(self.jobs["release"], resumed, ready)

    def _set_cleaning(self, so_far: Timetable | None) -> None:
        if (cleaning := self.shop.lines.cleaning) is None:
            return
        self.upkeep["after"], self.upkeep["takes"], self.upkeep["since"] = cleaning.T
        if so_far:
            self.upkeep["since"] = so_far.since_cleaning
        after = np.nan_to_num(cleaning[:, :1], posinf=0)
        self.soiling = self.running - (after * self.shop.cleanings_within)[:, self.rows].T

    def _set_needs(self, so_far: Timetable | None) -> None:
        resources, count = self.shop.resources, len(self.jobs)
        self.capacity = resources.capacity if resources else np.zeros(0)
        self.needs = np.zeros((len(self.nodes), len(self.capacity)))
        if resources:
            self.needs[:count] = resources.needs[self.rows]
        for line, rows in enumerate(self.begun):
            if resources and so_far:
                held = holding(self.shop, rows, so_far.end[rows])
                self.upkeep["held"][line], self.needs[count + line] = held
