"""One line with changeovers alone is an open asymmetric TSP, and goes to the tour engine."""

import math

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.plans.found import Found
from wellworn.routing.model.sites import Sites
from wellworn.routing.model.tours import TourEnds, tour_instance
from wellworn.scheduling.model.shop import Shop

MOST_BY_FAMILY = 2_000
"""A tour needs the changeover between every two jobs, which is a waste on few families."""


def is_tour(shop: Shop) -> bool:
    is_untimed = len(shop.lines) == 1 and shop.lines.spells[0][:, 1].tolist() == [math.inf]
    has_rules = len(shop.precedences) or shop.runs or shop.frozen
    is_small = len(shop) <= max(MOST_BY_FAMILY, len(shop.changeovers))
    return is_untimed and is_small and not has_rules and shop.objective == "changeovers"


def has_ties(shop: Shop) -> bool:
    """Whether tours of equal cost can differ in the second objective."""
    return shop.has_due_dates or bool(shop.release.any())


def search_tour(shop: Shop, options: Options, budget: Budget, share: float) -> Found:
    """The tour starts at one more stop, which stands for the line's state."""
    from wellworn.routing.tsp.engine import TourEngine

    count, rows = len(shop), shop.jobs.by_name
    matrix = np.zeros((count + 1, count + 1))
    matrix[:count, :count] = shop.changeovers[np.ix_(shop.setup[rows], shop.setup[rows])]
    matrix[count, :count] = shop.lines.first[0, rows]
    matrix[:count, count] = math.inf
    np.fill_diagonal(matrix, 0)
    sites = Sites([*shop.jobs.named(rows), f"{shop.lines.names[0]} at its start"], matrix)
    try:
        instance = tour_instance(
            sites, TourEnds.checked(sites, sites.names[-1], None, False, ()), None
        )
    except InputError:
        return Found(notes=["Every order has a forbidden changeover."], is_infeasible=True)
    found = TourEngine(instance, options).search(Experience(), budget, share)
    found.plan = found.plan and [rows[found.plan[0]]]
    return found
