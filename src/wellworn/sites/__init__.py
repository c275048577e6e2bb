"""Names, geometry and tables of stops, for every family that visits places."""

from wellworn.sites.sites import Name, Sites

__all__ = ["Name", "Sites"]
