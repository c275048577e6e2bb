"""A memetic search for the makespan of a flexible job shop.

A child starts each operation between the times at which its parents do, on the line of either, so
it keeps every order that they share. Tabu search improves it, and it replaces its likeness or else
the worst plan. Likeness narrows as the budget runs out, which lets the population converge.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.budget import Budget
from wellworn.core.kernels.rng import Rng
from wellworn.core.named import Rows
from wellworn.core.threads import Threads
from wellworn.scheduling.engine.kernels.critical_path import CriticalPath
from wellworn.scheduling.engine.kernels.shop_graph import ShopGraph
from wellworn.scheduling.engine.list_search import Listing, ListSearch


class Member(NamedTuple):
    makespan: float
    starts: Floats
    lines: Rows


class JobShopSearch:
    """It gives each plan that it makes to the first of the `searches`, which keeps the best."""

    def __init__(self, searches: Sequence[ListSearch], threads: Threads) -> None:
        self._searches, self._lead, self._threads = searches, searches[0], threads
        self._tuning, self._size = self._lead.tuning, self._lead.encoding.sizes.job
        self._kernels = [
            CriticalPath(
                ShopGraph(own.data, self._size * 1e-7),
                Rng(int(own.random.integers(2**62))),
                self._tuning,
            )
            for own in searches
        ]

    def evolve(self, budget: Budget, work: float, report: Callable[[], None]) -> None:
        """`work` is about what the budget allows each thread."""
        tuning, count, threads = self._tuning, self._lead.data.count, self._threads
        child_work = max(tuning.tabu_work * count**2, work / tuning.most_children)
        children = threads.count * work / child_work
        size = int(np.clip(tuning.tabu_population * children**0.5, 1, tuning.largest_population))
        members: list[Member] = []
        start = self._lead.best()

        def improved(number: int) -> Member:
            search = self._searches[number]
            if len(members) > 1 and len(members) >= size:
                first, second = search.random.choice(len(members), 2, replace=False)
                listing = _between(search, members[first], members[second])
            else:
                listing = self._lead.best() if size == 1 else start
            return self._improved(number, listing, child_work, budget)

        while (spent := budget.spent(self._kernels[0].work)) < 1:
            for child in threads.each(improved):
                self._lead.start_from(self._lead.listing(child.starts, child.lines))
                if len(members) < size:
                    members.append(child)
                else:
                    self._replace(members, child, tuning.tabu_likeness * (1 - spent))
            report()

    def _improved(self, number: int, listing: Listing, work: float, budget: Budget) -> Member:
        kernel, tuning = self._kernels[number], self._tuning
        kernel.load_price = self._searches[number].random.choice(tuning.load_prices)
        kernel.start_from(listing.order, listing.lines)
        until = kernel.work + work
        while kernel.work < until and budget.spent(kernel.work) < 1:
            best = kernel.best
            kernel.run(int(min(work / 2, tuning.slice_work)))
            until = kernel.work + work if kernel.best < best else until
        return Member(kernel.best, np.array(kernel.starts), np.array(kernel.lines))

    def _replace(self, members: list[Member], child: Member, likeness: float) -> None:
        members.sort(key=lambda member: member.makespan)
        unlike = [
            np.mean((own.lines != child.lines) | (abs(own.starts - child.starts) > 2 * self._size))
            for own in members
        ]
        rival = int(np.argmin(unlike)) if min(unlike) <= likeness else -1
        if child.makespan <= members[rival].makespan:
            members[rival] = child


def _between(search: ListSearch, first: Member, second: Member) -> Listing:
    share = search.random.uniform(0.3, 0.7)
    lines = np.where(search.random.random(len(first.lines)) < share, first.lines, second.lines)
    return search.listing(share * first.starts + (1 - share) * second.starts, lines)
