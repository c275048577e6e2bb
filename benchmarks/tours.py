"""How soon each solver reaches a mean gap on each tour workload, and whether targets are met."""

import math
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.contests import CONTESTS, ROUGH_GAP, Meeting
from benchmarks.harness import Arguments, arguments, print_table, scratch, timed
from benchmarks.race import ALL, UNSEEN, Entrant
from benchmarks.targets import target_rows

TABLES = (("days", "weeks", "regulars", "paper"), ("tsplib", "large"), ("asymmetric", "ortec"))

Results = dict[str, dict[str, Entrant]]
"""By contest and solver."""


def measure(name: str, args: Arguments) -> dict[str, Entrant]:
    with scratch() as folder:
        meeting = Meeting(CONTESTS[name], args, folder)
        entrants = {
            title: meeting.entrant(solver, *meeting.marks(title, solver))
            for title, solver in meeting.solvers()
        }
        meeting.race(*entrants.values())
    return entrants


def cell(entrant: Entrant, gap: float, which: slice) -> str:
    """Milliseconds to the rough gap and to this one, or else where the solver was stopped."""
    times = [entrant.time_to(each, which) for each in (ROUGH_GAP, gap)]
    figures = [f"{1e3 * time.seconds:,.1f}" for time in times if time.reached]
    if not times[-1].reached:
        seconds, last_gap = entrant.curve(which)[-1]
        figures.append(f"({last_gap:.2%} at {1e3 * seconds:,.0f})")
    return " / ".join(figures)


def print_times(results: Results) -> None:
    titles, columns = ["solver"], []
    for name, entrants in results.items():
        contest = CONTESTS[name]
        titles.append(contest.title + f", to 1% / {contest.gap:.1%}" * contest.large)
        titles += ["its unseen half"] * contest.halved
        for which in [ALL, UNSEEN] if contest.halved else [ALL]:
            columns.append(
                {s: cell(entrant, contest.gap, which) for s, entrant in entrants.items()}
            )
    is_peer = {s: entrant.solver.is_peer for e in results.values() for s, entrant in e.items()}
    solvers = sorted(is_peer, key=is_peer.get)
    print_table(titles, ([s, *(column.get(s, "") for column in columns)] for s in solvers))


def plot(results: Results, path: Path) -> None:
    columns = min(len(results), 3)
    rows = math.ceil(len(results) / columns)
    figure = Figure((4.6 * columns, 3.4 * rows + 0.9), layout="constrained")
    lines, colours = {}, defaultdict(dict)
    for place, (name, entrants) in enumerate(results.items(), 1):
        axes, contest = figure.add_subplot(rows, columns, place), CONTESTS[name]
        axes.set(title=contest.title, xlabel="mean milliseconds a solve", ylabel="mean gap, %")
        axes.axhline(100 * contest.gap, color="0.8", linewidth=1)
        for title, entrant in entrants.items():
            seconds, gaps = np.array(entrant.curve()).T
            style = "x--" if entrant.solver.is_peer else ".-"
            colour = colours[style].setdefault(title, f"C{len(colours[style])}")
            (lines[title],) = axes.loglog(1e3 * seconds, 100 * gaps.clip(1e-4), style, color=colour)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns, frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    args, results = arguments(__doc__, CONTESTS), {}
    for name in args.names:
        seconds, results[name] = timed(measure, name, args)
        print(f"{name} took {seconds:.0f} s.", file=sys.stderr)
    for names in TABLES:
        if chosen := {name: results[name] for name in names if name in results}:
            print_times(chosen)
    print_table(["workload", "target", "measured", "verdict"], target_rows(results), left=2)
    plot(results, args.out / "tours.png")


if __name__ == "__main__":
    main()
