"""Branch and bound in three orders, each of which proves its answer the best in a subspace.

They share one tree. Its root is the subspace's lowest corner, which for a configuration is the
cheapest state. A child raises one entry by one, but none before the entry that its parent raised,
so no state is reached twice.
"""

import math
from collections import deque
from heapq import heappop, heappush
from typing import NamedTuple

from wellworn.core.errors import InputError
from wellworn.search.evaluator import Evaluator, Subspace, is_number
from wellworn.search.space import State

# Each pass reaches at least this much farther, so that fractional costs need few passes.
DEEPENING = 1.25
ROUNDING = 1e-6


class Node(NamedTuple):
    bound: float
    """On the cost of this state and all below it."""
    state: State
    raised: int
    promised: float
    """The highest bound on the way here."""


def iterative_deepening(evaluator: Evaluator, subspace: Subspace) -> None:
    """IDA* (Korf 1985): depth-first passes, each cut off at a cost limit."""
    root = _node(evaluator, subspace, subspace.lower, 0)
    limit = root.bound
    while True:
        stack, beyond = [root], math.inf
        while stack:
            node = stack.pop()
            if node.bound > limit:
                beyond = min(beyond, node.bound)
            else:
                stack += _children(evaluator, subspace, node)
        if not evaluator.is_promising(beyond):
            return
        limit = beyond
        if root.bound > -math.inf:
            limit = root.bound + DEEPENING * (beyond - root.bound)


def breadth_first(evaluator: Evaluator, subspace: Subspace) -> None:
    """Level by level. With no cost to beat, it prunes little before the first feasible level."""
    queue = deque([_node(evaluator, subspace, subspace.lower, 0)])
    while queue:
        queue += _children(evaluator, subspace, queue.popleft())


def best_first(evaluator: Evaluator, subspace: Subspace) -> None:
    """Always go on from the state with the lowest bound."""
    heap = [_node(evaluator, subspace, subspace.lower, 0)]
    while heap:
        for child in _children(evaluator, subspace, heappop(heap)):
            heappush(heap, child)


def _children(evaluator: Evaluator, subspace: Subspace, node: Node) -> list[Node]:
    if not evaluator.is_promising(node.bound):
        return []
    state, children = node.state, []
    for entry in range(node.raised, len(state)):
        if state[entry] < subspace.upper[entry]:
            child = (*state[:entry], state[entry] + 1, *state[entry + 1 :])
            children.append(_node(evaluator, subspace, child, entry, node.promised))
    return children


def _node(
    evaluator: Evaluator, subspace: Subspace, state: State, raised: int, promised: float = -math.inf
) -> Node:
    """Visit a state."""
    evaluator.step()
    bound = evaluator.space.bound(state, state[:raised] + subspace.upper[raised:])
    if not is_number(bound):
        raise InputError(f"the bound from {state} upwards is {bound!r}, not a number")
    promised = max(promised, bound)
    if evaluator.is_promising(bound) and state in subspace:
        cost = evaluator.cost(state)
        if promised - cost > ROUNDING * max(abs(cost), 1):  # It would make a false proof.
            raise InputError(
                f"{state} costs {cost:g}, but a bound over it was {promised:g}: "
                "no state between a bound's two corners may cost less than it"
            )
    return Node(bound, state, raised, promised)
