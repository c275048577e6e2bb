"""Series of mixed-integer linear programs, on HiGHS."""

from wellworn.milp.problem import Milp

__all__ = ["Milp"]
