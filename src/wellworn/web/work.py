"""All that a planner has done, as one value. Each edit gives a new one, so undo is a step back."""

import time
from collections import Counter
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

from wellworn.core.errors import InputError
from wellworn.plans.line_order import with_starts

Routes: TypeAlias = dict[str, list[str]]
"""By lane, which is a vehicle or a production line, its stops or jobs in order."""

Facts: TypeAlias = dict[str, Any]
"""What has happened, as the `Record` of a kind of day writes it."""

TAKEN_OUT = "you took it out"
FORMAT = 2
"""Of a saved step. The first had a written plan for facts, and one stop for each customer."""


@dataclass(frozen=True)
class Inputs:
    """What the day is read from."""

    sheets: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each role, such as "orders", the user's `name` for the sheet and the `file` we keep.

    A sheet may also have a `tab` and a `header_row`.
    """
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """By sheet and title, the use that the user chose for a column."""
    settings: dict[str, str] = field(default_factory=dict)
    added: list[dict[str, str]] = field(default_factory=list)
    """Late orders, each as cells by title."""
    cancelled: list[Any] = field(default_factory=list)
    """The names of the cancelled orders. Version 0.2 had pairs of a title and a customer."""
    now: str = ""
    """The time of day, once the plan is being carried out."""
    facts: Facts = field(default_factory=dict)
    known: list[list[Any]] = field(default_factory=list)
    """Each `OrderLine` as it was before the lines last changed, so that it keeps its name."""


@dataclass(frozen=True)
class Plan:
    routes: Routes
    pinned: list[str] = field(default_factory=list)
    locked: list[str] = field(default_factory=list)
    moved_from: dict[str, str] = field(default_factory=dict)
    """For each stop that the planner gave to a lane, the one that we had proposed.

    It is the stop's own lane if that corrects nothing, as when the day forced the move.
    """
    neutral: dict[str, list[str]] = field(default_factory=dict)
    """After a forced move, the lanes in which a stop corrects nothing: ours, and the forced one."""
    placed: list[str] = field(default_factory=list)
    """The stops that the planner put at a place of their own choice within a lane."""
    passed: list[str] = field(default_factory=list)
    """The placed stops that thereby changed their lane's order.

    One stays listed while it is in another lane, so that putting it back restores its correction.
    """
    taken_out: list[str] = field(default_factory=list)
    overruled: dict[str, float] = field(default_factory=dict)
    """When each stop could not stay where it was. That withdraws no correction made before."""
    our_order: Routes = field(default_factory=dict)
    """The `proposal` before the latest move, which tells where we had a stop in its lane."""
    cheapest: Routes | None = None
    """The best plan that the last search found, from which the price of habits is measured."""
    is_edited: bool = False
    """Whether it has changes by hand that that search did not know of, and the price includes."""
    balance: dict[str, Any] | None = None
    """What that search said of equal days, if it was asked for them."""
    same_time: float | None = None
    """How closely that search was to keep times of day."""
    usual_times: dict[str, float] = field(default_factory=dict)
    """The time of day that vehicles wait for at each site."""
    not_before: dict[str, Any] = field(default_factory=dict)
    """The starts of the jobs that are kept back. The routes carry them to whatever times them."""
    cheapest_not_before: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "routes", with_starts(self.routes, self.not_before))
        if self.cheapest:
            object.__setattr__(
                self, "cheapest", with_starts(self.cheapest, self.cheapest_not_before)
            )

    @property
    def lanes(self) -> dict[str, str]:
        return {stop: lane for lane, route in self.routes.items() for stop in route}

    @property
    def pins(self) -> dict[str, str]:
        lanes = self.lanes
        return {stop: lanes[stop] for stop in [*self.pinned, *self.placed] if stop in lanes}

    @property
    def locked_routes(self) -> Routes:
        return {lane: self.routes[lane] for lane in self.locked}

    @property
    def moves(self) -> list[tuple[str, str, str]]:
        """Each stop that the planner gave to another lane, from which and to which."""
        lanes = self.lanes
        moved = self.moved_from.items()
        return [(stop, own, lanes[stop]) for stop, own in moved if lanes.get(stop, own) != own]

    @property
    def reordered(self) -> list[str]:
        """The stops whose place in their lane corrects ours."""
        return [stop for stop in self.placed if stop in self.passed]

    @property
    def proposal(self) -> Routes:
        """The routes with the planner's moves taken back."""
        homes = {stop: lane for stop, lane, _ in self.moves}
        routes = {lane: [s for s in own if s not in homes] for lane, own in self.routes.items()}
        by_hand = {*homes}
        for lane, route in routes.items():
            by_hand |= _displaced(route, self.our_order.get(lane, []), self.placed)
        for stop, lane in homes.items():
            routes.setdefault(lane, []).append(stop)
        return {
            lane: _restored(route, self.our_order.get(lane, []), by_hand)
            for lane, route in routes.items()
        }

    def is_respected_by(self, routes: Routes) -> bool:
        """Whether other routes keep this plan's pins and locks."""
        is_pinned = self.pins.items() <= Plan(routes).lanes.items()
        return is_pinned and all(routes.get(lane) == self.routes[lane] for lane in self.locked)

    def without(self, stop: str, lane: str) -> list[str]:
        return [other for other in self.routes.get(lane, ()) if other != stop]

    def moved(self, stop: str, lane: str | None, place: int = 0, *, forced: bool = False) -> Self:
        """With no lane, the stop is left out. A stop that changes lane is pinned to the new one."""
        origin = self.lanes.get(stop)
        for own in {origin, lane}.intersection(self.locked):
            raise InputError(f"{own} is locked. Unlock it first.")
        routes = {own: self.without(stop, own) for own in self.routes}
        if lane is not None:
            routes.setdefault(lane, []).insert(place, stop)
        plan = replace(self, routes=routes, our_order=self.proposal, is_edited=True).released(stop)
        ours, neutral = self.moved_from.get(stop, origin), self.neutral.get(stop, [])
        # `place` judges a move within a lane afresh. A stop that was released has no place to keep.
        if lane == origin or (ours == origin and stop not in self.placed):
            plan = replace(plan, passed=_switched(self.passed, stop, False))
        if forced and lane and lane != origin:
            neutral = sorted({*neutral, ours or lane, lane})
            plan = replace(plan, neutral=self.neutral | {stop: neutral})
        proposed = lane if lane in neutral else ours or lane
        if proposed and lane != origin:
            others = {own: when for own, when in self.overruled.items() if own != stop}
            plan = replace(plan, moved_from=self.moved_from | {stop: proposed}, overruled=others)
            plan = plan.overruling([stop] * forced)
        if lane is None:
            return replace(plan, taken_out=[*plan.taken_out, stop]).pin(stop, False)
        return plan if lane == origin else plan.pin(stop, True)

    def let_go(self, stops: Collection[str]) -> Self:
        """The plan in which these start as soon as they can."""
        return replace(
            self, not_before={s: t for s, t in self.not_before.items() if s not in stops}
        )

    def overruling(self, stops: Collection[str]) -> Self:
        return replace(self, overruled=self.overruled | dict.fromkeys(stops, time.time()))

    def pin(self, stop: str, on: bool) -> Self:
        placed = self.placed if on else _switched(self.placed, stop, False)
        return replace(self, pinned=_switched(self.pinned, stop, on), placed=placed)

    def place(self, stop: str, stops: Set[str]) -> Self:
        """The plan in which the planner chose the stop's place among the day's `stops`."""
        lane, passed = self.lanes[stop], self.passed
        # Neither a reload nor a stop that was itself reordered shows that this one has moved.
        unmoved = (stops - {*self.reordered}) | {stop}
        ours = [own for own in self.our_order.get(lane, []) if own in unmoved]
        if _displaced(self.routes[lane], ours, [stop]):
            passed = _switched(passed, stop, True)
        return replace(self, placed=_switched(self.placed, stop, True), passed=passed)

    def placed_by_us(self, stop: str) -> Self:
        """The plan in which the stop's place in its lane is our proposal, whoever it has passed."""
        lane = self.lanes[stop]
        ours = [own for own in self.our_order.get(lane, []) if own != stop]
        return replace(self, our_order=self.our_order | {lane: ours})

    def released(self, stop: str) -> Self:
        """The plan in which a search may take the stop back, or change its place in its lane."""
        placed, taken_out = (_switched(own, stop, False) for own in (self.placed, self.taken_out))
        return replace(self, placed=placed, taken_out=taken_out)

    def lock(self, lane: str, on: bool) -> Self:
        return replace(self, locked=_switched(self.locked, lane, on))

    def with_routes(self, found: Self, routes: Routes) -> Self:
        """The planner's marks on a search's plan. A move stays theirs while the routes keep it."""
        before, after = self.lanes, replace(self, routes=routes).lanes
        lost = [stop for stop in self.moved_from if after.get(stop) != before.get(stop)]
        was, now = (
            self.balance,
            found.balance,
        )  # A search that kept the plan knows less of its price.
        return replace(
            self,
            routes=routes,
            moved_from={stop: own for stop, own in self.moved_from.items() if stop not in lost},
            neutral={stop: own for stop, own in self.neutral.items() if stop not in lost},
            not_before=found.not_before,
            cheapest=found.cheapest,
            cheapest_not_before=found.cheapest_not_before,
            is_edited=bool(self.placed),
            balance=was if was and now and was["after"] == now["after"] else now,
            same_time=found.same_time,
            usual_times=found.usual_times,
        ).overruling(lost)

    def within(self, names: Collection[str], lanes: Collection[str]) -> Self:
        """Without the stops and the lanes that the day no longer has."""
        routes = {
            lane: [stop for stop in route if stop in names]
            for lane, route in self.routes.items()
            if lane in lanes
        }
        served = {stop for route in routes.values() for stop in route}
        return replace(
            self,
            routes=routes,
            pinned=[stop for stop in self.pinned if stop in served],
            placed=[stop for stop in self.placed if stop in served],
            passed=[stop for stop in self.passed if stop in served],
            taken_out=[stop for stop in self.taken_out if stop in names],
            not_before={stop: own for stop, own in self.not_before.items() if stop in served},
            locked=[lane for lane in self.locked if routes.get(lane)],
            moved_from={stop: lane for stop, lane in self.moved_from.items() if lane in lanes},
        )

    def losses(self, names: Collection[str], lanes: Collection[str]) -> list[str]:
        """What the planner did by hand and `within` cannot keep, as the page says it."""
        gone = "is no longer in the sheets"
        return [
            f"{lane} {gone}, so its lock is lost" for lane in self.locked if lane not in lanes
        ] + [
            f"{lane if stop in names else stop} {gone}, so the pin of {stop} to {lane} is lost"
            for stop, lane in self.pins.items()
            if stop not in names or lane not in lanes
        ]


