"""Freezing: one sweep over all pairs of cities, which reverses each section that pays."""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.papers.kernels.sections import Sections


class Freezing:
    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self.first = self.sections.fixed

    def loop(self) -> NDArray[np.int32]:
        return self.sections.loop()

    def advance(self, steps: int) -> bool:
        """Try the sections that begin at each of the next positions. False once it is over."""
        size = self.sections.size
        stop = min(self.first + steps, size)
        with cython.nogil:
            for first in range(self.first, stop):
                for last in range(first + 1, size):
                    if self.sections.change(first, last) < 0:
                        self.sections.reverse(first, last)
        self.first = stop
        return stop < size
