"""An "arrival by" that holds with a stated chance, by split-conformal calibration.

A promise is the planned arrival, plus a radius times the square root of the time since the vehicle
set out, as errors add up along a route. The radius comes from the arrivals of earlier days, each
timed by a model that had not seen it.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from wellworn.core.arrays import Floats
from wellworn.core.display import counted
from wellworn.inference.calibration import conformal_radius, draws_needed

LEAST_ELAPSED = 1.0
LEAST_DAYS = 2
MOST_DRAWS_A_TRIP, MOST_DRAWS_A_DAY = 8, 100
"""A trip's arrivals are late together, and a day's trips share its weather."""


class Promise(NamedTuple):
    confidence: float
    radius: float

    def by(self, arrivals: ArrayLike, departures: ArrayLike) -> Floats:
        """The promise for these planned arrivals, of a vehicle that sets out then."""
        return np.add(arrivals, self.radius * _scale(arrivals, departures))

    def latest(self, limits: Floats, departure: float, longest: float) -> Floats:
        """The latest planned arrivals whose promises keep these limits.

        That is for any vehicle that sets out no earlier than this, and is out for no longer.
        """
        spare = np.maximum(limits - departure, 0)
        root = (np.sqrt(self.radius**2 + 4 * spare) - self.radius) / 2
        return limits - self.radius * np.sqrt(np.clip(root**2, LEAST_ELAPSED, max(longest, 1)))


class Record(NamedTuple):
    """How late the arrivals of the latest days were, against the learned times."""

    scores: Floats = np.zeros(0)
    """For each arrival, the radius that it needed. The least comes first."""
    trips: int = 0
    days: int = 0

    @classmethod
    def of(cls, departures: Floats, planned: Floats, actual: Floats, trips: int, days: int) -> Self:
        return cls(np.sort((actual - planned) / _scale(planned, departures)), trips, days)

    def promise(self, confidence: float) -> Promise | None:
        """None with too few trips."""
        if self.trips < draws_needed(confidence) or self.days < LEAST_DAYS:
            return None
        # The days seen are a sample too, so the level is raised by one standard error.
        count = len(self.scores)
        draws = min(count, self.trips * MOST_DRAWS_A_TRIP, self.days * MOST_DRAWS_A_DAY)
        level = confidence + math.sqrt(confidence * (1 - confidence) / draws)
        radius = conformal_radius(self.scores.data, min(level, count / (count + 1)))
        return None if radius is None else Promise(confidence, max(float(radius), 0.0))

    def claim(self, confidence: float) -> str:
        share = f"{100 * confidence:g}%"
        if self.promise(confidence) is None:
            return (
                f"No arrival is promised, as there is too little history. {share} needs time "
                f"stamps of {draws_needed(confidence):,} routes on {LEAST_DAYS} days or more, "
                f"after the days that are only learned from. There are {self.trips:,}."
            )
        return (
            f"“Arrival by” holds for {share} of visits, going by "
            f"{counted(len(self.scores), 'arrival')} on the last {counted(self.days, 'day')}."
        )


def _scale(arrivals: ArrayLike, departures: ArrayLike) -> Floats:
    return np.sqrt(np.maximum(np.subtract(arrivals, departures), LEAST_ELAPSED))
