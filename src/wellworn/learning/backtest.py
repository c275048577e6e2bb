"""Past trips timed again by a model that has not seen them, from their first stamp on."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.times.pace import STEADY, Pace
from wellworn.learning import tuning
from wellworn.learning.effects import HOUR
from wellworn.learning.fitting import fit
from wellworn.learning.model import TimeModel
from wellworn.learning.places import Sites
from wellworn.learning.promises import Record
from wellworn.learning.spans import Spans
from wellworn.learning.stamps import Stamps


class Arrivals(NamedTuple):
    """The visits that have a true stamp, after the first of each trip."""

    departure: Floats
    """That of its trip."""
    actual: Floats
    given: Floats
    learned: Floats
    """When it would have been planned for, with the user's times and with the learned ones."""
    trip: Floats
    day: Floats

    @classmethod
    def joined(cls, parts: "Iterable[Arrivals]") -> Self:
        return cls(*np.concatenate([np.zeros((len(cls._fields), 0)), *map(np.array, parts)], 1))

    def record(self) -> Record:
        trips = len({*zip(self.day.tolist(), self.trip.tolist(), strict=True)})
        return Record.of(self.departure, self.learned, self.actual, trips, len({*self.day}))


def latest_days(stamps: Stamps) -> Floats:
    """Those that promises are calibrated on. The first day is only ever learned from."""
    days, counts = np.unique(stamps.day, return_counts=True)
    is_small = len(stamps) < tuning.FEW_STAMPS  # Few trips a day need more days.
    wanted = round(len(days) * (1 - tuning.CHECKED_SHARE if is_small else tuning.CHECKED_SHARE))
    affordable = int((np.cumsum(counts[::-1]) <= tuning.MOST_CHECKED_STAMPS).sum())
    count = max(min(wanted, affordable, tuning.MOST_CHECKED_DAYS), tuning.LEAST_CHECKED_DAYS)
    return days[max(len(days) - count, 1) :]


def backtest(stamps: Stamps, days: Floats, blocks: int, stays_vary: bool) -> Iterator[Arrivals]:
    """Some days in blocks, each of which is timed by a model of all the days before it."""
    for block in filter(len, np.array_split(days, blocks)):
        model, _ = fit(stamps.where(stamps.day < block[0]), stays_vary)
        yield arrivals(model, stamps.where(np.isin(stamps.day, block)))


def arrivals(model: TimeModel, stamps: Stamps) -> Arrivals:
    """The arrivals that the user's times and a model's would have planned."""
    ways, stays = _learned_lengths(model, stamps)
    spans, is_first = Spans.of(stamps), np.isnan(stamps.way)
    trip = np.cumsum(is_first) - 1
    departures = stamps.last_times[is_first][trip]
    unexplained = np.nan_to_num(stamps.left - stamps.arrived - stamps.rest_in_stay)

    def planned(ways: Floats, stays: Floats, pace: Pace) -> Floats:
        return _driven(stamps, ways, np.where(np.isnan(stays), unexplained, stays), pace)

    given = planned(stamps.way * stamps.slowdown * stamps.rush, stamps.stay, STEADY)
    hours = model.ways.level(HOUR).at((np.nan_to_num(spans.start) // 60 % 24).astype(int))
    learned = planned(ways * stamps.rush ** (1 - hours.trust), stays, model.pace())
    rows = ~is_first & ~spans.is_false
    columns = departures, stamps.first_times, given, learned, trip.astype(float), stamps.day
    return Arrivals(*(own[rows] for own in columns))


def _learned_lengths(model: TimeModel, stamps: Stamps) -> tuple[Floats, Floats]:
    """Each stamp's way, whatever the hour, and its stay. A day is asked for as a whole."""
    at = model.locate(Sites(stamps.site, stamps.points))
    lanes, ways, stays = (
        model.lanes(stamps.lane, stamps.team),
        stamps.way.copy(),
        stamps.stay.copy(),
    )
    for day in np.split(np.arange(len(stamps)), np.flatnonzero(np.diff(stamps.day)) + 1):
        rows = day[~np.isnan(ways[day])]
        ways[rows] = model.way_times(at.take(rows - 1), at.take(rows), ways[rows]).times
        rows = day[~np.isnan(stays[day])]
        stays[rows] = model.stay_times(at.take(rows), stays[rows], stamps.size[rows]).times
    return ways * model.way_factors(lanes, stamps.slowdown), stays * model.stay_factors(lanes)


def _driven(stamps: Stamps, ways: Floats, stays: Floats, pace: Pace) -> Floats:
    """The planned time of each row's first stamp."""
    is_single = np.isnan(stamps.arrived) | ((stamps.arrived == stamps.left) & (stamps.stay > 0))
    columns = stamps.arrived, stamps.left, stamps.opens, stamps.rest_on_way, stamps.rest_in_stay
    planned, time = [], math.nan
    for way, stay, on_leaving, arrived, left, opens, on_way, in_stay in zip(
        *(own.tolist() for own in (ways, stays, is_single, *columns)), strict=True
    ):
        is_first = math.isnan(way)
        arrival = arrived if is_first else pace.arrival(time, way) + on_way
        time = (opens if opens > arrival else arrival) + stay + in_stay
        time = left if is_first and not math.isnan(left) else time
        planned.append(time if on_leaving else arrival)
    return np.array(planned)
