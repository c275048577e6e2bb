"""The plan that people are used to, and how closely another follows it."""

import numpy as np

from wellworn.core.problem import Array, Case, Experience
from wellworn.routing.model.sites import Name
from wellworn.routing.reuse.changes import Changes
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.tour import NOWHERE

GIVEN_PLANS = 8


def standing_cases(experience: Experience) -> list[tuple[Case, bool]]:
    """The cases whose plans may be valid as they stand, each with whether its habit is meant."""
    pairs = zip(experience.cases, experience.overlaps, strict=True)
    alike = [case for case, overlap in pairs if overlap == 1]
    given = [case for case in alike[1:] if case.habit_given][:GIVEN_PLANS]
    same = [(experience.same, True), (experience.same, False)] if experience.same else []
    return same + [(case, True) for case in alike[:1] + given]


def key_names(experience: Experience, case: Case, keys: Array) -> list[str]:
    return [experience.key_names[key] for key in case.key_ids.take(keys, mode="clip").tolist()]


class Habit:
    """Plans are compared on the stops that they share: a new stop on the way breaks no leg."""

    def __init__(self, circuit: Circuit, experience: Experience, case: Case) -> None:
        self.circuit, self.tour = circuit, circuit.tour
        rows = self.tour.recalled(experience, case, habit=True)
        self._dropped = key_names(experience, case, case.habit[rows < 0])
        self.order = rows[rows >= 0]
        self._places = np.full(len(self.tour), NOWHERE, np.int32)
        self._places[self.order] = np.arange(len(self.order))

    def follow(self, loop: Ints) -> Ints:
        """The plan of a loop. Wherever a choice costs nothing, it goes the usual way."""
        rows = self.circuit.rows(loop, self._places)
        if self.circuit.costs.directed:
            return rows
        return max(rows, self.circuit.rows(loop[::-1], self._places), key=self.kept)

    def kept(self, rows: Ints) -> float:
        """The share of the habit's legs that a plan takes, in the same direction."""
        places = self._places[rows]
        places = places[places >= 0]
        if len(places) < 2:
            return 1.0
        if not self.tour.closed:
            return np.count_nonzero(places[1:] - places[:-1] == 1) / (len(places) - 1)
        steps = np.concatenate((places[1:], places[:1])) - places
        return np.count_nonzero(steps % len(places) == 1) / len(places)

    def changes(self, rows: Ints, plan: list[Name], extra: float) -> Changes:
        places = self._places[rows]
        if self.tour.closed and places[0] > 0:  # A round may have been written from another stop.
            places = np.where(places < 0, places, (places - places[0]) % len(self.order))
        return Changes(self._dropped, float(self.kept(rows)), extra, plan, places)
