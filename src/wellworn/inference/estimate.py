"""Locally weighted regression of the optimum, the centre of the calibrated regions."""

import numpy as np

from wellworn.core.problem import Array

NEIGHBOURS = 24
RIDGE = 0.1
# Entries are integers, so even one that has never varied may do so.
MIN_SPREAD = 0.25
SPREAD_CASES = 12


def interpolate(offsets: Array, solutions: Array) -> Array:
    """Average the solutions by the weights that best reconstruct the new problem from theirs.

    `offsets` are their problems less the new one. The weights are those of locally linear
    embedding (Roweis and Saul 2000).
    """
    gram = offsets @ offsets.T
    ridge = RIDGE * gram.diagonal().mean() or 1
    shares = np.linalg.solve(gram + ridge * np.eye(len(gram)), np.ones(len(gram)))
    return shares @ solutions / shares.sum()


def updated_spread(spread: Array, error: Array, cases: int) -> Array:
    """An exponential moving average of each entry's absolute error."""
    return spread + (np.abs(error) + MIN_SPREAD - spread) / min(cases, SPREAD_CASES)
