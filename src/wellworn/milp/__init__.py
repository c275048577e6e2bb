"""Series of mixed-integer linear programs, on HiGHS."""

from wellworn.milp.model import Milp

__all__ = ["Milp"]
