import itertools
from unittest.mock import patch

import numpy as np
import pytest

from wellworn.milp.tuning import Tuning


@pytest.fixture(scope="module")
def never_stands_aside():
    """On a busy machine, one slow solve of a tiny model would make the memory stand aside."""
    with patch.object(Tuning, "petty_debt", np.inf):
        yield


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
