"""The last solution, moved along a rolling horizon.

A lane is one variable through time. Which number in the names is the time, and how many steps have
passed, are both read from how well the last LP relaxation fits today's.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wellworn.core.problem import Array, Case, Experience
from wellworn.milp.matching import BY_TIME
from wellworn.milp.model import Model
from wellworn.milp.program import Floats
from wellworn.milp.tuning import Tuning

_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")
_OTHER_NUMBERS = re.compile(r"\d+(?=\D+\d)")


class Shifted(NamedTuple):
    columns: Array
    """Lane after lane, each in the order of time."""
    values: Floats
    """For each of those. It is NaN past the last horizon's end."""


def shifted(model: Model, experience: Experience, last: Case, relaxed: Floats) -> Shifted:
    match = experience.matches[last.id]
    places = experience.places(last) if match.how == BY_TIME else match.places
    earlier = np.full((2, len(model) + 1), np.nan)  # Dropped columns land in the last place.
    earlier[:, places] = last.solution, last.features.get("relaxed", last.solution)
    order, fits = model.layout.order, []
    names = tuple(map(model.keys.__getitem__, order.tolist())) if model.is_named else ()
    for lanes in _lanes(names) if names else [np.zeros(len(model), int)]:
        columns, lanes = order[np.argsort(lanes, kind="stable")], np.sort(lanes)
        today, before = relaxed[columns], earlier[1, columns]
        # Where the misfits are equal, time is the direction in which values change least.
        roughness = 1e-3 * _misfit(today, _moved(today, lanes, 1))
        for steps in range(min(len(lanes) // (2 * lanes[-1] + 2), Tuning.max_shift) + 1):
            fits.append(
                (_misfit(today, _moved(before, lanes, steps)) + roughness, steps, columns, lanes)
            )
    _, steps, columns, lanes = min(fits, key=lambda fit: fit[0])
    return Shifted(columns, _moved(earlier[0, columns], lanes, steps))


@lru_cache(1)  # Most series keep their names.
def _lanes(names: tuple[str, ...]) -> list[Array]:
    """Each name's lane if its last number is the time, and its lane if the others are."""
    ways = []
    for time in (_LAST_NUMBER, _OTHER_NUMBERS):
        known: dict[str, int] = {}
        ways.append(np.array([known.setdefault(time.sub("", name), len(known)) for name in names]))
    return ways


def _moved(values: Floats, lanes: Array, steps: int) -> Floats:
    moved, kept = np.full(len(values), np.nan), len(values) - steps
    np.copyto(moved[:kept], values[steps:], where=lanes[steps:] == lanes[:kept])
    return moved


def _misfit(one: Floats, other: Floats) -> float:
    """The mean relative difference between the values that both have, from 0 to 1."""
    differences = np.abs(one - other) / (np.abs(one) + np.abs(other) + 1e-6)
    known = differences[~np.isnan(differences)]
    return float(known.sum() / len(known)) if len(known) else 1.0
