"""Recall by the exact overlap of names, over the working set's cases of one kind."""

from array import array
from collections import defaultdict
from typing import TypeAlias

import numpy as np

Match: TypeAlias = tuple[float, int]
"""A case's overlap and its id, so that the better of two is the larger."""


class OverlapIndex:
    """An inverted index from names to slots. Cases with the same names share one slot."""

    def __init__(self) -> None:
        self._slots_with: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        self._slots: dict[bytes, int] = {}
        self._free: list[int] = []
        self._sizes, self._newest = array("i"), array("q")
        self._cases: list[list[int]] = []

    def add(self, roster: bytes, case: int) -> None:
        if (slot := self._slots.get(roster)) is None:
            slot = self._slots[roster] = self._free.pop() if self._free else self._new_slot()
            keys = np.frombuffer(roster, "<i4").tolist()
            for slots in map(self._slots_with.__getitem__, keys):
                slots.append(slot)
            self._sizes[slot] = len(keys)
        self._cases[slot].append(case)
        self._newest[slot] = case

    def remove(self, roster: bytes, case: int) -> None:
        slot = self._slots[roster]
        self._cases[slot].remove(case)
        if not self._cases[slot]:
            for key in np.frombuffer(roster, "<i4").tolist():
                self._slots_with[key].remove(slot)
            self._free.append(self._slots.pop(roster))

    def nearest(self, roster: bytes, key_ids: list[int], count: int) -> list[Match]:
        """Up to `count` cases by their Jaccard overlap: the largest first, then the newest."""
        if (slot := self._slots.get(roster)) is not None and len(self._cases[slot]) >= count:
            return [(1.0, case) for case in self._cases[slot][: -count - 1 : -1]]
        postings = b"".join(filter(None, map(self._slots_with.get, key_ids)))
        shared = np.bincount(np.frombuffer(postings, np.int32), minlength=len(self._sizes))
        slots = np.flatnonzero(shared)
        shared = shared[slots]
        overlap = shared / (np.array(self._sizes)[slots] + len(key_ids) - shared)
        ranking = np.lexsort((np.array(self._newest)[slots], overlap))[::-1][:count]

        matches: list[Match] = []
        for share, slot in zip(overlap[ranking].tolist(), slots[ranking].tolist(), strict=True):
            if len(matches) >= count and share < matches[-1][0]:
                break
            for case in self._cases[slot][-count:]:
                matches.append((share, case))
        return sorted(matches, reverse=True)[:count]

    def _new_slot(self) -> int:
        self._sizes.append(0)
        self._newest.append(0)
        self._cases.append([])
        return len(self._cases) - 1
