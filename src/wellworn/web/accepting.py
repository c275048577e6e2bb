"""What the memory learns from a plan: its moves when it is accepted, or else only its routes."""

from collections.abc import Collection, Container, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from wellworn.core.corrections import FIRST, Correction
from wellworn.core.errors import InputError, StoreError
from wellworn.learning.stamps import Report, Stamps
from wellworn.memory import Memory
from wellworn.plans.moves import holds, moves_between
from wellworn.web.folder import as_json, digest
from wellworn.web.kind import Day
from wellworn.web.work import Plan, Routes

OWN_DAY = 0.5
"""In seconds. It keeps the record of a dated day apart from any table of stamps of that date."""


class Offer(NamedTuple):
    """A move that accepting stores as a correction, with the planner's choices for it."""

    stop: str
    """The stop that was moved, or one of its customer's. A request names the move by it."""
    subject: str
    about: str
    choice: str
    previous: str
    family: str
    """The family that may go too, if there is one."""
    may_last: bool
    is_cover: bool
    lasting: bool
    with_family: bool
    is_stored: bool
    mark: str
    """A digest of the move and its day, by which the desk knows it later without its names."""
    was_dropped: bool
    """Whether it was accepted before, and its correction has ended since."""

    def chosen(self, today_only: Container[str], with_family: Container[str]) -> "Offer":
        own = self._replace(
            lasting=self.may_last and self.stop not in today_only,
            with_family=bool(self.family) and self.stop in with_family,
        )
        return own._replace(is_stored=self.is_stored and own == self)


def offers(
    day: Day, plan: Plan, corrections: Iterable[Correction], accepted: Container[str]
) -> list[Offer]:
    """The plan's moves as the memory will see them. Those accepted before keep their choices.

    `accepted` has the marks of the moves that were last accepted.
    """
    if not (plan.moves or plan.placed):
        return []
    layout, today = day.layout(plan.routes), _of_today(day, corrections)
    stop_at = {site: stop for stop, site in layout.sites.items()}
    stored = {(own.key, own.about == "position", own.choice): own for own in today}
    found = []
    for subject, key, choice, previous, about, is_order, is_cover in moves_between(
        day.layout(plan.proposal), layout, placed=plan.reordered
    ):
        known = stored.get((key, about == "position", choice))
        mark = digest(as_json([day.problem.day, key, about, choice]))
        was_dropped = not known and mark in accepted
        offer = Offer(
            stop=subject if is_order else stop_at[key],
            subject=subject,
            about=about,
            choice=choice,
            previous=previous,
            family=layout.families.get(key, "") * (about == "lane"),
            may_last=not is_order,
            is_cover=is_cover,
            lasting=not is_order and (known.lasting if known else not (is_cover or was_dropped)),
            with_family=bool(known and known.about == "family"),
            is_stored=bool(known),
            mark=mark,
            was_dropped=was_dropped,
        )
        found.append(offer)
    return found


def taken_back(day: Day, plan: Plan, corrections: Iterable[Correction]) -> list[Correction]:
    """Today's corrections that the planner has undone. Those that the day overruled are not."""
    if not (today := _of_today(day, corrections)):
        return []
    layout = day.layout(plan.routes)
    overruled = {day.site_of(s): when for s, when in plan.overruled.items() if s in day.stops}
    return [
        own
        for own in today
        if holds(own, layout) is False and own.made.timestamp() > overruled.get(own.key, 0)
        if own.about == "position" or day.lane_for(own)
    ]


def accept(
    memory: Memory, day: Day, plan: Plan, chosen: Collection[Offer], stored: Sequence[Correction]
) -> None:
    problem = day.to_remember(plan.routes)
    if _of_today(day, stored):
        # The memory withdraws what the day's latest plan has and the accepted one lacks.
        latest = plan.routes
        # Positions go first, as one gathers its site's orders and so would undo an order's lane.
        undone = sorted(taken_back(day, plan, stored), key=lambda own: own.about != "position")
        for correction in undone:
            latest = _corrected(day, latest, correction)
        with suppress(InputError):  # It may have a leg that cannot be driven.
            memory.hand_out(problem, latest)
    memory.remember(
        problem,
        plan.routes,
        proposed=plan.proposal,
        placed=plan.reordered,
        lasting=[own.stop for own in chosen if own.lasting],
        with_family=[own.stop for own in chosen if own.with_family],
    )


def hand_out(memory: Memory, day: Day, plan: Plan) -> None:
    """Have a plan that was never accepted count for its day. A failure must not stop the next."""
    if day.stops & plan.lanes.keys():
        with suppress(InputError, StoreError):
            memory.hand_out(day.to_remember(plan.routes), plan.routes)


def teach_times(memory: Memory, day: Day) -> None:
    """Hand in the times that the planner reported, in place of any that the day had before.

    That waits for the day's end, or its plan would shift under the planner with each report.
    """
    if day.problem.day is not None and day.record.now is not None:
        stamps = Stamps.joined(own.stamps for own in day.problem.reports())
        key = day.problem.day + OWN_DAY
        with suppress(StoreError):
            memory.remember_times([Report(day.problem.kind, key, day.problem.label, stamps, True)])


def _of_today(day: Day, corrections: Iterable[Correction]) -> list[Correction]:
    return [own for own in corrections if own.day == day.problem.day]


def _corrected(day: Day, routes: Routes, correction: Correction) -> Routes:
    """The routes with the stops of a correction where it has them, whatever rule that breaks."""
    sites, lanes = day.layout(routes).sites, Plan(routes).lanes
    at_site = [stop for stop in sites if sites[stop] == correction.key]
    stops = [correction.subject] if correction.is_order else at_site
    routes = {lane: [stop for stop in own if stop not in stops] for lane, own in routes.items()}
    if correction.about != "position":
        for stop in stops:
            lane = day.lane_for(correction, lanes.get(stop, "")) or correction.choice
            routes[lane] = [*routes.get(lane, []), stop]
        return routes
    route, place = routes[lanes[stops[0]]], 0
    if correction.choice != FIRST:
        ends = (n for n, stop in enumerate(route, 1) if sites.get(stop) == correction.choice)
        place = max(ends, default=0)
    route[place:place] = stops
    return routes
