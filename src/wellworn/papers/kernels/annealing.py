"""Simulated annealing, as in the appendix of Cunningham, Smyth and Hurley (1995)."""

import cython
import numpy as np
from cython.cimports.libc.math import exp
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.papers.kernels.sections import Sections

TRIES_PER_CITY, SUCCESSES_PER_CITY = 100, 10
COOLING = 0.9
HOPELESS = 23
"""A rise of this many temperatures is less likely than the smallest random number."""


class Annealing:
    def __init__(self, sections: Sections, temperature: float, seed: int) -> None:
        self.sections, self.temperature, self.rng = sections, temperature, Rng(seed)
        self.frozen = self.sections.size - self.sections.fixed < 2
        self.tries = self.successes = 0

    def tour(self) -> NDArray[np.int32]:
        return self.sections.tour()

    def advance(self, steps: int) -> bool:
        """Make `steps` tries for each city. False once a whole pass has had no success."""
        cities = self.sections.size
        with cython.nogil:
            for _ in range(steps * cities):
                if self.frozen:
                    break
                self.tries += 1
                self.successes += self._try_reversal()
                if (
                    self.tries == TRIES_PER_CITY * cities
                    or self.successes == SUCCESSES_PER_CITY * cities
                ):
                    self.frozen = self.successes == 0
                    self.temperature *= COOLING
                    self.tries = self.successes = 0
        return not self.frozen

    def _try_reversal(self) -> bool:
        """A move that changes no cost is made but is no success, or no pass would be the last."""
        fixed = self.sections.fixed
        one = fixed + self.rng.below(self.sections.size - fixed)
        other = fixed + self.rng.below(self.sections.size - fixed - 1)
        first, last = min(one, other), max(one, other + 1)
        change = self.sections.change(first, last)
        if change > 0 and (
            change > HOPELESS * self.temperature
            or self.rng.uniform() >= exp(-change / self.temperature)
        ):
            return False
        self.sections.reverse(first, last)
        return change != 0
