"""Resource-based configuration: the cheapest parts that meet a demand."""

from wellworn.configuration.problem import Catalogue, Configuration

__all__ = ["Catalogue", "Configuration"]
