"""How a wholesaler's days really go: with rush hours, slow customers and luck."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wellworn.core.times.pace import Pace
from wellworn.core.times.writing import clock_text
from wellworn.routing.model.visits import Visit
from wellworn.routing.travel.metrics import great_circle
from wellworn.samples.wholesaler import DEPOT, Wholesaler

SPEED = 52
"""In km/h as the crow flies, outside the rush hours."""
RUSH_HOURS = Pace.daily([(7 * 60, 9 * 60, 1.6), (16 * 60, 18 * 60, 1.5)])
SLOW_SHARE, SLOW_FACTOR = 0.12, 3.5
FIRST_DEPARTURE = 7 * 60


class Traffic:
    def __init__(self, firm: Wholesaler, seed: int = 0) -> None:
        self._chance = chance = np.random.RandomState(seed)
        self._points = dict(zip(firm.names, firm.points, strict=True))
        count = len(firm.names)
        factors = chance.lognormal(0, 0.25, count)
        factors[chance.random_sample(count) < SLOW_SHARE] *= SLOW_FACTOR
        self.factors = dict(zip(firm.names, factors.tolist(), strict=True))
        """How many times as long as usual each customer takes."""

    def drive(
        self,
        van: str,
        route: Sequence[str],
        departure: float,
        crates: Mapping[str, float],
        opens: Mapping[str, float] = {},
    ) -> list[Visit]:
        """One route from the depot and back. The van waits for a customer who is not yet open."""
        luck, here, time = self._chance.lognormal, DEPOT, departure
        visits, weather = [Visit(van, DEPOT, left=time)], luck(0, 0.04)
        for stop in [*route, DEPOT]:
            km = float(great_circle(self._points[here], self._points[stop]))
            arrived = RUSH_HOURS.arrival(time, (1 + 60 * km / SPEED) * weather * luck(0, 0.15))
            stay = (3 + 0.8 * crates.get(stop, 0)) * self.factors[stop] * luck(0, 0.25)
            here, time = stop, max(arrived, opens.get(stop, 0)) + stay
            visits.append(Visit(van, stop, arrived=arrived, left=None if stop == DEPOT else time))
        return visits


def export(firm: Wholesaler, days: int) -> dict[str, Any]:
    """The table that its telematics give. Now and then a driver confirms a few stops at once."""
    traffic, chance, rows = Traffic(firm), np.random.RandomState(1), []
    for day, routes in (firm.driven_day() for _ in range(days)):
        crates = dict(zip(map(str, day.names), day.demand.ravel().tolist(), strict=True))
        for van, route in routes.items():
            visits = traffic.drive(van, route, FIRST_DEPARTURE + chance.randint(20), crates)
            times = [(own.arrived, own.left) for own in visits]
            if chance.random_sample() < 0.1:
                times[-5:-1] = [(visits[-2].left,) * 2] * 4
            for visit, pair in zip(visits, times, strict=True):
                cells = ("" if own is None else f"{day.label} {clock_text(own)}" for own in pair)
                rows.append((van, visit.stop, int(crates[str(visit.stop)]) or "", *cells))
    titles = "Van", "Customer", "Crates", "Arrived", "Left"
    return dict(zip(titles, zip(*rows, strict=True), strict=True))
