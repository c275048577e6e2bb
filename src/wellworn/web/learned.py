"""What the memory has learned, by itself and held against the plan on the screen."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import product

from wellworn.addresses.placements import KeptPlaces
from wellworn.core.corrections import Correction, told_apart
from wellworn.core.problem import relative_gap
from wellworn.memory import Memory
from wellworn.memory.corrections import holding
from wellworn.plans.corrections import NO_OBSTACLE
from wellworn.tables.answers import IGNORE, header_key
from wellworn.web.accepting import offers, taken_back
from wellworn.web.kind import Day, Json, Kind, rounded
from wellworn.web.wording import NOT_USED
from wellworn.web.work import Plan

MOST_SERIES = 10


def learned(memory: Memory, kind: Kind) -> Json:
    """The corrections, habits and sheets' answers of this kind of day. The latest is first."""
    series = [own for own in memory.series() if own.kind == kind.remembered_as]
    latest = sorted(series, key=lambda own: (own.last, own.id), reverse=True)[:MOST_SERIES]
    held = [own for own in reversed(memory.corrections()) if own.kind == kind.remembered_as]
    return {
        "corrections": [
            {
                "id": own.id,
                "text": text,
                "previous": own.previous * (own.about != "position"),
                "made": f"{own.made:%Y-%m-%d %H:%M}",
            }
            for own, text in zip(held, told_apart(held), strict=True)
        ],
        "habits": [
            {
                "title": f"Days like {own.label}" if own.label else "Days with no name",
                "remark": f"Held against the plan of {own.last}",
                "lines": list(lines),
            }
            for own in latest
            if (lines := memory.habits(own.id))
        ],
        "older_series": len(series) - len(latest),
        "times": str(memory.times(kind.remembered_as) or ""),
        "answers": [*_answers(memory, kind), *_places(memory, kind)],
    }


def _answers(memory: Memory, kind: Kind) -> Iterator[Json]:
    """What was said of each header's columns, and of its sheet as a whole."""
    for role, (key, kept) in product(kind.form.roles, memory.answers.all().items()):
        if not key.startswith(prefix := header_key(kind.form.kind, role.key, [])):
            continue
        uses = {use: own.label or own.noun for use, own in role.fields.items()} | {IGNORE: NOT_USED}
        lines = [
            f"“{title}”: {uses.get(use, use)}"
            for use, titles in kept.get("columns", {}).items()
            for title in titles
        ] + [
            f"{own.label}: {own.choices.get(str(value), value)}"
            for name, value in kept.get("settings", {}).items()
            if (own := kind.settings.get(name))
        ]
        if lines:
            titles = key.removeprefix(prefix).replace(" | ", ", ")
            yield {"title": role.label, "remark": f"With the titles {titles}", "lines": lines}


def _places(memory: Memory, kind: Kind) -> Iterator[Json]:
    kept = KeptPlaces(memory.answers.all()).by_key.values()
    if kept and "addresses" in kind.form.options:
        lines = [
            f"{own['subject']}, {own['text']}: {own['address'] or 'a pin'} "
            f"({own['lat']:.5f}, {own['lon']:.5f})"
            for own in kept
        ]
        yield {"title": "Places", "remark": "That you chose for addresses", "lines": lines}


class Lessons:
    """The corrections and habits that bear on one day, until the day or the memory changes."""

    def __init__(self, memory: Memory, day: Day) -> None:
        self._memory, self._day = memory, day
        self._size, self._stored = len(memory), memory.corrections()
        self.usual = memory.usual(day.problem)

    def is_current(self, day: Day) -> bool:
        """Another program may have written to the memory too."""
        memory = self._memory
        return day is self._day and (len(memory), memory.corrections()) == (
            self._size,
            self._stored,
        )

    @cached_property
    def corrections(self) -> list[Correction]:
        if not self._stored:
            return []
        problem = self._day.problem
        places = problem.places(description := problem.describe())
        own = (one for one in self._stored if one.kind == description.kind)
        return holding((one for one in own if one.is_at(places.get(one.key))), problem.day)

    def shown(self, plan: Plan, accepted_moves: Container[str]) -> Json:
        """The figures of a plan, which are quick enough to work out after each edit."""
        moves = offers(self._day, plan, self.corrections, accepted_moves)
        return {
            "usual": self._changes(plan),
            "unkept": self._unkept(plan),
            "offers": [own._asdict() for own in moves],
        }

    def habits(self, plan: Plan) -> Sequence[str]:
        """The strongest habits in words. Pricing each takes a while."""
        return self.usual.habits(plan.routes) if self.usual else []

    def _changes(self, plan: Plan) -> Json | None:
        if self.usual is None:
            return None
        changes = self.usual.changes(plan.routes)
        return {
            **{key: list(map(str, getattr(changes, key))) for key in ("added", "dropped", "moved")},
            "handovers": [[str(stop), *lanes] for stop, lanes in changes.handovers.items()],
            "lanes_kept": changes.customers_kept,
            "order_kept": changes.kept,
            "times": changes.on_times(),
            "price": _price(self._day, plan),
        }

    def _unkept(self, plan: Plan) -> list[Json]:
        if not self.corrections:
            return []
        day, lanes = self._day, plan.lanes
        reasons = day.unkept(self.corrections, plan.routes)
        moved = {day.site_of(stop): f"you moved it to {lanes[stop]}" for stop, *_ in plan.moves}
        placed = {day.site_of(stop): "you put it at another place" for stop in plan.placed}
        families = day.layout(plan.routes).families if moved else {}
        undone = taken_back(day, plan, reasons)

        def of_family(own: Correction) -> str:
            moves = [(job, line) for job, _, line in plan.moves if families.get(job) == own.subject]
            for job, line in reversed(moves):
                if line != own.choice:
                    return f"you moved {job} to {line}"
            if moves and reasons[own] == NO_OBSTACLE:
                return f"plan again, so that the other jobs follow {moves[0][0]}"
            return reasons[own]

        def reason(own: Correction) -> str:
            if own in undone:
                return "you changed that since, and accepting this plan withdraws it"
            if own.about == "family":
                return of_family(own)
            return (placed if own.about == "position" else moved).get(own.key, reasons[own])

        stop_at = {day.site_of(stop): stop for stop in lanes if stop in day.stops}
        return [
            {"stop": stop_at.get(own.key), "text": str(own), "reason": reason(own)}
            for own in reasons
        ]


def _price(day: Day, plan: Plan) -> Json | None:
    """What a plan costs beyond the cheapest found. None if that is no plan for the same work."""
    if plan.cheapest is None or not day.is_alternative(plan.cheapest, plan.routes):
        return None
    own, best = day.cost(plan.routes), day.cost(plan.cheapest)
    if (amount := rounded(own - best)) is None:
        return None
    share = relative_gap(own, best) if amount else 0.0
    changeovers = day.changeovers(plan.routes) - day.changeovers(plan.cheapest)
    return {
        "amount": amount,
        "share": share if best else None,
        "changeovers": rounded(changeovers),
        "is_edited": plan.is_edited,
    }
