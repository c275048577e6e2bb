"""The vehicle routing problem (VRP) as users state it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.core.options import Options
from wellworn.core.problem import NOTHING, Array, Description, Experience, Outcome
from wellworn.core.result import Result
from wellworn.core.times.differences import Difference, TimeNote, largest_first
from wellworn.learning.stamps import Report
from wellworn.plans.corrections import with_moves
from wellworn.plans.timed import NO_PROMISE, LearnsTimes, switch
from wellworn.routing.check import check
from wellworn.routing.day import goods
from wellworn.routing.day.advancing import continued, facts_until, on_other_days, timed
from wellworn.routing.day.reasons import reasons
from wellworn.routing.day.resuming import resumed
from wellworn.routing.model.description import (
    fleet_arguments,
    fleet_arrays,
    stored_orders,
    with_service_factors,
)
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.order_book import OrderBook
from wellworn.routing.model.orders import Order
from wellworn.routing.model.plans import Evaluation, Plan
from wellworn.routing.model.progress import Fact
from wellworn.routing.model.sites import Name, RoadSource, Sites
from wellworn.routing.model.slowdowns import Slowdown
from wellworn.routing.model.solutions import plan_of, routes_of, solution_of
from wellworn.routing.model.stored_week import stored_week
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.usual_times import UsualTimes
from wellworn.routing.model.vehicles import NOWHERE, Vehicle
from wellworn.routing.model.visits import Visit, at_time, visit_of, with_facts
from wellworn.routing.model.week_arguments import FACTS, instance_of, with_stated_facts
from wellworn.routing.problem import RoutingProblem
from wellworn.routing.reuse.cases import described, site_keys
from wellworn.routing.reuse.times import last_times, stored_times
from wellworn.routing.workload import Spread, Workload, measure_of

if TYPE_CHECKING:
    from wellworn.learning.lessons import Lessons
    from wellworn.routing.formats.progress import Happened
    from wellworn.routing.formats.reader import ProblemData
    from wellworn.routing.formats.stamp_table import StampReader
    from wellworn.routing.model.learned import Learned


class Fleet(RoutingProblem, LearnsTimes):
    """Serve every stop once, with vehicles that leave from `depot`, by default the first row.

    The arguments from `demand` to `zones` have a value for each row, the depot's included, or map
    names to values. Travel takes `durations`, or else the costs at `speed` an hour, which makes
    times minutes, or else a car's time on the `roads`, or else as long as it costs, and all that
    times `slowdown`. In a plan, the first route is the first vehicle's, and so on. With `orders`,
    the rows are sites, and plans name the orders. docs/reference/fleets.md explains each argument.
    With `days`, each driver is a vehicle on each day: see docs/reference/week.md.
    """

    kind, promises = "fleet", True
    learned_times: "Learned | None" = None
    _followed: "tuple[Happened, Instance, Sequence[Fact]] | None" = None
    """A written plan, the day that it was followed on, and the facts that this gave."""
    start: Plan | None = None
    """The plan that a search begins with, and changes few vehicles of."""
    moved: Mapping[Name, str] = {}
    """The planner's moves that are not yet handed in. A search takes them for corrections."""

    def __init__(
        self,
        costs: ArrayLike | Sites | None = None,
        *,
        xy: ArrayLike | None = None,
        latlon: ArrayLike | None = None,
        names: Iterable[Name] | None = None,
        depot: Name | None = None,
        demand: Any = None,
        pickup: Any = None,
        service: Any = 0,
        windows: Any = None,
        late: Any = None,
        release: Any = None,
        skills: Any = None,
        priority: Any = None,
        prize: Any = None,
        zones: Any = None,
        orders: Iterable[Order] | OrderBook | None = None,
        days: Any = None,
        shipments: Iterable[tuple[Name, Name, Any]] | None = None,
        vehicles: int | Vehicle | Iterable[Vehicle] | None = None,
        capacity: float | Sequence[float] | None = None,
        fixed_cost: float | None = None,
        shift: float | str | None = None,
        closed: bool = True,
        pinned: Mapping[Name, str] | None = None,
        done: Mapping[str, Iterable[Name]] | None = None,
        visits: Iterable[Visit] | None = None,
        broken_down: Mapping[str, Any] | None = None,
        now: Any = None,
        durations: ArrayLike | None = None,
        speed: float | None = None,
        roads: "RoadSource | None" = None,
        slowdown: Slowdown | None = None,
        same_time: float | str | None = None,
        balance_by: str = "hours",
        learn_times: bool = True,
        clock: bool = False,
        label: str = "",
    ) -> None:
        if not isinstance(costs, Sites):
            costs = Sites.of(costs, xy=xy, latlon=latlon, names=names)
        if roads is not None:
            costs = costs.along(roads)
        self.stated = instance_of(
            costs,
            days=days,
            label=label,
            depot=depot,
            vehicles=vehicles,
            shared=Vehicle(capacity=capacity, fixed_cost=fixed_cost, shift=shift),
            closed=closed,
            shipments=shipments,
            pinned=pinned,
            done=done,
            visits=visits,
            broken_down=broken_down,
            now=now,
            durations=durations,
            speed=speed,
            slowdown=slowdown,
            clock=clock,
            zones=zones,
            orders=orders,
            demand=demand,
            pickup=pickup,
            service=service,
            windows=windows,
            late=late,
            release=release,
            skills=skills,
            priority=priority,
            prize=prize,
        )
        """The day as it was given. `instance` also has the state that its facts lead to."""
        self.instance, self.closed, self.label = resumed(self.stated), bool(closed), label
        self.learn_times = switch(learn_times, "learn_times")
        self.same_time = None if same_time is None else _tolerance(same_time, self.instance)
        self.balance_by = measure_of(balance_by)
        main = costs.texts[0 if depot is None else int(costs.rows([depot])[0])]
        depots = {self.sites.texts[row]: row for row in self.instance.depots}
        self.depot = depots.get(main, NOWHERE)
        """The row of the main depot, unless all vehicles have others."""

    @classmethod
    def read(cls, path: Any, **options: Any) -> Self:
        """Read a table of stops, a data frame, a benchmark file or a VROOM request."""
        from wellworn.routing.formats.fleet_reader import FleetReader

        return FleetReader(**options).problem(path, cls.from_data)

    @classmethod
    def from_data(cls, data: "ProblemData") -> Self:
        fleet = super().from_data(data)
        if happened := data.happened:
            with data.locating():
                morning = fleet.stated
                fleet.stated, fleet.start = happened.applied(morning)
                fleet.instance = resumed(fleet.stated)
            fleet._followed = (
                None if fleet.start is None else (happened, morning, fleet.stated.facts)
            )
            fleet.column_reports = [*fleet.column_reports, *happened.reports(fleet.instance)]
        return fleet

    def __repr__(self) -> str:
        depots = ", ".join(repr(self.names[row]) for row in self.instance.depots)
        noun = "orders" if self.instance.orders else "stops"
        return f"<Fleet of {len(self) - len(self.instance.depots)} {noun} from {depots}>"

    def site_of(self, order: Name) -> Name:
        """The name of an order's site. Without `orders`, a stop is its own site."""
        return self.instance.site_names[self.sites.rows([order])[0]]

    @property
    def demand(self) -> Floats:
        """By row and unit."""
        return self.stated.stops.demand

    @property
    def service(self) -> Floats:
        return self.stated.stops.service

    @property
    def windows(self) -> Floats:
        """By row, the earliest and the latest start. If a stop has several, by row and window."""
        windows = self.stated.stops.windows
        return windows[:, 0] if windows.shape[1] == 1 else windows

    def revised(
        self,
        *,
        pinned: Mapping[Any, str] | None = None,
        locked: Mapping[str, Iterable[Name]] | None = None,
        optional: Iterable[Name] = (),
        start: Any = None,
        moved: Mapping[Name, str] | None = None,
        usual_times: Mapping[str, float] | None = None,
        visits: Iterable[Visit] | None = None,
        broken_down: Mapping[str, Any] | None = None,
        now: Any = None,
    ) -> Self:
        """This day with more pins, with routes that stay as given, and stops that may be left.

        A search begins with the plan `start`, and takes the stops that were `moved` to a vehicle
        for corrections. `usual_times`, `visits`, `broken_down` and `now` replace its own.
        """
        from wellworn.routing.revising import restated

        fleet, stated, times = copy(self), self.stated, DayTimes()
        stated = stated if visits is None else replace(stated, done={})
        stated = with_facts(at_time(stated, now, times), visits, broken_down, times)
        if usual_times is not None:
            usual = (
                UsualTimes(usual_times, self.same_time) if usual_times and self.same_time else None
            )
            stated = replace(stated, usual_times=usual)
        if times.on_clock and not stated.clock:
            raise InputError("times of day need a day with a speed, durations or roads")
        fleet.stated = restated(stated, pinned or {}, locked or {}, optional)
        fleet.instance = fleet._resumed()
        if start is not None:
            fleet.start = plan_of(fleet.instance, start)
        if moved is not None:
            _ = self.sites.rows(moved), [*map(stated.vehicle_number, moved.values())]
            fleet.moved = dict(moved)
        return fleet

    def with_times(self, lessons: "Lessons | None", confidence: float | None = None) -> Self:
        if not (lessons or self.learned_times):
            return self
        from wellworn.routing.day.learning import learned_for, with_learned

        fleet = copy(self)
        fleet.learned_times = learned_for(self.stated, lessons, confidence) if lessons else None
        if self._followed and fleet.learned_times and self._followed[2] is self.stated.facts:
            happened, morning, _ = self._followed  # It was followed at the learned times.
            facts = happened.applied(with_learned(morning, fleet.learned_times))[0].facts
            fleet.stated = replace(self.stated, facts=facts)
        fleet.instance = fleet._resumed()
        return fleet

    def _resumed(self) -> Instance:
        if not self.learned_times:
            return resumed(self.stated)
        from wellworn.routing.day.learning import with_learned
        from wellworn.routing.day.promising import with_margins

        return with_margins(resumed(with_learned(self.stated, self.learned_times)))

    def differences(self, plan: Any) -> list[Difference]:
        from wellworn.routing.day.learned_visits import differences

        routes = self._judged(plan).routes if self.learned_times else ()
        return largest_first([own for one in routes for _, own in differences(self.instance, one)])

    def reports(self) -> list[Report]:
        if not self.stated.facts:
            return []
        from wellworn.routing.day.stamping import reports_of

        return reports_of(self.stated, str(self.label))

    def unbegun(self) -> Self:
        if not self.stated.facts:
            return self
        fleet = copy(self)
        week = self.stated.week and replace(self.stated.week, today=0, is_today_stated=False)
        fleet.stated = replace(self.stated, facts=(), done={}, broken_down={}, now=None, week=week)
        fleet.instance = fleet._resumed()
        return fleet

    @classmethod
    def read_times(cls, path: Any, **options: Any) -> list[Report]:
        """The time stamps in a telematics or proof-of-delivery table, for `remember_times`."""
        return cls.stamp_reader(**options).require(path)

    @classmethod
    def stamp_reader(cls, **options: Any) -> "StampReader":
        from wellworn.routing.formats.stamp_table import StampReader

        return StampReader(lambda data: cls.from_data(data).stated, **options)

    @property
    def usual_times(self) -> Mapping[str, float]:
        """The time of day that vehicles wait for at each site. A result's problem has them."""
        return self.stated.usual_times.by_site if self.stated.usual_times else {}

    def with_usual_times(self, experience: Experience) -> Self:
        return self.revised(usual_times=last_times(self.instance, experience))

    def visit_times(self, solution: Any) -> Array:
        instance = self.instance
        return stored_times(instance, self._judged(solution)) if instance.has_timetable else NOTHING

    @property
    def visits(self) -> list[Visit]:
        """What has happened, with times as numbers."""
        return [visit_of(self.stated, fact) for fact in self.stated.facts]

    def as_planned(self, plan: Any, until: Any) -> list[Visit]:
        """The `visits`, with all that a plan does up to a time. Those so far stay as they are."""
        later, instance = at_time(self.stated, until, DayTimes()), self.instance
        if (time := later.now) is None:
            raise InputError("the time must be one number, 0 or more, not None")
        schedule = timed(instance, plan_of(instance, plan), later, time)
        facts = facts_until(self.stated, instance, schedule, time, on_other_days(later))
        return [visit_of(instance, fact) for fact in facts]

    def continued(self, plan: Any) -> dict[str, list[Name]]:
        """A plan made to fit the facts: each route is what is done, and then what it had left."""
        rows = continued(self.instance, plan_of(self.instance, plan))
        return routes_of(self.instance, rows[: len(self.instance.vehicles)])

    def by_day(self, routes: Mapping[str, list[Name]]) -> dict[Any, dict[str, list[Name]]] | None:
        """Routes by day and then by driver, if the fleet has days."""
        return self.instance.week.by_day(routes) if self.instance.week else None

    def states(self) -> dict[Name, goods.State]:
        """What has become of each order, and the vehicle that has it or served it."""
        return {self.names[row]: state for row, state in goods.states(self.instance).items()}

    @property
    def stranded(self) -> dict[str, list[Name]]:
        """For each vehicle that broke down, the orders whose goods it still has."""
        who, found = self.instance.vehicle_names, goods.stranded(self.instance)
        return {who[own]: [self.names[row] for row in rows] for own, rows in found.items()}

    def reasons(
        self, plan: Any, *, locked: Iterable[str] = (), checked: Evaluation | None = None
    ) -> dict[Name, str]:
        """Why a plan leaves out each stop that it does. `locked` vehicles take no more.

        A caller that has `checked` the plan saves that being done again.
        """
        from wellworn.routing.vrp.infeasibility import hopeless_stops
        from wellworn.routing.vrp.remainder import Remainder
        from wellworn.routing.vrp.unrolling import hopeless_on_every_day

        instance, rows = self.instance, plan_of(self.instance, plan)
        schedule = checked or check(instance, rows)
        if not len(schedule.unassigned):
            return {}
        if instance.week:
            proved = hopeless_on_every_day(instance)
        else:
            proved = hopeless_stops(Remainder(instance).instance)
        found = reasons(instance, rows, schedule, proved, [*map(instance.vehicle_number, locked)])
        return {self.names[row]: why for row, why in found.items()}

    def workload(self) -> Workload:
        """The measure of the vehicles' work, by `balance_by`."""
        return Workload(self.instance, self.balance_by, self.stated.vehicles)

    def spread(self, plan: Any) -> Spread:
        """How equally a plan shares the work out."""
        return self.workload().spread(self._judged(plan))

    def best_place(self, stop: Name, vehicle: str, route: Iterable[Name]) -> int:
        """The index at which a stop is best put into that vehicle's route."""
        from wellworn.routing.revising import best_place

        number, row = self.instance.vehicle_number(vehicle), int(self.sites.rows([stop])[0])
        return best_place(self.instance, number, self.sites.rows(route), row)

    def result_of(self, plan: Any, reasons: Mapping[Any, str] | None = None) -> Result[Any]:
        """A plan of your own as a result, to write or plot. It has no solution if it breaks a rule.

        `reasons` say why stops are left out. Those that it lacks are worked out.
        """
        rows = plan_of(self.instance, plan)
        schedule = check(self.instance, rows)
        left_out = self.sites.named(schedule.unassigned)
        routes = routes_of(self.instance, rows[: len(self.instance.vehicles)])
        solution = solution_of(self.instance, rows)
        if not all(name in (reasons or {}) for name in left_out):
            reasons = self.reasons(plan) | {**(reasons or {})}
        return self._result(solution, schedule, routes, left_out, reasons)

    def describe(self) -> Description:
        arrays = fleet_arrays(self.stated, self.depot, self.closed)
        description = described(self.stated, "fleet", arrays, self.label, recall=16)
        features = {"same time": np.array(self.same_time)} if self.same_time else {}
        if self.balance_by != "hours":
            features["balance by"] = np.array(self.balance_by)
        return replace(
            description,
            features={**description.features, **features},
            day=self.day,
            continues=bool(self.start or self.instance.progress or self.moved),
        )

    @classmethod
    def restore(cls, description: Description) -> Self:
        """The fleet that was described."""
        keys, arrays, features = site_keys(description), description.arrays, description.features
        sites, orders = Sites.restore(keys, arrays), None
        if "orders" in features:
            windows = arrays["windows"]
            orders, arrays = stored_orders(sites, arrays)
            sites = orders.sites(keys := features["orders"].tolist())
        week, types = stored_week(arrays, features), features.get("types", features.get("vehicles"))
        arguments = fleet_arguments(keys, arrays, types, week.names if week else ())
        locked, facts = arguments.pop("locked"), {key: arguments.pop(key) for key in FACTS if week}
        fleet = cls(sites, **arguments, zones=features.get("zones"), label=description.label)
        fleet.same_time = float(features["same time"]) if "same time" in features else None
        fleet.balance_by = measure_of(str(features.get("balance by", "hours")))
        if orders:
            stops = replace(fleet.stated.stops, windows=windows.reshape(len(keys), -1, 2))
            fleet.stated = replace(fleet.stated, orders=orders, stops=stops)
        if has_factors := "service factors" in arrays:
            fleet.stated = with_service_factors(fleet.stated, arrays["service factors"])
        if week:
            fleet.stated = with_stated_facts(replace(fleet.stated, week=week), **facts)
        return fleet.revised(locked=locked) if orders or locked or has_factors or week else fleet

    def search(self, experience: Experience, options: Options) -> Outcome:
        from wellworn.routing.reuse.planning import plan_routes
        from wellworn.routing.vrp.day_engine import DayEngine

        if options.method != "auto":
            raise InputError(f"a fleet has only the method 'auto', not {options.method!r}")
        experience = with_moves(experience, self.moved, "fleet")
        shown = plain = self.revised(usual_times={}) if self.usual_times else self
        if self.same_time and options.steady:
            shown = self.with_usual_times(experience)
        workload = None if options.balance is None else plain.workload()
        engine, times = DayEngine(plain.instance, options, self.start), shown.instance.usual_times
        outcome = plan_routes(plain.instance, engine, experience, options, times, workload)
        if notes := self._notes_on_times(outcome, options):
            outcome = replace(outcome, notes=[*outcome.notes, *map(TimeNote, notes)])
        return outcome if shown is self else replace(outcome, problem=shown)

    def _notes_on_times(self, outcome: Outcome, options: Options) -> list[str]:
        if not self.learned_times:
            return [NO_PROMISE] * bool(options.confidence)
        from wellworn.routing.day.learned_visits import notes_on_promises

        notes = [*self.learned_times.notes]
        if self.learned_times.promise and outcome.routes:
            notes += notes_on_promises(self.instance, self._judged(outcome.routes))
        return notes


def _tolerance(same_time: float | str, instance: Instance) -> float:
    times = DayTimes()
    length = float(times.lengths(same_time, "same_time"))
    if not instance.has_timetable or (times.on_clock and not instance.clock):
        raise InputError(f"{option('same_time')} needs a day with a speed, durations or roads")
    if not 0 < length < math.inf:
        raise InputError(f"{option('same_time')} must be more than 0, such as 30 min")
    return length
