"""What a search is to keep to, as penalties: the habit, or one plan with its corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from wellworn.plans.corrections import RULE_PENALTY, lanes_in, lanes_of
from wellworn.routing.check import path
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.usual_times import UsualTimes
from wellworn.routing.reuse.territories import Territories

NEW_LEG_PENALTY = 0.05


class Preference(Protocol):
    @property
    def instance(self) -> Instance: ...

    @property
    def starts(self) -> Sequence[Plan]:
        """Plans with little penalty, which may lack stops."""

    @property
    def vehicle_penalties(self) -> Territories | None: ...

    @property
    def leg_penalties(self) -> NDArray[np.float32] | None:
        """A matrix whose last row and column are an open end."""

    @property
    def times(self) -> UsualTimes | None: ...

    @property
    def free(self) -> float:
        """The penalty up to which only the cost counts."""

    def for_rows(self, instance: Instance) -> "Preference":
        """The same, for the same sites with their orders in other rows."""


@dataclass(frozen=True)
class KeptPlan:
    """A plan whose stops are to stay with their vehicles, but for those that rules move."""

    instance: Instance
    plan: Plan
    rules: Mapping[int, int]
    keeps_order: bool = False
    times: UsualTimes | None = None
    free: float = 0
    first: Plan | None = None
    """Where a search begins, if `plan` only says who has which stop."""

    def for_rows(self, instance: Instance) -> "KeptPlan":
        rows = instance.sites.exact_rows(self.instance.sites.texts)
        plan, first = (
            [rows[r][rows[r] >= 0] for r in own or ()] for own in (self.plan, self.first)
        )
        rules = {int(rows[row]): own for row, own in self.rules.items() if rows[row] >= 0}
        return replace(self, instance=instance, plan=plan, rules=rules, first=first)

    @property
    def starts(self) -> list[Plan]:
        """The plan without the stops that must move, and then with room made for those."""
        plan = self.first or self.plan
        lanes = lanes_of(plan, len(self.instance))
        if not (
            moving := [
                row for row, own in self.rules.items() if lanes[row] not in (*lanes_in(own), -1)
            ]
        ):
            return [plan]
        rest = [rows[~np.isin(rows, moving)] for rows in plan]
        rest += [IDLE] * (len(self.instance.vehicles) - len(rest))
        cleared = list(rest)
        for vehicle in {self.rules[row] for row in moving}:
            own = np.array([row for row in moving if self.rules[row] == vehicle], np.int32)
            cleared[vehicle] = np.append(rest[vehicle][np.isin(rest[vehicle], [*self.rules])], own)
        return [rest, cleared]

    @cached_property
    def vehicle_penalties(self) -> Territories:
        owners = np.where(self.instance.is_stop, lanes_of(self.plan, len(self.instance)), -1)
        return Territories.of(owners).with_rules(self.rules, RULE_PENALTY)

    @cached_property
    def leg_penalties(self) -> NDArray[np.float32] | None:
        if not self.keeps_order:
            return None
        penalties = np.full((len(self.instance) + 1,) * 2, NEW_LEG_PENALTY, np.float32)
        for kind, rows in zip(self.instance.vehicles, self.plan, strict=False):
            visits = path(kind, rows)
            penalties[visits[:-1], visits[1:]] = 0
        return penalties


def penalty(preference: Preference, plan: Plan) -> float:
    total, legs, territories = 0.0, preference.leg_penalties, preference.vehicle_penalties
    for vehicle, rows in enumerate(plan):
        if territories is not None:
            total += territories.penalty(rows, vehicle)
        if legs is not None and len(rows):
            visits = path(preference.instance.vehicles[vehicle], rows)
            total += float(legs[visits[:-1], visits[1:]].sum())
    return total
