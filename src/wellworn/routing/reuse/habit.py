"""The habit: what the history says about today's plan, as penalties for departing from it.

A plan pays a penalty for each stop that leaves its usual vehicle, and for each leg that is seldom
driven. `steady` asks for the plan that pays least among those that cost little more than the best.
"""

from collections.abc import Collection
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wellworn.core.corrections import Correction
from wellworn.core.problem import Experience
from wellworn.plans.corrections import RULE_PENALTY
from wellworn.plans.votes import GIVEN, Precedent, precedents
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.usual_times import UsualTimes
from wellworn.routing.reuse.cases import recalled_plan
from wellworn.routing.reuse.history import ABSENT, History
from wellworn.routing.reuse.sequences import leg_chances
from wellworn.routing.reuse.territories import (
    NAMING_PENALTY,
    Territories,
    learn_territories,
)
from wellworn.routing.reuse.times import TimeKeeping
from wellworn.routing.reuse.usual_plan import UsualPlan
from wellworn.routing.reuse.week_corrections import rules_of
from wellworn.routing.reuse.weekdays import with_weekdays
from wellworn.routing.reuse.zones import zone_costs

MOST_FOR_LEG_PENALTIES = 5_000
"""Sites. The penalties of the legs are a matrix."""
PROPOSED_LEGS_SHARE = 0.05
"""In a fleet, who serves whom matters far more than an order that only we have proposed."""
CORRECTED_LEG = 3
"""The chance that counts for a leg that a correction made, to outweigh those it displaced."""
NEW_STOP_SHARE = 0.2
"""Of its nearest neighbour's penalties, for a stop that no plan has."""
ZONE_DISTANCE = 0.125
"""Between stops that are known only by zone, the penalty for the usual leg to the nearest."""
USUAL_CANDIDATES = 8
MOST_VISITS = 2_000_000
"""In all the plans together. A large problem learns from fewer days."""
MOST_PAIRS = 4_000_000


