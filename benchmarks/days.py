"""Weeks of Iowa's orders that may go a day later, against planning each day by itself."""

import datetime
from collections.abc import Iterator

import wellworn as ww
from benchmarks.fleet_days import CAPACITY, LARGEST_ORDER
from benchmarks.harness import Arguments, Rows, arguments, print_table, timed
from benchmarks.workloads import DEPOT, iowa_orders, iowa_places

SECONDS, LEAST_SAVING, WEEKS, ABOUT = 5, 0.10, 6, 1_000

Week = dict[datetime.date, dict[str, int]]


def weeks(args: Arguments) -> Iterator[Week]:
    """The latest with orders on all five working days, and about 1,000 of them."""
    days = iowa_orders(args.data, 2020)
    for monday in (day for day in reversed(days) if day.weekday() == 0):
        week = {day: days.get(day) for day in (monday + datetime.timedelta(n) for n in range(5))}
        if all(week.values()) and abs(sum(map(len, week.values())) - ABOUT) < ABOUT / 10:
            most = 20 if args.quick else None
            yield {day: dict([*orders.items()][:most]) for day, orders in week.items()}


def fleet(week: Week, places: dict, *, may_wait: bool) -> ww.Fleet:
    stores = sorted({store for orders in week.values() for store in orders})
    orders = [
        ww.Order(
            f"{store} {day}",
            store,
            demand=min(load, LARGEST_ORDER),
            days=[day, day + datetime.timedelta(1)] if may_wait else None,
        )
        for day in week
        for store, load in week[day].items()
    ]
    latlon = [DEPOT, *map(places.get, stores)]
    return ww.Fleet(latlon=latlon, names=["depot", *stores], orders=orders, capacity=CAPACITY)


def rows(args: Arguments) -> Rows:
    places, seconds = iowa_places(args.data), 0.1 if args.quick else SECONDS
    savings = []
    for _, week in zip(range(1 if args.quick else WEEKS), weeks(args), strict=False):
        alone = (fleet({day: orders}, places, may_wait=False) for day, orders in week.items())
        by_day = sum(ww.solve(day, seconds=seconds / len(week)).cost for day in alone)
        later = fleet(week, places, may_wait=True)
        took, result = timed(ww.solve, later, seconds=seconds)
        savings.append(1 - result.cost / by_day)
        figures = f"{by_day:,.0f}", f"{result.cost:,.0f}", f"{took:.1f}", f"{savings[-1]:.1%}"
        yield min(week), f"{len(later) - 1:,}", *figures, ""
    mean = sum(savings) / len(savings)
    yield "mean", "", "", "", "", f"{mean:.1%}", "met" if mean >= LEAST_SAVING else "short"


def main() -> None:
    """Friday's orders may go on Saturday. Day by day, each day has a fifth of the time."""
    titles = ["week of", "orders", "day by day, km", "a day later allowed, km", "seconds", "saved"]
    print_table([*titles, f"at least {LEAST_SAVING:.0%}"], rows(arguments(__doc__)))


if __name__ == "__main__":
    main()
