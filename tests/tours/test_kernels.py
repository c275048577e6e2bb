"""Each kernel against a plain calculation of the same thing."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import minimum_spanning_tree

import wellworn as ww
from wellworn.core.budget import Budget
from wellworn.core.problem import Experience
from wellworn.routing.travel.kernels.kd_query import KdQuery
from wellworn.routing.travel.kernels.kdtree import KdTree
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists
from wellworn.routing.tsp.candidates import Candidates, Legs
from wellworn.routing.tsp.circuit import Circuit
from wellworn.routing.tsp.evolution import Evolution
from wellworn.routing.tsp.kernels.assignment import Assignment
from wellworn.routing.tsp.kernels.crossover import Crossover
from wellworn.routing.tsp.kernels.one_tree import OneTree
from wellworn.routing.tsp.kernels.population import Population
from wellworn.routing.tsp.recombination import recombine
from wellworn.routing.tsp.survey import Survey
from wellworn.routing.tsp.team import Team

seeds, sizes = st.integers(0, 10**6), st.integers(17, 90)


@given(seeds, sizes)
def test_nearest_points_and_those_in_empty_quadrants(seed, size):
    points = np.random.default_rng(seed).integers(0, 12, (size, 3)) * 1e6
    tree, nearest, others = KdTree(points), NeighbourLists(size, 3), NeighbourLists(4 * size, 1)
    KdQuery(tree, nearest).nearest(0, size)
    KdQuery(tree, others).fill_quadrants(nearest, 0, size)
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
    circuit = Circuit(ww.Tour(weights).instance)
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
    circuit = Circuit(
        ww.Tour(costs if directed else costs + costs.T, closed=closed, start=0).instance
    )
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


def surveyed(tour, seed=0):
    """A circuit, a team of one with no limits, and the nearest legs."""
    circuit = Circuit(tour.instance)
    team = Team(circuit, Budget(), seed, threads=1)
    return circuit, team, Survey(circuit, circuit.costs, team).nearest


def random_matrix(seed, size, directed, spread=1000):
    costs = np.random.default_rng(seed).integers(-1, spread, (size, size))
    return costs if directed else costs + costs.T


@given(seeds, sizes, st.booleans(), st.sampled_from([3, 1000]), st.sampled_from([0, 0.05]))
def test_breeding_keeps_every_member_one_loop_of_its_length(seed, size, directed, spread, margin):
    circuit, team, nearest = surveyed(ww.Tour(random_matrix(seed, size, directed, spread)), seed)
    team.lead.use(nearest, depth=0)
    population, members = Population(5, size), np.arange(5, dtype=np.int32)
    for member in members:
        length, nodes = team.lead.scattered()
        population.put(member, nodes, length)
    crossover = Crossover(circuit.costs, population, nearest.outgoing, team.lead.rng)
    for member in members:
        before = population.costs.copy()
        trades, _ = crossover.breed(members, 1, margin)
        assert (population.costs < before).any() == (trades > 0)
        crossover.gather(member, math.inf)
        assert (population.costs <= before).all()
        for nodes, length in zip(population.loops, population.costs, strict=True):
            assert sorted(nodes) == list(range(size))
            assert length == circuit.matrix[nodes, np.roll(nodes, -1)].sum()


@given(seeds, sizes, st.booleans(), st.data())
def test_starts_visit_all_and_keep_the_remembered_order(seed, size, directed, data):
    _, team, nearest = surveyed(ww.Tour(random_matrix(seed, size, directed)), seed)
    remembered = data.draw(st.lists(st.integers(-1, size - 1), max_size=size))
    team.lead.use(nearest, depth=0)
    adapted = team.lead.adapted(np.array(remembered, np.int32)).nodes.tolist()
    assert sorted(adapted) == sorted(team.lead.walked().nodes) == list(range(size))
    known = [node for node in dict.fromkeys(remembered) if node >= 0]
    assert [node for node in adapted if node in known] == known


def test_no_chain_starts_from_a_trusted_leg():
    _, team, nearest = surveyed(ww.Tour(random_matrix(0, 40, directed=False)))
    loop = np.arange(40, dtype=np.int32)
    team.lead.use(Candidates(*nearest[:3], trusted=np.roll(loop, -1)[:, None]))
    assert team.lead.polished(loop).nodes.tolist() == loop.tolist()
    team.lead.use(nearest)
    assert team.lead.polished(loop).length < nearest.costs.length(loop)


@given(seeds, st.booleans())
def test_no_step_cuts_a_settled_leg(seed, directed):
    _, team, nearest = surveyed(ww.Tour(random_matrix(seed, 60, directed)))
    loop = np.arange(60, dtype=np.int32)
    chosen = Legs.along(loop).where(loop % 3 > 0)
    neighbours = chosen.neighbours(60)
    team.lead.use(nearest._replace(trusted=neighbours, settled=neighbours))
    length, nodes = team.lead.polished(loop)
    assert length < nearest.costs.length(loop)
    taken = set(map(frozenset, zip(*Legs.along(nodes), strict=True)))
    assert taken.issuperset(map(frozenset, zip(*chosen, strict=True)))


@pytest.mark.parametrize(("nodes", "threads"), [(1, 3), (17, 1), (17, 5), (17, 20), (4500, 2)])
def test_shared_work_covers_each_node_once(nodes, threads):
    team, done = Team(Circuit(ww.Tour(np.ones((4, 4))).instance), Budget(), 0, threads), []
    team.share(nodes, lambda first, stop: done.extend(range(first, stop)))()
    team.disband()
    assert sorted(done) == list(range(nodes))


def test_recombining_after_the_deadline_takes_linear_work():
    size = 60_000  # Its square overflows 32 bits, which the checked build would trap.
    circuit, team, nearest = surveyed(ww.Tour(xy=np.random.default_rng(0).random((size, 2))))
    team.lead.use(nearest, depth=1)
    loops = [team.lead.scattered() for _ in range(3)]
    team.budget.stop()
    before = team.lead.search.work
    length, nodes = recombine(loops, team, nearest)
    assert team.lead.search.work - before < 2 * size
    assert circuit.costs.length(nodes) == length < min(loop.length for loop in loops)
