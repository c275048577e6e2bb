"""Lists of operations to start from: by dispatching rules, and from earlier plans."""

from collections.abc import Iterator

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.scheduling.engine.factory_encoding import FactoryEncoding
from wellworn.scheduling.engine.list_search import ANY_LINE, Listing, ListSearch
from wellworn.scheduling.reuse.cases import GONE, PastPlan

PACES = (1.0, 0.5, 0.0)
"""How far apart jobs are let in, in the time that all lines need for a mean job."""


def dispatched(search: ListSearch) -> Iterator[Listing]:
    """Whole jobs in the order of some rule: one after another, or let in at a steady pace."""
    encoding, shop = search.encoding, search.encoding.shop
    tails, latest = (own[encoding.rows] for own in shop.remainders)
    first, lengths = encoding.steps["first"], shop.shortest[encoding.rows]
    heads = tails[first] - tails
    gap = lengths.sum() / len(shop.lines) / len(first)
    # What a line is changing over to comes first, and then what would spoil.
    limits = encoding.steps["latest"].copy()
    limits[encoding.frozen] = np.inf
    limits[encoding.job_of[list(shop.preparing.values())]] = 0
    np.minimum.at(limits, first, limits)
    for keys in _rules(encoding, tails[first], (latest + tails)[first]):
        turns = np.argsort(np.lexsort((heads, first, *(key[first] for key in (*keys, limits)))))
        yield search.listing(turns)
        for pace in PACES if encoding.has_chains and np.isinf(encoding.steps["most"]).all() else ():
            yield search.listing(pace * gap * turns[first] + heads + 1e-9 * gap * turns)


def _rules(encoding: FactoryEncoding, work: Floats, due: Floats) -> Iterator[tuple[Floats, ...]]:
    """Keys to sort jobs by, of which the last counts most."""
    release, setup = encoding.jobs["release"], encoding.jobs["setup"]
    yield -work, setup, release, due
    yield due, setup, release
    if np.isfinite(due).any():
        yield setup, due, release
    if encoding.shop.objective == "makespan":
        yield -work, release


def recalled(search: ListSearch, past: PastPlan) -> list[Listing]:
    """A past plan with the new operations last, and among those as urgent.

    If it keeps jobs back, both come once more with those times.
    """
    encoding = search.encoding
    operations = np.append(encoding.job_of, [GONE])[past.job]
    known = operations[operations != GONE]
    lines, turns = np.full(len(encoding.jobs), ANY_LINE), np.zeros(len(encoding.jobs))
    lines[known] = past.lines[past.line][operations != GONE]
    turns[known[np.argsort(past.start[operations != GONE], kind="stable")]] = range(len(known))
    new = np.setdiff1d(np.arange(len(turns)), known)
    tails, latest = (own[encoding.rows] for own in encoding.shop.remainders)
    new = new[np.lexsort((-tails[new], latest[new]))]
    listings = []
    for places in (len(known), np.searchsorted(np.sort(latest[known]), latest[new], "right")):
        turns[new] = places - 1 + np.arange(1, len(new) + 1) / (len(new) + 1)
        turns[new[np.isfinite(encoding.steps["latest"][new])]] -= len(turns)  # Or they spoil.
        listings.append(search.listing(turns, lines))
    floors = np.array([past.not_before.get(row, 0.0) for row in encoding.rows.tolist()])
    return listings + [own._replace(floors=floors) for own in listings if past.not_before]
