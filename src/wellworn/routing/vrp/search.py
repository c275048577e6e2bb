"""One fleet search: greedy construction, then simulated annealing over ruin and recreate steps."""

import math
import sys
from collections.abc import Callable
from contextlib import closing
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import median
from wellworn.core.budget import Budget
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.vrp.annealer import Annealer, Thresholds
from wellworn.routing.vrp.decomposition import Cooling, Decomposition
from wellworn.routing.vrp.encoding import Crew, Encoding
from wellworn.routing.vrp.kernels.construction import Construction
from wellworn.routing.vrp.kernels.savings import join_routes, list_routes
from wellworn.routing.vrp.penalties import OverloadControl, Penalty
from wellworn.routing.vrp.route_bonus import RouteBonus
from wellworn.routing.vrp.tuning import Tuning

WEIGHT_BITS = 360
"""A required stop that is left out weighs 2 ** WEIGHT_BITS, which is more than any cost."""
LEVEL_BITS = 600
"""The highest priority adds at most this to that exponent, so that sums stay finite."""
STOPS_PER_SLICE = 500


class Search(Annealer):
    """The search of a whole fleet. `accepted` keeps the best plan that any method has met."""

    def __init__(
        self, instance: Instance, seed: int, threads: int, tuning: Tuning, crew: Crew | None = None
    ) -> None:
        self.tuning, self.encoding, self.threads = tuning, Encoding(instance, tuning, crew), threads
        encoding, travel = self.encoding, self.encoding.travel
        self.locations, types = encoding.locations[: encoding.stops], encoding.types
        pay = types["time_cost"] * travel.time_per_distance * types["slowdown"]
        self.unit_cost = median(types["distance_cost"] + pay)
        homes = types["start"]
        if instance.done:  # A vehicle that is under way starts nowhere.
            homes = np.append(homes, types["end"])
            homes = homes[homes < len(encoding.rows)] if homes.min() < len(encoding.rows) else homes
        self.to_depot = travel.to_nearest(np.array(sorted(set(homes))))
        self.scale = self.unit_cost * travel.near_leg or 1.0
        """The cost of a leg to a near stop, in which temperatures and habits are priced."""
        trip = 2 * self.unit_cost * abs(median(self.to_depot)) + types["fixed_cost"].max()
        self.overload = Penalty(tuning.first_penalty * (trip + self.scale), tuning.penalty_step)
        encoding.data.least_pressure = tuning.least_pressure
        encoding.data.pressure_per_cost = tuning.pressure / (trip + self.scale)
        least_trip = 2 * self.unit_cost * max(self.to_depot.min(), 0) + types["fixed_cost"].min()
        self._route_bonus = RouteBonus(encoding, least_trip, tuning)

        types["fixed_cost"] += tuning.tie_break * self.scale
        orders = self._orders(tuning.order_weights)
        super().__init__(encoding, self._find_thresholds(), orders, seed, tuning)
        self.construction = Construction(self.insertion)
        self._first_order = np.lexsort((-self.to_depot, -self.locations["level"])).astype(np.int32)
        if instance.done:
            done = [instance.done.get(vehicle, IDLE) for vehicle in range(max(instance.done) + 1)]
            self.construction.lock(*encoding.encode(done))
        self._is_strict, self.kernel.weight_rise = False, 2.0**WEIGHT_BITS
        self.kernel.weights = np.where(self.locations["level"] >= 0, 2.0**WEIGHT_BITS, 0.0)

    @property
    def is_complete(self) -> bool:
        """Whether the best plan serves every required stop, and brings every vehicle home."""
        return not (self.accepted.best_missing or self.accepted.best_stranded)

    def best(self) -> Plan:
        return self.encoding.decode(*self.accepted.best())

    def start_from(self, plan: Plan, *, may_overload: bool = False) -> float:
        """Take what fits of a plan, insert the other stops greedily, and return its objective."""
        self.insertion.load_price = self.overload.price if may_overload else math.inf
        self.construction.load(*self.encoding.encode(plan))
        self.loaded_cost: float = self.kernel.totals["cost"]
        """Of the routes that were taken, before the other stops joined them."""
        self.construction.complete(self._first_order, at_a_loss=False)
        return self.objective()

    def send_out(self) -> None:
        """Make a few steps for each required vehicle at home, so that even a first plan has it."""
        for _ in range(self.tuning.sending_steps * self.kernel.totals["idle"]):
            if self.kernel.totals["idle"]:
                self.kernel.run(0, 0)

    def serve_all(self, budget: Budget) -> None:
        """Add every optional stop that fits, whatever it costs.

        A step can drop stops that do not pay, but it cannot build a long route that pays only as a
        whole. So a cold search begins with too many.
        """
        if not (self.encoding.data.has_prizes and self.is_complete):
            return
        self.insertion.load_price = math.inf
        for first in range(0, len(self._first_order), STOPS_PER_SLICE):
            if budget.spent(self.kernel.work()) < 1:
                stops = self._first_order[first : first + STOPS_PER_SLICE]
                self.construction.complete(stops, at_a_loss=True)

    def objective(self) -> float:
        """The current plan's cost with the price of any excess. Infinite if a stop is missing."""
        if self.accepted.missing_count:
            return math.inf
        return self.kernel.objective() + self.accepted.prizes

    def hold(self, temperature: float, goes_on: Callable[[], bool]) -> None:
        """Search at one temperature and one price."""
        while goes_on():
            self.kernel.run(self.tuning.slice_work, temperature * self.scale)

    def seek_complete(self, budget: Budget) -> None:
        """Pack the vehicles, with little care for the cost, until the plan is complete."""
        tuning, kernel = self.tuning, self.kernel
        kernel.orders = self._orders(tuning.packing_weights)
        self.insertion.load_price = tuning.packing_penalty * self.overload.first
        while not self.is_complete and budget.spent(kernel.work()) < tuning.shortfall_after:
            kernel.run(tuning.slice_work, tuning.hottest * self.scale)
        kernel.orders = self._orders(tuning.order_weights)

    def seek_fullest(self) -> None:
        """Turn to the fullest plan: allow no excess, and weigh missing stops by priority."""
        levels, is_shipment = self.locations["level"], self.locations["partner"] >= 0
        bits = WEIGHT_BITS + levels * min(8, LEVEL_BITS / max(levels.max(), 1)) + is_shipment
        self._is_strict, self.kernel.weight_rise = True, 0
        self.kernel.weights = np.where(levels >= 0, 2.0 ** np.floor(bits), 0)
        self.start_from(self.best())

    def anneal(self, budget: Budget, hottest: float, each_slice: Callable[[], None]) -> None:
        """Cool geometrically until the budget is spent."""
        tuning, kernel, recounted = self.tuning, self.kernel, self.kernel.steps
        if (cooling := self._cooling(budget, hottest)) is None:
            return
        control = OverloadControl(self.overload, self.accepted.routes, cooling.work, tuning)
        with closing(Decomposition(self, self.threads, cooling)) as decomposition:
            while (progress := cooling.progress(kernel.work())) < 1:
                temperature = cooling.temperature(progress)
                self._set_prices(temperature, cooling.work)
                if decomposition.parts > 1:
                    overloaded = decomposition.run_round(progress)
                else:
                    overloaded = kernel.run(tuning.slice_work, temperature)
                control.update(overloaded, min(cooling.progress(kernel.work()), 1))
                self._outprice_faults()
                if kernel.steps - recounted > 1000 + 10 * len(self.encoding.type_of):
                    recounted = kernel.steps
                    self.construction.recount()
                each_slice()
        kernel.route_bonus = 0

    def savings_plan(self) -> Plan:
        """The plan of the savings method, or an empty one if the fleet is not simple enough."""
        encoding, data, travel = self.encoding, self.encoding.data, self.encoding.travel
        (kind, *others), count = encoding.types, encoding.stops
        is_plain = not (
            data.is_timed or data.has_load_rules or data.has_prizes or data.is_restricted
        )
        if others or not (is_plain and data.is_symmetric and kind["start"] == kind["end"]):
            return []
        origins = np.arange(count, dtype=np.int32).repeat(travel.neighbours.shape[1])
        targets = travel.neighbours.ravel()
        origins, targets = origins[origins < targets], targets[origins < targets]
        savings = (
            self.to_depot[origins] + self.to_depot[targets] - travel.distances(origins, targets)
        )
        order, links = np.argsort(-savings, kind="stable"), np.full((count, 2), -1, np.int32)
        demand = np.ascontiguousarray(self.locations["demand"])
        join_routes(origins[order], targets[order], demand, kind["capacity"], links)
        stops, ends = np.empty((2, count), np.int32)
        routes = list_routes(links, stops, ends)
        return sorted(encoding.decode(stops, ends[:routes]), key=len, reverse=True)

    def _cooling(self, budget: Budget, hottest: float) -> Cooling | None:
        """The cooling that spends the rest of the budget, or None if it is spent."""
        work, fall = self.kernel.work(), min(self.tuning.coldest / hottest, 1)
        if (first := budget.spent(work)) >= 1:
            return None
        return Cooling(
            min(budget.work_left(work, self.tuning.work_per_second), sys.float_info.max),
            lambda work: (budget.spent(work) - first) / (1 - first),
            lambda progress: self.scale * hottest * fall**progress,
        )

    def _set_prices(self, temperature: float, work: float) -> None:
        self.insertion.load_price = math.inf if self._is_strict else self.overload.price
        bonus = self._route_bonus.at(self.accepted.routes, temperature / self.scale, work)
        self.kernel.route_bonus = 0 if self.insertion.habit_price else bonus

    def _outprice_faults(self) -> None:
        """Raise the price of a forbidden leg or an excess at once, if it pays to break that rule.

        Both prices begin in proportion to the legs, which a vast prize or late price dwarfs. The
        search would then stay among plans that cannot be used.
        """
        if not 0 < (gain := self.accepted.best_cost - self.objective()) < math.inf:
            return
        totals = self.kernel.totals
        if totals["forbidden"]:
            self.insertion.forbidden_price += 2 * gain
        elif totals["excess"] > 0 and gain > self.overload.first * self.accepted.routes:
            self.overload.lift(self.overload.price + 2 * gain / totals["excess"])

    def _find_thresholds(self) -> Thresholds:
        encoding, tuning, stops = self.encoding, self.tuning, np.arange(len(self.locations))
        dear = tuning.dear_with_windows if encoding.data.is_timed else tuning.dear
        if len(stops) <= tuning.tiny:
            far = np.full(len(stops), -math.inf)
        else:
            last = encoding.travel.neighbours[:, : tuning.insertion_neighbours][:, -1]
            far = tuning.reach * self.unit_cost * encoding.travel.distances(stops, last)
        one_way = encoding.types["distance_cost"].min() * self.to_depot
        return Thresholds(dear * self.scale, np.minimum(one_way, far), far)

    def _orders(self, weights: tuple[int, ...]) -> NDArray[np.float64]:
        """The paper's orders of insertion, each as often as its weight, with priorities first."""
        return np.repeat(self._ranks, weights[: len(self._ranks)], axis=0)

    @cached_property
    def _ranks(self) -> NDArray[np.float64]:
        places = self.locations
        size = places["demand"] + places["pickup"] + places["shipped"]
        keys = [0 * size, -size, -self.to_depot, self.to_depot]
        if self.encoding.data.is_timed:
            keys += [places["due"] - places["opens"], places["opens"], -places["due"]]
        ranks = np.array([np.unique(key, return_inverse=True)[1] for key in keys], float)
        return ranks - len(places) * places["level"]
