"""How a schedule differs from the habit or the plan before, and the strongest habits."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from wellworn.core.display import figure, some_of
from wellworn.core.named import Rows
from wellworn.plans.changes import Changes, Handover, Words
from wellworn.plans.found import extra_cost
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop
from wellworn.scheduling.model.solutions import plan_of, solution_of
from wellworn.scheduling.reuse.cases import GONE, flattened
from wellworn.scheduling.reuse.habit import Habit, changes_of_family

SELDOM = 0.1
"""A line that makes a smaller share of a family is not one of its usual lines."""
USUALLY = 0.6
SHOWN, NAMES = 8, 5


@dataclass(frozen=True, eq=False)
class ScheduleChanges(Changes):
    """What differs from earlier schedules.

    `kept` is the share of the changes of family that were made before, among known families.
    """

    words: ClassVar = Words(
        "job", "line", "jobs", "on their line", "changeovers", "jobs on their line"
    )

    extra_changeovers: float = 0.0
    """The time that it added in changeovers, whatever the objective. It may be below 0."""
    _unit: str = ""

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"extra_changeovers": self.extra_changeovers}

    def price(self) -> str:
        if self.extra_changeovers <= 0:
            return super().price()
        changeovers = f"{figure(self.extra_changeovers)}{self._unit} more of changeovers"
        return f"{super().price()} and {changeovers}" if self.extra else changeovers

    @property
    def jobs_kept(self) -> float | None:
        return self.customers_kept


class OperationChanges(ScheduleChanges):
    """The same where jobs have operations, which is then what its shares count."""

    def shares(self, legs: str) -> str:
        return super().shares(legs).replace("jobs", "operations")

    def in_brief(self) -> str:
        return super().in_brief().replace("jobs", "operations")


class UsualSchedule:
    """The habit of one day, to hold any of its plans against."""

    def __init__(self, habit: Habit) -> None:
        self._habit, self._shop = habit, habit.shop

    def changes(self, plan: Any, cheapest: Any = None) -> ScheduleChanges:
        own, best = (
            check(self._shop, plan_of(self._shop, own)) for own in (plan, cheapest or plan)
        )
        return changes_from(self._habit, own, best)

    def habits(self, plan: Any) -> list[str]:
        return strongest_habits(self._habit, plan_of(self._shop, plan))


def changes_from(habit: Habit, chosen: Timetable, best: Timetable) -> ScheduleChanges:
    shop, past = habit.shop, habit.usual_plan
    jobs, lines = flattened(chosen.plan)
    shares, usual = habit.line_shares.shares[jobs], habit.usual_lines[jobs]
    by_family = np.where(shares[np.arange(len(jobs)), lines] < SELDOM, shares.argmax(axis=1), lines)
    usual = np.where((usual == GONE) & shares.any(axis=1), by_family, usual)
    places = np.full(len(shop) + 1, GONE)
    places[past.job] = np.argsort(np.argsort(past.lines[past.line], kind="stable"))
    # Where no job recurs, that all are new or gone says nothing.
    gone = past.keys[(past.job == GONE) & (past.job != GONE).any()]
    dropped = [habit.experience.key_names[id] for id in habit.usual.case.key_ids[gone].tolist()]
    kept = _usual_share(habit, chosen.plan)
    return _changes(shop, chosen, best, usual, places[:-1], dropped, kept)


def changes_from_start(shop: Shop, chosen: Timetable, best: Timetable) -> ScheduleChanges:
    """How a plan differs from the one that it replaces."""
    assert shop.start
    (earlier, earlier_lines), (jobs, lines) = flattened(shop.start), flattened(chosen.plan)
    places, usual = np.full((2, len(shop)), GONE)
    places[earlier], usual[earlier] = np.arange(len(earlier)), earlier_lines
    made = {*zip(*changes_of_family(shop.family[earlier], earlier_lines), strict=True)}
    known = np.where(np.isin(shop.family[jobs], shop.family[earlier]), shop.family[jobs], GONE)
    are_kept = [pair in made for pair in zip(*changes_of_family(known, lines), strict=True)]
    kept = float(np.mean(are_kept or [True]))
    return _changes(shop, chosen, best, usual[jobs], places, [], kept)


def _changes(
    shop: Shop,
    chosen: Timetable,
    best: Timetable,
    usual: Rows,
    places: Rows,
    dropped: list[str],
    kept: float,
) -> ScheduleChanges:
    """`usual` has a line for each job in the plan's order, and `places` its turn by its row."""
    jobs, lines = flattened(chosen.plan)
    is_handed = (usual != GONE) & (usual != lines)
    handovers = {
        shop.jobs.names[job]: Handover(shop.lines.names[before], shop.lines.names[today])
        for job, before, today in np.array([jobs, usual, lines]).T[is_handed].tolist()
    }
    on_line = 1 - float(is_handed.sum() / max(np.count_nonzero(usual != GONE), 1))
    rows = jobs[(~is_handed | (places[jobs] == GONE)) & (places != GONE).any()]
    return (OperationChanges if shop.routings else ScheduleChanges)(
        dropped,
        kept,
        extra_cost(chosen.cost, best.cost, ROUNDING),
        shop.jobs.names,
        rows,
        places[rows],
        on_line if len(shop.lines) > 1 and (usual != GONE).any() else None,
        handovers,
        cheapest=dict(zip(shop.lines.names, solution_of(shop, best.plan), strict=True)),
        extra_changeovers=round(chosen.costs["changeovers"] - best.costs["changeovers"], 9),
        _unit=" min" * shop.clock.is_minutes,
    )


