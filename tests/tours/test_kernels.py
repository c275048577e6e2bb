"""Each kernel against a plain calculation of the same thing."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import minimum_spanning_tree

import wellworn as ww
from wellworn.problem import Experience
from wellworn.tours.circuit import Circuit
from wellworn.tours.engine.budget import Budget
from wellworn.tours.engine.evolution import Evolution
from wellworn.tours.engine.recombination import recombine
from wellworn.tours.kernels.assignment import Assignment
from wellworn.tours.kernels.kdtree import KdTree
from wellworn.tours.kernels.lookout import Lookout
from wellworn.tours.kernels.one_tree import OneTree
from wellworn.tours.kernels.shortlist import Shortlist

seeds, sizes = st.integers(0, 10**6), st.integers(17, 90)


@given(seeds, sizes)
def test_nearest_points_and_those_in_empty_quadrants(seed, size):
    points = np.random.default_rng(seed).integers(0, 12, (size, 3)) * 1e6
    tree, nearest, others = KdTree(points), Shortlist(size, 3), Shortlist(4 * size, 1)
    Lookout(tree, nearest).nearest(0, size)
    Lookout(tree, others).fill_quadrants(nearest, 0, size)
    for a, listed in enumerate(nearest.table):
        x, y, _ = offsets = (points - points[a]).T
        apart = np.linalg.norm(offsets, axis=0)
        assert apart[listed].tolist() == np.sort(np.delete(apart, a))[:3].tolist()
        facing = [(x > 0) & (y >= 0), (x <= 0) & (y > 0), (x < 0) & (y <= 0), (x >= 0) & (y < 0)]
        for inside, found in zip(facing, others.table.reshape(size, 4)[a], strict=True):
            if inside[listed].any() or not inside.any():
                assert found == -1
            else:
                assert inside[found]
                assert apart[found] == apart[inside].min()


@given(seeds, sizes, st.sampled_from([3, 1000]))
def test_assignment_bound_and_patch(seed, size, spread):
    matrix = np.random.default_rng(seed).integers(-1, spread, (size, size))
    np.fill_diagonal(matrix, 10**9)
    assignment, loop = Assignment(matrix), np.empty(size, np.int32)
    while not assignment.run(50):
        pass
    rows, columns = assignment.prices
    assert rows.sum() + columns.sum() == matrix[linear_sum_assignment(matrix)].sum()
    assert (matrix >= rows[:, None] + columns).all()
    assignment.patch(loop)
    assert sorted(loop) == list(range(size))


@given(seeds, st.integers(4, 14), st.sampled_from([3, 1000]))
@settings(max_examples=30)
def test_nearness_is_the_price_of_forcing_a_leg(seed, size, spread):
    weights = np.random.default_rng(seed).integers(5, 5 + spread, (size, size))
    weights += weights.T
    circuit = Circuit(ww.Tour(weights))
    high, low = np.array(np.tril_indices(size, -1), np.int32)
    tree = OneTree(circuit.costs, low, high)
    inner = np.triu(weights[:-1, :-1], 1)
    lightest = minimum_spanning_tree(inner).sum()
    assert tree.bound == (lightest + np.sort(weights[-1, :-1])[:2].sum()) * circuit.scale
    for a, b, nearness in zip(low, high, tree.nearness(), strict=True):
        if b < size - 1:
            forced = inner.copy()
            forced[a, b] = 1
            heavier = minimum_spanning_tree(forced).sum() - 1 + inner[a, b] - lightest
            assert nearness == heavier * circuit.scale


@given(seeds, sizes, st.booleans(), st.booleans(), st.sampled_from([4, 10**6]))
def test_moves_keep_one_loop_and_count_its_length(seed, size, directed, closed, spread):
    costs = np.random.default_rng(seed).integers(0, spread, (size, size))
    circuit = Circuit(ww.Tour(costs if directed else costs + costs.T, closed=closed, start=0))
    with Evolution(circuit, Budget(), seed, threads=1) as engine:
        engine.prepare(Experience())
        worker = engine.team.lead
        loops = [worker.scattered() for _ in range(6)]
        kicked = worker.kicked(loops[0].nodes, 2000)
        assert kicked.length <= loops[0].length
        if not engine.is_proved:
            loops.append(recombine(loops, engine.team, engine.prospects.wide))
            assert loops[-1].length == min(loop.length for loop in loops)
    for length, nodes in (*loops, kicked):
        assert sorted(nodes) == list(range(circuit.size))
        assert length == circuit.matrix[nodes, np.roll(nodes, -1)].sum()
