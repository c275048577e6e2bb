"""The methods of Cunningham, Smyth and Hurley (1995): a first tour, then one way to improve it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome
from wellworn.papers.kernels.annealing import Annealing
from wellworn.papers.kernels.cheapest import CheapestInsertion
from wellworn.papers.kernels.freezing import Freezing
from wellworn.papers.kernels.myopic import Myopic
from wellworn.papers.kernels.sections import Sections
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.solutions import solution_of
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.reuse.cases import recalled_rows
from wellworn.routing.tsp.circuit import Circuit, Ints

METHODS = ("anneal", "myopic", "myopic+freeze", "myopic+ltsa", "tcbr", "tcbr+freeze", "tcbr+ltsa")
MAX_STOPS = 20_000

LOW_TEMPERATURE = 1 / 51.2
"""Of the median distance. The paper's 1.0 is for a 100 by 100 world, where that is 51.2."""
NEAR_BEST_OVERLAP, SHORTLISTED = 0.9, 10
SMALLEST_SKELETON = 3
SURVEYED_LEGS = 100_000
LEGS_PER_SLICE = 5_000
REPAIRS = 200


def search(tour: Instance, experience: Experience, options: Options) -> Outcome:
    _check(tour, options)
    first, _, then = options.method.partition("+")
    run = _Run(tour, options)
    helped: list[int] = []
    if first == "anneal":
        loop, then = run.completed(), first
    elif first == "myopic":
        loop = run.drive(Myopic(run.costs, run.completed(), run.fixed))
    else:
        helped, skeleton = run.retrieve(experience)
        loop = run.add_cities(skeleton)
    loop = run.repaired(loop)
    if then and not run.stopped:
        loop = min(loop, run.repaired(run.improved(loop, then)), key=run.costs.length)

    notes = [f"Method {options.method}, of Cunningham, Smyth and Hurley (1995).", *run.notes]
    if (cost := run.circuit.cost(loop)) == math.inf:
        notes.append("It found no way round the forbidden legs. The default method tries harder.")
        return Outcome(None, "unknown", notes=notes, interrupted=run.interrupted)
    plan = solution_of(tour, run.circuit.plan(loop))
    if options.progress:
        options.progress(cost)
    return Outcome(plan, "feasible", notes=notes, helped=helped, interrupted=run.interrupted)


def _check(tour: Instance, options: Options) -> None:
    method = options.method
    if method not in METHODS:
        raise InputError(f"a tour has no method {method!r}: use auto, {', '.join(METHODS)}")
    if options.steady is not None:
        raise InputError(f"method {method} cannot keep a plan steady; the default method can")
    if len(tour) > MAX_STOPS:
        raise InputError(f"method {method} takes up to {MAX_STOPS:,} stops, not {len(tour):,}")


class _Kernel(Protocol):
    def advance(self, steps: int) -> bool:
        """Do some steps, each of about one look at every node. False once none is left."""

    def loop(self) -> Ints:
        """A loop through every node, however early it is asked for."""


