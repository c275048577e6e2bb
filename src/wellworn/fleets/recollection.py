"""Earlier plans, cut down to today's stops."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.problem import Case, Experience
from wellworn.fleet import END_OF_ROUTE, Fleet
from wellworn.fleets.model import LONG_LEG, Integers, Model, Routes
from wellworn.routing.model.sites import Rows
from wellworn.routing.tsp.habit import standing_cases

FEWEST_SHARED = 0.2
"""Of today's stops."""
LONGEST_LEGS = 0.7
"""A plan of other places with the same names has legs as long as any: 1 on this scale."""


def recalled(fleet: Fleet, experience: Experience, case: Case, *, habit: bool) -> list[Rows]:
    """For each vehicle of a case, the rows of those of its stops that today has."""
    keys = case.habit if habit else case.solution
    places = experience.places(case).take(keys, mode="clip")
    rows = fleet.sites.by_name[places]
    kept = (keys != END_OF_ROUTE) & (places >= 0) & (rows != fleet.depot)
    ends = np.cumsum(kept)[keys == END_OF_ROUTE].tolist()
    rows = rows[kept]
    return [rows[first:last] for first, last in pairwise([0, *ends])]


def standing_plans(fleet: Fleet, experience: Experience) -> Iterator[list[Rows]]:
    """Earlier plans that are still valid as they stand. No answer may be worse than these."""
    for case, habit in standing_cases(experience):
        routes = recalled(fleet, experience, case, habit=habit)
        with suppress(InputError):
            fleet.total(routes)
            yield routes


def precedents(model: Model, experience: Experience) -> Iterator[tuple[int, Routes]]:
    """The cases that have something to say of today, each with its index."""
    if not experience.cases:
        return
    any_leg = np.minimum(model.costs[1:, 1:], LONG_LEG).mean()
    same = experience.same.id if experience.same else None
    for index, case in sorted(enumerate(experience.cases), key=lambda pair: pair[1].id != same):
        routes = model.typed(recalled(model.fleet, experience, case, habit=False))
        origins, targets = legs_of([routes])
        legs = np.minimum(model.costs[origins + 1, targets + 1], LONG_LEG)
        telling = len(legs) > FEWEST_SHARED * model.size and legs.mean() < LONGEST_LEGS * any_leg
        if telling or case.id == same:
            yield index, routes


def legs_of(plans: Iterable[Routes]) -> tuple[Integers, Integers]:
    """The clients at either end of each leg that does not touch the depot."""
    chain = [client for plan in plans for _, route in plan for client in (*route, -1)]
    clients = np.array(chain, np.int64)
    inner = (clients[:-1] >= 0) & (clients[1:] >= 0)
    return clients[:-1][inner], clients[1:][inner]


def favourites(plans: Iterable[Routes], size: int) -> list[list[int]]:
    """For each client, those that came just before or after it, the most frequent first."""
    a, b = legs_of(plans)
    legs, uses = np.unique(np.concatenate((a * size + b, b * size + a)), return_counts=True)
    clients, others = np.divmod(legs[np.lexsort((-uses, legs // size))], size)
    bounds, listed = np.searchsorted(clients, np.arange(size + 1)).tolist(), others.tolist()
    return [listed[first:last] for first, last in pairwise(bounds)]
