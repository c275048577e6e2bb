"""The times that the stamps have taught: of ways, of stays, and of each lane and hour."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.arrays import Floats, median
from wellworn.core.problem import Array, Arrays
from wellworn.core.times.pace import STEADY, Pace
from wellworn.learning import tuning
from wellworn.learning.effects import HOUR, LANE, SIZE, SUBJECT, TEAM, Effects, Level
from wellworn.learning.places import AREA, REGION, UNKNOWN, Places, Sites
from wellworn.learning.stamps import Texts

HOURS = 24
LEGS_COMPARED = 4000
LEGS_AT_ONCE = 30_000
"""So many fit into the processor's cache."""


class Located(NamedTuple):
    """Sites in the model's own terms."""

    place: Array
    area: Array
    region: Array
    points: Floats

    @classmethod
    def of(cls, places: Places, points: Floats, place: Array) -> Self:
        return cls(place, places.cells(points, AREA), places.cells(points, REGION), points)

    def take(self, rows: Array) -> "Located":
        return Located(*(own[rows] for own in self))


class Lanes(NamedTuple):
    """Vehicles or lines in the model's own terms."""

    lane: Array
    team: Array

    def take(self, rows: Array) -> "Lanes":
        return Lanes(self.lane[rows], self.team[rows])


class Estimate(NamedTuple):
    times: Floats
    stamps: Array
    """How many of that very place or leg each rests on."""


def stay_keys(at: Located, sizes: Floats) -> dict[str, Array]:
    logs = np.log(sizes, out=np.full(sizes.shape, math.nan), where=sizes > 0)
    return {SIZE: logs, "region": at.region, "area": at.area}


def way_keys(origins: Located, targets: Located) -> dict[str, Array]:
    return {
        "region": origins.region,
        "from area": origins.area,
        "to area": targets.area,
        "origin": origins.place,
        "target": targets.place,
    }


def leg_keys(origins: Array, targets: Array) -> Array:
    return np.where((origins == UNKNOWN) | (targets == UNKNOWN), UNKNOWN, origins << 32 | targets)