def strongest_habits(habit: Habit, plan: Plan) -> list[str]:
    """The strongest habits in words, each with how far this plan keeps to it."""
    parts = _corrections(habit, plan), _allocations(habit, plan), _orders(habit, plan)
    return [line for part in parts for line in islice(part, SHOWN)]


def _usual_share(habit: Habit, plan: Plan) -> float:
    if habit.orders is None:
        return 1.0
    jobs, lines = flattened(plan)
    before, after = changes_of_family(habit.shop.family[jobs], lines)
    shares = habit.orders.shares
    is_known = (shares.sum(axis=1)[before] > 0) & (shares.sum(axis=0)[after] > 0)
    return float((shares[before, after][is_known] >= SELDOM / 2).mean()) if is_known.any() else 1.0


def _corrections(habit: Habit, plan: Plan) -> Iterator[str]:
    rules = habit.rules
    for line, name in enumerate(habit.shop.lines.names):
        if rows := [row for row, own in rules.wanted.items() if own == line]:
            subjects = some_of([*dict.fromkeys(rules.of_row[row].subject for row in rows)], NAMES)
            there = _how_many_there(np.isin(rows, plan[line]).sum(), len(rows))
            yield f"A correction gave {subjects} to {name}. {there}"


def _allocations(habit: Habit, plan: Plan) -> Iterator[str]:
    shop, shares = habit.shop, habit.lines.shares
    is_free = ~np.isin(np.arange(len(shares)), shop.family[list(habit.rules.of_families())])
    for line, name in enumerate(shop.lines.names if len(shop.lines) > 1 else ()):
        if len(own := np.flatnonzero((shares[:, line] >= USUALLY) & is_free)):
            words = f"{name} usually makes {some_of(shop.family_names.named(own), NAMES)}"
            there, total = (
                np.isin(jobs, own).sum() for jobs in (shop.family[plan[line]], shop.family)
            )
            yield f"{words}. {_how_many_there(there, total)}"


def _how_many_there(there: int, total: int) -> str:
    if total == 1:
        return f"This plan {'has' if there else 'does not have'} that job there."
    return f"This plan has {there} of those {total} jobs there."


def _orders(habit: Habit, plan: Plan) -> Iterator[str]:
    if habit.orders is None:
        return
    (shares, sources), names = habit.orders, habit.shop.family_names.names
    jobs, lines = flattened(plan)
    before, after = changes_of_family(habit.shop.family[jobs], lines)
    highest, following = shares[:, :-1].max(axis=1), shares[:, :-1].argmax(axis=1)
    for family in np.lexsort((-highest, -sources)).tolist():
        if highest[family] >= USUALLY:
            pair = f"{names[following[family]]} after {names[family]}"
            is_kept = (after[before == family] == following[family]).any()
            yield f"Usually {pair}. This plan {'keeps' if is_kept else 'does not keep'} to that."
