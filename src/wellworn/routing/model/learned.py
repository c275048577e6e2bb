"""The times that a memory has learned for one day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wellworn.core.arrays import Floats
from wellworn.core.problem import Array
from wellworn.learning.promises import Promise
from wellworn.routing.model.vehicles import VehicleType


@dataclass(frozen=True, eq=False)
class Learned:
    """What takes the place of the user's times. Arrays have a row for each of the day's."""

    service: Floats
    site_service: Floats
    durations: Floats | None
    vehicles: Sequence[VehicleType]
    visits: Array
    drives: Mapping[tuple[int, int], int]
    """How often each site was timed, and each leg between two of the day's `places`."""
    promise: Promise | None
    notes: Sequence[str]
    since: float = 0.0
    """No vehicle has been on the road, with no stamp, for longer than since then."""
