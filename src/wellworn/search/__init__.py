"""Searches that work on any problem over integer vectors, focused on a predicted region."""

from wellworn.search.problem import SearchProblem
from wellworn.search.space import State

__all__ = ["SearchProblem", "State"]
