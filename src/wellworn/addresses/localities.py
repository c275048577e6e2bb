"""The towns and postcodes that each point lies in. Maps often leave them out of an address."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wellworn.addresses.numbers import postcode_keys
from wellworn.addresses.spelling import fold
from wellworn.addresses.survey import Boundary, Numbering, Survey
from wellworn.addresses.towns import POSTCODE_SIGN
from wellworn.core.arrays import Floats

Ints: TypeAlias = NDArray[np.integer[Any]]

KM_A_DEGREE = 111.195
NOWHERE = -1
SETTLEMENTS = ("city", "town", "village")
DISTRICTS = ("borough", "suburb", "quarter", "neighbourhood", "hamlet")
SETTLEMENT_KM, DISTRICT_KM, NEIGHBOUR_KM = 10, 2.5, 0.5
NEARLY_AS_NEAR = 1.5
MUNICIPAL_LEVELS = (7, 8)
"""OpenStreetMap's `admin_level` of a municipality. Lower ones are regions or large cities."""


class Fit(IntEnum):
    """How surely a point lies in a locality."""

    STATED = 0
    LIKELY = 1
    POSSIBLE = 2


class Area(NamedTuple):
    town: str
    postcode: str
    """The two as they are shown. A postcode is never guessed."""
    localities: dict[str, Fit]


class Localities:
    """`columns` have a number for each point. Points that agree in all of them share an area."""

    def __init__(self, survey: Survey, points: Floats, stated: Ints) -> None:
        self._survey, self._stated = survey, list(survey.stated)
        self._towns = {own.town for own in self._stated}
        self._bounded = {own.name for own in survey.boundaries}
        self._space = in_km(points)
        enclosure, self._enclosures = _enclosures(points, survey.boundaries)
        has_town = np.array([bool(own.town) for own in self._stated])[stated]
        has_postcode = np.array([bool(own.postcode) for own in self._stated])[stated]
        self.columns = [
            stated,
            enclosure,
            self._neighbours(has_town, stated),
            self._neighbours(has_postcode, stated),
            *self._places(SETTLEMENTS, SETTLEMENT_KM, 2),
            *self._places(SETTLEMENTS[:1], SETTLEMENT_KM, 1),
            *self._places(DISTRICTS, DISTRICT_KM, 2),
        ]

    def area(self, facts: Sequence[int]) -> Area:
        """That of a point with these numbers in `columns`."""
        own, around = self._stated[facts[0]], self._enclosures[facts[1]]
        beside, coded = (self._stated[n] if n != NOWHERE else own for n in facts[2:4])
        nearest, second, city, *districts = (
            self._survey.places[n] if n != NOWHERE else None for n in facts[4:]
        )
        municipal = [one.name for one in around if one.level in MUNICIPAL_LEVELS]
        guesses = {one.name: Fit.POSSIBLE for one in (second, city) if one}
        if nearest and city and nearest.kind == "town" and city is not second:
            del guesses[city.name]
        guesses |= {one.name: Fit.LIKELY for one in (nearest, *districts) if one}
        if beside.town:  # The houses next door know better than the middle of a town.
            rivals = self._towns.intersection(guesses)
            guesses |= dict.fromkeys(rivals, Fit.POSSIBLE) | {beside.town: Fit.LIKELY}
        fits = {
            name: fit
            for name, fit in guesses.items()
            if not (own.town and name in self._towns) and not (municipal and name in self._bounded)
        }
        for one in around:
            if one.level >= MUNICIPAL_LEVELS[0] or not municipal:
                is_disputed = own.town and one.name in self._towns
                is_loose = is_disputed or one.level < MUNICIPAL_LEVELS[0]
                fits[one.name] = Fit.POSSIBLE if is_loose else Fit.STATED
        fits |= dict.fromkeys(filter(None, (own.town, *own.districts)), Fit.STATED)
        for index, key in enumerate(postcode_keys(fold(coded.postcode))):
            fits[POSTCODE_SIGN + key] = Fit.STATED if own.postcode and not index else Fit.LIKELY
        town = own.town or "".join(municipal[-1:]) or beside.town or (nearest and nearest.name)
        return Area(town or "", own.postcode, fits)

    def _neighbours(self, has: NDArray[np.bool_], stated: Ints) -> Ints:
        """For each point that lacks something, what is stated of the nearest one that has it."""
        found = np.full(len(has), NOWHERE)
        if has.any() and not has.all():
            _, rows = _nearest(self._space[has], self._space[~has], 1, NEIGHBOUR_KM)
            found[~has] = np.append(stated[has], NOWHERE)[rows[:, 0]]
        return found

    def _places(self, kinds: Sequence[str], km: float, count: int) -> list[Ints]:
        """The nearest places of these kinds. The second counts if it is nearly as near."""
        places = self._survey.places
        if not (chosen := [n for n, place in enumerate(places) if place.kind in kinds]):
            return [np.broadcast_to(NOWHERE, len(self._space))] * count
        centres = in_km(np.array([places[n][2:] for n in chosen]))
        apart, rows = _nearest(centres, self._space, count, km)
        rows[apart > NEARLY_AS_NEAR * apart[:, :1]] = len(chosen)
        return list(np.array([*chosen, NOWHERE])[rows].T)


