"""All that a user waits for but the search, through the library, the command and the page."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir
from dataclasses import replace
from unittest.mock import patch
from warnings import catch_warnings, simplefilter

from benchmarks.harness import Job, Rows, arguments, print_table, scratch, timed
from benchmarks.overhead_days import MONDAY, Dairy, joinery
from benchmarks.overhead_ways import REGISTER, SECONDS, Command, Library, Page

Way = Library | Command | Page
NewWay = Callable[[], Way]
Deeds = Iterator[tuple[str, Job | None, bool]]
"""Each with its title, its job, and whether that has a search."""
Story = Callable[[NewWay, int], Deeds]

LATE = {"Order No": "Late", "Customer": "Shop 1", "Crates": "3"}
SMALL, LARGE = 80, 3_000


def reports(way: Way, of: str) -> Deeds:
    for form in "xlsx", "html":
        yield f"{of} as .{form}", way.report(form), isinstance(way, Command)


def deliveries(new_way: NewWay, size: int) -> Deeds:
    way, dairy = new_way(), Dairy(size)
    yield "orders", way.plan(dairy.day()), True
    yield from reports(way, "their plan")
    yield "a correction", way.correct(), False
    next_day = replace(dairy.day(1, same_time="30 min"), search={"steady": 0.02})
    yield "the next day, `steady` and `same_time`", way.plan(next_day), True
    yield "a late order", way.plan_again("9:00", LATE), True
    yield "a breakdown", way.plan_again("9:30", {}, "Van 1"), True


def rush_hours(new_way: NewWay, size: int) -> Deeds:
    day = Dairy(size).day(slowdown="7:00-9:00=1.5, 15:00-17:00=1.3")
    yield "`slowdown` by the hour", new_way().plan(day), True


def equal_days(new_way: NewWay, size: int) -> Deeds:
    yield "`balance`", new_way().plan(replace(Dairy(size).day(), search={"balance": 0.03})), True


def week(new_way: NewWay, size: int) -> Deeds:
    way = new_way()
    yield "a week", way.plan(Dairy(size).week()), True
    late = LATE | {"Delivery days": "Wed-Fri"}
    yield "a late order in that week", way.plan_again("Wed 9:00", late), True


def addresses(new_way: NewWay, size: int) -> Deeds:
    day = Dairy(size).by_address(REGISTER)
    yield "addresses, with a new register", new_way().plan(day), True


def history(new_way: NewWay, size: int) -> Deeds:
    way, dairy = new_way(), Dairy(size)
    stamps = dairy.stamps(20 if size <= SMALL else 250)
    yield "a month or a year of stamps", way.learn(dairy.day(), stamps), False
    day = replace(dairy.day(), search={"confidence": 0.9})
    yield "learned times and promises", way.plan(day), True


def factory(new_way: NewWay, size: int) -> Deeds:
    way = new_way()
    yield "a factory, by operations", way.plan(joinery(size)), True
    yield from reports(way, "its plan")
    yield "a correction to it", way.correct(), False
    late = {"Job": "Late", "Product": "oak", "Due": f"{MONDAY} 20:00"}
    again = way.plan_again(f"{MONDAY} 11:00", late, "varnish 1", frozen_until=f"{MONDAY} 15:00")
    yield "a late job, a line down, `frozen_until`", again, True


STORIES: dict[Story, int] = {
    **dict.fromkeys((deliveries, rush_hours, equal_days, week, addresses), LARGE),
    history: 600,
    factory: 2_000,
}
"""Each with its large size."""


def waits(story: Story, way: type[Way], size: int) -> dict[str, str]:
    """By deed, the milliseconds beyond the search."""
    with scratch() as folder, chdir(folder), ExitStack() as cleanup, catch_warnings():
        cleanup.enter_context(patch.dict(os.environ, WELLWORN_CACHE=str(folder / "cache")))
        simplefilter("ignore", UserWarning)  # Of the addresses that are not found.
        return {
            title: f"{1e3 * max(timed(job)[0] - SECONDS * searches, 0):,.0f}" if job else ""
            for title, job, searches in story(lambda: way(cleanup), size)
        }


def rows(quick: bool) -> Rows:
    for story, large in STORIES.items():
        waits(story, Library, SMALL)  # Imports are no part of a library call.
        sizes = [SMALL] if quick else [SMALL, large]
        cells = [waits(story, way, size) for size in sizes for way in (Library, Command, Page)]
        for title in cells[0]:
            yield title, ", ".join(map(str, sizes)), *(own[title] for own in cells)


if __name__ == "__main__":
    quick = arguments(__doc__).quick
    sizes = ["small"] if quick else ["small", "large"]
    titles = [f"{way}, {size}" for size in sizes for way in ("library", "command", "page")]
    print_table(["ms beyond the search", "sizes", *titles], rows(quick), left=2)
