"""What the memory learns of how people work. Each day is planned from the days before it alone.

The settings were chosen on Iowa's 2019, the firm's first 114 days and the first 100 parcel rounds.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import wellworn as ww
from benchmarks.driven import amazon_score, driven_days, legs, markov_routes, parcel_rounds
from benchmarks.fleet_days import CAPACITY, iowa_days
from benchmarks.harness import Arguments, print_table, run_sections

YEAR, WEEKDAYS, WEEKS = 2020, (0, 2, 3), 8
EDITS, WEEKS_LATER, EDIT_SHARE = 8, 5, 0.001
"""An edit may add this share to the cost, so that all of them fit into 2%."""
DRIVEN_FROM, PARCELS_FROM = 114, 100
REORGANISED = 128
"""From this day on the firm has a quarter fewer stops a day, on other routes."""


def named_weeks(args: Arguments, weekday: int, weeks: int) -> list[ww.Fleet]:
    """One weekday of each week, with drivers enough for the largest of those days."""
    days = [day for date, day in iowa_days(args.data, YEAR).items() if date.weekday() == weekday]
    days = days[4 : 4 + weeks]
    count = math.ceil(max(day["demand"].sum() for day in days) / CAPACITY) + 1
    drivers = [ww.Vehicle(name=f"driver {number}") for number in range(count)]
    # The order in which the drivers are listed must not matter.
    return [ww.Fleet(**day, vehicles=np.roll(drivers, week)) for week, day in enumerate(days)]


def drivers_of(result: ww.Result) -> dict[str, str]:
    return {stop: driver for driver, stops in result.routes.items() for stop in stops}


def territories(args: Arguments) -> None:
    seconds, rows = 0.02 if args.quick else 0.5, defaultdict(list)
    for weekday in WEEKDAYS[: 1 if args.quick else None]:
        fleets = named_weeks(args, weekday, 2 if args.quick else WEEKS)
        cold = [ww.solve(fleet, seconds=seconds) for fleet in fleets]
        plans = {"no memory": cold}
        for name, steady in {"memory, no steady": None, "steady=2%": 0.02}.items():
            with ww.Memory() as memory:
                plans[name] = [memory.solve(f, seconds=seconds, steady=steady) for f in fleets]
        for name, results in plans.items():
            for before, after, free in zip(results, results[1:], cold[1:], strict=False):
                last, today = drivers_of(before), drivers_of(after)
                kept = np.mean([last[stop] == today[stop] for stop in last.keys() & today.keys()])
                rows[name].append((kept, after.cost / free.cost - 1))
    print_table(
        ["Iowa, same weekday", "customers with last week's driver", "cost over no memory"],
        [(name, f"{np.mean(r, 0)[0]:.0%}", f"{np.mean(r, 0)[1]:.1%}") for name, r in rows.items()],
    )


def edited(fleet: ww.Fleet, result: ww.Result, stops: list[str]) -> Iterator[tuple[str, str, dict]]:
    """Moves to another driver that each cost a little more, with the plan after each."""
    routes = {driver: list(route) for driver, route in result.routes.items()}
    for stop in stops:
        cost, own = fleet.evaluate(routes), drivers_of(result)[stop]
        rest = routes | {own: [other for other in routes[own] if other != stop]}
        rows = {
            driver: fleet.sites.rows(["depot", *route, "depot"]) for driver, route in rest.items()
        }
        here, moves = fleet.sites.rows([stop]), []
        for driver, path in rows.items():
            if driver != own and len(path) > 2:
                to_stop = fleet.sites.legs(path, here)
                at = int(
                    (to_stop[:-1] + to_stop[1:] - fleet.sites.legs(path[:-1], path[1:])).argmin()
                )
                plan = rest | {driver: [*rest[driver][:at], stop, *rest[driver][at:]]}
                if not fleet.violations(plan):
                    moves.append((fleet.evaluate(plan), driver, plan))
        if (
            moves
            and 0 < (best := min(moves, key=lambda move: move[0]))[0] - cost < EDIT_SHARE * cost
        ):
            routes = best[2]
            yield stop, best[1], routes


def edits(args: Arguments) -> None:
    seconds, kept = 0.02 if args.quick else 0.5, []
    for weekday in WEEKDAYS[: 1 if args.quick else None]:
        first, day, *later = named_weeks(args, weekday, 3 if args.quick else 2 + WEEKS_LATER)
        with ww.Memory() as memory:
            memory.solve(first, seconds=seconds)
            proposal = memory.solve(day, seconds=seconds, steady=0.02)
            stops = sorted({*day.names} & {*later[-1].names} - {"depot"})
            moves = [
                move for move, _ in zip(edited(day, proposal, stops), range(EDITS), strict=False)
            ]
            memory.remember(day, moves[-1][2] if moves else proposal.routes)
            *_, last = (memory.solve(fleet, seconds=seconds, steady=0.02) for fleet in later)
        kept += [drivers_of(last)[stop] == driver for stop, driver, _ in moves]
    print_table(
        ["Iowa", "kept"], [(f"edits, after {len(later)} weeks", f"{sum(kept)} of {len(kept)}")]
    )


def driven(args: Arguments) -> None:
    days, seconds, rows = driven_days(args.data), 0.1, defaultdict(list)
    days = days[: DRIVEN_FROM + 1 if args.quick else None]
    with ww.Memory() as memory:
        for number, day in enumerate(days):
            fleet = ww.Fleet(**day.arguments)
            if number >= DRIVEN_FROM:
                plans = {"shortest": ww.solve(fleet, seconds=seconds).solution}
                for steady in (0.05, 0.25):
                    result = memory.solve(fleet, seconds=seconds, steady=steady, remember=False)
                    plans[f"steady={steady:.0%}"] = result.solution
                for name, earlier in (
                    ("yesterday's plan", days[number - 1]),
                    (
                        "last week's plan",
                        [d for d in days[:number] if d.weekday == day.weekday][-1],
                    ),
                ):
                    with ww.Memory() as one:
                        one.remember(ww.Fleet(**earlier.arguments), earlier.routes)
                        plans[f"{name} alone, steady=25%"] = one.solve(
                            fleet, seconds=seconds, steady=0.25
                        ).solution
                plans["Markov counts by weekday"] = markov_routes(day, days[:number], seconds)
                for name, plan in plans.items():
                    share = len(legs(plan) & legs(day.routes)) / len(legs(day.routes))
                    rows[name].append(
                        (share, fleet.evaluate(plan) / fleet.evaluate(plans["shortest"]) - 1)
                    )
            memory.remember(fleet, day.routes)

    def cells(each: list[tuple[float, float]]) -> list[str]:
        shares, extras = np.transpose(each)
        parts = shares, *np.split(shares, [min(REORGANISED - DRIVEN_FROM, len(shares) - 1)]), extras
        return [f"{part.mean():.0%}" if len(part) else "" for part in parts]

    titles = ["driven legs", "before it reorganised", "after", "length over the shortest"]
    print_table(
        [f"the firm's last {len(days) - DRIVEN_FROM} days", *titles],
        [(name, *cells(each)) for name, each in rows.items()],
    )


def parcels(args: Arguments) -> None:
    rounds, rows = (
        parcel_rounds(args.data)[: PARCELS_FROM + 2 if args.quick else None],
        defaultdict(list),
    )
    with ww.Memory() as memory:
        for round_ in rounds[:PARCELS_FROM]:
            memory.remember(ww.Tour(**round_), round_["names"])
        for round_ in rounds[PARCELS_FROM:]:
            # Listed by name, since the file's order is the answer.
            order = np.argsort(round_["names"])
            listed = {key: np.array(round_[key])[order] for key in ("latlon", "names", "zones")}
            tour = ww.Tour(**round_ | listed)
            shortest, steady = ww.solve(tour), memory.solve(tour, steady=0.2, remember=False)
            for name, result in {"shortest": shortest, "steady=20%": steady}.items():
                score = amazon_score(round_, result.solution)
                rows[name].append((score, result.cost / shortest.cost - 1, result.seconds))
    means = {name: np.mean(each, axis=0) for name, each in rows.items()}
    print_table(
        [
            f"{len(rounds) - PARCELS_FROM} later parcel rounds",
            "Amazon's score",
            "closer by",
            "length over the shortest",
            "seconds",
        ],
        [
            (
                name,
                f"{score:.4f}",
                f"{means['shortest'][0] / score:.2f}x",
                f"{extra:.0%}",
                f"{seconds:.3f}",
            )
            for name, (score, extra, seconds) in means.items()
        ],
    )


if __name__ == "__main__":
    run_sections(__doc__, territories, edits, driven, parcels)