class Habit:
    """What the history says about today. Each part is learned when it is first asked for."""

    free = 0.0

    def __init__(
        self,
        instance: Instance,
        experience: Experience,
        found: list[Precedent],
        times: UsualTimes | None,
    ) -> None:
        self.instance, self._experience, self.times = instance, experience, times
        self._precedents = found[: MOST_VISITS // len(instance) + 1]
        self.rules = rules_of(instance, experience.corrections)
        self.waived: Collection[Correction] = ()
        """The corrections that no room was found for."""

    @classmethod
    def of(
        cls,
        instance: Instance,
        experience: Experience,
        times: UsualTimes | None = None,
        *,
        trials: bool = True,
    ) -> Self | None:
        found = precedents(experience, trials=trials) if experience.cases else None
        return cls(instance, experience, found, times) if found else None

    def for_rows(self, instance: Instance) -> "Habit":
        habit = Habit(instance, self._experience, self._precedents, self.times)
        habit.waived = self.waived
        return habit

    @cached_property
    def time_keeping(self) -> TimeKeeping | None:
        """One for all plans, so that the routes that they share are checked once."""
        return self.times and TimeKeeping(self.instance, self.times)

    @cached_property
    def history(self) -> History:
        return History(self.instance, self._experience, self._precedents, self.rules.keys)

    @cached_property
    def is_from_people(self) -> bool:
        return any(precedent.use.given for precedent in self._precedents)

    @cached_property
    def has_own_order(self) -> bool:
        """Whether a person has ever chosen the order of the stops, and not just accepted ours."""
        return any(precedent.source == GIVEN for precedent in self._precedents)

    @property
    def usual(self) -> UsualPlan:
        return self._usual[1]

    @cached_property
    def _usual(self) -> tuple[Precedent, UsualPlan]:
        """The plan of the most similar day. A person's comes first, unless it is far less alike."""
        first = self._precedents[0]
        given = [p for p in self._precedents if p.use.given and p.overlap >= first.overlap / 2]
        candidates = given[:USUAL_CANDIDATES] or [first]
        # Of several plans for the very same stops, the most typical.
        alike = [p for p in candidates if p.overlap == candidates[0].overlap]
        plans = [
            (p, UsualPlan(self.instance, self._experience, p.case, p.use.solution)) for p in alike
        ]
        if len(plans) == 1:
            return plans[0]
        return max(plans, key=lambda own: sum(other.kept(own[1].plan) for _, other in plans))

    @cached_property
    def starts(self) -> list[Plan]:
        precedent, usual = self._usual
        if not len(precedent.use.corrected):
            return [usual.plan]
        keys = self.history.ballot(precedent)
        plan = recalled_plan(self.instance, self._experience, precedent.case, keys)
        return [plan[: len(self.instance.vehicles)]]

    @cached_property
    def territories(self) -> Territories | None:
        if len(self.instance.vehicles) == 1:
            return None
        learned = learn_territories(self.history)
        learned = with_weekdays(self.history, learned) if self.instance.has_days else learned
        return learned.with_rules(self.rules.wanted, NAMING_PENALTY)

    @property
    def vehicle_penalties(self) -> Territories | None:
        """The territories, with the corrections as rules."""
        of_row, own = self.rules.of_row, self._with_new_stops
        rules = {row: v for row, v in self.rules.lanes.items() if of_row[row] not in self.waived}
        return own and own.with_rules(rules, RULE_PENALTY)

    @cached_property
    def _with_new_stops(self) -> Territories | None:
        """The territories, in which a new stop takes after its nearest neighbour."""
        if (own := self.territories) is None or (own.owners == ABSENT).all():
            return own
        is_guide = own.owners != ABSENT
        if is_guide.sum() > len(self.rules.wanted):  # A correction is about its stop alone.
            is_guide[list(self.rules.wanted)] = False
        like = np.where(
            own.owners == ABSENT, self._nearest_known(is_guide), np.arange(len(is_guide))
        )
        share = np.where(
            own.owners == ABSENT, NEW_STOP_SHARE / np.maximum(own.penalties[like, -1], 1), 1
        )
        return own._replace(
            vehicles=own.vehicles[like],
            penalties=(own.penalties[like] * share[:, None]).astype(np.float32),
        )

    @cached_property
    def leg_penalties(self) -> NDArray[np.float32] | None:
        """Habit penalty of each leg, as a matrix whose last row and column are an open end.

        A leg pays a half for each stop that it touches, less its chance of being driven. So a
        plan's penalties fall by the number of driven legs that it can expect to have.
        """
        instance = self.instance
        if len(instance) > MOST_FOR_LEG_PENALTIES:
            return None
        chances, is_known = leg_chances(self.history)
        for rows, anchor in self.rules.positions.values():
            chances[anchor[-1] if anchor else -1, rows[0]] = CORRECTED_LEG
        is_stop = np.append(instance.is_stop, False)
        is_known = is_known[:-1] & instance.is_stop
        by_zone = self._zone_penalties()
        like = self._nearest_known(is_known) if by_zone is None else np.arange(len(instance))
        like = np.where(is_stop, np.append(like, 0), len(instance))
        chances[np.diag_indices(len(instance))] = 1  # A new stop goes beside the one it is like.
        chances[-1, -1] = 0
        halves = is_stop / np.float32(2)
        penalties = (halves[:, None] + halves - chances[np.ix_(like, like)]).astype(np.float32)
        if by_zone is not None:
            is_pair = is_known[:, None] & is_known
            penalties[:-1, :-1] = np.where(is_pair, penalties[:-1, :-1], 0) + by_zone
        return (
            penalties
            if self.has_own_order or self.territories is None
            else penalties * np.float32(PROPOSED_LEGS_SHARE)
        )

    def _zone_penalties(self) -> NDArray[np.float32] | None:
        """A stop with no zone belongs to that of its nearest neighbour."""
        instance = self.instance
        if instance.zones is None or not (has_zone := instance.zones != "").any():
            return None
        zones, zone = np.unique(instance.zones[self._nearest_known(has_zone)], return_inverse=True)
        if (costs := zone_costs(self.history, zones.tolist())) is None:
            return None
        rows = np.arange(len(instance))
        distances = np.minimum(instance.sites.legs(rows[:, None], rows), 1e30)
        near = np.abs(distances).min(axis=1, where=distances != 0, initial=1e30)[instance.is_stop]
        is_pair = instance.is_stop[:, None] & instance.is_stop
        by_distance = (ZONE_DISTANCE * distances / (np.median(near) or 1)).clip(-1e4, 1e4)
        return (costs[np.ix_(zone, zone)] * is_pair + by_distance).astype(np.float32)

    def _nearest_known(self, is_known: NDArray[np.bool_]) -> Rows:
        """For each site, itself if it is known, and else the nearest that is."""
        like, new, known = (
            np.arange(len(is_known)),
            np.flatnonzero(~is_known),
            np.flatnonzero(is_known),
        )
        if len(new) and len(known):
            known = known[:: len(new) * len(known) // MOST_PAIRS + 1]
            like[new] = known[self.instance.sites.legs(new[:, None], known).argmin(axis=1)]
        return like
