"""Who serves whom: for each stop, a vote among the vehicles that have served it.

A day on which a vehicle was not there, or broke down, does not count against it.
"""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.plans.corrections import lanes_in
from wellworn.plans.votes import GIVEN, PROPOSED, Ballots, count
from wellworn.routing.model.sites import Rows
from wellworn.routing.reuse.history import ABSENT, History

PENALTIES = np.array([1, 1.5, 3])
"""What it costs to take a stop from its usual vehicle, by the strongest vote for that vehicle."""
NAMING_PENALTY = 0.25
"""What a correction counts in matching routes to vehicles: too little to swap two rounds."""
STAND_IN_SHARE = 0.3
"""Of the penalties of a vehicle that is gone, which keep its stops together on another."""
USUAL_VEHICLES = 3
MOST_RULED = 64
"""Of the vehicles that would keep a correction, those that a search may choose among."""
LEAST_REGULARITY, REGULARITY_FADING = 0.03, 0.3
"""What a rare customer counts beside a regular, and a day like today beside the next such."""


class Territories(NamedTuple):
    """Each site's usual vehicles, and its habit penalties. Each array has a row for each site."""

    vehicles: NDArray[np.int32]
    """Its usual vehicles among today's, the most usual first, and then -1."""
    penalties: NDArray[np.float32]
    """For each of those, and last for any other."""
    owners: Rows
    """The most usual of all, which may be the mark of one that is gone, or `ABSENT`."""

    @classmethod
    def of(cls, owners: Rows) -> Self:
        """Those in which each stop has one vehicle, or none if that is `ABSENT`."""
        vehicles = np.full((len(owners), USUAL_VEHICLES), -1, np.int32)
        penalties = np.zeros((len(owners), USUAL_VEHICLES + 1), np.float32)
        vehicles[:, 0], penalties[owners != ABSENT, 1:] = owners, 1
        return cls(vehicles, penalties, owners)

    def with_rules(self, rules: Mapping[int, int], penalty: float) -> "Territories":
        """These, with only the given vehicle for some stops, and that penalty for any other."""
        if not rules:
            return self
        shares = {}
        for row, rule in rules.items():  # Among several, the habit still chooses.
            usual = dict(zip(self.vehicles[row].tolist(), self.penalties[row], strict=False))
            own = {
                vehicle: usual.get(vehicle, self.penalties[row, -1]) for vehicle in lanes_in(rule)
            }
            best = sorted(own, key=own.__getitem__)[:MOST_RULED]
            shares[row] = {vehicle: min(own[vehicle] - own[best[0]], penalty) for vehicle in best}
        owners = self.owners.copy()
        owners[list(rules)] = [next(iter(own)) for own in shares.values()]
        return self.listing(shares, dict.fromkeys(rules, penalty))._replace(owners=owners)

    def listing(
        self, listed: Mapping[int, Mapping[int, float]], others: Mapping[int, float]
    ) -> "Territories":
        """These, with some stops' penalties for each `listed` vehicle, and for all `others`."""
        more = max(0, max(map(len, listed.values()), default=0) - self.vehicles.shape[1])
        vehicles = np.pad(self.vehicles, [(0, 0), (0, more)], constant_values=-1)
        penalties = np.pad(self.penalties, [(0, 0), (0, more)], "edge")
        for row, own in listed.items():
            vehicles[row], penalties[row] = -1, others[row]
            vehicles[row, : len(own)], penalties[row, : len(own)] = [*own], [*own.values()]
        return Territories(vehicles, penalties, self.owners)

    def penalty(self, rows: Rows, vehicle: int) -> float:
        is_usual = np.column_stack((self.vehicles[rows] == vehicle, np.ones(len(rows), bool)))
        return float(self.penalties[rows, is_usual.argmax(axis=1)].sum())


