"""All that the stamps of one kind of problem have taught, as the memory stores it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from wellworn.core.display import counted
from wellworn.core.problem import Array, Arrays
from wellworn.learning import tuning
from wellworn.learning.model import TimeModel
from wellworn.learning.promises import Record
from wellworn.learning.stamps import Stamps

VARYING_STAYS = ("schedule",)
"""The kinds whose stays are as long as the work, and whose ways are no drives."""


@dataclass(frozen=True, eq=False)
class Lessons:
    model: TimeModel
    record: Record
    stamps: int
    days: int
    set_aside: Mapping[str, int]
    """How many stamps, by the reason."""

    @classmethod
    def of(cls, kind: str, stamps: Stamps) -> Self:
        from wellworn.learning.backtest import Arrivals, backtest, latest_days
        from wellworn.learning.fitting import fit

        stays_vary = kind in VARYING_STAYS
        model, doubts = fit(stamps, stays_vary)
        blocks = () if stays_vary else backtest(stamps, latest_days(stamps), tuning.FOLDS, False)
        set_aside = {why: int(rows.sum()) for why, rows in doubts.items() if rows.any()}
        days = len(np.unique(stamps.day))
        return cls(model, Arrivals.joined(blocks).record(), len(stamps), days, set_aside)

    def __str__(self) -> str:
        basis = f"{counted(self.stamps, 'time stamp')} of {counted(self.days, 'day')}"
        reasons = ", ".join(f"{count:,} {why}" for why, count in self.set_aside.items())
        return f"Times are learned from {basis}." + f" Set aside: {reasons}." * bool(reasons)

    def arrays(self) -> dict[str, Array]:
        return {
            **self.model.arrays(),
            "scores": self.record.scores,
            "counts": np.array([*self.record[1:], self.stamps, self.days]),
            "reasons": np.array([*self.set_aside], str),
            "set aside": np.array([*self.set_aside.values()], int),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        trips, checked, stamps, days = arrays["counts"].tolist()
        set_aside = zip(arrays["reasons"].tolist(), arrays["set aside"].tolist(), strict=True)
        record = Record(arrays["scores"], trips, checked)
        return cls(TimeModel.from_arrays(arrays), record, stamps, days, dict(set_aside))
