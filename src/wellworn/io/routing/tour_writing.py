"""A tour's plan as a table, a picture or a file."""

from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from wellworn.core.result import Result
from wellworn.io import write_text
from wellworn.io.routing.handout import Handout, cost_text, with_own_columns
from wellworn.io.routing.stops import PLAN_TITLES
from wellworn.io.routing.tsplib import node_numbers, tour_text
from wellworn.io.routing.writing import SUFFIXES, check_output, write_handout
from wellworn.io.text import PathLike
from wellworn.routing.model.sites import Name, Rows
from wellworn.tour import NOWHERE, Tour

TOUR_SUFFIXES = (*SUFFIXES, ".tour")


def tabulate(tour: Tour, solution: Iterable[Name]) -> dict[str, list[Any]]:
    """A row for each visit. `leg` is the cost of getting there, so `total` ends at the plan's."""
    rows = tour.rows(solution)
    visits = _visits(tour, rows).tolist()
    legs = [0.0, *tour.legs(rows).tolist()]
    names = [tour.names[row] for row in visits]
    ours = list(range(1, len(visits) + 1)), names, legs, list(accumulate(legs)), _roles(tour)
    table: dict[str, list[Any]] = dict(zip(PLAN_TITLES, ours, strict=True))
    return with_own_columns(table, tour.sites, visits)


def summary(tour: Tour, result: Result[Any]) -> str:
    assert result.cost is not None
    sites = tour.sites
    count = f"{len(tour):,} {'step' if sites.family else 'stop'}{'s' * (len(tour) > 1)}"
    shape = "round trip" if tour.closed else "open path"
    return f"{count}, {shape}, total {cost_text(sites, result.cost)}, {result.status}"


def change_lines(result: Result[Any]) -> list[str]:
    return [] if result.changes is None else result.changes.lines()


def plot_plan(tour: Tour, result: Result[Any], axes: Any) -> Any:
    from wellworn.io.routing.pictures import plot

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
