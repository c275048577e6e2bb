"""Which stamps are of one place, and the areas that places lie in.

A place is a name at a position, so two firms may each have a "Depot". Stamps with no name belong
to the nearest place.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.arrays import Floats, median
from wellworn.core.problem import Array
from wellworn.learning.stamps import Stamps, Texts

UNKNOWN = -1
MOST_NAMESAKES = 8
NAME_REACH = 20
"""How many times `near` a site may lie from its namesake, and still be the same."""
AREA, REGION = 2, 16
"""Their widths, in usual legs."""


class Sites(NamedTuple):
    """The sites that times are asked for."""

    names: Texts
    points: Floats
    """Rows of x, y and z, or of NaN."""

    @classmethod
    def without_positions(cls, names: Texts) -> Self:
        return cls(names, np.full((len(names), 3), math.nan))


@dataclass(frozen=True, eq=False)
class Places:
    """The known places, in the order of their names."""

    names: Texts
    points: Floats
    near: Floats
    leg: Floats
    """The usual straight distance from one visit to the next, or NaN."""

    @classmethod
    def of(cls, stamps: Stamps) -> tuple[Self, Array]:
        """The places, and that of each stamp."""
        names, name_of = np.unique(stamps.site, return_inverse=True)
        founder = _founders_by_name(stamps, name_of)
        if (stamps.site == "").any():
            _join_nameless(stamps, founder)
        keys, place_of = np.unique(name_of[founder] * len(stamps) + founder, return_inverse=True)
        legs, rows = straight_legs(stamps), keys % len(stamps)
        leg = np.array(median(legs[legs > 0]) if (legs > 0).any() else math.nan)
        return cls(names[name_of[rows]], stamps.points[rows], stamps.near[rows], leg), place_of

    def __len__(self) -> int:
        return len(self.names)

    def find(self, sites: Sites) -> Array:
        """Each site's place, or `UNKNOWN`. Two different names are never one place."""
        found, is_named = self._named(sites), sites.names != ""
        for rows, places in (is_named, self.names == ""), (~is_named, np.ones(len(self), bool)):
            rows = np.flatnonzero(rows & (found == UNKNOWN))
            found[rows] = nearest(sites.points[rows], self.points, self.near, places)
        return found

    def cells(self, points: Floats, width: float) -> Array:
        """A number for the cube that each point lies in, or `UNKNOWN`."""
        if math.isnan(self.leg):
            return np.full(len(points), UNKNOWN)
        side = 2.0 ** round(math.log2(width * self.leg))
        x, y, z = np.nan_to_num(np.floor(points / side) % 2**20).astype(np.int64).T
        return np.where(np.isnan(points[:, 0]), UNKNOWN, x << 40 | y << 20 | z)

    def _named(self, sites: Sites) -> Array:
        found, ends = np.full(len(sites.names), UNKNOWN), self.names.searchsorted
        first, end = ends(sites.names), ends(sites.names, "right") * (sites.names != "")
        for back in range(min(MOST_NAMESAKES, (end - first).max(initial=0)), 0, -1):
            places = np.maximum(end - back, 0)
            is_same = _is_namesake(sites.points, self.points[places], self.near[places])
            found = np.where(is_same & (end - back >= first), places, found)
        return found


def straight_legs(stamps: Stamps) -> Floats:
    legs = np.linalg.norm(np.diff(stamps.points, axis=0, prepend=math.nan), axis=1)
    return np.where(np.isnan(stamps.way), math.nan, legs)


def nearest(points: Floats, others: Floats, near: Floats, is_eligible: Array) -> Array:
    """For each point the nearest of the others, if it is within that one's `near`."""
    found, asked = np.full(len(points), UNKNOWN), np.flatnonzero(~np.isnan(points[:, 0]))
    if len(asked) and len(eligible := np.flatnonzero(is_eligible & ~np.isnan(others[:, 0]))):
        from scipy.spatial import KDTree

        distances, rows = KDTree(others[eligible]).query(points[asked])
        found[asked] = np.where(distances <= near[eligible[rows]], eligible[rows], UNKNOWN)
    return found


def _founders_by_name(stamps: Stamps, name_of: Array) -> Array:
    """For each stamp with a name, the latest of that place. Any other is its own."""
    founder, waiting = np.arange(len(stamps)), np.flatnonzero(stamps.site != "")
    points, latest = stamps.points, np.zeros(name_of.max() + 1, int)
    for _ in range(MOST_NAMESAKES):  # With more, names only count each day's rows.
        latest[name_of[waiting]] = waiting
        firsts = latest[name_of[waiting]]
        is_same = _is_namesake(points[waiting], points[firsts], stamps.near[firsts])
        founder[waiting[is_same]], waiting = firsts[is_same], waiting[~is_same]
    return founder


def _join_nameless(stamps: Stamps, founder: Array) -> None:
    """Give stamps with no name to a named place, or else to the busiest spot near them."""
    from scipy.spatial import KDTree

    points, near, is_named = stamps.points, stamps.near, stamps.site != ""
    rows = np.flatnonzero(~is_named & (near > 0))
    named = nearest(points[rows], points, near, is_named & (founder == np.arange(len(stamps))))
    founder[rows[named != UNKNOWN]] = named[named != UNKNOWN]
    if not len(rows := rows[named == UNKNOWN]):
        return
    grid = np.round(2 * points[rows] / near[rows, None])
    _, firsts, spot_of, counts = np.unique(grid, True, True, True, axis=0)
    spots, leader = rows[firsts], np.full(len(firsts), UNKNOWN)
    around = KDTree(points[spots]).query_ball_point(points[spots], near[spots])
    for spot in np.argsort(-counts, kind="stable").tolist():
        if leader[spot] == UNKNOWN:
            leader[[own for own in around[spot] if leader[own] == UNKNOWN]] = spot
    founder[rows] = spots[leader[spot_of]]


def _is_namesake(points: Floats, others: Floats, near: Floats) -> Array:
    """With no position on either side, the name decides."""
    return ~(np.linalg.norm(points - others, axis=1) > NAME_REACH * near)
