"""Random numbers that belong to one search, so that threads repeat their own results."""

import numpy as np
from numpy.typing import NDArray


class Rng:
    """A 64-bit linear congruential generator with Knuth's constants, read from its top half."""

    def __init__(self, seed: int) -> None:
        self.multiplier, self.increment = 6364136223846793005, 1442695040888963407
        self.state = hash((int(seed), 1)) % 2**64  # Close seeds must not give close states.

    def bits(self) -> int:
        self.state = self.state * self.multiplier + self.increment
        return self.state >> 32

    def below(self, limit: int) -> int:
        return (self.bits() * limit) >> 32

    def uniform(self) -> float:
        return self.bits() / 4294967296.0

    def shuffle(self, items: NDArray[np.int32]) -> None:
        for i in range(1, len(items)):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]
