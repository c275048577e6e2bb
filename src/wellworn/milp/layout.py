"""What a model's columns look like, apart from the numbers and dates in their names."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.problem import Array, Arrays
from wellworn.milp.program import Floats, Program

COLOURS = 2**16
DIGITS = 14  # Enough for a date with its time.
SHORT_ROW = 6
"""A row with more entries may span the whole model, and change with any part of it."""
_NUMBER = re.compile(r"(\d+)")
_CALENDAR = re.compile(
    r"(?<![a-z])(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|(?:sep|nov|dec)(?:t?ember)?|oct(?:ober)?)(?![a-z])",
    re.I,
)


class Layout(NamedTuple):
    """Colours are hashes, as in colour refinement (Weisfeiler and Leman 1968).

    From the finest: with cost and bounds, with the neighbours in short rows, with the coefficients,
    and only the name's pattern, the type and the number of entries.
    """

    order: Array
    """The columns sorted by name, with numbers by their value, so that time runs forwards."""
    colours: Array
    """Four rows, with the columns in that order."""

    @classmethod
    def of(cls, program: Program, names: Sequence[str] | None) -> Self:
        size, matrix, magnitudes = len(program.c), program.matrix, program.magnitudes
        order, patterns = _patterns(tuple(names)) if names else (np.arange(size), np.zeros(size))
        ones = np.ones(matrix.shape[0])
        kinds = _mixed(np.zeros(size, np.uint64), patterns, program.integer, np.diff(matrix.indptr))
        entries = _mixed(kinds, matrix.T @ ones, magnitudes.T @ ones)
        is_short = np.bincount(matrix.indices, minlength=len(ones)) <= SHORT_ROW
        rows = _mixed(np.zeros(len(ones), np.uint64), magnitudes @ _colours(entries))
        neighbours = _mixed(entries, magnitudes.T @ (is_short * _colours(rows)))
        numbers = _mixed(entries, program.c, program.lower, program.upper)
        colours = _colours(np.array([numbers, neighbours, entries, kinds]))
        return cls(order.astype(np.int32), np.ascontiguousarray(colours[:, order]))

    @classmethod
    def stored(cls, features: Arrays) -> Self | None:
        """None for a case from before layouts were stored."""
        return cls(features["order"], features["colours"]) if "colours" in features else None

    @staticmethod
    def is_sound(features: Arrays, size: int) -> bool:
        if "colours" not in features:
            return True
        order, colours = features.get("order", np.empty(0)), features["colours"]
        shapes = (order.dtype, order.shape, colours.dtype, colours.shape)
        expected: object = (np.int32, (size,), np.uint16, (4, size))
        return shapes == expected and np.array_equal(np.sort(order), np.arange(size))

    @property
    def entries(self) -> Array:
        return self.colours[2]

    @property
    def kinds(self) -> Array:
        return self.colours[3]

    @property
    def ranks(self) -> Array:
        """Each column's place in `order`."""
        ranks = np.empty_like(self.order)
        ranks[self.order] = np.arange(len(ranks))
        return ranks


@lru_cache(1)  # Most series keep their names.
def _patterns(names: tuple[str, ...]) -> tuple[Array, Floats]:
    """The natural order of the names, and a hash of what is left of each without its numbers."""
    parts = _NUMBER.split("\n".join(name.replace("\n", " ") for name in names))
    patterns = "0".join(parts[::2]).split("\n")
    hashes = {
        pattern: zlib.crc32(_CALENDAR.sub("", pattern).encode(errors="replace")) >> 8
        for pattern in set(patterns)
    }
    parts[1::2] = map(str.zfill, parts[1::2], repeat(DIGITS))
    natural = "".join(parts).split("\n")
    order = sorted(range(len(names)), key=natural.__getitem__)
    return np.array(order), np.array(list(map(hashes.__getitem__, patterns)), float)


def _mixed(hashes: Array, *values: Array) -> Array:
    """Values count in single precision, which hides the order in which a sum was taken."""
    for each in values:
        with np.errstate(over="ignore"):
            bits = (each.astype(np.float32) + np.float32(0)).view(np.uint32)
        hashes = (hashes ^ hashes >> np.uint64(29) ^ bits) * np.uint64(0x9E3779B97F4A7C15)
    return hashes


def _colours(hashes: Array) -> Array:
    return (hashes >> np.uint64(48)).astype(np.uint16)
