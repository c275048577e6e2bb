"""wellworn replay: measure what a memory would have gained on past problems."""

import json
import math
from argparse import Namespace
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any

from wellworn.cli import inputs
from wellworn.cli.answers import LazyAnswers
from wellworn.cli.console import BAD_INPUT, INTERRUPTED, Progress, complain, worded
from wellworn.cli.families import load_families, load_family
from wellworn.cli.flags import PLANNED, add_kind_arguments, shared_files
from wellworn.cli.kinds import kind_of
from wellworn.cli.outputs import write_output
from wellworn.cli.parser import Parser
from wellworn.cli.remember import read_plans, read_times, roles_in
from wellworn.cli.solve import add_search_arguments, check_same_time, search_options
from wellworn.core.errors import InputError
from wellworn.core.extras import require
from wellworn.memory import Memory, solve
from wellworn.replaying import Replay, Tradeoff, history_in, replay
from wellworn.replaying.arrivals import ArrivalReplay, replay_times, require_arrivals
from wellworn.tables.writing import (
    TABLE_SUFFIXES,
    check_target,
    check_writable,
    refuse_inputs,
    replacing,
    write_table,
)

PICTURE_SUFFIXES = (".png", ".svg")
LONGEST_DRIVEN = 1.5
"""Times the shortest tour."""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="past problems in order, or a folder of them")
    add("--memory", metavar="FILE", help="take the problems from this memory, which stays as it is")
    add("--last", type=int, metavar="N", help="only the last N problems")
    add(
        "--against",
        choices=("driven", "run", "cold", "times"),
        help="the plans that were driven or run (the default, if known), a cold search, or only "
        "the time stamps",
    )
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--out",
        action="append",
        default=[],
        metavar="FILE",
        help="write every step as .csv or .xlsx, or the curve as .png or .svg",
    )
    add_search_arguments(parser, steady="append")
    add_kind_arguments(parser, history=True)


def run(args: Namespace) -> int:
    options = search_options(Namespace(**vars(args) | {"steady": None}))
    if args.last is not None and args.last < 1:
        raise InputError(f"--last must be 1 or more, not {args.last}")
    files = [file for given in args.files for file in inputs.files_in(given, args)]
    refuse_inputs(args.out, [*files, *shared_files(args), *filter(None, [args.memory])])
    for path in args.out:
        check_target(path, (*TABLE_SUFFIXES, *PICTURE_SUFFIXES))
        check_writable(path)
        if Path(path).suffix.lower() in PICTURE_SUFFIXES:
            require("matplotlib", extra="plot")
    with ExitStack() as stack:
        path = args.memory or inputs.DEFAULT_MEMORY
        memory = cache(lambda: stack.enter_context(inputs.existing_memory(path, read_only=True)))
        answers = LazyAnswers(path, memory, keeps=False)
        arrivals = (
            _arrivals(args, answers)
            if files
            else replay_times(memory(), args.last, args.confidence)
        )
        history: list[Any] = []
        try:
            if args.against != "times":
                history = (
                    _history(files, args, answers) if files else _stored_history(memory(), args)
                )
        except InputError as error:
            if not arrivals or args.against:
                raise
            complain(f"only times are replayed, and no plans: {worded(error)}")
    if args.against == "times" or (arrivals and not history):
        return _hand_out(require_arrivals(arrivals), args)
    is_driven = bool(history) and isinstance(history[0], tuple)
    if history:
        inputs.show_columns(history[-1][0] if is_driven else history[-1])
    if args.steady and not is_driven and len(args.steady) > 1:
        raise InputError("--steady takes several values only against driven routes")
    if not is_driven:  # Against driven routes, several values of it are tried by default.
        check_same_time(args)
    if args.steady:
        options["steady"] = args.steady if is_driven else args.steady[0]
    solved = count(1)
    with Progress("replay") as progress:
        report = replay(
            history,
            last=args.last,
            done=lambda _: progress.show(f"{next(solved):,} solved"),
            **options,
        )
    return _hand_out(replace(report, arrivals=arrivals), args)


