"""Prices that follow how often a soft limit is kept, as in hybrid genetic search."""

from dataclasses import dataclass

RANGE = 1e5
"""A price stays within this factor of its first value."""


@dataclass
class Penalty:
    first: float
    factor: float
    """By which it rises or falls at each update."""

    def __post_init__(self) -> None:
        self.price = self.first

    def update(self, *, rise: bool) -> None:
        price = self.price * self.factor if rise else self.price / self.factor
        self.price = min(max(price, self.first / RANGE), self.first * RANGE)
