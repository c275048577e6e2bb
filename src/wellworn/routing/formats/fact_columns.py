"""The columns of a plan that was made during the day: each order's state, and the facts.

The facts are JSON with exact times, so a plan that is read back goes on from where this one did.
Each names its vehicle and has a number, so rows may move, and one that is lost is missed.
"""

import json
from collections.abc import Sequence
from itertools import count
from typing import Any

from wellworn.core.errors import InputError
from wellworn.plans.table import ROLE
from wellworn.routing.day.goods import states
from wellworn.routing.formats.stop_columns import FACTS, STATE
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Route
from wellworn.routing.model.progress import Fact
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.model.visits import Visit, visit_of
from wellworn.tables.table import Table


def fact_columns(instance: Instance, routes: Sequence[Route]) -> dict[str, list[Any]]:
    if instance.now is None or not routes:
        return {}
    state = {row: own.state for row, own in states(instance).items()}
    state |= {row: "at the depot" for row, own in state.items() if own == "stranded"}  # New goods.
    rows = [row for route in routes for row in route.visits.tolist()]
    return {STATE: [state.get(row, "") for row in rows], FACTS: _cells(instance, routes)}


def _cells(instance: Instance, routes: Sequence[Route]) -> list[str]:
    """For each row of a plan's table, a cell with its facts. The first also has the day's.

    A planner may delete a route's way home, so what is known of it goes with the row before.
    """
    cells: list[dict[str, Any]] = []
    numbers = count()
    for route in routes:
        own: list[dict[str, Any]] = [{} for _ in route.visits]
        progress, kind = instance.progress.get(route.vehicle), instance.vehicles[route.vehicle]
        last = max(len(own) - 1 - (kind.end != NOWHERE), 0)
        for index, call in enumerate(progress.calls if progress else ()):
            own[min(index, last)].setdefault("visits", {})[next(numbers)] = _plain(instance, call)
        cells += own
    breaks = {next(numbers): _plain(instance, fact) for fact in instance.facts if fact.is_break}
    cells[0].setdefault("visits", {}).update(breaks)
    broken_down = {instance.vehicle_names[own]: time for own, time in instance.broken_down.items()}
    cells[0]["day"] = {"now": instance.now, "broken_down": broken_down, "visits": next(numbers)}
    if week := instance.week:
        cells[0]["day"]["day"] = str(week.days[week.today])
    return [json.dumps(cell, ensure_ascii=False) if cell else "" for cell in cells]


def _plain(instance: Instance, fact: Fact) -> dict[str, Any]:
    """Its `Visit`. The amounts of the day's orders are in their own rows."""
    visit = visit_of(instance, fact)
    known = vars(visit) | {
        "failed": fact.failed or None,
        "loaded": None if visit.loaded is None else [*map(str, visit.loaded)],
        "amounts": {own.name: own.amounts for own in fact.cancelled} or None,
    }
    stop = None if fact.is_break else str(visit.stop)
    return {key: own for key, own in known.items() if own is not None} | {"stop": stop}


def written_facts(table: Table) -> tuple[dict[str, Any], list[tuple[int, Visit]]]:
    """What a plan says of its day, and each visit with the row that holds it."""
    day, visits = dict[str, Any](), dict[int, tuple[int, Visit]]()
    for row, cell in enumerate(table.columns.get(FACTS, ())):
        try:
            said = json.loads(cell or "{}")
            day |= said.get("day", {})
            for number, visit in said.get("visits", {}).items():
                visits.setdefault(int(number), (row, Visit(**visit)))
        except (ValueError, TypeError, AttributeError, RecursionError):
            remedy = "it is written by wellworn, and must stay as it was"
            raise table.error(row, f"{FACTS!r} cannot be read", remedy, FACTS) from None
    if (day or visits or _is_under_way(table)) and day.get("visits") != len(visits):
        raise InputError(
            f"the plan was made during the day, but has lost some of its {FACTS!r}",
            remedy="put back that column, and the rows of depots and of visits that had begun",
        )
    return day, [visits[number] for number in sorted(visits)]


def _is_under_way(table: Table) -> bool:
    """Whether it has states that no planner would have added to the morning's plan."""
    rows = zip(table.columns.get(STATE, ()), table.columns[ROLE], strict=False)
    return any(
        own in ("at the depot", "on board") or (own and role == "locked") for own, role in rows
    )
