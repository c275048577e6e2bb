"""The few legs a node that the search may add: the nearest, or those that 1-trees recommend."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellworn.tours.circuit import Circuit, Ints
from wellworn.tours.engine.budget import Budget
from wellworn.tours.kernels.ascent import Ascent
from wellworn.tours.kernels.costs import Costs
from wellworn.tours.kernels.one_tree import OneTree
from wellworn.tours.kernels.shortlist import Shortlist
from wellworn.tours.kernels.spokes import find_spokes

NEAREST = 6
PER_QUADRANT = 2
SPOKES = 4
WIDE = 10
ASCENT_SHARE = 0.3
REMEMBERED = 4
ASCENT_STEPS = 30
POINTS_PER_SLICE = 5_000
LEGS_PER_SLICE = 1_000_000


class Legs(NamedTuple):
    origins: Ints
    targets: Ints


class Candidates(NamedTuple):
    """Each node's lists rise by cost. Undirected, the two are one."""

    costs: Costs
    outgoing: Shortlist
    incoming: Shortlist


class Ranking:
    """Each node's most promising legs, the best first."""

    def __init__(self, costs: Costs, width: int = WIDE) -> None:
        self.costs = costs
        self.outgoing = Shortlist(costs.size, width)
        self.incoming = Shortlist(costs.size, width) if costs.directed else self.outgoing

    def offer(self, legs: Legs, scores: NDArray[np.int64]) -> "Ranking":
        self.outgoing.offer_legs(legs.origins, legs.targets, scores)
        self.incoming.offer_legs(legs.targets, legs.origins, scores)
        return self

    def top(self, width: int) -> Candidates:
        priced = Ranking(self.costs, width)
        priced.outgoing.price(self.outgoing, width, self.costs, False)
        if self.costs.directed:
            priced.incoming.price(self.incoming, width, self.costs, True)
        return Candidates(self.costs, priced.outgoing, priced.incoming)


class Survey:
    """Finds the legs worth knowing about, in a sparse graph. Each part is made when first used."""

    def __init__(self, circuit: Circuit, costs: Costs, budget: Budget) -> None:
        self.circuit, self.costs, self.budget = circuit, costs, budget
        self.stops = circuit.size - circuit.is_path

    @cached_property
    def nearest(self) -> Candidates:
        ranking = Ranking(self.costs, NEAREST + 2 * self.costs.directed)
        if self.circuit.tree is None:
            for rows in self._row_slices(self.circuit.size):
                ranking.outgoing.scan(self.costs, False, *rows)
                if self.costs.directed:
                    ranking.incoming.scan(self.costs, True, *rows)
            return Candidates(self.costs, ranking.outgoing, ranking.incoming)
        ranking.outgoing.price(self._closest(NEAREST, -1), NEAREST, self.costs, False)
        if self.circuit.is_path:
            ranking.offer(self._joint_legs, self.costs.of_legs(*self._joint_legs))
        return Candidates(self.costs, ranking.outgoing, ranking.incoming)

    def by_nearness(self, loop: Ints, remembered: Ranking | None) -> tuple[Ranking, Ranking]:
        """Rankings with node penalties and without.

        The first is the sharper. The second errs elsewhere, which keeps a population varied.
        """
        legs = self._graph(loop, remembered)
        tree = OneTree(self.costs, *legs)
        plain = Ranking(self.costs).offer(legs, tree.nearness())
        self.budget.check()

        # A loop with a forbidden leg says nothing of how far the bound has to climb.
        usual = np.abs(self.nearest.outgoing.bars[:: self.stops // 64 + 1])
        shortfall = (self.costs.length(loop) - tree.bound) / self.circuit.size
        stride = min(shortfall, float(np.sort(usual)[len(usual) // 2]) or shortfall)
        ascent = Ascent(tree, self.costs.directed, stride, 2 * self.circuit.forbidden)
        steps = max(1, min(ASCENT_STEPS // 3, 50_000 // self.circuit.size))
        for _ in range(0, ASCENT_STEPS, steps):
            ascent.climb(steps)
            if self.budget.spent(0) >= ASCENT_SHARE:
                break
        penalised = self.costs.penalised(*ascent.finish())
        return Ranking(penalised).offer(legs, tree.nearness()), plain

    def _graph(self, loop: Ints, remembered: Ranking | None) -> Legs:
        """Near legs, legs in each direction, and a loop's, which keep the graph in one piece."""
        outward = [self.nearest.outgoing.table[: self.stops]]
        inward = [self.nearest.incoming.table[: self.stops]] if self.costs.directed else []
        if remembered:
            outward.append(remembered.outgoing.table[: self.stops, :REMEMBERED])
        if self.circuit.tree is not None:
            outward += [self._closest(PER_QUADRANT, quadrant).table for quadrant in range(4)]
        else:
            outward.append(self._spokes(self.circuit.matrix))
            if self.costs.directed:
                inward.append(self._spokes(np.ascontiguousarray(self.circuit.matrix.T)))
        parts = [legs_of(np.hstack(outward)), legs_along(loop)]
        if inward:
            parts.append(Legs(*reversed(legs_of(np.hstack(inward)))))
        if self.circuit.is_path:
            parts.append(self._joint_legs)
        self.budget.check()
        return _distinct(Legs(*map(np.concatenate, zip(*parts, strict=True))), self.costs.directed)

    def _closest(self, count: int, quadrant: int) -> Shortlist:
        assert self.circuit.tree is not None
        found = Shortlist(self.stops, count)
        for nodes in self.budget.slices(self.stops, POINTS_PER_SLICE):
            self.circuit.tree.nearest(found, quadrant, *nodes)
        return found

    def _spokes(self, matrix: NDArray[np.int64]) -> Ints:
        spokes = np.full((self.stops, SPOKES), -1, np.int32)
        scratch = np.empty(self.stops, np.int64)
        for rows in self._row_slices(self.stops):
            find_spokes(matrix, spokes, scratch, *rows)
        return spokes

    def _row_slices(self, rows: int) -> Iterator[tuple[int, int]]:
        return self.budget.slices(rows, LEGS_PER_SLICE // rows + 1)

    @cached_property
    def _joint_legs(self) -> Legs:
        """A path may end anywhere."""
        stops = np.arange(self.stops, dtype=np.int32)
        joint = np.full_like(stops, self.costs.joint)
        if self.costs.directed:
            return Legs(np.concatenate((stops, joint)), np.concatenate((joint, stops)))
        return Legs(stops, joint)


def legs_along(loop: Ints) -> Legs:
    return Legs(loop, np.concatenate((loop[1:], loop[:1])))


def legs_of(table: Ints) -> Legs:
    """From each row's node to the nodes that the row lists."""
    listed = table >= 0
    return Legs(np.nonzero(listed)[0].astype(np.int32), table[listed])


def _distinct(legs: Legs, directed: bool) -> Legs:
    """Each leg once, in the order of its higher node."""
    high, low = np.maximum(*legs).astype(np.int64), np.minimum(*legs)
    codes = np.sort(high << 32 | low << 1 | (directed & (legs.origins > legs.targets)))
    codes = codes[np.concatenate(([True], codes[1:] != codes[:-1]))]
    high, low = (codes >> 32).astype(np.int32), codes.astype(np.int32) >> 1
    falling = (codes & 1) == 1
    return Legs(np.where(falling, high, low), np.where(falling, low, high))
