"""wellworn remember: store plans that were made or edited elsewhere."""

from argparse import Namespace
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any, NamedTuple

from wellworn.cli import corrections, faults, inputs
from wellworn.cli.answers import LazyAnswers
from wellworn.cli.console import complain, say, worded
from wellworn.cli.families import load_family
from wellworn.cli.families.planned import Planned
from wellworn.cli.flags import PLANNED, add_kind_arguments
from wellworn.cli.kinds import TABLES, kind_of
from wellworn.cli.own_plans import own_fleet_plan, own_schedule_plan
from wellworn.cli.parser import Parser
from wellworn.core.column_report import ColumnReport
from wellworn.core.display import counted, figure, printable
from wellworn.core.errors import InputError
from wellworn.core.times.dates import with_plain_dates
from wellworn.learning.stamps import Report
from wellworn.memory import Memory
from wellworn.scheduling.schedule import Schedule
from wellworn.tables.answers import AnswerStore
from wellworn.tables.table import NoRowsError
from wellworn.tables.text import suffix_of

PLANS_SHOWN = 5
NO_CHANGE = "No correction was stored or withdrawn."


class HandedIn(NamedTuple):
    plans: list[tuple[Any, Any]]
    """Each problem with its plan."""
    is_history: bool
    """Whether they record what was done, and are no edits of our plans."""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "plans",
        nargs="+",
        metavar="PLAN",
        help="a plan, a folder of plans, or a table of days or of time stamps",
    )
    inputs.add_memory_argument(parser)
    add("--problem", metavar="FILE", help="the problem, for a plan that holds only its order")
    add("--today-only", action="store_true", help="your moves hold for this plan's day alone")
    add("--with-family", action="store_true", help="a moved job takes its whole family along")
    add_kind_arguments(parser, PLANNED, history=True)


def run(args: Namespace) -> int:
    with ExitStack() as stack:
        # The memory is opened late, so that bad input leaves no file behind.
        opened = cache(lambda: stack.enter_context(Memory(args.memory)))
        answers = LazyAnswers(args.memory, opened, keeps=True)
        (plans, is_history), reports = read_history(args.plans, args, answers)
        _check_options(args, plans, is_history)
        if plans:
            inputs.show_columns(plans[-1][0])
        memory = opened()
        if reports:
            count = memory.remember_times(reports)
            print(f"Time stamps remembered: {count:,}. {memory.times(reports[0].kind)}")
            if not plans:
                return 0
        before = memory.corrections()
        violations = memory.remember_many(
            plans, lasting=not args.today_only, with_family=args.with_family, driven=is_history
        )
        if len(plans) > PLANS_SHOWN:
            print(f"{len(plans) - PLANS_SHOWN:,} earlier plans, and then:")
        for problem, plan in plans[-PLANS_SHOWN:]:
            cost = figure(problem.review(plan)[0]) + problem.cost_unit
            print(printable(f"{problem.label}: {_size(problem)}, total {cost}"))
        for line in faults.summary((*day, own) for day, own in zip(plans, violations, strict=True)):
            print(printable(line))
        if plans and _are_tours_of_drivers(plans[-1][0], args):
            print(
                "Each route is a tour. For a fleet to learn from them, add --depot or --vehicles."
            )
        if is_history:
            print("This is a history, so it teaches habits and makes no corrections.")
        else:
            print(*corrections.differences(before, memory.corrections()) or [NO_CHANGE], sep="\n")
        print(f"Plans remembered: {len(plans):,}. Cases in {args.memory}: {len(memory):,}.")
    return 0


def _check_options(args: Namespace, plans: list[tuple[Any, Any]], is_history: bool) -> None:
    if is_history and (args.today_only or args.with_family):
        flag = "--today-only" if args.today_only else "--with-family"
        cause = f"{flag} is about corrections, and a history makes none"
        raise InputError(cause, remedy="name the file of the plan that you edited")
    if args.with_family and not all(isinstance(problem, Schedule) for problem, _ in plans):
        raise InputError("--with-family applies to schedules")


