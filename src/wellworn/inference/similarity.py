"""Measures of similarity: reflexive, symmetric and between 0 and 1."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.problem import Array

Measure: TypeAlias = Callable[[Array, Array], Array]
"""Given rows and one vector, the similarity of each row to the vector."""


def max_norm(rows: Array, vector: Array) -> Array:
    """1 / (1 + the largest difference). Its neighbourhoods are boxes, which intersect cheaply."""
    return 1 / (1 + np.abs(rows - vector).max(axis=-1))


def max_norm_reach(levels: Array) -> Array:
    """The largest integer difference at which `max_norm` is still at least each level."""
    return np.floor((1 + 1e-12) / np.maximum(levels, 1e-18)) - 1


def hamming(rows: Array, vector: Array) -> Array:
    """The share of equal entries, for values that are labels and not amounts."""
    return (rows == vector).mean(axis=-1)


def weighted_max(weights: Array) -> Measure:
    """1 - the largest weighted difference, or 0 past that."""
    return lambda rows, vector: np.maximum(1 - (np.abs(rows - vector) * weights).max(axis=-1), 0)


def weighted_sum(weights: Array) -> Measure:
    """1 - the weighted sum of the differences, or 0 past that."""
    return lambda rows, vector: np.maximum(1 - np.abs(rows - vector) @ weights, 0)


def checked(measure: Measure, name: str) -> Measure:
    """A user's measure, held to what the predictions assume of it."""

    def checked_measure(rows: Array, vector: Array) -> Array:
        values = np.asarray(measure(rows, vector) if len(rows) else ())
        fits = values.shape == (len(rows),) and values.dtype.kind in "biuf"
        if not (fits and (np.abs(values - 0.5) <= 0.5 + 1e-9).all()):
            raise InputError(f"{name} must give a number from 0 to 1 for each row, not {values}")
        return values.astype(float).clip(0, 1)

    return measure if measure is max_norm else checked_measure


def pairwise(measure: Measure, rows: Array) -> Array:
    return np.array([measure(rows, row) for row in rows])
