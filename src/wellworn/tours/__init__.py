"""Rounds and sequences: visit every stop once, as cheaply as possible."""

from wellworn.tours.tour import Tour

__all__ = ["Tour"]
