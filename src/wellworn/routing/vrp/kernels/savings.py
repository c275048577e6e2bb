"""The savings method (Clarke and Wright, 1964), for symmetric costs and one capacity.

Each stop begins as a route of its own. `links` holds its two neighbours, with -1 for the depot.
"""

import numpy as np
from numpy.typing import NDArray


def join_routes(
    origins: NDArray[np.int32],
    targets: NDArray[np.int32],
    demand: NDArray[np.float64],
    capacity: float,
    links: NDArray[np.int32],
) -> None:
    """Take each leg in turn if it joins the ends of two routes that fit into one vehicle."""
    far_end, load = np.arange(len(demand), dtype=np.int32), np.array(demand)
    for i in range(len(origins)):
        a, b = origins[i], targets[i]
        if (
            links[a, 1] < 0
            and links[b, 1] < 0
            and far_end[a] != b
            and load[a] + load[b] <= capacity
        ):
            links[a, 1 if links[a, 0] >= 0 else 0] = b
            links[b, 1 if links[b, 0] >= 0 else 0] = a
            first, last = far_end[a], far_end[b]
            far_end[first], far_end[last] = last, first
            load[first] = load[last] = load[a] + load[b]


def list_routes(links: NDArray[np.int32], stops: NDArray[np.int32], ends: NDArray[np.int32]) -> int:
    """Write out the stops route by route, and where each route ends. Returns how many there are."""
    count = routes = 0
    is_listed = np.zeros(len(stops), np.int32)
    for stop in range(len(stops)):
        if links[stop, 1] < 0 and not is_listed[stop]:
            before, node = -1, stop
            while node >= 0:
                stops[count], is_listed[node] = node, True
                count += 1
                before, node = node, links[node, 1 if links[node, 0] == before else 0]
            ends[routes] = count
            routes += 1
    return routes