def in_km(points: Floats) -> Floats:
    """Points in space, between which short distances are those on the ground."""
    lat, lon = np.radians(points).T
    sphere = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    return np.degrees(KM_A_DEGREE) * sphere


def _nearest(among: Floats, points: Floats, count: int, km: float) -> tuple[Floats, Ints]:
    """Where there is none within reach, the row is one past the last."""
    from scipy.spatial import KDTree

    return KDTree(among).query(points, range(1, count + 1), distance_upper_bound=km)


def _enclosures(
    points: Floats, boundaries: Sequence[Boundary]
) -> tuple[Ints, list[list[Boundary]]]:
    """For each point, the number of the set of boundaries around it. Then those sets."""
    sets, enclosure = Numbering[tuple[int, ...]]({(): 0}), np.zeros(len(points), np.int64)
    by_latitude = np.argsort(points[:, 0]) if boundaries else enclosure[:0]
    ordered, members = points[by_latitude], list(sets)
    for number, boundary in sorted(enumerate(boundaries), key=lambda own: own[1].level):
        rows = by_latitude[_inside(ordered, boundary.rings)]
        before, inverse = np.unique(enclosure[rows], return_inverse=True)
        after = [(*members[own], number) for own in before.tolist()]
        members += after
        enclosure[rows] = np.array([sets[own] for own in after], np.int64)[inverse]
    return enclosure, [[boundaries[number] for number in own] for own in members]


def _inside(points: Floats, rings: Sequence[Floats]) -> Ints:
    """The rows inside the rings, by the even-odd rule. The points are sorted by latitude."""
    starts = np.concatenate([ring[:-1] for ring in rings])
    ends = np.concatenate([ring[1:] for ring in rings])
    rows = np.arange(*np.searchsorted(points[:, 0], [starts[:, 0].min(), starts[:, 0].max()]))
    rows = rows[(starts[:, 1].min() <= points[rows, 1]) & (points[rows, 1] <= starts[:, 1].max())]
    lat, lon = points[rows].T
    first, last = np.sort(np.searchsorted(lat, [starts[:, 0], ends[:, 0]]), axis=0)
    is_inside = np.zeros(len(rows), bool)
    for edge in np.flatnonzero(first < last).tolist():
        (y, x), (to_y, to_x), band = starts[edge], ends[edge], slice(first[edge], last[edge])
        is_inside[band] ^= lon[band] < x + (lat[band] - y) * (to_x - x) / (to_y - y)
    return rows[is_inside]