def _size(problem: Any) -> str:
    if isinstance(problem, Schedule):
        return counted(problem.shop.job_count, "job")
    noun = "orders" if problem.instance.orders else "stops"
    return f"{len(problem) - len(problem.instance.depots) * problem.instance.is_fleet:,} {noun}"


def _are_tours_of_drivers(problem: Any, args: Namespace) -> bool:
    return "route" in roles_in(problem) and args.start is None and args.route is None


def roles_in(problem: Any) -> set[str]:
    """What the columns of its tables were taken for."""
    return {role for report in problem.column_reports for role in report.used.values()}


def read_history(
    paths: list[str], args: Namespace, answers: AnswerStore | None
) -> tuple[HandedIn, list[Report]]:
    """The plans and the time stamps. Files that give only one of the two say why."""
    try:
        reports, columns = read_times(paths, args, answers)
    except InputError as error:
        try:
            handed_in = read_plans(paths, args, answers)
        except InputError:
            raise error from None
        complain(f"no times are learned: {worded(error)}")
        return handed_in, []
    try:
        (plans, is_history), why = read_plans(paths, args, answers), ""
    except InputError as error:
        if not reports:
            raise
        plans, is_history = [], True
        why = worded(error)
    if columns:
        say(f"For its time stamps: {columns[-1]}")
    if why:
        say(f"Its times are learned. To teach habits too, it must also read as plans: {why}")
    if reports and not is_history:  # What a driver did is no correction, unless it is our plan.
        is_history = not all(map(_family(paths[0], args, answers).is_written, paths))
    return HandedIn(plans, is_history), reports


def read_times(
    paths: list[str], args: Namespace, answers: AnswerStore | None
) -> tuple[list[Report], list[ColumnReport]]:
    files = [path for given in paths for path in inputs.files_in(given, args)]
    family = _family(files[0], args, answers)
    reports, columns = list[Report](), list[ColumnReport]()
    for path in (own for own in files if suffix_of(own) in TABLES):
        with suppress(NoRowsError):
            found, told = family.read_times(path)
            reports, columns = reports + found, [*columns, *told]
    return reports, columns


def _family(file: str, args: Namespace, answers: AnswerStore | None) -> Planned:
    kind = kind_of(vars(args).get("problem") or file, args, answers)
    family = load_family(kind if kind in PLANNED else "tour", args, answers)
    assert isinstance(family, Planned)
    return family


def read_plans(paths: list[str], args: Namespace, answers: AnswerStore | None) -> HandedIn:
    """The plans in these files and folders. All are checked before any is stored."""
    files = [(path, given) for given in paths for path in inputs.files_in(given, args)]
    known = vars(args).get("problem")
    family = _family(files[0][0], args, answers)
    is_schedule = family.problem_type is Schedule
    problem = family.read(known)[0] if known else None
    plans: list[tuple[Any, Any]] = []
    days: list[Any] = []
    others: list[str] = []
    for path, given in files:
        if problem is not None:
            plans.append((problem, family.read_plan(path, problem)))
        elif own := (own_schedule_plan if is_schedule else own_fleet_plan)(path, args):
            plans.append(own)
        else:
            # In a folder of days, a column of dates is more likely a due date than a day.
            try:
                found = list(family.read_plans(path, dated=path == given))
            except NoRowsError as error:  # A holiday among other days.
                if len(files) == 1:
                    raise
                complain(error)
                continue
            plans += found
            others.append(path)
            days += [day for day, _ in found]
    # Files that are named by their dates have one order of day and month, as a column has.
    labels = with_plain_dates([day.label for day in days], args.dates)
    for day, label in zip(days, labels, strict=True):
        day.label = label
    family.keep_answers(None)
    is_history = (
        any(path != given for path, given in files)
        or any("day" in roles_in(day) for day in days)
        or (len(plans) > 1 and not all(map(family.is_written, others)))
    )
    return HandedIn(plans, is_history)
