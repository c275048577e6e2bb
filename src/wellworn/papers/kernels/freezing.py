"""One sweep of first-improvement 2-opt over all pairs of cities: the 1995 paper's freezing."""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.papers.kernels.sections import Sections


class Freezing:
    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self.first = self.sections.fixed

    def tour(self) -> NDArray[np.int32]:
        return self.sections.tour()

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
