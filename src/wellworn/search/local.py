"""Searches that improve states by small moves. They start across an area and stay inside it."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from operator import index
from random import Random
from statistics import fmean
from typing import NamedTuple

from wellworn.core.errors import InputError
from wellworn.search.space import State
from wellworn.search.walk import Area, Method, Walk

# All four stop after this many visits for each entry of a state bring nothing better.
PATIENCE = 600
PASSES = 8
"""A small area ends them sooner: after this many visits for each of its states."""
MOVES_TRIED = 8
"""For each entry of a state, before it is taken for a local optimum."""
COOLING, TEMPERATURES = 0.7, 10
TABU_TENURE = 50
TABU_STALL = 10
POPULATION = 40
MUTATION = 0.6


class Point(NamedTuple):
    """Ordered from best to worst: by cost, and infeasible states by their violation."""

    cost: float
    violation: float
    state: State

    def beats(self, other: "Point") -> bool:
        return self[:2] < other[:2]


class Wanderer:
    """The moves that the local searches are made of."""

    def __init__(self, walk: Walk, area: Area) -> None:
        self.walk, self.area = walk, area
        self.random = Random(int(walk.options.seed))
        self.moves = MOVES_TRIED * len(area.lower)
        self._patience = min(PATIENCE * len(area.lower), PASSES * area.volume)
        self._started = walk.visited

    @property
    def is_hopeful(self) -> bool:
        return self.walk.visited - max(self.walk.improved_at, self._started) < self._patience

    def visit(self, state: State) -> Point:
        self.walk.step()
        if state not in self.area:
            return Point(math.inf, math.inf, state)
        cost = self.walk.cost(state)
        return Point(cost, self.walk.space.violation(state) if cost == math.inf else 0, state)

    def somewhere(self) -> Point:
        state = self.walk.space.random_state(self.area.lower, self.area.upper, self.random)
        return self.visit(self._checked(state, "random_state"))

    def near(self, state: State) -> Point:
        for _ in range(MOVES_TRIED):
            moved = self._checked(self.walk.space.move(state, self.random), "move")
            if moved in self.area:
                return self.visit(moved)
        return self.visit(state)

    def climb(self, point: Point) -> None:
        failures = 0
        while failures < self.moves:
            neighbour = self.near(point.state)
            point, failures = (neighbour, 0) if neighbour.beats(point) else (point, failures + 1)

    def _checked(self, state: State, method: str) -> State:
        size = len(self.area.lower)
        with suppress(TypeError):
            if len(whole := tuple(map(index, state))) == size:
                return whole
        raise InputError(f"{method} must return {size} integers, not {state!r}")


def restarted(run: Callable[[Wanderer], None]) -> Method:
    """Repeat a run for as long as runs find better states."""

    @wraps(run)
    def method(walk: Walk, area: Area) -> None:
        wanderer = Wanderer(walk, area)
        while wanderer.is_hopeful:
            run(wanderer)

    return method


@restarted
def hill_climbing(wanderer: Wanderer) -> None:
    wanderer.climb(wanderer.somewhere())


@restarted
def annealing(wanderer: Wanderer) -> None:
    """The temperature is a share of the mean rise in cost, so no unit of cost is assumed."""
    point, rises = wanderer.somewhere(), deque[float](maxlen=wanderer.moves)
    for stage in range(TEMPERATURES):
        for _ in range(wanderer.moves):
            neighbour = wanderer.near(point.state)
            if not point.beats(neighbour):
                point = neighbour
            elif neighbour.cost < math.inf:
                rises.append(neighbour.cost - point.cost)
                if rises[-1] < fmean(rises) * COOLING**stage * wanderer.random.expovariate(1):
                    point = neighbour
    wanderer.climb(point)


@restarted
def tabu(wanderer: Wanderer) -> None:
    """Take the best neighbour that was not stood on lately, even if it is worse."""
    point = best = wanderer.somewhere()
    recent, stalled = deque([point.state], TABU_TENURE), 0
    while stalled < TABU_STALL:
        neighbours = [wanderer.near(point.state) for _ in range(wanderer.moves // 2)]
        point = min((near for near in neighbours if near.state not in recent), default=point)
        recent.append(point.state)
        best, stalled = (point, 0) if point.beats(best) else (best, stalled + 1)


@restarted
def genetic(wanderer: Wanderer) -> None:
    """Seed a population across the area, and breed it by uniform crossover."""
    random = wanderer.random
    population = [wanderer.somewhere() for _ in range(POPULATION)]
    while wanderer.is_hopeful:
        children = []
        for _ in range(POPULATION):
            parents = [min(random.choices(population, k=2)).state for _ in range(2)]
            child = tuple(map(random.choice, zip(*parents, strict=True)))
            mutates = random.random() < MUTATION
            children.append(wanderer.near(child) if mutates else wanderer.visit(child))
        population = sorted({*population, *children})[:POPULATION]


def polish(walk: Walk, area: Area) -> None:
    """Climb on from the best state, so that a region's edge cannot hold it back."""
    Wanderer(walk, area).climb(Point(walk.best, 0, walk.optima[0]))
