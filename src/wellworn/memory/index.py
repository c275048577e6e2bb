"""Recall by the overlap of names, over every case of one kind."""

from array import array
from collections import defaultdict
from heapq import merge
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray


class OverlapIndex:
    """An inverted index from names to rosters. Cases with the same names share one roster."""

    def __init__(self) -> None:
        self._rosters_with: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        self._numbers: dict[int, int] = {}
        self._sizes = array("i")
        self._cases: list[list[int]] = []

    def __contains__(self, roster: int) -> bool:
        return roster in self._numbers

    def add_roster(self, roster: int, key_ids: NDArray[np.int32]) -> None:
        number = self._numbers[roster] = len(self._cases)
        for key in key_ids.tolist():
            self._rosters_with[key].append(number)
        self._sizes.append(len(key_ids))
        self._cases.append([])

    def add(self, roster: int, case: int) -> None:
        self._cases[self._numbers[roster]].append(case)

    def remove(self, roster: int, case: int) -> None:
        self._cases[self._numbers[roster]].remove(case)

    def nearest(self, key_ids: list[int], count: int) -> tuple[list[int], list[float]]:
        """Up to `count` cases and their Jaccard overlaps: the largest first, then the newest."""
        postings = b"".join(filter(None, map(self._rosters_with.get, key_ids)))
        shared = np.bincount(np.frombuffer(postings, np.int32), minlength=len(self._sizes))
        rosters = np.flatnonzero(shared)
        shared = shared[rosters]
        overlap = shared / (np.array(self._sizes)[rosters] + len(key_ids) - shared)
        ranking = np.lexsort((rosters, overlap))[::-1][:count]
        ranked = zip(overlap[ranking].tolist(), rosters[ranking].tolist(), strict=True)

        cases: list[int] = []
        overlaps: list[float] = []
        for share, tied in groupby(ranked, key=lambda pair: pair[0]):
            lists = [reversed(self._cases[roster]) for _, roster in tied]
            newest = merge(*lists, reverse=True) if len(lists) > 1 else lists[0]
            cases += islice(newest, count - len(cases))
            overlaps += [share] * (len(cases) - len(overlaps))
        return cases, overlaps
