"""Routes for several vehicles from one depot, with capacities and time windows."""

from wellworn.fleets.fleet import Fleet
from wellworn.fleets.vehicles import Vehicle

__all__ = ["Fleet", "Vehicle"]
