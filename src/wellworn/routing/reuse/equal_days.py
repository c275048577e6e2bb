"""The wish for equal days, as a preference that the engines hand on like any other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wellworn.routing.model.instance import Instance
from wellworn.routing.reuse.habit import MOST_FOR_LEG_PENALTIES
from wellworn.routing.reuse.preference import KeptPlan, Preference
from wellworn.routing.reuse.territories import Territories
from wellworn.routing.workload import Workload

BARRED = 2.0**24
"""The habit penalty of a vehicle that a stop must not have. No gain in balance pays for it."""


@dataclass(frozen=True, kw_only=True)
class EqualDays(KeptPlan):
    """A plan whose work is to be shared out equally, with each of its `rules` kept."""

    workload: Workload
    work: dict[int, float]
    """That of the plan, by vehicle and for the whole day."""
    steadiness: Preference | None = None
    """What the plan keeps to. Of two ways to even it out, that which keeps more is taken."""
    placed: Sequence[str] = ()
    """The stops whose position was corrected. Each keeps the visit before it."""

    def for_rows(self, instance: Instance) -> "EqualDays":
        own = super().for_rows(instance)
        assert isinstance(own, EqualDays)
        return replace(own, steadiness=self.steadiness and self.steadiness.for_rows(instance))

    @cached_property
    def vehicle_penalties(self) -> Territories:
        usual = self.steadiness and self.steadiness.vehicle_penalties
        return (usual or Territories.of(np.full(len(self.instance), -1))).with_rules(
            self.rules, BARRED
        )

    @cached_property
    def leg_penalties(self) -> NDArray[np.float32] | None:
        usual, size = self.steadiness.leg_penalties if self.steadiness else None, len(self.instance)
        if not self.placed or size > MOST_FOR_LEG_PENALTIES:
            return usual
        penalties = np.zeros((size + 1, size + 1), np.float32) if usual is None else usual.copy()
        placed = {*self.instance.sites.exact_rows(self.placed).tolist()}
        for kind, rows in zip(self.instance.vehicles, self.plan, strict=False):
            for before, row in pairwise([kind.start, *rows.tolist()]):
                if row in placed:
                    penalties[:, row], penalties[before, row] = BARRED, 0
        return penalties
