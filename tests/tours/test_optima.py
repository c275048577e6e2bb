"""Answers against enumeration, against an integer program, and against published optima."""

import csv
import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import LinearConstraint, milp
from scipy.sparse.csgraph import connected_components

import wellworn as ww
from wellworn.routing.tsp import engine

SHAPES = [
    {},
    {"start": 2},
    {"closed": False},
    {"closed": False, "start": 1},
    {"end": 0},
    {"start": 3, "end": 1},
    {"prefix": [2, 0]},
    {"prefix": [1, 3, 2], "closed": False},
]
KINDS = ["plane", "globe", "symmetric", "directed", "ties", "forbidden", "forbidden both ways"]


def draw(kind, size, seed):
    """The arguments of a tour, and its costs worked out here."""
    rng = np.random.default_rng(seed)
    if kind == "plane":
        points = rng.integers(0, size // 2 + 1, (size, 2))
        return {"xy": points}, np.linalg.norm(points[:, None] - points, axis=2)
    if kind == "globe":
        degrees = rng.uniform((-90, -180), (90, 180), (size, 2))
        lat, lon = np.radians(degrees).T
        unit = np.column_stack((np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)))
        return {"latlon": degrees}, 6371.0088 * np.arccos(np.clip(unit @ unit.T, -1, 1))
    costs = (
        rng.integers(0, 3, (size, size)) * 1.0 if kind == "ties" else rng.normal(size=(size, size))
    )
    if kind.startswith("forbidden"):
        costs[rng.random((size, size)) < 0.3] = math.inf
    if kind in ("symmetric", "forbidden both ways"):
        costs += costs.T
    return {"costs": costs}, costs


def enumerated(costs, start=None, end=None, closed=True, prefix=()):
    head = list(prefix) or [start] * (start is not None)
    best = math.inf
    for rest in permutations(set(range(len(costs))) - set(head)):
        order = [*head, *rest]
        if end in (None, order[-1]):
            way = order + order[: closed and end is None]
            best = min(best, sum(costs[leg] for leg in pairwise(way)))
    return best


def programmed(costs, start=None, end=None, closed=True, prefix=()):
    """By HiGHS, cutting off subtours until none is left. An extra stop closes an open path."""
    costs = np.pad(costs, (0, int(not closed or end is not None)))
    size, fixed = len(costs), list(pairwise(prefix))
    if not closed or end is not None:
        fixed += [(-1, stop) for stop in (start, *prefix[:1]) if stop is not None]
        fixed += [(end, -1)] * (end is not None)
    lower, upper = np.zeros((size, size)), np.isfinite(costs) & ~np.eye(size, dtype=bool)
    for leg in fixed:
        lower[leg] = 1
    one, each = np.ones((1, size)), sparse.eye(size)
    rows = [LinearConstraint(sparse.vstack((sparse.kron(each, one), sparse.kron(one, each))), 1, 1)]
    prices, bounds = np.where(upper, costs, 0).ravel(), (lower.ravel(), upper.ravel())
    while True:
        answer = milp(
            prices, integrality=1, bounds=bounds, constraints=rows, options={"mip_rel_gap": 0}
        )
        if answer.x is None:
            return math.inf
        count, rings = connected_components(answer.x.reshape(size, size) > 0.5)
        if count == 1:
            return answer.fun
        for ring in range(count):
            rows.append(LinearConstraint(np.outer(rings == ring, rings != ring).ravel(), 1))


def check(arguments, shape, best, statuses):
    try:
        tour = ww.Tour(**arguments, **shape)
    except ww.InputError:
        assert best == math.inf
        return
    result = ww.solve(tour)
    if best == math.inf:
        assert (result.solution, result.status) in {(None, status) for status in statuses[1]}
        return
    assert result.cost == pytest.approx(best, abs=1e-6)
    assert result.status in statuses[0]
    head = shape.get("prefix") or [shape.get("start", result.solution[0])]
    assert result.solution[: len(head)] == head
    assert result.solution[-1] == shape.get("end", result.solution[-1])


@given(st.sampled_from(KINDS), st.sampled_from(SHAPES), st.integers(4, 7), st.integers(0, 10**6))
@settings(max_examples=300)
def test_tiny_tours_are_exact(kind, shape, size, seed):
    arguments, costs = draw(kind, size, seed)
    check(arguments, shape, enumerated(costs, **shape), (["optimal"], ["infeasible"]))


@given(st.sampled_from(KINDS), st.sampled_from(SHAPES), st.integers(0, 10**6))
@settings(max_examples=60)
def test_the_engine_matches_enumeration(kind, shape, seed):
    arguments, costs = draw(kind, 8, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "MAX_EXACT", 4)
        statuses = ["optimal", "feasible"], ["infeasible", "unknown"]
        check(arguments, shape, enumerated(costs, **shape), statuses)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", SHAPES[::2] + SHAPES[5:6], ids=str)
def test_the_engine_matches_an_integer_program(kind, shape):
    arguments, costs = draw(kind, 22, seed=len(kind))
    check(arguments, shape, programmed(costs, **shape), (["optimal", "feasible"], ["infeasible"]))


def test_forbidden_legs_that_cannot_be_avoided():
    islands = np.where(np.arange(40)[:, None] // 20 == np.arange(40) // 20, 1.0, math.inf)
    result = ww.solve(ww.Tour(islands))
    assert (result.solution, result.cost, result.status) == (None, None, "infeasible")
    islands[0], islands[:, 0] = (
        1,
        1,
    )  # A round must now pass stop 0 twice, which no quick proof sees.
    assert ww.solve(ww.Tour(islands), seconds=0.02).solution is None
    assert ww.solve(ww.Tour(islands, closed=False)).cost == 39


def optima(folder):
    with (folder / "optima.csv").open() as file:
        return {folder / row["file"]: int(row["optimum"]) for row in csv.DictReader(file)}


def test_tsplib_mean_gap(data):
    tours = [(ww.Tour.read(path), best) for path, best in optima(data / "tsplib").items()]
    gaps = [ww.solve(tour).cost / best - 1 for tour, best in tours if len(tour) <= 1000]
    assert min(gaps) == 0
    assert np.mean(gaps) <= 0.001


def test_steel_sequences(data):
    for path, best in optima(data / "steel").items():
        costs = np.loadtxt(path, delimiter=";")
        shuffle = np.random.default_rng(0).permutation(len(costs))
        costs = np.where(costs < 0, math.inf, costs)[np.ix_(shuffle, shuffle)]
        assert ww.solve(ww.Tour(costs, closed=False)).cost == best, path.name