def learn_territories(history: History) -> Territories:
    size = len(history.instance)
    votes = count(_ballots(history), history.overlaps, partial(_was_there, history))
    (stops, vehicles, scores, strongest), ranks = votes, votes.ranks
    owners, source, best = np.full(size, ABSENT), np.full(size, PROPOSED), np.ones(size)
    first = ranks == 0
    owners[stops[first]], source[stops[first]] = vehicles[first], strongest[first]
    best[stops[first]] = scores[first]

    # In a week, a spare vehicle may be on another day. `with_weekdays` finds the stand-ins.
    stand_ins = (
        {} if history.instance.has_days else _stand_ins(owners, len(history.instance.vehicles))
    )
    strength = np.where(
        owners == ABSENT, 0, PENALTIES[source] * np.where(source == GIVEN, _reliability(history), 1)
    )
    strength *= _regularity(history)
    strength[np.isin(owners, list(stand_ins))] *= STAND_IN_SHARE
    usual = np.full((size, USUAL_VEHICLES), -1, np.int32)
    penalties = np.repeat(strength[:, None], USUAL_VEHICLES + 1, axis=1).astype(np.float32)
    today = np.array([stand_ins.get(vehicle, vehicle) for vehicle in vehicles.tolist()], int)
    at = (ranks < USUAL_VEHICLES) & (today >= 0) & (today < len(history.instance.vehicles))
    usual[stops[at], ranks[at]] = today[at]
    penalties[stops[at], ranks[at]] *= 1 - (scores[at] / best[stops[at]]) ** 2
    return Territories(usual, penalties, owners)


def _ballots(history: History) -> Ballots:
    served, sources = history.vehicles, np.array([own.source for own in history.precedents])
    is_here = (served >= 0) & (served < len(history.instance.vehicles))
    is_counted = served != ABSENT
    if (is_gone := is_counted & ~is_here).any():
        # A vehicle loses the stops that a person has given to another since its last day at work.
        gone, index = np.unique(served[is_gone], return_inverse=True)
        last_at_work = np.array([history.last_at_work[vehicle] for vehicle in gone.tolist()])
        last_given = ((is_here.T & history.is_given) * np.arange(len(served))).max(axis=1)
        is_counted[is_gone] = last_given[is_gone.nonzero()[1]] <= last_at_work[index]
    plans, rows = np.nonzero(is_counted)
    return Ballots(plans, rows, served[plans, rows], sources[plans])


def _regularity(history: History) -> Floats:
    """How often each stop was on the latest days like today. A regular minds a new driver most."""
    likeness = (history.overlaps / history.overlaps.max()) ** 2
    spans = history.spans  # Five single days together are as much as one week.
    weights = likeness * REGULARITY_FADING ** (
        (likeness * spans).sum() - (likeness * spans).cumsum()
    )
    return np.clip(weights @ history.is_visited / (weights * spans).sum(), LEAST_REGULARITY, 1)


def _was_there(history: History, vehicles: Rows) -> NDArray[np.bool_]:
    """Whether each vehicle went out in each plan or, in our own plans, whether it could have."""
    known, index = np.unique(vehicles, return_inverse=True)
    is_named = history.instance.has_named_vehicles
    there = [
        np.isin(known, served if given else fleet) | (not given and not is_named)
        for served, fleet, given in zip(
            history.vehicles, history.fleets, history.is_given, strict=True
        )
    ]
    for own, broken in zip(there, history.broken_down, strict=True):
        if len(broken):
            own &= ~np.isin(known, broken)
    return np.array(there).reshape(len(there), -1)[:, index]


def _stand_ins(owners: Rows, count: int) -> dict[int, int]:
    """Today's vehicles that have no stops of their own take those of the ones that are gone."""
    gone, stops = np.unique(owners[(owners < ABSENT) | (owners >= count)], return_counts=True)
    spare = np.setdiff1d(np.arange(min(count, len(owners))), owners).tolist()
    return dict(zip(gone[np.argsort(-stops)].tolist(), spare + [-1] * len(gone), strict=False))


def _reliability(history: History) -> float:
    """How far vehicles' numbers mean anything. Some histories number each day's routes anew."""
    if history.instance.has_named_vehicles:
        return 1.0
    given = history.vehicles[history.is_given]
    given = given[np.argsort(history.overlaps[history.is_given], kind="stable")[-8:]]
    is_compared = (given[1:] != ABSENT) & (given[:-1] != ABSENT)
    agreement = (given[1:] == given[:-1])[is_compared].mean() if is_compared.any() else 1
    return float(np.clip((agreement - 0.6) / 0.25, 0.001, 1))
