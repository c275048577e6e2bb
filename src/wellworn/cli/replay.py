"""wellworn replay: measure what a memory would have gained on past problems."""

import json
import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from wellworn.cli import inputs
from wellworn.cli.console import INTERRUPTED, Progress, say
from wellworn.cli.families import family_name, load_families, load_family
from wellworn.cli.solve import add_search_arguments, search_options
from wellworn.core.errors import InputError
from wellworn.core.extras import require
from wellworn.io.writing import (
    TABLE_SUFFIXES,
    check_target,
    refuse_inputs,
    replacing,
    write_table,
)
from wellworn.replaying import Replay, Step, replay

PICTURE_SUFFIXES = (".png", ".svg")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="past problems in order, or a folder of them")
    add("--memory", metavar="FILE", help="take the problems from this memory, which stays as it is")
    add("--last", type=int, metavar="N", help="only the last N problems")
    add("--date", metavar="TITLE", help="the column that parts a table of stops into days")
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--out",
        action="append",
        default=[],
        metavar="FILE",
        help="write every step as .csv or .xlsx, or the learning curve as .png or .svg",
    )
    add_search_arguments(parser)
    inputs.add_reading_arguments(parser)
    inputs.add_family_arguments(parser)


def run(args: Namespace) -> int:
    options = search_options(args)
    if args.last is not None and args.last < 1:
        raise InputError(f"--last must be 1 or more, not {args.last}")
    files = [file for given in args.files for file in inputs.files_in(given, args)]
    refuse_inputs(args.out, [*files, *inputs.shared_files(args), *filter(None, [args.memory])])
    for path in args.out:
        check_target(path, (*TABLE_SUFFIXES, *PICTURE_SUFFIXES))
        if Path(path).suffix.lower() in PICTURE_SUFFIXES:
            require("matplotlib", extra="plot")
    problems = _problems(files, args)[-(args.last or 0) :]
    if problems:
        inputs.show_columns(problems[-1])
    steps: list[Step] = []
    with Progress("replay") as progress:

        def done(step: Step) -> None:
            steps.append(step)
            progress.show(f"{len(steps):,} of {len(problems):,} solved")

        report = replay(problems, done=done, **options)
    for path in args.out:
        _write(report, path)
        say(f"Wrote {path}")
    print(_as_json(report) if args.json else report)
    return INTERRUPTED if report.interrupted else 0


def _problems(files: list[str], args: Namespace) -> list[Any]:
    if not files:
        with inputs.existing_memory(args.memory or inputs.DEFAULT_MEMORY) as memory:
            return list(memory.problems(last=args.last))
    if args.date:
        if (name := family_name(files[0], args)) not in ("tours", "fleets"):
            raise InputError("--date applies to tables of stops only")
        family = load_family(name, args, date=args.date)
        return [problem for file in files for problem in family.read_days(file)]
    families = load_families(files, args)
    if len(files) == 1:  # One table is a history of days.
        return list(families[files[0]].read_days(files[0]))
    return [problem for file in files for problem in families[file].read(file)]


def _write(report: Replay, path: str) -> None:
    if Path(path).suffix.lower() not in PICTURE_SUFFIXES:
        write_table(path, report.table())
        return
    figure = require("matplotlib.figure", extra="plot").Figure(layout="constrained")
    report.plot(figure.add_subplot())
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _as_json(report: Replay) -> str:
    def finite(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    names = "helps", "speedup", "cold_excess", "coverage", "interrupted"
    table = report.table()
    rows = zip(*table.values(), strict=True)
    steps = [dict(zip(table, map(finite, row), strict=True)) for row in rows]
    figures = {name: finite(getattr(report, name)) for name in names}
    return json.dumps({**figures, "verdict": report.verdict(), "steps": steps})
