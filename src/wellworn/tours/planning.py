"""Nearest-neighbour plans."""

import numpy as np

from wellworn.problem import Outcome


def plan_tour(tour, experience, options):
    if options.method != "auto":
        from wellworn.tours.classic import search

        return search(tour, experience, options)
    rows = tour.locked.tolist() or [
        next(r for r in range(len(tour)) if r != tour.last or len(tour) == 1)
    ]
    left = np.setdiff1d(np.arange(len(tour)), [*rows, tour.last])
    while len(left):
        i = tour.sites.legs(np.array(rows[-1:]), left).argmin()
        rows.append(left[i])
        left = np.delete(left, i)
    if len(rows) < len(tour):
        rows.append(tour.last)
    return Outcome(tour.plan(np.array(rows)), "feasible")
