"""Distances, travel times and neighbours for the kernels. Many points get no matrix."""

import math
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats, median
from wellworn.routing.model.instance import Instance
from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.travel.kernels.kd_query import KdQuery
from wellworn.routing.travel.kernels.kdtree import KdTree
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists
from wellworn.routing.travel.scaling import scale_points
from wellworn.routing.vrp.kernels.neighbours import score_neighbours
from wellworn.routing.vrp.kernels.problem_data import ProblemData
from wellworn.routing.vrp.tuning import Tuning

BIG_M = 1e7
"""Costs are cut off at this many times a short leg, so that the likes of 1e30 drown no others."""
BLOCK = 16_000
"""How many pairs of stops are scored at a time, so that they stay in the cache."""
ARC_MARGIN = 1 + 2e-9
"""The kernels' great circles may be this much too short, and no window may be missed by that."""


class Travel:
    def __init__(self, instance: Instance, tuning: Tuning) -> None:
        self.instance, self.tuning, sites = instance, tuning, instance.sites
        is_stop = instance.is_stop[sites.by_name]
        self.rows = np.concatenate((sites.by_name[is_stop], sites.by_name[~is_stop]))
        self.stops = int(is_stop.sum())
        self.matrix: Floats | None = None
        if sites.matrix is None:
            assert sites.points is not None
            self._scaled = scale_points(sites.points[self.rows], sites.metric)
            self._tree = KdTree(self._scaled.points[: self.stops])
        else:
            self._tree = KdTree(_bearings(sites.matrix, self.rows[: self.stops]))
        self.rows[: self.stops] = self.rows[self._tree.order]  # Near stops get near numbers.

    def attach(self, data: ProblemData) -> None:
        """Give the kernels distances and times. Set `neighbours` and `time_per_distance`."""
        instance = self.instance
        if instance.sites.matrix is None:
            self._attach_points(data)
        else:
            self.matrix = self._in_order(instance.sites.matrix)
        self.time_per_distance = 60 / instance.speed if instance.speed else 1.0
        durations = None if instance.durations is None else self._in_order(instance.durations)
        if self.matrix is not None:
            durations = self._attach_matrix(data, self.matrix, durations)
        data.set_durations(durations, self.time_per_distance)
        self.neighbours = self._neighbours(data)

    def distances(self, origins: NDArray[np.integer], targets: NDArray[np.integer]) -> Floats:
        """The distances between locations. The two arrays broadcast."""
        if self.matrix is not None:
            return self.matrix[origins, targets]
        a, b = (ends.astype(np.int32) for ends in np.broadcast_arrays(origins, targets))
        return np.multiply(
            self._costs.of_legs(a.ravel(), b.ravel()).reshape(a.shape), self._unit, dtype=float
        )

    def to_nearest(self, depots: NDArray[np.integer]) -> Floats:
        """For each stop, its distance from the nearest of these."""
        stops = np.arange(self.stops)
        return reduce(np.minimum, (self.distances(depot, stops) for depot in depots[:, None]))

    @property
    def near_leg(self) -> float:
        """The mean distance to a stop's five nearest, in which a few vast ones count little."""
        stops = np.arange(self.stops)[:, None]
        legs = np.abs(self.distances(stops, self.neighbours[:, :5]))
        legs = legs[legs > 0] if legs.any() else np.ones(1)
        return float(np.minimum(legs, 100 * median(legs)).mean())

    def _in_order(self, matrix: Floats) -> Floats:
        ordered = np.zeros((len(matrix) + 1, len(matrix) + 1))
        for own, row in zip(ordered, self.rows.tolist(), strict=False):
            matrix[row].take(self.rows, out=own[:-1], mode="clip")
        return ordered

    def _attach_points(self, data: ProblemData) -> None:
        size, scaled = len(self.rows) + 1, self._scaled
        self._costs = Costs(size, size - 1, False)
        self._costs.use_points(scaled.points, np.zeros(size, np.int64), *scaled.measure)
        self._unit = (
            ARC_MARGIN if self.instance.sites.metric == "great-circle" else 1
        ) / scaled.scale
        data.set_points(self._costs, self._unit, math.inf)
        if self.stops <= self.tuning.most_dense or self.instance.durations is not None:
            self.matrix = np.empty((size, size))
            data.fill(self.matrix)

    def _attach_matrix(
        self, data: ProblemData, matrix: Floats, durations: Floats | None
    ) -> Floats | None:
        """A forbidden leg gets a distance that no route could reach without one."""
        if self.instance.sites.matrix is None and durations is None:
            data.set_distances(matrix, True, math.inf)
            return None
        sample = np.abs(matrix[: -1 : len(matrix) // 32 + 1])
        shortest = sample.min(axis=1, where=sample > 0, initial=math.inf)
        limits = [kind.max_distance for kind in self.instance.types if kind.max_distance < math.inf]
        short = median(shortest[shortest < math.inf]) if shortest.min() < math.inf else 1.0
        cap = max([BIG_M * float(short), *(2 * limit for limit in limits)])
        forbidden = math.inf
        if durations is not None:
            is_leg = (matrix[0] < cap) & (durations[0] < math.inf)
            mean = durations[0, is_leg].sum() / (matrix[0, is_leg].sum() or 1)
            self.time_per_distance = float(mean) or 1.0
        if matrix.max() > cap or (durations is not None and durations.max() == math.inf):
            if durations is None and data.is_timed:
                durations = matrix * self.time_per_distance
            is_banned = np.isinf(matrix) if durations is None else np.isinf(matrix + durations)
            np.minimum(matrix, cap, out=matrix)
            forbidden = 4 * len(matrix) * float(np.abs(matrix).max(where=~is_banned, initial=short))
            matrix[is_banned] = 2 * forbidden
            if durations is not None:
                durations[is_banned] = 0
        data.has_shortcuts = forbidden < math.inf or matrix.min() < 0
        is_symmetric = (matrix[0] == matrix[:, 0]).all() and (matrix == matrix.T).all()
        data.set_distances(matrix, is_symmetric, forbidden)
        return durations

    def _neighbours(self, data: ProblemData) -> NDArray[np.int32]:
        width = min(self.tuning.neighbours, self.stops - 1)
        if self.matrix is None:
            found = NeighbourLists(self.stops, width)
            KdQuery(self._tree, found).nearest(0, self.stops)
            return found.table
        neighbours = np.empty((self.stops, width), np.int32)
        each = BLOCK // self.stops + 1
        for first in range(0, self.stops, each):
            scores = np.empty((min(each, self.stops - first), self.stops))
            score_neighbours(data, first, scores, self.tuning.wait_weight)
            neighbours[first : first + each] = _closest(scores, first, width)
        return neighbours


def _bearings(matrix: Floats, rows: NDArray[np.integer]) -> Floats:
    """Points that stand in for a matrix's stops: their ranks by distance from three far apart."""
    ranks, landmark = np.zeros((4, len(rows))), 0
    for axis, own in enumerate(ranks):
        own[np.argsort(matrix[rows[landmark], rows], kind="stable")] = np.arange(len(rows))
        landmark = int(ranks[min(axis, 1) : axis + 1].min(axis=0).argmax())
    return np.ascontiguousarray(ranks[1:].T)


def _closest(scores: Floats, first: int, width: int) -> NDArray[np.int32]:
    """For each stop from `first` on, the others with the least scores, in order.

    Sorting values is several times quicker than `argsort`, so each score's last bits are made to
    hold how far its stop's number is ahead. That also settles ties, alike on every machine.
    """
    count, stops = scores.shape
    own, mask = np.arange(first, first + count)[:, None], (1 << stops.bit_length()) - 1
    bits = scores.view(np.int64)
    bits &= ~mask
    bits |= (np.arange(stops) - own) & mask
    np.fill_diagonal(scores[:, first:], math.inf)
    scores.partition(width)
    ahead = np.sort(scores[:, :width]).view(np.int64)
    return ((own + ahead) & mask).astype(np.int32)
