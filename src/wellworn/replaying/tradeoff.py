"""What a replay of driven days measured: how much is saved, against how much is kept."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from wellworn.core.comparing import Terms
from wellworn.core.display import counted, html_table, text_table
from wellworn.core.extras import require
from wellworn.replaying.arrivals import ArrivalReplay, below


class Trial(NamedTuple):
    """One day planned with one value of `steady`. With no plan, the rest is None."""

    steady: float
    cost: float | None
    customers_kept: float | None
    legs_kept: float | None


class Day(NamedTuple):
    label: str
    driven_cost: float
    broke_rules: bool
    trials: Sequence[Trial]


class Point(NamedTuple):
    """All the days with one value of `steady`. Each figure is a share of what was driven."""

    steady: float
    saved: float
    customers_kept: float | None
    """The share of customers or jobs that keep their vehicle or line. None with only one."""
    legs_kept: float


@dataclass(frozen=True, repr=False)
class Tradeoff:
    days: Sequence[Day]
    learned: int
    """How many plans came before the first of them."""
    terms: Terms
    interrupted: bool = False
    arrivals: ArrivalReplay | None = None
    """How good the learned times would have been, if the days had time stamps."""

    @property
    def points(self) -> list[Point]:
        """A point for each value of `steady`, over the days that got a plan with every value."""
        driven, points = sum(day.driven_cost for day in self._compared), []
        for trials in zip(*(day.trials for day in self._compared), strict=True):
            steady, costs, customers, legs = zip(*trials, strict=True)
            saved = (driven - sum(costs)) / (abs(driven) or abs(sum(costs)) or 1)
            known = [share for share in customers if share is not None]
            points.append(Point(steady[0], saved, fmean(known) if known else None, fmean(legs)))
        return points

    def table(self) -> dict[str, list[Any]]:
        """One row for each day and value of `steady`, ready for `pandas.DataFrame`."""
        rows = [(*day[:-1], *trial) for day in self.days for trial in day.trials]
        titles = map(self.title_of, (*Day._fields[:-1], *Trial._fields))
        return {title: [row[place] for row in rows] for place, title in enumerate(titles)}

    def title_of(self, field: str) -> str:
        """The name of a field of `Day`, `Trial` or `Point`, in the terms of these problems."""
        own = {
            "driven": self.terms.followed,
            "customers": self.terms.parts,
            "legs": self.terms.steps,
        }
        return "_".join(own.get(word, word) for word in field.split("_"))

    def curve(self) -> dict[str, list[Any]]:
        points = self.points
        return {
            "steady": [_percent(point.steady) for point in points],
            self._gain: [f"{point.saved:.1%}" for point in points],
            **{title: [f"{s:.0%}" for s in shares] for title, shares in self._kept().items()},
        }

    def verdict(self) -> str:
        lines = ["The replay was interrupted."] if self.interrupted else []
        if points := self.points:
            lines.append(
                f"Planned {len(self._compared):,} again, each from those before it alone, "
                f"after learning from the first {self.learned:,}."
            )
            steadiest = max(
                points[1:] or points, key=lambda p: (p.saved >= 0, p.legs_kept - p.steady)
            )
            lines += map(self._sentence, dict.fromkeys((points[0], steadiest)))
        if broken := sum(day.broke_rules for day in self._compared):
            lines.append(
                f"As {self.terms.followed}, {broken:,} of them broke rules, which these plans keep."
            )
        if missed := len(self.days) - len(self._compared):
            lines.append(f"Left out: {counted(missed, 'day')} with no plan that keeps every rule.")
        return "\n".join(lines)

    def plot(self, axes: Any = None) -> Any:
        """Draw what is kept against what is saved on Matplotlib axes, and return them."""
        if axes is None:
            axes = require("matplotlib.pyplot", extra="plot").subplots()[1]
        points = self.points
        saved = [point.saved for point in points]
        for title, shares in self._kept().items():
            axes.plot(saved, shares, "o-", label=title)
        axes.plot(0, 1, "*", color="black", markersize=12, label=f"as {self.terms.followed}")
        crowded = (max([0, *saved]) - min([0, *saved])) / 30
        groups: list[list[Point]] = []
        for point in points:  # Points that lie together share a label.
            if not groups or abs(point.saved - groups[-1][0].saved) > crowded:
                groups.append([])
            groups[-1].append(point)
        for first, *others in groups:
            label = " to ".join(_percent(point.steady) for point in (first, *others[-1:]))
            axes.axvline(first.saved, color="#e8ecf0", zorder=0)
            axes.text(
                first.saved, 0.02, f"steady {label}", size=8, rotation=90, ha="right", va="bottom"
            )
        axes.set(xlabel=self._gain, ylabel=f"kept of what was {self.terms.followed}")
        axes.set(ylim=(0, 1.05), title="What is saved, and what is kept")
        axes.xaxis.set_major_formatter(lambda share, _: _percent(round(share, 6)))
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=3, frameon=False)
        return axes

    def __repr__(self) -> str:
        curve = f"{text_table(self.curve())}\n\n" if self.points else ""
        return curve + self.verdict() + below(self.arrivals)

    def _repr_html_(self) -> str:
        text = html.escape(self.verdict() + below(self.arrivals))
        return f"{html_table(self.curve())}<pre>{text}</pre>"

    def _kept(self) -> dict[str, list[float]]:
        points = self.points
        customers = [point.customers_kept for point in points if point.customers_kept is not None]
        legs = {f"{self.terms.steps} kept": [point.legs_kept for point in points]}
        return {f"{self.terms.parts} kept": customers, **legs} if customers else legs

    def _sentence(self, point: Point) -> str:
        followed, better, worse, parts, in_place, steps = self.terms
        kept = f"{point.legs_kept:.0%} of the {steps}"
        if point.customers_kept is not None:
            kept = f"{point.customers_kept:.0%} of the {parts} {in_place} and {kept}"
        return (
            f"With steady at {_percent(point.steady)}, plans were {abs(point.saved):.1%} "
            f"{worse if point.saved < 0 else better} than {followed}, and kept {kept}."
        )

    @property
    def _gain(self) -> str:
        return f"{self.terms.better} than {self.terms.followed}"

    @property
    def _compared(self) -> list[Day]:
        return [day for day in self.days if all(trial.cost is not None for trial in day.trials)]


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
