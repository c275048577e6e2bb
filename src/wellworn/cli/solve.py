"""wellworn solve: plan each file in turn, each with the help of those before it."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

from wellworn.cli import inputs
from wellworn.cli.console import BAD_INPUT, INTERRUPTED, NO_SOLUTION, Progress, complain, say
from wellworn.display import printable, text_table
from wellworn.errors import InputError
from wellworn.files.writing import refuse_inputs
from wellworn.memory import Memory, solve
from wellworn.options import Options
from wellworn.result import Result
from wellworn.sites.stops import PLAN_TITLES
from wellworn.sites.writing import check_output
from wellworn.tours import Tour
from wellworn.tours.writing import TOUR_SUFFIXES, change_lines, summary

SEARCH_OPTIONS = ("seconds", "seed", "method", "confidence", "tolerance", "steady", "threads")
RESULT_FIELDS = ("solution", "cost", "status", "bound", "confidence", "seconds", "interrupted")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="CSV, xlsx, GeoJSON, GPX, TSPLIB, or a folder")
    add("--json", action="store_true", help="print one JSON object a file")
    add("--explain", action="store_true", help="say which cases helped and what was searched")
    add(
        "--out",
        action="append",
        default=[],
        metavar="FILE",
        help=f"write the plan as {' '.join(TOUR_SUFFIXES)}; {{name}} stands for the input's name",
    )

    memory = parser.add_argument_group("the memory")
    either = memory.add_mutually_exclusive_group()
    inputs.add_memory_argument(either)
    either.add_argument("--no-memory", action="store_true", help="start cold and store nothing")
    memory.add_argument("--no-remember", action="store_true", help="recall, but store nothing")

    add = parser.add_argument_group("the search").add_argument
    add("--seconds", type=float, metavar="S", help="the time limit for each search")
    add("--steady", type=share, metavar="2%", help="pay up to this much to keep the usual order")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--threads", type=int, metavar="N", help="default: 1")
    add("--method", help="default: auto")
    add("--confidence", type=share, metavar="90%", help="stop once this sure of the answer")
    add("--tolerance", type=share, metavar="SHARE", help="the gap that --confidence allows")
    inputs.add_reading_arguments(parser)


def run(args: Namespace) -> int:
    options = {key: value for key in SEARCH_OPTIONS if (value := vars(args)[key]) is not None}
    Options(**options)  # A bad option is reported once, before any file is touched.
    args.files = [str(file) for given in args.files for file in inputs.files_in(given, args)]
    outputs = _outputs(args)
    reader = inputs.reader(args)
    code = 0
    with ExitStack() as stack:

        @cache
        def solver() -> Any:
            """The memory is opened late, so that bad input leaves no file behind."""
            if args.no_memory or (args.no_remember and not Path(args.memory).exists()):
                return solve
            return stack.enter_context(Memory(args.memory)).solve

        for file in args.files:
            try:
                tour = reader.read(file)
                for path in outputs[file]:
                    check_output(path, tour.sites, TOUR_SUFFIXES)
                with Progress(file) as progress:
                    result = solver()(
                        tour, remember=not args.no_remember, progress=progress, **options
                    )
                _hand_out(file, tour, result, outputs[file], args)
            except InputError as error:
                complain(error)
                code = BAD_INPUT
                continue
            if result.interrupted:
                return INTERRUPTED
            if result.solution is None:
                code = max(code, NO_SOLUTION)
    return code


def share(text: str) -> float:
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is no share, such as 2% or 0.02") from None
    return number / 100 if text.endswith("%") else number


def _outputs(args: Namespace) -> dict[str, list[str]]:
    stems = {file: Path(Path(file).name.removesuffix(".gz")).stem for file in args.files}
    outputs = {file: [out.replace("{name}", stems[file]) for out in args.out] for file in stems}
    targets = Counter(Path(path).resolve() for paths in outputs.values() for path in paths)
    for target, count in targets.items():
        if count > 1:
            raise InputError(f"{count} plans would go to {target.name}: put {{name}} in --out")
    refuse_inputs(targets, [*args.files, args.memory])
    return outputs


def _hand_out(
    file: str, tour: Tour, result: Result[Any], paths: list[str], args: Namespace
) -> None:
    try:  # Files come first, since a reader such as `head` may close stdout early.
        for path in paths if result.solution is not None else ():
            result.write(path)
            say(f"Wrote {path}")
    finally:
        report = _as_json(file, result) if args.json else _as_text(file, tour, result, args)
        print(report, flush=True)


def _as_json(file: str, result: Result[Any]) -> str:
    fields = {field: getattr(result, field) for field in RESULT_FIELDS}
    extras = {
        "changes": result.changes and result.changes.as_dict(),
        "explanation": result.explain(),
    }
    return json.dumps({"file": file, **fields, **extras})


def _as_text(file: str, tour: Tour, result: Result[Any], args: Namespace) -> str:
    explanation = list(map(printable, result.explain().split("\n")))
    if result.solution is None:
        return "\n".join([f"{printable(file)}: {result.status}", *explanation])
    lines = []
    if not args.out:
        table = result.table()
        shown = [title for title in (*PLAN_TITLES[:-1], tour.sites.family) if title in table]
        lines.append(text_table({title: table[title] for title in shown}))
    helped = f"{len(result.helped)} earlier case{'s' * (len(result.helped) != 1)}"
    how = f"{'interrupted after' if result.interrupted else 'in'} {result.seconds:.3g} s"
    lines.append(printable(f"{file}: {summary(tour, result)} ({how}, {helped})"))
    changes = [f"  {printable(line)}" for line in change_lines(result) if args.steady is not None]
    return "\n".join(lines + (explanation if args.explain else changes))
