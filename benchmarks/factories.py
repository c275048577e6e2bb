"""Factories against their targets: flexible job shops, stages, size and a rolling week.

Times are wall times of whole solves from a `Schedule` that is already stated.
"""

import csv
import math
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np

import wellworn as ww
from benchmarks.factory_days import ORDERS_A_DAY, PaintWorks, working_day
from benchmarks.harness import Arguments, Rows, print_table, run_sections, timed
from benchmarks.schedules import gap, mean_solved
from benchmarks.warm_starts import cold_to_match

RULES = {False: "with hours and changeovers", True: "with waits and a crew too"}


def job_shops(args: Arguments) -> Iterator[tuple[str, ww.Schedule, float]]:
    with (args.data / "shops/best.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows[: 1 if args.quick else None]:
        schedule = ww.Schedule.read(args.data / "shops" / row["file"])
        yield row["file"].split(".")[0], schedule, float(row["best"])


def shops(args: Arguments) -> None:
    limits, gaps = (0.01, 0.02) if args.quick else (1, 5), []

    def rows() -> Rows:
        for name, schedule, best in job_shops(args):
            gaps.append([gap(ww.solve(schedule, seconds=own).cost, best) for own in limits])
            yield name, len(schedule), f"{best:,.0f}", *(f"{own:.2%}" for own in gaps[-1])
        yield "mean", "", "", *(f"{own:.2%}" for own in np.mean(gaps, axis=0))

    print_table(["flexible job shop", "operations", "best known", "gap at 1 s", "at 5 s"], rows())


def stages(args: Arguments) -> None:
    def rows() -> Rows:
        for all_rules, rules in RULES.items():
            works = PaintWorks(1, all_rules=all_rules)
            works.order(3 if args.quick else 70)
            seconds, result = timed(ww.solve, works.schedule())
            yield rules, f"{result.cost:,.0f}", f"{seconds:.1f}"

    print_table(["70 orders in three stages", "minutes late at default effort", "seconds"], rows())


def size(args: Arguments) -> None:
    """The memory is the most that Python and NumPy hold, which is all that the kernels use."""

    def rows() -> Rows:
        for all_rules, rules in RULES.items():
            works = PaintWorks(2, halls=10, all_rules=all_rules)
            works.order(10 if args.quick else 1667)
            ww.solve(works.schedule(), seconds=0.001)  # Modules load on first use.
            stating, schedule = timed(works.schedule)
            seconds, _ = timed(ww.solve, schedule, seconds=0.001)
            tracemalloc.start()
            ww.solve(works.schedule(), seconds=0.001)
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            yield (
                f"{len(schedule):,} {rules}",
                f"{stating:.2f}",
                f"{seconds:.2f}",
                f"{peak / 1e6:.0f}",
            )

    print_table(["operations on 50 lines", "seconds to state", "to a first plan", "MB"], rows())


def rolling(args: Arguments) -> None:
    """Each day is planned for 1 s, stored and carried out, and a day's orders come in."""
    hurry, days, halls = (0.02, 2, 1) if args.quick else (1, 4, 2)
    short, ladder = (0.05, 0.2), (0.05, 0.2, 0.6, 2)
    week, warm = [], []
    for seed in (11, 12):
        works, memory, runs = PaintWorks(seed, halls), ww.Memory(), []
        works.order(10 * ORDERS_A_DAY * halls)
        for day in range(days):
            schedule = works.schedule(now=working_day(day, 6), runs=runs)
            if day:
                week.append(schedule)
                trial = partial(memory.solve, remember=False)
                warm.append([mean_solved(trial, [schedule], 1, seconds=s * hurry) for s in short])
            plan = memory.solve(schedule, seconds=hurry).solution
            runs = schedule.as_planned(plan, working_day(day + 1, 6)).runs
            works.order(ORDERS_A_DAY * halls)
    cold = [mean_solved(ww.solve, week, 1, seconds=limit * hurry) for limit in ladder]

    def rows() -> Rows:
        for own in np.transpose(warm, (1, 2, 0)):
            seconds, cost = own[0].mean(), math.exp(np.log(own[1]).mean())
            yield f"{seconds:.2f} s", f"{cost:,.0f}", cold_to_match(cold, seconds, cost)

    print_table(["a rolling week, with a memory", "minutes late", "cold time to match"], rows())


def peer(args: Arguments) -> None:
    """PyJobShop gets 30 times our time on every third shop, with one worker and with eight."""
    from benchmarks.pyjobshop_peer import run_pyjobshop

    hurry, gaps = 0.02 if args.quick else 1, []

    def rows() -> Rows:
        for name, schedule, best in list(job_shops(args))[::3]:
            theirs = [run_pyjobshop(schedule, 30 * hurry, workers) for workers in (1, 8)]
            gaps.append(
                [gap(own, best) for own in (ww.solve(schedule, seconds=hurry).cost, *theirs)]
            )
            yield name, *(f"{own:.2%}" if own < math.inf else "no plan" for own in gaps[-1])
        yield "mean", *(f"{own:.2%}" for own in np.mean(gaps, axis=0))

    print_table(
        ["flexible job shop", "our gap at 1 s", "PyJobShop's at 30 s", "with 8 workers"], rows()
    )


if __name__ == "__main__":
    run_sections(__doc__, shops, stages, size, rolling, peer)