@dataclass(frozen=True)
class Work:
    inputs: Inputs = field(default_factory=Inputs)
    plan: Plan | None = None
    steady: float = 0.02
    deed: str = ""
    """What was last done, as the page says it."""
    format: int = FORMAT
    day: float | None = None
    """These orders' date, or when they were begun. Version 0.2 left that to the memory's guess."""
    placing: list[Any] | None = None
    """The last place that the planner chose: a count, its key, the old answer and the new."""
    balance: float = 0

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        inputs = Inputs(**saved["inputs"])
        for role, sheet in inputs.sheets.items():  # Version 0.2 kept tabs among the settings.
            if tab := inputs.settings.pop("sheet" if role == "orders" else f"{role}_sheet", None):
                sheet["tab"] = tab
        stated = {**(saved["plan"] or {})}
        stated.pop("usual", None)  # Version 0.2 kept the figures of its last search.
        reasons, plan = stated.pop("reasons", {}), Plan(**stated) if stated else None
        if plan and "taken_out" not in stated:  # Version 0.2 told it by the reason.
            out = [stop for stop, why in reasons.items() if why == TAKEN_OUT]
            plan = replace(plan, taken_out=[stop for stop in out if stop not in plan.lanes])
        form, day = saved.get("format", 1), saved.get("day")
        placing, balance = saved.get("placing"), saved.get("balance", 0)
        return cls(inputs, plan, saved["steady"], saved["deed"], form, day, placing, balance)


def _displaced(route: list[str], ours: list[str], placed: Collection[str]) -> set[str]:
    """The placed stops that have passed another. One that was only put back has not."""
    shared = {*route} & {*ours}
    return {
        stop
        for stop in shared.intersection(placed)
        if shared.intersection(route[: route.index(stop)])
        != shared.intersection(ours[: ours.index(stop)])
    }


def _restored(route: list[str], ours: list[str], by_hand: Set[str]) -> list[str]:
    """The route with each stop that was moved by hand back after the one that it followed."""
    if not (moved := by_hand & {*route} & {*ours}):
        return route
    here, there, place = Counter(route), Counter(ours), 0
    route = [name for name in route if name not in moved]
    for name in ours:
        if name in moved:
            route.insert(place, name)
        if here[name] == there[name] == 1:  # A depot may come several times in either.
            place = route.index(name) + 1
    return route


def _switched(listed: list[str], name: str, on: bool) -> list[str]:
    return [other for other in listed if other != name] + [name] * on
