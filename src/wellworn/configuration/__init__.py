"""Resource-based configuration: the cheapest parts that meet a demand."""

from wellworn.configuration.catalogue import Catalogue
from wellworn.configuration.configuration import Configuration

__all__ = ["Catalogue", "Configuration"]