@dataclass(frozen=True, eq=False)
class TimeModel:
    places: Places
    lane_names: Texts
    """Those of the teams too, in order."""
    stays: Effects
    ways: Effects
    straight: Floats
    """The user's usual figure for a straight distance of 1, and a distance that few legs pass."""
    ends: Floats
    """By place, an early and the usual time of leaving, on visits whose window was not known."""

    def locate(self, sites: Sites) -> Located:
        return Located.of(self.places, sites.points, self.places.find(sites))

    def lanes(self, names: Texts, teams: Texts) -> Lanes:
        known, asked = self.lane_names, np.array([names, teams])
        found = np.minimum(known.searchsorted(asked), len(known) - 1)
        return Lanes(*np.where((known[found] == asked) & (asked != ""), found, UNKNOWN))

    def is_elsewhere(self, at: Located) -> bool:
        """Whether these sites all lie in regions that have no stamps, as another firm's would."""
        if (at.place != UNKNOWN).any() or (at.region == UNKNOWN).any():
            return False
        return not np.isin(at.region, self.places.cells(self.places.points, REGION)).any()

    def knows_size(self, size: float) -> bool:
        """Whether an amount could be in the unit of those that were learned from."""
        knots = self.stays.level(SIZE).knots
        return len(knots) > 0 and size > 0 and knots[0] - 1 < math.log(size) < knots[-1] + 1

    def stay_times(self, at: Located, given: Floats, sizes: Floats) -> Estimate:
        effects, subjects = self.stays, self.stays.level(SUBJECT).at(at.place)
        if not len(given):
            return Estimate(given, subjects.stamps)
        is_blank = given == 0
        if is_blank.any() and effects.levels:  # The figure that was learned from stands in.
            usual = effects.usual_figure if is_blank.all() else effects.logged(given)
            figures = np.exp(np.where(subjects.stamps > 0, subjects.anchor, usual)) - effects.unit
            given = np.where(is_blank, np.maximum(figures.round(9), 0), given)
        # With nothing to compare, figures that have moved towards the truth are taken to know it.
        moved = median(effects.logged(given)) - effects.usual_figure
        moved = sorted((0.0, moved, float(effects.overall.effect)))[1]
        shift = effects.shift(given, subjects, moved)
        times = effects.estimate(given, shift, stay_keys(at, sizes), subjects)
        return Estimate(times, subjects.stamps)

    def without_waits(self, at: Located, stays: Floats, opens: Floats) -> Floats:
        """Stays less their wait, where visits hardly ever ended before today's window opens."""
        early, usual = self.ends[at.place].T
        has_waited = (at.place != UNKNOWN) & (opens > 0) & (early > opens)
        return np.where(has_waited, np.minimum(stays, usual - opens), stays)

    def way_times(self, origins: Located, targets: Located, given: Floats) -> Estimate:
        """The plain times of some ways."""
        subjects = self.ways.level(SUBJECT).at(leg_keys(origins.place, targets.place))
        shift = self.ways.shift(given, subjects, self._shift_by_distance(origins, targets, given))
        return Estimate(self._ways(origins, targets, given, shift, subjects), subjects.stamps)

    def way_matrix(self, at: Located, given: Floats) -> tuple[Floats, dict[tuple[int, int], int]]:
        """`way_times` between all these sites, and the stamps of each pair that has any."""
        starts, ends = self._known_legs(at.place)
        origins, targets, rows = at.take(starts), at.take(ends), np.arange(len(given))
        subjects = self.ways.level(SUBJECT).at(leg_keys(origins.place, targets.place))
        some = np.divmod(np.arange(0, given.size, given.size // LEGS_COMPARED + 1), len(given))
        moved = self._shift_by_distance(at.take(some[0]), at.take(some[1]), given[some])
        shift, times = self.ways.shift(given[starts, ends], subjects, moved), np.empty_like(given)
        for block in np.array_split(rows, min(given.size // LEGS_AT_ONCE + 1, len(rows))):
            times[block] = self._ways(at.take(block[:, None]), at, given[block], shift, None)
        times[starts, ends] = self._ways(origins, targets, given[starts, ends], shift, subjects)
        pairs = zip(starts.tolist(), ends.tolist(), strict=True)
        return times, dict(zip(pairs, subjects.stamps.tolist(), strict=True))

    def stay_factors(self, lanes: Lanes) -> Floats:
        level = self.stays.level
        return np.exp(level(TEAM).at(lanes.team).effect + level(LANE).at(lanes.lane).effect)

    def way_factors(self, lanes: Lanes, given: Floats) -> Floats:
        """Each lane's slowdown, for which the user gives these."""
        level = self.ways.level
        return level(LANE).at(lanes.lane).factor(given) * np.exp(level(TEAM).at(lanes.team).effect)

    def pace(self, given: Pace = STEADY) -> Pace:
        """The slowdown by time of day, for which the user gives this one."""
        starts = np.array(sorted({*range(0, 60 * HOURS, 60), *given.edges}))
        hours = self.ways.level(HOUR).at((starts // 60).astype(int))
        factors = hours.factor(np.array(list(map(given.at, starts))))
        return Pace.of(zip(starts.tolist(), factors.round(9).tolist(), strict=True))

    def _known_legs(self, places: Array) -> tuple[Array, Array]:
        """The pairs of these rows whose leg has stamps. Of rows at one place, the first has it."""
        row_of, keys = np.full(len(self.places) + 1, UNKNOWN), self.ways.level(SUBJECT).keys
        row_of[places[::-1]] = np.arange(len(places))[::-1]
        starts, ends = row_of[keys >> 32], row_of[keys & 2**32 - 1]
        is_known = (starts != UNKNOWN) & (ends != UNKNOWN)
        return starts[is_known], ends[is_known]

    def _ways(
        self, origins: Located, targets: Located, given: Floats, shift: float, known: Level | None
    ) -> Floats:
        """A way of no length stays one unless it was itself seen, and a forbidden one always."""
        is_learned = ((given > 0) | (known is not None and known.stamps > 0)) & (given < math.inf)
        figures = np.where(is_learned, given, 0)
        times = self.ways.estimate(figures, shift, way_keys(origins, targets), known)
        return np.where(is_learned, times, given)

    def _shift_by_distance(self, origins: Located, targets: Located, given: Floats) -> float:
        """How far the user's figures have moved, if no leg is known to compare them by."""
        (pace, longest), logged = self.straight, self.ways.logged
        distances = np.linalg.norm(origins.points - targets.points, axis=1)
        is_usual = (distances > 0) & (distances <= longest) & (given < math.inf)
        changes = logged(given[is_usual]) - logged(pace * distances[is_usual])
        shift = median(changes) if len(changes) else 0.0
        return shift * (abs(shift) > tuning.LEAST_SHIFT)

    def arrays(self) -> dict[str, Array]:
        arrays = {f"places/{name}": own for name, own in vars(self.places).items()}
        arrays |= {"lanes": self.lane_names, "straight": self.straight, "ends": self.ends}
        for what, effects in ("stays", self.stays), ("ways", self.ways):
            arrays[what] = np.array([effects.unit, effects.response, effects.usual_figure])
            for name, level in effects.levels.items():
                arrays |= {f"{what}/{name}/{k}": own for k, own in level._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        def under(start: str) -> Mapping[str, Array]:
            return {k.removeprefix(start): own for k, own in arrays.items() if k.startswith(start)}

        def effects(what: str) -> Effects:
            names = dict.fromkeys(key.partition("/")[0] for key in under(f"{what}/"))
            levels = {name: Level(**under(f"{what}/{name}/")) for name in names}
            return Effects(levels, *arrays[what].tolist())

        places = Places(**under("places/"))
        stays, ways = effects("stays"), effects("ways")
        return cls(places, arrays["lanes"], stays, ways, arrays["straight"], arrays["ends"])
