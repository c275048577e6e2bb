"""Past arrivals against those that the user's times, and the learned ones, would have planned."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple, Self

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.display import counted, html_table, text_table
from wellworn.core.errors import InputError
from wellworn.learning.backtest import Arrivals, backtest
from wellworn.learning.lessons import VARYING_STAYS
from wellworn.learning.stamps import TIMED_KINDS, Stamps
from wellworn.learning.tuning import FOLDS
from wellworn.memory import Memory

GRACE = 15
"""The minutes after its planned time within which a visit is still on time."""
MOST_BLOCKS = 12
"""The model is fitted again so often."""


class Accuracy(NamedTuple):
    """How the arrivals stood to one kind of times."""

    times: str
    arrivals: int
    error: float
    """The mean distance between the two, either way."""
    bias: float
    """By how much arrivals came later, on average."""
    on_time: float
    """The share that came within `GRACE` of a planned time, or by a promised one."""


@dataclass(frozen=True, repr=False)
class ArrivalReplay:
    arrivals: Arrivals
    promised: Floats
    """Each one's "arrival by", calibrated on the days before. NaN if those were too few."""
    confidence: float
    kind: str
    interrupted: bool = False

    @classmethod
    def of(cls, kind: str, stamps: Stamps, last: int | None, confidence: float) -> Self | None:
        """Of the later half of the days, or the `last` ones. None if nothing can be compared."""
        days, stays_vary = np.unique(stamps.day), kind in VARYING_STAYS
        first = max(len(days) - (last or (len(days) + 1) // 2), 1)
        # The days before are timed too, so that the first that count have a promise.
        earlier = days[max(2 * first - len(days), first // 2, 1) : first]
        seen = [*backtest(stamps, earlier, FOLDS, stays_vary)]
        parts, promised = list[Arrivals](), [np.zeros(0)]
        for part in backtest(stamps, days[first:], MOST_BLOCKS, stays_vary):
            promise = None if stays_vary else Arrivals.joined(seen).record().promise(confidence)
            times = promise.by(part.learned, part.departure) if promise else part.learned * np.nan
            seen, parts, promised = [*seen, part], [*parts, part], [*promised, times]
        arrivals = Arrivals.joined(parts)
        return (
            cls(arrivals, np.concatenate(promised), confidence, kind) if len(arrivals.day) else None
        )

    @property
    def rows(self) -> list[Accuracy]:
        return self._rows(np.ones(len(self.promised), bool))

    def table(self) -> dict[str, list[Any]]:
        """A row for each day and kind of times, ready for `pandas.DataFrame`."""
        days = self.arrivals.day
        rows = [
            (str(date.fromtimestamp(day)), *row)
            for day in np.unique(days).tolist()
            for row in self._rows(days == day)
        ]
        return dict(
            zip(("day", *Accuracy._fields), map(list, zip(*rows, strict=True)), strict=True)
        )

    def verdict(self) -> str:
        given, learned, *promised = self.rows
        noun = "arrival" if self.kind == "fleet" else "run"
        lines = [
            f"Timed {counted(given.arrivals, noun)} of "
            f"{counted(len(np.unique(self.arrivals.day)), 'day')} again, from earlier days alone. "
            f"Your times were off by {given.error:.3g} minutes on average, and the learned ones by "
            f"{learned.error:.3g}. On time is at most {GRACE} minutes after the planned time."
        ]
        lines += [
            f"“Arrival by” held for {own.on_time:.0%} of {own.arrivals:,}." for own in promised
        ]
        if self.kind == "fleet" and not promised:
            lines.append("There is too little history to try any promise.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"{text_table(self._shown())}\n\n{self.verdict()}"

    def _repr_html_(self) -> str:
        return f"{html_table(self._shown())}<pre>{html.escape(self.verdict())}</pre>"

    def _shown(self) -> dict[str, list[Any]]:
        times, _, errors, biases, shares = zip(*self.rows, strict=True)
        return {
            "times": [*times],
            "mean error": [f"{own:.1f}" for own in errors],
            "came later by": [f"{own:+.1f}" for own in biases],
            "on time": [f"{own:.0%}" for own in shares],
        }

    def _rows(self, is_counted: Any) -> list[Accuracy]:
        arrivals, rows = self.arrivals, []
        promise = f"arrival by ({100 * self.confidence:g}%)"
        kinds = ("given", arrivals.given, GRACE), ("learned", arrivals.learned, GRACE)
        for name, planned, grace in (*kinds, (promise, self.promised, 0)):
            delays = (arrivals.actual - planned)[is_counted & ~np.isnan(planned)]
            if len(delays):
                figures = np.abs(delays).mean(), delays.mean(), (delays <= grace + 1e-9).mean()
                rows.append(Accuracy(name, len(delays), *map(float, figures)))
        return rows


def replay_times(
    days: Iterable[Any] | Memory, last: int | None, confidence: float | None
) -> ArrivalReplay | None:
    """For the stamps of a memory, or of days as `remember_times` takes them."""
    if not isinstance(days, Memory):
        with Memory() as memory:
            return replay_times(memory, last, confidence) if memory.remember_times(days) else None
    stamps, kind = max(
        ((days.stamps(kind), kind) for kind in TIMED_KINDS), key=lambda own: len(own[0])
    )
    return ArrivalReplay.of(kind, stamps, last, confidence or 0.9) if len(stamps) else None


def require_arrivals(found: ArrivalReplay | None) -> ArrivalReplay:
    if found is None:
        raise InputError("it takes time stamps of two days or more: one to learn from, one to time")
    return found


def below(arrivals: ArrivalReplay | None) -> str:
    """As it stands under another report."""
    return f"\n\n{arrivals}" if arrivals else ""
