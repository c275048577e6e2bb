"""The habit: which line makes which family, and which family follows which, as penalties.

`steady` asks for the plan that pays least among those that cost little more than the best.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.named import Rows
from wellworn.core.problem import Experience
from wellworn.plans.corrections import RULE_PENALTY
from wellworn.plans.votes import GIVEN, Ballots, Precedent, count, in_order_of_time, precedents
from wellworn.scheduling.model.shop import Shop
from wellworn.scheduling.reuse.cases import GONE, PastPlan, past_plan, todays_times
from wellworn.scheduling.reuse.corrections import LineRules

LINE_PENALTIES = np.array([1, 1.5, 3])
"""For a job on a line that never makes its family, by where the strongest vote came from."""
ORDER_PENALTIES = np.array([0.3, 0.5, 1.5])
"""The same, for a change of family that was never made."""
MOVED_JOB_PENALTY = 0.5
"""For a job that leaves the line that the usual plan has it on."""
MOST_FOR_ORDER_PENALTIES = 3_000
"""Families. Those penalties are a matrix."""


class Preference(NamedTuple):
    """What a search is to keep to."""

    start: PastPlan
    line_penalties: NDArray[np.float32]
    """By job and line."""
    order_penalties: NDArray[np.float32] | None
    """For each change of family, as a matrix with a zero diagonal."""

    @classmethod
    def of_plan(
        cls, shop: Shop, plan: PastPlan, order_penalties: NDArray[np.float32] | None
    ) -> Self:
        """That each job stays on its line."""
        return cls(plan, _elsewhere(shop, plan).astype(np.float32), order_penalties)

    def with_rules(self, rules: Mapping[int, int]) -> Self:
        penalties = self.line_penalties.copy()
        penalties[list(rules)] = RULE_PENALTY
        penalties[list(rules), list(rules.values())] = 0
        return self._replace(line_penalties=penalties)


class Shares(NamedTuple):
    """The votes by family and choice: a line, or the next family, and last that none follows."""

    shares: Floats
    """A family's add up to 1, or to 0 if no plan has it."""
    sources: Rows
    """By family, where its strongest vote came from."""

    def penalties(self, prices: Floats) -> NDArray[np.float32]:
        """A choice that is half as usual as the family's most usual one is free."""
        highest = self.shares.max(axis=1, keepdims=True)
        rarity = np.maximum(1 - 2 * self.shares / np.maximum(highest, 1e-100), 0) * (highest > 0)
        return (prices[self.sources, None] * rarity).astype(np.float32)


