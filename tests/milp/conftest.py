import itertools

import numpy as np
import pytest


@pytest.fixture(scope="session")
def enumerated():
    """The least cost over every whole point of a small box, or None if no point is allowed."""

    def least(c, A, row_lower, row_upper, lower, upper):
        sides = [range(int(low), int(high) + 1) for low, high in zip(lower, upper, strict=True)]
        points = np.array(list(itertools.product(*sides))).reshape(-1, len(c))
        rows = points @ np.transpose(A)
        allowed = points[((rows >= row_lower) & (rows <= row_upper)).all(axis=1)]
        return (allowed @ c).min() if len(allowed) else None

    return least
