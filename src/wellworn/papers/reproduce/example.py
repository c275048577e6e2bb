"""Figures 1 and 2 of 1995: one case is cut down to a skeleton and grown into the target's tour."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from wellworn.core.result import finished
from wellworn.memory import Memory, solve
from wellworn.papers.reproduce.exhibit import Exhibit
from wellworn.papers.reproduce.world import World

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CITIES, STOPS, OVERLAP = 100, 40, 19


def worked_example(seed: int) -> Exhibit:
    world = World(CITIES, seed)
    base, target = world.draw(STOPS), world.draw(STOPS)
    while len(shared := set(base.names) & set(target.names)) != OVERLAP:
        target = world.draw(STOPS)
    with Memory() as memory:
        case = finished(memory.solve(base, method="anneal", seed=seed)).solution
        adapted = finished(memory.solve(target, method="tcbr", seed=seed))
    annealed = finished(solve(target, method="anneal", seed=seed))

    lengths = {
        method: target.evaluate(result.solution)
        for method, result in (("anneal", annealed), ("tcbr", adapted))
    }
    rows = [
        {"method": method, "length": length, "excess %": 100 * (length / lengths["anneal"] - 1)}
        for method, length in lengths.items()
    ]
    panels = [
        (f"A world of {CITIES} cities", range(CITIES), []),
        (f"The case: {STOPS} cities", case, case),
        (f"The target: {STOPS} cities, {OVERLAP} shared (red)", adapted.solution, []),
        ("The skeleton", adapted.solution, [city for city in case if city in shared]),
        (f"T-CBR: length {adapted.cost:.0f}", adapted.solution, adapted.solution),
        (f"Annealing: length {annealed.cost:.0f}", annealed.solution, annealed.solution),
    ]
    title = "1995, figures 1 and 2: adapting one case"
    return Exhibit("1995-figures-1-2", title, rows, partial(_draw, world, shared, panels))


def _draw(
    world: World,
    shared: set[object],
    panels: Sequence[tuple[str, Sequence[int], Sequence[int]]],
    figure: "Figure",
) -> None:
    figure.set_size_inches(11, 8)
    for axes, (title, cities, tour) in zip(figure.subplots(2, 3).flat, panels, strict=True):
        marked = shared if len(cities) == STOPS else set()
        colours = ["tab:red" if city in marked else "black" for city in cities]
        axes.scatter(*world.points.T, s=6, color="lightgrey")
        axes.plot(*world.points[[*tour, *tour[:1]]].T, color="tab:blue", linewidth=1)
        axes.scatter(*world.points[cities].T, s=14, color=colours, zorder=3)
        axes.set(title=title, aspect="equal", xticks=[], yticks=[])
