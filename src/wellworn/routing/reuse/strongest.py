"""The strongest habits in plain words, each with what it costs in one plan."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from wellworn.core.display import counted, some_of
from wellworn.plans.corrections import lanes_in
from wellworn.routing.check import check, path
from wellworn.routing.model.plans import Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.reuse import territories
from wellworn.routing.reuse.habit import Habit
from wellworn.routing.reuse.habit_costs import saving
from wellworn.routing.reuse.history import ABSENT
from wellworn.routing.reuse.zones import zone_runs

TERRITORIES, CORRECTIONS, LEGS, ZONES, NAMES = 8, 8, 3, 3, 3
"""How many of each are shown."""
RECENT_PLANS = 10


class Statement(NamedTuple):
    words: str
    rows: Rows
    """The stops that it holds in place in this plan."""
    is_about_vehicle: bool = False


def strongest_habits(habit: Habit, plan: Plan) -> list[str]:
    total, lines = check(habit.instance, plan).cost, []
    for words, rows, elsewhere in _Reading(habit, plan).statements():
        if not len(rows):
            price = "This plan does not keep to that"
        elif saved := saving(habit.instance, plan, rows, elsewhere=elsewhere):
            price = f"That adds {saved:,.4g}" + (f" ({saved / abs(total):.2%})" if total else "")
        else:
            price = "That seems to cost nothing"
        lines.append(f"{words}. {price}.")
    return lines


class _Reading:
    """A habit put into words. It counts people's plans, and our own only if there are none."""

    def __init__(self, habit: Habit, plan: Plan) -> None:
        self.habit, self.history, self.instance = habit, habit.history, habit.instance
        self.names, given = list(map(str, self.instance.site_names)), self.history.is_given
        self.plans = np.flatnonzero(given if given.any() else ~given)
        self.noun = "day" if given.any() else "earlier plan"
        self.vehicles = np.full(len(self.instance), ABSENT)
        for vehicle, rows in enumerate(plan):
            self.vehicles[rows] = vehicle
        paths = (path(self.instance.vehicles[v], rows) for v, rows in enumerate(plan) if len(rows))
        self.legs = [leg for visits in paths for leg in pairwise(visits.tolist())]

    def statements(self) -> Iterator[Statement]:
        if (learned := self.habit.territories) is not None:
            yield from islice(self._territories(learned), TERRITORIES)
        yield from islice(self._corrections(), CORRECTIONS)
        yield from self._usual_legs()
        yield from self._usual_zones()

    def _sites(self, rows: Rows) -> list[str]:
        return list(dict.fromkeys(self.names[row] for row in rows))

    def _territories(self, learned: territories.Territories) -> Iterator[Statement]:
        owners = learned.owners.copy()
        owners[list(self.habit.rules.of_row)] = ABSENT
        for owner, _ in Counter(owners[owners != ABSENT].tolist()).most_common():
            rows = np.flatnonzero(owners == owner)
            served = self.history.vehicles[self.plans][:, rows]
            is_own, is_visit = served == owner, served != ABSENT
            # The most frequent vehicle need not be a usual one, as where routes are numbered anew.
            if 2 * is_own[-RECENT_PLANS:].sum() <= is_visit[-RECENT_PLANS:].sum():
                continue
            names = self._sites(rows[np.argsort(-is_own.sum(axis=0), kind="stable")])
            words = (
                f"{self.history.name_of(owner)} usually serves {some_of(names, NAMES)}: "
                f"{is_own.sum() / is_visit.sum():.0%} of their visits, "
                f"on {counted(int(is_own.any(axis=1).sum()), self.noun)}"
            )
            yield Statement(words, rows[self.vehicles[rows] == owner], is_about_vehicle=True)

    def _corrections(self) -> Iterator[Statement]:
        rules = self.habit.rules
        groups: dict[str, list[int]] = {}
        for row, owner in sorted(rules.wanted.items(), key=lambda pair: pair[1]):
            name = (
                rules.of_row[row].choice if self.instance.has_days else self.history.name_of(owner)
            )
            groups.setdefault(name, []).append(row)
        for name, ruled in groups.items():
            words = (
                f"A correction gave {some_of(self._sites(np.array(ruled)), CORRECTIONS)} to {name}"
            )
            kept = [row for row in ruled if self.vehicles[row] in lanes_in(rules.wanted[row])]
            yield Statement(words, np.array(kept, int), is_about_vehicle=True)
        for correction, (own, anchor) in rules.positions.items():
            is_kept = any(b == own[0] and (a in anchor or not anchor) for a, b in self.legs)
            where = f"after {correction.choice}" if correction.choice else "first"
            yield Statement(
                f"A correction put {correction.subject} {where}",
                np.array(own if is_kept else [], int),
            )

    def _usual_legs(self) -> Iterator[Statement]:
        """Statements of the usual legs. Of those driven equally often, the longest say most."""
        plans = [self.history.sequences[plan].tolist() for plan in self.plans]
        driven = Counter(leg for visits in plans for leg in {*pairwise(visits)})
        legs = [(a, b) for a, b in self.legs if driven[a, b] > 1 and self.names[a] != self.names[b]]
        if not legs:
            return
        lengths = dict(zip(legs, self.instance.sites.legs(*np.array(legs).T).tolist(), strict=True))
        for a, b in sorted(legs, key=lambda leg: (-driven[leg], -lengths[leg]))[:LEGS]:
            days = counted(sum(a in visits and b in visits for visits in plans), self.noun)
            words = (
                f"{self.names[b]} followed {self.names[a]} on {driven[a, b]} of {days} with both"
            )
            yield Statement(words, np.array([a, b]))

    def _usual_zones(self) -> Iterator[Statement]:
        if (zones := self.instance.zones) is None:
            return
        routes = [
            route
            for case, use, _ in self.history.precedents
            if use.given and "zones" in case.features
            for route in zone_runs(case.features["zones"], use.solution)
        ]
        if not routes:
            return
        share = sum(len({*route}) for route in routes) / sum(map(len, routes))
        words = f"Zones are served in one go: {1 - share:.0%} of the entries into one were returns"
        if share > 0.5:
            yield Statement(words, np.flatnonzero(self.instance.is_stop & (zones != "")))
        driven = Counter(pair for route in routes for pair in {*pairwise(route)})
        today = dict.fromkeys((str(zones[a]), str(zones[b])) for a, b in self.legs)
        usual = sorted((pair for pair in today if driven[pair] > 1), key=lambda p: -driven[p])
        for a, b in usual[:ZONES]:
            both = counted(sum(a in route and b in route for route in routes), "route")
            words = f"Zone {b} followed {a} on {driven[a, b]} of {both} with both"
            yield Statement(words, np.flatnonzero(np.isin(zones, (a, b))))
