"""From stamps to a `TimeModel`."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.core.arrays import Floats, median
from wellworn.core.problem import Array
from wellworn.core.times.clock import DAY
from wellworn.learning import tuning
from wellworn.learning.effects import HOUR, LANE, SUBJECT, TEAM, Effects, Sample
from wellworn.learning.model import Located, TimeModel, leg_keys, stay_keys, way_keys
from wellworn.learning.places import UNKNOWN, Places, straight_legs
from wellworn.learning.spans import FAR_OFF, Spans
from wellworn.learning.stamps import Mask, Stamps

SECONDS_A_DAY = 86_400
NOTHING = Effects({})
NO_FIGURE = "with no duration of yours to compare"


def fit(stamps: Stamps, stays_vary: bool = False) -> tuple[TimeModel, dict[str, Mask]]:
    """The model, and the stamps that it set aside, by the reason.

    With `stays_vary`, a site's figure changes with the work, as a run's does with its quantity.
    """
    return _Fitting(stamps, stays_vary).result()


class _Fitting:
    def __init__(self, stamps: Stamps, stays_vary: bool) -> None:
        self.stamps, self.spans, self.stays_vary = stamps, Spans.of(stamps), stays_vary
        places, place_of = Places.of(stamps)
        self.at = Located.of(places, stamps.points, place_of)
        self.origins = self.at.take(np.maximum(np.arange(len(stamps)) - 1, 0))
        self.distances = straight_legs(stamps)
        names = np.union1d(stamps.lane, stamps.team)
        ends = _usual_ends(stamps, place_of, len(places))
        self.model = TimeModel(places, names, NOTHING, NOTHING, self._straight(), ends)
        self.lanes = self.model.lanes(stamps.lane, stamps.team)
        self.weight = _weights(stamps.day)
        self.is_far = np.zeros(len(stamps), bool)

    def result(self) -> tuple[TimeModel, dict[str, Mask]]:
        spans = self.spans
        if len(gaps := np.flatnonzero(~np.isnan(spans.gap))):
            self._fit_with_gaps(gaps)
        else:
            self._fit_stays(spans.stay)
            self._fit_ways(spans.way, self.weight)
        doubts = spans.doubts | {FAR_OFF: self.is_far & ~spans.is_false}
        if self.stays_vary:
            stamps = self.stamps
            doubts[NO_FIGURE] = np.isnan(stamps.stay) & ~np.isnan(stamps.arrived + stamps.left)
        return self.model, doubts

    def _fit_with_gaps(self, gaps: np.ndarray) -> None:
        """A way and a stay with no stamp between them each get what the other leaves, in turn."""
        stamps, spans = self.stamps, self.spans
        total, stayed = spans.gap[gaps], spans.gap_stay[gaps]
        stays, ways, weight = spans.stay.copy(), spans.way.copy(), self.weight.copy()
        driven = (stamps.way * stamps.slowdown * stamps.rush)[gaps]
        legs = leg_keys(self.origins.place[gaps], self.at.place[gaps])
        driven *= _share_of_ways(total, driven, stamps.stay[stayed], legs)
        for _ in range(tuning.PASSES):
            stays[stayed] = np.maximum(total - driven, 0)
            self._fit_stays(stays)
            served = self._stays(stayed)
            ways[gaps] = np.maximum(total - served, 0)
            # Where the stay is most of the gap, its noise drowns the way.
            weight[gaps] = self.weight[gaps] * ((driven + 0.1) / (driven + served + 0.1)) ** 2
            self._fit_ways(ways, weight)
            driven = self._ways(gaps)
        stays[stayed] = np.maximum(total - driven, 0)
        self._fit_stays(stays)
        logged = self.model.stays.logged
        misses = logged(total) - logged(driven + self._stays(stayed))
        self.is_far[gaps] = np.abs(misses) > tuning.LEAST_FAR

    def _stays(self, rows: np.ndarray) -> Floats:
        stamps, model = self.stamps, self.model
        stays = model.stay_times(self.at.take(rows), stamps.stay[rows], stamps.size[rows])
        return stays.times * model.stay_factors(self.lanes.take(rows))

    def _ways(self, rows: np.ndarray) -> Floats:
        stamps, model = self.stamps, self.model
        plain = model.way_times(self.origins.take(rows), self.at.take(rows), stamps.way[rows]).times
        rush = model.ways.level(HOUR).at(self._hours(rows, plain)).factor(stamps.rush[rows])
        return plain * rush * model.way_factors(self.lanes.take(rows), stamps.slowdown[rows])

    def _fit_stays(self, actual: Floats) -> None:
        stamps, rows = self.stamps, np.flatnonzero(~np.isnan(actual))
        at, (lane, team) = self.at.take(rows), self.lanes.take(rows)
        given = stamps.stay[rows]
        if (given == 0).any():  # That is no figure, so learning starts from what such stays take.
            given[given == 0] = median(actual[rows][given == 0])
        sample = Sample(
            actual[rows],
            given,
            self.weight[rows],
            stamps.day[rows],
            {TEAM: team, LANE: lane, **stay_keys(at, stamps.size[rows]), SUBJECT: at.place},
        )
        effects, is_far = Effects.fit(sample, response=float(self.stays_vary))
        self.model = replace(self.model, stays=effects)
        self.is_far[rows[is_far]] = True

    def _fit_ways(self, actual: Floats, weight: Floats) -> None:
        """Long drives pass through the hours that short ones tell of, so they are fitted again."""
        self._fit_plain_ways(actual, weight)
        is_long = (self.stamps.way > tuning.LONGEST_IN_ONE_HOUR) & ~np.isnan(actual)
        if is_long.any() and (pace := self.model.pace()).edges:
            starts, actual = self.spans.start[is_long] % DAY, actual.copy()
            actual[is_long] = pace.covered(starts, starts + actual[is_long])
            self._fit_plain_ways(actual, weight)

    def _hours(self, rows: np.ndarray, lengths: Floats) -> np.ndarray:
        """The hour of the day in which each short drive mostly lay."""
        middles = self.spans.start[rows] + np.minimum(lengths, 60) / 2
        hours = np.nan_to_num(middles % DAY // 60, nan=UNKNOWN).astype(int)
        return np.where(self.stamps.way[rows] > tuning.LONGEST_IN_ONE_HOUR, UNKNOWN, hours)

    def _fit_plain_ways(self, actual: Floats, weight: Floats) -> None:
        stamps, rows = self.stamps, np.flatnonzero(~np.isnan(actual))
        origins, targets = self.origins.take(rows), self.at.take(rows)
        lane, team = self.lanes.take(rows)
        of_drive = {HOUR: self._hours(rows, actual[rows]), TEAM: team, LANE: lane}
        factors = {HOUR: np.log(stamps.rush[rows]), LANE: np.log(stamps.slowdown[rows])}
        if self.stays_vary:  # A changeover takes as long on any line, at any hour.
            of_drive, factors = {}, {}
        sample = Sample(
            actual[rows],
            stamps.way[rows],
            weight[rows],
            stamps.day[rows],
            {
                **of_drive,
                **way_keys(origins, targets),
                SUBJECT: leg_keys(origins.place, targets.place),
            },
            factors,
            self.model.straight[0] * self.distances[rows],
        )
        effects, is_far = Effects.fit(sample, response=0.0)
        self.model = replace(self.model, ways=effects)
        self.is_far[rows[is_far]] = True

    def _straight(self) -> Floats:
        if not len(rows := np.flatnonzero(self.distances > 0)):
            return np.full(2, math.nan)
        distances = self.distances[rows]
        longest = np.sort(distances)[len(rows) * 9 // 10]
        return np.array([median(self.stamps.way[rows] / distances), longest])


def _weights(days: Floats) -> Floats:
    """By age. A pause ages no stamp much, or a few new ones would overrule all the old."""
    distinct, day_of = np.unique(days, return_inverse=True)
    least = min(tuning.MOST_UNDATED_AGE / len(distinct), 1)  # Days with no date are all of today.
    steps = np.clip(np.diff(distinct) / SECONDS_A_DAY, least, tuning.LONGEST_PAUSE)
    ages = np.append(np.cumsum(steps[::-1])[::-1], 0)
    return np.maximum(0.5 ** (ages / tuning.HALF_LIFE_DAYS), tuning.LEAST_WEIGHT)[day_of]


def _usual_ends(stamps: Stamps, places: Array, count: int) -> Floats:
    """By place, an early and the median time of leaving, where no window was known. Else NaN."""
    rows = np.flatnonzero(np.isnan(stamps.opens) & ~np.isnan(stamps.left + stamps.stay))
    rows = rows[np.lexsort((stamps.left[rows], places[rows]))]
    found, firsts, counts = np.unique(places[rows], return_index=True, return_counts=True)
    ends = np.full((count, 2), math.nan)
    for column, tenths in enumerate((1, 5)):
        ends[found, column] = stamps.left[rows[firsts + counts * tenths // 10]]
    return ends


def _share_of_ways(totals: Floats, ways: Floats, stays: Floats, legs: Array) -> float:
    """The slope of the gaps on the user's figures for their ways, by least absolute deviations.

    Each leg counts once, and a few made-up ones pull it towards 1, for when there are few.
    """
    rest, pull = totals - ways - stays, median(ways) + 1
    _, leg_of, counts = np.unique(legs, return_inverse=True, return_counts=True)
    columns = np.column_stack((ways, stays, np.ones(len(ways))))
    fitted: Any = np.zeros(3)
    for _ in range(20):
        weighted = (
            columns.T / counts[leg_of] / np.maximum(np.abs(rest - columns @ fitted), 0.05 * pull)
        )
        fitted = np.linalg.solve(
            weighted @ columns + np.diag([3 * pull, 1e-3, 1e-3]), weighted @ rest
        )
    return float(np.clip(1 + fitted[0], 0.2, 5))
