"""What can be proved: the best loop through a few nodes, and that no loop exists."""

import numpy as np

from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.travel.metrics import Floats
from wellworn.routing.travel.scaling import reduced
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.kernels.subsets import cheapest_path

MAX_EXACT = 16


def leg_table(circuit: Circuit) -> Floats:
    """The cost between every two nodes in the user's own numbers: inf where no leg may be."""
    stops = circuit.size - circuit.is_path
    rows = np.unique(circuit.node_of_row, return_index=True)[1][1:]
    table = np.zeros((circuit.size, circuit.size))
    table[:stops, :stops] = circuit.sites.legs(rows[:, None], rows)
    if circuit.is_path:
        for end, legs in ((circuit.first, table[-1]), (circuit.last, table[:, -1])):
            if end != NOWHERE:
                legs[:] = np.inf
                legs[circuit.node_of_row[end]] = 0
    return table


def cheapest_loop(table: Floats) -> Ints | None:
    """None if every loop needs a forbidden leg."""
    table, last = reduced(table), len(table) - 1
    between, arrivals = table[:last, :last].copy(), table[:last, last].copy()
    path = cheapest_path(between, table[last], arrivals, np.empty((2**last, last))) if last else []
    return np.array([last, *path], np.int32) if len(path) == last else None


def obstacle(circuit: Circuit) -> str | None:
    """Why no loop can avoid the forbidden legs, if a quick argument shows it."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching

    allowed = leg_table(circuit) < np.inf
    np.fill_diagonal(allowed, False)
    graph = csr_array(allowed)
    count, groups = connected_components(graph, connection="strong")
    if count > 1:
        rows = np.flatnonzero(circuit.node_of_row >= 0)
        apart = rows[[0, int(np.argmax(groups[: len(rows)] != groups[0]))]].astype(np.int32)
        a, b = circuit.sites.named(apart)
        which = "every stop" if a == b else f"both {a!r} and {b!r}"
        return f"The allowed legs give no plan that visits {which}."
    if (maximum_bipartite_matching(graph) < 0).any():
        return "The allowed legs cannot give every stop a next stop of its own."
    return None
