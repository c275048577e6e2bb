"""wellworn solve: plan each file in turn with the help of those before it, or all at once."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from wellworn.cli import batches, inputs
from wellworn.cli.console import BAD_INPUT, INTERRUPTED, NO_SOLUTION, Progress, complain, say
from wellworn.cli.families import Family, family_name, load_family
from wellworn.cli.inputs import share
from wellworn.display import printable, text_table
from wellworn.errors import InputError
from wellworn.files.writing import refuse_inputs
from wellworn.memory import Memory, solve
from wellworn.options import Options
from wellworn.result import Result

SEARCH_OPTIONS = ("seconds", "seed", "method", "confidence", "tolerance", "steady", "threads")
RESULT_FIELDS = ("solution", "cost", "status", "bound", "confidence", "seconds", "interrupted")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="CSV, xlsx, GeoJSON, GPX, TSPLIB, MPS, LP, a folder",
    )
    add("--json", action="store_true", help="print one JSON object a problem")
    add("--explain", action="store_true", help="say which cases helped and what was searched")
    add(
        "--out",
        action="append",
        default=[],
        metavar="FILE",
        help="write the plan as .csv or .xlsx; a route also as .html .png .svg .geojson .gpx "
        ".tour, and a model as .sol; {name} stands for the input's name",
    )

    memory = parser.add_argument_group("the memory")
    either = memory.add_mutually_exclusive_group()
    inputs.add_memory_argument(either)
    either.add_argument("--no-memory", action="store_true", help="start cold and store nothing")
    memory.add_argument("--no-remember", action="store_true", help="recall, but store nothing")

    add_search_arguments(parser)
    batches.add_arguments(parser)
    inputs.add_reading_arguments(parser)
    inputs.add_family_arguments(parser)


def add_search_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the search").add_argument
    add("--seconds", type=float, metavar="S", help="the time limit for each search")
    add("--steady", type=share, metavar="2%", help="pay up to this much to keep the usual order")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--threads", type=int, metavar="N", help="default: 1")
    add("--method", help="default: auto")
    add("--confidence", type=share, metavar="90%", help="stop once this sure of the answer")
    add("--tolerance", type=share, metavar="SHARE", help="the gap that --confidence allows")


def search_options(args: Namespace) -> dict[str, Any]:
    options = {key: value for key in SEARCH_OPTIONS if (value := vars(args)[key]) is not None}
    Options(**options)  # A bad option is reported once, before any file is touched.
    return options


def run(args: Namespace) -> int:
    options = search_options(args)
    args.files = [str(file) for given in args.files for file in inputs.files_in(given, args)]
    outputs = _outputs(args)
    names = {file: family_name(file, args) for file in args.files}
    families = {name: load_family(name, args) for name in dict.fromkeys(names.values())}
    cold = args.no_memory or (args.no_remember and not Path(args.memory).exists())
    options["remember"] = not (cold or args.no_remember)
    codes = {0}

    def refuse(message: object) -> None:
        complain(message)
        codes.add(BAD_INPUT)

    def hand_out(file: str, results: list[Result[Any]]) -> None:
        for result in results:
            if result.error:
                refuse(f"{file}: {result.notes[0]}")
            elif result.solution is None:
                codes.add(NO_SOLUTION)
        try:
            _hand_out(file, families[names[file]], results, outputs[file], args)
        except InputError as error:
            refuse(error)

    with ExitStack() as stack:
        # The memory is opened late, so that bad input leaves no file behind.
        memory = cache(lambda: stack.enter_context(Memory(None if cold else args.memory)))
        batch = {}
        for file in args.files:
            try:
                problems = families[names[file]].read(file)
                for path in outputs[file]:
                    families[names[file]].check_output(path, problems[0])
                if args.jobs is not None or args.scheduler:
                    batch[file] = problems
                    continue
                solver = solve if cold else memory().solve
                results = _solve_all(file, problems, partial(solver, **options))
            except InputError as error:
                refuse(error)
                continue
            hand_out(file, results)
            if len(results) < len(problems) or results[-1].interrupted:
                return INTERRUPTED
        if batch:
            batches.solve_files(batch, partial(memory().solve_many, **options), hand_out, args)
    return max(codes)


def _outputs(args: Namespace) -> dict[str, list[str]]:
    stems = {file: Path(Path(file).name.removesuffix(".gz")).stem for file in args.files}
    outputs = {file: [out.replace("{name}", stems[file]) for out in args.out] for file in stems}
    targets = Counter(Path(path).resolve() for paths in outputs.values() for path in paths)
    for target, count in targets.items():
        if count > 1:
            raise InputError(f"{count} plans would go to {target.name}: put {{name}} in --out")
    refuse_inputs(targets, [*args.files, *inputs.shared_files(args), args.memory])
    return outputs


def _solve_all(
    file: str, problems: Sequence[Any], solver: Callable[..., Result[Any]]
) -> list[Result[Any]]:
    """Ctrl-C keeps the results so far."""
    results: list[Result[Any]] = []
    with Progress(file) as progress, suppress(KeyboardInterrupt):
        for problem in problems:
            if len(problems) > 1:
                progress.show(f"{len(results):,} of {len(problems):,} solved")
            results.append(solver(problem, progress=progress))
            if results[-1].interrupted:
                break
    if 0 < len(results) < len(problems):
        complain(f"{file}: interrupted after {len(results):,} of {len(problems):,}")
    return results


def _hand_out(
    file: str, family: Family, results: list[Result[Any]], paths: list[str], args: Namespace
) -> None:
    try:  # Files come first, since a reader such as `head` may close stdout early.
        for path in paths if any(result.solution is not None for result in results) else ():
            family.write(results, path)
            say(f"Wrote {path}")
    finally:
        for result in results:
            report = _as_json if args.json else partial(_as_text, args=args)
            print(report(file, family, result), flush=True)


def _as_json(file: str, family: Family, result: Result[Any]) -> str:
    fields = {field: getattr(result, field) for field in RESULT_FIELDS}
    extras = {
        "changes": result.changes and result.changes.as_dict(),
        "explanation": result.explain(),
    }
    return json.dumps({"file": file, **family.fields(result), **fields, **extras})


def _as_text(file: str, family: Family, result: Result[Any], args: Namespace) -> str:
    title = family.title(file, result)
    explanation = list(map(printable, result.explain().split("\n")))
    if result.solution is None:
        return "\n".join([printable(f"{title}: {result.status}"), *explanation])
    lines = [] if args.out else [text_table(family.table(result))]
    helped = f"{len(result.helped)} earlier case{'s' * (len(result.helped) != 1)}"
    how = f"{'interrupted after' if result.interrupted else 'in'} {result.seconds:.3g} s"
    lines.append(printable(f"{title}: {family.summary(result)} ({how}, {helped})"))
    if args.steady is not None:
        lines += [f"  {printable(line)}" for line in family.changes(result)]
    return "\n".join(lines + explanation if args.explain else lines)
