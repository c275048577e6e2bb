"""wellworn solve: plan each file in turn with the help of those before it, or all at once."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

from wellworn.cli import batches, inputs
from wellworn.cli.answers import LazyAnswers
from wellworn.cli.console import INTERRUPTED
from wellworn.cli.families import load_families
from wellworn.cli.flags import add_kind_arguments, shared_files
from wellworn.cli.inputs import share
from wellworn.cli.parser import Parser
from wellworn.cli.tasks import Task
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.memory import Memory, solve
from wellworn.tables.writing import refuse_inputs

SEARCH_OPTIONS = (
    "seconds",
    "seed",
    "method",
    "confidence",
    "tolerance",
    "gap",
    "steady",
    "balance",
    "threads",
)


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s FILE... [--kind KIND] [options]"
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="CSV, xlsx, GeoJSON, GPX, KML, TSPLIB, SOP, VRPLIB, VROOM, MPS, LP, a folder",
    )
    add("--json", action="store_true", help="print one JSON object a problem")
    add("--explain", action="store_true", help="say which cases helped and what was searched")
    add(
        "--out",
        action="append",
        default=[],
        metavar="FILE",
        help="write the plan as .csv or .xlsx; a route or a schedule also as .html .png .svg, a "
        "route as .geojson .gpx .tour, a fleet or a model as .sol, and a schedule or a VROOM "
        "response as .json; "
        "{name} stands for the input's name",
    )

    memory = parser.add_argument_group("the memory")
    either = memory.add_mutually_exclusive_group()
    inputs.add_memory_argument(either)
    either.add_argument("--no-memory", action="store_true", help="start cold and store nothing")
    memory.add_argument("--no-remember", action="store_true", help="recall, but store nothing")

    add_search_arguments(parser)
    batches.add_arguments(parser)
    add_kind_arguments(parser)


def add_search_arguments(parser: ArgumentParser, steady: str = "store") -> None:
    """`steady` is that option's action, since a replay takes several."""
    add = parser.add_argument_group("the search").add_argument
    add("--seconds", type=float, metavar="S", help="the time limit for each search")
    add(
        "--steady",
        action=steady,
        type=share,
        metavar="2%",
        help="pay up to this much to keep the usual order",
    )
    add("--balance", type=share, metavar="3%", help="pay up to this much for a fleet's equal days")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--threads", type=int, metavar="N", help="default: 1")
    add("--method", help="default: auto")
    add("--confidence", type=share, metavar="90%", help="stop once this sure, or promise arrivals")
    add("--tolerance", type=share, metavar="SHARE", help="the gap that --confidence allows")
    add("--gap", type=share, metavar="1%", help="prove an integer program to this relative gap")


def search_options(args: Namespace) -> dict[str, Any]:
    options = {key: value for key in SEARCH_OPTIONS if (value := vars(args)[key]) is not None}
    Options(**options)  # A bad option is reported once, before any file is touched.
    return options


def check_same_time(args: Namespace) -> None:
    if args.same_time is not None and not args.steady:
        raise InputError("--same-time needs --steady", remedy="add --steady 5%, for example")


def run(args: Namespace) -> int:
    options = search_options(args)
    check_same_time(args)
    if vars(args).get("balance_by") and args.balance is None:
        raise InputError("--balance-by needs --balance", remedy="add --balance 3%, for example")
    cold = args.no_memory or (args.no_remember and not Path(args.memory).exists())
    options["remember"] = not (cold or args.no_remember)
    with ExitStack() as stack:
        # The memory is opened late, so that bad input leaves no file behind.
        path = None if cold else args.memory
        memory = cache(lambda: stack.enter_context(Memory(path, read_only=args.no_remember)))
        answers = (
            None if args.no_memory else LazyAnswers(args.memory, memory, keeps=options["remember"])
        )
        if args.jobs is not None or args.scheduler:
            tasks = list(_tasks(args, answers))
            if sound := [task for task in tasks if task.read()]:
                batches.solve_at_once(sound, partial(memory().solve_many, **options), args)
            return max(task.exit_code for task in tasks)
        worst = 0
        for task in _tasks(args, answers):
            if task.read():
                task.solve(partial(solve if cold else memory().solve, **options))
            if (worst := max(worst, task.exit_code)) == INTERRUPTED:
                break
        return worst


def _tasks(args: Namespace, answers: LazyAnswers | None) -> Iterator[Task]:
    """One at a time, so that a long run does not keep every file's problems."""
    files = [file for given in args.files for file in inputs.files_in(given, args)]
    outputs, families = _outputs(files, args), load_families(files, args, answers)
    return (Task(file, families[file], outputs[file], args) for file in files)


def _outputs(files: list[str], args: Namespace) -> dict[str, list[str]]:
    stems = {file: Path(Path(file).name.removesuffix(".gz")).stem for file in files}
    outputs = {file: [out.replace("{name}", stems[file]) for out in args.out] for file in stems}
    targets = Counter(Path(path).resolve() for paths in outputs.values() for path in paths)
    for target, count in targets.items():
        if count > 1:
            raise InputError(
                f"{count} plans would go to {target.name}", remedy="put {name} in --out"
            )
    refuse_inputs(targets, [*files, *shared_files(args), args.memory])
    return outputs
