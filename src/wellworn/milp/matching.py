"""Which of today's variables each variable of an earlier case is.

Names can differ where the variables are the same, as when they hold dates. They can also agree
where the variables differ, as when x400 moves up after a unit is dropped. So the names are weighed
against the two models' layouts.
"""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wellworn.core.problem import Array, Case, Match
from wellworn.milp.layout import COLOURS, Layout
from wellworn.milp.tuning import Tuning

BY_NAME = "by name"
BY_TIME = "by name where the horizons overlap, and otherwise by the names' pattern"
BY_PATTERN = "by the names' pattern, as their dates or numbers differ"
BY_STRUCTURE = "by their coefficients and neighbours, as their positions have moved"
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")
_SERIAL = re.compile(r"\D{0,6}\d+\]?")


class Matcher:
    """Matches cases to one model. Inside, both sides' columns are in their layout's order."""

    def __init__(self, keys: Sequence[str], layout: Layout) -> None:
        self._keys, self._layout, self._ranks = keys, layout, np.append(layout.ranks, [-1])
        self._is_known = np.zeros(COLOURS, bool)
        self._is_known[layout.entries] = True
        self._aligned: dict[bytes, Array | None] = {}
        self._plain = self._match(np.arange(len(keys), dtype=np.int32), BY_NAME)
        self._as_today = (
            self._plain.places.tobytes(),
            layout.colours[2:].tobytes(),
            layout.order.tobytes(),
        )

    def __call__(self, case: Case, by_name: Array) -> Match:
        if (old := Layout.stored(case.features)) is None:
            return self._match(by_name, BY_NAME)
        if (by_name.tobytes(), old.colours[2:].tobytes(), old.order.tobytes()) == self._as_today:
            return self._plain
        pairs, how = self._pairs(old, self._ranks[by_name[old.order]])
        places = np.empty_like(by_name)
        places[old.order] = np.where(pairs < 0, -1, self._layout.order[pairs])
        return self._match(places, how)

    def _pairs(self, old: Layout, named: Array) -> tuple[Array, str]:
        new, size = self._layout, len(self._keys)
        if np.array_equal(old.kinds, new.kinds):
            changed = old.entries[old.entries != new.entries]
            # New coefficients are the day's data. Known ones in new places are moved columns.
            if 2 * self._is_known[changed].sum() <= len(changed):
                if named.min() >= 0:
                    return named, BY_NAME
                if 2 * len(changed) <= size or self._is_dated:
                    return _completed(named), BY_TIME if named.max() >= 0 else BY_PATTERN
        aligned = self._by_structure(old)
        if aligned is not None:
            margin = Tuning.structure_margin * size
            if _agreement(old, new, aligned) > _agreement(old, new, named) + margin:
                return aligned, BY_STRUCTURE
        if len(named) != size and self._is_serial:
            named = np.where(old.kinds == new.kinds[named], named, -1)
        return named, BY_NAME

    def _by_structure(self, old: Layout) -> Array | None:
        if 2 * self._is_known[old.entries].sum() < len(self._keys):
            return None
        if (key := old.colours[1:].tobytes()) not in self._aligned:
            self._aligned[key] = _aligned(old.colours, self._layout.colours)
        return self._aligned[key]

    def _match(self, places: Array, how: str) -> Match:
        shared = np.count_nonzero(places >= 0)
        return Match(places, float(shared / (len(places) + len(self._keys) - shared)), how)

    @cached_property
    def _is_dated(self) -> bool:
        return not self._is_serial and 2 * sum(map(bool, map(_YEAR.search, self._keys))) > len(
            self._keys
        )

    @cached_property
    def _is_serial(self) -> bool:
        """The names are no more than positions, as x400 is."""
        return all(map(_SERIAL.fullmatch, self._keys))


def _completed(pairs: Array) -> Array:
    """The columns that are left on either side, paired in order."""
    is_free = np.ones(len(pairs), bool)
    is_free[pairs[pairs >= 0]] = False
    completed = pairs.copy()
    completed[pairs < 0] = np.flatnonzero(is_free)
    return completed


def _agreement(old: Layout, new: Layout, pairs: Array) -> float:
    """How many pairs are of one colour, on average over the kinds of colour."""
    return float(((old.colours == new.colours[:, pairs]) & (pairs >= 0)).sum() / len(old.colours))


def _aligned(old: Array, new: Array) -> Array | None:
    """As in a patience diff, sure pairs come first, and narrow the choice for those between them.

    A colour is sure where both sides have equally many of it. None if too few are.
    """
    pairs = np.full(old.shape[1], -1)
    for level in (0, 1, 2):
        _pair(pairs, old[level], new[level], local=False, even=True)
    for level in (0, 1, 2):
        _pair(pairs, old[level], new[level], local=True, even=True)
    if 2 * np.count_nonzero(pairs >= 0) < min(old.shape[1], new.shape[1]):
        return None
    for level in (0, 1):  # Of two twins, one is gone.
        _pair(pairs, old[level], new[level], local=True, even=False)
    _pair(pairs, old[3], new[3], local=True, even=True)
    return pairs


def _pair(pairs: Array, old: Array, new: Array, *, local: bool, even: bool) -> None:
    """Pair free columns of one colour in order: if `local`, only those after the same pair."""
    partners = np.full(len(new), -1)
    partners[pairs[pairs >= 0]] = pairs[pairs >= 0]
    sides = []
    for colours, paired in ((old, pairs), (new, partners)):
        free = np.flatnonzero(paired < 0)
        groups = colours[free].astype(np.int64)
        if local:
            previous = np.maximum.accumulate(np.where(paired >= 0, np.arange(len(paired)), -1))
            groups += COLOURS * np.append(paired, -1)[previous[free]]
        order = np.argsort(groups, kind="stable")
        sides.append((free[order], groups[order]))
    (columns, groups), (others, other_groups) = sides
    first, last = (np.searchsorted(groups, groups, side) for side in ("left", "right"))
    start, end = (np.searchsorted(other_groups, groups, side) for side in ("left", "right"))
    wanted = start + np.arange(len(groups)) - first
    found = end - start == last - first if even else wanted < end
    pairs[columns[found]] = others[wanted[found]]
