"""Stored plans, cut down to today's stops.

A stored plan lists keys. A fleet's ends each route with `END_OF_ROUTE`. A tour's has no such mark,
and lists its start and its end too.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wellworn.core.problem import Array, Case, Experience
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.solutions import tour_order
from wellworn.routing.model.vehicles import NOWHERE

END_OF_ROUTE = -1
LEAST_OVERLAP = 0.1
"""A case that shares less with today says nothing about it."""
GIVEN_PLANS = 8


def encoded(instance: Instance, plan: Plan) -> Array:
    if not instance.is_fleet:
        return instance.sites.key_of_row[tour_order(instance, plan)]
    routes = (instance.sites.key_of_row[rows].tolist() for rows in plan)
    return np.array([key for keys in routes for key in (*keys, END_OF_ROUTE)], np.int32)


def recalled_rows(instance: Instance, experience: Experience, case: Case, keys: Array) -> Rows:
    """Today's row for each of a case's keys, or -1 for one that is gone."""
    return instance.sites.row_of_key.take(experience.places(case).take(keys, mode="clip"))


def recalled_plan(instance: Instance, experience: Experience, case: Case, keys: Array) -> Plan:
    """A case's solution or habit, without the stops that are gone. New ones are missing."""
    rows = recalled_rows(instance, experience, case, keys)
    if not instance.is_fleet:
        vehicle = instance.vehicles[0]
        if vehicle.start == vehicle.end != NOWHERE:  # A round may have begun at another stop.
            cut = (rows == vehicle.start).argmax()
            rows = np.concatenate((rows[cut:], rows[:cut]))
        rows = rows[rows >= 0]
        return [rows[instance.is_stop.take(rows)]]
    is_end = keys == END_OF_ROUTE
    is_kept = ~is_end & (rows >= 0)
    rows, bounds = rows[is_kept], [0, *np.cumsum(is_kept)[is_end].tolist()]
    return [_trimmed(instance, rows[first:last]) for first, last in pairwise(bounds)]


def standing_plans(instance: Instance, experience: Experience) -> Iterator[Plan]:
    """Plans for these very stops, which may be valid as they stand. No answer may be worse."""
    pairs = zip(experience.cases, experience.overlaps, strict=True)
    alike = [case for case, overlap in pairs if overlap == 1]
    given = [case for case in alike[1:] if case.habit_given][:GIVEN_PLANS]
    if same := experience.same:
        yield recalled_plan(instance, experience, same, same.habit)
        yield recalled_plan(instance, experience, same, same.solution)
    for case in alike[:1] + given:
        yield recalled_plan(instance, experience, case, case.habit)


def _trimmed(instance: Instance, rows: Rows) -> Rows:
    """Without the reloads of trips that have lost all their stops."""
    is_stop = instance.is_stop[rows]
    if is_stop.all():
        return rows
    rows = rows[is_stop | np.append(False, is_stop[:-1])]
    return rows if not len(rows) or instance.is_stop[rows[-1]] else rows[:-1]
