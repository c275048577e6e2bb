"""wellworn example: made-up days, solved with a memory and without one."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from wellworn.cli import samples
from wellworn.cli.console import INTERRUPTED
from wellworn.errors import InputError
from wellworn.files import write_table
from wellworn.memory import Memory, solve
from wellworn.tours import Tour

CUSTOMERS = 400
DAYS = 15
SAVED_CUSTOMERS = 70
SAVED_DAYS = 20
SAVED_FILES = ("customers.csv", "history.csv", "today.csv", "changeovers.csv", "jobs.csv")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--save", type=Path, metavar="DIR", help="write the tutorials' files there")


def run(args: Namespace) -> int:
    return _save(args.save) if args.save else _compare()


def _compare() -> int:
    deliveries = samples.Deliveries(CUSTOMERS)
    print(f"A made-up wholesaler has {CUSTOMERS} customers, and each day most of them order.")
    print("Every day is planned twice by the same engine: from nothing, and from memory.\n")
    print(f"{'':17}{'no memory':>20}{'with memory':>28}")
    print(f"{'day':10}{'stops':>7}{'km':>12}{'ms':>8}{'km':>13}{'ms':>8}{'cases':>7}")
    days = []
    with Memory() as memory:
        for _ in range(DAYS):
            tour = deliveries.next_day()
            cold = solve(tour)
            if cold.interrupted or (warm := memory.solve(tour)).interrupted:
                return INTERRUPTED
            days.append((cold.cost, cold.seconds, warm.cost, warm.seconds))
            print(
                f"{tour.label:10}{len(tour):7}{cold.cost:12.1f}{cold.seconds * 1e3:8.1f}"
                f"{warm.cost:13.1f}{warm.seconds * 1e3:8.1f}{len(warm.helped):7}",
                flush=True,
            )
    cold_km, cold_time, warm_km, warm_time = map(sum, zip(*days[-5:], strict=True))
    print(
        f"\nIn the last week, memory took {warm_time / cold_time:.0%} of the time, "
        f"for {warm_km / cold_km:.2%} of the distance."
    )
    print("Next: wellworn example --save demo, or wellworn solve YOUR-STOPS.csv")
    return 0


def _save(folder: Path) -> int:
    paths = [folder / name for name in SAVED_FILES]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} exists already: choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    deliveries = samples.Deliveries(SAVED_CUSTOMERS)
    history = _history(deliveries)
    tables = (
        deliveries.customers(),
        history,
        deliveries.orders(),
        samples.changeovers(),
        samples.jobs(),
    )
    for path, table in zip(paths, tables, strict=True):
        write_table(path, table)
        print(path)
    return 0


def _history(deliveries: samples.Deliveries) -> dict[str, Any]:
    """A driver who keeps to one order and skips whoever has not ordered."""
    everyone = Tour(latlon=deliveries.points, names=deliveries.names, start=samples.DEPOT)
    usual = solve(everyone).solution
    days = [deliveries.next_day() for _ in range(SAVED_DAYS)]
    visits = [(day.label, name) for day in days for name in usual if name in day.names]
    return dict(zip(("Date", "Customer"), zip(*visits, strict=True), strict=True))