def _arrivals(args: Namespace, answers: LazyAnswers) -> ArrivalReplay | None:
    if (
        args.against == "cold"
        or kind_of(inputs.files_in(args.files[0], args)[0], args, answers) not in PLANNED
    ):
        return None
    try:
        return replay_times(read_times(args.files, args, answers)[0], args.last, args.confidence)
    except InputError:
        if args.against == "times":
            raise
        return None


def _hand_out(report: Replay | Tradeoff | ArrivalReplay, args: Namespace) -> int:
    written = [write_output(path, partial(_write, report)) for path in args.out]
    print(_as_json(report) if args.json else report)
    if not all(written):
        return BAD_INPUT
    return INTERRUPTED if report.interrupted else 0


def _stored_history(memory: Memory, args: Namespace) -> list[Any]:
    if args.against == "cold":
        return list(memory.problems(last=args.last))
    return memory.plans() if args.against else history_in(memory, args.last)


def _history(files: list[str], args: Namespace, answers: LazyAnswers) -> list[Any]:
    """Pairs of a problem and its driven plan, or else problems."""
    has_plans = kind_of(files[0], args, answers) in PLANNED
    if args.against in ("driven", "run"):
        if not has_plans:
            raise InputError(
                f"--against {args.against} applies to tours and fleets, and to schedules"
            )
        return read_plans(args.files, args, answers).plans
    if args.against is None and has_plans and len(files) == 1:
        with suppress(InputError):  # It may still be a table of orders, whose reader reports it.
            plans = read_plans(files, args, answers).plans
            if len(plans) > 1 and _was_driven(*plans[-1]):
                return plans
    return _problems(files, args, answers)


def _was_driven(problem: Any, plan: Any) -> bool:
    """A table may also list each day's orders, in an order that nobody would drive."""
    if roles_in(problem) & {"vehicle", "route", "order of visits", "line", "position", "start"}:
        return True
    if problem.terms.followed != "driven":
        return False
    shortest = solve(problem, seconds=0.1).cost
    return shortest is not None and problem.review(plan)[0] <= LONGEST_DRIVEN * shortest


def _problems(files: list[str], args: Namespace, answers: LazyAnswers) -> list[Any]:
    columns = {key: vars(args)[key] for key in ("date", "route", "position")}
    if given := [key for key, title in columns.items() if title is not None]:
        if (name := kind_of(files[0], args, answers)) not in PLANNED:
            raise InputError(f"--{given[0]} applies to tables of stops or jobs")
        family = load_family(name, args, answers)
        return [problem for file in files for problem in family.read_days(file)]
    families = load_families(files, args, answers)
    if len(files) == 1:  # One table is a history of days.
        return list(families[files[0]].read_days(files[0]))
    return [problem for file in files for problem in families[file].read(file)]


def _write(report: Replay | Tradeoff | ArrivalReplay, path: str) -> None:
    if Path(path).suffix.lower() not in PICTURE_SUFFIXES:
        write_table(path, report.table())
        return
    if isinstance(report, ArrivalReplay):
        raise InputError("a replay of time stamps has no picture", at=path)
    figure = require("matplotlib.figure", extra="plot").Figure(layout="constrained")
    report.plot(figure.add_subplot())
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _as_json(report: Replay | Tradeoff | ArrivalReplay) -> str:
    def finite(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    table = report.table()
    rows = zip(*table.values(), strict=True)
    steps = [dict(zip(table, map(finite, row), strict=True)) for row in rows]
    arrivals = report if isinstance(report, ArrivalReplay) else report.arrivals
    figures: dict[str, Any] = {}
    if isinstance(report, Tradeoff):
        points = [{report.title_of(k): v for k, v in p._asdict().items()} for p in report.points]
        figures = {"points": points, "learned": report.learned, "interrupted": report.interrupted}
    elif isinstance(report, Replay):
        names = "helps", "speedup", "cold_excess", "coverage", "interrupted"
        figures = {name: finite(getattr(report, name)) for name in names}
    if arrivals:
        figures["arrivals"] = [row._asdict() for row in arrivals.rows]
    return json.dumps({**figures, "verdict": report.verdict(), "steps": steps})
