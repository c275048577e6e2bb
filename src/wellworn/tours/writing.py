"""A tour's plan as a table, a picture or a file."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from wellworn.display import figure
from wellworn.files import write_text
from wellworn.files.numbers import Exact
from wellworn.files.text import PathLike
from wellworn.result import Result
from wellworn.sites import Name
from wellworn.sites.handout import Handout
from wellworn.sites.sites import Rows
from wellworn.sites.stops import PLAN_TITLES
from wellworn.sites.writing import SUFFIXES, check_output, write_handout
from wellworn.tours.tour import NOWHERE, Tour
from wellworn.tours.tsplib import node_numbers, tour_text

TOUR_SUFFIXES = (*SUFFIXES, ".tour")


def tabulate(tour: Tour, solution: Iterable[Name]) -> dict[str, list[Any]]:
    """A row for each visit. `leg` is the cost of getting there, so `total` ends at the plan's."""
    rows = tour.rows(solution)
    visits = _visits(tour, rows).tolist()
    legs = [0.0, *tour.legs(rows).tolist()]
    names = [tour.names[row] for row in visits]
    ours = list(range(1, len(visits) + 1)), names, legs, list(accumulate(legs)), _roles(tour)
    table: dict[str, list[Any]] = dict(zip(PLAN_TITLES, ours, strict=True))
    for title, cells in _own_columns(tour).items():
        while title.casefold() in PLAN_TITLES or title in table:
            title = f"your {title}"
        table[title] = [cells[row] for row in visits]
    return table


def summary(tour: Tour, result: Result[Any]) -> str:
    assert result.cost is not None
    sites = tour.sites
    unit = " km" if sites.matrix is None and sites.metric == "great-circle" else ""
    count = f"{len(tour):,} {'step' if sites.family else 'stop'}{'s' * (len(tour) > 1)}"
    shape = "round trip" if tour.closed else "open path"
    return f"{count}, {shape}, total {figure(result.cost)}{unit}, {result.status}"


def change_lines(result: Result[Any]) -> list[str]:
    if (changes := result.changes) is None:
        return []
    lists = {"Added": changes.added, "Dropped": changes.dropped, "Moved": changes.moved}
    lines = [f"{what}: {', '.join(map(str, names))}" for what, names in lists.items() if names]
    price = f", for {changes.extra:.2%} more than the best plan found" if changes.extra else ""
    return [*lines, f"Kept: {changes.kept:.0%} of the shared legs{price}"]


def plot_plan(tour: Tour, result: Result[Any], axes: Any) -> Any:
    from wellworn.sites.pictures import plot

    return plot(_handout(tour, result), axes)


def write_plan(tour: Tour, result: Result[Any], path: PathLike) -> None:
    check_output(path, tour.sites, TOUR_SUFFIXES)
    if Path(path).suffix.lower() == ".tour":
        assert result.cost is not None
        nodes = node_numbers(tour.sites)
        order = (nodes[row] for row in tour.rows(result.solution).tolist())
        write_text(path, tour_text(Path(path).name, order, result.cost))
    else:
        write_handout(_handout(tour, result), path)


def _handout(tour: Tour, result: Result[Any]) -> Handout:
    return Handout(
        title=tour.label or "Plan",
        summary=summary(tour, result),
        sites=tour.sites,
        routes=[_visits(tour, tour.rows(result.solution))],
        table=tabulate(tour, result.solution),
        changes=change_lines(result),
    )


def _visits(tour: Tour, rows: Rows) -> Rows:
    return np.append(rows, rows[0]) if tour.closed and len(rows) > 1 else rows


def _roles(tour: Tour) -> list[str]:
    """What was fixed, so that a plan which comes back is known for the same problem."""
    roles = [""] * len(tour)
    if tour.last != NOWHERE:
        roles[-1] = "end"
    if len(tour.locked):
        roles[: len(tour.locked)] = ["start"] + ["locked"] * (len(tour.locked) - 1)
    return [*roles, "return"] if tour.closed and len(tour) > 1 else roles


def _own_columns(tour: Tour) -> dict[str, Sequence[Any]]:
    """The user's columns or, for stops that came from no table, their positions."""
    sites = tour.sites
    if sites.columns or sites.points is None or sites.matrix is not None:
        return dict(sites.columns)
    titles = {"great-circle": ("lat", "lon"), "euclidean": ("x", "y", "z")}.get(sites.metric, ())
    axes = zip(titles, sites.points.T.tolist(), strict=False)
    return {title: [Exact(str(value).removesuffix(".0")) for value in axis] for title, axis in axes}
