"""A point estimate of the optimum. Boxes around it are far sharper than the paper's region."""

import numpy as np

from wellworn.core.problem import Array

NEIGHBOURS = 24
RIDGE = 0.1
# Entries are whole numbers, so even one that has never varied may do so.
LEAST_SPREAD = 0.25
SPREAD_CASES = 12


def interpolate(offsets: Array, solutions: Array) -> Array:
    """Blend the solutions as their problems blend into the new one, from which they are `offsets`.

    These are the weights of locally linear embedding (Roweis and Saul 2000).
    """
    gram = offsets @ offsets.T
    ridge = RIDGE * gram.diagonal().mean() or 1
    shares = np.linalg.solve(gram + ridge * np.eye(len(gram)), np.ones(len(gram)))
    return shares @ solutions / shares.sum()


def updated_spread(spread: Array, error: Array, cases: int) -> Array:
    """A running mean of each entry's error, over the latest of so many cases."""
    return spread + (np.abs(error) + LEAST_SPREAD - spread) / min(cases, SPREAD_CASES)
