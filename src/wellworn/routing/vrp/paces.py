"""The vehicles' paces for the kernels. Those that differ only by a factor share their spells."""

from collections.abc import Sequence

import numpy as np

from wellworn.core.times.clock import DAY
from wellworn.core.times.pace import Pace
from wellworn.routing.vrp.kernels.paces import SPELL, Paces


def kernel_paces(paces: Sequence[Pace]) -> tuple[Paces, list[int]]:
    """The kernel, and the row that it has for each pace."""
    shapes: dict[object, tuple[int, Pace]] = {}
    rows = []
    for pace in paces:
        shape = Pace(pace.edges, tuple(factor / pace.least for factor in pace.factors))
        key = shape.edges, *(round(factor, 13) for factor in shape.factors)
        rows.append(shapes.setdefault(key, (2 * len(shapes), shape))[0])
    both = [own for _, shape in shapes.values() for own in (shape, _backwards(shape))]
    spells = np.zeros((len(both), max(len(own.factors) for own in both) + 1), SPELL)
    for row, pace in zip(spells, both, strict=True):
        (starts, readings), count = pace.odometer, len(pace.factors)
        row[:] = DAY, DAY, 1, 1, readings[-1]
        speeds = (1 / factor for factor in pace.factors)
        row[:count] = list(zip(starts, starts[1:], pace.factors, speeds, readings, strict=False))
    return Paces(spells, DAY), rows


def _backwards(pace: Pace) -> Pace:
    return Pace(tuple(DAY - edge for edge in reversed(pace.edges)), pace.factors[::-1])
