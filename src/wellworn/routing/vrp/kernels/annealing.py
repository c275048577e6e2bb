"""Slack induction by string removals (Christiaens and Vanden Berghe, 2020).

Each step ruins the plan near one stop, recreates it by greedy insertion, and is accepted by the
rule of simulated annealing. The threshold is drawn first, so most steps can be given up half way.

Unlike in the paper, a stop that has no cheap place may eject another, and a vehicle may pass its
capacity and its shift at a price. A required stop that fits nowhere is missing, at a weight that
outranks all costs. As in the paper's fleet minimisation, that weight can rise with each step, so
that the stop soon displaces one that is easier to place. A required vehicle that is at home takes
the first stop that it can. To send it out outranks all costs too, but no missing stop.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, log
from numpy.typing import NDArray

from wellworn.routing.vrp.kernels.ejection import Ejection
from wellworn.routing.vrp.kernels.injection import RouteInjection
from wellworn.routing.vrp.kernels.insertion import Insertion
from wellworn.routing.vrp.kernels.ruin import StringRemoval

# A unit of work is about one place weighed. These are the overheads of a step and of a stop.
STEP_WORK, STOP_WORK = 30, 20
IDLE_WEIGHT = 2.0**180


class RuinAndRecreate:
    def __init__(
        self,
        removal: StringRemoval,
        insertion: Insertion,
        orders: NDArray[np.float64],
        dear: float,
        tuning: Any,
    ) -> None:
        """Join a removal and an insertion into a search.

        Each step inserts by rising rank in a random row of `orders`. Ties go at random. A stop
        that costs more than `dear` may eject another.
        """
        self.removal, self.insertion, self.orders = removal, insertion, orders
        self.injection = RouteInjection(removal, tuning)
        self.ejection, self.most_ejections = Ejection(insertion, tuning), tuning.most_ejections
        self.dear, self.far_rate = dear, tuning.far_rate
        self.accepted, self.rng = removal.accepted, removal.rng
        self.solution, self.data = removal.solution, removal.data
        self.weights, self.keys = np.zeros((2, self.data.stops))
        self.weight_rise = self.route_bonus = 0.0
        self.steps = self.own_work = 0
        is_tiny = self.data.stops <= tuning.tiny
        self.blind_rate = tuning.random_rate * is_tiny
        self.is_patient = is_tiny or self.data.has_shortcuts
        self.prize_leeway, self.opening_rate = tuning.prize_leeway, tuning.opening_rate

    def work(self) -> int:
        return (
            self.own_work + self.insertion.work + self.solution.work + self.solution.evaluator.work
        )

    def credit(self, work: int, steps: int) -> None:
        """Count what was done on parts of this plan."""
        self.own_work += work
        self.steps += steps

    def objective(self) -> float:
        """The routes' cost, with the prices of their overloads, habit penalty and imbalance."""
        totals = cython.address(self.solution.totals)
        penalty = self.insertion.load_price * totals.excess if totals.overloaded else 0.0
        if totals.forbidden:
            if self.insertion.load_price == INFINITY:
                return INFINITY
            penalty += self.insertion.forbidden_price * totals.forbidden
        if self.insertion.balance_price:
            penalty += self.insertion.balance_price * totals.imbalance
        return totals.cost + penalty + self.insertion.habit_price * totals.habit_penalty

    @property
    def totals(self) -> Any:
        """The current plan's sums over all routes, as a dict."""
        return self.solution.totals

    def run(self, work: int, temperature: float) -> float:
        """Make steps for this much work. Returns how many routes had an excess, on average."""
        steps = overloaded = 0
        with cython.nogil:
            work += self.work()
            while not steps or self.work() < work:
                self.solution.begin()
                if self._step(temperature):
                    self.accepted.commit()
                else:
                    self.solution.undo()
                for i in range(min(self.accepted.missing_count, self.removal.most_retried)):
                    self.weights[self.accepted.missing[i]] += self.weight_rise
                steps += 1
                overloaded += self.solution.totals.overloaded
        self.steps += steps
        return overloaded / cython.cast(cython.double, steps)

    def _step(self, temperature: float) -> bool:
        """Ruin and recreate, and say whether to accept the result.

        `missing` sums the weights of absent stops apart from costs, which it would drown.
        """
        limit, missing = self.objective() - temperature * log(1 - self.rng.uniform()), 0.0
        if not (self.injection.is_due(temperature) and self.injection.ruin()):
            self.removal.ruin(temperature)
        self._sort()
        self.own_work += STEP_WORK + STOP_WORK * self.removal.count
        for i in range(self.removal.count):
            stop = self.removal.waiting[i]
            if self.solution.visits[stop].step != self.solution.step:  # It was absent before.
                limit, missing = limit + self._prize(stop), missing + self.weights[stop]
        is_blind = self.blind_rate > 0 and self.rng.uniform() < self.blind_rate
        # Optional stops may pay only together, so at times the first are taken at a loss.
        leeway = self.prize_leeway * self.rng.below(2) if self.data.has_prizes else 0.0
        is_far = missing > 0 or self.is_patient or self.rng.uniform() < self.far_rate
        i, ejections = -1, self.most_ejections
        while (i := i + 1) < self.removal.count:
            stop = self.removal.waiting[i]
            if self._has_idle() and self.insertion.send_out(stop):
                continue
            is_patient = (
                self.is_patient or self.solution.totals.idle < self.solution.saved_totals.idle
            )
            bound = INFINITY if is_patient else limit - self._score() + missing
            if not bound > 0:
                return False
            if self.data.locations[stop].level < 0:
                bound = min(bound, self._prize(stop) * (1 + leeway * self.rng.uniform()))
            if not i and self.rng.uniform() < self.opening_rate and self.insertion.open_route(stop):
                continue
            if is_blind and self.rng.below(2):
                self.insertion.insert_anywhere(stop)
                continue
            if self.insertion.seek(stop, bound, True) > self.dear and ejections and self._eject(i):
                i, ejections = i - 1, ejections - 1
                continue
            if is_far:
                self.insertion.seek_further()
            if not self.insertion.apply():
                limit, missing = limit - self._prize(stop), missing - self.weights[stop]
        if self.solution.totals.broken:
            return False
        stranded = self.solution.totals.stranded - self.solution.saved_totals.stranded
        if stranded and self.insertion.load_price == INFINITY:  # A way home outranks any stop.
            return stranded < 0 and self.objective() < INFINITY
        if self.data.has_duties and self.objective() < INFINITY:
            missing += IDLE_WEIGHT * self._sent_out()
        return self._score() < limit + missing

    def _has_idle(self) -> bool:
        return self.solution.totals.idle > self.accepted.idle_elsewhere

    def _sent_out(self) -> int:
        """How many more required vehicles go out. None that takes a new fault counts."""
        now, before = (
            cython.address(self.solution.totals),
            cython.address(self.solution.saved_totals),
        )
        has_fault = now.overloaded > before.overloaded or now.forbidden > before.forbidden
        return min(before.idle - now.idle, 0) if has_fault else before.idle - now.idle

    def _eject(self, index: int) -> bool:
        """Let a waiting stop displace another, if that pays. The other then waits in its stead."""
        stop = self.removal.waiting[index]
        if (other := self.ejection.choose(stop, self.insertion.least)) < 0:
            return False
        visit = self.solution.visits[other]
        self.solution.remove(other)
        self.solution.close_gap(visit.vehicle, visit.previous, visit.next)
        if not self.insertion.insert_into(stop, visit.vehicle):
            self.removal.waiting[self.removal.count] = stop
            self.removal.count += 1
        self.removal.waiting[index] = other
        return True

    def _score(self) -> float:
        """The objective, less the bonus while this step has done away with a route."""
        has_fewer = self.solution.totals.routes < self.solution.saved_totals.routes
        return self.objective() - self.route_bonus * has_fewer

    def _sort(self) -> None:
        """Sort the waiting stops in a random one of the orders. They are few, so by insertion."""
        order = self.rng.below(self.orders.shape[0])
        for i in range(self.removal.count):
            stop, j = self.removal.waiting[i], i
            key = self.orders[order, stop] + self.rng.uniform()
            while j and self.keys[j - 1] > key:
                self.removal.waiting[j], self.keys[j] = (
                    self.removal.waiting[j - 1],
                    self.keys[j - 1],
                )
                j -= 1
            self.removal.waiting[j], self.keys[j] = stop, key

    def _prize(self, stop: int) -> float:
        place = cython.address(self.data.locations[stop])
        return place.prize if place.level < 0 else 0.0
