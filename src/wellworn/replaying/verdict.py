"""What a replay measured, as a table, a learning curve and plain words."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from statistics import fmean, median_low
from typing import Any

from wellworn.core.display import html_table, text_table
from wellworn.core.extras import require
from wellworn.replaying.arrivals import ArrivalReplay, below

MAX_SLOWDOWN = 16
"""A search without memory gets up to this many times as long to match the one with it."""
STAGES = 8
MIN_STEPS = 6
MIN_SPEEDUP = 1.25
SIGNIFICANCE = 0.05


@dataclass(frozen=True, slots=True)
class Step:
    """One problem. Fields that begin with `cold` are those of the search without memory."""

    label: str
    cases: int
    seconds: float
    cost: float | None
    cold_seconds: float
    """The time to an answer as good. If `matched` is false, the time at which it gave up."""
    matched: bool
    cold_cost: float | None
    """The cost without memory, at equal time."""
    cold_excess: float
    kept: float | None
    """How much of the most similar earlier solution was kept."""
    cold_kept: float | None
    covered: bool | None
    """Whether a claim of `probably-optimal` held. None if there was no claim."""

    @property
    def speedup(self) -> float:
        return self.cold_seconds / self.seconds


@dataclass(frozen=True, repr=False)
class Replay:
    """The headline figures are from the later half of the steps, when the memory has learned."""

    steps: Sequence[Step]
    confidence: float | None = None
    interrupted: bool = False
    arrivals: ArrivalReplay | None = None
    """How good the learned times would have been, if the memory had time stamps."""

    @property
    def speedup(self) -> float:
        """The median of the time to equal quality without memory, over the time with it."""
        return median_low([step.speedup for step in self._later] or [1.0])

    @property
    def cold_excess(self) -> float:
        """The median of how much more it costs without memory at equal time, as a share."""
        return median_low([step.cold_excess for step in self._later] or [0.0])

    @property
    def coverage(self) -> float | None:
        return _mean(step.covered for step in self.steps)

    @property
    def helps(self) -> bool:
        """Whether memory was worth having, and won too often for chance by a sign test."""
        count = len(self._later)
        wins = sum(step.cases > 0 and step.speedup > 1 for step in self._later)
        p_value = sum(math.comb(count, more) for more in range(wins, count + 1)) / 2**count
        return self.speedup >= MIN_SPEEDUP and p_value < SIGNIFICANCE

    def table(self) -> dict[str, list[Any]]:
        """One row a problem, ready for `pandas.DataFrame`."""
        names = [*(field.name for field in fields(Step)), "speedup"]
        return {name: [getattr(step, name) for step in self.steps] for name in names}

    def curve(self) -> dict[str, list[Any]]:
        """The learning curve: medians over consecutive stages."""
        size = math.ceil(len(self.steps) / STAGES) or 1
        stages = {at: self.steps[at : at + size] for at in range(0, len(self.steps), size)}

        def medians(name: str, scale: float = 1) -> list[float]:
            return [scale * median_low(getattr(s, name) for s in part) for part in stages.values()]

        return {
            "problems": [f"{at + 1}-{at + len(part)}" for at, part in stages.items()],
            "cases used": medians("cases"),
            "ms": medians("seconds", 1e3),
            "cold ms": medians("cold_seconds", 1e3),
            "cold excess": [f"{share:+.2%}" for share in medians("cold_excess")],
            "speed-up": [round(ratio, 1) for ratio in medians("speedup")],
            "": ["#" * round(2 * min(ratio, MAX_SLOWDOWN)) for ratio in medians("speedup")],
        }

    def verdict(self) -> str:
        lines = ["The replay was interrupted."] if self.interrupted else []
        lines.append(self._conclusion())
        if self.steps:
            lines += [*self._comparison(), f"Observed coverage: {self._claims()}."]
        return "\n".join(lines)

    def plot(self, axes: Any = None) -> Any:
        """Draw the learning curve on Matplotlib axes, new ones by default, and return them."""
        if axes is None:
            axes = require("matplotlib.pyplot", extra="plot").subplots()[1]
        ratios = [step.speedup for step in self.steps]
        reach, numbers = max(len(ratios) // STAGES, 2), range(1, len(ratios) + 1)
        trend = [median_low(ratios[max(n - reach, 0) : n + reach - 1]) for n in numbers]
        axes.plot(numbers, ratios, ".", alpha=0.5, label="each problem")
        axes.plot(numbers, trend, label="running median")
        axes.axhline(1, color="grey", label="no gain")
        axes.set(xlabel="problems solved", ylabel="speed-up at equal quality", yscale="log")
        axes.legend()
        return axes

    def __repr__(self) -> str:
        return f"{text_table(self.curve())}\n\n{self.verdict()}{below(self.arrivals)}"

    def _repr_html_(self) -> str:
        text = html.escape(self.verdict() + below(self.arrivals))
        return f"{html_table(self.curve())}<pre>{text}</pre>"

    def _conclusion(self) -> str:
        if len(self._later) < MIN_STEPS:
            return f"Too few problems to tell: give {2 * MIN_STEPS} or more."
        if self.helps:
            return "Memory helps on these problems."
        if self.speedup >= MIN_SPEEDUP and any(step.cases for step in self._later):
            return "Memory does not help clearly on these problems: it could be chance."
        return "Memory does not help on these problems."

    def _comparison(self) -> list[str]:
        later = self._later
        unmatched = sum(not step.matched for step in later)
        caveat = (
            f" (never reached in {unmatched}, which count as {MAX_SLOWDOWN})" if unmatched else ""
        )
        direction = "better" if self.cold_excess < 0 else "worse"
        lines = [
            f"Without memory, over the last {len(later)}:",
            f"  equal quality took {self.speedup:.2g} times as long{caveat}",
            f"  at equal time the answers were {abs(self.cold_excess):.2%} {direction}",
        ]
        kept, cold_kept = _mean(s.kept for s in later), _mean(s.cold_kept for s in later)
        if kept is not None and cold_kept is not None:
            lines.append(f"  plans kept {cold_kept:.0%} of the usual one, against {kept:.0%}")
        return lines

    def _claims(self) -> str:
        if self.confidence is None:
            return "nothing was claimed, as no confidence was asked for"
        if claims := sum(step.covered is not None for step in self.steps):
            return f"{self.coverage:.0%} of {claims} claims at {100 * self.confidence:g}%"
        return "the evidence never sufficed for a claim"

    @property
    def _later(self) -> Sequence[Step]:
        return self.steps[len(self.steps) // 2 :]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