class Habit:
    def __init__(self, shop: Shop, experience: Experience, found: list[Precedent]) -> None:
        self.shop, self.experience, self._found = shop, experience, found
        self.families, self.rules = len(shop.family_names), LineRules(shop, experience.corrections)

    @classmethod
    def of(cls, shop: Shop, experience: Experience, *, trials: bool = True) -> Self | None:
        found = precedents(experience, trials=trials)
        return cls(shop, experience, found) if found else None

    @cached_property
    def usual(self) -> Precedent:
        """The latest plan of the most similar day. A person's comes first, if it is as alike."""
        alike = [own for own in self._found if own.overlap >= 0.9 * self._found[0].overlap]
        return next((own for own in alike if own.use.given), alike[0])

    @cached_property
    def usual_plan(self) -> PastPlan:
        return past_plan(self.shop, self.experience, self.usual.case, self.usual.use.solution)

    @cached_property
    def promised(self) -> dict[int, float]:
        """When the usual plan was to start each job."""
        case, times = self.usual.case, self.usual.use.times
        return todays_times(self.shop, case, self.usual_plan, np.arange(len(times)), times)

    @cached_property
    def usual_lines(self) -> Rows:
        """Each job's line by a correction or in the usual plan, or `GONE`."""
        lines = _lines(self.shop, self._ballot(self.usual))
        lines[list(self.rules.wanted)] = list(self.rules.wanted.values())
        return lines

    @cached_property
    def lines(self) -> Shares:
        ballots, days = self._ballots(_allocation), [own.use.day for own, _ in self._history]
        for family, (line, day) in self.rules.repeated().items():
            if day in days:  # The last of those moves ends the votes up to it, and has its own.
                plan = days.index(day)
                ballots = ballots.where((ballots.subjects != family) | (ballots.plans > plan))
                ballots = Ballots(*map(np.append, ballots, (plan, family, line, GIVEN)))
        return self._shares(ballots, len(self.shop.lines))

    @cached_property
    def line_shares(self) -> Shares:
        """`lines` by job. An operation shares its family's votes for the lines that can make it."""
        shares, sources = (own[self.shop.family] for own in self.lines)
        if self.shop.routings:
            shares = shares * self.shop.lines.can_make.T
            shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-100)
        return Shares(shares, sources)

    @cached_property
    def orders(self) -> Shares | None:
        if self.families > MOST_FOR_ORDER_PENALTIES:
            return None
        return self._shares(self._ballots(self._succession), self.families + 1)

    @cached_property
    def preference(self) -> Preference:
        usual = self._ballot(self.usual)
        if self.shop.keeps_promises:
            usual = usual._replace(not_before=self.promised)
        by_line = self.line_shares.penalties(LINE_PENALTIES)
        is_moved = _elsewhere(self.shop, usual)
        is_moved[np.isin(self.shop.family, [*self.rules.repeated()])] = False
        by_order = self.orders and self.orders.penalties(ORDER_PENALTIES)[:, :-1]
        if by_order is not None:
            np.fill_diagonal(by_order, 0)
        return Preference(
            usual, (by_line + MOVED_JOB_PENALTY * is_moved).astype(np.float32), by_order
        )

    @cached_property
    def _history(self) -> list[tuple[Precedent, PastPlan]]:
        """The oldest first."""
        return [(own, self._ballot(own)) for own in in_order_of_time(self._found)]

    @cached_property
    def _corrected_families(self) -> set[int]:
        """As today's keys."""
        return {len(self.shop) + int(self.shop.family[row]) for row in self.rules.of_families()}

    def _ballot(self, precedent: Precedent) -> PastPlan:
        """A stored plan in which the jobs that have no vote count as gone."""
        features = precedent.case.features
        plan = past_plan(self.shop, self.experience, precedent.case, precedent.use.solution)
        if not len(silent := precedent.abstaining(self.experience, self._corrected_families)):
            return plan
        is_silent = np.isin(plan.keys, silent)
        if "families" in features:
            is_silent |= np.isin(len(features["due"]) + features["families"][plan.keys], silent)
        job, family = (np.where(is_silent, GONE, own) for own in (plan.job, plan.family))
        return plan._replace(job=job, family=family)

    def _succession(self, plan: PastPlan) -> tuple[Rows, Rows]:
        before, after = changes_of_family(plan.family, plan.line)
        family, line = plan.family[plan.family != GONE], plan.line[plan.family != GONE]
        last = family[np.flatnonzero(np.diff(line, append=-1))]
        return np.append(before, last), np.append(after, np.full(len(last), self.families))

    def _ballots(self, choices_in: Callable[[PastPlan], tuple[Rows, Rows]]) -> Ballots:
        families, choices = zip(*(choices_in(plan) for _, plan in self._history), strict=True)
        plans = np.repeat(np.arange(len(families)), list(map(len, families)))
        sources = np.array([own.source for own, _ in self._history])
        return Ballots(plans, np.concatenate(families), np.concatenate(choices), sources[plans])

    def _shares(self, ballots: Ballots, choices: int) -> Shares:
        votes = count(ballots, np.array([own.overlap for own, _ in self._history]))
        shares, sources = np.zeros((self.families, choices)), np.zeros(self.families, int)
        shares[votes.subjects, votes.choices] = votes.scores
        np.maximum.at(sources, votes.subjects, votes.sources)
        return Shares(shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-100), sources)


def _allocation(plan: PastPlan) -> tuple[Rows, Rows]:
    lines = plan.lines[plan.line]
    is_known = (plan.family != GONE) & (lines != GONE)
    return plan.family[is_known], lines[is_known]


def _lines(shop: Shop, plan: PastPlan) -> Rows:
    lines = np.full(len(shop) + 1, GONE)
    lines[plan.job] = plan.lines[plan.line]
    return lines[:-1]


def _elsewhere(shop: Shop, plan: PastPlan) -> NDArray[np.bool_]:
    """By job and line, whether the plan has the job on another."""
    lines = _lines(shop, plan)[:, None]
    return (lines != np.arange(len(shop.lines))) & (lines != GONE)


def changes_of_family(family: Rows, line: Rows) -> tuple[Rows, Rows]:
    """The families from and to which a plan changes. The arguments list jobs line after line."""
    line, family = line[family != GONE], family[family != GONE]
    is_change = (line[1:] == line[:-1]) & (family[1:] != family[:-1])
    return family[:-1][is_change], family[1:][is_change]
