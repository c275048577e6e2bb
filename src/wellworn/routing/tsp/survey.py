"""A sparse graph that holds nearly every leg worth taking, found without weighing all pairs."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.travel.kernels.kd_query import KdQuery
from wellworn.routing.travel.kernels.kdtree import KdTree
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists
from wellworn.routing.tsp.candidates import NO_LEG_IS_LONG, Candidates, Legs
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.kernels.spokes import find_spokes
from wellworn.routing.tsp.team import Team

NEAREST, EXTRA = 5, 2
"""Legs a node, and how many more where costs are directed or nothing will be ranked."""
SPOKES = 4
GATEWAY_SHARE, PER_GATEWAY = 0.15, 8
"""The share of a loop's legs whose ends are gateways, and the legs that each gateway gets."""
LEGS_PER_SLICE = 1_000_000


class Survey:
    def __init__(self, circuit: Circuit, costs: Costs, team: Team) -> None:
        self.circuit, self.costs, self.team, self.budget = circuit, costs, team, team.budget
        self.stops = circuit.size - circuit.is_path

    @cached_property
    def nearest(self) -> Candidates:
        found = Candidates.empty(self.costs, NEAREST + EXTRA * self.costs.directed)
        if self.circuit.tree is None:
            for rows in self._row_slices(self.circuit.size):
                found.outgoing.scan(self.costs, False, *rows)
                if self.costs.directed:
                    found.incoming.scan(self.costs, True, *rows)
            return found
        found.outgoing.price(self._closest, self.costs, False, NEAREST, NO_LEG_IS_LONG)
        return found.offer(self._joint_legs()) if self.circuit.is_path else found

    def hasty(self, loop: Ints) -> Candidates:
        """For when there is no time to rank the whole graph."""
        parts = [Legs.listed(self.nearest.outgoing.table), self._between_gateways(loop)]
        legs = Legs.union(parts, self.costs.directed)
        return Candidates.empty(self.costs, NEAREST + EXTRA).offer(legs)

    def look_round(self) -> Iterator[Legs]:
        """Each node's nearest leg in every direction, lazily. Idle workers begin on them now."""
        if (tree := self.circuit.tree) is None:
            return self._all_spokes()
        found, closest = NeighbourLists(4 * self.stops, 1), self._closest
        finish = self.team.share(
            self.stops, lambda *rows: KdQuery(tree, found).fill_quadrants(closest, *rows)
        )

        def quadrants() -> Iterator[Legs]:
            finish()
            yield Legs.listed(found.table.reshape(-1, 4))

        return quadrants()

    def graph(self, loop: Ints, far: list[Legs]) -> Legs:
        """The near legs, the given far ones, and a loop's, which keep the graph in one piece.

        Near legs seldom leave a cluster, so those between gateways are added, which do.
        """
        parts = [Legs.along(loop), Legs.listed(self.nearest.outgoing.table), *far]
        if self.costs.directed:
            parts.append(Legs.listed(self.nearest.incoming.table).reversed())
        if self.circuit.is_path:
            parts.append(self._joint_legs())
        parts.append(self._between_gateways(loop))
        self.budget.check()
        return Legs.union(parts, self.costs.directed)

    def _all_spokes(self) -> Iterator[Legs]:
        yield self._spokes(self.circuit.matrix)
        if self.costs.directed:
            yield self._spokes(np.ascontiguousarray(self.circuit.matrix.T)).reversed()

    def _between_gateways(self, loop: Ints) -> Legs:
        """The ends of a loop's longest legs stand for their clusters: link each to others."""
        legs = Legs.along(loop[loop != self.costs.joint])
        count = int(GATEWAY_SHARE * self.stops) + 1
        longest = np.argsort(self.costs.of_legs(*legs), kind="stable")[-count:]
        is_gateway = np.zeros(self.stops, bool)
        is_gateway[legs.origins[longest]] = is_gateway[legs.targets[longest]] = True
        gateways = np.flatnonzero(is_gateway).astype(np.int32)
        count = len(gateways)
        found = NeighbourLists(count, PER_GATEWAY)
        if self.circuit.tree is not None:
            tree = KdTree(self.circuit.space[gateways])
            KdQuery(tree, found).nearest(0, count)
            gateways = gateways[tree.order]
        else:
            among = Costs(count, -1, self.costs.directed)
            among.use_matrix(self.circuit.matrix[np.ix_(gateways, gateways)])
            found.scan(among.penalised(*self.costs.penalties.take(gateways, 1)), False, 0, count)
        return Legs(*(gateways[ends] for ends in Legs.listed(found.table)))

    @cached_property
    def _closest(self) -> NeighbourLists:
        tree, found = self.circuit.tree, NeighbourLists(self.stops, NEAREST)
        assert tree is not None
        finish = self.team.share(self.stops, lambda *rows: KdQuery(tree, found).nearest(*rows))
        finish()
        return found

    def _spokes(self, matrix: NDArray[np.int64]) -> Legs:
        spokes = np.full((self.stops, SPOKES), -1, np.int32)
        scratch = np.empty(self.stops, np.int64)
        for rows in self._row_slices(self.stops):
            find_spokes(matrix, spokes, scratch, *rows)
        return Legs.listed(spokes)

    def _joint_legs(self) -> Legs:
        """A path may end anywhere."""
        stops = np.arange(self.stops, dtype=np.int32)
        joint = np.full_like(stops, self.costs.joint)
        if self.costs.directed:
            return Legs(np.concatenate((stops, joint)), np.concatenate((joint, stops)))
        return Legs(stops, joint)

    def _row_slices(self, rows: int) -> Iterator[tuple[int, int]]:
        return self.budget.slices(rows, LEGS_PER_SLICE // rows + 1)
