"""Planning again: a search's plan, made to keep the planner's hand and to serve no less.

A search keeps every rule, so it drops a move or a pin that breaks one, and it knows nothing of an
order within a lane that was made by hand. Both are put back here. A search that begins afresh, or
whose plan was changed in this way, may also do worse than the plan on the screen.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from threading import Event

from wellworn.core.corrections import Correction
from wellworn.plans.line_order import starts_in, with_starts
from wellworn.web.kind import Day
from wellworn.web.work import Plan, Routes

PLACES_TRIED = 8


def with_goods_returned(day: Day, plan: Plan) -> tuple[Plan, list[str]]:
    """The plan without the pins that part an order from its goods, and a sentence for each."""
    told, pins = [], plan.pins
    for stop, (state, lane) in day.record.states().items():
        own = pins.get(stop, lane)
        if state == "on board" and own != lane and own not in plan.locked:
            plan = plan.pin(stop, False)
            told.append(f"{stop} is on board of {lane}, so it cannot stay with {own}")
    return plan, told


def replanned(
    day: Day, old: Plan, found: Plan, corrections: Sequence[Correction], stop: Event, may_pay: bool
) -> Plan:
    """The plan that was found, or the old one with what fits into it, if that is better.

    With `may_pay`, the planner has asked for more of the habits, so it may be the dearer one.
    """
    new = old.with_routes(found, _with_hand(day, old, found.routes, stop))
    if old.lanes and not day.is_broken(old.routes):
        added = new.lanes.keys() - old.lanes.keys()
        waiting = [own for own in day.stops if own in added]
        kept = old.with_routes(found, _fitted(day, old, old.routes, waiting, stop))
        kept = replace(kept, not_before=old.not_before)
        new = new if _is_better(day, new, kept, corrections, may_pay) else kept
    if not old.lanes:  # Whatever this plan does not keep, it is not the planner who undid it.
        sites = {own.key for own in day.unkept(corrections, new.routes)}
        new = new.overruling([stop for stop in day.stops if day.site_of(stop) in sites])
    cheapest = _cheapest(day, new, old.cheapest, corrections)
    return replace(new, cheapest=cheapest, cheapest_not_before=starts_in((cheapest or {}).values()))


def _cheapest(
    day: Day, plan: Plan, earlier: Routes | None, corrections: Sequence[Correction]
) -> Routes | None:
    """The search's cheapest without what was taken out, unless a plan that we know beats that."""
    if plan.cheapest is None:
        return None
    found = {
        lane: day.tidied(lane, [name for name in route if name not in plan.taken_out])
        for lane, route in plan.cheapest.items()
    }
    found = with_starts(found, plan.cheapest_not_before)
    known = [found] if day.is_broken(plan.routes) else [found, plan.routes]
    if earlier and day.is_alternative(earlier, plan.routes) and plan.is_respected_by(earlier):
        unkept = day.unkept(corrections, earlier).keys()
        known += [earlier] * (unkept <= day.unkept(corrections, plan.routes).keys())
    return max(known, key=lambda routes: _merit(day, routes))


def _with_hand(day: Day, old: Plan, found: Routes, stop: Event) -> Routes:
    """The routes with the planner's pins, locks and orders, and without what was taken out."""
    if day.is_linked:  # An old lane would not fit between the new ones, so single stops go back.
        for name in (own for own in old.pins if own not in day.done):
            found = _put_back(day, old, found, name)
    routes, unplaced, pins = dict(found), list[str](), old.pins
    placed = [] if day.is_linked else old.placed
    for lane in dict.fromkeys([*found, *old.routes]):
        before = old.routes.get(lane, [])
        after = [
            n for n in found.get(lane, ()) if n not in old.taken_out and pins.get(n, lane) == lane
        ]
        pinned = {name for name, own in pins.items() if own == lane}
        stayed = {*before} & {*after} & day.stops
        if lane in old.locked:
            kept = {*before}
        elif not pinned <= stayed:
            kept = pinned | (stayed & day.bound.keys())
        elif stayed.intersection(placed) and _among(before, stayed) != _among(after, stayed):
            kept = stayed
        else:
            routes[lane] = day.tidied(lane, after)
            continue
        route = [name for name in before if name in kept or name not in day.stops]
        routes[lane] = route if lane in old.locked else day.tidied(lane, route)
        unplaced += _among(after, day.stops - kept)
    return _fitted(day, old, routes, unplaced, stop)


def _put_back(day: Day, old: Plan, routes: Routes, name: str) -> Routes:
    """The routes with a pinned stop in its lane, as near its old place as the rules allow."""
    lane = old.lanes[name]
    route, before = routes.get(lane, []), old.routes[lane]
    if lane in old.locked or (name in route and name not in old.placed):
        return routes
    others = [own for own in route if own != name]
    turn = before.index(name)
    sides = dict.fromkeys(before[:turn], -1) | dict.fromkeys(before[turn:], 1)
    passed = [0, *accumulate(sides.get(own, 0) for own in others)]
    found = route.index(name) if name in route else len(others)
    places = range(len(day.done & {*others}), len(others) + 1)
    places_tried = sorted(places, key=lambda place: (passed[place], abs(place - found)))

    def moved(place: int) -> Routes:
        rest = {own: [stop for stop in stops if stop != name] for own, stops in routes.items()}
        alone = rest | {lane: [*others[:place], name, *others[place:]]}
        return alone | day.after_move(routes, name, lane, place)

    tries = [*map(moved, places_tried[:PLACES_TRIED]), *[routes] * (name in route)]
    return min(tries, key=lambda own: len(day.judged(own).violations))


def _fitted(day: Day, old: Plan, routes: Routes, waiting: Iterable[str], stop: Event) -> Routes:
    """The routes with each waiting stop where it adds least, if it breaks no rule there."""
    lanes = [lane for lane in day.lanes_of(routes) if lane not in old.locked]
    for name in waiting:
        if not stop.is_set() and (fit := day.best_fit(name, routes, lanes)):
            routes = routes | fit
    return routes


def _is_better(
    day: Day, new: Plan, old: Plan, corrections: Sequence[Correction], may_pay: bool
) -> bool:
    """Whether a plan may replace one that breaks no rule."""

    def rank(routes: Routes) -> tuple[list[float], int, list[float]]:
        served, saving = _merit(day, routes)
        return served, -len(day.unkept(corrections, routes)), [] if may_pay else saving

    return not day.is_broken(new.routes) and rank(new.routes) >= rank(old.routes)


def _merit(day: Day, routes: Routes) -> tuple[list[float], list[float]]:
    """What a plan serves and then how cheap it is, rounded so that a tie stays one."""
    costs = day.cost(routes), day.changeovers(routes)
    return day.served(Plan(routes).lanes), [-float(f"{cost:.9g}") for cost in costs]


def _among(route: list[str], stops: Container[str]) -> list[str]:
    return [name for name in route if name in stops]
