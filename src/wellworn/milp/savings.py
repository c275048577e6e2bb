"""The account of what a series' memory has saved over plain HiGHS, in CPU seconds."""

import math
from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np

from wellworn.core.problem import Arrays
from wellworn.milp.tuning import Tuning


@dataclass(frozen=True, slots=True)
class Savings:
    """Each figure is a sum that fades, so a series that has stepped aside looks again in time."""

    plain_proofs: float = 0.0
    plain_seconds: float = 0.0
    learned_proofs: float = 0.0
    learned_seconds: float = 0.0
    """With the repairs and dives that led up to each proof."""
    wasted_seconds: float = 0.0
    """On trials, and on searches that gave way."""
    most_nodes: float = 0.0

    @classmethod
    def of(cls, state: Arrays) -> Self:
        stored = state.get("savings", np.empty(0))
        is_sound = stored.shape == (6,) and ((stored >= 0) & (stored < np.inf)).all()
        return cls(*stored.tolist()) if is_sound else cls()

    def saved(self) -> Arrays:
        return {"savings": np.array(astuple(self))}

    @property
    def baseline(self) -> float:
        """The mean time of a plain proof, or 0 before the first."""
        return self.plain_seconds / self.plain_proofs if self.plain_proofs else 0.0

    @property
    def usual(self) -> float:
        """The mean time of a learned proof."""
        return self.learned_seconds / self.learned_proofs if self.learned_proofs else self.baseline

    @property
    def scale(self) -> float:
        """The time of a proof, against which a dive is weighed."""
        return max(self.baseline, self.usual)

    @property
    def balance(self) -> float:
        return self.learned_proofs * self.baseline - self.learned_seconds - self.wasted_seconds

    @property
    def is_overdrawn(self) -> bool:
        debt = -self.balance - Tuning.petty_seconds * self.learned_proofs
        overdraft = Tuning.overdraft * (
            2 if self.learned_proofs == 1 else 1
        )  # One day may be hard.
        return self.plain_proofs > 0 and debt > max(overdraft * self.baseline, Tuning.petty_debt)

    @property
    def needs_baseline(self) -> bool:
        """A few plain proofs may have been slow by chance, so a small gain is checked again."""
        if not self.plain_proofs:
            return True
        is_clear = self.baseline > self.usual * math.exp(
            Tuning.spread / math.sqrt(self.plain_proofs)
        )
        return not is_clear and self.learned_proofs >= Tuning.proofs_per_check * self.plain_proofs

    @property
    def node_limit(self) -> int:
        return int(min(max(Tuning.patience * self.most_nodes, Tuning.min_nodes), 2**31 - 1))

    def time_limit(self, hard_day: float = Tuning.hard_day) -> float:
        """What has been saved may be put at risk, and little more. With no baseline, all may."""
        if not self.plain_proofs:
            return math.inf
        return max(self.balance, 0) + hard_day * self.scale + Tuning.grace_seconds

    def after_plain(self, seconds: float, nodes: int) -> "Savings":
        old = self._faded(nodes)
        return replace(
            old,
            plain_proofs=Tuning.plain_fading * old.plain_proofs + 1,
            plain_seconds=Tuning.plain_fading * old.plain_seconds + seconds,
        )

    def after_learned(self, seconds: float, nodes: int) -> "Savings":
        old = self._faded(nodes)
        return replace(
            old,
            learned_proofs=old.learned_proofs + 1,
            learned_seconds=old.learned_seconds + seconds,
        )

    def charged(self, seconds: float) -> "Savings":
        return replace(self, wasted_seconds=self.wasted_seconds + seconds)

    def _faded(self, nodes: int) -> "Savings":
        names = "learned_proofs", "learned_seconds", "wasted_seconds"
        faded = {name: Tuning.fading * getattr(self, name) for name in names}
        return replace(self, **faded, most_nodes=max(Tuning.fading * self.most_nodes, nodes))
