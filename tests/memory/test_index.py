"""The index of recent cases, against overlaps worked out with sets."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wellworn.memory.index import OverlapIndex

name_sets = st.frozensets(st.integers(0, 12) | st.sampled_from([63, 64, 65, 127, 128, 5_000]))


def key_ids(names):
    return np.array(sorted(names), "<i4").tobytes()


@given(st.lists(name_sets, max_size=40), name_sets.filter(bool), st.integers(0, 2))
def test_it_finds_the_best_overlaps_as_cases_come_and_go(cases, wanted, unknown):
    index, held = OverlapIndex(), {}
    for id, names in enumerate(cases):
        index.add(key_ids(names), id)
        held[id] = names
        if id % 3 == 2:
            index.remove(key_ids(held.pop(id // 3)), id // 3)
    overlaps = [
        (len(names & wanted) / (len(names | wanted) + unknown), id)
        for id, names in held.items()
        if names & wanted
    ]
    assert index.nearest(key_ids([*wanted, *[-1] * unknown]), 5) == sorted(overlaps)[::-1][:5]
