"""Figure 3 of 1995: the size of the case base, against tour length (A) and overlap (B)."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from wellworn.inference.coverage import cases_needed
from wellworn.papers.reproduce.exhibit import Exhibit, Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WORLDS = range(50, 501, 50)
QUOTED = {("A", 500, 40, 12), ("B", 500, 100, 30), ("B", 500, 100, 50)}
PANELS = {
    "A": ("stops", "A: an overlap of 30% of the tour"),
    "B": ("overlap", "B: tours of 20% of the sites"),
}


def case_base_sizes() -> Exhibit:
    # Tour lengths go in tens, so that 30% of each is a whole number of cities.
    points = [("A", n, r, 3 * r // 10) for n in WORLDS for r in range(10, n + 1, 10)]
    points += [("B", n, n // 5, k) for n in WORLDS for k in range(n // 10 + 1)]
    rows = [_row(*point) for point in points]
    headline = [_row(*point) for point in sorted(QUOTED)]
    title = "1995, figure 3: cases needed at a risk of 0.05"
    return Exhibit("1995-figure-3", title, rows, partial(_draw, rows), headline)


def _row(panel: str, sites: int, stops: int, overlap: int) -> Row:
    cases = cases_needed(sites=sites, stops=stops, overlap=overlap)
    return {"panel": panel, "sites": sites, "stops": stops, "overlap": overlap, "cases": cases}


def _draw(rows: Sequence[Row], figure: "Figure") -> None:
    for axes, (panel, (across, title)) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
        for sites in WORLDS:
            curve = [row for row in rows if (row["panel"], row["sites"]) == (panel, sites)]
            axes.plot([row[across] for row in curve], [row["cases"] for row in curve], label=sites)
        axes.set(title=title, xlabel=across, ylabel="cases", yscale="log")
        axes.legend(title="sites", ncols=2)
