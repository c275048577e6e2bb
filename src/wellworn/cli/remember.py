"""wellworn remember: store plans that were made or edited elsewhere."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from wellworn.cli import inputs
from wellworn.display import figure, printable
from wellworn.files import naming
from wellworn.memory import Memory
from wellworn.sites import Name
from wellworn.tours import Tour
from wellworn.tours.history import read_plan, read_plans


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("plans", nargs="+", metavar="PLAN", help="a plan, a folder of plans, or a table of days")
    inputs.add_memory_argument(parser)
    add("--problem", metavar="FILE", help="the problem, for a plan that holds only its order")
    add("--date", metavar="TITLE", help="the column that parts a table into days")
    add("--route", metavar="TITLE", help="the column that parts a day into routes")
    add("--position", metavar="TITLE", help="the column that gives the order, if the rows do not")
    inputs.add_reading_arguments(parser)


def run(args: Namespace) -> int:
    plans = list(_plans(args))  # All are checked before any is stored.
    with Memory(args.memory) as memory:
        for tour, plan in plans:
            memory.remember(tour, plan)
            cost = figure(tour.evaluate(plan))
            print(printable(f"{tour.label}: {len(tour):,} stops, total {cost}"))
        print(f"Plans remembered: {len(plans):,}. Cases in {args.memory}: {len(memory):,}.")
    return 0


def _plans(args: Namespace) -> Iterator[tuple[Tour, Sequence[Name]]]:
    reader = inputs.reader(args)
    problem = reader.read(args.problem) if args.problem else None
    for given in args.plans:
        for path in inputs.files_in(given, args):
            if problem is None:
                # In a folder of days, a column of dates is more likely a due date than a day.
                for tour in read_plans(path, reader, dated=path == given):
                    yield tour, tour.names
            else:
                with naming(path):
                    plan = read_plan(path, problem, reader)
                    problem.evaluate(plan)
                yield problem, plan
