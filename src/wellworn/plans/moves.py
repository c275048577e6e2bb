"""What a person moved, from one plan to the next."""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from wellworn.core.corrections import FIRST, About, Correction, Layout
from wellworn.plans.changes import longest_rise

MOST_REORDERED = 0.25
"""The share of a lane. Past it, the lane has another order altogether, which is only a vote."""
ROTATIONS = 3
HANDOVERS: tuple[About, ...] = ("lane", "day")


class Move(NamedTuple):
    subject: str
    key: str
    choice: str
    previous: str
    about: About
    is_order: bool = False
    """Whether it parts an order from its site's others, which holds only for its day."""
    is_cover: bool = False
    """Whether its vehicle stays at home after all, so that the others only cover for it."""


def aligned(before: Layout, after: Layout) -> Layout:
    """The earlier plan with its lanes called as in the later, if they have no names to go by."""
    if before.is_named and after.is_named:
        return before
    lane_of = after.lane_of
    shared = Counter((a, lane_of[name]) for name, a in before.lane_of.items() if name in lane_of)
    names: dict[str, str] = {}
    for old, new in sorted(shared, key=lambda pair: (-shared[pair], pair[0] != pair[1])):
        if old not in names and new not in names.values():
            names[old] = new
    lanes = {names.get(lane, f"{lane} "): own for lane, own in before.lanes.items()}
    return before._replace(lanes=lanes)


def mostly_agree(before: Layout, after: Layout) -> bool:
    """Whether the later plan is the earlier with some changes, and not a plan of its own."""
    old, new = before.lane_of, after.lane_of
    shared = old.keys() & new.keys()
    return 2 * sum(old[name] == new[name] for name in shared) >= len(shared) > 0


def unlikeness(before: Layout, after: Layout) -> int:
    """The fewest stops that must be moved to make the later plan of the earlier."""
    old, kept = aligned(before, after).lanes, 0
    for lane, names in after.lanes.items():
        places = {name: place for place, name in enumerate(old.get(lane, ()))}
        kept += len(longest_rise([places[name] for name in names if name in places]))
    return len(after.lane_of) - kept


def moves_between(
    before: Layout, after: Layout, *, is_exact: bool = False, placed: Collection[str] | None = None
) -> list[Move]:
    """With `is_exact`, the plans differ only by single moves, and no lane was sorted anew.

    `placed` are those that were moved within their lane. The plans alone cannot tell which of two
    neighbours passed the other.
    """
    old, new = before.lane_of, after.lane_of
    changed = [name for name in new if old.get(name, new[name]) != new[name]]
    moves = _handed_over(before, after, changed)
    if placed is not None:
        return [*moves, *_placed(before, after, {*placed} - {*changed})]
    # A lane that gains or loses a stop is often reordered for that reason alone.
    touched = {lane for name in changed if not is_exact for lane in (old[name], new[name])}
    untouched = (lane for lane in after.lanes if lane in before.lanes and lane not in touched)
    positions = (m for lane in untouched for m in _reordered(before, after, lane, {*changed}))
    return [*moves, *positions]


def _handed_over(before: Layout, after: Layout, changed: Sequence[str]) -> list[Move]:
    """In a week, a move to another day corrects the day alone, as someone had to take it there."""
    lanes_at: dict[tuple[str, About], set[str]] = {}
    old, new = ({about: own.by(about).lane_of for about in HANDOVERS} for own in (before, after))
    for about, name in product(HANDOVERS, new["lane"]):
        lanes_at.setdefault((after.sites.get(name, name), about), set()).add(new[about][name])
    moves: dict[tuple[str, About], Move] = {}
    origins = before.lane_of
    for name in changed:
        about = "day" if old["day"][name] != new["day"][name] else "lane"
        site, previous, choice = after.sites.get(name, name), old[about][name], new[about][name]
        is_order = len(lanes_at[site, about]) > 1
        is_cover = not after.lanes.get(origins[name]) and len(_sites(before, origins[name])) > 1
        subject = name if is_order else site
        if choice != previous and bool(before.days) == bool(after.days):
            move = Move(subject, site, choice, previous.strip(), about, is_order, is_cover)
            moves[subject, about] = move
    return [*moves.values()]


def holds(correction: Correction, plan: Layout) -> bool | None:
    """Whether a plan is as the correction says. None if it has nothing that this is about."""
    key, subject = correction.key, correction.subject
    if correction.about != "position":
        if correction.about == "day" and not plan.days:
            return None
        lane_of = plan.by(correction.about).lane_of
        if correction.is_order:
            return lane_of[subject] == correction.choice if subject in lane_of else None
        lanes = {lane for name, lane in lane_of.items() if plan.sites.get(name, name) == key}
        return lanes == {correction.choice} if lanes else None
    for lane in plan.lanes:
        if key in (route := _sites(plan, lane)):
            if correction.choice not in (FIRST, *route):
                return None
            return _before(route, route.index(key), plan.is_round) == correction.choice
    return None


def _sites(plan: Layout, lane: str, without: Container[str] = ()) -> list[str]:
    names = (name for name in plan.lanes[lane] if name not in without)
    return list(dict.fromkeys(plan.sites.get(name, name) for name in names))


def _before(route: Sequence[str], at: int, is_round: bool) -> str:
    return route[at - 1] if at or is_round else FIRST


def _placed(before: Layout, after: Layout, names: Collection[str]) -> Iterator[Move]:
    for lane in filter(before.lanes.__contains__, after.lanes):
        sites = {after.sites.get(name, name) for name in after.lanes[lane] if name in names}
        moves = _positions(before, after, lane, sites.intersection(_sites(before, lane)))
        yield from (move for move in moves if move.choice != move.previous)


def _positions(before: Layout, after: Layout, lane: str, sites: Container[str]) -> Iterator[Move]:
    old, new = _sites(before, lane), _sites(after, lane)
    for at, site in enumerate(new):
        if site in sites:
            previous = _before(old, old.index(site), before.is_round)
            yield Move(site, site, _before(new, at, after.is_round), previous, "position")


def _reordered(before: Layout, after: Layout, lane: str, changed: Container[str]) -> Iterator[Move]:
    """The fewest stops without which the rest of a lane keeps its order."""
    # An order that changed lane may be its site's first, and moves no site by that.
    order = {site: place for place, site in enumerate(_sites(before, lane, changed))}
    shared = [site for site in _sites(after, lane, changed) if site in order]
    ranks = [order[site] for site in shared]
    if ranks in (sorted(ranks), sorted(ranks, reverse=True)):
        return

    def out_of_order(first: int) -> set[str]:
        listed = shared[first:] + shared[:first]
        origin = order[listed[0]] * after.is_round
        kept = longest_rise([(order[site] - origin) % len(order) for site in listed])
        return {*listed} - {listed[at] for at in kept}

    moved = min(map(out_of_order, range(ROTATIONS if after.is_round else 1)), key=len)
    if len(moved) <= max(MOST_REORDERED * len(shared), 1):
        yield from _positions(before, after, lane, moved)
