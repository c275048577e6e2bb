"""Solutions by name, as users give and get them, and the plans that they stand for."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wellworn.core.errors import InputError
from wellworn.core.named import Name
from wellworn.core.times.moments import moment_of
from wellworn.plans.line_order import LineOrder
from wellworn.scheduling.model.shop import Plan, Shop
from wellworn.scheduling.model.timed_plans import not_before, timed


def solution_of(shop: Shop, plan: Plan) -> list[list[Name]]:
    lists, clock = list(map(shop.jobs.named, plan)), shop.clock
    times = {
        shop.jobs.names[row]: clock.exactly(time) if clock.origin else time
        for row, time in not_before(plan).items()
    }
    return [LineOrder(own, times) for own in lists] if times else lists


def plan_of(shop: Shop, solution: Any) -> Plan:
    """From a list of names for each line, or a mapping by line. Only its form is checked."""
    count = len(shop.lines)
    if isinstance(solution, Mapping):
        by_number = dict(zip(shop.lines.rows(solution).tolist(), solution.values(), strict=True))
        solution = [by_number.get(line, ()) for line in range(count)]
    lists: list[Any] = list(solution) if _is_list(solution) else [None]
    if count == 1 and _is_list(solution) and not any(map(_is_list, lists)):
        lists = [lists]
    if not all(map(_is_list, lists)):
        raise InputError("a schedule's plan has a list of names for each line")
    if len(lists) > count:
        raise InputError(f"the plan has {len(lists)} lists of jobs, but there are {count} lines")
    plan = [shop.jobs.rows(names) for names in (*lists, *[()] * (count - len(lists)))]
    return timed(plan, dict(_times(shop, lists)))


def _times(shop: Shop, lists: Iterable[Any]) -> Iterator[tuple[int, float]]:
    """Times with dates say nothing to a schedule that has none, nor the other way round."""
    for own in lists:
        for name, time in own.not_before.items() if isinstance(own, LineOrder) else ():
            moment, row = moment_of(time), shop.jobs.find(name)
            if row is not None and bool(moment) == bool(shop.clock.origin):
                yield row, shop.clock.minutes(moment) if moment else float(time)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
