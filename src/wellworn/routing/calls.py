"""A route's visits as the checker times them."""

from collections.abc import Sequence
from typing import TypeAlias

TOLERANCE = 1 + 1e-12
"""0.1 and 0.2 fit into 0.3, although their floats do not."""

Call: TypeAlias = tuple[float, Sequence[Sequence[float]], float, float, float]
"""One visit: the plain travel from the one before, its windows, its price of lateness, its service,
and the cutoff past which it may not be late at any price."""
