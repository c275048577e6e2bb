"""The cycle of recall, search, check and store. It knows the protocol and no family."""

from wellworn.memory.cycle import Memory, solve

__all__ = ["Memory", "solve"]