class _Run:
    """One solve. Every loop begins with `anchor`, which holds the fixed ends of a path."""

    def __init__(self, tour: Instance, options: Options) -> None:
        self.circuit = circuit = Circuit(tour, merge=False)
        self.costs, self.options = circuit.costs, options
        self.rng = np.random.default_rng(options.seed)
        self.notes: list[str] = []
        self.stopped = self.interrupted = False
        first, last = circuit.node_of_row[[circuit.first, circuit.last]]
        ends = [last, self.costs.joint, first] if circuit.is_path else []
        self.anchor = _distinct_nodes(np.array(ends, np.int32))
        self.fixed = max(len(self.anchor), 1)

    def completed(self, begun: Ints | None = None) -> Ints:
        """The anchor, or a longer beginning, and then all other nodes in random order."""
        shuffled = self.rng.permutation(self.costs.size).astype(np.int32)
        return _distinct_nodes(self.anchor if begun is None else begun, shuffled)

    def retrieve(self, experience: Experience) -> tuple[list[int], Ints]:
        """Of the cases with nearly the largest overlap, the one that is spread most evenly.

        That is the case whose shared stops lie nearest, on average, to the stops of the target.
        """
        tour, node_of_row = self.circuit.instance, self.circuit.node_of_row
        orders = [
            node_of_row[recalled_rows(tour, experience, case, case.solution)]
            for case in experience.cases
        ]
        sizes = np.array([np.count_nonzero(order != NOWHERE) for order in orders])
        enough = max(NEAR_BEST_OVERLAP * sizes.max(initial=0), SMALLEST_SKELETON)
        largest = np.argsort(-sizes, kind="stable")[:SHORTLISTED].tolist()
        shared = {i: _distinct_nodes(orders[i]) for i in largest if sizes[i] >= enough}
        if not shared:
            self.notes.append(f"No case shares {SMALLEST_SKELETON} stops, so it started cold.")
            return [], self.anchor
        best = min(shared, key=lambda i: self._survey[:, shared[i]].min(axis=1).mean())
        self.notes.append(f"The skeleton holds {sizes[best]} of the {len(tour)} stops.")
        return [best], self._skeleton(shared[best])

    def add_cities(self, skeleton: Ints) -> Ints:
        loop = self.completed(skeleton)
        return self.drive(CheapestInsertion(self.costs, loop, max(len(skeleton), 1), self.fixed))

    def improved(self, loop: Ints, how: str) -> Ints:
        sections = Sections(self.costs, loop, self.fixed)
        if how == "freeze":
            return self.drive(Freezing(sections))
        legs = self._survey[(self._survey != 0) & (self._survey != self.circuit.forbidden)]
        if how == "ltsa":
            temperature = LOW_TEMPERATURE * np.median(np.abs(legs)) if len(legs) else 0
        else:
            temperature = math.sqrt(self.costs.size) * np.abs(legs).max(initial=0) / 10
        return self.drive(Annealing(sections, temperature, self.options.seed))

    def repaired(self, loop: Ints) -> Ints:
        """The paper forbids no leg. Here the stops around such legs go out and in again."""
        if self.circuit.sites.matrix is None:
            return loop
        for attempt in range(REPAIRS):
            banned = self.circuit.matrix[loop, np.roll(loop, -1)] == self.circuit.forbidden
            if self.stopped or not banned.any():
                break
            out = banned | np.roll(banned, 1) | (self.rng.random(len(loop)) < attempt / REPAIRS)
            out[: self.fixed] = False
            loop = min(loop, self.add_cities(loop[~out]), key=self.costs.length)
        return loop

    def drive(self, kernel: _Kernel) -> Ints:
        """Run a kernel in slices, until it is done, the time is up or Ctrl-C is pressed."""
        steps = LEGS_PER_SLICE // self.costs.size + 1
        try:
            while kernel.advance(steps):
                if self.options.remaining <= 0:
                    self.stopped = True
                    self.notes.append("The time ran out before the method had finished.")
                    break
        except KeyboardInterrupt:
            self.stopped = self.interrupted = True
        return kernel.loop()

    def _skeleton(self, shared: Ints) -> Ints:
        """The case's order, cut open at today's start and run in the cheaper direction."""
        start = self.circuit.node_of_row[self.circuit.first]
        ways: Sequence[Ints] = shared, shared[::-1]
        ways = [
            _distinct_nodes(self.anchor, np.roll(way, -(way == start).argmax())) for way in ways
        ]
        return min(ways, key=self.costs.length)

    @cached_property
    def _survey(self) -> NDArray[np.int64]:
        """The legs from every stop, or on a large tour from a sample, to every stop."""
        stops = self.costs.size - self.circuit.is_path
        origins = self.rng.permutation(stops)[: SURVEYED_LEGS // stops].astype(np.int32)
        targets = np.tile(np.arange(stops, dtype=np.int32), len(origins))
        table = self.costs.of_legs(origins.repeat(stops), targets).reshape(-1, stops)
        table[range(len(origins)), origins] = 0
        return table


def _distinct_nodes(*orders: Ints) -> Ints:
    """The orders one after another, with each node at its first place only."""
    nodes = np.concatenate(orders)
    nodes = nodes[np.sort(np.unique(nodes, return_index=True)[1])]
    return nodes[nodes != NOWHERE]
