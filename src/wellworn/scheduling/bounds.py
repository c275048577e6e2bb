"""A lower bound on each objective, from each job taken by itself."""

import numpy as np

from wellworn.scheduling.model.shop import Shop


def lower_bound(shop: Shop) -> float:
    """It leaves out the jobs that have begun."""
    is_open = ~shop.is_done
    if not is_open.any():
        return 0.0
    if shop.objective == "changeovers":
        shortest = shop.changeovers.min(axis=0)[shop.setup]
        return float(np.minimum(shortest, shop.lines.first.min(axis=0))[is_open].sum())
    lengths = shop.shortest
    ends = np.maximum(shop.earliest, shop.now) + lengths
    if shop.routings:
        for job in shop.in_order:
            if is_open[job] and (before := shop.previous[job]) >= 0 and is_open[before]:
                ends[job] = max(ends[job], ends[before] + shop.least_wait[job] + lengths[job])
    if shop.objective == "makespan":
        shared = lengths[is_open].sum() / len(shop.lines)
        if shop.lines.times is None:
            shared = shop.work[is_open].sum() / shop.lines.speed.sum()
        return float(max(ends[is_open].max(), shop.now + shared))
    return float((shop.weight * np.maximum(ends - shop.due, 0))[is_open].sum())
