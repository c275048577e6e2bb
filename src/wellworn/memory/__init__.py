"""Case-based reasoning over a store of solved problems. It knows the protocol and no family."""

from wellworn.memory.cycle import Memory, solve

__all__ = ["Memory", "solve"]
