"""Figures 4 and 5 of 1995: every method against annealing, with one case base."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from wellworn.core.result import finished
from wellworn.memory import Memory, solve
from wellworn.papers.reproduce.exhibit import Exhibit, Row, Size
from wellworn.papers.reproduce.world import BASELINE, COLD, WARM, World, compare, solvers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CITIES, STOPS = 500, 100
LENGTHS = range(40, 161, 20)
QUICK_METHODS = "myopic", "myopic+freeze", "tcbr", "tcbr+freeze"
GOOD_METHODS = "myopic+ltsa", "tcbr+ltsa"
MEASURES = {"excess %": "length over annealing's, %", "time ratio": "time / annealing's"}


def evaluation(size: Size, seed: int) -> Iterator[Exhibit]:
    world = World(CITIES, seed)
    with Memory() as memory:
        for _ in range(size.cases):
            case = world.draw(STOPS)
            memory.remember(case, finished(solve(case, method=BASELINE, seed=seed)).solution)

        targets = [world.draw(STOPS) for _ in range(size.targets)]
        rows = compare(solvers(memory, QUICK_METHODS, seed), targets)
        title = f"1995, figure 4: {size.targets} targets and {size.cases} cases of {STOPS} cities"
        yield Exhibit("1995-figure-4", title, rows, partial(_draw_bars, rows))

        methods, rows = solvers(memory, GOOD_METHODS, seed), []
        for stops in LENGTHS:
            targets = [world.draw(stops) for _ in range(size.targets_per_length)]
            rows += [{"stops": stops, **row} for row in compare(methods, targets)]
        title = f"1995, figure 5: {size.targets_per_length} targets of each length"
        yield Exhibit("1995-figure-5", title, rows, partial(_draw_curves, rows))


def _draw_bars(rows: Sequence[Row], figure: "Figure") -> None:
    methods = [row["method"] for row in rows]
    colours = ["tab:orange" if method in (COLD, WARM) else "tab:blue" for method in methods]
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (measure, label) in zip(panels, MEASURES.items(), strict=True):
        bars = axes.barh(methods, [row[measure] for row in rows], color=colours)
        axes.bar_label(bars, fmt="%.2f", padding=3)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(xlabel=label, xmargin=0.15)
    panels[0].invert_yaxis()


def _draw_curves(rows: Sequence[Row], figure: "Figure") -> None:
    for axes, (measure, label) in zip(figure.subplots(1, 2), MEASURES.items(), strict=True):
        for method in dict.fromkeys(row["method"] for row in rows):
            values = [row[measure] for row in rows if row["method"] == method]
            # Dashed, because the default method's two curves can lie on each other.
            axes.plot(LENGTHS, values, "x--" if method == WARM else "o-", label=method)
        axes.set(xlabel="cities in the target", ylabel=label)
    figure.legend(handles=axes.lines, loc="outside lower center", ncols=len(axes.lines))
