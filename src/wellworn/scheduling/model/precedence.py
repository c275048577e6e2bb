"""Which jobs must end before which, checked for cycles."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.amounts import by_row, is_blank
from wellworn.core.display import some_of
from wellworn.core.errors import InputError, Place
from wellworn.core.named import Rows
from wellworn.scheduling.model.shop import MAX_PRECEDENCES, Jobs


def precedences_of(after: Any, jobs: Jobs) -> Rows:
    """As `Shop.precedences`. `after` gives each job a name, a list of names, or None."""
    try:
        earlier = [] if after is None else list(map(listed_names, by_row(after, jobs)))
        rows = jobs.rows(name for names in earlier for name in names)
    except TypeError:
        raise InputError(f"after must map a job to those before it, not {after!r}") from None
    except InputError as error:
        raise error.at(Place(part="after")) from None
    if after is not None and len(earlier) != len(jobs):
        raise InputError(f"after needs a value for each of the {len(jobs)} jobs, or is a mapping")
    if len(rows) > MAX_PRECEDENCES:
        raise InputError(f"after has {len(rows):,} entries; the limit is {MAX_PRECEDENCES:,}")
    later = np.repeat(np.arange(len(earlier)), list(map(len, earlier)))
    codes = np.unique(rows.astype(np.int64) * len(jobs) + later)
    return np.column_stack(np.divmod(codes, len(jobs))).astype(np.int32)


def topological_order(predecessors: Sequence[Sequence[int]], jobs: Jobs) -> list[int]:
    """Of the jobs that wait for another, and of those that they wait for."""
    try:
        graph = {job: earlier for job, earlier in enumerate(predecessors) if earlier}
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        first, *rest = (repr(jobs.names[job]) for job in reversed(error.args[1]))
        waits = some_of(rest, 30).replace("', ", "', which waits for ")
        raise InputError(
            f"the jobs that must come first form a cycle: {first} waits for {waits}"
        ) from None


def listed_names(given: Any) -> list[Any]:
    """None is no name, and one name needs no list."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if is_blank(given) or given == "" else [given]


def are_links(precedences: Rows) -> NDArray[np.bool_]:
    """Which pairs are links of a chain: a job's only successor, which waits for no other."""
    before, after = precedences.T
    return (np.bincount(before)[before] == 1) & (np.bincount(after)[after] == 1)
