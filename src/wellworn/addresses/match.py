"""What is found for one address."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Quality: TypeAlias = Literal["house", "street", "unsure", "none"]


@dataclass(frozen=True)
class Match:
    """Only a match at a "house" or along its "street" has a place and an address."""

    quality: Quality
    lat: float | None = None
    lon: float | None = None
    address: str | None = None
    """As the source spells it."""
    reason: str = ""
    """Why it is not at a house."""
    suggestions: tuple["Match", ...] = ()
    """For one that has no place, those that may be meant, the likeliest first."""

    @property
    def is_placed(self) -> bool:
        return self.lat is not None
